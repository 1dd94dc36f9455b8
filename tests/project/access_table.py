"""Who may do what. Each app or subject states its part in an `access.py` beside its tests, with any of:

- ADDRESSES: rows of (who may read, who may write, routes);
- RECORDS: the same for the list, add, change, history and delete pages of kinds of record;
- API: the resources in each area of scopes. The API answers keys alone, whoever is signed in.
"""

ROLES = {"owner", "sales", "traffic", "finance", "trips", "read_only"}
ADVERTISERS = {"advertiser", "rival"}
SIGNED_IN = ROLES | ADVERTISERS | {"traveller"}
EVERYONE = SIGNED_IN | {"stranger", "player"}
OWNER = {"owner"}
SALES, TRAFFIC, FINANCE, TRIPS = ({"owner", role} for role in ("sales", "traffic", "finance", "trips"))
ITS_ADVERTISER = {"advertiser"}  # the records in these addresses are all that advertiser's
ITS_PLAYER = {"player"}  # everyone else guesses the token

# Sign-in and its kin are allauth's. The admin's are Django's, and lead only to the pages above.
LIBRARIES = (
    "accounts/",
    "admin/login/",
    "admin/logout/",
    "admin/autocomplete/",
    "admin/r/",
    "admin/^(?P<app_label>",
    "admin/(?P<url>",
)
