"""The one record that is a plan, then a hold, then a contract."""

from collections.abc import Iterable
from datetime import date, timedelta
from decimal import Decimal
from typing import TYPE_CHECKING, Any

from auditlog.registry import auditlog
from django.apps import apps
from django.db import models
from django.urls import reverse
from django.utils import timezone
from django.utils.formats import date_format

from billboards.occupancy.models import Flight
from billboards.occupancy.windows import DAY
from ooh_market.advertisers.models import Advertiser, Purpose, Rep, percent_field
from ooh_market.contracts.models.terms import (
    AgreedTerms,
    Billing,
    HowBilled,
)
from waypost.core.models import PERCENT, Installation
from waypost.core.money import money_field, round_money

if TYPE_CHECKING:
    from ooh_market.contracts.models.lines import Charge, ContractLine

HOLD_WARNING = timedelta(days=1)
RENEWAL_NOTICE = timedelta(days=14)


def commission_on(media: Decimal, percent: Decimal) -> Decimal:
    """It is rounded line by line, on proposals as on invoices."""
    return round_money(media * percent / 100)


def _lines() -> "models.Manager[ContractLine]":
    return apps.get_model("ooh_market", "ContractLine").objects


class ContractQuerySet(models.QuerySet["Contract"]):
    def bought_by(self, buyer: Advertiser) -> "ContractQuerySet":
        """Of an agency's, only those for a client that it still has."""
        for_client = models.Q(agency=buyer, advertiser__agency=buyer)
        return self.filter(for_client | models.Q(advertiser=buyer, agency=None))

    def open_to(self, account: Advertiser) -> "ContractQuerySet":
        """What its users may see: all that it buys, and what an agency has booked for it."""
        sold = [Contract.Status.BOOKED, Contract.Status.CANCELLED]
        return self.bought_by(account) | self.filter(advertiser=account, status__in=sold)

    def paid_by(self, payer: Advertiser) -> "ContractQuerySet":
        through_agency = models.Q(agency__isnull=False, billed_to=Contract.BilledTo.AGENCY)
        return self.filter(
            through_agency & models.Q(agency=payer) | ~through_agency & models.Q(advertiser=payer)
        )

    def on_hold(self) -> "ContractQuerySet":
        return self.filter(status=Contract.Status.HOLD).exclude(hold_expires_at__lte=timezone.now())

    def requested(self) -> "ContractQuerySet":
        """Those that wait for the operator's answer, also if their hold has run out meanwhile."""
        return self.filter(
            status__in=[Contract.Status.HOLD, Contract.Status.EXPIRED], requested_at__isnull=False
        )

    def asked_to_change(self) -> "ContractQuerySet":
        return self.filter(status=Contract.Status.BOOKED).exclude(change_request="")

    def unpriced(self) -> "ContractQuerySet":
        """With a line still to run that cannot be billed, as an import may leave one."""
        lines = _lines().filter(price=None).exclude(end__lt=Installation.current().today())
        return self.filter(status=Contract.Status.BOOKED, pk__in=lines.values("contract"))

    def billed_together(self) -> Iterable[tuple[int, int]]:
        """The ids of those whose payer has one invoice for all, each with that payer's."""
        to_agency = models.Q(agency__isnull=False, billed_to=Contract.BilledTo.AGENCY)
        return [
            *self.filter(to_agency, agency__has_one_invoice=True).values_list("pk", "agency"),
            *self.filter(~to_agency, advertiser__has_one_invoice=True).values_list("pk", "advertiser"),
        ]

    def expiring(self) -> "ContractQuerySet":
        return self.on_hold().filter(hold_expires_at__lte=timezone.now() + HOLD_WARNING)

    def to_renew(self) -> "ContractQuerySet":
        """Booked, in their last days, and not renewed yet."""
        today = Installation.current().today()
        lines = _lines().filter(contract=models.OuterRef("pk"))
        running = Flight.objects.on_air(today, today).filter(
            reservation__end__lte=today + RENEWAL_NOTICE, reservation__goal=None
        )
        return self.filter(
            ~models.Exists(lines.filter(models.Q(end=None) | models.Q(end__gt=today + RENEWAL_NOTICE))),
            ~models.Exists(
                Contract.objects.filter(renews=models.OuterRef("pk")).exclude(
                    status=Contract.Status.CANCELLED
                )
            ),
            pk__in=running.values("line__contract"),
        )


