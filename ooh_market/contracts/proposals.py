"""A plan as a document, and as a link that anyone who is given it can open."""

from itertools import islice
from secrets import token_urlsafe

from django.db import transaction
from django.db.models import prefetch_related_objects
from django.urls import reverse
from django.utils.formats import date_format

from billboards.inventory.models import Face
from billboards.inventory.photos import print_copies
from ooh_market.advertisers.models import Purpose
from ooh_market.contracts.history import lock, record
from ooh_market.contracts.maps import Map
from ooh_market.contracts.models import Contract, ContractLine
from ooh_market.contracts.summaries import summarise
from waypost.accounts.models import User
from waypost.core import mail
from waypost.core.models import Installation
from waypost.core.money import format_money
from waypost.core.pdf import SIGNATURE, WIDTH_MM, Document
from waypost.core.templatetags.waypost import money, number
from waypost.errors import Refusal

MOST_SHEETS, PHOTOS_A_SHEET = 200, 3
LARGE_PIXELS, SMALL_PIXELS = 1000, 500


@transaction.atomic
def share(contract: Contract, *, by: User | None, to: str = "", use: str = "read") -> str:
    """Mail the proposal's link to the advertiser's users and to that address, and give it."""
    lock(contract)
    if not contract.lines.exists():
        raise Refusal("The plan is empty. Add a face first.")
    contract.share_token = contract.share_token or token_urlsafe(24)
    contract.save(update_fields=["share_token"])
    record(contract, "Proposal ready", f"Anyone with its link can {use} it.", by=by, secret=link(contract))
    if to and to.lower() not in contract.addresses(Purpose.BUYER):
        mail.send([to], "ooh_market/contracts/mail/proposal.txt", contract=contract, link=link(contract))
    return link(contract)


@transaction.atomic
def stop_sharing(contract: Contract, *, by: User | None) -> None:
    lock(contract)
    if contract.share_token:
        contract.share_token = ""
        contract.save(update_fields=["share_token"])
        record(contract, "Proposal’s link withdrawn", by=by)


@transaction.atomic
def show_reach(contract: Contract, *, shown: bool, by: User | None) -> None:
    """On all its pages and in its proposal. A fleet may say little about a client's audience."""
    lock(contract)
    if contract.shows_reach != shown:
        contract.shows_reach = shown
        contract.save(update_fields=["shows_reach"])
        record(contract, "Reach shown" if shown else "Reach left out", by=by)


def link(contract: Contract) -> str:
    return contract.share_token and mail.absolute_url(reverse("portal:proposal", args=[contract.share_token]))


def proposal_pdf(contract: Contract, *, to_sign: bool = False) -> bytes:
    """One that is `to_sign` is kept for good, so it says nothing that a day or a hold would outdate."""
    summary = summarise(contract)
    totals, today = summary.totals, date_format(Installation.current().today())
    faces = list(dict.fromkeys(line.face for line in summary.lines))
    numbers = {face: str(number) for number, face in enumerate(faces, 1)}
    document = Document(f"{'Contract' if contract.is_booked else 'Proposal'} {contract.reference}")
    facts: dict[str, object] = {"For": f"{contract.advertiser}\n{contract.advertiser.postal_address}"}
    facts |= {"Agency": f"{contract.agency}\n{contract.agency.postal_address}"} if contract.agency else {}
    facts |= {"PO number": contract.po} if contract.po else {}
    facts |= {"Issued": today} if to_sign else {"Status": f"{contract.stage}\nas of {today}"}
    document.facts(facts | {"Impressions": number(totals.impressions), "CPM": money(totals.cpm, "unknown")})
    document.heading(contract.name or "Faces")
    chart = _add_map(document, contract, numbers)
    recurring = [(f"Per {period}, before tax", amount) for period, amount in totals.recurring.items()]
    sums = [*totals.breakdown, ("Total", totals.total), *recurring]
    document.table(
        ["No.", "Face", "Dates", "Impressions", "Production", "Price"],
        ([numbers[line.face], *_row(line)] for line in summary.lines),
        widths=[0.9, 5, 3.4, 2.2, 2.4, 2.6],
        numeric=[3, 4, 5],
        totals=[["", label, "", "", "", format_money(amount)] for label, amount in sums],
    )
    gone = [] if to_sign else [f"{line.face} is no longer free for its dates." for line in summary.gone]
    for note in [*gone, *summary.notes, *([] if to_sign else [contract.assurance])]:
        document.note(note)
    _add_terms(document, contract, to_sign=to_sign)
    if len(faces) > MOST_SHEETS:
        document.note(f"The sheets that follow are those of the first {MOST_SHEETS} faces.")
    _add_sheets(document, summary.lines, dict(islice(numbers.items(), MOST_SHEETS)), chart)
    return document.render()


