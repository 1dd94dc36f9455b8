"""Putting a plan together. A plan claims nothing, and its prices follow the rates."""

from collections.abc import Iterable, Sequence
from datetime import date
from typing import Any

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from billboards.creatives import library
from billboards.creatives.models import Creative
from billboards.inventory.models import Face
from billboards.occupancy.availability import Calendar
from billboards.occupancy.windows import DAY, Window
from ooh_market.advertisers.models import Advertiser
from ooh_market.contracts.bases import PricedBy
from ooh_market.contracts.history import lines_of, lock
from ooh_market.contracts.models import BillingTerms, Contract, ContractLine, Terms
from ooh_market.contracts.prices import estimate, follow_cpm_rates, price_list_for, quote_afresh
from ooh_market.pricing.rules import broken_rule, check_dates
from ooh_market.pricing.shares import played_share
from ooh_market.sites.restrictions import bans, check_bans
from waypost.core.models import Installation
from waypost.core.tokens import readable_code
from waypost.errors import Conflict, Refusal

MAX_LINES = 1000


def start_plan(
    advertiser: Advertiser, name: str = "", agency: Advertiser | None = None, **fields: Any
) -> Contract:
    agency = agency or advertiser.bought_through
    if "rep" in fields:
        fields["rep_id"] = (rep := fields.pop("rep")) and rep.pk
    return Contract.objects.create(
        advertiser=advertiser,
        agency=agency,
        name=name,
        reference=f"W-{readable_code(8)}",
        tax_percent=Installation.current().tax_percent,
        **usual_terms(advertiser, agency) | fields,
    )


def usual_terms(advertiser: Advertiser, agency: Advertiser | None) -> dict[str, Any]:
    """The operator's, with whatever is agreed with this buyer."""
    buyer = agency or advertiser
    terms = (Terms.objects.filter(is_default=True).first() or Terms()).as_agreed()
    if buyer.payment_days is not None:
        terms["payment_days"] = buyer.payment_days
    if agency:
        terms["commission_percent"] = agency.commission_percent
    return terms | BillingTerms.current().billing_terms() | {"rep_id": advertiser.rep_id or buyer.rep_id}


def current_plan(advertiser: Advertiser) -> Contract | None:
    """The one that the portal adds faces to."""
    drafts = advertiser.contracts.filter(status=Contract.Status.DRAFT, agency=advertiser.bought_through)
    drafts = drafts.exclude(lines__priced_by=PricedBy.THOUSAND)
    return drafts.exclude(opened_at=None).order_by("-opened_at").first()


def lines_secured(advertiser: Advertiser, first: date, last: date) -> QuerySet[ContractLine]:
    """What it has booked or holds on any of those days. Nothing offers it those faces a second time."""
    known = advertiser.contracts.open_to(advertiser.bought_through or advertiser)
    secured = known.on_hold() | known.filter(status=Contract.Status.BOOKED)
    # Left to itself, SQLite would start from every contract of those statuses.
    secured = secured.filter(pk__in=advertiser.contracts.values("pk"))
    return ContractLine.objects.filter(contract__in=secured, start__lte=last).exclude(end__lt=first)


def make_current(plan: Contract) -> None:
    Contract.objects.filter(pk=plan.pk).update(opened_at=timezone.now())


def lock_advertiser(advertiser: Advertiser) -> None:
    """Queue one advertiser's requests, so that the second of a double click sees what the first made."""
    advertiser.refresh_from_db(from_queryset=Advertiser.objects.select_for_update(no_key=True))


@transaction.atomic
def add_to_current_plan(advertiser: Advertiser, faces: Sequence[Face], *dates: Any, **terms: Any) -> Contract:
    """The rest is as for `add_faces`."""
    lock_advertiser(advertiser)
    plan = current_plan(advertiser) or start_plan(advertiser, opened_at=timezone.now())
    add_faces(plan, faces, *dates, **terms)
    return plan


