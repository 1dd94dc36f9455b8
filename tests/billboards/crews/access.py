from tests.project.access_table import EVERYONE, ROLES, TRAFFIC

NOBODY = set()  # only a crew's own link opens these

ADDRESSES = [
    (EVERYONE, EVERYONE, "crew/worker.js"),
    (
        NOBODY,
        NOBODY,
        """crew/<slug:token>/ crew/<slug:token>/jobs.json crew/<slug:token>/reports
        crew/<slug:token>/artwork/<int:pk>.jpg""",
    ),
    (TRAFFIC, TRAFFIC, "admin/work/new/"),
    (ROLES, TRAFFIC, "admin/work/photos/<int:pk>/ admin/crews/<int:pk>/link/"),
]

RECORDS = [(ROLES, TRAFFIC, "billboards.crew billboards.workorder billboards.outage")]

API = {"inventory": "crews work-orders outages"}
