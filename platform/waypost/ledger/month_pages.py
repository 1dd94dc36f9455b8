"""The pages on which Finance checks a month, closes it, and names the accountant's accounts."""

from datetime import date
from decimal import Decimal, InvalidOperation
from typing import Any

from django import forms
from django.contrib import messages
from django.core.paginator import Paginator
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect

from waypost.core.console import Entry, Menu, attempt, page, render_page
from waypost.core.forms import EARLIEST_DAY, LATEST_DAY
from waypost.core.models import Installation
from waypost.jobs.queue import enqueue
from waypost.ledger import months
from waypost.ledger.balances import by_month
from waypost.ledger.journals import journal_total
from waypost.ledger.models import PROFIT_COLUMNS, REVENUE, Account, ChartOfAccounts


@page("months/", permission="ledger.view_books", menu=Menu(Entry.BOOKS, 30, "Months"))
def month_list(request: HttpRequest) -> HttpResponse:
    shown = Paginator(months.months_in_use()[::-1], 24).get_page(request.GET.get("page"))
    since, closed = shown[-1][0] if shown else date.max, months.closed_through() or date.min
    revenue = by_month([*REVENUE, Account.COMMISSION], since)
    result, cash = by_month(map(Account, PROFIT_COLUMNS), since), by_month([Account.CASH], since)
    rows = [
        (first, last <= closed, 0 - revenue[first], 0 - result[first], cash[first]) for first, last in shown
    ]
    return render_page(request, "ledger/months.html", "Months", page=shown, rows=rows)


@page("months/<int:year>/<int:month>/", permission="ledger.view_books")
def month_page(request: HttpRequest, year: int, month: int) -> HttpResponse:
    if not (EARLIEST_DAY.year <= year <= LATEST_DAY.year and 1 <= month <= 12):
        raise Http404
    first = date(year, month, 1)
    if "close" in request.POST:
        job = enqueue("close_month", created_by=request.user, month=f"{first:%Y-%m}")
        return redirect("admin:jobs_job_change", job.pk)
    if "reopen" in request.POST:
        attempt(request, lambda: months.reopen_month(first), f"{first:%B %Y} is open again.")
        return redirect(request.path)
    figures, closed = months.read_month(first), months.closed_through() or date.min
    return render_page(
        request,
        "ledger/month.html",
        f"{first:%B %Y}",
        month=figures,
        journal_total=journal_total(first, figures.last),
        is_closed=figures.last <= closed,
        is_last_closed=figures.last == closed,
        is_over=figures.last < Installation.current().today(),
    )


class ChartForm(forms.Form):
    tax_names = forms.CharField(
        label="Tax rates",
        required=False,
        max_length=5000,
        widget=forms.Textarea({"rows": 3, "placeholder": "20 = 20% (VAT on Income)\n0 = No VAT"}),
        help_text="One on each line: the percentage, an equals sign, and the name in Xero or QuickBooks.",
    )

    def __init__(self, chart: ChartOfAccounts, data: Any) -> None:
        written = "\n".join(f"{percent} = {name}" for percent, name in chart.tax_names.items())
        super().__init__(data, initial={"tax_names": written})
        self.chart = chart
        for account in Account:
            for column, title in (("codes", "Xero's code"), ("names", "QuickBooks' name")):
                self.fields[f"{column}-{account.value}"] = forms.CharField(
                    required=False,
                    max_length=100,
                    initial=getattr(chart, column).get(account),
                    widget=forms.TextInput({"aria-label": f"{title} for {account.label}"}),
                )

    def rows(self) -> list[tuple[Any, ...]]:
        return [(each.label, self[f"codes-{each.value}"], self[f"names-{each.value}"]) for each in Account]

    def clean_tax_names(self) -> dict[str, str]:
        names = {}
        for line in filter(str.strip, self.cleaned_data["tax_names"].splitlines()):
            percent, _, name = (part.strip() for part in line.partition("="))
            try:
                rate = Decimal(percent.rstrip("% ").replace(",", "."))
                if not (name and 0 <= rate <= 100):
                    raise InvalidOperation
            except InvalidOperation:
                raise forms.ValidationError(f"Write “{line}” like this: 20 = 20% (VAT on Income).") from None
            names[f"{round(rate, 3).normalize():f}"] = name
        return names

    def save(self) -> None:
        given = self.cleaned_data
        for column in ("codes", "names"):
            setattr(self.chart, column, {each: given[f"{column}-{each}"] for each in Account.values})
        self.chart.tax_names = given["tax_names"]
        self.chart.save()


@page(
    "chart-of-accounts/",
    permission="ledger.view_chartofaccounts",
    menu=Menu(Entry.BOOKS, 80, "Chart of accounts"),
)
def chart_of_accounts(request: HttpRequest) -> HttpResponse:
    form = ChartForm(ChartOfAccounts.current(), request.POST or None)
    if form.is_valid():
        form.save()
        messages.success(request, "The names are saved.")
        return redirect(request.path)
    return render_page(request, "ledger/chart.html", "Chart of accounts", form=form)
