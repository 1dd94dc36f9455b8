from allauth.account.models import EmailAddress
from auditlog.registry import auditlog
from django.conf import settings
from django.core.validators import MaxValueValidator, MinValueValidator
from django.db import models


class Advertiser(models.Model):
    class Status(models.TextChoices):
        PENDING = "pending", "Awaiting approval"
        APPROVED = "approved"
        DECLINED = "declined"

    name = models.CharField(max_length=200, db_index=True)
    industry = models.CharField(max_length=100, blank=True)
    status = models.CharField(max_length=10, choices=Status, default=Status.APPROVED)
    signed_up = models.BooleanField(
        default=False, editable=False, help_text="Its name is its own claim, so no import matches it."
    )
    postal_address = models.TextField(blank=True)
    latitude = models.FloatField(
        null=True, blank=True, validators=[MinValueValidator(-90), MaxValueValidator(90)]
    )
    longitude = models.FloatField(
        null=True, blank=True, validators=[MinValueValidator(-180), MaxValueValidator(180)]
    )
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ["name"]

    def __str__(self) -> str:
        return self.name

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
auditlog.register(Membership)
