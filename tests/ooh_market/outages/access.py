from tests.project.access_table import FINANCE, ROLES

RECORDS = [(ROLES, FINANCE, "ooh_market.outagecredit")]

API = {"billing": "outage-credits"}
