"""Opens a workbook in a process of its own, with a limit on its memory.

A sheet is loaded whole, as a full rectangle, with a copy of a shared string in each of its cells. So a small
file can ask for gigabytes, and the Rust library that reads it aborts its process when it does not get them.
This module is run as a script, and imports nothing of Waypost, so that it starts quickly.
"""

import io
import pickle
import sys
from typing import Any

from python_calamine import (
    CalamineError,
    CalamineSheet,
    CellError,
    SheetTypeEnum,
    SheetVisibleEnum,
    load_workbook,
)

Rows = list[list[Any]]


def read_sheets(content: bytes, wanted: str, allowance: int) -> tuple[list[str], dict[str, Rows]]:
    """Every sheet's name, and the rows of the wanted one or else of each visible one."""
    workbook = load_workbook(io.BytesIO(content))
    listed = [each for each in workbook.sheets_metadata if each.typ == SheetTypeEnum.WorkSheet]
    visible = [each.name for each in listed if each.visible == SheetVisibleEnum.Visible]
    named = [each.name for each in listed if each.name.upper().split() == wanted.upper().split()]
    sheets = {
        name: _rows(workbook.get_sheet_by_name(name, load_merged_cells=True))
        for name in (named if wanted else visible)
    }
    # A merged cell is one text here, but will be a text for each of its rows in the table.
    texts = (cell for rows in sheets.values() for row in rows for cell in row if type(cell) is str)
    if sum(map(len, texts)) > allowance:
        raise MemoryError
    return [each.name for each in listed], sheets


def _rows(sheet: CalamineSheet) -> Rows:
    """A cell that is merged downwards holds for each of its rows."""
    rows: Rows = sheet.to_python(skip_empty_area=False, preserve_errors=True) if sheet.height else []
    for row in rows:
        row[:] = [cell.value if type(cell) is CellError else cell for cell in row]
    for (top, left), (bottom, right) in sheet.merged_cell_ranges or []:
        if left == right and top < len(rows) and left < len(rows[0]):
            for row in rows[top + 1 : bottom + 1]:
                row[left] = rows[top][left]
    return rows


def main() -> None:
    content, wanted, allowance = pickle.load(sys.stdin.buffer)
    if sys.platform == "linux":  # other systems have no such limit, or do not keep it
        import resource

        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        resource.setrlimit(resource.RLIMIT_DATA, (allowance, allowance))
    try:
        pickle.dump(read_sheets(content, wanted, allowance), sys.stdout.buffer)
    except CalamineError as error:
        pickle.dump(str(error), sys.stdout.buffer)


if __name__ == "__main__":
    main()
