from tests.project.access_table import OWNER, ROLES, SALES

ADDRESSES = [(SALES, SALES, "admin/rates/change/")]

RECORDS = [
    (ROLES, SALES, "ooh_market.datedrate"),
    (ROLES, OWNER, "ooh_market.floor ooh_market.cpmfloor ooh_market.priceapproval"),
]

API = {"sales": "rate-card dated-rates cpm-rates", "floors": "floors cpm-floors approvals"}
