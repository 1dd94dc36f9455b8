"""CSV, TSV and their relatives."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import chain, islice

from waypost.errors import Refusal
from waypost.files import limits
from waypost.files.reading.grids import HEAD_ROWS, Grid, Recognise

SEPARATORS = "\t;|, "  # in order of preference: a comma may be a decimal one
SAMPLE_BYTES = 100_000


def read_delimited(content: bytes, recognise: Recognise, more: Iterable[bytes] = ()) -> Grid:
    """`content` is UTF-8. So is `more`, whose blocks of whole lines are read only as their rows are."""
    if content.count(b"\n") > limits.ROWS + HEAD_ROWS:
        raise Refusal(f"It is over the limit of {limits.ROWS:,} rows a table. Split it.")
    separator = _separator(content[:SAMPLE_BYTES].decode(errors="ignore"), recognise)
    return Grid(
        _rows(chain.from_iterable(_lines(each, separator) for each in chain([content], more)), separator)
    )


def _lines(content: bytes, separator: str) -> Iterator[str]:
    if separator != " " and b'" ' in content:
        # Padding after a closing quote would fail the strict reading that catches stray quotes.
        content = re.sub(rb'(?<=[^"]") +(?=[%b\r\n]|\Z)' % separator.encode(), b"", content)
    return io.TextIOWrapper(io.BytesIO(content), "utf-8", newline="")


def _rows(lines: Iterable[str], separator: str) -> Iterator[list[str]]:
    reader, last_good = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True), 0
    try:
        for row in reader:
            yield row
            last_good = reader.line_num
    except csv.Error as error:
        raise Refusal(
            f"Line {last_good + 1} has a quotation mark that is not closed, or an overlong cell ({error}). "
            'Inside a quoted cell, write a quotation mark as "".'
        ) from None


def _separator(sample: str, recognise: Recognise) -> str:
    if declared := re.match(r'"?sep=([^\r\n"])', sample):  # Excel's own hint
        return declared[1]

    def merit(separator: str) -> tuple[int, int]:
        reader = csv.reader(io.StringIO(sample, newline=""), delimiter=separator, skipinitialspace=True)
        rows = list(islice(filter(None, reader), HEAD_ROWS))
        widths = Counter(len(row) for row in rows if len(row) > 1)
        regular = max(widths.values(), default=0)
        if separator == " " and (regular < len(rows) or any(each in sample for each in "\t;|,")):
            return -1, 0
        return max(map(recognise, rows), default=0), regular if separator != " " else 0

    return max(SEPARATORS, key=merit)
