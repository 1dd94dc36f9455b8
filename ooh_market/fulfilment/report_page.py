"""A contract's delivery page and its downloads, which the portal and the console share."""

from collections.abc import Callable
from typing import Any

from django import forms
from django.http import HttpRequest, HttpResponseBase

from ooh_market.contracts.models import Contract
from ooh_market.fulfilment.documents import DELIVERY_COLUMNS, METHOD, delivery_table, proof_pdf
from ooh_market.fulfilment.figures import Report
from ooh_market.fulfilment.models import MakeGood
from ooh_market.fulfilment.reports import delivery_report
from waypost.core.forms import DayField
from waypost.core.pdf import pdf_response
from waypost.errors import Refusal
from waypost.files.writing import download

PROMISE_COLOUR, ESTIMATE_COLOUR = "#c2410c", "#9ccfc8"


class PeriodForm(forms.Form):
    first = DayField(label="From", required=False)
    last = DayField(label="To", required=False)


def report_response(
    request: HttpRequest, contract: Contract, render: Callable[[dict[str, Any]], HttpResponseBase]
) -> HttpResponseBase:
    form = PeriodForm(request.GET)
    context: dict[str, Any] = {"contract": contract, "form": form}
    if not form.is_valid():
        return render(context)
    try:
        report = delivery_report(contract, **form.cleaned_data)
    except Refusal as refusal:
        form.add_error(None, str(refusal))
        return render(context)
    name = f"delivery-{contract.pk}-{report.first}-{report.last}"
    if request.GET.get("format") == "pdf":
        return pdf_response(proof_pdf(report), name)
    if request.GET.get("format") == "csv":
        return download(name, "csv", DELIVERY_COLUMNS, delivery_table(report))
    context |= {
        "form": PeriodForm(initial={"first": report.first, "last": report.last}),
        "report": report,
        "total": report.total,
        "make_goods": MakeGood.objects.filter(line__contract=contract).select_related(
            "line__face", "extension"
        ),
        "method": METHOD,
    }
    return render(context | _charts(report))


def _charts(report: Report) -> dict[str, Any]:
    days = report.by_day()
    labels = [f"{day.day} {day:%b}" for day, _ in days]

    def series(label: str, figure: str, **style: Any) -> dict[str, Any]:
        return {"label": label, "data": [round(getattr(each, figure) or 0) for _, each in days]} | style

    promise = {"type": "line", "colour": PROMISE_COLOUR, "stepped": "middle", "order": -1}
    plays = {
        "labels": labels,
        "datasets": [series("Plays", "plays"), series("Promised", "promised_plays", **promise)],
    }
    if report.first == report.last:
        hours = report.by_hour()
        by_hour = {"label": "Plays", "data": [count for _, count in hours]}
        plays = {"labels": [f"{start:%H:%M}" for start, _ in hours], "datasets": [by_hour]}
    impressions = [
        series("Measured", "measured", stack="seen"),
        series("Estimated", "estimated", stack="seen", colour=ESTIMATE_COLOUR),
        series("Expected", "promised_impressions", **promise),
    ]
    stacked = {"scales": {"x": {"stacked": True}, "y": {"stacked": True}}}
    return {
        "days": days,
        "plays_chart": {"type": "bar"} | plays,
        "impressions_chart": {
            "type": "bar",
            "labels": labels,
            "datasets": [each for each in impressions if any(each["data"])],
            "options": stacked,
        },
    }
