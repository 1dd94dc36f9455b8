"""How much one import may hold. docs/files.md states these."""

from waypost.errors import Refusal

MEGABYTE = 2**20

FILE_BYTES = 2048 * MEGABYTE
UNPACKED_BYTES = 8192 * MEGABYTE
PACKING_RATIO = 200
ALWAYS_UNPACKED_BYTES = 64 * MEGABYTE  # below this, any ratio will do
ARCHIVE_DEPTH = 4
ARCHIVE_MEMBERS = 100_000

TABLE_BYTES = 1024 * MEGABYTE
DOCUMENT_BYTES = 256 * MEGABYTE  # JSON, KML and workbooks, which are held whole
DOCUMENT_DEPTH = 32
ROWS = 20_000_000
COLUMNS = 1000
LINE_BYTES = MEGABYTE
CELLS = 200_000_000
WORKBOOK_MEMORY = 128 * MEGABYTE  # and more in proportion to its size
MOST_WORKBOOK_MEMORY = 4096 * MEGABYTE

PICTURE_BYTES = 25 * MEGABYTE


def check_lines(content: bytes) -> bytes:
    """Goes before decoding and splitting, which take many times a line's size."""
    for start in range(0, len(content) - LINE_BYTES, LINE_BYTES):  # a long line spans a whole stretch
        if all(content.find(end, start, start + LINE_BYTES) < 0 for end in (b"\n", b"\r")):
            raise Refusal(f"It has a line over the limit of {LINE_BYTES // MEGABYTE} MB.")
    return content


def check_file_size(name: str, size: int) -> None:
    if size > FILE_BYTES:
        raise Refusal(f"{name} is over the limit of {FILE_BYTES // MEGABYTE:,} MB a file.")