@transaction.atomic
def add_faces(
    plan: Contract,
    faces: Sequence[Face],
    first: date,
    last: date | None,
    *,
    slots: int = 1,
    windows: Sequence[Window] = (),
    is_flexible: bool = False,
    waive_rules: bool = False,
) -> list[ContractLine]:
    """Add a line for each face, in place of any that the plan has for it in those days and hours."""
    lock(plan, Contract.Status.DRAFT)
    if plan.is_campaign:
        raise Refusal("A campaign is sold by its impressions. Start another plan for faces sold by time.")
    lines = [
        ContractLine(
            contract=plan,
            face=face,
            start=first,
            end=last,
            slots=slots,
            windows=[window.to_json() for window in windows],
            is_flexible=is_flexible and face.is_digital,
        )
        for face in dict.fromkeys(faces)
    ]
    for line in lines:
        check_shape(line)
    check_bans(plan.advertiser.industry, lines)
    if not waive_rules:
        check_rules(plan, lines)
    if gone := lines_gone(lines):
        raise not_free(gone)
    overlapping = plan.lines.filter(face__in=faces, start__lte=last or date.max).exclude(end__lt=first)
    for old in overlapping:
        if not (windows and old.windows) or old.play_windows == list(windows):
            old.delete()
    if plan.lines.count() + len(lines) > MAX_LINES:
        raise Refusal(f"A plan has at most {MAX_LINES:,} lines. Start another for the rest.")
    estimate(plan, lines)
    return ContractLine.objects.bulk_create(lines)


@transaction.atomic
def remove_line(line: ContractLine) -> None:
    lock(line.contract, Contract.Status.DRAFT)
    line.delete()


@transaction.atomic
def replace_line(line: ContractLine, face: Face, first: date, last: date | None) -> None:
    """The same share of another face, or of other days."""
    if line.is_guaranteed:
        raise Refusal("A campaign's screens cannot be swapped one by one. Ask for a new offer.")
    remove_line(line)
    add_faces(
        line.contract,
        [face],
        first,
        last,
        slots=min(line.slots, face.slots),
        windows=line.play_windows,
        is_flexible=line.is_flexible,
    )


@transaction.atomic
def discard(plan: Contract) -> None:
    lock(plan, Contract.Status.DRAFT)
    for artwork in plan.artwork.all():  # sent while the plan was on hold
        library.set_status(artwork.creative, Creative.Status.WITHDRAWN)
        artwork.delete()
    plan.delete()


def current_lines(contract: Contract) -> list[ContractLine]:
    """A plan's lines at today's prices and tax, and any other contract's as they were frozen."""
    lines = lines_of(contract)
    if contract.is_draft:
        contract.tax_percent = Installation.current().tax_percent
        estimate(contract, lines)
    return lines


def follow_rates(plan: Contract, lines: Iterable[ContractLine]) -> None:
    """Today's prices and tax, without the cost of estimating its audience again. Saves nothing."""
    plan.tax_percent = Installation.current().tax_percent
    lines = list(lines)
    price_list = price_list_for(plan, lines)
    for line in lines:
        quote_afresh(line, price_list)
    follow_cpm_rates(plan, lines)


def broken_rules(plan: Contract, lines: Sequence[ContractLine]) -> list[str]:
    """For each line, the rule that it breaks. A renewal that carries straight on needs no notice."""
    renewed = plan.renews.lines.all() if plan.renews and plan.renews.is_booked else []
    carrying_on = {(old.face_id, old.end + DAY) for old in renewed if old.end}
    return [
        ban
        or broken_rule(line.face, line.start, line.end, carries_on=(line.face_id, line.start) in carrying_on)
        for line, ban in zip(lines, bans(plan.advertiser.industry, lines), strict=True)
    ]


def check_rules(plan: Contract, lines: Sequence[ContractLine]) -> None:
    broken = zip(lines, broken_rules(plan, lines), strict=True)
    if problems := [f"{line.face}: {rule}" for line, rule in broken if rule]:
        raise Refusal(" ".join(problems))


def lines_gone(lines: Sequence[ContractLine]) -> list[ContractLine]:
    """Of lines that claim nothing, those that no longer fit."""
    if not lines:
        return []
    faces = list({line.face for line in lines})
    calendar = Calendar(faces, min(face.today() for face in faces))
    return [
        line
        for line in lines
        if not calendar.fits(line.face, line.start, line.end, line.slots, line.play_windows)
    ]


def not_free(lines: Sequence[ContractLine]) -> Conflict:
    """Says which faces, and never who has them."""
    faces = list(dict.fromkeys(str(line.face) for line in lines))
    return Conflict(
        f"{', '.join(faces)} {'is' if len(faces) == 1 else 'are'} no longer free for those dates."
    )


def check_shape(line: ContractLine) -> None:
    face = line.face
    check_dates(face, line.start, line.end)
    if not 1 <= line.slots <= face.slots:
        raise Refusal(f"{face} has {face.slots} slot(s), so {line.slots} cannot be booked.")
    if line.windows and not face.is_digital:
        raise Refusal(f"{face} is static, so it is sold by the whole day.")
    if not played_share(face, line.play_windows, line.start, line.end):
        raise Refusal(f"{face} would never play in those hours on those dates.")
