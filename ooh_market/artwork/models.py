from auditlog.registry import auditlog
from django.db import models

from billboards.creatives.models import Creative
from ooh_market.contracts.flights import OCCUPYING
from ooh_market.contracts.models import Contract

LIVE = (Creative.Status.PENDING, Creative.Status.APPROVED)


class ArtworkQuerySet(models.QuerySet["Artwork"]):
    def awaiting_approval(self) -> "ArtworkQuerySet":
        return self.filter(creative__status=Creative.Status.PENDING, contract__status__in=OCCUPYING)


class Artwork(models.Model):
    """A creative that was sent in for a contract. It goes on each of the contract's faces that it fits."""

    contract = models.ForeignKey(Contract, models.PROTECT, related_name="artwork")
    creative = models.OneToOneField(Creative, models.PROTECT, related_name="artwork")
    replaces = models.ForeignKey(
        "self", models.SET_NULL, null=True, blank=True, help_text="Withdrawn once this one is approved."
    )

    objects = ArtworkQuerySet.as_manager()

    class Meta:
        ordering = ["-id"]
        verbose_name_plural = "artwork"

    def __str__(self) -> str:
        return str(self.creative)


class PrintFile(models.Model):
    """A PDF that a contract's posters are printed from."""

    contract = models.ForeignKey(Contract, models.CASCADE, related_name="print_files")
    name = models.CharField(max_length=200)
    note = models.CharField(max_length=300, blank=True)
    file = models.FileField(upload_to="print/")
    sent_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ["-id"]

    def __str__(self) -> str:
        return self.name


class Reminder(models.Model):
    """That both sides were told of missing artwork, so that each warning goes once."""

    contract = models.ForeignKey(Contract, models.CASCADE, related_name="+")
    deadline = models.DateField()
    days_before = models.SmallIntegerField()

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["contract", "deadline", "days_before"], name="one_artwork_reminder"
            )
        ]

    def __str__(self) -> str:
        return f"{self.days_before} days before {self.deadline}"


auditlog.register(Artwork)
