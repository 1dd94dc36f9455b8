"""Business documents as PDF: a letterhead, headings, text, tables, pictures and page numbers."""

from collections.abc import Collection, Iterable, Sequence
from functools import cache
from io import BytesIO
from typing import IO, Any
from xml.sax.saxutils import escape

from django.http import FileResponse
from font_source_sans_pro import font_files_ttf
from PIL import Image as Picture
from PIL import ImageOps
from reportlab.graphics.charts.barcharts import VerticalBarChart
from reportlab.graphics.shapes import Drawing
from reportlab.lib.colors import HexColor
from reportlab.lib.enums import TA_RIGHT
from reportlab.lib.pagesizes import A4
from reportlab.lib.styles import ParagraphStyle
from reportlab.lib.units import mm
from reportlab.pdfbase.pdfmetrics import registerFont
from reportlab.pdfbase.ttfonts import TTFont
from reportlab.platypus import Flowable, Image, KeepTogether, Paragraph, SimpleDocTemplate, Table

from waypost.core.models import Installation

# Reportlab's own fonts print boxes for Polish and Cyrillic. This one has Latin, Greek and Cyrillic.
REGULAR, BOLD = "SourceSansPro", "SourceSansProSemibold"
INK, MUTED, LINE, BRAND = map(HexColor, ("#16232b", "#55646e", "#dfe5e8", "#0f766e"))
MARGIN, FRAME_PADDING = 18 * mm, 6
WIDTH = A4[0] - 2 * (MARGIN + FRAME_PADDING)
PICTURE_PIXELS = (1200, 1200)

BODY = ParagraphStyle("body", fontName=REGULAR, fontSize=10, leading=13.5, textColor=INK)
TEXT = ParagraphStyle("text", BODY, spaceAfter=6)
NOTE = ParagraphStyle("note", TEXT, fontSize=8.5, leading=11, textColor=MUTED)
STRONG = ParagraphStyle("strong", BODY, fontName=BOLD)
LABEL = ParagraphStyle("label", STRONG, fontSize=8.5, textColor=MUTED)
TITLE = ParagraphStyle("title", STRONG, fontSize=22, leading=27, textColor=BRAND, spaceAfter=10)
HEADING = ParagraphStyle("heading", STRONG, fontSize=13, spaceBefore=12, spaceAfter=6, keepWithNext=True)
FLUSH = [("VALIGN", (0, 0), (-1, -1), "TOP"), ("LEFTPADDING", (0, 0), (0, -1), 0)]


