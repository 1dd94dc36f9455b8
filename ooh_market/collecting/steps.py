"""What Finance can do on a receipt's page and a payer's, and what it adds to an invoice's."""

from datetime import date
from decimal import Decimal
from typing import Any

from django import forms

from ooh_market.advertisers.models import Advertiser
from ooh_market.billing import payments
from ooh_market.billing.models import Invoice, Receipt
from ooh_market.billing.steps import INVOICE_STEPS, InvoiceStep
from ooh_market.collecting import chasing, receipts, statements
from ooh_market.collecting.models import Payer
from ooh_market.sales.advertiser_pages import ADVERTISERS
from waypost.accounts.models import User
from waypost.core.forms import DayField
from waypost.core.models import Installation
from waypost.core.money import MoneyFormField, format_money
from waypost.core.steps import Step, Steps

RECEIPT_STEPS = Steps("admin:ooh_market_receipt_change")
PAYER_STEPS = Steps("admin:ooh_market_payer_change")
MOST_INVOICES_OFFERED = 200


def _today() -> date:
    return Installation.current().today()


class ReceiptForm(forms.Form):
    payer = forms.ModelChoiceField(Advertiser.objects.all(), widget=ADVERTISERS.one())
    amount = MoneyFormField()
    day = DayField(initial=_today)
    reference = forms.CharField(max_length=200, required=False)


@RECEIPT_STEPS.add("Say who paid", text="Later lines under the same name are then matched to them.")
class Identify(Step[Receipt]):
    payer = forms.ModelChoiceField(Advertiser.objects.all(), widget=ADVERTISERS.one())

    def __init__(self, record: Receipt, data: Any = None) -> None:
        super().__init__(record, data)
        self.initial["payer"] = record.suggestion and record.suggestion.payer_id

    @classmethod
    def suits(cls, record: Receipt) -> bool:
        return not record.payer_id

    def take(self, by: User) -> None:
        receipts.identify(self.record, **self.cleaned_data)


@RECEIPT_STEPS.add("Set aside", text="For money that is no advertiser's payment, or is recorded already.")
class SetAside(Step[Receipt]):
    @classmethod
    def suits(cls, record: Receipt) -> bool:
        return not (record.payer_id or record.is_set_aside)

    def take(self, by: User) -> None:
        receipts.set_aside(self.record)


@RECEIPT_STEPS.add("Apply to invoices", text="Change the amounts as you need. What is left stays unapplied.")
class Allocate(Step[Receipt]):
    def __init__(self, record: Receipt, data: Any = None) -> None:
        super().__init__(record, data)
        owing = list(receipts.open_invoices(record.payer)[:MOST_INVOICES_OFFERED]) if record.payer else []
        self.invoices = {str(each.pk): each for each in owing}
        exact = [each for each in owing if each.balance == record.unapplied]
        proposed = receipts.in_turn(record.unapplied, exact or owing)
        for name, invoice in self.invoices.items():
            self.fields[name] = MoneyFormField(
                label=f"{invoice.number}: {format_money(invoice.balance)}, due {invoice.due_on:%d %b %Y}",
                required=False,
                min_value=Decimal(0),
                initial=proposed.get(invoice),
            )

    @classmethod
    def suits(cls, record: Receipt) -> bool:
        return bool(record.payer and record.unapplied and receipts.open_invoices(record.payer).exists())

    def clean(self) -> dict[str, Any]:
        split = {self.invoices[name]: amount for name, amount in self.cleaned_data.items() if amount}
        return {"split": split, "unapplied_seen": forms.DecimalField().clean(self.version_seen)}

    def take(self, by: User) -> None:
        receipts.allocate(self.record, **self.cleaned_data)


@RECEIPT_STEPS.add("Refund to the card", warning="The money goes back to the card, and cannot be recalled.")
class RefundCard(Step[Receipt]):
    text = (
        "What is not unapplied comes off its invoice, which is then owed again unless it has been credited."
    )
    done = "The refund is on its way to Stripe. It shows here once Stripe has accepted it."
    amount = MoneyFormField()
    earlier = forms.IntegerField(widget=forms.HiddenInput)

    def __init__(self, record: Receipt, data: Any = None) -> None:
        super().__init__(record, data)
        overpaid = sum(max(-each.balance, Decimal(0)) for each in receipts.applied_to(record))
        earlier = record.card_payment.refunds.count() if record.card_payment else 0
        self.initial.update(amount=record.unapplied + overpaid or None, earlier=earlier)

    @classmethod
    def suits(cls, record: Receipt) -> bool:
        return bool(record.card_payment and record.card_payment.refundable)

    def take(self, by: User) -> None:
        # Two people with the same page open ask for the same refund.
        receipts.refund_to_card(
            self.record, self.cleaned_data["amount"], f"after {self.cleaned_data['earlier']}"
        )


