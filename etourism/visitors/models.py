from django.conf import settings
from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from etourism.catalogue.models import Trip
from waypost.learning.trips.signals import group_of


class Visitor(models.Model):
    class Gender(models.TextChoices):
        FEMALE = "female", _("Female")
        MALE = "male", _("Male")
        OTHER = "other", _("Other")

    class Consent(models.TextChoices):
        UNASKED = "", "Not answered"
        THIS_VISIT = "visit", "This visit only"
        AGREED = "agreed", "Remembered across visits"
        OFF = "off", "Personalisation off"

    key = models.CharField(max_length=100, unique=True, help_text="Random, or an imported log's own id.")
    user = models.OneToOneField(
        settings.AUTH_USER_MODEL, models.CASCADE, null=True, blank=True, related_name="visitor"
    )
    age = models.PositiveSmallIntegerField(null=True, blank=True)
    gender = models.CharField(max_length=10, choices=Gender, blank=True)
    created_at = models.DateTimeField(auto_now_add=True)

    consent = models.CharField(max_length=10, choices=Consent, default=Consent.UNASKED, blank=True)
    visit_ends_at = models.DateTimeField(
        null=True, blank=True, db_index=True, help_text="When “this visit only” is forgotten."
    )
    is_control = models.BooleanField(
        "in the control group", null=True, help_text="Unknown: not in the trial."
    )
    source = models.CharField(max_length=100, default="", blank=True, help_text="What brought them here.")
    # Short lists of trip ids, newest last. They are here so that one read serves a page.
    wishes = models.JSONField(default=list, blank=True)
    recently_seen = models.JSONField(default=list, blank=True)
    dismissed = models.JSONField(default=list, blank=True)
    revision = models.PositiveIntegerField(default=0, help_text="Rises when their clicks change.")

    def __str__(self) -> str:
        return f"Visitor {self.pk}"

    @property
    def group(self) -> int:
        return group_of(self.age, self.gender)


class ServedList(models.Model):
    """The trips that one page showed one visitor, in order."""

    class Placement(models.TextChoices):
        MAIN = "main", "Main list"
        BOX = "box", "Recommendation box"
        SIMILAR = "similar", "Similar trips"

    visitor = models.ForeignKey(Visitor, models.CASCADE, related_name="served_lists")
    placement = models.CharField(max_length=10, choices=Placement)
    trip_ids = models.JSONField()
    served_at = models.DateTimeField(default=timezone.now)
    page = models.PositiveIntegerField(default=1)
    search = models.CharField(max_length=16, default="", blank=True, help_text="A digest of the filters.")
    is_control = models.BooleanField(
        "for the control group", null=True, help_text="Unknown: not in the trial."
    )
    is_tallied = models.BooleanField(default=False)

    class Meta:
        indexes = [models.Index(fields=["id"], condition=models.Q(is_tallied=False), name="lists_to_tally")]

    def __str__(self) -> str:
        return f"List {self.pk}"


class PlainClicks(models.Manager["Click"]):
    def get_queryset(self) -> models.QuerySet["Click"]:
        return super().get_queryset().filter(kind=Click.Kind.CLICK)


class Click(models.Model):
    """It names the list that it was made on, unless it was imported.

    The table is the learner's whole log: `objects` gives the clicks, and `log` the other kinds too.
    """

    class Kind(models.TextChoices):
        CLICK = "click"
        ARRIVAL = "arrival", "Arrived from outside"
        WISH = "wish"
        REQUEST = "request"
        BOOKING = "booking"
        DISMISSAL = "dismissal", "Not interested"

    visitor = models.ForeignKey(Visitor, models.CASCADE, related_name="clicks")
    trip = models.ForeignKey(Trip, models.CASCADE, related_name="clicks")
    served_list = models.ForeignKey(ServedList, models.SET_NULL, null=True, blank=True, related_name="clicks")
    time = models.DateTimeField(default=timezone.now)
    stored_at = models.DateTimeField(auto_now_add=True)

    kind = models.CharField(max_length=10, choices=Kind, default=Kind.CLICK)
    position = models.PositiveIntegerField(null=True, blank=True, help_text="In the list, from 1.")
    group = models.PositiveSmallIntegerField(
        null=True, blank=True, help_text="The visitor's age-and-gender group then. Empty: as it is now."
    )
    source = models.CharField(max_length=100, db_default="", blank=True, help_text="What brought an arrival.")
    is_shared = models.BooleanField("teaches others' lists", default=True)

    objects = PlainClicks()
    log = models.Manager()

    class Meta:
        indexes = [models.Index(fields=["time"], name="clicks_by_time")]

    def __str__(self) -> str:
        return f"Click {self.pk}"


class FailedSearch(models.Model):
    """Words that found no trip. Staff see only totals; the visitor is kept so that they can delete them."""

    visitor = models.ForeignKey(Visitor, models.CASCADE, null=True, related_name="failed_searches")
    text = models.CharField(max_length=100)
    count = models.PositiveIntegerField("times", default=0)
    last_at = models.DateTimeField("last searched", auto_now=True)

    class Meta:
        verbose_name_plural = "searches that found nothing"
        constraints = [models.UniqueConstraint(fields=["text", "visitor"], name="one_count_a_search")]

    def __str__(self) -> str:
        return self.text
