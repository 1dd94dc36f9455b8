"""What is kept so that no page has to go through every contract."""

from typing import Any

from django.db import models
from django.db.models.signals import post_save
from django.dispatch import receiver

from billboards.delivery.models import Posting
from ooh_market.billing.models.invoices import InvoiceLine
from ooh_market.contracts.models import Charge, Contract, ContractLine


class CreditWatch(models.Model):
    """A contract that may be owed a credit: it was when last checked, or it has changed since it was billed.

    Pages work these few out afresh, where they could not go through every contract.
    """

    contract = models.OneToOneField(Contract, models.CASCADE, primary_key=True, related_name="+")
    since = models.DateTimeField(auto_now_add=True)

    def __str__(self) -> str:
        return f"Watched since {self.since}"


@receiver(post_save, sender=Contract)
@receiver(post_save, sender=ContractLine)
@receiver(post_save, sender=Charge)
@receiver(post_save, sender=Posting)
def _watch_for_a_credit(
    instance: Contract | ContractLine | Charge | Posting, created: bool, **_: Any
) -> None:
    if isinstance(instance, Posting):
        billed = InvoiceLine.objects.filter(contract_line__flight=instance.flight_id)
    elif created:
        return
    else:
        field = {Contract: "contract", ContractLine: "contract_line", Charge: "charge"}[type(instance)]
        billed = InvoiceLine.objects.filter(**{field: instance})
    watched = [CreditWatch(contract_id=pk) for pk in billed.values_list("contract", flat=True)[:1]]
    CreditWatch.objects.bulk_create(watched, ignore_conflicts=True)


class StoredPreview(models.Model):
    """What a billing run would have invoiced at one moment."""

    through = models.DateField(unique=True)
    as_of = models.DateTimeField()
    last_invoice_id = models.PositiveBigIntegerField(help_text="Later invoices are not allowed for in it.")
    nets = models.JSONField(help_text="Each a contract's id and its amount before tax, as text.")

    def __str__(self) -> str:
        return f"Billing through {self.through}"
