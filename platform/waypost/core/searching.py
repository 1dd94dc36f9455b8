"""Finding records by the words that people type."""

import re
from collections import defaultdict
from collections.abc import Sequence
from typing import Any

from django.db.models import Q, QuerySet
from django.db.models.lookups import IContains, IExact, IRegex
from django.utils.text import smart_split

LONGEST_TEXT = 200


class ContainsInAnyCase(IContains):
    """Stands in for `icontains` everywhere, so that "école" finds "École" on SQLite as on PostgreSQL."""

    def as_sqlite(self, compiler: Any, connection: Any) -> Any:
        return _beyond_ascii(self, "{}").as_sql(compiler, connection)


class EqualsInAnyCase(IExact):
    """The same for `iexact`."""

    def as_sqlite(self, compiler: Any, connection: Any) -> Any:
        return _beyond_ascii(self, r"\A{}\Z").as_sql(compiler, connection)


def _beyond_ascii(lookup: Any, pattern: str) -> Any:
    """SQLite's LIKE knows the cases of A to Z only. Its REGEXP is Python's, which is slower and knows all."""
    if isinstance(lookup.rhs, str) and not lookup.rhs.isascii():
        return IRegex(lookup.lhs, pattern.format(re.escape(lookup.rhs)))
    return lookup


def search_text(typed: str) -> str:
    return typed.replace("\0", "").strip()[:LONGEST_TEXT]


def search(records: QuerySet[Any], fields: Sequence[str], typed: str) -> QuerySet[Any]:
    """Those that have each word, or "quoted phrase", in one of the fields, such as `face__code`."""
    for word in smart_split(search_text(typed)):
        records = records.filter(_having(records.model, fields, word.strip("\"'")))
    return records


def _having(model: Any, fields: Sequence[str], word: str) -> Q:
    # Django's admin joins instead, and so reads a face's name again for each of its million counts.
    found, through = Q(), defaultdict(list)
    for field in fields:
        name, _, rest = field.partition("__")
        if rest:
            through[name].append(rest)
        else:
            found |= Q((f"{name}__icontains", word))
    for name, their_fields in through.items():
        relation = model._meta.get_field(name)
        others = relation.related_model._base_manager.filter(
            _having(relation.related_model, their_fields, word)
        )
        is_own_column = relation.concrete and not relation.many_to_many
        found |= (
            Q((f"{name}__in", others))
            if is_own_column
            else Q(pk__in=others.values(relation.remote_field.name))
        )
    return found
