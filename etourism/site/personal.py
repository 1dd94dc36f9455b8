"""A traveller's own pages: wishes, bookings, and what the site knows."""

from django.contrib import messages
from django.contrib.auth import logout
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.http import require_http_methods, require_POST, require_safe

from etourism.catalogue.models import Trip
from etourism.privacy import choices, personal_data
from etourism.privacy.identity import COOKIE, Visit
from etourism.ranking.lists import Listing
from etourism.ranking.log import history_of
from etourism.ranking.reasons import tastes
from etourism.search.snapshot import current_catalogue
from etourism.site.cards import cards
from etourism.site.forms import ProfileForm
from etourism.site.visits import go_back, site_view
from etourism.visitors import recording
from etourism.visitors.models import Visitor
from waypost.core.submissions import repeatable


@require_POST
@site_view
@repeatable
def wish(request: HttpRequest, visit: Visit, trip_id: int) -> HttpResponse:
    """The button sends what it showed, so a double click does not undo itself."""
    trip, wished = get_object_or_404(Trip, pk=trip_id, is_hidden=False), request.POST.get("was") != "true"
    recording.set_wish(visit.start(), trip, wished=wished, address=visit.address, learn=bool(visit.learner()))
    if request.headers.get("Accept") == "application/json":
        return JsonResponse({"wished": wished})
    messages.success(
        request, (_("%s is on your wish list.") if wished else _("%s is off your wish list.")) % trip.local
    )
    return go_back(request)


@require_POST
@site_view
@repeatable
def dismiss(request: HttpRequest, visit: Visit, trip_id: int) -> HttpResponse:
    trip, dismissed = get_object_or_404(Trip, pk=trip_id, is_hidden=False), request.POST.get("was") != "true"
    recording.set_dismissed(visit.start(), trip, dismissed=dismissed, learn=bool(visit.learner()))
    if dismissed:
        messages.success(
            request, _("We will not suggest %s again. You can undo that under Preferences.") % trip.local
        )
    return go_back(request)


@require_safe
@site_view
def saved(request: HttpRequest, visit: Visit) -> HttpResponse:
    catalogue, visitor = current_catalogue(), visit.visitor or Visitor()
    context = {
        name: cards(catalogue, Listing(name, catalogue.visible_trips(reversed(trip_ids))), visitor.wishes)
        for name, trip_ids in (("wishes", visitor.wishes), ("recent", visitor.recently_seen))
    }
    requests = visit.visitor.bookings.placed().select_related("trip")[:50] if visit.visitor else []
    return render(
        request,
        "etourism/site/saved.html",
        {"asks_consent": visit.asks_consent, "requests": requests, **context},
    )


@require_http_methods(["GET", "HEAD", "POST"])
@site_view
@repeatable
def preferences(request: HttpRequest, visit: Visit) -> HttpResponse:
    catalogue, visitor = current_catalogue(), visit.visitor or Visitor()
    given = request.POST if request.method == "POST" else None
    form = ProfileForm(given, initial={"age": visitor.age, "gender": visitor.gender})
    if form.is_valid():
        if learner := visit.learner():
            choices.set_profile(learner, **form.cleaned_data)
            messages.success(request, _("Saved."))
        else:
            messages.error(request, _("Personalisation is off, so we keep no age or gender."))
        return redirect("trips:preferences")
    history = history_of(catalogue, visitor) if visit.visitor else []
    context = {
        "visit": visit,
        "form": form,
        "trips_learned_from": len({signal.trip for signal in history}),
        "tastes": {
            _("Kinds of trip"): tastes(catalogue, history, "category"),
            _("Destinations"): tastes(catalogue, history, "country") or tastes(catalogue, history, "city"),
        },
        "dismissed": catalogue.visible_trips(reversed(visitor.dismissed)),
    }
    return render(request, "etourism/site/preferences.html", context)


@require_POST
@site_view
@repeatable
def consent(request: HttpRequest, visit: Visit) -> HttpResponse:
    choice = request.POST.get("consent")
    if not choice or choice not in Visitor.Consent.values:
        messages.error(request, _("Choose how we may use what you look at."))
    elif visit.has_privacy_control and choice != Visitor.Consent.OFF:
        messages.error(request, _("Your browser sends Global Privacy Control, so personalisation stays off."))
    else:
        visit.choose(choice)
    return go_back(request)


@require_POST
@site_view
@repeatable
def reset(request: HttpRequest, visit: Visit) -> HttpResponse:
    if visit.visitor:
        choices.reset(visit.visitor)
    messages.success(request, _("We have forgotten what you looked at."))
    return redirect("trips:preferences")


@require_safe
@site_view
def download(request: HttpRequest, visit: Visit) -> HttpResponse:
    return JsonResponse(
        personal_data.export(visit.visitor, request.user if request.user.is_authenticated else None),
        json_dumps_params={"indent": 2},
        headers={"Content-Disposition": 'attachment; filename="my-trip-data.json"'},
    )


@require_POST
@site_view
@repeatable
def erase(request: HttpRequest, visit: Visit) -> HttpResponse:
    user = request.user
    # Staff and advertisers need their accounts for other things.
    account_stays = user.is_staff or hasattr(user, "membership")
    if visit.visitor:
        if visit.visitor.consent == Visitor.Consent.OFF:
            visit.browser_choice = Visitor.Consent.OFF
        personal_data.erase(visit.visitor, keep_choice=account_stays)
    if user.is_authenticated and not account_stays:
        personal_data.erase_account(user)
        logout(request)
    messages.success(request, _("Your data has been deleted."))
    response = redirect("trips:preferences")
    response.delete_cookie(COOKIE)
    return response
