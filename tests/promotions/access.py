from tests.project.access_table import EVERYONE, ROLES, TRIPS

ADDRESSES = [
    (EVERYONE, EVERYONE, "go/<slug:token>/"),
    (ROLES, TRIPS, "admin/promotions/"),
]
