"""Tables as CSV and XLSX. Users' text never becomes a formula."""

import csv
import io
import json
import re
from collections.abc import Iterable, Iterator, Sequence
from datetime import date, datetime, timedelta
from decimal import Decimal
from itertools import chain, islice
from tempfile import TemporaryFile
from typing import IO, Any

import xlsxwriter
from django.http import FileResponse

from waypost.errors import Refusal
from waypost.files.notation.durations import write_duration

FORMATS = ("csv", "xlsx")
SHEET_ROWS = 1_048_576
CELL_CHARACTERS = 32_767
FORMULA_START = r"'*\s*[=+\-@]"
"""CSV text that starts so gets an apostrophe before it, which an import takes off again."""
_needs_guard = re.compile(rf"{FORMULA_START}|[\t\r]").match

WRITTEN_AS_THEY_ARE = {int, float, type(None)}

Rows = Iterable[Sequence[Any]]


def csv_chunks(columns: Sequence[str], rows: Rows) -> Iterator[str]:
    """The first chunk waits for the first rows, so an export that is refused has written nothing."""
    lines = chain([columns] if columns else [], rows)
    while chunk := list(islice(lines, 2000)):
        text = io.StringIO()
        csv.writer(text).writerows([_csv_cell(value) for value in row] for row in chunk)
        yield text.getvalue()


def write_table(file: IO[bytes], file_format: str, columns: Sequence[str], rows: Rows) -> None:
    if file_format == "xlsx":
        _write_workbook(file, columns, rows)
    else:
        file.write(b"\xef\xbb\xbf")  # without the mark, Excel does not take it for UTF-8
        file.writelines(chunk.encode() for chunk in csv_chunks(columns, rows))


def download(name: str, file_format: str, columns: Sequence[str], rows: Rows) -> FileResponse:
    """A response that saves the table as `name.csv` or `name.xlsx`."""
    if file_format not in FORMATS:
        raise Refusal(f"Tables are written as {' or '.join(FORMATS)}.")
    file = TemporaryFile()  # noqa: SIM115 (the response closes it)
    write_table(file, file_format, columns, rows)
    file.seek(0)
    return FileResponse(file, as_attachment=True, filename=f"{name}.{file_format}")


def _write_workbook(file: IO[bytes], columns: Sequence[str], rows: Rows) -> None:
    with xlsxwriter.Workbook(file, {"constant_memory": True, "nan_inf_to_errors": True}) as workbook:
        sheet = workbook.add_worksheet()
        bold, day = workbook.add_format({"bold": True}), workbook.add_format({"num_format": "yyyy-mm-dd"})
        sheet.freeze_panes(1, 0)
        sheet.set_column(0, len(columns) - 1, 18)
        for number, row in enumerate(chain([columns], rows)):
            if number == SHEET_ROWS:
                raise Refusal(f"A sheet holds {SHEET_ROWS:,} rows. Export fewer, or export CSV.")
            for place, value in enumerate(map(_plain, row)):
                if isinstance(value, date):
                    sheet.write_datetime(number, place, value, day)
                elif isinstance(value, int | float | Decimal):
                    sheet.write_number(number, place, value)
                elif len(value) > CELL_CHARACTERS:
                    raise Refusal(f"Row {number + 1} has more text than a sheet's cell holds. Export CSV.")
                elif value:
                    sheet.write_string(number, place, value, None if number else bold)


def _csv_cell(value: Any) -> Any:
    kind = type(value)
    if kind in WRITTEN_AS_THEY_ARE:  # most cells of a long export, for which matching takes half the time
        return value
    plain = value if kind is str else _plain(value)
    return f"'{plain}" if isinstance(plain, str) and _needs_guard(plain) else plain


def _plain(value: Any) -> str | int | float | Decimal | date:
    match value:
        case datetime():
            return value.isoformat()  # as text in a sheet too, which has no place for the offset
        case str():
            return value
        case None:
            return ""
        case bool():
            return "yes" if value else "no"
        case int() | float() | Decimal() | date():
            return value
        case timedelta():
            return write_duration(value)
        case list() if all(isinstance(each, str) for each in value):
            return "; ".join(value)
        case list() | dict():
            return json.dumps(value, ensure_ascii=False, default=str) if value else ""
    return _plain(value.item()) if hasattr(value, "item") else str(value)  # numpy's scalars
