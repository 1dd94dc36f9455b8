"""The sidebar, the tabs and the index of all pages, gathered from each list's and page's own `Menu`."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from itertools import groupby
from typing import Any

from django.contrib import admin
from django.db.models import Model
from django.http import HttpRequest, HttpResponse
from django.urls import reverse
from django.utils.text import capfirst

from waypost.accounts.roles import Role
from waypost.core.console import PAGES, Entry, Menu, page, render_page
from waypost.core.sides import is_on

# An owner has every entry. What others may read besides their own work is under "All pages".
WORK: dict[str, set[Entry]] = {
    Role.SALES: {
        *(Entry.PROPOSALS, Entry.CONTRACTS, Entry.ADVERTISERS, Entry.OCCUPANCY, Entry.RATES),
        *(Entry.FACES, Entry.PROGRAMMATIC, Entry.DELIVERY, Entry.PROFIT, Entry.FILES),
    },
    Role.TRAFFIC: {
        *(Entry.FACES, Entry.SITES, Entry.FIELD_WORK, Entry.AUDIENCE, Entry.SCREENS, Entry.ARTWORK),
        *(Entry.RULES, Entry.DELIVERY, Entry.ROADSIDE, Entry.FILES),
    },
    Role.FINANCE: {
        Entry.RECEIPTS,
        *(Entry.SITES, Entry.PROFIT),
        *(Entry.BILLING, Entry.BOOKS, Entry.PROGRAMMATIC),
        *(Entry.CONTRACTS, Entry.ADVERTISERS, Entry.DELIVERY, Entry.FILES),
    },
    Role.TRIPS: {Entry.TRIPS, Entry.DEPARTURES, Entry.BOOKINGS, Entry.TRIP_REPORTS, Entry.FILES},
    Role.READ_ONLY: {
        *(Entry.CONTRACTS, Entry.OCCUPANCY, Entry.FACES, Entry.DELIVERY),
        *(Entry.BILLING, Entry.PROFIT, Entry.BOOKS, Entry.TRIPS, Entry.TRIP_REPORTS),
    },
}
# Parts that many operators never use. Each joins the sidebar once its first list has a record.
OPTIONAL = {
    Entry.PROGRAMMATIC: "Spare screen time, sold to bidders at auction. Start by adding a buyer.",
    Entry.ROADSIDE: "Screens that switch ads for passing traffic. Start by drawing a network.",
}


@dataclass(frozen=True)
class Place:
    """A record list or a page. One with a menu is a tab."""

    menu: Menu | None
    title: str
    url_name: str
    permission: str
    module: str
    model: type[Model] | None = None
    route: str = ""

    @property
    def address(self) -> str:
        return reverse(f"admin:{self.url_name}")


def readable_tabs(request: HttpRequest) -> dict[Entry, list[Place]]:
    found = {
        entry: [tab for tab in tabs if request.user.has_perm(tab.permission) and is_on(tab.module)]
        for entry, tabs in _tabs().items()
    }
    return {entry: tabs for entry, tabs in found.items() if tabs}


def current_tab(request: HttpRequest) -> Place | None:
    """The tab that this page is, or is a detail of."""
    match = request.resolver_match
    if match is None or match.url_name in ("find", "all_pages"):
        return None
    if record_admin := getattr(match.func, "model_admin", None):
        meta = record_admin.opts
        return _tab_over(f"{meta.app_label}_{meta.model_name}_changelist")
    return _tab_over(match.url_name)


def sidebar(request: HttpRequest) -> list[dict[str, Any]]:
    role, here = getattr(request.user, "role", ""), current_tab(request)
    entries = {
        entry: tabs
        for entry, tabs in readable_tabs(request).items()
        if entry in WORK.get(role, Entry) and not _set_up_at(entry)
    }
    current = next((entry for entry, tabs in entries.items() if here in tabs), None)
    at_home = request.path == reverse("admin:index")
    ever_present = [
        _item("Today", "home", reverse("admin:index"), at_home),
        _item("All pages", "apps", reverse("admin:all_pages"), not (at_home or current)),
    ]
    groups: list[dict[str, Any]] = [{"items": ever_present}]
    # A role's few entries need no headings.
    for section, group in groupby(entries, lambda entry: "" if role in WORK else entry.section):
        items = [_item(each.label, each.icon, entries[each][0].address, each is current) for each in group]
        groups.append({"title": section, "items": items})
    return groups


def entry_tabs(request: HttpRequest) -> dict[str, Any]:
    """What every page of the admin needs to show its row of tabs."""
    here = current_tab(request)
    if not (here and here.menu):
        return {}
    return {"current_tab": here, "entry_tabs": readable_tabs(request).get(here.menu.entry, [])}


@page("pages/", permission="jobs.view_job")
def all_pages(request: HttpRequest) -> HttpResponse:
    entries = readable_tabs(request)
    unused = [(entry, OPTIONAL[entry], start) for entry in entries if (start := _set_up_at(entry))]
    return render_page(request, "console/all_pages.html", "All pages", entries=entries.items(), unused=unused)


def _item(title: str, icon: str, link: str, active: bool) -> dict[str, Any]:
    return {"title": title, "icon": icon, "link": link, "active": active}


def _set_up_at(entry: Entry) -> Place | None:
    """Where to set up an optional part, while it is not in use."""
    for tab in _tabs()[entry] if entry in OPTIONAL else ():
        if tab.model:
            return None if tab.model._default_manager.exists() else tab
    return None


def _places() -> Iterator[Place]:
    for model, record_admin in admin.site._registry.items():
        menu, meta = getattr(record_admin, "menu", None), model._meta
        yield Place(
            menu,
            (menu and menu.title) or str(capfirst(meta.verbose_name_plural)),
            f"{meta.app_label}_{meta.model_name}_changelist",
            f"{meta.app_label}.view_{meta.model_name}",
            type(record_admin).__module__,
            model,
        )
    for each in PAGES:
        title = each.menu.title if each.menu else ""
        yield Place(each.menu, title, each.name, each.permission, each.view.__module__, route=each.route)


@cache
def _tabs() -> dict[Entry, list[Place]]:
    tabs = sorted(((each.menu, each) for each in _places() if each.menu), key=lambda pair: pair[0].order)
    return {entry: [tab for menu, tab in tabs if menu.entry is entry] for entry in Entry}


@cache
def _tab_over(url_name: str | None) -> Place | None:
    """A detail belongs to the tab above its address, or else to one of the same records or subject."""
    place = next((each for each in _places() if each.url_name == url_name), None)
    if place is None or place.menu:
        return place

    def kinship(tab: Place) -> tuple[bool, ...]:
        return (
            bool(tab.route) and place.route.startswith(tab.route),
            tab.permission.replace(".change_", ".view_") == place.permission.replace(".change_", ".view_"),
            tab.module == place.module,
            tab.module.rpartition(".")[0] == place.module.rpartition(".")[0],
            tab.model is not None,
        )

    nearest = max((tab for tabs in _tabs().values() for tab in tabs), key=kinship)
    return nearest if any(kinship(nearest)[:-1]) else None
