from collections.abc import Callable
from datetime import date
from functools import partial
from typing import Any

from django import forms
from django.contrib import admin, messages
from django.core.exceptions import PermissionDenied
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.template.loader import render_to_string
from django.utils.html import format_html

from billboards.occupancy.windows import DAY
from ooh_market.billing import (
    invoicing,
    payments,
    run_page,  # noqa: F401  (they register pages)
)
from ooh_market.billing.documents import invoice_pdf
from ooh_market.billing.forms import CancelForm, CreditForm, ExtensionForm, PaymentForm, WriteOffForm
from ooh_market.billing.models import Invoice, InvoiceSettings, Payment
from ooh_market.fulfilment import make_goods
from ooh_market.fulfilment.models import MakeGood
from waypost.core.console import Entry, Menu, ReadOnlyAdmin, page, render_page
from waypost.core.models import Installation
from waypost.core.pdf import pdf_response
from waypost.core.settings_admin import SettingsAdmin
from waypost.core.templatetags.waypost import money, number
from waypost.errors import Refusal

Step = tuple[type[forms.Form], Callable[..., object]]


class StepsAdmin(ReadOnlyAdmin):
    """A record's page offers steps, each a form whose fields are the arguments of a use case."""

    page_template: str

    def steps(self, request: HttpRequest, record: Any) -> dict[str, Step]:
        raise NotImplementedError

    def initial(self, record: Any) -> dict[str, Any]:
        raise NotImplementedError

    def change_view(self, request: HttpRequest, object_id: str, *args: Any, **kwargs: Any) -> HttpResponse:
        if not (record := self.get_object(request, object_id)):
            raise Http404
        may_act = request.user.has_perm(f"ooh_market.change_{self.opts.model_name}")
        if request.method == "POST" and not may_act:
            raise PermissionDenied
        shown = {}
        for name, (form_class, act) in self.steps(request, record).items():
            data = request.POST if request.POST.get("step") == name else None
            form = shown[name] = form_class(data, initial=self.initial(record), auto_id=f"{name}-%s")
            try:
                if form.is_valid():
                    act(**form.cleaned_data)
                    messages.success(request, "Recorded.")
                    return redirect(request.path)
            except Refusal as refusal:
                form.add_error(None, str(refusal))
        return render_page(
            request, self.page_template, str(record), record=record, forms=shown, may_act=may_act
        )


class StateFilter(admin.SimpleListFilter):
    title = parameter_name = "state"

    def lookups(self, request: HttpRequest, model_admin: Any) -> list[tuple[str, str]]:
        return [
            ("unpaid", "Unpaid"),
            ("overdue", "Overdue"),
            ("paid", "Paid"),
            ("overpaid", "Refund due"),
            ("credit", "Credit notes"),
        ]

    def queryset(self, request: HttpRequest, invoices: Any) -> Any:
        return {
            "unpaid": invoices.unpaid(),
            "overdue": invoices.overdue(),
            "overpaid": invoices.overpaid(),
            "paid": invoices.filter(paid__gt=0, balance__lte=0),
            "credit": invoices.exclude(corrects=None),
        }.get(self.value() or "", invoices)


@admin.register(Invoice)
class InvoiceAdmin(StepsAdmin):
    menu = Menu(Entry.BILLING, 10)
    introduction = "Issue invoices from the billing run, once something has been delivered."
    page_template = "ooh_market/billing/invoice.html"
    list_before_template = "ooh_market/billing/invoice_links.html"
    list_display = ["number", "contract", "issued_on", "due_on", "amount", "owed", "standing"]
    list_select_related = ["contract__advertiser"]
    list_filter = [StateFilter, "issued_on"]
    search_fields = ["number", "contract__reference", "contract__advertiser__name"]

    def get_queryset(self, request: HttpRequest) -> Any:
        return Invoice.objects.with_balance()

    @admin.display(description="Total", ordering="total")
    def amount(self, invoice: Invoice) -> str:
        return invoice.written(invoice.total)

    def owed(self, invoice: Invoice) -> str:
        return "" if invoice.corrects_id else invoice.written(invoice.balance)

    @admin.display(description="State")
    def standing(self, invoice: Invoice) -> str:
        badge = render_to_string("ooh_market/billing/state.html", {"invoice": invoice})
        return format_html('<span class="console" style="display: contents">{}</span>', badge)

    def steps(self, request: HttpRequest, record: Invoice) -> dict[str, Step]:
        return {
            "pay": (PaymentForm, partial(payments.record_payment, record)),
            "credit": (CreditForm, partial(invoicing.issue_credit_note, record)),
            "cancel": (CancelForm, partial(invoicing.cancel_invoice, record)),
        }

    def initial(self, record: Invoice) -> dict[str, Any]:
        balance = record.balance
        return {"amount": balance or None, "balance_seen": balance, "day": Installation.current().today()}


@admin.register(MakeGood)
class MakeGoodAdmin(StepsAdmin):
    menu = Menu(Entry.BILLING, 40)
    introduction = "A booking that ends short of its promise appears here, for you to settle."
    page_template = "ooh_market/billing/make_good.html"
    list_display = ["shortfall", "contract", "ended", "delivery", "worth", "status"]
    list_per_page = 15
    list_select_related = ["line__face", "line__contract__advertiser"]
    list_filter = ["status"]
    search_fields = ["line__contract__reference", "line__contract__advertiser__name", "line__face__code"]

    @admin.display(ordering="line__face__code")
    def shortfall(self, make_good: MakeGood) -> str:
        return str(make_good)

    @admin.display(ordering="line__contract")
    def contract(self, make_good: MakeGood) -> str:
        return str(make_good.line.contract)

    @admin.display(ordering="line__end")
    def ended(self, make_good: MakeGood) -> date | None:
        return make_good.line.end

    @admin.display(description="Delivered", ordering="delivered")
    def delivery(self, make_good: MakeGood) -> str:
        return f"{number(make_good.delivered)} of {number(make_good.promised)}"

    @admin.display(ordering="value")
    def worth(self, make_good: MakeGood) -> str:
        return money(make_good.value)

    def steps(self, request: Any, record: MakeGood) -> dict[str, Step]:
        return {
            "extend": (ExtensionForm, partial(make_goods.settle_by_extension, record, by=request.user)),
            "credit": (WriteOffForm, partial(invoicing.settle_by_credit, record, by=request.user)),
        }

    def initial(self, record: MakeGood) -> dict[str, Any]:
        face = record.line.face
        return {"start": face.today() + DAY * (1 + face.lead_days)}


@admin.register(Payment)
class PaymentAdmin(ReadOnlyAdmin):
    menu = Menu(Entry.BILLING, 30)
    introduction = "Record a payment on the page of its invoice."
    list_display = ["day", "invoice", "amount", "reference"]
    list_select_related = ["invoice"]
    search_fields = ["invoice__number", "reference"]
    ordering = ["-day", "-id"]


@admin.register(InvoiceSettings)
class InvoiceSettingsAdmin(SettingsAdmin):
    menu = Menu(Entry.BILLING, 90)


@page("invoices/<int:pk>.pdf", permission="ooh_market.view_invoice")
def invoice_file(request: HttpRequest, pk: int) -> Any:
    invoice = get_object_or_404(Invoice, pk=pk)
    return pdf_response(invoice_pdf(invoice), invoice.number)
