from tests.project.access_table import ITS_ADVERTISER, ROLES, TRAFFIC

ADDRESSES = [
    (ITS_ADVERTISER, ITS_ADVERTISER, "advertise/contracts/<int:pk>/print-files/"),
    (ROLES, TRAFFIC, "admin/artwork/contract/<int:pk>/print-files/"),
]