class Contract(AgreedTerms, HowBilled):
    """Three stages of one record: a plan claims nothing, a hold keeps faces a while, a contract is sold."""

    class Status(models.TextChoices):
        DRAFT = "draft", "Plan"
        HOLD = "hold", "On hold"
        BOOKED = "booked"
        CANCELLED = "cancelled"
        EXPIRED = "expired"
        DECLINED = "declined"

    class BilledTo(models.TextChoices):
        AGENCY = "agency", "The agency, if there is one"
        ADVERTISER = "advertiser", "The advertiser"

    reference = models.CharField(max_length=100, unique=True)
    advertiser = models.ForeignKey(Advertiser, models.PROTECT, related_name="contracts")
    agency = models.ForeignKey(
        Advertiser,
        models.PROTECT,
        null=True,
        blank=True,
        related_name="agency_contracts",
        limit_choices_to={"is_agency": True},
    )
    billed_to = models.CharField("payer", max_length=10, choices=BilledTo, default=BilledTo.AGENCY)
    commission_percent = percent_field(
        "agency's commission (%)", help_text="Off the discounted media, never off production."
    )
    po = models.CharField("PO number", max_length=100, blank=True)
    rep = models.ForeignKey(Rep, models.PROTECT, null=True, blank=True, related_name="contracts")
    name = models.CharField(max_length=200, blank=True)
    status = models.CharField(max_length=10, choices=Status, default=Status.DRAFT, db_index=True)
    hold_expires_at = models.DateTimeField(null=True, blank=True)
    tax_percent = models.DecimalField(max_digits=6, decimal_places=3, default=Decimal(0), validators=PERCENT)
    make_good_percent = models.PositiveSmallIntegerField(
        default=90, validators=PERCENT, help_text="Delivery under this share of the promise is made good."
    )
    billing = models.CharField(max_length=10, choices=Billing, default=Billing.DELIVERED)
    billed_through = models.DateField(
        null=True, blank=True, help_text="The last day that was billed outside Waypost."
    )
    discount_percent = models.DecimalField(
        max_digits=5,
        decimal_places=2,
        default=Decimal(0),
        validators=PERCENT,
        help_text="Negotiated, on top of any standing discount.",
    )
    renews = models.ForeignKey("self", models.SET_NULL, null=True, blank=True, related_name="renewals")

    created_at = models.DateTimeField(auto_now_add=True)
    opened_at = models.DateTimeField(
        null=True, editable=False, help_text="The portal adds faces to the plan that was opened last."
    )
    requested_at = models.DateTimeField(null=True, editable=False)
    booked_at = models.DateTimeField(null=True, editable=False)
    change_request = models.TextField(
        blank=True, editable=False, help_text="A change that the advertiser asked for, until it is answered."
    )
    hold_renewals = models.PositiveSmallIntegerField(default=0, editable=False)
    withdrawals = models.PositiveIntegerField(
        default=0, editable=False, help_text="How often it was taken back. Each makes a new version."
    )
    price_requested = money_field(
        null=True, editable=False, help_text="What the advertiser agreed to, while staff ask for more."
    )
    hold_warned = models.BooleanField(default=False, editable=False)
    shows_reach = models.BooleanField(default=True, editable=False)
    share_token = models.CharField(max_length=40, blank=True, editable=False, db_index=True)

    objects = ContractQuerySet.as_manager()
    amendment_under_way = 0
    """Not stored: its number, while `amendments.numbered` runs."""

    class Meta:
        ordering = ["-id"]

    def __str__(self) -> str:
        return f"{self.reference} ({self.advertiser})"

    def save(self, **options: Any) -> None:
        is_stored = not self._state.adding
        super().save(**options)
        if is_stored and "billed_through" in options.get("update_fields", ["billed_through"]):
            Flight.objects.filter(line__contract=self).update(counted_from=self.counted_from)

    @property
    def buyer(self) -> Advertiser:
        """Who places the order."""
        return self.agency or self.advertiser

    @property
    def payer(self) -> Advertiser:
        return self.buyer if self.billed_to == self.BilledTo.AGENCY else self.advertiser

    @property
    def days_to_pay(self) -> int:
        return Installation.current().payment_days if self.payment_days is None else self.payment_days

    @property
    def terms_in_words(self) -> list[str]:
        due = f"within {self.days_to_pay} days" if self.days_to_pay else "on receipt"
        cancelling = "Days that have not run can be cancelled without a fee."
        if self.notice_days and self.cancellation_percent:
            cancelling = (
                f"Days that are cancelled with less than {self.notice_days} days’ notice are charged at "
                f"{float(self.cancellation_percent):g}% of their price."
            )
        billing = "It is invoiced for what has been delivered."
        if self.billing == Billing.ADVANCE and not (self.pk and self.is_campaign):
            billing = f"It is invoiced in advance, {self.get_cycle_display().lower()}."
        return [billing, f"{self.payer} pays each invoice {due}.", cancelling]

    def commission_on(self, media: Decimal) -> Decimal:
        return commission_on(media, self.commission_percent)

    @property
    def has_lost_its_agency(self) -> bool:
        """Its client has since left the agency that made it."""
        if self.agency_id is None or self.agency_id == self.advertiser.agency_id:
            return False
        return self.advertiser.former_agencies.filter(
            agency=self.agency_id, left_at__gte=self.created_at
        ).exists()

    def addresses(self, purpose: Purpose) -> list[str]:
        """Who gets its mail. Artwork often comes from the advertiser, even where an agency buys."""
        if purpose != Purpose.ACCOUNTS and self.has_lost_its_agency:
            # The client may see what was booked for it, but never the agency's plans.
            is_sold = self.status in (self.Status.BOOKED, self.Status.CANCELLED)
            return self.advertiser.addresses(purpose) if is_sold else []
        found = (self.payer if purpose == Purpose.ACCOUNTS else self.buyer).addresses(purpose)
        if purpose == Purpose.ARTWORK and self.agency:
            found += self.advertiser.contacts.filter(is_artwork=True).values_list("email", flat=True)
        return list(dict.fromkeys(each.lower() for each in found))

    @property
    def counted_from(self) -> date | None:
        """Its flights keep a copy, since delivery knows nothing of contracts."""
        return min(self.billed_through, date.max - DAY) + DAY if self.billed_through else None

    @property
    def campaign_key(self) -> str:
        """What its flights know it by."""
        return f"contract:{self.pk}"

    def get_absolute_url(self) -> str:
        return reverse("portal:contract", args=[self.pk])

    @property
    def title(self) -> str:
        is_sold = self.status in (self.Status.BOOKED, self.Status.CANCELLED)
        noun = "Plan" if self.is_draft else "Contract" if is_sold else "Hold"
        return self.name or f"{noun} {self.reference}"

    @property
    def tax_on_production(self) -> Decimal:
        return self.tax_percent if self.production_tax_percent is None else self.production_tax_percent

    @property
    def charges_in_force(self) -> list["Charge"]:
        """A list should prefetch `charges`."""
        return [charge for charge in self.charges.all() if not charge.is_withdrawn]

    def less_commission(self, media: Decimal) -> Decimal:
        return media - self.commission_on(media)

    @property
    def is_campaign(self) -> bool:
        """Whether it guarantees impressions."""
        return self.lines.filter(cpm__isnull=False).exists()

    @property
    def is_draft(self) -> bool:
        return self.status == self.Status.DRAFT

    @property
    def is_booked(self) -> bool:
        return self.status == self.Status.BOOKED

    @property
    def is_held(self) -> bool:
        """A hold stops the moment that it runs out, before any job changes its status."""
        run_out = self.hold_expires_at is not None and self.hold_expires_at <= timezone.now()
        return self.status == self.Status.HOLD and not run_out

    @property
    def has_expired(self) -> bool:
        return self.status in (self.Status.HOLD, self.Status.EXPIRED) and not self.is_held

    @property
    def assurance(self) -> str:
        """What its advertiser can rely on."""
        if self.is_held and self.hold_expires_at:
            local = timezone.localtime(self.hold_expires_at, Installation.current().zone)
            return f"The faces are held at these prices until {date_format(local, 'F j, Y, H:i T')}."
        if self.is_held or self.is_booked:
            return f"The faces are {'held' if self.is_held else 'booked'} at these prices."
        return "The faces are not held, so others can book them" + (
            ", and prices may change." if self.is_draft else "."
        )

    @property
    def stage(self) -> str:
        """The status as people say it. It reads the lines, so a list should prefetch them."""
        if self.has_expired:
            return "Expired"
        if self.is_held and self.requested_at:
            return "Requested"
        if self.is_booked:
            today, lines = Installation.current().today(), self.lines.all()
            if all(line.end and line.end < today for line in lines):
                return "Finished"
            if any(line.start <= today for line in lines):
                return "In flight"
        return self.get_status_display()


auditlog.register(Contract, exclude_fields=["opened_at", "share_token"])
