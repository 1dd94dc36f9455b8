from collections.abc import Iterator
from datetime import date, timedelta
from decimal import Decimal
from typing import Any

from allauth.account.models import EmailAddress
from auditlog.registry import auditlog
from django.conf import settings
from django.core.exceptions import ValidationError
from django.core.validators import MaxValueValidator, MinValueValidator
from django.db import models, transaction
from django.db.models.signals import pre_save
from django.dispatch import receiver

from waypost.core.models import PERCENT, Installation
from waypost.core.money import money_field

LONGEST_TERM = [MaxValueValidator(365)]


def percent_field(verbose_name: str | None = None, **options: Any) -> Any:
    return models.DecimalField(
        verbose_name, max_digits=5, decimal_places=2, default=Decimal(0), validators=PERCENT, **options
    )


class Purpose(models.TextChoices):
    """What a mail is about."""

    BUYER = "buyer"
    ARTWORK = "artwork"
    ACCOUNTS = "accounts"


class Rep(models.Model):
    """Someone who sells for the operator. A rep needs no login."""

    name = models.CharField(max_length=200, unique=True)
    user = models.OneToOneField(
        settings.AUTH_USER_MODEL,
        models.SET_NULL,
        null=True,
        blank=True,
        related_name="rep",
        limit_choices_to=~models.Q(role=""),
        verbose_name="login",
        help_text="Their briefs are then theirs by default, and they hear when a client answers.",
    )
    commission_percent = percent_field(help_text="Of the media that they sell, after the agency's share.")

    class Meta:
        ordering = ["name"]

    def __str__(self) -> str:
        return self.name

    @transaction.atomic
    def save(self, *args: Any, **kwargs: Any) -> None:
        """A new rate counts from today. Only the first that they are given counts for the past too."""
        before = self.pk and Rep.objects.values_list("commission_percent", flat=True).get(pk=self.pk)
        super().save(*args, **kwargs)
        if before not in (None, self.commission_percent) and (before or self.former_rates.exists()):
            yesterday = Installation.current().today() - timedelta(days=1)
            self.former_rates.get_or_create(last_day=yesterday, defaults={"commission_percent": before})

    def rates_between(self, first: date, last: date) -> Iterator[tuple[date, Decimal]]:
        """Each rate that held on those days, in order, after the last of them on which it did."""
        for rate in self.former_rates.all():
            if first <= rate.last_day:
                yield min(last, rate.last_day), rate.commission_percent
            if last <= rate.last_day:
                return
        yield last, self.commission_percent


class FormerRate(models.Model):
    """What a rep earned on the media that ran up to a day."""

    rep = models.ForeignKey(Rep, models.CASCADE, related_name="former_rates")
    last_day = models.DateField()
    commission_percent = percent_field()

    class Meta:
        ordering = ["last_day"]
        constraints = [models.UniqueConstraint(fields=["rep", "last_day"], name="one_former_rate_a_day")]

    def __str__(self) -> str:
        return f"{self.commission_percent}% through {self.last_day}"


class Advertiser(models.Model):
    """A business that buys: for itself, or as an agency for its clients."""

    class Status(models.TextChoices):
        PENDING = "pending", "Awaiting approval"
        APPROVED = "approved"
        DECLINED = "declined"

    name = models.CharField(max_length=200, db_index=True)
    former_names = models.JSONField(default=list, editable=False, help_text="Files may still use them.")
    industry = models.CharField(max_length=100, blank=True)
    status = models.CharField(max_length=10, choices=Status, default=Status.APPROVED)
    signed_up = models.BooleanField(
        default=False, editable=False, help_text="Its name is its own claim, so no import matches it."
    )
    postal_address = models.TextField(blank=True)
    has_one_invoice = models.BooleanField(
        "one invoice for all contracts",
        default=False,
        help_text="A billing run puts all that it pays for, as an agency for its clients, on one invoice.",
    )
    latitude = models.FloatField(
        null=True, blank=True, validators=[MinValueValidator(-90), MaxValueValidator(90)]
    )
    longitude = models.FloatField(
        null=True, blank=True, validators=[MinValueValidator(-180), MaxValueValidator(180)]
    )
    is_agency = models.BooleanField("is an agency", default=False)
    agency = models.ForeignKey(
        "self",
        models.PROTECT,
        null=True,
        blank=True,
        related_name="clients",
        limit_choices_to={"is_agency": True},
        help_text="Its users may buy for this advertiser.",
    )
    commission_percent = percent_field(help_text="What an agency keeps of the media's price.")
    payment_days = models.PositiveSmallIntegerField(
        "days to pay", null=True, blank=True, validators=LONGEST_TERM, help_text="Empty for the usual terms."
    )
    credit_limit = money_field(
        null=True, blank=True, editable=False, help_text="Finance sets it. Empty for no limit."
    )
    rep = models.ForeignKey(Rep, models.SET_NULL, null=True, blank=True, related_name="accounts")
    created_at = models.DateTimeField(auto_now_add=True)

    bought_through: "Advertiser | None" = None
    """Not stored: the agency that is acting for it just now, and whose plans it then starts."""

    class Meta:
        ordering = ["name"]

    def __str__(self) -> str:
        return self.name

    def clean(self) -> None:
        if self.is_agency and self.agency_id:
            raise ValidationError({"agency": "An agency cannot be another agency's client."})
        if self.pk and not self.is_agency and self.clients.exists():
            raise ValidationError({"is_agency": "It has clients. Give them another agency, or none, first."})

    @property
    def owner_key(self) -> str:
        """What flights and creatives know it by."""
        return f"advertiser:{self.pk}"

    @property
    def is_approved(self) -> bool:
        return self.status == self.Status.APPROVED

    @property
    def is_door_known(self) -> bool:
        """Sign-up asks for no address: its position is only the middle of the area that it chose."""
        return not self.signed_up

    def has_confirmed_address(self) -> bool:
        return EmailAddress.objects.filter(user__membership__advertiser=self, verified=True).exists()

    def email_addresses(self) -> list[str]:
        """One for each user, and only a confirmed one: any other may be a stranger's."""
        confirmed = EmailAddress.objects.filter(
            user__membership__advertiser=self, user__is_active=True, verified=True
        )
        return list(dict(confirmed.order_by("primary", "pk").values_list("user", "email")).values())

    def addresses(self, purpose: Purpose) -> list[str]:
        """Its users and its contacts for that purpose. Where it has neither, its buyers pass the mail on."""
        contacts = self.contacts.values_list("email", flat=True)
        found = [*contacts.filter(**{f"is_{purpose}": True}), *self.email_addresses()]
        return list(dict.fromkeys(each.lower() for each in found or contacts.filter(is_buyer=True)))


