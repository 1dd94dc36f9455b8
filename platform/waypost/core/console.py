"""The admin's frame: the base for record lists, pages that list no model, and their menu entries."""

from collections.abc import Callable
from dataclasses import dataclass
from enum import Enum
from typing import Any

from django.contrib import admin, messages
from django.db import transaction
from django.http import HttpRequest, HttpResponse
from django.template.response import TemplateResponse
from unfold.admin import ModelAdmin

from waypost.errors import Refusal

View = Callable[..., HttpResponse]


class Section(Enum):
    """The sidebar's groups, in order."""

    SALES = "Sales"
    INVENTORY = "Inventory"
    PLAYOUT = "Playout"
    AUDIENCE = "Audience"
    ROADSIDE = "Roadside"
    FINANCE = "Finance"
    TRIPS = "Trips"
    SYSTEM = "System"


@dataclass(frozen=True)
class Menu:
    section: Section
    icon: str
    """A Material Symbols name."""
    order: int = 50
    title: str = ""
    """A record list takes its model's name by default."""


class RecordAdmin(ModelAdmin):
    """The base of every record list. One with a `menu` appears in the sidebar."""

    menu: Menu | None = None
    list_per_page = 50
    show_full_result_count = False
    warn_unsaved_form = True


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
