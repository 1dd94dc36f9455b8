"""The sidebar, gathered from each record list's and page's own `Menu`."""

from collections.abc import Iterator
from typing import Any

from django.contrib import admin
from django.http import HttpRequest
from django.urls import reverse
from django.utils.text import capfirst

from waypost.core.console import PAGES, Menu, Section
from waypost.core.sides import is_on


def sidebar(request: HttpRequest) -> list[dict[str, Any]]:
    entries = sorted(_entries(request), key=lambda entry: (entry[0].order, entry[1]))
    groups = [{"items": [{"title": "Today", "icon": "home", "link": reverse("admin:index")}]}]
    for section in Section:
        items = [
            {"title": title, "icon": menu.icon, "link": link}
            for menu, title, link in entries
            if menu.section is section
        ]
        if items:
            group: dict[str, Any] = {"title": section.value, "collapsible": True, "items": items}
            groups.append(group)
    return groups


def _entries(request: HttpRequest) -> Iterator[tuple[Menu, str, str]]:
    for model, record_admin in admin.site._registry.items():
        menu = getattr(record_admin, "menu", None)
        if menu and is_on(model.__module__) and record_admin.has_view_permission(request):
            meta = model._meta
            title = menu.title or str(capfirst(meta.verbose_name_plural))
            yield menu, title, reverse(f"admin:{meta.app_label}_{meta.model_name}_changelist")
    for page in PAGES:
        if page.menu and is_on(page.view.__module__) and request.user.has_perm(page.permission):
            yield page.menu, page.menu.title, reverse(f"admin:{page.name}")
