"""Any admin list as a table. It holds what the list and its form show, and never a credential."""

import html
import re
from collections.abc import Iterator
from datetime import datetime
from itertools import islice
from typing import Any

from django.contrib.admin import ModelAdmin
from django.contrib.admin.utils import flatten_fieldsets, label_for_field, lookup_field
from django.core.exceptions import ObjectDoesNotExist
from django.db import models
from django.http import HttpRequest
from django.utils import timezone
from django.utils.html import strip_tags
from django.utils.safestring import SafeString
from django.utils.text import capfirst

from waypost.core.console import RecordAdmin

SECRET = re.compile(r"password|secret|token|digest|hash|submission|(^|_)key$")
LIST_COLUMNS_ONLY = "waypost."
"""The platform's own records carry sign-in links and addresses with secrets in their bodies and logs."""


def list_as_table(
    record_admin: ModelAdmin[Any], request: HttpRequest, records: models.QuerySet[Any]
) -> tuple[list[str], Iterator[list[Any]]]:
    model = record_admin.model
    fields = {field.name: field for field in model._meta.concrete_fields}
    shown: list[Any] = list(record_admin.get_list_display(request))
    if not model.__module__.startswith(LIST_COLUMNS_ONLY):
        in_form = flatten_fieldsets(record_admin.get_fieldsets(request, records.first()))
        shown += [name for name in in_form if name in fields]
    names = [name for name in dict.fromkeys(shown) if not SECRET.search(getattr(name, "__name__", name))]
    # A field that a list shows in its own way goes out once, as its plain value.
    by_label = {_label(name, record_admin): name for name in sorted(names, key=lambda name: name in fields)}
    labels = list(dict.fromkeys(_label(name, record_admin) for name in names))
    names = [by_label[label] for label in labels]
    secrets = [
        field.attname for name, field in fields.items() if SECRET.search(name) and not field.is_relation
    ]
    if records.query.select_related is not True:
        related = [name for name in names if name in fields and fields[name].is_relation]
        records = records.select_related(*related) if related else records

    def in_turn() -> Iterator[Any]:
        stored = records.iterator(2000)
        while batch := list(islice(stored, 500)):
            if isinstance(record_admin, RecordAdmin):
                record_admin.read_ahead(batch)
            yield from batch

    def rows() -> Iterator[list[Any]]:
        for record in in_turn():
            hidden = [value for name in secrets if isinstance(value := getattr(record, name), str) and value]
            cells = (_cell(name, record, record_admin) for name in names)
            yield [
                "" if isinstance(cell, str) and any(each in cell for each in hidden) else cell
                for cell in cells
            ]

    return labels, rows()


def _label(name: Any, record_admin: ModelAdmin[Any]) -> str:
    return capfirst(" ".join(str(label_for_field(name, record_admin.model, record_admin)).split()))


def _cell(name: Any, record: models.Model, record_admin: ModelAdmin[Any]) -> Any:
    try:
        field, attribute, value = lookup_field(name, record, record_admin)
    except ObjectDoesNotExist:
        return None
    if field is not None and field.choices and isinstance(value, int):
        return str(dict(field.flatchoices).get(value, value))
    if getattr(attribute, "label", None) and isinstance(value, tuple):  # the theme's (style, text)
        value = value[-1]
    if isinstance(value, SafeString):
        return " ".join(html.unescape(strip_tags(value)).split())
    if isinstance(value, datetime):
        return timezone.localtime(value).replace(microsecond=0)
    return str(value) if isinstance(value, models.Model) else value
