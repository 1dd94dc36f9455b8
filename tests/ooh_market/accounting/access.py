from tests.project.access_table import EVERYONE, FINANCE, ROLES

ADDRESSES = [
    (EVERYONE, EVERYONE, "advertise/invoices/shared/<slug:token>.xml"),
    (ROLES, FINANCE, "admin/accountant/ admin/invoices/<int:pk>.xml"),
]
RECORDS = [(ROLES, FINANCE, "ooh_market.einvoicesettings")]
API = {"billing": "e-invoices"}
