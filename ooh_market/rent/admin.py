"""The rent run, and the statements that it makes."""

from datetime import date
from typing import Any

from dateutil.relativedelta import relativedelta
from django import forms
from django.contrib import admin, messages
from django.core.paginator import Paginator
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect

from ooh_market.rent import statements
from ooh_market.rent.documents import statement_pdf
from ooh_market.rent.models import RentStatement
from ooh_market.sites.models import Landlord, Lease, today
from waypost.accounts.models import User
from waypost.core.console import Entry, Menu, asks_first, attempt, page, render_page
from waypost.core.forms import DayField
from waypost.core.money import format_money
from waypost.core.pdf import pdf_response
from waypost.core.steps import Step, Steps, StepsAdmin
from waypost.errors import Refusal

MAY_READ = "ooh_market.view_rentstatement"
STEPS = Steps("admin:ooh_market_rentstatement_change")


@STEPS.add("Record the payment")
class Pay(Step[RentStatement]):
    day = DayField(initial=today)
    reference = forms.CharField(max_length=100, required=False)

    @classmethod
    def suits(cls, record: RentStatement) -> bool:
        return not record.paid_on

    def take(self, by: User) -> None:
        statements.record_payment(self.record, **self.cleaned_data)


@STEPS.add("Take back the payment", warning="The statement becomes unpaid again.")
class TakeBack(Step[RentStatement]):
    text = "For a payment that was recorded by mistake, or that the bank returned."

    @classmethod
    def suits(cls, record: RentStatement) -> bool:
        return bool(record.paid_on)

    def take(self, by: User) -> None:
        statements.take_back_payment(self.record)


@admin.register(RentStatement)
class RentStatementAdmin(StepsAdmin):
    menu = Menu(Entry.SITES, 60, "Statements")
    introduction = "The rent run makes a statement for each landlord who is owed rent."
    steps, page_template = STEPS, "ooh_market/rent/statement.html"
    list_display = ["__str__", "landlord", "through", "amount", "paid_on"]
    list_select_related = ["landlord"]
    list_filter = [("paid_on", admin.EmptyFieldListFilter), "through"]
    search_fields = ["landlord__name", "reference"]
    actions = ["pay"]

    def has_pay_permission(self, request: HttpRequest) -> bool:
        return request.user.has_perm("ooh_market.change_rentstatement")

    @admin.display(description="Total", ordering="total")
    def amount(self, statement: RentStatement) -> str:
        return format_money(statement.total)

    @admin.action(description="Record as paid today", permissions=["pay"])
    @asks_first("Each that is unpaid is entered in the books as paid in full today.")
    def pay(self, request: HttpRequest, chosen: QuerySet[RentStatement]) -> None:
        attempt(request, lambda: statements.record_payments(chosen, today()), "Recorded as paid.")


def _month_ends() -> list[tuple[date, str]]:
    """The last twelve, but none before the latest that is stated."""
    ends = [statements.last_month_end() - relativedelta(months=back, day=31) for back in range(12)]
    stated = statements.stated_through() or date.min
    return [(end, f"{end:%B %Y}") for end in sorted({max(end, stated) for end in ends}, reverse=True)]


class RunForm(forms.Form):
    through = forms.TypedChoiceField(
        label="Through the end of", choices=_month_ends, coerce=date.fromisoformat
    )


@page("rent/", permission=MAY_READ, menu=Menu(Entry.SITES, 50, "Rent run"))
def rent_run(request: HttpRequest) -> HttpResponse:
    form = RunForm({"through": _month_ends()[0][0].isoformat()} | request.GET.dict() | request.POST.dict())
    through = form.cleaned_data["through"] if form.is_valid() else None
    if through and request.method == "POST":
        try:
            made = statements.run_rent(through, paid_on=today() if "paid" in request.POST else None)
        except Refusal as refusal:
            messages.error(request, str(refusal))
        else:
            messages.success(request, f"Statements made: {len(made):,}.")
            return redirect("admin:ooh_market_rentstatement_changelist")
    due = statements.lines_due(through) if through else {}
    ranked = sorted(due, key=lambda pk: -statements.total_of(due[pk]))
    its_page = Paginator(ranked, 50).get_page(request.GET.get("page"))
    landlords = Landlord.objects.in_bulk(its_page.object_list)
    rows = [
        {
            "landlord": landlords[pk],
            "leases": len({line.lease_id for line in due[pk]}),
            "total": statements.total_of(due[pk]),
        }
        for pk in its_page
    ]
    return render_page(
        request,
        "ooh_market/rent/run.html",
        "Rent run",
        form=form,
        through=through,
        page=its_page,
        rows=rows,
        total=sum(map(statements.total_of, due.values())),
        has_leases=Lease.objects.exists(),
    )


@page("rent/<int:pk>.pdf", permission=MAY_READ)
def rent_statement_file(request: HttpRequest, pk: int) -> Any:
    return pdf_response(statement_pdf(get_object_or_404(RentStatement, pk=pk)), f"rent-statement-{pk}")
