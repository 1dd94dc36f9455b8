"""The page on which an invoice is written by hand."""

from typing import Any

from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect

from billboards.inventory.models import Face
from billboards.inventory.pickers import FACES
from ooh_market.advertisers.models import Advertiser
from ooh_market.billing.invoicing import MOST_WRITTEN_LINES, Written, write_invoice
from ooh_market.billing.models import WRITTEN_KINDS, InvoiceLine
from ooh_market.sales.advertiser_pages import ADVERTISERS
from waypost.core.console import page, render_page
from waypost.core.forms import PercentField
from waypost.core.models import Installation
from waypost.core.money import MoneyFormField
from waypost.errors import Refusal


class HeadForm(forms.Form):
    payer = forms.ModelChoiceField(Advertiser.objects.all(), label="To", widget=ADVERTISERS.one())
    subject = forms.CharField(label="For", max_length=400)
    po = forms.CharField(label="PO number", max_length=100, required=False)
    payment_days = forms.IntegerField(
        label="Days to pay", min_value=0, max_value=365, required=False, help_text="Empty: their usual terms."
    )


class LineForm(forms.Form):
    description = forms.CharField(max_length=400)
    kind = forms.ChoiceField(choices=WRITTEN_KINDS, initial=InvoiceLine.Kind.OTHER)
    face = forms.ModelChoiceField(Face.objects.all(), required=False, widget=FACES.one())
    amount = MoneyFormField(label="Before tax")
    tax_percent = PercentField(label="Tax (%)", initial=lambda: Installation.current().tax_percent)


Lines = forms.formset_factory(
    LineForm, extra=1, min_num=1, max_num=MOST_WRITTEN_LINES, validate_min=True, validate_max=True
)


@page("invoices/write/", permission="ooh_market.change_invoice")
def write_by_hand(request: HttpRequest) -> HttpResponse:
    """“Add a line” shows the form again, with room for another line."""
    sent = request.POST.copy() if request.method == "POST" else None
    if sent and "more" in sent:
        count = min(Lines(sent).total_form_count(), MOST_WRITTEN_LINES - 1)
        sent["form-TOTAL_FORMS"] = str(count + 1)
        sent.update(
            {f"form-{count}-{field.name}": field.value() for field in LineForm() if field.value() is not None}
        )
    head, lines = HeadForm(sent), Lines(sent)
    context: dict[str, Any] = {"form": head, "lines": lines}
    if sent and head.is_valid() and lines.is_valid():
        written = [Written(**each) for each in lines.cleaned_data if each]
        if "issue" in sent:
            try:
                invoice = write_invoice(lines=written, **head.cleaned_data)
            except Refusal as refusal:
                head.add_error(None, str(refusal))
            else:
                messages.success(request, f"Issued {invoice.number}.")
                return redirect("admin:ooh_market_invoice_change", invoice.pk)
    return render_page(request, "ooh_market/billing/write.html", "Write an invoice", **context)
