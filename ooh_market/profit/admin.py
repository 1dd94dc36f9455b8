"""The Profit page: a table, a chart and a map, each leading to the ledger's entries."""

from datetime import date
from operator import attrgetter
from typing import Any

from dateutil.relativedelta import relativedelta
from django import forms
from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import reverse

from billboards.inventory.models import Face, Site
from ooh_market.profit.report import GROUPINGS, Report, Row, added_up
from waypost.core.console import Entry, Menu, page, render_page
from waypost.core.forms import DayField
from waypost.core.models import Installation
from waypost.core.money import money_writer
from waypost.jobs.queue import enqueue
from waypost.ledger.faces import month_end
from waypost.ledger.models import Books

PAGE_SIZE, BARS, MOST_MONTHS = 50, 20, 120
VIEWS = [*((name, f"By {name}") for name in GROUPINGS), ("map", "Map")]
COLUMNS = {
    "revenue": ("Revenue", "money.revenue"),
    "rent": ("Rent", "money.rent"),
    "costs": ("Other costs", "money.other_costs"),
    "profit": ("Profit", "money.profit"),
    "occupancy": ("Occupancy", "occupancy"),
    "card": ("Of card rate", "of_card"),
    "booked": ("Booked", "sales.booked"),
    "growth": ("On last year", "on_last_year"),
}
LOSS, IDLE, THIN, GOOD = "#b42318", "#94a3b8", "#d97706", "#0f766e"
LEGEND = {
    GOOD: "Keeps half of its revenue or more",
    THIN: "Keeps less",
    LOSS: "Makes a loss",
    IDLE: "No entries",
}


def _month_field(label: str) -> DayField:
    widget = forms.DateInput({"type": "month", "placeholder": "2026-03"})
    return DayField(label=label, input_formats=["%Y-%m"], widget=widget)


class ProfitForm(forms.Form):
    first = _month_field("From")
    last = _month_field("Through")
    area = forms.ChoiceField(required=False, choices=lambda: [("", "Anywhere"), *Face.objects.area_choices()])
    site = forms.ModelChoiceField(Site.objects.all(), required=False, widget=forms.HiddenInput)
    by = forms.ChoiceField(choices=VIEWS, widget=forms.HiddenInput)

    def clean(self) -> dict[str, Any]:
        first, last = self.cleaned_data.get("first"), self.cleaned_data.get("last")
        if first and last and not first <= last < first + relativedelta(months=MOST_MONTHS):
            self.add_error("last", "It must be the first month, or within ten years after it.")
        return self.cleaned_data


@page("profit/", permission="ledger.view_entry", menu=Menu(Entry.PROFIT, 10, "Profit"))
def profit(request: HttpRequest) -> HttpResponse:
    if request.method == "POST":
        enqueue("count_bookings", created_by=request.user)
        return redirect("admin:jobs_job_change", enqueue("post_accrued", created_by=request.user).pk)
    today = Installation.current().today()
    last = today + relativedelta(months=11 if "ahead" in request.GET else 0)
    usual = {"first": f"{last - relativedelta(months=11):%Y-%m}", "last": f"{last:%Y-%m}", "by": "face"}
    form, context = ProfitForm(usual | request.GET.dict()), {}
    if form.is_valid():
        by = form.cleaned_data.pop("by")
        report = Report(**form.cleaned_data)
        rows = report.rows("face" if by == "map" else by)
        context = {"report": report, "by": by, "views": VIEWS, "total": added_up(rows)}
        context |= _map(report, rows) if by == "map" else _table(request, report, rows, by)
    accrued_at = Books.objects.values_list("accrued_at", flat=True).first()
    return render_page(
        request, "ooh_market/profit/profit.html", "Profit", form=form, accrued_at=accrued_at, **context
    )