@RECEIPT_STEPS.add("Record a refund", text="For unapplied money that you have paid back yourself.")
class PayBack(Step[Receipt]):
    amount = MoneyFormField()
    day = DayField()
    reference = forms.CharField(max_length=200, required=False)

    def __init__(self, record: Receipt, data: Any = None) -> None:
        super().__init__(record, data)
        self.initial = {"amount": record.unapplied, "day": _today()}

    @classmethod
    def suits(cls, record: Receipt) -> bool:
        return record.unapplied > 0

    def take(self, by: User) -> None:
        receipts.pay_back(self.record, **self.cleaned_data)


@RECEIPT_STEPS.add("Apply it differently", text="It comes off its invoices, and is unapplied again.")
class Reapply(Step[Receipt]):
    @classmethod
    def suits(cls, record: Receipt) -> bool:
        return bool(receipts.applied_to(record))

    def take(self, by: User) -> None:
        receipts.take_off_invoices(self.record)


@RECEIPT_STEPS.add(
    "Undo the matching", text="For the wrong payer, or a mistake. It then waits in Bank matching."
)
class Unmatch(Step[Receipt]):
    @classmethod
    def suits(cls, record: Receipt) -> bool:
        return bool(record.payer_id) and record.source in (Receipt.Source.HAND, Receipt.Source.BANK)

    def take(self, by: User) -> None:
        receipts.unmatch(self.record)


@PAYER_STEPS.add("Send a statement", text="Its accounts contacts get a link that needs no login.")
class SendStatement(Step[Payer]):
    first = DayField(label="From", initial=lambda: statements.usual_days()[0])
    last = DayField(label="To", initial=_today)

    def take(self, by: User) -> None:
        statements.send_statement(self.record.advertiser, **self.cleaned_data)


@PAYER_STEPS.add("Set the credit limit")
class Limit(Step[Payer]):
    text = "A new hold is refused if it would take what they owe and hold past the limit."
    limit = MoneyFormField(required=False, help_text="Empty for no limit.")

    def __init__(self, record: Payer, data: Any = None) -> None:
        super().__init__(record, data)
        self.initial["limit"] = record.credit_limit

    def take(self, by: User) -> None:
        chasing.set_credit_limit(self.record.advertiser, **self.cleaned_data)


@INVOICE_STEPS.add("Put the overpayment on account")
class PutOnAccount(InvoiceStep):
    text = "It can then be applied to another invoice or refunded, from its receipt's page."

    @classmethod
    def suits(cls, record: Invoice) -> bool:
        return not record.corrects_id and record.balance < 0

    def take(self, by: User) -> None:
        receipts.put_on_account(self.record, **self.cleaned_data)


@INVOICE_STEPS.add("Mark as disputed", text="No reminder names it until the dispute is settled.")
class OpenDispute(Step[Invoice]):
    reason = forms.CharField(max_length=1000)

    @classmethod
    def suits(cls, record: Invoice) -> bool:
        return record.balance > 0 and not record.disputes.filter(settled_on=None).exists()

    def take(self, by: User) -> None:
        chasing.open_dispute(self.record, **self.cleaned_data)


@INVOICE_STEPS.add("Settle the dispute", text="Reminders go on for whatever is still owed.")
class SettleDispute(Step[Invoice]):
    outcome = forms.CharField(max_length=1000, required=False)

    @classmethod
    def suits(cls, record: Invoice) -> bool:
        return record.disputes.filter(settled_on=None).exists()

    def take(self, by: User) -> None:
        chasing.settle_dispute(self.record, **self.cleaned_data)


@INVOICE_STEPS.add(
    "Write off", text="It becomes a bad debt, less its tax. The payer is not told, and can still pay it."
)
class BadDebt(InvoiceStep):
    amount = MoneyFormField(help_text="Negative to take a write-off back.")
    reason = forms.CharField(max_length=300)

    def __init__(self, record: Invoice, data: Any = None) -> None:
        super().__init__(record, data)
        self.initial["amount"] = record.balance or None

    @classmethod
    def suits(cls, record: Invoice) -> bool:
        return not record.corrects_id and (record.balance > 0 or record.written_off > 0)

    def take(self, by: User) -> None:
        payments.write_off(self.record, **self.cleaned_data)
