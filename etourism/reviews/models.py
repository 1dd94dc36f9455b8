from auditlog.registry import auditlog
from django.db import models
from django.db.models import Q
from django.urls import reverse
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from etourism.bookings.models import Booking
from etourism.catalogue.models import Trip

STARS = range(1, 6)
LONGEST_TEXT = 2000
PERSONAL_FIELDS = ("author", "text", "reply")


class Reason(models.TextChoices):
    """Why a review may be hidden. A low rating is not among them."""

    ABUSE = "abuse", _("It is abusive or unlawful")
    PERSONAL = "personal", _("It gives someone’s personal details")
    OFF_TOPIC = "off_topic", _("It is advertising, or not about the trip")


class Reviews(models.QuerySet["Review"]):
    def shown(self) -> "Reviews":
        return self.filter(hidden_because="")

    def unread(self) -> "Reviews":
        return self.filter(is_read=False)


class Review(models.Model):
    """Only `reviewing` writes these, so that each trip's `Rating` follows."""

    trip = models.ForeignKey(Trip, models.CASCADE, related_name="reviews", db_index=False)
    booking = models.OneToOneField(Booking, models.PROTECT, null=True, blank=True, related_name="review")
    stars = models.PositiveSmallIntegerField(choices=[(each, str(each)) for each in STARS])
    text = models.TextField(blank=True)
    author = models.CharField(max_length=60, blank=True, help_text="The name that they chose to show.")
    language = models.CharField(max_length=15, blank=True)
    travelled_on = models.DateField()
    written_at = models.DateTimeField(default=timezone.now)
    reply = models.TextField(blank=True)
    hidden_because = models.CharField(max_length=10, choices=Reason, blank=True)
    is_read = models.BooleanField("read", default=False)
    is_generated = models.BooleanField("generated", default=False, help_text="Made up for the demo.")

    objects = Reviews.as_manager()

    class Meta:
        ordering = ["-id"]
        indexes = [
            models.Index(fields=["trip", "-id"], name="reviews_of_a_trip"),
            models.Index(fields=["id"], condition=Q(is_read=False), name="reviews_unread"),
        ]
        constraints = [
            models.CheckConstraint(
                condition=Q(booking__isnull=False) | Q(is_generated=True), name="a_review_has_a_booking"
            )
        ]

    def __str__(self) -> str:
        return f"Review {self.pk}"

    @property
    def admin_address(self) -> str:
        return reverse("admin:etourism_review_change", args=[self.pk])

    @property
    def star_marks(self) -> str:
        return ("★" * self.stars).ljust(len(STARS), "☆")


class Rating(models.Model):
    """The totals of a trip's shown reviews, so that no list has to read them."""

    trip = models.OneToOneField(Trip, models.CASCADE, primary_key=True, related_name="rating")
    count = models.PositiveIntegerField()
    stars = models.PositiveIntegerField(help_text="Their sum.")
    revision = models.PositiveIntegerField(default=0)

    def __str__(self) -> str:
        return f"Rating of trip {self.pk}"


# The audit log is never erased, so nothing that a traveller wrote goes into it.
auditlog.register(Review, include_fields=["trip", "hidden_because"])
