from collections.abc import Iterable
from dataclasses import dataclass
from datetime import date, timedelta
from decimal import Decimal
from typing import Any

from auditlog.registry import auditlog
from django.conf import settings
from django.core.validators import MaxValueValidator
from django.db import models
from django.urls import reverse
from django.utils import timezone
from django.utils.formats import date_format

from billboards.inventory.models import Face, RatePeriod
from billboards.occupancy.models import Flight
from billboards.occupancy.windows import DAY, Window
from ooh_market.advertisers.models import LONGEST_TERM, Advertiser, Purpose, Rep, percent_field
from ooh_market.contracts.bases import BASES, Basis, PricedBy
from waypost.core.models import PERCENT, Installation, SettingsModel
from waypost.core.money import format_money, money_field, round_money

HOLD_WARNING = timedelta(days=1)
RENEWAL_NOTICE = timedelta(days=14)


class AgreedTerms(models.Model):
    """The figures of a set of terms. A contract keeps its own, so that new terms change nothing sold."""

    payment_days = models.PositiveSmallIntegerField(
        "days to pay",
        null=True,
        blank=True,
        validators=LONGEST_TERM,
        help_text="Empty for the number in Settings.",
    )
    notice_days = models.PositiveSmallIntegerField(
        "days of notice",
        default=0,
        validators=LONGEST_TERM,
        help_text="Days that are cancelled with less notice than this carry the fee.",
    )
    cancellation_percent = percent_field(
        "cancellation fee (%)", help_text="Of the price of the days inside the notice."
    )
    wording = models.TextField("conditions", blank=True, max_length=50_000, help_text="Printed on the order.")

    class Meta:
        abstract = True


class Terms(AgreedTerms):
    """The operator's conditions of sale."""

    name = models.CharField(max_length=100, unique=True)
    is_default = models.BooleanField("for new plans", default=False)

    class Meta:
        ordering = ["-is_default", "name"]
        verbose_name = verbose_name_plural = "terms"

    def __str__(self) -> str:
        return self.name

    def save(self, **options: Any) -> None:
        if self.is_default:
            Terms.objects.exclude(pk=self.pk).update(is_default=False)
        super().save(**options)

    def as_agreed(self) -> dict[str, Any]:
        return {field.name: getattr(self, field.name) for field in AgreedTerms._meta.fields}


class Billing(models.TextChoices):
    ADVANCE = "advance", "In advance"
    DELIVERED = "delivered", "As delivered"


class Cycle(models.TextChoices):
    FOUR_WEEKS = "four_weeks", "Every four weeks"
    MONTH = "month", "Each calendar month"
    ONCE = "once", "All at once"


class HowBilled(models.Model):
    """The terms that a new contract copies from `BillingTerms`."""

    cycle = models.CharField(
        "instalments",
        max_length=10,
        choices=Cycle,
        default=Cycle.FOUR_WEEKS,
        help_text="When billing in advance.",
    )
    production_tax_percent = models.DecimalField(
        "tax on production (%)",
        max_digits=6,
        decimal_places=3,
        null=True,
        blank=True,
        validators=PERCENT,
        help_text="Empty: the same as on media.",
    )

    class Meta:
        abstract = True

    def billing_terms(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in BILLING_TERMS}


BILLING_TERMS = ["billing", "cycle", "production_tax_percent"]


class BillingTerms(SettingsModel, HowBilled):
    billing = models.CharField(
        max_length=10,
        choices=Billing,
        default=Billing.ADVANCE,
        help_text="For new contracts. Triggered and impression lines are always billed as delivered.",
    )
    days_ahead = models.PositiveSmallIntegerField(
        default=0,
        validators=[MaxValueValidator(120)],
        help_text="An instalment can be issued this many days before its period begins. For all contracts.",
    )

    class Meta:
        verbose_name = verbose_name_plural = "billing terms"

    def __str__(self) -> str:
        return "Billing terms"


def commission_on(media: Decimal, percent: Decimal) -> Decimal:
    """It is rounded line by line, on proposals as on invoices."""
    return round_money(media * percent / 100)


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
        lines = ContractLine.objects.filter(price=None).exclude(end__lt=Installation.current().today())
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
        lines = ContractLine.objects.filter(contract=models.OuterRef("pk"))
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


class LinesInForce(models.Manager["ContractLine"]):
    def get_queryset(self) -> models.QuerySet["ContractLine"]:
        return super().get_queryset().filter(is_dropped=False)


