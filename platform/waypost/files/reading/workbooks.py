"""XLSX, XLS and ODS."""

import io
import pickle
import subprocess
import sys
import zipfile
from pathlib import Path
from typing import Any

from waypost.errors import Refusal
from waypost.files import limits
from waypost.files.reading.archives import ZIP
from waypost.files.reading.grids import HEAD_ROWS, Grid, Recognise

MAGIC = (ZIP, b"\xd0\xcf\x11\xe0")
ADVICE = "Delete any cells far outside the table, or save it as CSV."
READER = Path(__file__).with_name("workbook_process.py")


def read_workbook(content: bytes, wanted: str, recognise: Recognise) -> Grid:
    """The sheet with that name, or else the one whose header fits best."""
    names, sheets = _read_apart(content, wanted)
    if wanted and not sheets:
        raise Refusal(f"It has no sheet “{wanted}”. Its sheets are: {', '.join(names)}.")

    def merit(name: str) -> int:
        return max(recognise(list(map(str, row))) for row in sheets[name][:HEAD_ROWS])

    grid = Grid(sheets=names)
    if filled := [name for name, rows in sheets.items() if rows]:
        chosen = max(filled, key=merit)
        if others := ", ".join(f"“{name}”" for name in filled if name != chosen):
            grid.notes.append(f"Read the sheet “{chosen}”, and not {others}. Name a sheet to read another.")
        grid.rows = ([grid.text(cell) for cell in row] for row in sheets[chosen])
    return grid


def _read_apart(content: bytes, wanted: str) -> tuple[list[str], dict[str, list[list[Any]]]]:
    allowance = min(limits.WORKBOOK_MEMORY + _memory_for_cells(content), limits.MOST_WORKBOOK_MEMORY)
    request = pickle.dumps((content, wanted, allowance))
    reader = subprocess.run([sys.executable, "-P", READER], input=request, capture_output=True, check=False)
    if reader.returncode:
        raise Refusal(
            f"It is damaged, or takes more than {allowance // limits.MEGABYTE:,} MB to open, the limit for a "
            f"workbook of its size. {ADVICE}"
        )
    if isinstance(answer := pickle.loads(reader.stdout), str):
        advice = f" {ADVICE}" if "limit" in answer else ""
        raise Refusal(f"It cannot be opened as a workbook: {answer}.{advice}")
    return answer


def _memory_for_cells(content: bytes) -> int:
    """About twice what an ordinary workbook of this size needs. The binary formats are denser than XML."""
    if not content.startswith(ZIP):
        return 40 * len(content)
    with zipfile.ZipFile(io.BytesIO(content)) as archive:  # `archives` has opened it once already
        entries = archive.infolist()
    if sum(entry.file_size for entry in entries) > limits.TABLE_BYTES:
        raise Refusal(
            f"It unpacks to more than {limits.TABLE_BYTES // limits.MEGABYTE:,} MB. Save it as CSV."
        )
    return sum(entry.file_size * (40 if entry.filename.endswith(".bin") else 8) for entry in entries)
