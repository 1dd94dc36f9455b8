from functools import cached_property

from auditlog.registry import auditlog
from django.core.exceptions import ValidationError
from django.core.validators import MaxValueValidator, MinValueValidator
from django.db import models

from ooh_market.advertisers.models import Advertiser, Rep
from ooh_market.briefs.columns import read_layout
from ooh_market.briefs.places import Place, read_places
from ooh_market.contracts.models import Contract
from waypost.core.models import Installation
from waypost.core.money import money_field

LONGEST_DAYS, FURTHEST_DAYS = 2 * 366, 5 * 366


class BriefQuerySet(models.QuerySet["Brief"]):
    def unanswered(self) -> "BriefQuerySet":
        answers = Contract.objects.filter(briefs=models.OuterRef("pk")).exclude(
            status=Contract.Status.DRAFT, proposal=None
        )
        return self.filter(
            ~models.Exists(answers), is_closed=False, first__gte=Installation.current().today()
        )


class Brief(models.Model):
    """What a client has asked for."""

    advertiser = models.ForeignKey(
        Advertiser, models.CASCADE, related_name="briefs", limit_choices_to={"is_agency": False}
    )
    agency = models.ForeignKey(
        Advertiser,
        models.SET_NULL,
        null=True,
        blank=True,
        related_name="+",
        limit_choices_to={"is_agency": True},
    )
    rep = models.ForeignKey(Rep, models.SET_NULL, null=True, blank=True, related_name="+")
    name = models.CharField("campaign", max_length=200, blank=True)
    first = models.DateField("first day", db_index=True)
    last = models.DateField("last day")
    budget = money_field(
        null=True,
        blank=True,
        validators=[MinValueValidator(1), MaxValueValidator(10**10)],
        help_text="For media, production and tax, before any commission.",
    )
    area = models.CharField(max_length=100, blank=True)
    places = models.TextField(
        "the client's places",
        blank=True,
        validators=[read_places],  # type: ignore[list-item]
        help_text="One to a line, like “Main St, 37.78, -122.41”.",
    )
    within_km = models.FloatField(
        "within (km)",
        default=2,
        validators=[MinValueValidator(0.05), MaxValueValidator(500)],
        help_text="Of the nearest of those places.",
    )
    is_closed = models.BooleanField("needs no proposal", default=False)
    plans = models.ManyToManyField(Contract, related_name="briefs", editable=False)
    created_at = models.DateTimeField(auto_now_add=True)

    objects = BriefQuerySet.as_manager()

    class Meta:
        ordering = ["-id"]

    def __str__(self) -> str:
        return f"{self.advertiser}: {self.name}" if self.name else f"Brief for {self.advertiser}"

    def clean(self) -> None:
        if not (self.first and self.last):
            return
        today = Installation.current().today()
        if not 0 <= (self.last - self.first).days < LONGEST_DAYS:
            raise ValidationError({"last": "It must be on the first day, or within two years after it."})
        if (self.first - today).days > FURTHEST_DAYS or (self.first < today and not self.pk):
            raise ValidationError({"first": "It must be between today and five years from now."})

    @cached_property
    def points(self) -> list[Place]:
        return read_places(self.places)

    @property
    def buyer(self) -> Advertiser:
        return self.agency or self.advertiser


class AvailsLayout(models.Model):
    """The columns in which an agency wants its avails."""

    name = models.CharField(max_length=100, unique=True)
    agency = models.ForeignKey(
        Advertiser,
        models.SET_NULL,
        null=True,
        blank=True,
        related_name="+",
        limit_choices_to={"is_agency": True},
        help_text="Its briefs then use this layout.",
    )
    columns = models.TextField(max_length=20_000, validators=[read_layout])  # type: ignore[list-item]

    class Meta:
        ordering = ["name"]

    def __str__(self) -> str:
        return self.name


auditlog.register(Brief)
auditlog.register(AvailsLayout)
