"""The home page: search, the box, and the main list."""

from dataclasses import replace
from typing import NamedTuple

from django.contrib.messages import get_messages
from django.http import HttpRequest, HttpResponse
from django.middleware.csrf import get_token
from django.template.loader import render_to_string
from django.utils.safestring import mark_safe
from django.utils.translation import get_language
from django.views.decorators.http import require_safe

from etourism.privacy.identity import Visit
from etourism.ranking.lists import browse
from etourism.search.filters import FACETS, SORTS, Search, choices_by_facet, find, whole_number
from etourism.search.snapshot import Catalogue, current_catalogue
from etourism.site.fragments import cached, cards
from etourism.site.visits import site_view
from etourism.visitors.models import Visitor
from etourism.visitors.recording import record_failed_search
from waypost.core.limits import within_limit
from waypost.core.mail import absolute_url
from waypost.core.models import Installation
from waypost.core.tokens import digest

FAILED_SEARCHES_AN_HOUR = 30
SHORTCUTS = 10


class Frame(NamedTuple):
    """All that the page around the cards depends on, besides the catalogue and who is signed in."""

    search: Search
    found: int
    page: int
    page_count: int
    has_box: bool
    is_personal: bool
    asks_consent: bool


@require_safe
@site_view
def home(request: HttpRequest, visit: Visit) -> HttpResponse:
    catalogue, search = current_catalogue(), Search.from_query(request.GET)
    learner, page = visit.learner(), whole_number(request.GET.get("page")) or 1
    results = browse(catalogue, learner, search, page, visit.visitor.dismissed if visit.visitor else ())
    if search.text and not results.found and learner:
        _note_if_not_offered(catalogue, learner, search.text, visit.address)

    paging = results.found, results.page, results.page_count
    asks_consent = visit.asks_consent and bool(catalogue.trips)
    frame = Frame(search, *paging, bool(results.box.trips), results.is_personal, asks_consent)
    # Searches are endless, and would crowd everything else out of the cache.
    if search.is_narrowed or get_messages(request):
        html = _render(request, catalogue, frame)
    else:
        site = Installation.current()
        audience = get_language(), request.user.is_authenticated, request.user.is_staff
        key = digest(
            catalogue.mark,
            frame,
            audience,
            site.legal_name,
            site.logo.name,
            site.has_media,
            site.public_address,
        )
        html = cached(f"trips:home:{key}", _render, request, catalogue, frame)
    wishes = set(visit.visitor.wishes if visit.visitor else ())
    return HttpResponse(
        html.replace("<csrf>", get_token(request))
        .replace("<cards>", cards(catalogue, results.main, wishes, months=search.months))
        .replace("<box>", cards(catalogue, results.box, wishes, results.reasons))
    )


def _note_if_not_offered(catalogue: Catalogue, learner: Visitor, text: str, address: str) -> None:
    is_filtered_out = find(catalogue, Search(text)).any()
    if not is_filtered_out and within_limit(f"search:{address}", FAILED_SEARCHES_AN_HOUR, 3600):
        record_failed_search(learner, text)


def _render(request: HttpRequest, catalogue: Catalogue, frame: Frame) -> str:
    search, page, facets = frame.search, frame.page, choices_by_facet(catalogue, frame.search)
    context = frame._asdict() | {
        "csrf_token": mark_safe("<csrf>"),
        "site_address": absolute_url(""),
        "headline": catalogue.headline,
        "is_front": search == Search() and page == 1,
        "shortcuts": sorted(facets["category"], key=lambda choice: -choice.trip_count)[:SHORTCUTS],
        "facets": [
            (FACETS[facet], choices, sum(choice.is_chosen for choice in choices))
            for facet, choices in facets.items()
            if choices
        ],
        "chosen": [choice for choices in facets.values() for choice in choices if choice.is_chosen],
        "sort": SORTS[search.sort],
        "sorts": [(label, replace(search, sort=sort).address()) for sort, label in SORTS.items()],
        "here": search.address(page),
        "previous": page > 1 and search.address(page - 1),
        "next": page < frame.page_count and search.address(page + 1),
    }
    return render_to_string("etourism/site/home.html", context, request)
