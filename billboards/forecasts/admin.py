"""The forecast's pages. They load pandas on first use, so that the server starts without it."""

from django import forms
from django.core.paginator import Paginator
from django.db.models import Q
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404

from billboards.audience.models import has_counts
from billboards.forecasts.findings import latest_findings
from billboards.inventory.models import Face
from waypost.core.console import Menu, Section, page, render_page
from waypost.core.forms import DayField
from waypost.core.models import Installation

PERMISSION = "billboards.view_audiencecount"


class WeekForm(forms.Form):
    day = DayField(label="Week from")


class SearchForm(forms.Form):
    q = forms.CharField(label="Code, name or area", required=False, max_length=200)


@page(
    "audience/forecasts/", permission=PERMISSION, menu=Menu(Section.AUDIENCE, "monitoring", 10, "Forecasts")
)
def forecasts(request: HttpRequest) -> HttpResponse:
    from billboards.audience.impressions import grp_of_slot
    from billboards.forecasts.outlook import sources, weeks_ahead

    found = Face.objects.filter(Q(kind=Face.Kind.DIGITAL) | has_counts())
    form = SearchForm(request.GET)
    if form.is_valid() and (words := form.cleaned_data["q"]):
        found = found.matching(words)
    shown = Paginator(found, 50).get_page(request.GET.get("page"))
    faces = list(shown)
    weeks, source = weeks_ahead(faces, Installation.current().today()), sources(faces)
    rows = [
        {"face": face, "source": source[face.pk]}
        | ({**week, "grp": grp_of_slot(face, week["people"])} if (week := weeks.get(face.pk)) else {})
        for face in faces
    ]
    return render_page(
        request, "billboards/forecasts/faces.html", "Forecasts", rows=rows, page=shown, form=form
    )


@page("audience/forecasts/<int:face_id>/", permission=PERMISSION)
def screen_forecast(request: HttpRequest, face_id: int) -> HttpResponse:
    from billboards.forecasts.face_page import face_context

    face = get_object_or_404(Face, pk=face_id)
    form = WeekForm(request.GET if "day" in request.GET else {"day": face.today()})
    first = form.cleaned_data["day"] if form.is_valid() else face.today()
    context = {"face": face, "form": form, "first": first} | face_context(face, first)
    return render_page(request, "billboards/forecasts/face.html", f"Audience of {face}", **context)


@page(
    "audience/contexts/", permission=PERMISSION, menu=Menu(Section.AUDIENCE, "insights", 20, "What matters")
)
def context_analysis(request: HttpRequest) -> HttpResponse:
    return render_page(
        request, "billboards/forecasts/contexts.html", "What moves your audience", **latest_findings()
    )
