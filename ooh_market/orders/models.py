from auditlog.registry import auditlog
from django.conf import settings
from django.db import models

from ooh_market.contracts.models import Contract
from waypost.core.models import Installation
from waypost.core.money import money_field

Status = Contract.Status


class LossReason(models.TextChoices):
    PRICE = "price", "The price"
    DATES = "dates", "The dates"
    FACES = "faces", "The faces on offer"
    COMPETITOR = "competitor", "Bought elsewhere"
    CALLED_OFF = "called_off", "The campaign was called off"
    SILENCE = "silence", "No answer"
    REPLACED = "replaced", "Chose another of our plans"
    OTHER = "other", "Another reason"


class ProposalQuerySet(models.QuerySet["Proposal"]):
    def open(self) -> "ProposalQuerySet":
        return self.filter(loss_reason="", contract__status__in=[Status.DRAFT, Status.HOLD, Status.EXPIRED])

    def won(self) -> "ProposalQuerySet":
        return self.filter(contract__status__in=[Status.BOOKED, Status.CANCELLED])

    def lost(self) -> "ProposalQuerySet":
        closed = self.filter(~models.Q(loss_reason="") | models.Q(contract__status=Status.DECLINED))
        return closed.exclude(contract__status__in=[Status.BOOKED, Status.CANCELLED])

    def due(self) -> "ProposalQuerySet":
        return self.open().filter(next_step_on__lte=Installation.current().today())


class Proposal(models.Model):
    """An offer by staff. Only the version that they sent can be signed."""

    contract = models.OneToOneField(Contract, models.CASCADE, related_name="proposal")
    version = models.CharField(max_length=16)
    revision = models.PositiveIntegerField(default=0, help_text="Counts the versions that were sent.")
    sent_at = models.DateTimeField(db_index=True)
    value = money_field(help_text="As it was sent: net of commission, before tax.")
    document = models.FileField(upload_to="orders/", blank=True, help_text="Made when it is first needed.")
    changes_asked = models.TextField(blank=True)
    next_step = models.CharField(max_length=200)
    next_step_on = models.DateField()
    loss_reason = models.CharField(max_length=12, choices=LossReason, blank=True)
    loss_note = models.CharField(max_length=1000, blank=True)

    objects = ProposalQuerySet.as_manager()

    class Meta:
        ordering = ["next_step_on", "id"]

    def __str__(self) -> str:
        return str(self.contract)

    @property
    def outcome(self) -> str:
        if self.contract.status in (Status.BOOKED, Status.CANCELLED):
            return "won"
        return "lost" if self.loss_reason or self.contract.status == Status.DECLINED else "open"


class SignedOrder(models.Model):
    """Who agreed to exactly which document, and when. It is never changed."""

    contract = models.ForeignKey(Contract, models.PROTECT, related_name="signed_orders")
    signer = models.CharField(max_length=200)
    position = models.CharField(max_length=200, blank=True)
    email = models.EmailField(blank=True)
    signed_at = models.DateTimeField(
        auto_now_add=True, help_text="For an attached order, when it was attached."
    )
    address = models.CharField(max_length=64, blank=True, help_text="The network address that it came from.")
    document = models.FileField(upload_to="orders/")
    sha256 = models.CharField(max_length=64)
    version = models.CharField(max_length=16)
    is_attached = models.BooleanField(default=False, help_text="It was signed on paper or elsewhere.")
    attached_by = models.ForeignKey(settings.AUTH_USER_MODEL, models.SET_NULL, null=True, related_name="+")

    class Meta:
        ordering = ["id"]

    def __str__(self) -> str:
        return ", ".join(filter(None, [self.signer, self.position]))


auditlog.register(
    Proposal, include_fields=["revision", "next_step", "next_step_on", "loss_reason", "loss_note"]
)
auditlog.register(SignedOrder)
