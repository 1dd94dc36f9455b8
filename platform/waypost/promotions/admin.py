from typing import Any

from django import forms
from django.core.paginator import Paginator
from django.db import transaction
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect

from billboards.creatives.models import Creative
from billboards.inventory.models import Face
from billboards.inventory.pickers import SEARCHED
from waypost.core.console import Entry, Menu, page, render_page
from waypost.core.mail import absolute_url
from waypost.core.pickers import Picker
from waypost.jobs.queue import enqueue
from waypost.promotions.models import PromotingScreen, Promotion, pedestrian_screens
from waypost.promotions.results import results, revenue_by_screen

SCREENS = Picker("pedestrian-screens", "billboards.view_face", pedestrian_screens, SEARCHED)


class ScreensForm(forms.Form):
    everywhere = forms.BooleanField(label="Every pedestrian screen", required=False)
    screens = forms.ModelMultipleChoiceField(
        Face.objects.none(), label="Or these", required=False, widget=SCREENS.several()
    )
    trips_at_once = forms.IntegerField(label="Trips on a screen at a time", min_value=1, max_value=10)

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.fields["screens"].queryset = pedestrian_screens()  # type: ignore[attr-defined]

    @transaction.atomic
    def save(self, user: Any) -> None:
        chosen = pedestrian_screens() if self.cleaned_data["everywhere"] else self.cleaned_data["screens"]
        PromotingScreen.objects.exclude(face__in=chosen).delete()
        for face in chosen:
            count = {"trips_at_once": self.cleaned_data["trips_at_once"]}
            PromotingScreen.objects.update_or_create(face=face, defaults=count)
        self.job = enqueue("promote_trips", created_by=user)


@page("promotions/", permission="project.view_promotion", menu=Menu(Entry.TRIPS, 80, "On screens"))
def promotions(request: HttpRequest) -> HttpResponse:
    now = dict(PromotingScreen.objects.values_list("face", "trips_at_once"))
    initial = {"screens": list(now), "trips_at_once": max(now.values(), default=3)}
    form = ScreensForm(request.POST if request.method == "POST" else None, initial=initial)
    if form.is_valid():
        form.save(request.user)
        return redirect("admin:jobs_job_change", form.job.pk)
    known = results()
    # A pair's latest artwork stands for it.
    stored = Promotion.objects.select_related("face", "trip", "creative").order_by("pk")
    latest = {(each.face_id, each.trip_id): each for each in stored}
    rows = sorted(
        (
            (each, known[pair], each.creative.status == Creative.Status.APPROVED)
            for pair, each in latest.items()
            if pair in known
        ),
        key=lambda row: (not row[2], -row[1].scans, row[0].face.code),
    )
    revenue = revenue_by_screen()
    best = sorted((pk for pk in revenue if revenue[pk]), key=revenue.__getitem__, reverse=True)
    screens = Paginator(best, 20).get_page(request.GET.get("screens"))
    faces = Face.objects.in_bulk(list(screens))
    return render_page(
        request,
        "console/promotions.html",
        "Trips on screens",
        form=form,
        rows=Paginator(rows, 50).get_page(request.GET.get("page")),
        totals={
            name: sum(getattr(each, name) for each in known.values())
            for name in ("plays", "scans", "requests", "bookings")
        },
        revenue=sum(revenue.values()),
        screens=screens,
        by_screen=[(faces[pk], revenue[pk]) for pk in screens if pk in faces],
        is_local=absolute_url("").startswith("http://127."),
    )