def _table(request: HttpRequest, report: Report, rows: list[Row], by: str) -> dict[str, Any]:
    sort = request.GET.get("sort") or ("" if by == "month" else "-profit")
    if column := COLUMNS.get(sort.removeprefix("-")):
        figure, sign = attrgetter(column[1]), -1 if sort.startswith("-") else 1
        rows.sort(key=lambda row: (figure(row) is None, sign * (figure(row) or 0)))
    its_page = Paginator(rows, MOST_MONTHS if by == "month" else PAGE_SIZE).get_page(request.GET.get("page"))
    shown = [(row, _inside(report, row), _entries(report, row)) for row in its_page]
    charted = shown if by == "month" else shown[:BARS]
    series = {"Revenue": "revenue", "Rent": "rent", "Other costs": "other_costs", "Profit": "profit"}
    chart = {
        "type": "bar",
        "labels": [_short(row.name) for row, _, _ in charted],
        "datasets": [
            {
                "label": label,
                "data": [float(getattr(row.money, name)) for row, _, _ in charted],
                "colour": colour,
            }
            for (label, name), colour in zip(series.items(), (IDLE, THIN, LOSS, GOOD), strict=True)
        ],
        "options": {"scales": {"x": {"ticks": {"maxRotation": 60}}}},
        "links": [entries or inside for _, inside, entries in charted],
    }
    directions = {f"-{name}": "descending" for name in COLUMNS} | dict.fromkeys(COLUMNS, "ascending")
    columns = [
        {
            "label": label,
            "next": name if sort == f"-{name}" else f"-{name}",
            "direction": directions[sort] if sort.removeprefix("-") == name else "",
        }
        for name, (label, _) in COLUMNS.items()
    ]
    title = f"The first {BARS} rows" if len(charted) < len(shown) else f"By {by}"
    return {
        "page": its_page if rows else None,
        "rows": shown,
        "columns": columns,
        "chart": chart if any(any(row.money) for row, _, _ in charted) else None,
        "chart_title": f"{title} ({Installation.current().currency})",
    }


def _short(name: str) -> str:
    """A face's code, from its label."""
    return name.rpartition(" (")[2].removesuffix(")")


def _narrowed(report: Report, row: Row) -> tuple[date, date, dict[str, Any]]:
    """A row's first and last day, and the filters that leave only its faces."""
    filters = {"area": report.area, "site": report.site and report.site.pk}
    if row.kind == "month":
        first = last = row.key
    else:
        first, last, filters = report.first, report.last, filters | {row.kind or "faceless": row.key or "1"}
    return first, month_end(last), {name: value for name, value in filters.items() if value}


def _inside(report: Report, row: Row) -> str:
    if row.kind == "face":
        return reverse("admin:billboards_face_change", args=[row.key])
    first, last, filters = _narrowed(report, row)
    months = {"first": f"{first:%Y-%m}", "last": f"{last:%Y-%m}"}
    return reverse("admin:profit", query=months | filters) if row.key else ""


def _entries(report: Report, row: Row) -> str:
    first, last, filters = _narrowed(report, row)
    return reverse("admin:ledger", query={"first": first, "last": last} | filters) if row.key != "" else ""


def _map(report: Report, rows: list[Row]) -> dict[str, Any]:
    points = {pk: point for pk, *point in report.faces.mapped().values_list("pk", "latitude", "longitude")}
    entries = reverse("admin:ledger", query={"first": report.first, "last": month_end(report.last)})
    written = money_writer()
    markers = [
        {
            "latitude": points[row.key][0],
            "longitude": points[row.key][1],
            "title": row.name,
            "text": f"Profit {written(row.money.profit)} on {written(row.money.revenue)}",
            "url": f"{entries}&face={row.key}",
            "colour": _colour(row),
        }
        for row in sorted(rows, key=lambda row: -row.money.profit)  # losses are drawn on top
        if row.key in points
    ]
    return {"markers": markers, "legend": LEGEND.items()}


def _colour(row: Row) -> str:
    if not any(row.money):
        return IDLE
    return LOSS if row.money.profit < 0 else THIN if 2 * row.money.profit < row.money.revenue else GOOD
