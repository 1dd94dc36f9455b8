from tests.project.access_table import ADVERTISERS, ITS_ADVERTISER, ROLES, SALES

ADDRESSES = [
    (ADVERTISERS, ADVERTISERS, "advertise/impressions/ advertise/impressions/take/"),
    (ITS_ADVERTISER, ITS_ADVERTISER, "advertise/contracts/<int:pk>/campaign/"),
    (ROLES, SALES, "admin/campaigns/ admin/campaigns/<int:pk>/"),
    (SALES, SALES, "admin/campaigns/new/"),
]

RECORDS = [(ROLES, SALES, "ooh_market.cpmrate billboards.guaranteepolicy")]

API = {"sales": "campaigns"}
