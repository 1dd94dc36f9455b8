from collections.abc import Sequence
from datetime import date
from decimal import Decimal
from typing import Any

from auditlog.registry import auditlog
from dateutil.relativedelta import relativedelta
from django.core.exceptions import ValidationError
from django.core.validators import MaxValueValidator, MinValueValidator, RegexValidator
from django.db import models
from django.db.models import F, OuterRef, Q, Subquery, Sum
from django.db.models.functions import Coalesce

from billboards.creatives.models import Creative
from billboards.inventory.models import SCREENS_ONLY, Face
from billboards.playout.models import WonSpot
from ooh_market.advertisers.models import Advertiser
from ooh_market.billing.models import Invoice
from ooh_market.programmatic.hosts import Hosts, read_address
from waypost.core.models import Installation, SettingsModel
from waypost.core.money import money_field

ABOVE_ZERO = [MinValueValidator(Decimal("0.001"))]


class ExactField(models.TextField):
    """A `Decimal` kept as text, since a play earns a fraction of a cent and SQLite would make it a float."""

    def from_db_value(self, value: str, *_: Any) -> Decimal:
        return Decimal(value)


def validate_endpoint(text: str) -> None:
    if not read_address(text):
        raise ValidationError("Give an http or https address, with no user name or password in it.")


class AuctionPolicy(SettingsModel):
    spots_an_hour = models.PositiveSmallIntegerField(
        "spots to offer an hour",
        default=60,
        validators=[MinValueValidator(4), MaxValueValidator(360)],
        help_text="On each screen, spread over its spare time. House content and trips keep the rest.",
    )
    wait_ms = models.PositiveSmallIntegerField(
        "milliseconds to wait for a bid",
        default=1000,
        validators=[MinValueValidator(100), MaxValueValidator(5000)],
    )
    blocked_domains = models.JSONField(default=list, blank=True)

    class Meta:
        verbose_name = verbose_name_plural = "auction settings"

    def blocks(self, domains: Sequence[str]) -> bool:
        return any(f".{domain}".endswith(f".{each}") for domain in domains for each in self.blocked_domains)


class Buyer(models.Model):
    """A bidder or exchange that is asked for bids."""

    name = models.CharField(max_length=100, unique=True)
    payer = models.ForeignKey(
        Advertiser,
        models.PROTECT,
        related_name="buyers",
        help_text="The advertiser or agency that is invoiced.",
    )
    is_active = models.BooleanField("ask it for bids", default=False)
    endpoint = models.CharField("address for bid requests", max_length=500, validators=[validate_endpoint])
    secret = models.CharField(
        "authorization header",
        max_length=500,
        blank=True,
        validators=[RegexValidator(r"^[ -~]*\Z", "Use only plain letters, digits and punctuation.")],
    )
    allowed_hosts = models.JSONField(default=list, blank=True)
    floor = money_field("lowest CPM", validators=ABOVE_ZERO)
    ceiling = money_field(
        "highest CPM",
        default=Decimal(1000),
        help_text="A higher bid is taken for a mistake, and refused before it can reach your books.",
    )
    is_deals_only = models.BooleanField("deals only", default=False, help_text="It has no open bids.")
    faces = models.ManyToManyField(
        Face,
        blank=True,
        related_name="+",
        limit_choices_to=SCREENS_ONLY,
        verbose_name="screens",
        help_text="Empty means every screen that is for sale.",
    )
    trouble = models.CharField(max_length=300, blank=True, editable=False)
    failed_rounds = models.PositiveSmallIntegerField(default=0, editable=False)
    resting_until = models.DateTimeField(null=True, editable=False)

    class Meta:
        ordering = ["name"]

    def __str__(self) -> str:
        return self.name

    def clean(self) -> None:
        if self.floor and self.ceiling is not None and self.ceiling < self.floor:
            raise ValidationError({"ceiling": "It is below the lowest CPM."})
        if self.pk and self.payer_id and self.statements.exclude(buyer__payer=self.payer_id).exists():
            raise ValidationError({"payer": "It has statements. For another payer, add another buyer."})

    @property
    def hosts(self) -> Hosts:
        return Hosts.of(self.endpoint, self.allowed_hosts)


class BidFloor(models.Model):
    """The lowest open bid on some screens. The highest that applies holds, or the buyer's own if higher."""

    cpm = money_field("lowest CPM", validators=ABOVE_ZERO)
    face = models.ForeignKey(
        Face,
        models.CASCADE,
        null=True,
        blank=True,
        related_name="+",
        limit_choices_to=SCREENS_ONLY,
        verbose_name="screen",
        help_text="Empty means every screen.",
    )
    venue_type = models.PositiveIntegerField(null=True, blank=True, help_text="It takes in those under it.")

    class Meta:
        ordering = ["-cpm", "id"]

    def __str__(self) -> str:
        return f"Floor of {self.cpm}"

    def applies_to(self, face: Face) -> bool:
        venue = face.venue_type or 0  # a child's id is its parent's and two more digits
        return self.face_id in (None, face.pk) and self.venue_type in (
            None,
            venue,
            venue // 100,
            venue // 10_000,
        )


