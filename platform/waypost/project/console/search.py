"""One search across the record lists in the menu."""

from django.contrib import admin
from django.contrib.admin.utils import quote
from django.http import HttpRequest, HttpResponse
from django.urls import reverse

from waypost.core.console import page, render_page
from waypost.project.sides import is_on

SHOWN = 8
LONGEST_QUERY = 100


@page("find/", permission="jobs.view_job")
def find(request: HttpRequest) -> HttpResponse:
    query = request.GET.get("q", "").replace("\0", "").strip()[:LONGEST_QUERY]
    groups = []
    for model, record_admin in admin.site._registry.items() if query else ():
        searchable = (
            getattr(record_admin, "menu", None) and record_admin.search_fields and is_on(model.__module__)
        )
        if not (searchable and record_admin.has_view_permission(request)):
            continue
        matches, _ = record_admin.get_search_results(request, record_admin.get_queryset(request), query)
        name = f"admin:{model._meta.app_label}_{model._meta.model_name}"
        records = dict.fromkeys(matches[: SHOWN + 1])
        if records:
            groups.append(
                {
                    "title": model._meta.verbose_name_plural,
                    "links": [(each, reverse(f"{name}_change", args=[quote(each.pk)])) for each in records][
                        :SHOWN
                    ],
                    "more": len(records) > SHOWN and reverse(f"{name}_changelist", query={"q": query}),
                }
            )
    return render_page(request, "console/search.html", "Search", query=query, groups=groups)
