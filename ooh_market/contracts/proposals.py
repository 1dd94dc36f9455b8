"""A plan as a document, and as a link that anyone who is given it can open."""

from secrets import token_urlsafe

from django.db import transaction
from django.urls import reverse
from django.utils.formats import date_format

from ooh_market.advertisers.models import Purpose
from ooh_market.contracts.history import lock, record
from ooh_market.contracts.models import Contract, ContractLine
from ooh_market.contracts.summaries import summarise
from waypost.accounts.models import User
from waypost.core import mail
from waypost.core.models import Installation
from waypost.core.money import format_money
from waypost.core.pdf import Document
from waypost.core.templatetags.waypost import money, number
from waypost.errors import Refusal

PHOTOS = 12


@transaction.atomic
def share(contract: Contract, *, by: User | None, to: str = "") -> str:
    """Mail the proposal's link to the advertiser's users and to that address, and give it."""
    lock(contract)
    if not contract.lines.exists():
        raise Refusal("The plan is empty. Add a face first.")
    contract.share_token = contract.share_token or token_urlsafe(24)
    contract.save(update_fields=["share_token"])
    record(contract, "Proposal ready", f"Anyone with this link can read it: {link(contract)}", by=by)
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


def proposal_pdf(contract: Contract) -> bytes:
    summary = summarise(contract)
    totals = summary.totals
    document = Document(f"{'Contract' if contract.is_booked else 'Proposal'} {contract.reference}")
    document.facts(
        {
            "For": f"{contract.advertiser}\n{contract.advertiser.postal_address}",
            "Status": f"{contract.stage}\nas of {date_format(Installation.current().today())}",
            "Impressions": number(totals.impressions),
            "Cost per thousand": money(totals.cpm, "unknown"),
        }
    )
    document.heading(contract.name or "Faces")
    recurring = [(f"Per {period}, before tax", amount) for period, amount in totals.recurring.items()]
    sums = [*totals.breakdown, ("Total", totals.total), *recurring]
    document.table(
        ["Face", "Dates", "Impressions", "Production", "Price"],
        map(_row, summary.lines),
        widths=[5, 3.4, 2.2, 2.6, 2.6],
        numeric=[2, 3, 4],
        totals=[[label, "", "", "", format_money(amount)] for label, amount in sums],
    )
    gone = [f"{line.face} is no longer free for its dates." for line in summary.gone]
    for note in [*gone, *summary.notes, contract.assurance]:
        document.note(note)
    for face in list(dict.fromkeys(line.face for line in summary.lines if line.face.photo))[:PHOTOS]:
        with face.photo.open() as photo:
            document.picture(photo, str(face))
    return document.render()


def _row(line: ContractLine) -> list[str]:
    end = date_format(line.end) if line.end else "further notice"
    return [
        f"{line.face}\n{', '.join(filter(None, [line.face.area, line.face.size, line.share]))}",
        f"{date_format(line.start)} to\n{end}",
        number(line.impressions),
        format_money(line.production_charge),
        line.basis.label,
    ]
