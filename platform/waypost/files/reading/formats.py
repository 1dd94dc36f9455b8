"""A file's format is told from its content, since names lie."""

import re
from collections.abc import Iterator
from dataclasses import replace

import chardet

from waypost.errors import Refusal
from waypost.files import limits
from waypost.files.options import Options
from waypost.files.reading import workbooks
from waypost.files.reading.archives import Member
from waypost.files.reading.delimited import read_delimited
from waypost.files.reading.documents import read_json, read_kml
from waypost.files.reading.grids import Grid, Recognise

TABLE_SUFFIXES = (
    ".csv",
    ".tsv",
    ".xlsx",
    ".xlsm",
    ".xlsb",
    ".xls",
    ".ods",
    ".json",
    ".jsonl",
    ".geojson",
    ".kml",
)
TEXT_SUFFIXES = (".txt", ".tab", ".dat", "")
"""In an archive, these may be tables or may be a README."""

ENCODINGS = (
    *("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "mac_roman"),
    *(f"cp{page}" for page in (*range(1250, 1258), 874, 932, 949)),
    *("gb18030", "big5"),
)
"""Those that spreadsheets save in. A few accents would fit many of the rarer ones just as well."""

XML = re.compile(rb"\s*<(\?xml|!|kml|html|\w+:kml)", re.IGNORECASE)
JSON = re.compile(rb'\s*(//.*\s*|```json\s*)?(\{\s*["}]|\[\s*[\[\]{"\d])')


def read_grid(member: Member, options: Options, recognise: Recognise, *, streaming: bool = False) -> Grid:
    if member.head.startswith(workbooks.MAGIC):
        return workbooks.read_workbook(member.read(limits.DOCUMENT_BYTES), options.sheet, recognise)
    start = member.head.replace(b"\0", b"").lstrip(b"\xef\xbb\xbf\xff\xfe")
    if XML.match(start):
        return read_kml(member.read(limits.DOCUMENT_BYTES))
    is_json = JSON.match(start)
    notes: list[str] = []
    if streaming and not is_json and b"\0" not in member.head:  # UTF-16 cannot be cut at a newline byte
        saved = member.blocks()
    else:
        saved = iter([member.read(limits.DOCUMENT_BYTES if is_json else limits.TABLE_BYTES)])
    blocks = _in_utf8(saved if is_json else map(limits.check_lines, saved), options, notes)
    content = next(blocks, b"")
    if b"\0" in content and not re.search(rb"[\1-\10]", content):
        line = content.count(b"\n", 0, content.index(b"\0")) + 1
        raise Refusal(f"Line {line} holds a NUL character. Remove it, or name the file's encoding.")
    if content.startswith(b"%PDF") or b"\0" in content:
        raise Refusal("It is not a table. Waypost reads CSV, TSV, XLSX, XLS, ODS, JSON, GeoJSON and KML.")
    grid = read_json(content) if is_json else read_delimited(content, recognise, blocks)
    notes += grid.notes
    return replace(grid, notes=notes)


def _in_utf8(blocks: Iterator[bytes], options: Options, notes: list[str]) -> Iterator[bytes]:
    encoding = options.encoding
    for block in blocks:
        named = encoding or _detect(block)
        try:
            content = (
                block
                if named == "ascii" and not encoding
                else block.decode(named).removeprefix("\ufeff").encode()
            )
        except LookupError:
            raise Refusal(f"“{named}” is not an encoding. Write it like utf-8 or cp1252.") from None
        except UnicodeError as error:
            raise Refusal(
                f"It is not a table in {named}: {error}. If it is one, name its encoding."
            ) from None
        if not (encoding or named.startswith(("ascii", "utf"))):
            encoding = named
            notes.append(_describe_guess(named, content))
        yield content


def _detect(saved: bytes) -> str:
    found = chardet.detect(saved, max_bytes=len(saved) or 1, include_encodings=ENCODINGS, compat_names=False)
    return found["encoding"] or "utf-8"


def _describe_guess(encoding: str, utf8: bytes) -> str:
    """A wrong guess shows in the file's words, so some are quoted."""
    words = re.findall(r'[^\s,;|"]+', utf8[:100_000].decode(errors="ignore"))
    unusual = list(dict.fromkeys(word[:30] for word in words if not word.isascii()))[:3]
    examples = f", as in {', '.join(f'“{word}”' for word in unusual)}" if unusual else ""
    return f"Read the text as {encoding}{examples}. If letters look wrong, name the encoding."
