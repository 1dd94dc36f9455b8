"""Writing the rows of a long list, which takes the framework several times as long as reading them."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from functools import cached_property, lru_cache
from operator import attrgetter
from typing import Any, TypeVar

from django.db.models import Model, QuerySet
from rest_framework import serializers

AS_STORED = (
    serializers.BooleanField,
    serializers.CharField,
    serializers.ChoiceField,
    serializers.FloatField,
    serializers.IntegerField,
    serializers.JSONField,
    serializers.RelatedField,
)
Row = dict[str, Any]
Record = TypeVar("Record", bound=Model)


class QuickSerializer(serializers.ModelSerializer[Record]):
    """Works out once how to write each field, and not for every row."""

    def to_representation(self, record: Record) -> Row:
        return {
            name: value if (value := read(record)) is None or write is None else write(value)
            for name, read, write in self._steps
        }

    @cached_property
    def _steps(self) -> list[tuple[str, Any, Any]]:
        model: Any = self.Meta.model
        columns = {field.name: field.attname for field in model._meta.concrete_fields}
        return [
            (name, attrgetter(columns[name]), None if isinstance(field, AS_STORED) else _writer(field))
            if name in columns and not isinstance(field, serializers.SlugRelatedField)
            else (name, field.get_attribute, field.to_representation)
            for name, field in self.fields.items()
        ]


def rows_of(serializer: Any, ids: list[int]) -> list[Row]:
    """Those records in that order, without models, for a serializer of columns and related records."""
    found = dict(_read(serializer, serializer.Meta.model._default_manager.filter(pk__in=ids), "pk"))
    return [found[pk] for pk in ids if pk in found]


def _read(serializer: Any, records: QuerySet[Any], key: str) -> Iterator[tuple[int, Row]]:
    """Each row, after its value of `key`."""
    fields = {name: field for name, field in serializer.fields.items() if not field.write_only}
    lists = {name: _lists(field, records) for name, field in fields.items() if _is_list(field)}
    columns = {name: _column(field) for name, field in fields.items() if name not in lists}
    writers = {name: _writer(fields[name]) for name in columns if not isinstance(fields[name], AS_STORED)}
    for pk, its_key, *values in records.values_list("pk", key, *columns.values()):
        row = dict(zip(columns, values, strict=True))
        for name, write in writers.items():
            if row[name] is not None:
                row[name] = write(row[name])
        for name, by_record in lists.items():
            row[name] = by_record[pk]
        yield its_key, row


def _is_list(field: Any) -> bool:
    return isinstance(field, serializers.ListSerializer | serializers.ManyRelatedField)


def _column(field: Any) -> str:
    through = [field.slug_field] if isinstance(field, serializers.SlugRelatedField) else []
    return "__".join([*field.source_attrs, *through])


def _writer(field: Any) -> Callable[[Any], Any]:
    return lru_cache(field.to_representation)  # dates and amounts repeat from row to row


def _lists(field: Any, records: QuerySet[Any]) -> dict[int, list[Any]]:
    link = records.model._meta.get_field(field.source)
    back = link.remote_field.name
    others = link.related_model._default_manager.filter(**{f"{back}__in": records.values("pk")})
    is_nested = isinstance(field, serializers.ListSerializer)
    by_record = defaultdict(list)
    for pk, each in _read(field.child, others, back) if is_nested else others.values_list(back, "pk"):
        by_record[pk].append(each)
    return by_record
