import secrets

from auditlog.registry import auditlog
from django.db import models
from django.db.models import Q
from django.urls import reverse
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from etourism.catalogue.models import Departure, Trip
from etourism.visitors.models import ServedList, Visitor
from waypost.api.models import RememberedAnswer
from waypost.core.models import Installation, Mail, MailQuerySet
from waypost.core.money import money_field

PERSONAL_FIELDS = ("name", "email", "message", "reply")


def new_token() -> str:
    return secrets.token_urlsafe(24)


class TripRequests(models.QuerySet["TripRequest"]):
    def waiting(self) -> "TripRequests":
        return self.filter(status=TripRequest.Status.WAITING, expires_at__gt=timezone.now())

    def overdue(self) -> "TripRequests":
        return self.filter(status=TripRequest.Status.WAITING, expires_at__lte=timezone.now())

    def holding_seats(self) -> "TripRequests":
        """A request that has run out holds nothing, whether or not a job has marked it yet."""
        return self.waiting() | self.filter(status=TripRequest.Status.CONFIRMED)

    def upcoming(self) -> "TripRequests":
        return self.holding_seats().filter(Q(date=None) | Q(date__gte=Installation.current().today()))


class TripRequest(models.Model):
    class Status(models.TextChoices):
        WAITING = "waiting", _("Waiting for an answer")
        CONFIRMED = "confirmed", _("Confirmed")
        DECLINED = "declined", _("Declined")
        CANCELLED = "cancelled", _("Cancelled")
        EXPIRED = "expired", _("Expired")

    trip = models.ForeignKey(Trip, models.PROTECT, related_name="requests")
    departure = models.ForeignKey(Departure, models.SET_NULL, null=True, blank=True, related_name="requests")
    date = models.DateField(null=True, blank=True, help_text="Empty means any date.")
    party_size = models.PositiveSmallIntegerField()
    price = money_field("price for the party", null=True, blank=True)
    name = models.CharField(max_length=200, blank=True)
    email = models.EmailField(blank=True)
    message = models.TextField(blank=True)

    status = models.CharField(max_length=10, choices=Status, default=Status.WAITING, db_index=True)
    reply = models.TextField(blank=True)
    created_at = models.DateTimeField(default=timezone.now)
    expires_at = models.DateTimeField()
    closed_at = models.DateTimeField("answered or ended at", null=True, blank=True)

    token = models.CharField(max_length=40, unique=True, default=new_token)
    visitor = models.ForeignKey(Visitor, models.SET_NULL, null=True, blank=True, related_name="requests")
    is_to_be_erased = models.BooleanField(
        default=False, db_index=True, help_text="Its traveller deleted their data while it was still to come."
    )
    source = models.CharField(
        max_length=100, blank=True, db_index=True, help_text="What brought the visitor."
    )
    placement = models.CharField("found in", max_length=10, choices=ServedList.Placement, blank=True)
    position = models.PositiveIntegerField(null=True, blank=True)

    objects = TripRequests.as_manager()

    class Meta:
        ordering = ["-id"]

    def __str__(self) -> str:
        return f"Request {self.pk}"

    def get_absolute_url(self) -> str:
        return reverse("trips:request", args=[self.token])

    @property
    def state(self) -> "TripRequest.Status":
        has_run_out = self.status == self.Status.WAITING and self.expires_at <= timezone.now()
        return self.Status.EXPIRED if has_run_out else self.Status(self.status)

    @property
    def can_cancel(self) -> bool:
        is_past = self.date is not None and self.date < Installation.current().today()
        return self.state in (self.Status.WAITING, self.Status.CONFIRMED) and not is_past

    def mail(self) -> MailQuerySet:
        """The traveller's and the operator's."""
        return Mail.objects.linking_to(self.get_absolute_url(), reverse("admin:trip_request", args=[self.pk]))

    def erase_traveller(self) -> None:
        """The trip, date and price stay, for the operator's figures."""
        self.mail().delete()
        for answer in RememberedAnswer.objects.filter(body__id=self.pk, body__has_key="party_size"):
            answer.blank(PERSONAL_FIELDS)
        self.name = self.email = self.message = self.reply = ""
        self.is_to_be_erased = False
        self.save(update_fields=[*PERSONAL_FIELDS, "is_to_be_erased"])


# The audit log is never erased, so nothing personal goes into it.
auditlog.register(TripRequest, include_fields=["trip", "date", "party_size", "price", "status"])