class Deal(models.Model):
    """Terms that were agreed with one buyer. They take the place of the floors, and guarantee nothing."""

    buyer = models.ForeignKey(Buyer, models.CASCADE, related_name="deals")
    code = models.CharField("deal ID", max_length=100, help_text="As the buyer has it.")
    cpm = money_field("CPM", validators=ABOVE_ZERO, help_text="The lowest bid.")
    is_fixed = models.BooleanField(
        "fixed price", default=False, help_text="It pays this CPM, whatever it bids."
    )
    is_preferred = models.BooleanField(
        "preferred", default=False, help_text="It beats other bids, however high."
    )
    start = models.DateField("first day", null=True, blank=True)
    end = models.DateField("last day", null=True, blank=True)
    faces = models.ManyToManyField(
        Face,
        blank=True,
        related_name="+",
        limit_choices_to=SCREENS_ONLY,
        verbose_name="screens",
        help_text="Empty means all of the buyer's.",
    )

    class Meta:
        ordering = ["buyer", "code"]
        constraints = [models.UniqueConstraint(fields=["buyer", "code"], name="one_deal_a_code")]

    def __str__(self) -> str:
        return self.code

    def clean(self) -> None:
        if self.start and self.end and self.end < self.start:
            raise ValidationError({"end": "It is before the first day."})

    def runs_on(self, day: date) -> bool:
        return (self.start or day) <= day <= (self.end or day)


class BidCreativeQuerySet(models.QuerySet["BidCreative"]):
    def to_fetch(self) -> "BidCreativeQuerySet":
        return self.filter(creative=None, problem="", buyer__is_active=True)

    def awaiting_approval(self) -> "BidCreativeQuerySet":
        return self.filter(creative__status=Creative.Status.PENDING)


class BidCreative(models.Model):
    """What some bids want to show. It is fetched once, and only that copy ever plays."""

    buyer = models.ForeignKey(Buyer, models.PROTECT, related_name="creatives")
    fingerprint = models.CharField(max_length=64)
    crid = models.CharField("buyer's ID", max_length=200, blank=True)
    domain = models.CharField("advertiser", max_length=200, blank=True)
    categories = models.CharField("buyer's categories", max_length=200, blank=True)
    address = models.TextField(help_text="Of its file, or of markup that names one.")
    face = models.ForeignKey(Face, models.SET_NULL, null=True, related_name="+", verbose_name="first bid on")
    creative = models.OneToOneField(Creative, models.PROTECT, null=True, related_name="+")
    problem = models.CharField(max_length=400, blank=True, help_text="Why it could not be fetched or used.")
    seen_at = models.DateTimeField("seen")

    objects = BidCreativeQuerySet.as_manager()

    class Meta:
        ordering = ["-id"]
        verbose_name, verbose_name_plural = "bidder's creative", "bidders' creatives"
        constraints = [models.UniqueConstraint(fields=["buyer", "fingerprint"], name="one_creative_a_bid")]

    def __str__(self) -> str:
        return " ".join(filter(None, (self.domain, self.crid))) or f"Creative {self.pk}"

    @property
    def standing(self) -> str:
        if self.creative:
            return self.creative.get_status_display()
        return "Unusable" if self.problem else "Being fetched"


class Auction(models.Model):
    """One buyer's part in the round for a quarter of an hour."""

    buyer = models.ForeignKey(Buyer, models.CASCADE, related_name="auctions")
    start = models.DateTimeField("for spots from")
    screens = models.PositiveIntegerField(default=0)
    failures = models.PositiveIntegerField("failed requests", default=0)
    spots = models.PositiveIntegerField("spots offered", default=0)
    bids = models.PositiveIntegerField(default=0)
    wins = models.PositiveIntegerField(default=0)
    faults = models.JSONField(default=dict, help_text="How many requests failed, by cause.")
    losses = models.JSONField(default=dict, help_text="How many bids lost, by cause.")

    class Meta:
        ordering = ["-start", "id"]
        constraints = [models.UniqueConstraint(fields=["start", "buyer"], name="one_auction_a_round")]

    def __str__(self) -> str:
        return f"Auction {self.pk}"


