from datetime import timedelta
from io import BytesIO
from typing import Any

from django import forms
from django.contrib import admin, messages
from django.http import FileResponse, HttpRequest
from django.shortcuts import get_object_or_404, redirect

from ooh_market.accounting import bookkeeping
from ooh_market.accounting.models import EInvoiceSettings, TaxDetails
from ooh_market.accounting.ubl import vat_number
from ooh_market.accounting.views import ubl_response
from ooh_market.billing.models import Invoice
from ooh_market.collecting.models import Payer
from ooh_market.collecting.steps import PAYER_STEPS
from waypost.core.console import Entry, Menu, page, render_page
from waypost.core.forms import DayField
from waypost.core.models import Installation
from waypost.core.settings_admin import SettingsAdmin
from waypost.core.steps import Step
from waypost.errors import Refusal
from waypost.ledger.months import closed_through


class FilesForm(forms.Form):
    program = forms.ChoiceField(choices=[("xero", "Xero"), ("quickbooks", "QuickBooks Online")])
    first = DayField(label="From")
    last = DayField(label="To")

    def clean(self) -> Any:
        if not self.errors and not 0 <= (self.cleaned_data["last"] - self.cleaned_data["first"]).days <= 366:
            self.add_error("last", "It must be on the first day or within a year of it.")


@page("accountant/", permission="ooh_market.view_invoice", menu=Menu(Entry.BOOKS, 40, "Accountant’s files"))
def accountants_files(request: HttpRequest) -> Any:
    last = Installation.current().today().replace(day=1) - timedelta(days=1)
    form = FilesForm(request.GET or None, initial={"first": last.replace(day=1), "last": last})
    if form.is_valid():
        name = "{program}-{first}-to-{last}.zip".format(**form.cleaned_data)
        return FileResponse(
            BytesIO(bookkeeping.archive(**form.cleaned_data)), as_attachment=True, filename=name
        )
    template = "ooh_market/accounting/files.html"
    return render_page(request, template, "Accountant's files", form=form, closed_through=closed_through())


@page("invoices/<int:pk>.xml", permission="ooh_market.view_invoice")
def e_invoice(request: HttpRequest, pk: int) -> Any:
    try:
        return ubl_response(get_object_or_404(Invoice, pk=pk))
    except Refusal as refusal:
        messages.error(request, str(refusal))
        return redirect("admin:ooh_market_invoice_change", pk)


@admin.register(EInvoiceSettings)
class EInvoiceSettingsAdmin(SettingsAdmin):
    menu = Menu(Entry.BILLING, 95, "E-invoices")


@PAYER_STEPS.add("Set details for e-invoices")
class SetTaxDetails(Step[Payer]):
    def __init__(self, record: Payer, data: Any = None) -> None:
        super().__init__(record, data)
        details = TaxDetails.objects.filter(payer=record.pk).first() or TaxDetails()
        self.fields = forms.fields_for_model(TaxDetails, exclude=["payer"])
        self.initial = forms.model_to_dict(details)

    def clean_vat_number(self) -> str:
        written = self.cleaned_data["vat_number"]
        if written and not vat_number(written):
            raise forms.ValidationError(
                "A VAT number begins with its country's two letters, like DE123456789."
            )
        return vat_number(written)

    def take(self, by: Any) -> None:
        TaxDetails.objects.update_or_create(self.cleaned_data, payer_id=self.record.pk)
