"""Inserting and updating a frame's rows in bulk."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd
from django.db import DEFAULT_DB_ALIAS, connections, models
from django.db.models.expressions import DatabaseDefault

from waypost.core.sql import insert_values

CHUNK_ROWS = 20_000


def upsert(frame: pd.DataFrame, stored: models.QuerySet[Any], key: list[str]) -> tuple[int, int]:
    """Counts the new and the changed rows. A key column that the frame lacks is taken as empty."""
    model = stored.model
    frame = frame.assign(**{name: _empty(model, name, frame) for name in key if name not in frame})
    for name in key:
        if isinstance(model._meta.get_field(name), models.CharField):
            frame[name] = frame[name].fillna("")
    names = list(frame.columns)
    old = pd.DataFrame(
        stored.order_by().values_list("pk", *names).iterator(CHUNK_ROWS), columns=["pk", *names]
    )
    if old.empty:
        insert(model, frame.sort_values(key))
        return len(frame), 0
    old = old.astype(frame.dtypes.to_dict()).drop_duplicates(key)
    both = frame.merge(old, "left", key, suffixes=("", " stored"))
    is_new = both["pk"].isna()
    insert(model, both.loc[is_new, names].sort_values(key))

    both, others = both[~is_new], [name for name in names if name not in key]
    differs = pd.Series(False, both.index)
    for name in others:
        was = both[f"{name} stored"]
        differs |= both[name].notna() & (both[name] != was).fillna(True).astype(bool)
        both = both.assign(**{name: both[name].where(both[name].notna(), was)})
    if differs.any():
        _update(model, both.loc[differs, others], both.loc[differs, "pk"].astype("int64").tolist())
    return int(is_new.sum()), int(differs.sum())


def insert(model: type[models.Model], frame: pd.DataFrame) -> None:
    """Fields that the frame lacks take their defaults. In key order, an index fills several times faster."""
    fields = [field for field in model._meta.concrete_fields if not field.primary_key]
    for rows in _database_rows(model, fields, frame):
        insert_values(connections[DEFAULT_DB_ALIAS], fields, rows.ravel().tolist())


def _update(model: type[models.Model], frame: pd.DataFrame, ids: list[int]) -> None:
    connection = connections[DEFAULT_DB_ALIAS]
    quote = connection.ops.quote_name
    fields = [f for f in model._meta.concrete_fields if f.name in frame or getattr(f, "auto_now", False)]
    settings = ", ".join(f"{quote(str(field.column))} = %s" for field in fields)
    rows = (row for chunk in _database_rows(model, fields, frame) for row in chunk.tolist())
    with connection.cursor() as cursor:
        cursor.executemany(
            f"UPDATE {quote(model._meta.db_table)} SET {settings} WHERE id = %s",
            [(*row, pk) for row, pk in zip(rows, ids, strict=True)],
        )


def _database_rows(model: type[models.Model], fields: list[Any], frame: pd.DataFrame) -> Iterator[np.ndarray]:
    """Chunks of rows, for which each distinct value is adapted once."""
    connection, blank, columns = connections[DEFAULT_DB_ALIAS], model(), []
    for field in fields:
        absent = np.broadcast_to(-1, len(frame)), pd.Index([])
        codes, distinct = pd.factorize(frame[field.name]) if field.name in frame else absent
        values = distinct.to_pydatetime() if isinstance(distinct, pd.DatetimeIndex) else distinct.tolist()
        default = field.pre_save(blank, True)  # goes last, since a missing value has the code -1
        if isinstance(default, DatabaseDefault):
            default = field.db_default
        adapted = [field.get_db_prep_save(value, connection) for value in (*values, default)]
        columns.append((np.array(adapted, object), codes))
    for start in range(0, len(frame), CHUNK_ROWS):
        yield np.column_stack([values[codes[start : start + CHUNK_ROWS]] for values, codes in columns])


def _empty(model: type[models.Model], name: str, frame: pd.DataFrame) -> pd.Series:
    is_text = isinstance(model._meta.get_field(name), models.CharField)
    return pd.Series(pd.NA, frame.index, "string" if is_text else "Int64")
