from tests.project.access_table import ADVERTISERS, EVERYONE, FINANCE, ROLES

ADDRESSES = [
    (EVERYONE, EVERYONE, "advertise/pay/<slug:token>/ advertise/statements/<str:token>.pdf"),
    (ADVERTISERS, ADVERTISERS, "advertise/statement.pdf"),
    (ROLES, FINANCE, "admin/matching/ admin/ageing/ admin/reminders/ admin/statements/<int:pk>.pdf"),
    (FINANCE, FINANCE, "admin/receipts/new/"),
]
RECORDS = [(ROLES, FINANCE, "ooh_market.receipt ooh_market.payer ooh_market.dispute ooh_market.writeoff")]
API = {"billing": "receipts write-offs disputes payers statement-lines ageing"}