class ContractLine(models.Model):
    """One face for one run of days, at a price that is frozen once the contract leaves draft.

    `contracts.prices` writes the price and keeps its fields in step. Read it through `basis`.
    """

    contract = models.ForeignKey(Contract, models.CASCADE, related_name="lines")
    face = models.ForeignKey(Face, models.PROTECT, related_name="contract_lines")
    start = models.DateField()
    end = models.DateField(null=True, blank=True, help_text="The last day. Empty means until further notice.")
    slots = models.PositiveSmallIntegerField(default=1)
    windows = models.JSONField(default=list, blank=True, help_text="Play windows; none means all day.")
    is_flexible = models.BooleanField(default=False)
    priced_by = models.CharField(max_length=10, choices=PricedBy, default=PricedBy.TERM)
    frozen = models.JSONField(default=dict, editable=False, help_text="The price by the day.")
    price = money_field(null=True, blank=True, help_text="After discounts, before production and tax.")
    list_price = money_field(null=True, blank=True, help_text="Before discounts.")
    is_price_agreed = models.BooleanField(default=False, help_text="Set by staff, so rates do not move it.")
    price_period = models.CharField(
        max_length=10, choices=RatePeriod, blank=True, help_text="Empty when the price is for the whole term."
    )
    cpm = money_field(
        "CPM", null=True, blank=True, help_text="For a thousand impressions, on a line that has no slots."
    )
    production_charge = money_field(default=Decimal(0))
    impressions = models.PositiveBigIntegerField(
        null=True, blank=True, help_text="Expected when it was sold."
    )
    flight = models.OneToOneField(Flight, models.PROTECT, null=True, blank=True, related_name="line")
    is_dropped = models.BooleanField(
        default=False, editable=False, help_text="It left its contract, and is kept only for its invoices."
    )
    is_given_up = models.BooleanField(
        default=False,
        db_default=False,
        editable=False,
        help_text="Its face was swapped or dropped, so the contract is extended and renewed without it.",
    )

    objects = LinesInForce()
    with_dropped = models.Manager()

    class Meta:
        ordering = ["start", "id"]
        indexes = [models.Index(fields=["end", "start"], name="lines_by_end")]

    def __str__(self) -> str:
        return f"{self.face.code}, {self.start} to {self.end or 'further notice'}"

    @property
    def basis(self) -> Basis:
        return BASES[self.priced_by](self)

    @property
    def is_guaranteed(self) -> bool:
        """It is a screen of an impression campaign, whose goal is the sum of its lines' `impressions`."""
        return self.cpm is not None

    @property
    def play_windows(self) -> list[Window]:
        return [Window.from_json(window) for window in self.windows]

    @property
    def share(self) -> str:
        """How much of the face it takes, in words."""
        if self.is_guaranteed:
            return ", ".join(["by the impression", *map(str, self.play_windows)])
        is_whole = self.slots >= self.face.slots
        amount = "whole face" if is_whole else f"{self.slots} of {self.face.slots} slots"
        return ", ".join([amount, *(["flexible"] if self.is_flexible else []), *map(str, self.play_windows)])


class ChargeQuerySet(models.QuerySet["Charge"]):
    def sold(self) -> "ChargeQuerySet":
        return self.filter(contract__status__in=[Contract.Status.BOOKED, Contract.Status.CANCELLED])


class Charge(models.Model):
    """An amount on a contract that is not a face's media. It bears no discount or commission."""

    class Kind(models.TextChoices):
        INSTALLATION = "installation"
        PRODUCTION = "production"
        CANCELLATION = "cancellation", "Cancellation fee"
        OTHER = "other", "Other charge"

    contract = models.ForeignKey(Contract, models.CASCADE, related_name="charges")
    face = models.ForeignKey(Face, models.PROTECT, null=True, blank=True, related_name="+")
    kind = models.CharField(max_length=15, choices=Kind)
    description = models.CharField(max_length=400)
    amount = money_field(help_text="Before tax.")
    tax_percent = models.DecimalField(max_digits=6, decimal_places=3, validators=PERCENT)
    day = models.DateField(help_text="On which it is earned.")
    is_withdrawn = models.BooleanField(default=False)

    objects = ChargeQuerySet.as_manager()

    class Meta:
        ordering = ["day", "id"]

    def __str__(self) -> str:
        return f"{self.description} ({format_money(self.amount)})"

    @property
    def owed(self) -> Decimal:
        return Decimal(0) if self.is_withdrawn else self.amount


class ImportedRow(models.Model):
    """A line as a file last gave it, by which the next import tells the file's changes from the staff's."""

    contract = models.ForeignKey(Contract, models.CASCADE, related_name="+")
    line = models.OneToOneField(
        ContractLine, models.SET_NULL, null=True, related_name="+", help_text="Empty once it is dropped."
    )
    face = models.ForeignKey(Face, models.CASCADE, related_name="+", db_index=False)
    start = models.DateField()
    end = models.DateField(null=True)
    slots = models.PositiveSmallIntegerField()
    price = money_field(null=True)
    price_period = models.CharField(max_length=10)
    status = models.CharField(max_length=10)
    billed_through = models.DateField(null=True)
    agency = models.CharField(max_length=200, default="")
    commission = percent_field()
    po = models.CharField(max_length=100, default="")
    rep = models.CharField(max_length=200, default="")
    billing = models.CharField(max_length=10, default=Billing.DELIVERED)
    cycle = models.CharField(max_length=10, default=Cycle.FOUR_WEEKS)

    def __str__(self) -> str:
        return f"The imported row for line {self.line_id}"