class Win(models.Model):
    """A winning bid. It earns nothing until its play is reported."""

    class Notice(models.TextChoices):
        NONE = "", "None"
        DUE = "due"
        SENT = "sent"
        UNCONFIRMED = "unconfirmed", "Sent, not confirmed"
        UNDELIVERED = "undelivered", "Could not be sent"

    spot = models.OneToOneField(WonSpot, models.CASCADE, primary_key=True, related_name="+")
    auction = models.ForeignKey(Auction, models.PROTECT, related_name="+")
    start = models.DateTimeField(help_text="The spot's, so that those which wait for a play are found fast.")
    leeway = models.DurationField(help_text="How far from its time the play may begin: half a spot.")
    deal = models.CharField(max_length=100, blank=True)
    cpm = models.DecimalField("CPM", max_digits=16, decimal_places=4)
    impressions = models.DecimalField(max_digits=15, decimal_places=2)
    billing_address = models.TextField(blank=True)
    played_at = models.DateTimeField("played", null=True)
    billed_at = models.DateTimeField("billed", null=True)
    notice = models.CharField("billing notice", max_length=12, choices=Notice, blank=True)

    class Meta:
        verbose_name = "won spot"
        indexes = [
            models.Index(fields=["start"], condition=Q(played_at=None), name="unplayed_wins"),
            models.Index(fields=["notice"], condition=Q(notice="due"), name="notices_due"),
        ]

    def __str__(self) -> str:
        return f"Won spot {self.pk}"

    @property
    def price(self) -> Decimal:
        return self.cpm * self.impressions / 1000


class Sales(models.Model):
    plays = models.PositiveBigIntegerField(default=0)
    impressions = models.DecimalField(max_digits=17, decimal_places=2, default=Decimal(0))
    earned: Any = ExactField(default="0", help_text="Not rounded.")

    class Meta:
        abstract = True

    def add(self, plays: int, impressions: Decimal, earned: Decimal) -> None:
        self.plays += plays
        self.impressions += impressions
        self.earned = Decimal(self.earned) + earned


class StatementQuerySet(models.QuerySet["BuyerStatement"]):
    def with_invoiced(self) -> Any:
        """Adds `invoiced`, before tax. A cancelled invoice does not count; one that was credited does."""
        links: Any = BuyerStatement.invoices.through.objects.filter(buyerstatement=OuterRef("pk"))
        standing = links.exclude(invoice__credit_notes__is_cancellation=True).values("buyerstatement")
        total = Subquery(standing.annotate(net=Sum("invoice__net")).values("net"))
        return self.annotate(invoiced=Coalesce(total, Decimal(0), output_field=money_field()))

    def to_invoice(self) -> Any:
        ended = self.with_invoiced().filter(month__lt=Installation.current().today().replace(day=1))
        return ended.filter(amount__gt=F("invoiced") + Decimal("0.0005"))  # SQLite adds them as floats


class BuyerStatement(Sales):
    """A buyer's plays in a month of the screens' local days. Late plays join it, and are invoiced apart."""

    buyer = models.ForeignKey(Buyer, models.PROTECT, related_name="statements")
    month = models.DateField(help_text="Its first day.")
    amount = money_field(default=Decimal(0), help_text="The month's sum, rounded once. Before tax.")
    is_accrued = models.BooleanField(default=False, help_text="Whether the ledger has all of it.")
    invoices = models.ManyToManyField(Invoice, related_name="+")

    objects = StatementQuerySet.as_manager()

    invoiced: Decimal

    class Meta:
        ordering = ["-month", "buyer"]
        verbose_name = "buyer's statement"
        verbose_name_plural = "buyers' statements"
        constraints = [models.UniqueConstraint(fields=["buyer", "month"], name="one_statement_a_buyer")]

    def __str__(self) -> str:
        return f"{self.buyer}, {self.month:%B %Y}"

    @property
    def last_day(self) -> date:
        return self.month + relativedelta(day=31)

    @property
    def has_ended(self) -> bool:
        return self.last_day < Installation.current().today()

    @property
    def uninvoiced(self) -> Decimal:
        return self.amount - self.invoiced


class DailySale(Sales):
    statement = models.ForeignKey(BuyerStatement, models.PROTECT, related_name="sales", db_index=False)
    day = models.DateField()
    face = models.ForeignKey(Face, models.PROTECT, related_name="+")
    deal = models.CharField(max_length=100, blank=True)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["statement", "day", "face", "deal"], name="one_sale_a_day")
        ]

    def __str__(self) -> str:
        return f"{self.plays} plays on {self.day}"


auditlog.register(Buyer, exclude_fields=["secret", "trouble", "failed_rounds", "resting_until"])
for _model in (AuctionPolicy, BidFloor, Deal):
    auditlog.register(_model)
