from tests.project.access_table import EVERYONE, FINANCE, OWNER, ROLES

ADDRESSES = [
    (EVERYONE, EVERYONE, "cards/webhook/ cards/return/<slug:token>/"),
    (OWNER, OWNER, "admin/settings/cards/"),
]
RECORDS = [(ROLES, FINANCE, "cards.cardpayment")]
