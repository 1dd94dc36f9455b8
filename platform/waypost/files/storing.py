"""The two usual ways to store a batch. Both update by key, and blank nothing that the file lacks."""

from collections.abc import Callable, Collection, Mapping, Sequence
from typing import TYPE_CHECKING, Any, TypeVar

from django.core.exceptions import NON_FIELD_ERRORS, ValidationError
from django.db import models
from django.db.models.functions import Upper

from waypost.core.batches import batched
from waypost.errors import Refusal
from waypost.files.cells import fold
from waypost.files.twins import stored_twins

if TYPE_CHECKING:
    from waypost.files.batches import Batch

Record = TypeVar("Record", bound=models.Model)
Values = dict[str, Any]


def by_code(
    source: "type[Record] | models.QuerySet[Record]", codes: Collection[str], field: str = "code"
) -> dict[str, Record]:
    """The records with those codes in any letter case, by `fold`ed code."""
    records: Any = source if isinstance(source, models.QuerySet) else source._default_manager.all()
    wanted = {fold(code) for code in codes}
    if all(code.isascii() for code in wanted):
        named = records.alias(folded=Upper(field))
        found = [record for chunk in batched(wanted) for record in named.filter(folded__in=chunk)]
    else:  # SQLite knows the case of ASCII letters only
        ids = [pk for pk, code in records.values_list("pk", field) if fold(code) in wanted]
        found = list(records.in_bulk(ids).values())
    return {fold(getattr(record, field)): record for record in found}


def save_records(
    batch: "Batch",
    stored: Mapping[Any, Record],
    key: Callable[[Values], Any],
    prepare: Callable[[Record, Values], None] | None = None,
) -> list[Record]:
    """Save each row as a record of the kind's model, and give those that are new or changed.

    `prepare(record, values)` sees the record before the values are set. It may alter them, or reject the row
    with `Refusal` or `ValidationError`. Changes go through `save`, and so into the audit log.
    """
    model: Any = batch.importing.kind.model
    new, changed = [], []
    for row, values in batch.records():
        record = stored.get(key(values)) or model()
        try:
            if prepare:
                prepare(record, values)
            differs = _assign(record, values)
        except Refusal as refusal:
            batch.reject([row], "", str(refusal))
        except ValidationError as error:
            for name, messages in error.update_error_dict({}).items():
                batch.reject([row], "" if name == NON_FIELD_ERRORS else name, " ".join(messages[0].messages))
        else:
            if record.pk is None:
                new.append(record)
            elif differs:
                changed.append(record)
            else:
                batch.count(unchanged=1)
    model._default_manager.bulk_create(new, batch_size=500)
    for record in changed:
        record.save()
    batch.count(new=len(new), changed=len(changed))
    return [*new, *changed]


def stored_by_code(batch: "Batch") -> dict[str, Any]:
    """The records that the batch's codes name, by `fold`ed code. It asks about likely twins."""
    model, codes = batch.importing.kind.model, batch.frame["code"].tolist()
    stored = by_code(model, codes)
    twins = stored_twins(batch, model, [code for code in codes if fold(code) not in stored], codes)
    records = by_code(model, twins.values())
    return stored | {fold(code): records[fold(twin)] for code, twin in twins.items()}


def save_by_code(batch: "Batch", prepare: Callable[[Any, Values], None] | None = None) -> list[Any]:
    """`save_records`, for a kind whose key is `code`."""
    return save_records(batch, stored_by_code(batch), lambda values: fold(values["code"]), prepare)


def save_columns(batch: "Batch", stored: models.QuerySet[Any], key: Sequence[str]) -> None:
    """Save a frame whose columns are fields of the model, without making a record of each row.

    `stored` must hold every row that the batch might match; the narrower, the faster. No signal is sent.
    """
    from waypost.files.bulk import upsert

    new, changed = upsert(batch.frame, stored, list(key))
    batch.count(new=new, changed=changed, unchanged=len(batch.frame) - new - changed)


def _assign(record: models.Model, values: Values) -> bool:
    if record.pk:
        values.pop("code", None)  # it keeps its first spelling
    if "notes" in values:
        values["notes"] = getattr(record, "notes") | values["notes"]  # noqa: B009
    differing = {name: value for name, value in values.items() if getattr(record, name, None) != value}
    for name, value in differing.items():
        setattr(record, name, value)
    return bool(differing)
