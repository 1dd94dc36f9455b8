"""The proof of performance as a PDF, and delivery as a table."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from django.template.defaultfilters import floatformat

from ooh_market.fulfilment.figures import Figures, Report
from waypost.core.pdf import Document
from waypost.core.templatetags.waypost import number

DELIVERY_COLUMNS = (
    "contract", "face", "date", "creative", "plays", "seconds", "days_posted", "promised_plays",
    "impressions", "measured_impressions", "estimated_impressions", "grp", "displaced_plays",
)  # fmt: skip


METHOD = (
    "A play counts when the screen reports that it ran its full length. Days are each face's local days. "
    "Measured impressions rest on people counted at the face in the hour; estimated ones, on its forecast or "
    "stated audience. GRP is impressions as a percentage of the face's population."
)


def proof_pdf(report: Report) -> bytes:
    contract, total, days = report.contract, report.total, report.by_day()
    document = Document("Proof of performance")
    document.facts(
        {
            "Advertiser": contract.advertiser,
            "Contract": f"{contract.reference}\n{contract.name}",
            "Period": f"{report.first} to {report.last}",
        }
    )
    header = ["Delivered", "Promised", "Airtime", "Measured impressions", "Estimated impressions", "GRP"]
    layout: dict[str, Any] = {"widths": [2, 1.55, 1.55, 0.95, 1.25, 1.25, 0.75], "numeric": range(1, 7)}
    faces = [_cells(*pair) for pair in report.by_face()]
    document.table(["Face", *header], faces, totals=[_cells("Total", total)], **layout)
    if total.promised_impressions:
        grp = f" and {total.promised_grp:,.1f} GRP" if total.promised_grp else ""
        document.text(
            f"{number(total.impressions)} impressions in all. "
            f"When it was sold, {number(total.promised_impressions)}{grp} were expected for these days."
        )
    for note in report.notes:
        document.text(note)
    document.note(METHOD)
    if creatives := report.by_creative():
        document.heading("By creative")
        document.table(["Creative", *header], [_cells(*pair) for pair in creatives], **layout)
    if days:
        document.heading("By day")
        if total.plays:
            document.bars([f"{day:%m-%d}" for day, _ in days], [figures.plays for _, figures in days])
        document.table(["Day", *header], [_cells(*pair) for pair in days], **layout)
    photographed = [
        each for each in report.postings if each.photo and each.photo.storage.exists(str(each.photo))
    ]
    if photographed:
        document.heading("Posters in place")
    for posting in photographed:
        with posting.photo.open() as photo:
            document.picture(photo, f"{posting.flight.reservation.face}, posted on {posting.posted_on}")
    return document.render()


def delivery_table(report: Report) -> Iterator[tuple[Any, ...]]:
    """A row for each face, day and creative. The day's promise stands on its first row."""
    groups: dict[tuple[str, Any], dict[Any, list[Figures]]] = defaultdict(lambda: defaultdict(list))
    for entry in report.entries:
        groups[entry.line.face.code, entry.day][entry.creative].append(entry.figures)
    for (face, day), by_creative in sorted(groups.items()):
        shared = by_creative.pop(None, [])
        for creative, parts in (by_creative or {None: []}).items():
            each, shared = Figures.sum([*parts, *shared]), []
            counts = each.plays, round(each.seconds, 3), each.days_posted, each.promised_plays
            seen = each.impressions, each.measured, each.estimated, each.grp
            rounded = (None if value is None else round(value, 2) for value in seen)
            yield (
                report.contract.reference,
                face,
                day,
                creative and str(creative),
                *counts,
                *rounded,
                each.displaced_plays,
            )


def _cells(name: object, figures: Figures) -> list[object]:
    return [
        name,
        _units(figures.plays, figures.days_posted) or "0",
        _units(figures.promised_plays, figures.promised_days),
        f"{figures.hours:,.1f} h" if figures.plays else "",
        number(figures.measured, "—"),
        number(figures.estimated, "—"),
        floatformat(figures.grp, "1g") or "—",
    ]


def _units(plays: int, days: int) -> str:
    counts = {"play": plays, "day": days}
    return "\n".join(f"{number(count)} {unit}{'s' * (count != 1)}" for unit, count in counts.items() if count)
