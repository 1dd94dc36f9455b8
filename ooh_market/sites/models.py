from datetime import date, timedelta
from decimal import Decimal
from typing import Any

from auditlog.registry import auditlog
from django.core.exceptions import ValidationError
from django.core.validators import MinValueValidator
from django.db import models, transaction
from django.db.models.functions import Upper
from django.db.models.signals import pre_delete
from django.dispatch import receiver

from billboards.inventory.models import Face
from waypost.core.models import PERCENT, Installation
from waypost.core.money import format_money, money_field
from waypost.ledger.models import Account
from waypost.ledger.posting import Transfer, restate

NOT_NEGATIVE = [MinValueValidator(0)]


def today() -> date:
    return Installation.current().today()


def _percent(label: str, help_text: str) -> Any:
    return models.DecimalField(
        label, max_digits=6, decimal_places=3, default=Decimal(0), validators=PERCENT, help_text=help_text
    )


def _one_code(noun: str) -> models.UniqueConstraint:
    message = f"Another {noun} has this code."
    return models.UniqueConstraint(Upper("code"), name=f"one_{noun}_a_code", violation_error_message=message)


class Landlord(models.Model):
    name = models.CharField(max_length=200, db_index=True, help_text="The ledger keeps this name for good.")
    email = models.EmailField(blank=True)
    postal_address = models.TextField(blank=True, max_length=1000)
    payment_details = models.TextField(blank=True, max_length=1000, help_text="Where their rent is sent.")

    class Meta:
        ordering = ["name", "id"]

    def __str__(self) -> str:
        return self.name


class Lease(models.Model):
    """The ground under some faces. Its years run from its first day."""

    class Rule(models.TextChoices):
        SUM = "sum", "Both, added"
        GREATER = "greater", "The greater of the two"

    code = models.CharField(max_length=100)
    landlord = models.ForeignKey(Landlord, models.PROTECT, related_name="leases")
    faces = models.ManyToManyField(Face, related_name="leases")
    start = models.DateField("first day")
    end = models.DateField("last day", null=True, blank=True, help_text="Empty means until further notice.")
    notice_by = models.DateField(null=True, blank=True, help_text="The last day to renew or give notice.")
    annual_rent = money_field(default=Decimal(0), validators=NOT_NEGATIVE, help_text="In the first year.")
    yearly_rise = _percent("yearly rise (%)", "Of the annual rent, on each anniversary.")
    share = _percent("share (%)", "Of the faces' media revenue, net of commission and credits.")
    rule = models.CharField(
        max_length=10, choices=Rule, blank=True, help_text="Needed where there is both a rent and a share."
    )
    paid_through = models.DateField(
        null=True, blank=True, help_text="The last day whose rent was paid outside Waypost."
    )
    banned_categories = models.JSONField(default=list, blank=True)
    recorded_on = models.DateField(default=today, editable=False)
    seen_on = models.DateField(null=True, editable=False, help_text="When its notice on Today was put by.")

    class Meta:
        ordering = ["code"]
        constraints = [_one_code("lease")]

    def __str__(self) -> str:
        return f"Lease {self.code}"

    def clean(self) -> None:
        if self.start and self.end and self.end < self.start:
            raise ValidationError({"end": f"It cannot end before it starts, on {self.start}."})
        if self.annual_rent and self.share and not self.rule:
            raise ValidationError({"rule": "With both a rent and a share, the rule must be sum or greater."})
        stated = Lease.objects.filter(pk=self.pk, statement_lines__isnull=False)
        if self.pk and self.landlord_id and stated.exclude(landlord=self.landlord_id).exists():
            message = "Its landlord has had a statement. End this lease, and add one for the new landlord."
            raise ValidationError({"landlord": message})
        if self.pk and self.paid_through and stated.exclude(paid_through__gte=self.paid_through).exists():
            message = "It cannot move later: those days are on a statement, and would count as paid twice."
            raise ValidationError({"paid_through": message})

    @property
    def is_trued_up(self) -> bool:
        return bool(self.annual_rent and self.share and self.rule == self.Rule.GREATER)

    @property
    def terms(self) -> str:
        """The rent rule in words."""
        fixed = f"{format_money(self.annual_rent)} a year"
        if self.yearly_rise:
            fixed += f" (rising {self.yearly_rise.normalize():f}% a year)"
        share = f"{self.share.normalize():f}% of net revenue"
        if self.annual_rent and self.share:
            return f"The greater of {fixed} and {share}" if self.is_trued_up else f"{fixed} plus {share}"
        return share if self.share else fixed if self.annual_rent else "No rent"


class Permit(models.Model):
    code = models.CharField(max_length=100)
    faces = models.ManyToManyField(Face, related_name="permits")
    authority = models.CharField(max_length=200, blank=True)
    expires = models.DateField(null=True, blank=True, help_text="Its last day. Empty if it has none.")
    annual_fee = money_field(
        null=True, blank=True, validators=NOT_NEGATIVE, help_text="It becomes a cost each time you renew."
    )
    seen_on = models.DateField(null=True, editable=False, help_text="When its notice on Today was put by.")

    class Meta:
        ordering = ["code"]
        constraints = [_one_code("permit")]

    def __str__(self) -> str:
        return f"Permit {self.code}"


class Scan(models.Model):
    """A copy of a lease's or a permit's papers."""

    lease = models.ForeignKey(Lease, models.CASCADE, null=True, related_name="scans")
    permit = models.ForeignKey(Permit, models.CASCADE, null=True, related_name="scans")
    name = models.CharField(max_length=200)
    file = models.FileField(upload_to="scans/")

    class Meta:
        ordering = ["id"]

    def __str__(self) -> str:
        return self.name


class Cost(models.Model):
    """Money spent on a face other than rent. Saving or deleting one brings the ledger into line."""

    face = models.ForeignKey(Face, models.PROTECT, related_name="costs")
    date = models.DateField(default=today, db_index=True)
    amount = money_field(help_text="Before any tax that you reclaim. Negative for a refund.")
    kind = models.CharField(max_length=100, blank=True, help_text="Such as power, printing or repair.")
    reference = models.CharField(max_length=100, blank=True)
    paid_elsewhere = models.BooleanField(
        "in the old books", default=False, help_text="It counts toward profit, but not against cash."
    )

    class Meta:
        ordering = ["-date", "-id"]

    def __str__(self) -> str:
        return f"Cost {self.pk}" + (f", {self.kind}" if self.kind else "")

    @transaction.atomic
    def save(self, **options: Any) -> None:
        super().save(**options)
        restate(self, str(self), self.by_day)

    def clean(self) -> None:
        if self.date and self.date > today() + timedelta(days=1):  # it may be tomorrow where the face is
            raise ValidationError({"date": "That day is still to come. Enter a cost once it has arisen."})

    @property
    def by_day(self) -> dict[Any, list[Transfer]]:
        paid_from = Account.OPENING_BALANCES if self.paid_elsewhere else Account.CASH
        return {self.date: [Transfer(Account.OTHER_COSTS, paid_from, Decimal(self.amount), self.face_id)]}


@receiver(pre_delete, sender=Lease)
@receiver(pre_delete, sender=Cost)
def take_out_of_the_ledger(instance: models.Model, **_: Any) -> None:
    restate(instance, str(instance), {})


for _model in (Landlord, Lease, Permit, Scan, Cost):
    auditlog.register(_model)
