"""Sending in artwork, and the operator's answer."""

from collections.abc import Sequence
from pathlib import PurePath

from django.core.files import File
from django.db import transaction

from billboards.creatives import library
from billboards.creatives.fit import misfit
from billboards.creatives.media import Media, inspect
from billboards.creatives.models import Creative
from billboards.crews.orders import order_new_copy
from ooh_market.advertisers.models import Purpose
from ooh_market.artwork.models import LIVE, Artwork
from ooh_market.contracts.history import lines_of, lock
from ooh_market.contracts.models import Contract, ContractLine
from waypost.core import mail
from waypost.errors import Conflict, Refusal

Status = Creative.Status
MAX_FILES = 100
REASONS_SHOWN = 4


def open_lines(contract: Contract) -> list[ContractLine]:
    """Those that artwork can still go on."""
    if not (contract.is_booked or contract.is_held):
        return []
    return [
        line for line in lines_of(contract) if line.flight and (not line.end or line.end >= line.face.today())
    ]


def submit_artwork(
    contract: Contract, file: File, *, name: str = "", replaces: Artwork | None = None
) -> Artwork:
    """Check a file against the contract's faces, and put it, awaiting approval, on those that it fits."""
    media = inspect(file)  # before the transaction: decoding a large picture must not hold up other writers
    with transaction.atomic():
        lock(contract)
        if not (lines := open_lines(contract)):
            raise Refusal("Artwork can be sent once faces are held or booked, and until their last day.")
        if contract.artwork.count() >= MAX_FILES:
            raise Refusal(f"A contract takes at most {MAX_FILES} files.")
        _check_fit(media, lines, replaces)
        creative = Creative(
            name=name or PurePath(file.name or "").stem[:200],
            owner=contract.advertiser.owner_key,
            category=contract.advertiser.industry,
        )
        if replaces:
            creative.attributes, creative.profit = replaces.creative.attributes, replaces.creative.profit
        library.store_creative(creative, file, media)
        artwork = Artwork.objects.create(contract=contract, creative=creative, replaces=replaces)
        place_artwork(contract)
        mail.send_to_operator("ooh_market/artwork/mail/submitted.txt", artwork=artwork)
    return artwork


def reuse_artwork(contract: Contract, earlier: Artwork) -> Artwork:
    """Send the file of another of the advertiser's contracts, as for a renewal. It is approved anew."""
    if earlier.contract.advertiser_id != contract.advertiser_id:
        raise Refusal("That artwork is another advertiser's.")
    old = earlier.creative
    with old.file.open() as file:
        artwork = submit_artwork(contract, file, name=old.name)
    library.set_targeting(artwork.creative, old.attributes, old.profit)
    return artwork


@transaction.atomic
def approve(artwork: Artwork, comment: str = "") -> None:
    _review(artwork, Status.APPROVED, comment, was=[Status.PENDING, Status.REJECTED])
    place_artwork(artwork.contract)
    if replaced := artwork.replaces:
        order_new_copy(artwork.creative.flights.all())
    while replaced:  # a replacement may itself have been replaced before anyone looked at it
        library.set_status(replaced.creative, Status.WITHDRAWN)
        replaced = replaced.replaces


@transaction.atomic
def reject(artwork: Artwork, comment: str) -> None:
    if not comment.strip():
        raise Refusal("Say why it is rejected, so that the advertiser can put it right.")
    _review(artwork, Status.REJECTED, comment, was=LIVE)


@transaction.atomic
def withdraw(artwork: Artwork) -> None:
    """It stops playing. Its plays stay on record, and both sides hear of faces left with nothing."""
    contract, creative = artwork.contract, artwork.creative
    lock(contract)
    creative.refresh_from_db()
    carrying = set(creative.flights.all()) if creative.status in LIVE else set()
    library.set_status(creative, Status.WITHDRAWN)
    covered = Creative.objects.filter(flights__in=carrying, status=Status.APPROVED)
    bare = {flight.pk for flight in carrying} - set(covered.values_list("flights", flat=True))
    if lines := [line for line in open_lines(contract) if line.flight_id in bare]:
        template = "ooh_market/artwork/mail/withdrawn.txt"
        mail.send(contract.addresses(Purpose.ARTWORK), template, artwork=artwork, lines=lines)
        mail.send_to_operator(template, for_staff=True, artwork=artwork, lines=lines)


def place_artwork(contract: Contract) -> None:
    """Put the contract's artwork on each face that it fits, also on faces that were added since."""
    lines = open_lines(contract)
    for creative in Creative.objects.filter(artwork__contract=contract, status__in=LIVE):
        fitting = {line.flight_id for line in lines if line.flight_id and not misfit(creative, line.face)}
        if new := fitting - set(creative.flights.values_list("pk", flat=True)):
            creative.flights.add(*new)


def _check_fit(media: Media, lines: Sequence[ContractLine], replaces: Artwork | None) -> None:
    """A new file must fit some face. A replacement must fit every face that the old one is on."""
    if replaces:
        if replaces.contract_id != lines[0].contract_id:
            raise Refusal("The artwork to replace belongs to another contract.")
        carrying = set(replaces.creative.flights.all())
        lines = [line for line in lines if line.flight in carrying] or lines
    problems = {line.face.code: misfit(media, line.face) for line in lines}
    if (any if replaces else all)(problems.values()):
        reasons = [f"{code}: {problem}." for code, problem in problems.items() if problem]
        raise Refusal(" ".join(["The file does not fit.", *reasons[:REASONS_SHOWN]]))


def _review(artwork: Artwork, status: str, comment: str, *, was: Sequence[str]) -> None:
    lock(artwork.contract)
    creative = artwork.creative
    creative.refresh_from_db()
    if creative.status not in was:
        raise Conflict(f"“{creative}” is already {creative.get_status_display().lower()}.")
    library.set_status(creative, status, comment.strip())
    recipients = artwork.contract.addresses(Purpose.ARTWORK)
    mail.send(recipients, "ooh_market/artwork/mail/reviewed.txt", artwork=artwork)
