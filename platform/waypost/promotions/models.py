import secrets

from auditlog.registry import auditlog
from django.core.validators import MaxValueValidator, MinValueValidator
from django.db import models, transaction

from billboards.creatives.library import set_status
from billboards.creatives.models import Creative
from billboards.inventory.models import Face, FaceQuerySet
from etourism.catalogue.models import Trip


def new_token() -> str:
    return secrets.token_hex(5)  # short, so that the QR code is coarse enough to scan from a few steps away


def source_of(face_id: int, trip_id: int) -> str:
    """What the trip site keeps on a visitor who scanned, and on their requests."""
    return f"screen:{face_id}:{trip_id}"


class PromotingScreen(models.Model):
    face = models.OneToOneField(Face, models.CASCADE, related_name="+", verbose_name="screen")
    trips_at_once = models.PositiveSmallIntegerField(
        default=3, validators=[MinValueValidator(1), MaxValueValidator(10)]
    )

    class Meta:
        app_label = "project"

    def __str__(self) -> str:
        return str(self.face)


class Promotion(models.Model):
    """One trip's artwork on one screen. It stays after it stops, since its code may still be scanned."""

    face = models.ForeignKey(Face, models.PROTECT, related_name="+", verbose_name="screen")
    trip = models.ForeignKey(Trip, models.PROTECT, related_name="+")
    token = models.CharField(max_length=10, unique=True, default=new_token)
    creative = models.OneToOneField(Creative, models.PROTECT, related_name="promotion")
    artwork_mark = models.CharField(max_length=64, help_text="Differs once the artwork is out of date.")
    scans = models.PositiveIntegerField(default=0)
    is_resting = models.BooleanField(
        default=False, help_text="Withdrawn for another trip's turn. What staff withdraw does not come back."
    )

    class Meta:
        app_label = "project"

    def __str__(self) -> str:
        return f"{self.trip} on {self.face}"

    @transaction.atomic
    def set_resting(self, is_resting: bool) -> None:
        set_status(self.creative, Creative.Status.WITHDRAWN if is_resting else Creative.Status.APPROVED)
        self.is_resting = is_resting
        self.save(update_fields=["is_resting"])


def playing_promotions() -> models.QuerySet[Promotion]:
    return Promotion.objects.filter(creative__in=Creative.objects.playable()).select_related("creative")


def pedestrian_screens() -> FaceQuerySet:
    screens = Face.objects.screens()
    venues = screens.order_by().values_list("venue_type", flat=True).distinct()
    return screens.exclude(venue_type__in=[each for each in venues if Face(venue_type=each).is_roadside])


auditlog.register(PromotingScreen)
