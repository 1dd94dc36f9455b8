"""The home page: search, the box, and the main list."""

from dataclasses import replace
from functools import partial
from typing import Any

from django.core.cache import caches
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.template.loader import render_to_string
from django.utils.translation import get_language
from django.views.decorators.http import require_safe

from etourism.glossary.lookup import current_glossary, translated
from etourism.glossary.models import Part
from etourism.privacy.identity import Visit
from etourism.ranking.lists import browse
from etourism.search.filters import FACETS, SORTS, Search, choices_by_facet, find, whole_number
from etourism.search.snapshot import Catalogue, current_catalogue
from etourism.site.cards import cards
from etourism.site.languages import in_each_language, search_engine_links
from etourism.site.visits import site_view
from etourism.visitors.models import Visitor
from etourism.visitors.recording import record_failed_search
from waypost.core.languages import other_language, root_of
from waypost.core.limits import within_limit
from waypost.core.mail import absolute_url
from waypost.core.tokens import digest

FAILED_SEARCHES_AN_HOUR = 30
SHORTCUTS = 10


@require_safe
@site_view
def home(request: HttpRequest, visit: Visit) -> HttpResponse:
    catalogue, search = current_catalogue(), Search.from_query(request.GET)
    learner, page = visit.learner(), whole_number(request.GET.get("page")) or 1
    results = browse(catalogue, learner, search, page, visit.visitor.dismissed if visit.visitor else ())
    if search.text and not results.found and learner:
        _note_if_not_offered(catalogue, learner, search.text, visit.address)

    page, wishes = results.page, set(visit.visitor.wishes if visit.visitor else ())
    is_front, here = search == Search() and page == 1, search.address(page)
    site_address = absolute_url("")
    context = _controls(catalogue, search, is_front) | {
        "search": search,
        "is_front": is_front,
        "found": results.found,
        "cards": cards(catalogue, results.main, wishes, months=search.months),
        "box": cards(catalogue, results.box, wishes, results.reasons),
        "is_personal": results.is_personal,
        "page": page,
        "page_count": results.page_count,
        "here": here,
        "links": "" if search.text else search_engine_links(in_each_language(here), site_address),
        "previous": page > 1 and search.address(page - 1),
        "next": page < results.page_count and search.address(page + 1),
        "asks_consent": visit.asks_consent and bool(catalogue.trips),
        "site_address": site_address,
    }
    return render(request, "etourism/site/home.html", context)


def _note_if_not_offered(catalogue: Catalogue, learner: Visitor, text: str, address: str) -> None:
    is_filtered_out = find(catalogue, Search(text)).any()
    if not is_filtered_out and within_limit(f"search:{address}", FAILED_SEARCHES_AN_HOUR, 3600):
        record_failed_search(learner, text)


def _controls(catalogue: Catalogue, search: Search, is_front: bool) -> dict[str, Any]:
    """The search box and the filters, which are the same for every visitor."""
    rendered = partial(_render_controls, catalogue, search, is_front)
    if search.is_narrowed:  # searches are endless, and would crowd everything else out of the cache
        return rendered()
    key = (
        f"trips:controls:{digest(catalogue.mark, get_language(), current_glossary().mark, search, is_front)}"
    )
    return caches["local"].get_or_set(key, rendered, timeout=None) or {}


def _render_controls(catalogue: Catalogue, search: Search, is_front: bool) -> dict[str, Any]:
    facets = choices_by_facet(catalogue, search)
    context = {
        "search": search,
        "root": root_of(other_language()),
        "headline": translated(Part.HEADLINE, catalogue.headline),
        "is_front": is_front,
        "shortcuts": sorted(facets["category"], key=lambda choice: -choice.trip_count)[:SHORTCUTS],
        "facets": [
            (FACETS[facet], choices, sum(choice.is_chosen for choice in choices))
            for facet, choices in facets.items()
            if choices
        ],
        "chosen": [choice for choices in facets.values() for choice in choices if choice.is_chosen],
        "sort": SORTS[search.sort],
        "sorts": [(label, replace(search, sort=sort).address()) for sort, label in SORTS.items()],
    }
    return {part: render_to_string(f"etourism/site/{part}.html", context) for part in ("hero", "filters")}
