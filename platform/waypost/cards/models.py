from datetime import timedelta
from decimal import Decimal
from typing import Any, Self

from django.apps import apps
from django.conf import settings
from django.core.validators import RegexValidator
from django.db import models
from django.db.models import Q
from django.utils import timezone

from waypost.core.models import SettingsModel
from waypost.core.tokens import new_token
from waypost.ledger.models import AmountField, type_of

FEE_AWAITED_FOR = timedelta(days=7)


class CardSettings(SettingsModel):
    secret_key = models.CharField(
        max_length=300,
        blank=True,
        validators=[RegexValidator(r"^[sr]k_(live|test)_\w+\Z", "A secret key begins with sk_ or rk_.")],
    )
    webhook_secret = models.CharField(
        "webhook's signing secret",
        max_length=300,
        blank=True,
        validators=[RegexValidator(r"^whsec_\S+\Z", "A signing secret begins with whsec_.")],
    )

    class Meta:
        verbose_name = verbose_name_plural = "card settings"

    @property
    def is_test(self) -> bool:
        return "_test_" in self.secret_key[:8]

    @property
    def is_usable(self) -> bool:
        """With test keys a made-up card pays, and nothing in the ledger can be erased."""
        return bool(self.secret_key) and (settings.STRIPE_TEST_MODE or not self.is_test)


class CardPaymentQuerySet(models.QuerySet["CardPayment"]):
    def of(self, record: models.Model) -> Self:
        return self.filter(record_type=type_of(record), record_id=record.pk)

    def paid(self) -> Self:
        return self.filter(state=CardPayment.State.PAID)

    def unsettled(self) -> Self:
        """Those about which Stripe has more to say."""
        under_way = CardRefund.objects.filter(state__in=CardRefund.UNDER_WAY)
        lacks_fee = Q(state=CardPayment.State.PAID, fee=None, created_at__gt=timezone.now() - FEE_AWAITED_FOR)
        return self.filter(
            Q(state=CardPayment.State.OPEN) | lacks_fee | Q(pk__in=under_way.values("payment"))
        )


class CardPayment(models.Model):
    """One Checkout Session, for a record that is known here only by its type and id."""

    class State(models.TextChoices):
        OPEN = "open", "Not paid yet"
        PAID = "paid"
        LAPSED = "lapsed"

    record_type = models.CharField(max_length=100)
    record_id = models.PositiveBigIntegerField()
    label = models.CharField("for", max_length=200)
    amount = AmountField()
    currency = models.CharField(max_length=3)
    state = models.CharField(max_length=10, choices=State, default=State.OPEN, db_index=True)
    paid_on = models.DateField(null=True)
    fee = AmountField(null=True)
    is_test = models.BooleanField("made in Stripe's test mode", default=False)

    token = models.CharField(max_length=40, unique=True, default=new_token)
    return_to = models.CharField(max_length=500)
    url = models.TextField(help_text="Stripe's page, to send the buyer to.")
    session_id = models.CharField(max_length=255, unique=True)
    intent_id = models.CharField("Stripe's id", max_length=255, blank=True, db_index=True)
    created_at = models.DateTimeField("started", auto_now_add=True)
    expires_at = models.DateTimeField()

    objects = CardPaymentQuerySet.as_manager()

    class Meta:
        ordering = ["-id"]
        indexes = [models.Index(fields=["record_type", "record_id"], name="card_payments_by_record")]

    def __str__(self) -> str:
        return f"Card payment for {self.label}"

    @property
    def record(self) -> Any:
        return apps.get_model(self.record_type)._base_manager.get(pk=self.record_id)

    @property
    def refundable(self) -> Decimal:
        if self.state != self.State.PAID:
            return Decimal(0)
        gone = self.refunds.exclude(state=CardRefund.State.FAILED).values_list("amount", flat=True)
        return max(self.amount - sum(gone), Decimal(0))


class CardRefund(models.Model):
    """Money that goes back to the card: asked for here, made in Stripe's dashboard, or charged back."""

    class State(models.TextChoices):
        ASKED = "asked", "Waiting to be sent"
        PENDING = "pending", "On its way"
        DONE = "done"
        FAILED = "failed"  # or, of a chargeback, won

    UNDER_WAY = (State.ASKED, State.PENDING)
    LEFT_THE_ACCOUNT = (State.PENDING, State.DONE)

    payment = models.ForeignKey(CardPayment, models.PROTECT, related_name="refunds")
    key = models.CharField(max_length=255, help_text="Names the occasion, so that it is refunded once.")
    amount = AmountField()
    state = models.CharField(max_length=10, choices=State, default=State.ASKED, db_index=True)
    is_chargeback = models.BooleanField(default=False)
    error = models.TextField(blank=True)
    needs_attention = models.BooleanField(default=False)
    token = models.CharField(max_length=40, unique=True, default=new_token)
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ["id"]
        constraints = [models.UniqueConstraint(fields=["payment", "key"], name="one_refund_an_occasion")]

    @property
    def state_in_words(self) -> str:
        if not self.is_chargeback:
            return self.get_state_display()
        return {"done": "Lost", "failed": "Won"}.get(self.state, "Open: answer it in Stripe's dashboard")

    def __str__(self) -> str:
        return f"{'Chargeback' if self.is_chargeback else 'Refund'} of {self.payment.label}"
