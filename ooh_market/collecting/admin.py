from datetime import date
from decimal import Decimal
from typing import Any

from django import forms
from django.contrib import admin, messages
from django.core.paginator import Paginator
from django.db.models import OuterRef, Q, Subquery, Sum
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.template.defaultfilters import truncatechars
from django.urls import reverse
from django.utils.html import format_html

from ooh_market.advertisers.models import Advertiser
from ooh_market.billing.models import Invoice, Receipt, WriteOff
from ooh_market.collecting import ageing, chasing, receipts, statements
from ooh_market.collecting.models import Dispute, Payer, PaymentReminder, ReminderSettings
from ooh_market.collecting.steps import PAYER_STEPS, RECEIPT_STEPS, ReceiptForm
from ooh_market.contracts.credit_limits import credit_used
from waypost.core.console import Entry, Menu, ReadOnlyAdmin, attempt, page, render_page
from waypost.core.forms import DayField
from waypost.core.models import Installation
from waypost.core.money import format_money
from waypost.core.pdf import pdf_response
from waypost.core.steps import StepsAdmin
from waypost.errors import Refusal
from waypost.jobs.queue import enqueue
from waypost.ledger.models import Account, Leg, type_of

PAGE_SIZE = 50


@admin.register(Receipt)
class ReceiptAdmin(StepsAdmin):
    menu = Menu(Entry.RECEIPTS, 10)
    introduction = "Money as it arrives: from your bank's statement, by card, or entered by hand."
    steps, page_template = RECEIPT_STEPS, "ooh_market/collecting/receipt.html"
    list_before_template = "ooh_market/collecting/receipt_links.html"
    list_display = ["day", "who", "received", "standing", "source", "words"]
    list_select_related = ["payer"]
    list_filter = ["source", "is_set_aside", "day"]
    search_fields = ["reference", "payer__name", "payer_as_written"]

    def get_queryset(self, request: HttpRequest) -> Any:
        return Receipt.objects.with_unapplied()

    @admin.display(description="From", ordering="payer__name")
    def who(self, receipt: Receipt) -> str:
        return str(receipt.payer or receipt.payer_as_written)

    @admin.display(description="Amount", ordering="amount")
    def received(self, receipt: Receipt) -> str:
        return format_money(receipt.amount)

    @admin.display(description="State")
    def standing(self, receipt: Receipt) -> str:
        if not receipt.payer_id:
            return "Set aside" if receipt.is_set_aside else "To match"
        return f"{format_money(receipt.unapplied)} unapplied" if receipt.unapplied else "Applied"

    @admin.display(description="Reference")
    def words(self, receipt: Receipt) -> str:
        return truncatechars(receipt.reference, 40)


@page("receipts/new/", permission="ooh_market.change_receipt")
def new_receipt(request: HttpRequest) -> HttpResponse:
    form = ReceiptForm(request.POST or None)
    if form.is_valid():
        try:
            receipt = receipts.receive(**form.cleaned_data)
        except Refusal as refusal:
            form.add_error(None, str(refusal))
        else:
            messages.success(request, "The receipt is recorded. Now apply it to invoices.")
            return redirect("admin:ooh_market_receipt_change", receipt.pk)
    return render_page(request, "ooh_market/collecting/new_receipt.html", "Record a receipt", form=form)


class MatchForm(forms.Form):
    receipt = forms.ModelChoiceField(Receipt.objects.all())
    invoice = forms.ModelChoiceField(Invoice.objects.all(), required=False)


@page("matching/", permission="ooh_market.view_receipt", menu=Menu(Entry.RECEIPTS, 20, "Bank matching"))
def bank_matching(request: HttpRequest) -> HttpResponse:
    if (form := MatchForm(request.POST)).is_valid():
        receipt, invoice = form.cleaned_data.values()
        if invoice:
            attempt(request, lambda: receipts.match(receipt, invoice), f"It is matched to {invoice.payer}.")
        else:
            attempt(request, lambda: receipts.set_aside(receipt), "It is set aside. Receipts still lists it.")
        return redirect(request.get_full_path())
    to_apply = Q(pk__in=Receipt.objects.not_fully_applied().values("pk"))
    waiting = Receipt.objects.with_unapplied().filter(Q(payer=None, is_set_aside=False) | to_apply)
    in_order = waiting.select_related("payer", "suggestion__payer").order_by("day", "pk")
    shown = Paginator(in_order, PAGE_SIZE).get_page(request.GET.get("page"))
    return render_page(request, "ooh_market/collecting/matching.html", "Bank matching", page=shown)


class AgeingForm(forms.Form):
    last = DayField(label="At the end of")


@page("ageing/", permission="ooh_market.view_payer", menu=Menu(Entry.RECEIPTS, 30, "Ageing"))
def aged_debts(request: HttpRequest) -> HttpResponse:
    if request.method == "POST":
        return redirect("admin:jobs_job_change", enqueue("send_statements", created_by=request.user).pk)
    form = AgeingForm({"last": Installation.current().today()} | request.GET.dict())
    rows = ageing.ageing(form.cleaned_data["last"]) if form.is_valid() else []
    return render_page(
        request,
        "ooh_market/collecting/ageing.html",
        "Ageing",
        form=form,
        bands=ageing.BANDS,
        page=Paginator(rows, PAGE_SIZE).get_page(request.GET.get("page")),
        totals=ageing.added_up(rows),
    )