class FirstHold(models.Model):
    """When an advertiser began to keep a face's days off the market, whatever plan they are in by now."""

    advertiser = models.ForeignKey(Advertiser, models.CASCADE, related_name="+")
    face = models.ForeignKey(Face, models.CASCADE, related_name="+")
    start = models.DateField()
    end = models.DateField(null=True)
    at = models.DateTimeField()

    def __str__(self) -> str:
        return f"Held since {self.at}"


class Amendment(models.Model):
    """One numbered change to a booked contract, in the words of its day."""

    contract = models.ForeignKey(Contract, models.CASCADE, related_name="amendments")
    number = models.PositiveIntegerField()
    at = models.DateTimeField(auto_now_add=True)
    by = models.ForeignKey(settings.AUTH_USER_MODEL, models.SET_NULL, null=True, related_name="+")
    summary = models.TextField()
    changes = models.JSONField(
        help_text="For each thing that changed: what it is, what it was, and what it is now."
    )
    total_before = models.CharField(max_length=200)
    total_after = models.CharField(max_length=200)

    class Meta:
        ordering = ["contract", "number"]
        constraints = [models.UniqueConstraint(fields=["contract", "number"], name="one_amendment_a_number")]

    def __str__(self) -> str:
        return f"Amendment {self.number}"


@dataclass(frozen=True)  # with a NamedTuple in this module, mypy never finishes
class Shortfall:
    name: str
    net: Decimal
    """After discounts and commission."""
    floor: Decimal

    @property
    def under_by(self) -> Decimal:
        return self.floor - self.net


class PriceApproval(models.Model):
    """An owner's word on one version of a contract whose price is below a floor. Advertisers never see it."""

    class Status(models.TextChoices):
        WAITING = "waiting"
        APPROVED = "approved"
        DECLINED = "declined"
        LAPSED = "lapsed"

    contract = models.ForeignKey(Contract, models.CASCADE, related_name="approvals")
    status = models.CharField(max_length=10, choices=Status, default=Status.WAITING, db_index=True)
    summary = models.CharField("for", max_length=100)
    step = models.JSONField(editable=False, help_text="The use case that approving runs, with arguments.")
    version_before = models.CharField(max_length=16, editable=False)
    version = models.CharField(max_length=16, help_text="Of the contract, once the step is taken.")
    shortfalls = models.JSONField(help_text="Each line under its floor: name, net price and floor.")
    total_before = models.CharField(max_length=200)
    total_after = models.CharField(max_length=200)
    asked_by = models.ForeignKey(settings.AUTH_USER_MODEL, models.SET_NULL, null=True, related_name="+")
    asked_at = models.DateTimeField(auto_now_add=True)
    note = models.CharField(max_length=1000, blank=True, help_text="The asker's, for the owner.")
    decided_by = models.ForeignKey(settings.AUTH_USER_MODEL, models.SET_NULL, null=True, related_name="+")
    decided_at = models.DateTimeField(null=True)
    reason = models.CharField(max_length=1000, blank=True)

    class Meta:
        ordering = ["-id"]

    def __str__(self) -> str:
        return f"{self.summary}: {self.contract}"

    @property
    def is_waiting(self) -> bool:
        return self.status == self.Status.WAITING

    @property
    def below_floor(self) -> list[Shortfall]:
        return [Shortfall(name, Decimal(net), Decimal(floor)) for name, net, floor in self.shortfalls]

    @property
    def under_by(self) -> Decimal:
        return sum((each.under_by for each in self.below_floor), Decimal(0))


class ContractEvent(models.Model):
    """A step in a contract's history, in words that its advertiser may read."""

    contract = models.ForeignKey(Contract, models.CASCADE, related_name="events")
    at = models.DateTimeField(auto_now_add=True)
    by = models.ForeignKey(settings.AUTH_USER_MODEL, models.SET_NULL, null=True, related_name="+")
    text = models.TextField()

    class Meta:
        ordering = ["-id"]

    def __str__(self) -> str:
        return self.text


auditlog.register(Contract, exclude_fields=["opened_at", "share_token"])
auditlog.register(Terms)
auditlog.register(ContractLine, exclude_fields=["frozen"])
auditlog.register(Charge)
auditlog.register(BillingTerms)
