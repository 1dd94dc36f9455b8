"""The admin's frame: the base for record lists, pages that list no model, and their menu entries."""

from collections.abc import Callable
from dataclasses import dataclass
from enum import Enum
from functools import wraps
from typing import Any

from auditlog.models import LogEntry
from django.contrib import admin, messages
from django.contrib.admin.utils import unquote
from django.core.paginator import Paginator
from django.db import transaction
from django.db.models import QuerySet
from django.http import Http404, HttpRequest, HttpResponse
from django.template.response import TemplateResponse
from unfold.admin import ModelAdmin

from waypost.core.deleting import foresee_deletion
from waypost.core.searching import search
from waypost.errors import Refusal

View = Callable[..., HttpResponse]


class Entry(Enum):
    """The sidebar's entries, in order: each one's section, label and Material Symbols icon."""

    PROPOSALS = "Sales", "Proposals", "request_quote"
    CONTRACTS = "Sales", "Contracts", "contract"
    ADVERTISERS = "Sales", "Advertisers", "storefront"
    OCCUPANCY = "Sales", "Occupancy", "calendar_view_month"
    RATES = "Sales", "Rates", "percent"
    PROGRAMMATIC = "Sales", "Programmatic", "gavel"
    FACES = "Inventory", "Faces", "signpost"
    SITES = "Inventory", "Sites", "location_on"
    FIELD_WORK = "Inventory", "Field work", "construction"
    AUDIENCE = "Inventory", "Audience", "groups"
    SCREENS = "Playout", "Screens", "monitor_heart"
    ARTWORK = "Playout", "Artwork", "photo_library"
    RULES = "Playout", "Play rules", "rule"
    DELIVERY = "Playout", "Delivery", "fact_check"
    ROADSIDE = "Playout", "Roadside", "sensors"
    BILLING = "Finance", "Billing", "receipt_long"
    PROFIT = "Finance", "Profit", "trending_up"
    RECEIPTS = "Finance", "Receipts", "payments"
    BOOKS = "Finance", "Books", "menu_book"
    TRIPS = "Trip site", "Trips", "travel_explore"
    DEPARTURES = "Trip site", "Departures", "event"
    BOOKINGS = "Trip site", "Bookings", "confirmation_number"
    TRIP_REPORTS = "Trip site", "Trip reports", "monitoring"
    FILES = "System", "Import and export", "swap_vert"
    MODELS = "System", "Models", "neurology"
    ACTIVITY = "System", "Activity", "history"
    SETTINGS = "System", "Settings", "settings"

    def __init__(self, section: str, label: str, icon: str) -> None:
        self.section, self.label, self.icon = section, label, icon


@dataclass(frozen=True)
class Menu:
    """Makes a list or page a tab of an entry. The entry opens the tab with the lowest order."""

    entry: Entry
    order: int
    title: str = ""
    """A record list takes its model's name by default."""


class RecordAdmin(ModelAdmin):
    """The base of every record list."""

    menu: Menu | None = None
    introduction = ""
    """Shown while the list is empty: what it is for, and where its rows come from."""
    list_per_page = 25
    show_full_result_count = False
    warn_unsaved_form = True

    def get_search_results(
        self, request: HttpRequest, queryset: QuerySet[Any], search_term: str
    ) -> tuple[QuerySet[Any], bool]:
        return search(queryset, self.search_fields, search_term), False

    def read_ahead(self, records: list[Any]) -> None:
        """Fetch at once what the columns need for these rows. An export calls it for each batch."""

    def get_autocomplete_fields(self, request: HttpRequest) -> list[str]:
        """Whatever has a list that can be searched is chosen by searching, not from thousands of options."""
        lists = self.admin_site._registry
        return [
            field.name
            for field in (*self.opts.fields, *self.opts.many_to_many)
            if (other := lists.get(field.related_model))
            and other.search_fields
            and other.has_view_permission(request)
        ]

    def get_fieldsets(self, request: HttpRequest, obj: Any = None) -> Any:
        """Someone who may only read is shown the method `<field>_in_words`, where there is one."""
        fieldsets = super().get_fieldsets(request, obj)
        if obj is None or self.has_change_permission(request, obj):
            return fieldsets

        def worded(field: Any) -> Any:
            if not isinstance(field, str):
                return [worded(each) for each in field]
            return f"{field}_in_words" if hasattr(self, f"{field}_in_words") else field

        return [(name, {**options, "fields": worded(options["fields"])}) for name, options in fieldsets]

    def get_deleted_objects(self, objs: Any, request: HttpRequest) -> Any:
        return foresee_deletion(objs, request, self.admin_site)

    def history_view(self, request: HttpRequest, object_id: str, extra_context: Any = None) -> HttpResponse:
        """Every change, wherever it was made. Django's own history knows only the admin's forms."""
        record = self.get_object(request, unquote(object_id))
        if record is None or not self.has_view_permission(request, record):
            raise Http404
        entries = LogEntry.objects.get_for_object(record).select_related("actor")
        changes = Paginator(entries, 50).get_page(request.GET.get("page"))
        return render_page(request, "console/history.html", f"History of {record}", changes=changes)


class ReadOnlyAdmin(RecordAdmin):
    """For records that only the product's own functions may write."""

    def has_add_permission(self, request: HttpRequest) -> bool:
        return False

    def has_change_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False

    def has_delete_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False


@dataclass(frozen=True)
class Page:
    route: str
    name: str
    view: View
    permission: str
    menu: Menu | None


PAGES: list[Page] = []


def page(route: str, *, permission: str, menu: Menu | None = None) -> Callable[[View], View]:
    """Serve a view at `/admin/<route>`, named `admin:<function name>`, to staff with the permission.

    Anything but a GET needs the matching `change_` permission where `permission` is a `view_` one.
    """

    def register(view: View) -> View:
        PAGES.append(Page(route, view.__name__, view, permission, menu))
        return view

    return register


def render_page(request: HttpRequest, template: str, title: str, **context: Any) -> TemplateResponse:
    """Render a template that extends `console/page.html`."""
    return TemplateResponse(request, template, admin.site.each_context(request) | {"title": title} | context)


def asks_first(consequence: str) -> Callable[[Callable[..., Any]], Callable[..., Any]]:
    """For a list's action that cannot be undone; put it under `@admin.action`. A page names the records."""

    def decorate(action: Callable[..., Any]) -> Callable[..., Any]:
        @wraps(action)
        def ask(record_admin: RecordAdmin, request: HttpRequest, records: QuerySet[Any]) -> Any:
            if "confirmed" in request.POST:
                return action(record_admin, request, records)
            names = "action", "select_across", "_selected_action"
            named = list(records[:20])
            return render_page(
                request,
                "console/ask_first.html",
                getattr(ask, "short_description", "Are you sure?"),
                consequence=consequence,
                records=named,
                others=records.count() - len(named),
                sent=[(name, value) for name in names for value in request.POST.getlist(name)],
            )

        return ask

    return decorate


def attempt(request: HttpRequest, action: Callable[[], object], done: str) -> bool:
    """Run an action for a button, and tell the user that it worked or why it was refused."""
    try:
        with transaction.atomic():
            action()
    except Refusal as refusal:
        messages.error(request, str(refusal))
        return False
    messages.success(request, done)
    return True