class Document:
    """Add parts from top to bottom, then `render`. All text is printed as it is, never read as markup."""

    def __init__(self, title: str, *, sender: str | None = None) -> None:
        """Without a `sender`, the letterhead is the installation's logo, name and address as of now."""
        _register_fonts()
        self.title = title
        self._parts: list[Flowable] = []
        installation = Installation.current()
        logo: Flowable | str = ""
        if sender is None and installation.logo:
            with installation.logo.storage.open(str(installation.logo)) as file:
                logo = _picture(file, 50 * mm, 16 * mm)
        letterhead = [logo, _paragraph(sender or letterhead_of(installation), _right(BODY))]
        self._parts += [Table([letterhead], WIDTH / 2, style=FLUSH, spaceAfter=12), _paragraph(title, TITLE)]

    def heading(self, text: str) -> None:
        self._parts.append(_paragraph(text, HEADING))

    def text(self, text: str) -> None:
        self._parts.append(_paragraph(text, TEXT))

    def note(self, text: str) -> None:
        self._parts.append(_paragraph(text, NOTE))

    def facts(self, facts: dict[str, object]) -> None:
        """Labelled values, side by side."""
        cells = [[_paragraph(label, LABEL), _paragraph(value, BODY)] for label, value in facts.items()]
        self._parts.append(Table([cells], WIDTH / len(cells), style=FLUSH, spaceAfter=8, splitInRow=1))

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

        def cells(row: Sequence[object], style: ParagraphStyle) -> list[Paragraph]:
            return [
                _paragraph(cell, _right(style) if column in numeric else style)
                for column, cell in enumerate(row)
            ]

        body = [cells(header, LABEL), *(cells(row, BODY) for row in rows)]
        shares = widths or [1] * len(header)
        self._parts.append(
            Table(
                body + [cells(row, STRONG) for row in totals],
                [WIDTH * share / sum(shares) for share in shares],
                style=[*FLUSH, ("LINEBELOW", (0, 0), (-1, len(body) - 1), 0.5, LINE)],
                repeatRows=1,
                splitInRow=1,
                spaceAfter=10,
            )
        )

    def bars(self, labels: Sequence[str], values: Sequence[float]) -> None:
        chart = VerticalBarChart()
        chart.x, chart.y, chart.width, chart.height = 36, 18, WIDTH - 40, 100
        chart.data = [list(values)]
        chart.bars[0].fillColor, chart.bars[0].strokeColor = BRAND, None
        step = len(labels) // 8 + 1
        chart.categoryAxis.categoryNames = [
            "" if place % step else label for place, label in enumerate(labels)
        ]
        chart.categoryAxis.visibleTicks, chart.valueAxis.valueMin = False, 0
        for axis in (chart.categoryAxis, chart.valueAxis):
            axis.labels.fontName, axis.labels.fontSize, axis.strokeColor = REGULAR, 8, LINE
        self._parts.append(Drawing(WIDTH, 130, chart))

    def picture(self, file: IO[bytes], caption: str = "", *, height_mm: float = 55) -> None:
        self._parts.append(KeepTogether([_picture(file, WIDTH, height_mm * mm), _paragraph(caption, NOTE)]))

    def add(self, part: Flowable) -> None:
        """Anything else that reportlab can lay out, at most `WIDTH` points wide."""
        self._parts.append(part)

    def render(self) -> bytes:
        """The same parts always give the same bytes."""
        output = BytesIO()
        margins = dict.fromkeys(("leftMargin", "rightMargin", "topMargin", "bottomMargin"), MARGIN)
        template = SimpleDocTemplate(output, pagesize=A4, title=self.title, invariant=True, **margins)
        template.build(list(self._parts), onFirstPage=self._footer, onLaterPages=self._footer)
        return output.getvalue()

    def _footer(self, canvas: Any, template: SimpleDocTemplate) -> None:
        canvas.setFont(REGULAR, 8)
        canvas.setFillColor(MUTED)
        canvas.drawString(MARGIN + FRAME_PADDING, 10 * mm, self.title)
        canvas.drawRightString(MARGIN + FRAME_PADDING + WIDTH, 10 * mm, f"Page {template.page}")


def letterhead_of(installation: Installation) -> str:
    tax_number = installation.tax_number and f"Tax number {installation.tax_number}"
    lines = (installation.legal_name, installation.postal_address, tax_number, installation.contact_email)
    return "\n".join(filter(None, lines))


def pdf_response(content: bytes, name: str) -> FileResponse:
    """A download named `<name>.pdf`."""
    file_name = f"{' '.join(name.replace('/', '-').split())}.pdf"
    return FileResponse(BytesIO(content), as_attachment=True, filename=file_name)


@cache
def _register_fonts() -> None:
    for name in (REGULAR, BOLD):
        registerFont(TTFont(name, font_files_ttf[name]))


@cache
def _right(style: ParagraphStyle) -> ParagraphStyle:
    return ParagraphStyle(f"{style.name} right", style, alignment=TA_RIGHT)


def _paragraph(text: object, style: ParagraphStyle) -> Paragraph:
    return Paragraph("<br/>".join(escape(str(text)).splitlines()), style)


def _picture(file: IO[bytes], width: float, height: float) -> Image:
    """Scaled down first: a phone's photo would add megabytes to the document."""
    picture = ImageOps.exif_transpose(Picture.open(file))
    picture.thumbnail(PICTURE_PIXELS)
    small = BytesIO()
    if picture.has_transparency_data:
        picture.convert("RGBA").save(small, "PNG")
    else:
        picture.convert("RGB").save(small, "JPEG", quality=85)
    small.seek(0)
    return Image(small, width, height, kind="proportional", hAlign="LEFT")
