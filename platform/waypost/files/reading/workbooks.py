"""XLSX, XLS and ODS."""

import io
import re
import zipfile
from typing import Any

from python_calamine import (
    CalamineError,
    CalamineSheet,
    CalamineWorkbook,
    CellError,
    SheetTypeEnum,
    SheetVisibleEnum,
    load_workbook,
)
from xlsxwriter.utility import xl_cell_to_rowcol

from waypost.errors import Refusal
from waypost.files import limits
from waypost.files.cells import fold
from waypost.files.reading.archives import ZIP
from waypost.files.reading.grids import HEAD_ROWS, Grid, Recognise

MAGIC = (ZIP, b"\xd0\xcf\x11\xe0")
FILLED_CELL = re.compile(rb"""<(?:\w+:)?c\b[^>]*?\br=["']([A-Z]{1,3})(\d+)["'][^>]*(?<!/)>""")


def read_workbook(content: bytes, wanted: str, recognise: Recognise) -> Grid:
    """The sheet with that name, or else the one whose header fits best."""
    try:
        if content.startswith(ZIP):
            _check_extent(content)
        return _read(load_workbook(io.BytesIO(content)), wanted, recognise)
    except (CalamineError, zipfile.BadZipFile) as error:
        raise Refusal(f"It cannot be opened as a workbook: {error}.") from None


def _read(workbook: CalamineWorkbook, wanted: str, recognise: Recognise) -> Grid:
    listed = [each for each in workbook.sheets_metadata if each.typ == SheetTypeEnum.WorkSheet]
    grid = Grid(sheets=[each.name for each in listed])
    visible = [each.name for each in listed if each.visible == SheetVisibleEnum.Visible]
    names = [name for name in grid.sheets if fold(name) == fold(wanted)] if wanted else visible
    if not names:
        raise Refusal(f"It has no sheet “{wanted}”. Its sheets are: {', '.join(grid.sheets)}.")

    def merit(sheet: CalamineSheet) -> int:
        return max((recognise(list(map(str, row))) for row in sheet.to_python(nrows=HEAD_ROWS)), default=0)

    sheets = (workbook.get_sheet_by_name(name, load_merged_cells=True) for name in names)
    if filled := [sheet for sheet in sheets if sheet.height]:
        chosen = max(filled, key=merit)
        if others := ", ".join(f"“{sheet.name}”" for sheet in filled if sheet is not chosen):
            grid.notes.append(
                f"Read the sheet “{chosen.name}”, and not {others}. Name a sheet to read another."
            )
        grid.rows = (
            [grid.text(each.value if isinstance(each, CellError) else each) for each in row]
            for row in _unmerged(chosen)
        )
    return grid


def _unmerged(sheet: CalamineSheet) -> list[list[Any]]:
    """A cell that is merged downwards holds for each of its rows."""
    rows: list[list[Any]] = sheet.to_python(skip_empty_area=False, preserve_errors=True)
    for (top, left), (bottom, right) in sheet.merged_cell_ranges or []:
        if left == right and left < len(rows[0]):
            for row in rows[top + 1 : bottom + 1]:
                row[left] = rows[top][left]
    return rows


def _check_extent(content: bytes) -> None:
    """A sheet is loaded as a full rectangle, so two cells far apart could take all memory."""
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        if sum(entry.file_size for entry in archive.infolist()) > limits.TABLE_BYTES:
            raise Refusal(
                f"It unpacks to more than {limits.TABLE_BYTES // limits.MEGABYTE:,} MB. Save it as CSV."
            )
        for name in archive.namelist():
            if "worksheets/" in name and (cells := FILLED_CELL.findall(archive.read(name))):
                letters = max({column for column, _ in cells}, key=lambda column: (len(column), column))
                corner = f"{letters.decode()}{max(int(row) for _, row in cells)}"
                row, column = xl_cell_to_rowcol(corner)
                if (row + 1) * (column + 1) > limits.SHEET_CELLS:
                    raise Refusal(
                        f"A sheet reaches {corner}, over the limit of {limits.SHEET_CELLS:,} cells."
                    )
