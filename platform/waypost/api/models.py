import secrets
from collections.abc import Iterable

from auditlog.registry import auditlog
from django.conf import settings
from django.core.serializers.json import DjangoJSONEncoder
from django.db import models

from waypost.core.tokens import hash_of

AREAS = {
    "inventory": "faces, their availability and field work",
    "sales": "advertisers, plans, holds, contracts and recommendations",
    "floors": "floors and approvals (a key that writes them can sell below a floor)",
    "artwork": "creatives and print files",
    "audience": "counts and forecasts",
    "playout": "schedules, plays and delivery",
    "billing": "invoices",
    "sites": "sites, leases, permits, costs, rent and profit",
    "positions": "a fleet's vehicle positions",
    "trips": "trips, clicks and trip requests",
    "imports": "files, of the kinds that its other scopes may write",
    "jobs": "jobs and models",
}
SCOPES = [
    (f"{area}:{right}", f"{right.title()} {what}")
    for area, what in AREAS.items()
    for right in ("read", "write")
]


class ApiKey(models.Model):
    name = models.CharField(max_length=100, help_text="The system or fleet that uses it.")
    scopes = models.JSONField(default=list)
    digest = models.CharField(max_length=64, unique=True, editable=False)
    created_by = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, editable=False, related_name="+")
    created_at = models.DateTimeField(auto_now_add=True)
    revoked_at = models.DateTimeField(null=True, editable=False)

    class Meta:
        app_label = "project"
        verbose_name = "API key"

    def __str__(self) -> str:
        return self.name

    def issue(self) -> str:
        """Save the key, and give its secret. Only a hash is kept."""
        secret = f"wp_{secrets.token_urlsafe(32)}"
        self.digest = hash_of(secret)
        self.save()
        return secret


class RememberedAnswer(models.Model):
    """What a request with an Idempotency-Key was answered, for when it is sent again."""

    api_key = models.ForeignKey(ApiKey, models.CASCADE, related_name="+")
    idempotency_key = models.CharField(max_length=200)
    request_digest = models.CharField(max_length=64)
    status = models.PositiveSmallIntegerField(default=0)
    body = models.JSONField(null=True, encoder=DjangoJSONEncoder)
    created_at = models.DateTimeField(auto_now_add=True, db_index=True)

    class Meta:
        app_label = "project"
        constraints = [
            models.UniqueConstraint(fields=["api_key", "idempotency_key"], name="one_answer_a_key")
        ]

    def __str__(self) -> str:
        return self.idempotency_key

    def blank(self, fields: Iterable[str]) -> None:
        """For personal data that is erased from the record which this answer showed."""
        self.body = (self.body or {}) | dict.fromkeys(fields, "")
        self.save()


auditlog.register(ApiKey, exclude_fields=["digest"])
