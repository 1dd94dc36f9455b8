"""Business documents as PDF. Typst lays them out by `document.typ`, and shapes and orders any script."""

import json
import re
import subprocess
import sys
from collections.abc import Collection, Iterable, Sequence
from hashlib import sha256
from io import BytesIO
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import IO, Any

from django.http import FileResponse
from PIL import Image, ImageOps

from waypost.core import fonts
from waypost.core.models import Installation

LAYOUT = Path(__file__).with_name("document.typ")
WIDTH_MM = 170
SIGNATURE: dict[str, object] = dict.fromkeys(["Name and position", "Signature", "Date"], "\n" + "_" * 26)
"""The `facts` that someone fills in by hand."""
PICTURE_PIXELS = (1200, 1200)
# In a process of its own: Typst keeps its last ten layouts, at 100 MB for a thousand rows. Never with the
# machine's fonts, so that a document looks the same wherever it is made.
TYPESET = """
import sys, typst
fonts = typst.Fonts(include_system_fonts=False, include_embedded_fonts=False, font_paths=sys.argv[2:])
sys.stdout.buffer.write(typst.compile(sys.argv[1], font_paths=fonts, pdf_tags=False))
"""


class Document:
    """Add parts from top to bottom, then `render`. All text is printed as it is, never read as markup."""

    def __init__(
        self,
        title: str,
        *,
        sender: str | None = None,
        page_label: str = "Page",
        tax_label: str = "Tax number",
    ) -> None:
        """Without a `sender`, the letterhead is the installation's logo, name and address as of now."""
        self.title, self._page_label = title, page_label
        self._installation = installation = Installation.current()
        self._parts: list[dict[str, Any]] = []
        self._pictures: dict[str, bytes] = {}
        logo = None
        if sender is None and installation.logo:
            with installation.logo.storage.open(str(installation.logo)) as file:
                logo = self._fit(file, 50, 16)
        self._add(
            "letterhead", logo=logo, sender=self._text(sender or letterhead_of(installation, tax_label))
        )

    def heading(self, text: str) -> None:
        self._add("heading", text=self._text(text))

    def text(self, text: str) -> None:
        self._add("text", text=self._text(text))

    def note(self, text: str) -> None:
        self._add("note", text=self._text(text))

    def facts(self, facts: dict[str, object]) -> None:
        """Labelled values, side by side."""
        self._add("facts", facts=self._rows(facts.items()))

    def table(
        self,
        header: Sequence[str],
        rows: Iterable[Sequence[object]],
        *,
        widths: Sequence[float] | None = None,
        numeric: Collection[int] = (),
        totals: Iterable[Sequence[object]] = (),
    ) -> None:
        """`widths` are relative, `numeric` columns are set to the right, and `totals` are rows in bold."""
        body, sums = self._rows(rows, len(header)), self._rows(totals, len(header))
        self._add(
            "table",
            header=list(map(self._text, header)),
            rows=body,
            totals=sums,
            longest=[_longest_word(row[column] for row in body + sums) for column in range(len(header))],
            widths=widths or [1] * len(header),
            numeric=list(numeric),
        )

    def bars(self, labels: Sequence[str], values: Sequence[float]) -> None:
        step, highest = len(labels) // 8 + 1, max(values, default=0) or 1
        self._add(
            "bars",
            labels=["" if place % step else self._text(label) for place, label in enumerate(labels)],
            heights=[float(value / highest) for value in values],
            highest=f"{highest:,.0f}",
        )

    def picture(self, file: IO[bytes], caption: str = "", *, height_mm: float = 55) -> None:
        self._add("picture", picture=self._fit(file, WIDTH_MM, height_mm), caption=self._text(caption))

    def gallery(self, pictures: Sequence[tuple[bytes, str]], *, height_mm: float) -> None:
        """JPEGs side by side, with their captions. They go in as they are, so they should be small."""
        named = [(self._keep(content, "jpeg"), self._text(caption)) for content, caption in pictures]
        self._add("gallery", pictures=named, height=height_mm)

    def map(self, ground: bytes, pins: Iterable[tuple[float, float, str, str]], *, width_mm: float) -> None:
        """On a PNG. A pin has its share of the width and height, its text, and its look in `document.typ`."""
        width, height = Image.open(BytesIO(ground)).size
        self._add(
            "map",
            ground=(self._keep(ground, "png"), width_mm, width_mm * height / width),
            pins=[(x, y, self._text(text), look) for x, y, text, look in pins],
        )

    def link(self, text: str, address: str) -> None:
        self._add("link", text=self._text(text), address=address)

    def new_page(self) -> None:
        self._add("page")

    def render(self) -> bytes:
        """The same parts always give the same bytes."""
        given = {
            "title": self._text(self.title),
            "page": self._text(self._page_label),
            "fonts": fonts.families(self._installation),
            "parts": self._parts,
        }
        parts = json.dumps(given, ensure_ascii=False)
        files = {LAYOUT.name: LAYOUT.read_bytes(), "parts.json": parts.encode()}
        with TemporaryDirectory() as folder:
            for name, content in (files | self._pictures | fonts.unpacked_for(parts)).items():
                Path(folder, name).write_bytes(content)
            command = [sys.executable, "-P", "-c", TYPESET, Path(folder, LAYOUT.name), folder, *fonts.FOLDERS]
            return subprocess.run(list(map(str, command)), stdout=subprocess.PIPE, check=True).stdout

    def _add(self, kind: str, **content: Any) -> None:
        self._parts.append({"kind": kind} | content)

    def _text(self, text: object) -> str:
        return fonts.printable(str(text), self._installation)

    def _rows(self, rows: Iterable[Sequence[object]], columns: int = 0) -> list[list[str]]:
        return [[*map(self._text, row), *[""] * (columns - len(row))] for row in rows]

    def _keep(self, content: bytes, kind: str) -> str:
        name = f"{sha256(content).hexdigest()}.{kind}"
        self._pictures[name] = content
        return name

    def _fit(self, file: IO[bytes], width_mm: float, height_mm: float) -> tuple[str, float, float]:
        """Keep a picture, and give its name and size. A phone's photo would add megabytes unless scaled."""
        picture = ImageOps.exif_transpose(Image.open(file))
        picture.thumbnail(PICTURE_PIXELS)
        mode, kind = ("RGBA", "png") if picture.has_transparency_data else ("RGB", "jpeg")
        name, small = f"{len(self._pictures)}.{kind}", BytesIO()
        picture.convert(mode).save(small, kind, quality=85, icc_profile=None)
        self._pictures[name] = small.getvalue()
        scale = min(width_mm / picture.width, height_mm / picture.height)
        return name, picture.width * scale, picture.height * scale


def _longest_word(cells: Iterable[str]) -> str:
    """An amount's own spaces do not break, so it is one word."""
    return max((word for cell in cells for word in re.split("[ \n]", cell)), key=len, default="")


def letterhead_of(installation: Installation, tax_label: str = "Tax number") -> str:
    tax_number = installation.tax_number and f"{tax_label} {installation.tax_number}"
    lines = (installation.legal_name, installation.postal_address, tax_number, installation.contact_email)
    return "\n".join(filter(None, lines))


def pdf_response(content: bytes, name: str) -> FileResponse:
    """A download named `<name>.pdf`."""
    file_name = f"{' '.join(name.replace('/', '-').split())}.pdf"
    return FileResponse(BytesIO(content), as_attachment=True, filename=file_name)
