"""A crew's phone. Its link is its only key, and nothing here shows a price."""

from io import BytesIO
from pathlib import Path
from typing import Any

from django import forms
from django.contrib.staticfiles import finders
from django.core import signing
from django.http import Http404, HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import get_object_or_404, render
from django.urls import reverse
from django.views.decorators.cache import never_cache
from django.views.decorators.csrf import csrf_exempt
from django.views.decorators.http import require_POST, require_safe
from PIL import Image, ImageOps

from billboards.creatives.models import Creative
from billboards.crews import orders
from billboards.crews.models import Crew, WorkOrder, WorkReport
from billboards.crews.rounds import artwork_of, round_of
from waypost.core.forms import DayField
from waypost.core.limits import within_limit
from waypost.core.tokens import hash_of
from waypost.errors import Refusal

REPORTS_AN_HOUR = 600
PREVIEW_PIXELS = 720


class ReportForm(forms.Form):
    key = forms.UUIDField()
    ticket = forms.CharField(max_length=200)
    day = DayField()
    reason = forms.ChoiceField(choices=WorkReport.Reason.choices, required=False)
    note = forms.CharField(max_length=4000, required=False)


def _crew(token: str) -> Crew:
    return get_object_or_404(Crew, token_hash=hash_of(token))


def _tickets(crew: Crew) -> signing.Signer:
    """A ticket shows that the crew was given an order, which may be another's by the time it has a signal."""
    return signing.Signer(salt=f"crew {crew.pk}")


@require_safe
def service_worker(request: HttpRequest) -> HttpResponse:
    """Served from here because a worker may control only the addresses under its own."""
    script = Path(str(finders.find("crews/worker.js"))).read_bytes()
    return HttpResponse(script, "text/javascript", headers={"Cache-Control": "no-cache"})


@require_safe
@never_cache
def page(request: HttpRequest, token: str) -> HttpResponse:
    context = {"crew": _crew(token), "reasons": WorkReport.Reason.choices, "most_photos": orders.MOST_PHOTOS}
    return render(request, "billboards/crews/phone.html", context)


@require_safe
@never_cache
def jobs(request: HttpRequest, token: str) -> HttpResponse:
    crew = _crew(token)
    orders.follow_bookings()
    return JsonResponse({"jobs": [_job(order, crew, token) for order in round_of(crew)]})


def _job(order: WorkOrder, crew: Crew, token: str) -> dict[str, Any]:
    face, artwork = order.face, artwork_of(order)
    needs_artwork = order.kind in (WorkOrder.Kind.POSTING, WorkOrder.Kind.CHANGE)
    notes = [order.instructions, face.site.notes if face.site else ""]
    return {
        "id": order.pk,
        "ticket": _tickets(crew).sign(str(order.pk)),
        "work": order.get_kind_display(),
        "due": order.due,
        "face": str(face),
        "where": " · ".join(filter(None, [face.area, face.facing and f"faces {face.facing}", face.size])),
        "point": None if face.latitude is None else [face.latitude, face.longitude],
        "poster": str(order.flight or ""),
        "notes": "\n".join(filter(None, notes)),
        "warning": "No artwork is approved yet. Ask the office." if needs_artwork and not artwork else "",
        "artwork": [
            reverse("crew:artwork", args=[token, each.pk]) for each in artwork if each.seconds is None
        ],
    }


@require_safe
def artwork(request: HttpRequest, token: str, pk: int) -> HttpResponse:
    """Small enough for a phone to keep."""
    own = Creative.objects.filter(flights__work_orders__in=_crew(token).orders.open(), seconds=None)
    creative = get_object_or_404(own.distinct(), pk=pk, status=Creative.Status.APPROVED)
    if not (creative.file and creative.file.storage.exists(creative.file.name)):
        raise Http404
    with creative.file.open() as file, Image.open(file) as image:
        image.thumbnail((PREVIEW_PIXELS, PREVIEW_PIXELS))
        ImageOps.exif_transpose(image).convert("RGB").save(preview := BytesIO(), "JPEG")
    return HttpResponse(preview.getvalue(), "image/jpeg", headers={"Cache-Control": "private, max-age=86400"})


@csrf_exempt
@require_POST
def reports(request: HttpRequest, token: str) -> HttpResponse:
    """The phone keeps a report until this answers 200."""
    crew = _crew(token)
    if not within_limit(f"crew:{crew.pk}", REPORTS_AN_HOUR, 3600):
        return JsonResponse({"message": "Too many reports this hour. The rest go later."}, status=429)
    form = ReportForm(request.POST)
    try:
        if not form.is_valid():
            raise Refusal(" ".join(f"{name}: {errors[0]}" for name, errors in form.errors.items()))
        order = WorkOrder.objects.get(pk=_tickets(crew).unsign(form.cleaned_data.pop("ticket")))
        report = orders.report_work(
            order, by=crew.name, photos=request.FILES.getlist("photos"), **form.cleaned_data
        )
    except signing.BadSignature:
        return JsonResponse({"message": "That job was given to another crew's link."}, status=400)
    except Refusal as refusal:
        return JsonResponse({"message": str(refusal)}, status=400)
    return JsonResponse({"message": report.problem})
