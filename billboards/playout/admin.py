"""The console's schedule pages."""

from base64 import b64encode
from collections import Counter
from datetime import date, timedelta

from django.contrib import admin, messages
from django.core.paginator import Paginator
from django.db.models import Count
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from billboards.inventory.models import Face
from billboards.planning.models import Schedule
from billboards.planning.plans import schedules_with_problems, stale_screens
from billboards.playout.displacement import displaced_by
from billboards.playout.forms import PinForm, UrgentMessageForm
from billboards.playout.models import OwedPlays, Switch, UrgentMessage
from billboards.playout.pictures import message_picture, picture_size
from billboards.playout.urgent import end_message, screens_showing, start_message, what_follows
from billboards.rules.models import Pin
from billboards.rules.pins import pin
from waypost.core.console import Entry, Menu, ReadOnlyAdmin, attempt, page, render_page
from waypost.core.submissions import repeatable
from waypost.errors import Refusal

VIEW = "billboards.view_schedule"
SHAPES_PREVIEWED = 6
FURTHEST = timedelta(days=3660)


@page("schedules/", permission=VIEW, menu=Menu(Entry.SCREENS, 20, "Schedules"))
def schedules(request: HttpRequest) -> HttpResponse:
    screens = Face.objects.screens().select_related("schedule")
    if search := request.GET.get("q", "").replace("\0", "").strip():
        screens = screens.matching(search)
    if "problems" in request.GET:
        screens = screens.filter(schedule__in=schedules_with_problems())
    shown = Paginator(screens, 50).get_page(request.GET.get("page"))
    return render_page(
        request,
        "billboards/playout/schedules.html",
        "Schedules",
        page=shown,
        search=search,
        waiting=set(stale_screens().filter(pk__in=[face.pk for face in shown]).values_list("pk", flat=True)),
        troubled=schedules_with_problems().count(),
    )


@page("schedules/<int:face_id>/", permission=VIEW)
def screen_schedule(request: HttpRequest, face_id: int) -> HttpResponse:
    from billboards.planning.timeline import timelines
    from billboards.planning.weeks import DAYS_AHEAD, reschedule
    from billboards.playout.presentation import timeline_context

    face = get_object_or_404(Face.objects.screens(), pk=face_id)
    day = _chosen_day(request, face)
    # One screen takes a moment, so the page never shows a plan that is about to be replaced.
    reschedule(list(stale_screens().filter(pk=face.pk)))
    [timeline] = timelines([face], day, day)
    form = PinForm(timeline.day, request.POST or None)
    if form.is_valid():
        flight, hour, plays = (form.cleaned_data[name] for name in ("flight", "hour", "plays"))
        attempt(request, lambda: pin(flight, hour, plays), "Pinned.")
        return redirect(request.get_full_path())
    span = timeline.hours[0], timeline.hours[-1] + timedelta(hours=1)
    return render_page(
        request,
        "billboards/playout/timeline.html",
        f"Schedule of {face}",
        face=face,
        day=day,
        week=[face.today() + timedelta(days=offset) for offset in range(DAYS_AHEAD)],
        schedule=Schedule.objects.filter(face=face).first(),
        pins=Pin.objects.filter(flight__reservation__face=face, hour__gte=span[0], hour__lt=span[1])
        .select_related("flight__reservation")
        .order_by("hour"),
        urgent=UrgentMessage.objects.filter(faces=face, start__lt=span[1], end__gt=span[0]),
        is_switched=Switch.objects.filter(face=face, end__range=span).exists(),
        form=form,
        **timeline_context(timeline),
    )


@page("schedules/pins/<int:pin_id>/remove/", permission="billboards.view_pin")
@require_POST
def remove_pin(request: HttpRequest, pin_id: int) -> HttpResponse:
    stored = get_object_or_404(Pin, pk=pin_id)
    face = stored.flight.reservation.face
    attempt(request, stored.delete, "Unpinned.")
    response = redirect("admin:screen_schedule", face.pk)
    response["Location"] += f"?day={stored.hour.astimezone(face.zone).date()}"
    return response


@page("urgent/", permission="billboards.view_urgentmessage", menu=Menu(Entry.SCREENS, 30, "Urgent messages"))
def urgent_messages(request: HttpRequest) -> HttpResponse:
    form = UrgentMessageForm(request.POST or None, initial={"faces": request.GET.getlist("screen")})
    if form.is_valid():
        try:
            start_message(
                form.cleaned_data["text"], form.screens(), timedelta(minutes=form.cleaned_data["minutes"])
            )
        except Refusal as refusal:
            form.add_error(None, str(refusal))
        else:
            messages.success(request, "The message is on air.")
            return redirect("admin:urgent_messages")
    sent = UrgentMessage.objects.annotate(screens=Count("faces")).order_by("-end")
    shown = Paginator(sent, 20).get_page(request.GET.get("page"))
    owed, showing = displaced_by(shown), screens_showing(shown)
    return render_page(
        request,
        "billboards/playout/urgent.html",
        "Urgent messages",
        form=form,
        page=shown,
        rows=[(each, showing[each.pk], owed[each.pk]) for each in shown],
    )


@page("urgent/preview/", permission="billboards.view_urgentmessage")
@repeatable
@require_POST
def preview_urgent_message(request: HttpRequest) -> HttpResponse:
    """The pictures that players would get, for the commonest sizes among the chosen screens."""
    form = UrgentMessageForm(request.POST)
    form.is_valid()  # what has been filled in so far is enough
    text, shapes = form.cleaned_data.get("text"), []
    sizes = Counter(picture_size(face.pixel_width, face.pixel_height) for face in form.screens())
    for size, screens in (sizes.most_common(SHAPES_PREVIEWED) or [(picture_size(), 0)]) if text else []:
        picture = f"data:image/png;base64,{b64encode(message_picture(text, size)).decode()}"
        shapes.append({"picture": picture, "width": size[0], "height": size[1], "screens": screens})
    return render(request, "billboards/playout/urgent_preview.html", {"text": text, "shapes": shapes})


@page("urgent/<int:message_id>/end/", permission="billboards.view_urgentmessage")
@require_POST
def end_urgent_message(request: HttpRequest, message_id: int) -> HttpResponse:
    message = get_object_or_404(UrgentMessage, pk=message_id)
    try:
        end_message(message)
    except Refusal as refusal:
        messages.error(request, str(refusal))
    else:
        messages.success(request, what_follows(message))
    return redirect("admin:urgent_messages")


def _chosen_day(request: HttpRequest, face: Face) -> date:
    try:
        day = date.fromisoformat(request.GET.get("day") or str(face.today()))
    except ValueError:
        raise Http404("Write the day like 2026-08-14.") from None
    if abs(day - face.today()) > FURTHEST:
        raise Http404("That day is more than ten years away.")
    return day


@admin.register(OwedPlays)
class OwedPlaysAdmin(ReadOnlyAdmin):
    list_display = ("flight", "flight__reservation__face", "day", "plays", "message")
    list_select_related = ("flight__reservation__face", "message")
