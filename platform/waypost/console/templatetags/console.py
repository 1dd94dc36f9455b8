"""What the admin's frame says about a record list."""

from typing import Any

from django import template
from django.contrib import admin
from django.db.models.options import Options
from django.utils.text import capfirst

from waypost.files.registry import importable
from waypost.files.uploads import may_import

register = template.Library()


@register.filter
def list_title(meta: "Options[Any]") -> str:
    menu = getattr(admin.site.get_model_admin(meta.model), "menu", None)
    return (menu and menu.title) or str(capfirst(meta.verbose_name_plural))


@register.simple_tag(takes_context=True)
def kinds_to_import(context: Any, meta: "Options[Any]") -> list[str]:
    """The kinds of file that fill the list, and that the user may import."""
    kinds = [name for name, kind in importable().items() if kind.model is meta.model]
    return [name for name in kinds if may_import(context.request.user, name)]