class FormerAgency(models.Model):
    """An agency that a client has left. It hears no more of the contracts that it made before then."""

    client = models.ForeignKey(Advertiser, models.CASCADE, related_name="former_agencies")
    agency = models.ForeignKey(Advertiser, models.CASCADE, related_name="former_clients")
    left_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        verbose_name_plural = "former agencies"

    def __str__(self) -> str:
        return f"{self.agency}, formerly for {self.client}"


@receiver(pre_save, sender=Advertiser)
def _remember_name_and_agency(instance: Advertiser, raw: bool, update_fields: Any, **signal: Any) -> None:
    stored = Advertiser.objects.filter(pk=instance.pk).only("name", "agency")
    if raw or update_fields or not instance.pk or not (before := stored.first()):
        return
    if before.agency_id not in (None, instance.agency_id):
        FormerAgency.objects.create(client=instance, agency_id=before.agency_id)
    if before.name != instance.name and not instance.signed_up:
        instance.former_names = [*instance.former_names, before.name]


def with_an_address(businesses: list[Advertiser], purpose: Purpose) -> set[int]:
    """The ids of those for which `addresses` would find one."""
    is_told = models.Q(is_buyer=True) | models.Q(**{f"is_{purpose}": True})
    contacts = Contact.objects.filter(is_told, advertiser__in=businesses)
    users = EmailAddress.objects.filter(
        user__membership__advertiser__in=businesses, user__is_active=True, verified=True
    )
    return {
        *contacts.values_list("advertiser", flat=True),
        *users.values_list("user__membership__advertiser", flat=True),
    }


class Contact(models.Model):
    """A person at an advertiser or agency who gets mail, and needs no login."""

    advertiser = models.ForeignKey(
        Advertiser, models.CASCADE, related_name="contacts", verbose_name="advertiser or agency"
    )
    name = models.CharField(max_length=200, blank=True)
    email = models.EmailField()
    phone = models.CharField(max_length=40, blank=True)
    is_buyer = models.BooleanField("buyer", default=True, help_text="Gets proposals and confirmations.")
    is_artwork = models.BooleanField("artwork", default=False, help_text="Gets deadlines and approvals.")
    is_accounts = models.BooleanField("accounts", default=False, help_text="Gets invoices and reminders.")

    class Meta:
        ordering = ["name", "email"]
        constraints = [models.UniqueConstraint(fields=["advertiser", "email"], name="one_contact_an_address")]

    def __str__(self) -> str:
        return self.name or self.email


class Membership(models.Model):
    """A user acts for one advertiser."""

    user = models.OneToOneField(settings.AUTH_USER_MODEL, models.CASCADE, related_name="membership")
    advertiser = models.ForeignKey(Advertiser, models.CASCADE, related_name="memberships")

    def __str__(self) -> str:
        return f"{self.user} at {self.advertiser}"


class Invitation(models.Model):
    advertiser = models.ForeignKey(Advertiser, models.CASCADE, related_name="invitations")
    email = models.EmailField()
    token_hash = models.CharField(max_length=64, unique=True)
    expires_at = models.DateTimeField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["advertiser", "email"], name="one_invitation_each")]

    def __str__(self) -> str:
        return f"{self.email} to {self.advertiser}"


auditlog.register(Invitation, exclude_fields=["token_hash"])
auditlog.register(Advertiser)
auditlog.register(Contact)
auditlog.register(Membership)
auditlog.register(Rep)
auditlog.register(FormerRate)
