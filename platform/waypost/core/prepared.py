"""Queries that screens run all day, for which building the SQL costs several times running it."""

from collections.abc import Callable, Iterator
from datetime import date, datetime
from functools import lru_cache, wraps
from itertools import count
from typing import Any, ParamSpec, TypeVar

from django.db import DEFAULT_DB_ALIAS, connections, models

Arguments = ParamSpec("Arguments")
Row = TypeVar("Row")
FIELDS: dict[type, "models.Field[Any, Any]"] = {
    int: models.BigIntegerField(),
    str: models.TextField(),
    date: models.DateField(),
    datetime: models.DateTimeField(),
}


class _Blank(models.Expression):
    """Stands in a compiled query's parameters until a value comes."""

    def __init__(self, place: int, kind: type) -> None:
        super().__init__(next(FIELDS[base] for base in kind.__mro__ if base in FIELDS))
        self.place = place

    def as_sql(self, compiler: Any, connection: Any) -> tuple[str, tuple[Any, ...]]:
        return "%s", (self,)


def prepared(build: "Callable[Arguments, models.QuerySet[Any, Row]]") -> Callable[Arguments, list[Row]]:
    """Turn a function that makes a queryset into one that gives its rows, and compiles it only once.

    `build` gets blanks, so it may only hand its arguments to lookups, and must not read the clock. They are
    positional: of a type in `FIELDS`, or lists of those for `pk__in`. Rows are records or `values_list`'s.
    """

    @lru_cache(maxsize=64)
    def compile_for(shape: tuple[Any, ...]) -> tuple[Any, ...]:
        places = count()
        queryset: Any = build(*(_blanks(each, places) for each in shape))  # type: ignore[call-arg]
        compiler = queryset.query.get_compiler(DEFAULT_DB_ALIAS)
        sql, parameters = compiler.as_sql()
        converters = compiler.get_converters([column for column, *_ in compiler.select])
        return compiler, sql, parameters, converters, None if queryset.query.values_select else queryset.model

    @wraps(build)
    def run(*arguments: Any) -> list[Any]:
        if [] in arguments:  # nothing is in an empty list
            return []
        shape: Any = tuple(
            tuple(map(type, each)) if isinstance(each, list) else type(each) for each in arguments
        )
        values = [value for each in arguments for value in (each if isinstance(each, list) else [each])]
        compiler, sql, parameters, converters, model = compile_for(shape)
        database = connections[DEFAULT_DB_ALIAS]
        filled = [
            each.output_field.get_db_prep_value(values[each.place], database)
            if isinstance(each, _Blank)
            else each
            for each in parameters
        ]
        with database.cursor() as cursor:
            cursor.execute(sql, filled)
            rows = cursor.fetchall()
        if converters:
            rows = map(tuple, compiler.apply_converters(rows, converters))
        return [model.from_db(DEFAULT_DB_ALIAS, (), row) for row in rows] if model else list(rows)

    return run  # type: ignore[return-value]


def _blanks(kind: Any, places: Iterator[int]) -> Any:
    return [_blanks(each, places) for each in kind] if isinstance(kind, tuple) else _Blank(next(places), kind)
