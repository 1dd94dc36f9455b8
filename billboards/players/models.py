from auditlog.registry import auditlog
from django.db import models

from billboards.inventory.models import Face


class Player(models.Model):
    """A device's right to one screen. Its token is shown once; only the hash is kept."""

    class Kind(models.TextChoices):
        BROWSER = "browser"
        VAST = "vast", "VAST"
        SMIL = "smil", "SMIL"

    face = models.ForeignKey(Face, models.CASCADE, related_name="players", verbose_name="screen")
    kind = models.CharField(max_length=10, choices=Kind, default=Kind.BROWSER)
    token_hash = models.CharField(max_length=64, unique=True, editable=False)
    created_at = models.DateTimeField("paired", auto_now_add=True)
    revoked_at = models.DateTimeField("revoked", null=True, blank=True)

    last_seen = models.DateTimeField("last contact", null=True, blank=True)
    playing = models.CharField(max_length=80, blank=True, help_text="A key from `content`.")
    ledger = models.TextField(blank=True, help_text="A VAST player's `Ledger`.")
    playlist_digest = models.CharField(max_length=24, blank=True, help_text="Of its latest SMIL playlist.")
    playlist_changed_at = models.DateTimeField(null=True, blank=True)
    silence_reported_at = models.DateTimeField(null=True, blank=True)

    def __str__(self) -> str:
        return f"{self.get_kind_display()} player of {self.face}"


class Pairing(models.Model):
    """A device that shows a code and waits for an operator to give it a screen."""

    code = models.CharField(max_length=6, unique=True)
    token_hash = models.CharField(max_length=64)
    expires_at = models.DateTimeField()

    def __str__(self) -> str:
        return self.code


class LeaseReport(models.Model):
    """What became of a VAST answer. It is kept only while a later beacon may bear on it."""

    face = models.ForeignKey(Face, models.CASCADE, related_name="+", db_index=False)
    player = models.ForeignKey(Player, models.CASCADE, related_name="+", db_index=False)
    number = models.PositiveBigIntegerField()
    issued_ms = models.PositiveBigIntegerField()
    key = models.CharField(max_length=80)
    shown_at = models.DateTimeField(null=True, help_text="When its impression came.")
    start = models.DateTimeField(null=True, help_text="Of its play.")
    earliest_end = models.DateTimeField(null=True)
    has_failed = models.BooleanField(default=False)
    counts = models.BooleanField(default=False)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["player", "number", "issued_ms"], name="one_report_a_lease")
        ]
        indexes = [models.Index(fields=["face", "id"], name="latest_lease_report")]

    def __str__(self) -> str:
        return f"Lease {self.number}"


auditlog.register(Player, include_fields=["face", "kind", "revoked_at"])
