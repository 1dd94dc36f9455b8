from datetime import date
from decimal import Decimal
from functools import reduce
from operator import or_
from typing import Any, Self
from zoneinfo import ZoneInfo

from auditlog.registry import auditlog
from django.core.cache import caches
from django.core.validators import MaxValueValidator, MinValueValidator
from django.db import models
from django.db.models import Q
from django.utils.timezone import localdate

from waypost.core.validators import validate_currency, validate_locale, validate_timezone

PERCENT = [MinValueValidator(0), MaxValueValidator(100)]


class RatePeriod(models.TextChoices):
    """What a rate is for."""

    DAY = "day"
    WEEK = "week"
    TWO_WEEKS = "two_weeks", "Two weeks"
    FOUR_WEEKS = "four_weeks", "Four weeks"
    MONTH = "month"
    YEAR = "year"


class SettingsModel(models.Model):
    """Settings of one subject. Until they are saved, the fields' defaults hold, and `pk` is None."""

    class Meta:
        abstract = True

    def __str__(self) -> str:
        return str(self._meta.verbose_name).capitalize()

    def save(self, *args: Any, **kwargs: Any) -> None:
        self.pk = 1
        super().save(*args, **kwargs)

    @classmethod
    def current(cls) -> Self:
        """It never writes: stored defaults would pass for a finished set-up."""
        return cls._default_manager.first() or cls()


class Installation(SettingsModel):
    """The operator's business. There is one row."""

    legal_name = models.CharField(max_length=200, default="Waypost")
    postal_address = models.TextField(blank=True, help_text="Printed on proposals and invoices.")
    tax_number = models.CharField(max_length=40, blank=True)
    logo = models.ImageField(upload_to="logo/", blank=True)
    public_address = models.URLField(blank=True, help_text="Where links in mail and QR codes lead.")
    contact_email = models.EmailField(blank=True, help_text="Sends Waypost's mail, and receives its alerts.")

    currency = models.CharField(max_length=3, default="USD", validators=[validate_currency])
    locale = models.CharField(
        max_length=20,
        default="en_US",
        validators=[validate_locale],
        help_text="Settles how 03/04/2026 and 1.299 are read, and how money is written.",
    )
    timezone = models.CharField("time zone", max_length=64, default="UTC", validators=[validate_timezone])
    tax_percent = models.DecimalField(max_digits=6, decimal_places=3, default=Decimal(0), validators=PERCENT)

    has_media = models.BooleanField("we sell billboards or screens", default=True)
    has_trips = models.BooleanField("we run a trip site", default=True)
    rate_period = models.CharField(
        "usual rate period",
        max_length=10,
        choices=RatePeriod,
        blank=True,
        help_text="For imported rates that name none. Left empty, an import asks.",
    )
    hold_days = models.PositiveSmallIntegerField(
        default=7, validators=[MinValueValidator(1)], help_text="How long a hold blocks other advertisers."
    )
    payment_days = models.PositiveSmallIntegerField(default=30, help_text="From an invoice to its due date.")
    go_live = models.DateField(
        null=True, blank=True, help_text="Days before this are never billed, or counted as missed."
    )

    smtp_host = models.CharField("mail server", max_length=200, blank=True)
    smtp_port = models.PositiveIntegerField("port", default=587, validators=[MaxValueValidator(65535)])
    smtp_user = models.CharField("user name", max_length=200, blank=True)
    smtp_password = models.CharField("password", max_length=200, blank=True)

    class Meta:
        verbose_name = verbose_name_plural = "settings"

    def __str__(self) -> str:
        return self.legal_name

    def save(self, *args: Any, **kwargs: Any) -> None:
        super().save(*args, **kwargs)
        caches["local"].delete_many(["installation", "formats"])

    @classmethod
    def current(cls) -> Self:
        """Read on every page, so other processes see a change up to two seconds late."""
        installation = caches["local"].get("installation")
        if installation is None:
            installation = super().current()
            formats = installation.currency, installation.locale
            caches["local"].set_many({"installation": installation, "formats": formats}, 2)
        return installation

    @classmethod
    def currency_and_locale(cls) -> tuple[str, str]:
        """Every amount asks for these, and the whole record is slow to unpickle."""
        return caches["local"].get("formats") or ((current := cls.current()).currency, current.locale)

    @property
    def zone(self) -> ZoneInfo:
        return ZoneInfo(self.timezone)

    def today(self) -> date:
        return localdate(timezone=self.zone)


class MailQuerySet(models.QuerySet["Mail"]):
    def waiting(self) -> Self:
        return self.filter(state=Mail.State.WAITING)

    def in_trouble(self) -> Self:
        """Refused for good, or still waiting after a try."""
        return self.filter(state__in=[Mail.State.WAITING, Mail.State.REFUSED]).exclude(error="")

    def to(self, address: str) -> Self:
        return self.filter(recipient__iexact=address)

    def linking_to(self, *paths: str) -> Self:
        """A notice links to the record that it is about, so this finds the operator's copy too."""
        return self.filter(reduce(or_, (Q(body__contains=path) for path in paths), Q(pk__in=[])))


class Mail(models.Model):
    """A message to one person, so that each recipient's fate is known and retried apart."""

    class State(models.TextChoices):
        WAITING = "waiting"
        SENT = "sent"
        REFUSED = "refused"
        DROPPED = "dropped"

    recipient = models.CharField("to", max_length=320)
    subject = models.CharField(max_length=300)
    body = models.TextField()
    state = models.CharField(max_length=10, choices=State, default=State.WAITING, db_index=True)
    created_at = models.DateTimeField(auto_now_add=True)
    stale_at = models.DateTimeField("dropped if not sent by")
    sent_at = models.DateTimeField(null=True, blank=True)
    attempts = models.PositiveIntegerField(default=0)
    retry_at = models.DateTimeField(null=True, blank=True)
    error = models.TextField(blank=True)

    objects = MailQuerySet.as_manager()

    class Meta:
        verbose_name_plural = "mail"
        ordering = ["-id"]

    def __str__(self) -> str:
        return self.subject


class Submission(models.Model):
    """A form that was sent lately, so that `core.submissions` knows it when it comes again."""

    digest = models.CharField(max_length=64, primary_key=True)
    led_to = models.TextField(blank=True, help_text="Empty while it is being answered.")
    sent_at = models.DateTimeField(auto_now_add=True, db_index=True)

    def __str__(self) -> str:
        return self.digest


class RateCounter(models.Model):
    """How often something was used in one period of a rate limit."""

    digest = models.CharField(max_length=64, primary_key=True)
    uses = models.PositiveIntegerField(default=0)
    expires_at = models.DateTimeField()

    def __str__(self) -> str:
        return self.digest


auditlog.register(Installation, exclude_fields=["smtp_password"])