def _add_map(document: Document, contract: Contract, numbers: dict[Face, str]) -> Map | None:
    if not (mapped := {face: point for face in numbers if (point := _position(face))}):
        return None
    chart = Map(list(mapped.values()))
    theirs = (chart.pin(place[1:], "", "place") for brief in contract.briefs.all() for place in brief.points)
    places = [pin for pin in theirs if 0 < pin[0] < 1 and 0 < pin[1] < 1]
    pins = [chart.pin(point, numbers[face], "numbered") for face, point in mapped.items()]
    document.map(chart.ground, [*chart.names, *places, *pins], width_mm=WIDTH_MM)
    document.note(
        "North is up. Grey dots are our other faces" + (", and diamonds your places." if places else ".")
    )
    return chart


def _add_terms(document: Document, contract: Contract, *, to_sign: bool) -> None:
    document.heading("Terms")
    document.text(" ".join(contract.terms_in_words))
    for paragraph in filter(str.strip, contract.wording.splitlines()):
        document.note(paragraph)
    if to_sign:
        document.text(f"Accept this order for {contract.buyer} at its link, or sign here and send it back.")
        document.facts(SIGNATURE)


def _add_sheets(
    document: Document, lines: list[ContractLine], numbers: dict[Face, str], chart: Map | None
) -> None:
    prefetch_related_objects(list(numbers), "photos")
    photos = {face: _photos(face)[:PHOTOS_A_SHEET] for face in numbers}
    copies = print_copies((name for each in photos.values() for name, _ in each[1:]), SMALL_PIXELS)
    copies |= print_copies((each[0][0] for each in photos.values() if each), LARGE_PIXELS)
    for face, sheet in numbers.items():
        document.new_page()
        document.heading(f"{sheet}. {face}")
        if shown := [(copies[name], caption) for name, caption in photos[face] if name in copies]:
            document.gallery(shown[:1], height_mm=68 if shown[1:] else 100)
        if shown[1:]:
            document.gallery(shown[1:], height_mm=38)
        document.facts(_particulars(face))
        rows = (_row(line)[1:] for line in lines if line.face == face)
        document.table(["Dates", "Impressions", "Production", "Price"], rows, numeric=[1, 2, 3])
        if chart and (point := _position(face)):
            pins = [*([] if shown else chart.names), chart.pin(point, sheet, "numbered")]
            document.map(chart.ground, pins, width_mm=85 if shown else WIDTH_MM)
            north, east = point
            address = f"https://www.openstreetmap.org/?mlat={north}&mlon={east}#map=17/{north}/{east}"
            document.link(f"{north:.5f}, {east:.5f}: open on a street map", address)


def _photos(face: Face) -> list[tuple[str, str]]:
    further = [(each.photo.name, each.caption) for each in face.photos.all()]
    return [(name, caption) for name, caption in [(face.photo.name, ""), *further] if name]


def _position(face: Face) -> tuple[float, float] | None:
    return None if face.latitude is None or face.longitude is None else (face.latitude, face.longitude)


def _particulars(face: Face) -> dict[str, object]:
    particulars = {
        "Format": "Digital screen" if face.is_digital else "Static face",
        "Area": face.area,
        "Size": face.size,
        "Facing": face.facing,
        "Loop": f"{face.slots} slots of {face.spot_seconds} s" if face.is_digital else "",
        "Notice": f"{face.lead_days} days" if face.lead_days > 1 else "",
    }
    return {name: value for name, value in particulars.items() if value}


def _row(line: ContractLine) -> list[str]:
    end = date_format(line.end) if line.end else "further notice"
    return [
        f"{line.face}\n{', '.join(filter(None, [line.face.area, line.face.size, line.share]))}",
        f"{date_format(line.start)} to\n{end}",
        number(line.impressions),
        format_money(line.production_charge),
        line.basis.label,
    ]
