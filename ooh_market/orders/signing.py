"""Sending a proposal, and the client's answer. A signature books exactly what was sent, or nothing."""

from datetime import date, timedelta
from hashlib import sha256
from io import BytesIO
from typing import IO

from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from django.db import transaction
from django.db.models.fields.files import FieldFile
from django.http import FileResponse
from django.utils import timezone
from django.utils.text import slugify

from ooh_market.contracts import holds, plans, proposals
from ooh_market.contracts.floors import floored, waived
from ooh_market.contracts.history import lines_of, lock, record
from ooh_market.contracts.models import Contract, ContractEvent
from ooh_market.contracts.negotiation import LONGEST_REQUEST, OPEN
from ooh_market.contracts.totals import total_up
from ooh_market.contracts.versions import check_version, version_of
from ooh_market.orders.models import LossReason, Proposal, SignedOrder
from waypost.accounts.models import User
from waypost.core import mail
from waypost.core.models import Installation
from waypost.core.pictures import inspect_picture
from waypost.errors import Conflict, Refusal

FOLLOW_UP_AFTER = timedelta(days=3)
MOST_MEGABYTES = 25
CHANGED = "This proposal has changed since it was sent. Ask us to send it again."


@floored("Sending the proposal", is_offer=True)
def send(contract: Contract, *, by: User | None, to: str = "", version: str | None = None) -> str:
    """Offer it as it stands, and give its link. Whoever has the link can then book it."""
    lock(contract, *OPEN)
    lines = plans.current_lines(contract)
    check_version(contract, lines, version)
    proposal = Proposal.objects.filter(contract=contract).first() or Proposal(contract=contract)
    if not proposal.pk and contract.share_token:  # that link was given out only to be read
        Contract.objects.filter(pk=contract.pk).update(share_token="")
    if (version := version_of(contract, lines)) != proposal.version:
        proposal.version, proposal.revision, proposal.document = version, proposal.revision + 1, ""
    totals = total_up(lines, contract.tax_percent)
    proposal.value = totals.total - totals.tax + sum(totals.recurring.values())
    proposal.sent_at, proposal.next_step = timezone.now(), "Ask for an answer"
    proposal.next_step_on = Installation.current().today() + FOLLOW_UP_AFTER
    proposal.changes_asked = proposal.loss_reason = proposal.loss_note = ""
    proposal.save()
    return proposals.share(contract, by=by, to=to, use="read and accept")


def is_current(proposal: Proposal) -> bool:
    return proposal.version == version_of(proposal.contract, plans.current_lines(proposal.contract))


def document_of(proposal: Proposal) -> FieldFile:
    """The one PDF of the version that was sent. It takes seconds to make, so call this outside a lock."""
    if not proposal.document:
        content = proposals.proposal_pdf(proposal.contract, to_sign=True)
        same = Proposal.objects.filter(pk=proposal.pk, revision=proposal.revision)
        proposal.contract.refresh_from_db()
        if not (is_current(proposal) and same.exists()):
            raise Conflict(CHANGED)
        same.filter(document="").update(document=_store(content, "pdf"))
        proposal.refresh_from_db(fields=["document"])
    return proposal.document


def sign(
    contract: Contract,
    revision: int,
    *,
    signer: str,
    email: str,
    position: str = "",
    po: str = "",
    address: str = "",
) -> SignedOrder:
    """Book it, on the word of whoever has its link."""
    with (document := document_of(_awaiting_answer(contract, revision))).open() as file:
        fingerprint = sha256(file.read()).hexdigest()
    with transaction.atomic():
        lock(contract)
        proposal = _awaiting_answer(contract, revision)
        if obstacle := why_not_signable(proposal):
            raise Conflict(obstacle)
        contract.po = po or contract.po
        contract.save(update_fields=["po"])
        with waived():  # this version passed the floors when it was sent, and that offer stands
            holds.accept(contract, by=None, version=proposal.version, advertiser_agreed=True)
        order = contract.signed_orders.create(
            signer=signer,
            position=position,
            email=email,
            address=address,
            document=document.name,
            sha256=fingerprint,
            version=proposal.version,
        )
        ContractEvent.objects.create(contract=contract, text=f"Order signed by {order}.")
        mail.send([email], "ooh_market/orders/mail/signed.txt", order=order, link=proposals.link(contract))
    return order


