"""What a deletion would take with it, or what stands in its way.

Django's own confirmation loads and names every such record, and a screen has thousands of counts.
"""

from collections import defaultdict
from collections.abc import Iterator
from functools import reduce
from operator import or_
from typing import Any, NamedTuple

from django.contrib.admin import AdminSite
from django.db.models import CASCADE, PROTECT, Model, QuerySet
from django.db.models.deletion import get_candidate_relations_to_delete
from django.http import HttpRequest
from django.urls import reverse
from django.utils.html import format_html
from django.utils.text import capfirst

MOST_NAMED = 10  # of each kind that stands in the way


class Deletion(NamedTuple):
    """As `ModelAdmin.get_deleted_objects` gives it."""

    named: list[str]
    counts: dict[str, int]
    forbidden: set[str]
    protected: list[str]


def foresee_deletion(records: Any, request: HttpRequest, site: AdminSite) -> Deletion:
    """`records` is a list or a queryset of one model."""
    if not records:
        return Deletion([], {}, set(), [])
    model = type(records[0])
    deletion = Deletion([_link(each, site) for each in records], {_plural(model): len(records)}, set(), [])
    if not all(site.get_model_admin(model).has_delete_permission(request, each) for each in records):
        deletion.forbidden.add(str(model._meta.verbose_name))
    reached = defaultdict(list)
    for rule, others in _dependants(model, records):
        reached[rule, others.model].append(others)
    for (rule, kind), ways in reached.items():
        others = reduce(or_, ways)
        if rule is PROTECT:
            deletion.protected.extend(_some_of(others, site))
            continue
        deletion.counts[_plural(kind)] = deletion.counts.get(_plural(kind), 0) + others.count()
        if not _may_delete(others, request, site):
            deletion.forbidden.add(str(kind._meta.verbose_name))
    return deletion


def _dependants(model: type[Model], records: Any) -> Iterator[tuple[Any, QuerySet[Any]]]:
    links: Any = get_candidate_relations_to_delete(model._meta)
    for link in links:
        if link.on_delete in (CASCADE, PROTECT):
            others = link.related_model._base_manager.filter(**{f"{link.field.name}__in": records}).order_by()
            if others.exists():
                yield link.on_delete, others
                if link.on_delete is CASCADE:
                    yield from _dependants(others.model, others)


def _may_delete(records: QuerySet[Any], request: HttpRequest, site: AdminSite) -> bool:
    """A list that lets nobody delete at will may still allow some records, such as revoked players."""
    if not site.is_registered(records.model):
        return True
    allows = site.get_model_admin(records.model).has_delete_permission
    return allows(request) or all(allows(request, each) for each in records.iterator(MOST_NAMED))


def _some_of(records: QuerySet[Any], site: AdminSite) -> list[str]:
    named = [_link(each, site) for each in records[:MOST_NAMED]]
    if len(named) == MOST_NAMED and (more := records.count() - MOST_NAMED):
        named.append(f"{capfirst(_plural(records.model))}: {more:,} more")
    return named


def _link(record: Model, site: AdminSite) -> str:
    meta, kind = record._meta, capfirst(record._meta.verbose_name)
    if not site.is_registered(type(record)):
        return f"{kind}: {record}"
    address = reverse(f"admin:{meta.app_label}_{meta.model_name}_change", args=[record.pk])
    return format_html('{}: <a href="{}">{}</a>', kind, address, record)


def _plural(model: type[Model]) -> str:
    return str(model._meta.verbose_name_plural)
