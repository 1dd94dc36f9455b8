from tests.project.access_table import FINANCE, ROLES, TRAFFIC

ADDRESSES = [(ROLES, FINANCE, "admin/scans/<int:pk>/ admin/rent/ admin/rent/<int:pk>.pdf admin/profit/")]

RECORDS = [
    (ROLES, TRAFFIC, "billboards.site"),
    (
        ROLES,
        FINANCE,
        "ooh_market.landlord ooh_market.lease ooh_market.permit ooh_market.cost ooh_market.rentstatement",
    ),
]

API = {"sites": "sites landlords leases permits costs rent-statements profit"}