class DaysForm(forms.Form):
    first = DayField(label="From")
    last = DayField(label="To")


def _statement(request: HttpRequest, payer: Advertiser) -> tuple[DaysForm, statements.Statement | None]:
    usual: dict[str, date | str] = dict(zip(("first", "last"), statements.usual_days(), strict=True))
    form = DaysForm(usual | request.GET.dict())
    try:
        return form, statements.statement_of(payer, **form.cleaned_data) if form.is_valid() else None
    except Refusal as refusal:
        form.add_error(None, str(refusal))
        return form, None


@admin.register(Payer)
class PayerAdmin(StepsAdmin):
    menu = Menu(Entry.RECEIPTS, 40, "Statements")
    introduction = "Each advertiser and agency has a statement of account, and may have a credit limit."
    steps, page_template = PAYER_STEPS, "ooh_market/collecting/payer.html"
    list_display = ["name", "owes", "limit"]
    search_fields = ["name"]

    def get_queryset(self, request: HttpRequest) -> Any:
        owed = Leg.objects.filter(
            party__record_type=type_of(Advertiser),
            party__record_id=OuterRef("pk"),
            account=Account.RECEIVABLE,
        )
        return Payer.objects.annotate(
            owed=Subquery(owed.values("party").annotate(sum=Sum("amount")).values("sum"))
        )

    def change_view(self, request: HttpRequest, object_id: str, *args: Any, **kwargs: Any) -> HttpResponse:
        response: Any = super().change_view(request, object_id, *args, **kwargs)
        if context := getattr(response, "context_data", None):
            payer = context["record"].advertiser
            context["days"], context["statement"] = _statement(request, payer)
            context |= {"credit_used": credit_used(payer), "bands": ageing.BANDS}
        return response

    def owes(self, payer: Any) -> str:
        return format_money(Decimal(payer.owed or 0))

    @admin.display(description="Credit limit", ordering="credit_limit")
    def limit(self, payer: Payer) -> str:
        return "" if payer.credit_limit is None else format_money(payer.credit_limit)


@page("statements/<int:pk>.pdf", permission="ooh_market.view_payer")
def statement_file(request: HttpRequest, pk: int) -> Any:
    payer = get_object_or_404(Advertiser, pk=pk)
    if not (statement := _statement(request, payer)[1]):
        return redirect(reverse("admin:ooh_market_payer_change", args=[pk], query=request.GET))
    return pdf_response(statements.statement_pdf(statement), f"Statement {payer} {statement.last}")


class ReminderForm(forms.ModelForm[ReminderSettings]):
    class Meta:
        model = ReminderSettings
        fields = ["is_on", "timetable", "least_amount", "closing_words"]
        widgets = {"closing_words": forms.Textarea({"rows": 3})}


@page("reminders/", permission="ooh_market.view_remindersettings", menu=Menu(Entry.RECEIPTS, 50, "Reminders"))
def payment_reminders(request: HttpRequest) -> HttpResponse:
    form = ReminderForm(request.POST or None, instance=ReminderSettings.current())
    if form.is_valid():
        is_on = form.save().is_on
        messages.success(request, "Reminders go out once a day." if is_on else "Saved. No reminders go out.")
        return redirect(request.path)
    shown = Paginator(chasing.invoices_to_remind_of(), 25).get_page(request.GET.get("page"))
    return render_page(
        request,
        "ooh_market/collecting/reminders.html",
        "Reminders",
        form=form,
        is_on=ReminderSettings.current().is_on,
        page=shown,
        reminders=chasing.as_reminders(shown),
        sent=PaymentReminder.objects.select_related("invoice__payer")[:15],
    )


class OfInvoicesAdmin(ReadOnlyAdmin):
    """A list whose rows lead to their invoices."""

    list_display_links = None
    list_select_related = ["invoice__payer"]
    search_fields = ["invoice__number", "invoice__payer__name", "reason"]

    @admin.display(description="Invoice", ordering="invoice")
    def number(self, record: Dispute | WriteOff) -> str:
        address = reverse("admin:ooh_market_invoice_change", args=[record.invoice_id])
        return format_html('<a class="text-primary-600" href="{}">{}</a>', address, record.invoice.number)

    @admin.display(ordering="invoice__payer__name")
    def payer(self, record: Dispute | WriteOff) -> str:
        return str(record.invoice.payer)


@admin.register(Dispute)
class DisputeAdmin(OfInvoicesAdmin):
    menu = Menu(Entry.RECEIPTS, 60)
    introduction = "A payer can query an invoice from its link, and you can mark one as disputed on its page."
    list_display = ["number", "payer", "opened_on", "reason", "settled_on", "outcome"]


@admin.register(WriteOff)
class WriteOffAdmin(OfInvoicesAdmin):
    menu = Menu(Entry.RECEIPTS, 80)
    introduction = "Write off a bad debt on the page of its invoice."
    list_display = ["number", "payer", "day", "written_off", "reason"]
    ordering = ["-day", "-id"]

    @admin.display(description="Amount", ordering="amount")
    def written_off(self, write_off: WriteOff) -> str:
        return format_money(write_off.amount)
