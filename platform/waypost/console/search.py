"""One search across the record lists in the menu, and the names of its pages."""

from typing import Any

from django.contrib import admin
from django.contrib.admin.utils import quote
from django.http import HttpRequest, HttpResponse
from django.urls import reverse

from waypost.console.navigation import readable_tabs
from waypost.core.console import page, render_page
from waypost.core.searching import search, search_text
from waypost.core.sides import is_on

SHOWN = 8


@page("find/", permission="jobs.view_job")
def find(request: HttpRequest) -> HttpResponse:
    query = search_text(request.GET.get("q", ""))
    groups = _pages_named(request, query) if query else []
    for model, record_admin in admin.site._registry.items() if query else ():
        if not (
            _has_names(record_admin) and is_on(model.__module__) and record_admin.has_view_permission(request)
        ):
            continue
        records = list(
            search(record_admin.get_queryset(request), record_admin.search_fields, query)[: SHOWN + 1]
        )
        name = f"admin:{model._meta.app_label}_{model._meta.model_name}"
        if records:
            groups.append(
                {
                    "title": model._meta.verbose_name_plural,
                    "links": [
                        (each, reverse(f"{name}_change", args=[quote(each.pk)])) for each in records[:SHOWN]
                    ],
                    "more": len(records) > SHOWN and reverse(f"{name}_changelist", query={"q": query}),
                }
            )
    return render_page(request, "console/search.html", "Search", query=query, groups=groups)


def _pages_named(request: HttpRequest, query: str) -> list[dict[str, Any]]:
    links = [
        (tab.title if tab.title == entry.label else f"{entry.label} › {tab.title}", tab.address)
        for entry, tabs in readable_tabs(request).items()
        for tab in tabs
        if query.casefold() in f"{entry.label} {tab.title}".casefold()
    ]
    return [{"title": "pages", "links": links}] if links else []


def _has_names(record_admin: Any) -> bool:
    """Records with no words of their own, like a face's hourly counts, are found from what they belong to."""
    return bool(getattr(record_admin, "menu", None)) and any(
        "__" not in each for each in record_admin.search_fields
    )
