from datetime import date
from decimal import Decimal
from functools import cached_property
from typing import Any, NamedTuple

from django.conf import settings
from django.db import models

from billboards.inventory.models import Face, RatePeriod
from waypost.core.money import money_field


class Month(NamedTuple):
    """Amounts are for one slot and the face's rate period. None is price on request."""

    first: date
    unsold: float
    """The share of the face's time."""
    chance: float | None
    """That the unsold time sells at `rate`. None when there is none."""
    rate: Decimal | None
    """On the card, before seasons."""
    suggested: Decimal | None
    lowest: Decimal | None
    """With seasons, since it is compared with an offer."""
    runs_on: bool
    """The suggested rate is to stand after this month too."""

    @property
    def is_changed(self) -> bool:
        return self.suggested != self.rate

    @property
    def percent(self) -> Decimal:
        return 100 * (self.suggested / self.rate - 1) if self.suggested and self.rate else Decimal(0)

    @classmethod
    def from_json(cls, stored: list[Any]) -> "Month":
        first, unsold, chance, rate, suggested, lowest, runs_on = stored
        rate, suggested, lowest = (each and Decimal(each) for each in (rate, suggested, lowest))
        return cls(date.fromisoformat(first), unsold, chance, rate, suggested, lowest, runs_on)

    def to_json(self) -> list[Any]:
        return [str(each) if isinstance(each, date | Decimal) else each for each in self]


class AdviceRun(models.Model):
    """The latest working out, and what it found of the whole estate."""

    at = models.DateTimeField(auto_now_add=True)
    backtest = models.JSONField(null=True, help_text="Empty while history is too short for one.")
    is_estimate_served = models.BooleanField(default=False, help_text="Otherwise past occupancy is.")
    is_response_known = models.BooleanField(default=False)
    response = models.TextField(help_text="What history shows of how buyers respond to price.")

    def __str__(self) -> str:
        return f"Price advice of {self.at:%Y-%m-%d}"


class AdviceQuerySet(models.QuerySet["Advice"]):
    def to_apply(self) -> "AdviceQuerySet":
        return self.filter(applied_at=None, face__is_for_sale=True).exclude(move=Advice.Move.KEEP)


class Advice(models.Model):
    """For one face. Each run writes new rows, so an id names exactly what somebody saw."""

    class Move(models.TextChoices):
        RAISE = "raise"
        CUT = "cut"
        MIXED = "mixed", "Raise and cut"
        TRIAL = "trial"
        KEEP = "keep"

    run = models.ForeignKey(AdviceRun, models.CASCADE, related_name="+")
    face = models.OneToOneField(Face, models.CASCADE, related_name="+")
    period = models.CharField(
        max_length=10, choices=RatePeriod, help_text="The face's rate period at the time."
    )
    occupancy = models.FloatField(help_text="The share sold over the last twelve months.")
    move = models.CharField(max_length=10, choices=Move)
    weight = models.FloatField(help_text="How far it moves the price of the unsold time. It orders the list.")
    reason = models.TextField()
    by_month = models.JSONField()
    applied_at = models.DateTimeField(null=True)

    objects = AdviceQuerySet.as_manager()

    class Meta:
        ordering = ["-weight", "id"]
        verbose_name = verbose_name_plural = "price advice"

    def __str__(self) -> str:
        return f"Price advice for {self.face}"

    @cached_property
    def months(self) -> list[Month]:
        return [Month.from_json(each) for each in self.by_month]


class AdvisedRate(models.Model):
    """A suggestion that staff applied. It also keeps one trial from being laid on another."""

    face = models.ForeignKey(Face, models.CASCADE, related_name="+")
    month = models.DateField(db_index=True)
    before = money_field()
    after = money_field()
    at = models.DateTimeField(auto_now_add=True)
    by = models.ForeignKey(settings.AUTH_USER_MODEL, models.SET_NULL, null=True, related_name="+")

    class Meta:
        ordering = ["-at", "month"]

    def __str__(self) -> str:
        return f"{self.face} in {self.month:%B %Y}"


class MonthNote(models.Model):
    """The rate card and the media learner's demand, as they stood in the middle of a month.

    Neither can be worked out afterwards: rates are overwritten, and a later model has seen what sold.
    """

    month = models.DateField(primary_key=True)
    faces = models.JSONField(
        help_text="By id: its share of demand, its own rate a day, and the card's for seven months."
    )

    def __str__(self) -> str:
        return f"The note of {self.month:%B %Y}"
