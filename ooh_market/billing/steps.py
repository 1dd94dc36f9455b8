"""What Finance can do on an invoice's page and on a make-good's."""

from datetime import timedelta
from decimal import Decimal
from typing import Any

from django import forms

from ooh_market.billing import corrections, issuing, payments
from ooh_market.billing.models import Invoice
from ooh_market.fulfilment.make_goods import settle_by_extension
from ooh_market.fulfilment.models import MakeGood
from waypost.accounts.models import User
from waypost.core.forms import DayField
from waypost.core.models import Installation
from waypost.core.money import MoneyFormField
from waypost.core.steps import Step, Steps

INVOICE_STEPS = Steps("admin:ooh_market_invoice_change")
MAKE_GOOD_STEPS = Steps("admin:ooh_market_makegood_change")


class InvoiceStep(Step[Invoice]):
    @classmethod
    def suits(cls, record: Invoice) -> bool:
        return not record.corrects_id

    def clean(self) -> dict[str, Any]:
        """An invoice's version is its balance, so that a double click pays or credits once."""
        return self.cleaned_data | {"balance_seen": forms.DecimalField().clean(self.version_seen)}


@INVOICE_STEPS.add("Record a payment")
class Pay(InvoiceStep):
    amount = MoneyFormField(
        label="Amount", help_text="Negative for a refund that you made yourself, or a mistake."
    )
    day = DayField(initial=lambda: Installation.current().today())
    reference = forms.CharField(max_length=200, required=False)

    def __init__(self, record: Invoice, data: Any = None) -> None:
        super().__init__(record, data)
        self.fields["amount"].initial = record.balance or None

    def take(self, by: User) -> None:
        payments.record_payment(self.record, **self.cleaned_data)


@INVOICE_STEPS.add("Issue a credit note", warning="A credit note cannot be changed or taken back.")
class Credit(InvoiceStep):
    text = "Gives back an amount for good. A credit that the billing run shows as owed counts first."
    amount = MoneyFormField(label="Amount before tax")
    reason = forms.CharField(max_length=300)

    def take(self, by: User) -> None:
        corrections.issue_credit_note(self.record, self.cleaned_data.pop("amount"), **self.cleaned_data)


@INVOICE_STEPS.add("Cancel and bill again", warning="Its credit note cannot be taken back.")
class Cancel(InvoiceStep):
    text = (
        "A credit note reverses the whole invoice, and what a contract had on it returns to the billing run. "
        "What was paid moves to the next invoice."
    )
    reason = forms.CharField(max_length=300)

    def take(self, by: User) -> None:
        corrections.cancel_invoice(self.record, self.cleaned_data["reason"])


@INVOICE_STEPS.add("Send it")
class Send(Step[Invoice]):
    also_to = forms.EmailField(label="To", max_length=254, help_text="They need no login to read it.")

    def __init__(self, record: Invoice, data: Any = None) -> None:
        super().__init__(record, data)
        if known := issuing.addresses_for(record):
            to = self.fields["also_to"]
            to.required, to.label, to.help_text = False, "Also to", f"It goes to {', '.join(known)}."

    def take(self, by: User) -> None:
        issuing.send(self.record, **self.cleaned_data)


@INVOICE_STEPS.add("Mark as sent")
class MarkAsSent(Step[Invoice]):
    text = "For one that went by post or by hand."

    @classmethod
    def suits(cls, record: Invoice) -> bool:
        return hasattr(record, "unsent")

    def take(self, by: User) -> None:
        issuing.mark_as_sent([self.record])


class MakeGoodStep(Step[MakeGood]):
    @classmethod
    def suits(cls, record: MakeGood) -> bool:
        return record.status == MakeGood.Status.OPEN


@MAKE_GOOD_STEPS.add("Extend")
class Extend(MakeGoodStep):
    text = (
        "Books the face again for as many days as it takes. "
        "What it delivers earns the rest of the agreed price, and no more."
    )
    start = DayField(label="First day")

    def __init__(self, record: MakeGood, data: Any = None) -> None:
        super().__init__(record, data)
        self.fields["start"].initial = record.line.face.today() + timedelta(1 + record.line.face.lead_days)

    def take(self, by: User) -> None:
        settle_by_extension(self.record, by=by, **self.cleaned_data)


@MAKE_GOOD_STEPS.add("Credit", warning="What is missing can never be billed afterwards.")
class WriteOff(MakeGoodStep):
    text = (
        "Takes what is missing off the price for good, even if logs turn up later. "
        "If it was billed in advance, a credit note gives it back."
    )
    further = MoneyFormField(label="Further credit note, before tax", min_value=Decimal(0), initial=0)

    def take(self, by: User) -> None:
        corrections.settle_by_credit(self.record, by=by, **self.cleaned_data)
