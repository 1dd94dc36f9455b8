"""The posting list, on a phone or on paper."""

from datetime import date, timedelta
from typing import Any

from django import forms
from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.urls import reverse
from django.views.decorators.http import require_POST

from billboards.delivery.models import Posting
from billboards.delivery.postings import (
    CrewTask,
    crew_tasks,
    crew_work,
    record_posting,
    record_removal,
    without_photo,
)
from billboards.occupancy.models import Flight
from waypost.core.console import Entry, Menu, attempt, page, render_page
from waypost.core.forms import DayField
from waypost.core.models import Installation
from waypost.core.pdf import Document, pdf_response
from waypost.core.serving import media_response
from waypost.errors import Refusal

DAYS_AHEAD = timedelta(days=7)
PAGE_SIZE = 20
UP, DOWN = "#0f766e", "#c2410c"


class HorizonForm(forms.Form):
    through = DayField(label="Work due by")
    q = forms.CharField(label="Area, face or contract", required=False, widget=forms.SearchInput)


class WorkForm(forms.Form):
    day = DayField()
    photo = forms.FileField(required=False, allow_empty_file=True)


@page("postings/", permission="billboards.view_posting", menu=Menu(Entry.FIELD_WORK, 10, "Posting list"))
def postings(request: HttpRequest) -> Any:
    today = Installation.current().today()
    form = HorizonForm({"through": today + DAYS_AHEAD} | request.GET.dict())
    form.is_valid()
    through, search = form.cleaned_data.get("through", today), form.cleaned_data.get("q", "")
    work, unproved = crew_work(through, search), without_photo(search)
    if "pdf" in request.GET:
        return pdf_response(_sheet(crew_tasks(work), through), f"posting-list-{through}")
    lists: dict[str, Paginator[Any]] = {
        "work": Paginator(work, PAGE_SIZE),
        "unproved": Paginator(unproved.select_related("posting", "reservation__face"), PAGE_SIZE),
    }
    shown = "unproved" if request.GET.get("show") == "unproved" else "work"
    its_page = lists[shown].get_page(request.GET.get("page"))
    tasks = crew_tasks(its_page) if shown == "work" else []
    return render_page(
        request,
        "billboards/delivery/postings.html",
        "Posting list",
        form=form,
        lists=lists,
        shown=shown,
        page=its_page,
        tasks=tasks,
        markers=[_marker(task) for task in tasks if None not in (task.face.latitude, task.face.longitude)],
        today=today,
    )


@page("postings/<int:flight_id>/", permission="billboards.change_posting")
@require_POST
def record_crew_work(request: HttpRequest, flight_id: int) -> HttpResponse:
    flight, form = get_object_or_404(Flight, pk=flight_id), WorkForm(request.POST, request.FILES)

    def record() -> None:
        if not form.is_valid():
            raise Refusal("Give the day on which the work was done.")
        if "down" in request.POST:
            record_removal(flight, form.cleaned_data["day"])
        else:
            record_posting(flight, form.cleaned_data["day"], form.cleaned_data["photo"])

    attempt(request, record, f"Recorded for {flight.reservation.face.code}.")
    return redirect(reverse("admin:postings", query=request.GET))


@page("postings/<int:pk>/photo", permission="billboards.view_posting")
def posting_photo(request: HttpRequest, pk: int) -> Any:
    return media_response(request, get_object_or_404(Posting, pk=pk).photo)


def _marker(task: CrewTask) -> dict[str, Any]:
    return {
        "latitude": task.face.latitude,
        "longitude": task.face.longitude,
        "title": str(task.face),
        "text": f"{_verb(task)} {task.flight}, {task.due}",
        "colour": UP if task.goes_up else DOWN,
    }


def _verb(task: CrewTask) -> str:
    return "Put up" if task.goes_up else "Take down"


def _sheet(tasks: list[CrewTask], through: date) -> bytes:
    document = Document(f"Posting list to {through}")
    rows = [
        (
            task.due,
            _verb(task),
            f"{task.face}\n" + " · ".join(filter(None, [task.face.area, task.face.facing, task.face.size])),
            "\n".join([str(task.flight), *map(str, task.artwork)]),
            "",
        )
        for task in tasks
    ]
    document.table(["Due", "Work", "Where", "Poster", "Done on"], rows, widths=[1.7, 1.7, 5.3, 4.8, 1.5])
    return document.render()
