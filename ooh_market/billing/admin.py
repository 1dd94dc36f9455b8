import re
from datetime import date
from typing import Any

from django.contrib import admin
from django.http import HttpRequest
from django.shortcuts import get_object_or_404
from django.template.defaultfilters import truncatechars
from django.template.loader import render_to_string
from django.utils.html import format_html

from ooh_market.billing import contract_page, issuing, run_page, writing_page  # noqa: F401  (pages)
from ooh_market.billing.documents import invoice_pdf
from ooh_market.billing.models import Invoice, InvoiceSettings, Payment
from ooh_market.billing.steps import INVOICE_STEPS, MAKE_GOOD_STEPS
from ooh_market.contracts.models import BillingTerms, Contract
from ooh_market.fulfilment.models import MakeGood
from waypost.core.console import Entry, Menu, ReadOnlyAdmin, page
from waypost.core.pdf import pdf_response
from waypost.core.settings_admin import SettingsAdmin
from waypost.core.steps import StepsAdmin
from waypost.core.templatetags.waypost import money, number


class StateFilter(admin.SimpleListFilter):
    title = parameter_name = "state"

    def lookups(self, request: HttpRequest, model_admin: Any) -> list[tuple[str, str]]:
        return [
            ("unpaid", "Unpaid"),
            ("overdue", "Overdue"),
            ("paid", "Paid"),
            ("overpaid", "Refund due"),
            ("credit", "Credit notes"),
            ("unsent", "Not sent"),
        ]

    def queryset(self, request: HttpRequest, invoices: Any) -> Any:
        return {
            "unpaid": invoices.unpaid(),
            "overdue": invoices.overdue(),
            "overpaid": invoices.overpaid(),
            "paid": invoices.filter(paid__gt=0, balance__lte=0),
            "unsent": invoices.filter(unsent__isnull=False),
            "credit": invoices.exclude(corrects=None),
        }.get(self.value() or "", invoices)


class ContractFilter(admin.SimpleListFilter):
    """Offers only the contract whose page led here."""

    title, parameter_name = "contract", "of"

    def lookups(self, request: HttpRequest, model_admin: Any) -> list[tuple[str, str]]:
        wanted = self.value() or ""
        chosen = Contract.objects.filter(pk=wanted) if re.fullmatch("[0-9]{1,18}", wanted) else []
        return [(wanted, each.reference) for each in chosen]

    def queryset(self, request: HttpRequest, invoices: Any) -> Any:
        return invoices.of_contract(self.value()) if self.lookup_choices else invoices


@admin.register(Invoice)
class InvoiceAdmin(StepsAdmin):
    menu = Menu(Entry.BILLING, 10)
    introduction = "Issue invoices from the billing run, or write one by hand."
    steps, page_template = INVOICE_STEPS, "ooh_market/billing/invoice.html"
    list_before_template = "ooh_market/billing/invoice_links.html"
    list_display = ["number", "payer", "for_contract", "issued_on", "due_on", "amount", "owed", "standing"]
    list_select_related = ["payer", "contract"]
    list_filter = [StateFilter, ContractFilter, "issued_on"]
    search_fields = ["number", "payer__name", "po", "subject", "contract__advertiser__name"]
    actions = ["mark_as_sent"]

    def get_queryset(self, request: HttpRequest) -> Any:
        return Invoice.objects.with_balance()

    @admin.action(description="Mark as sent by post or by hand", permissions=["send"])
    def mark_as_sent(self, request: HttpRequest, invoices: Any) -> None:
        issuing.mark_as_sent(Invoice.objects.filter(pk__in=invoices.values("pk")))
        self.message_user(request, "They no longer wait to be sent.")

    def has_send_permission(self, request: HttpRequest) -> bool:
        return request.user.has_perm("ooh_market.change_invoice")

    @admin.display(description="For", ordering="contract__reference")
    def for_contract(self, invoice: Invoice) -> str:
        return invoice.contract.reference if invoice.contract else truncatechars(invoice.subject, 30)

    @admin.display(description="Total", ordering="total")
    def amount(self, invoice: Invoice) -> str:
        return invoice.written(invoice.total)

    def owed(self, invoice: Invoice) -> str:
        return "" if invoice.corrects_id else invoice.written(invoice.balance)

    @admin.display(description="State")
    def standing(self, invoice: Invoice) -> str:
        badge = render_to_string("ooh_market/billing/state.html", {"invoice": invoice})
        return format_html('<span class="console" style="display: contents">{}</span>', badge)


@admin.register(MakeGood)
class MakeGoodAdmin(StepsAdmin):
    menu = Menu(Entry.BILLING, 40)
    introduction = "A booking that ends short of its promise appears here, for you to settle."
    steps, page_template = MAKE_GOOD_STEPS, "ooh_market/billing/make_good.html"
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


@admin.register(Payment)
class PaymentAdmin(ReadOnlyAdmin):
    menu = Menu(Entry.RECEIPTS, 70)
    introduction = "What was paid on each invoice. Record a receipt, or a payment on the page of its invoice."
    list_display = ["day", "invoice", "amount", "reference"]
    list_select_related = ["invoice"]
    search_fields = ["invoice__number", "reference"]
    ordering = ["-day", "-id"]


@admin.register(BillingTerms)
class BillingTermsAdmin(SettingsAdmin):
    menu = Menu(Entry.BILLING, 85)
    fields = ["billing", "cycle", "days_ahead", "production_tax_percent"]


@admin.register(InvoiceSettings)
class InvoiceSettingsAdmin(SettingsAdmin):
    menu = Menu(Entry.BILLING, 90)


@page("invoices/<int:pk>.pdf", permission="ooh_market.view_invoice")
def invoice_file(request: HttpRequest, pk: int) -> Any:
    invoice = get_object_or_404(Invoice, pk=pk)
    return pdf_response(invoice_pdf(invoice), invoice.number)
