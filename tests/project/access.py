from tests.project.access_table import EVERYONE, FINANCE, OWNER, ROLES, SIGNED_IN

ADDRESSES = [
    (EVERYONE, EVERYONE, "healthz logo api/schema/ api/docs/ api/^v1/(?:[\\s\\S]*/)?$ setup/<str:token>/"),
    (SIGNED_IN, SIGNED_IN, "accounts/home/"),
    (ROLES, ROLES, "admin/ admin/search/ admin/password_change/ admin/password_change/done/ admin/jsi18n/"),
    (OWNER, OWNER, "admin/settings/ admin/settings/go-live/"),
    (
        ROLES,
        OWNER,
        """admin/find/ admin/pictures/<path:name> admin/files/ admin/models/ admin/models/<slug:name>/
        admin/pages/ admin/pick/parties/ admin/pick/ledger-faces/
        admin/files/templates/<slug:kind>.<slug:file_format> admin/files/bad-rows/<int:pk>/""",
    ),
    (ROLES, FINANCE, "admin/ledger/ admin/trial-balance/"),
    (ROLES, FINANCE, "admin/months/ admin/months/<int:year>/<int:month>/ admin/chart-of-accounts/"),
]

RECORDS = [
    (OWNER, OWNER, "accounts.user auditlog.logentry core.mail project.apikey"),
    (ROLES, OWNER, "jobs.job jobs.modelversion"),
    (ROLES, ROLES, "files.upload"),  # its form offers each role the kinds that it may change
]

API = {"imports": "imports", "jobs": "jobs models", "billing": "journal months"}
