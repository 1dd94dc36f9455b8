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
    leased_until = models.FloatField(default=0, help_text="Unix time: the end of its last VAST spot.")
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


class ReleasedLease(models.Model):
    """A VAST answer that its player could not play. Its impression no longer counts."""

    signature = models.CharField(max_length=32, unique=True)
    released_at = models.DateTimeField(auto_now_add=True)

    def __str__(self) -> str:
        return self.signature


auditlog.register(Player, include_fields=["face", "kind", "revoked_at"])
