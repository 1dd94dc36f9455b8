"""A contract's Billing page: its terms, instalments, invoices and charges, and the steps that change them."""

from datetime import timedelta
from typing import Any

from django import forms
from django.db.models import Max
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404

from billboards.inventory.models import Face
from ooh_market.billing.drafts import Draft, draft_invoices, period_of
from ooh_market.billing.models import Invoice, InvoiceLine
from ooh_market.contracts import charges, negotiation
from ooh_market.contracts.models import Billing, BillingTerms, Charge, Contract, Cycle
from ooh_market.sales.step_forms import ContractStep
from waypost.accounts.models import User
from waypost.core.console import page, render_page
from waypost.core.forms import DayField, PercentField
from waypost.core.models import Installation
from waypost.core.money import MoneyFormField
from waypost.core.steps import Steps

STEPS = Steps("admin:contract_billing")
STANDING = (*negotiation.OPEN, *negotiation.SOLD)
LATEST_INVOICES = 30
LOOK_AHEAD = timedelta(days=365)  # for a line that has no end


@STEPS.add("Add a charge", statuses=STANDING, is_previewed=True)
class AddCharge(ContractStep):
    text = "It is a line of its own on the invoice, with no discount or commission."
    kind = forms.ChoiceField(choices=Charge.Kind)
    amount = MoneyFormField(label="Amount before tax")
    tax_percent = PercentField(label="Tax (%)")
    description = forms.CharField(max_length=300, required=False)
    face = forms.ModelChoiceField(Face.objects.none(), required=False, empty_label="None in particular")
    day = DayField(required=False, help_text="Empty: the first day or, if that is past, today.")

    def __init__(self, record: Contract, data: Any = None) -> None:
        super().__init__(record, data)
        faces: Any = self.fields["face"]
        faces.queryset = Face.objects.filter(pk__in=record.lines.values("face"))

    def take(self, by: User) -> None:
        charges.add_charge(self.record, by=by, **self.cleaned_data)


@STEPS.add("Withdraw a charge", statuses=STANDING, is_previewed=True)
class WithdrawCharge(ContractStep):
    text = "If it is on an invoice, the next billing run credits it."
    charge = forms.ModelChoiceField(Charge.objects.none(), empty_label=None)

    def __init__(self, record: Contract, data: Any = None) -> None:
        super().__init__(record, data)
        choice: Any = self.fields["charge"]
        choice.queryset = record.charges.filter(is_withdrawn=False)

    @classmethod
    def suits(cls, record: Contract) -> bool:
        return super().suits(record) and record.charges.filter(is_withdrawn=False).exists()

    def take(self, by: User) -> None:
        charges.withdraw_charge(by=by, **self.cleaned_data)


@STEPS.add("Change how it is billed", statuses=STANDING, is_previewed=False)
class HowBilled(ContractStep):
    text = "Invoices that are issued stand, and no day is billed twice."
    billing = forms.ChoiceField(choices=Billing)
    cycle = forms.ChoiceField(label="Instalments", choices=Cycle, help_text="When it is billed in advance.")
    production_tax_percent = PercentField(
        label="Tax on production (%)", required=False, help_text="Empty: the same as on media."
    )

    def take(self, by: User) -> None:
        negotiation.set_billing(self.record, by=by, **self.cleaned_data)


@page("deals/<int:pk>/billing/", permission="ooh_market.view_contract")
def contract_billing(request: HttpRequest, pk: int) -> HttpResponse:
    contract = get_object_or_404(Contract, pk=pk)

    def render(**context: Any) -> HttpResponse:
        invoices = Invoice.objects.of_contract(contract).with_balance()
        today = Installation.current().today()
        last = max(contract.lines.aggregate(last=Max("end"))["last"] or today, today + LOOK_AHEAD)
        drafts = draft_invoices(last, [contract.pk]) if contract.billing == Billing.ADVANCE else []
        return render_page(
            request,
            "ooh_market/billing/contract.html",
            f"Billing of {contract}",
            contract=contract,
            to_come=_instalments_to_come(drafts),
            credit_owed=-sum(line.amount for draft in drafts for line in draft.credits),
            invoices=invoices[:LATEST_INVOICES],
            charges=contract.charges.filter(is_withdrawn=False),
            **context,
        )

    return STEPS.respond(request, contract, render)


def _instalments_to_come(drafts: list[Draft]) -> list[dict[str, Any]]:
    today, ahead = Installation.current().today(), timedelta(BillingTerms.current().days_ahead)
    return [
        {
            "days": period_of(lines),
            "due": period.first - ahead,
            "is_due": period.first - ahead <= today,
            "net": sum(line.amount for line in lines),
        }
        for draft in drafts
        for period, lines in sorted(draft.parts.items())
        if any(line.kind == InvoiceLine.Kind.INSTALMENT for line in lines)
    ]