def why_not_signable(proposal: Proposal) -> str:
    """In words for the client."""
    contract = proposal.contract
    lines = plans.current_lines(contract)
    if proposal.version != version_of(contract, lines):
        return CHANGED
    if not contract.advertiser.is_approved:
        return f"We have yet to approve {contract.advertiser}. It can be accepted once we have."
    if any(line.price is None for line in lines):
        return "Some of its prices are still on request. It can be accepted once we have sent them."
    if any(line.start < line.face.today() for line in lines):
        return "Its first day has passed. Ask us for new dates."
    if contract.is_held:
        return ""
    if gone := plans.lines_gone(lines):
        return f"{plans.not_free(gone)} Ask us for others."
    broken = zip(lines, plans.broken_rules(contract, lines), strict=True)
    return next((f"{line.face}: {rule} Ask us for new dates." for line, rule in broken if rule), "")


@transaction.atomic
def ask_for_changes(contract: Contract, revision: int, message: str) -> None:
    """Any hold stays, and the proposal can still be signed as it is."""
    lock(contract)
    proposal = _awaiting_answer(contract, revision)
    proposal.changes_asked = f"{proposal.changes_asked}\n{message}".strip()[-LONGEST_REQUEST:]
    proposal.next_step, proposal.next_step_on = "Make the changes asked for", Installation.current().today()
    proposal.save()
    record(contract, "Changes to the proposal asked for", message, by=None)


@transaction.atomic
def decline(contract: Contract, revision: int, reason: str, note: str = "") -> None:
    lock(contract)
    _close(_awaiting_answer(contract, revision), reason, note)
    record(contract, "Proposal declined", f"{LossReason(reason).label}. {note}", by=None)


@transaction.atomic
def mark_lost(contract: Contract, reason: str, note: str = "", *, by: User | None) -> None:
    """Its faces are freed. The client is not told, and never reads the reason."""
    lock(contract)
    _close(_open_proposal(contract), reason, note)
    ContractEvent.objects.create(contract=contract, by=by, text="Proposal closed.")


@transaction.atomic
def plan_next_step(contract: Contract, next_step: str, next_step_on: date) -> None:
    lock(contract)
    proposal = _open_proposal(contract)
    proposal.next_step, proposal.next_step_on = next_step, next_step_on
    proposal.save()


@transaction.atomic
def attach(
    contract: Contract,
    file: IO[bytes],
    signer: str,
    *,
    by: User | None,
    version: str | None = None,
    po: str = "",
    waive_rules: bool = False,
) -> SignedOrder:
    """Keep an order or amendment that was signed elsewhere, and book the contract if it is not booked yet."""
    content = file.read(MOST_MEGABYTES * 2**20 + 1)
    if len(content) > MOST_MEGABYTES * 2**20:
        raise Refusal(f"The file is over {MOST_MEGABYTES} MB. Scan it at a lower resolution.")
    suffix = _suffix_of(content)
    lock(contract, *OPEN, Contract.Status.BOOKED)
    check_version(contract, plans.current_lines(contract), version)
    contract.po = po or contract.po
    contract.save(update_fields=["po"])
    holds.accept(contract, by=by, version=version, advertiser_agreed=True, waive_rules=waive_rules)
    ContractEvent.objects.create(contract=contract, by=by, text=f"Order attached, as signed by {signer}.")
    return contract.signed_orders.create(
        signer=signer,
        document=_store(content, suffix),
        sha256=sha256(content).hexdigest(),
        version=version_of(contract, lines_of(contract)),
        is_attached=True,
        attached_by=by,
    )


def download(document: FieldFile, name: str) -> FileResponse:
    suffix = str(document.name).rpartition(".")[2]
    return FileResponse(document.open(), as_attachment=True, filename=f"{slugify(name).upper()}.{suffix}")


def _open_proposal(contract: Contract) -> Proposal:
    if not (proposal := Proposal.objects.open().filter(contract=contract).first()):
        raise Conflict(f"{contract.reference} is not an open proposal: its status is “{contract.stage}”.")
    proposal.contract = contract
    return proposal


def _awaiting_answer(contract: Contract, revision: int) -> Proposal:
    proposal = _open_proposal(contract)
    if revision != proposal.revision:
        raise Conflict("We have sent a new version since you opened this page. Read it, and answer again.")
    if not contract.share_token:
        raise Conflict("This proposal's link was withdrawn.")
    return proposal


def _close(proposal: Proposal, reason: str, note: str) -> None:
    contract = proposal.contract
    proposal.loss_reason, proposal.loss_note = LossReason(reason), note
    proposal.save()
    contract.status, contract.hold_expires_at = Contract.Status.DECLINED, None
    holds.claim(contract, lines_of(contract))


def _suffix_of(content: bytes) -> str:
    if content.startswith(b"%PDF-"):
        return "pdf"
    if picture := inspect_picture(BytesIO(content)):
        return picture.format
    raise Refusal("A signed order is a PDF, or a JPEG, PNG or WebP picture of one.")


def _store(content: bytes, suffix: str) -> str:
    return default_storage.save(f"orders/{sha256(content).hexdigest()[:32]}.{suffix}", ContentFile(content))
