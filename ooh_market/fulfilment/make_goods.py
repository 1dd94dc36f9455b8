"""A line that ends short is made good, by more days or by a credit, which billing gives."""

from collections.abc import Iterator
from datetime import date, timedelta
from decimal import Decimal

from django.db import transaction
from django.db.models import Q

from billboards.delivery.models import day_start
from billboards.delivery.pacing import reported_until
from billboards.delivery.promise import Promise, last_day_on_air
from billboards.occupancy.models import Reservation
from billboards.occupancy.windows import DAY
from ooh_market.contracts.flights import save_with_flights
from ooh_market.contracts.history import lock, record
from ooh_market.contracts.models import Contract, ContractLine
from ooh_market.fulfilment.models import MakeGood
from ooh_market.fulfilment.tallies import Tally, contract_batches, flight_of, sold_lines, tally
from waypost.accounts.models import User
from waypost.core import mail
from waypost.core.models import Installation
from waypost.core.money import round_money
from waypost.errors import Conflict, Refusal

WAIT_FOR_LOGS = timedelta(days=30)  # as long as Broadsign's players retry
LOOK_BACK = timedelta(days=90)
LONGEST_EXTENSION_DAYS = 366


def find_make_goods() -> list[MakeGood]:
    """Open one for each line that ended short, and bring the open ones up to date. Gives the new ones."""
    today = Installation.current().today()
    # However long ago it ended, a line that has just been billed in full may owe its client something.
    just_billed = ContractLine.objects.filter(
        invoice_lines__kind="instalment", invoice_lines__invoice__issued_on__gte=today - LOOK_BACK
    )
    is_recent = Q(end__gte=today - LOOK_BACK) | Q(pk__in=just_billed.values("pk"))
    lines = sold_lines().filter(
        Q(is_recent, make_good=None) | Q(make_good__status=MakeGood.Status.OPEN),
        contract__status=Contract.Status.BOOKED,
        end__lt=today,
    )
    short: dict[int, dict[str, object]] = {}
    for contract_ids in contract_batches(lines):
        short |= _ended_short(list(lines.filter(contract__in=contract_ids)), today)

    with transaction.atomic():
        still_open = MakeGood.objects.select_for_update().filter(status=MakeGood.Status.OPEN)
        still_open.exclude(line__in=list(short)).delete()
        for make_good in still_open:
            figures = short[make_good.line_id]
            if any(getattr(make_good, name) != figure for name, figure in figures.items()):
                still_open.filter(pk=make_good.pk).update(**figures)
        unopened = sold_lines().filter(pk__in=list(short), make_good=None)
        new = [MakeGood.objects.create(line=line, **short[line.pk]) for line in unopened]
        if new:
            mail.send_to_operator("ooh_market/fulfilment/mail/make_goods.txt", make_goods=new)
    return new


def _ended_short(lines: list[ContractLine], today: date) -> dict[int, dict[str, object]]:
    """The figures, by line id, of those that are short and expect no more logs."""
    short = [each for each in tally(lines, today) if is_short(each) and not ran_elsewhere(each)]
    return {each.line.pk: _figures(each) for each in with_final_figures(short)}


def with_final_figures(tallies: list[Tally]) -> Iterator[Tally]:
    """Those that are over, with any extension, and expect no more logs."""
    reported = reported_until([each.line.face_id for each in tallies]) if tallies else {}
    for each in tallies:
        face = each.line.face
        over = last_day_on_air(flight_of(each.extension or each.line).reservation) + DAY
        logs_are_in = face.pk in reported and reported[face.pk] >= day_start(over, face.zone)
        if face.today() >= over and (
            not each.promise.is_digital or logs_are_in or face.today() >= over + WAIT_FOR_LOGS
        ):
            yield each


def ran_elsewhere(tallied: Tally) -> bool:
    """It was over when it was entered, and no logs have come with it."""
    return flight_of(tallied.line).reservation.state == Reservation.State.HISTORY and not tallied.delivered


@transaction.atomic
def settle_by_extension(make_good: MakeGood, start: date, *, by: User | None) -> ContractLine:
    """Book the same face from that day, at no further price, for long enough to deliver what is missing."""
    tallied = recounted(make_good)
    line = tallied.line
    if tallied.promise.is_digital != line.face.is_digital:
        raise Refusal(f"{line.face.code} is no longer the kind of face that was sold. Give a credit instead.")
    if start < line.face.today():
        raise Refusal("An extension cannot start in the past.")
    if (billed_through := line.contract.billed_through) and start <= billed_through:
        raise Refusal(f"The contract was billed elsewhere through {billed_through}. Start after that.")
    extension = ContractLine(
        contract=line.contract,
        face=line.face,
        start=start,
        end=_day_made_good(tallied, start),
        slots=line.slots,
        windows=line.windows,
        is_flexible=line.is_flexible,
        price=Decimal(0),
        is_price_agreed=True,
    )
    save_with_flights([extension])
    flight_of(extension).creatives.set(flight_of(line).creatives.all())
    make_good.status, make_good.extension = MakeGood.Status.EXTENDED, extension
    make_good.save()
    detail = (
        f"It ended {make_good}, so it runs again from {start} to {extension.end}, within the agreed price."
    )
    record(line.contract, "Made good by an extension", detail, by=by)
    return extension


def is_short(tallied: Tally) -> bool:
    """The contract's tolerance does not cover plays that the operator's own messages displaced."""
    percent = 100 if tallied.owed else tallied.line.contract.make_good_percent
    return 100 * tallied.delivered < percent * tallied.promised


def _figures(tallied: Tally) -> dict[str, object]:
    value = None if tallied.price is None else round_money(tallied.price) - tallied.earned
    return {"promised": tallied.promised, "delivered": tallied.delivered, "value": value}


def recounted(make_good: MakeGood) -> Tally:
    """Its line's tally, with the contract locked and the figures as they are now."""
    line = sold_lines().get(pk=make_good.line_id)
    lock(line.contract, Contract.Status.BOOKED)
    if not MakeGood.objects.select_for_update().filter(pk=make_good.pk, status=MakeGood.Status.OPEN).exists():
        raise Conflict("That make-good is settled already.")
    tallies = tally([line], line.face.today())
    if not (tallies and is_short(tallies[0])):
        raise Conflict(f"Later reports show that {line.face.code} is no longer short.")
    for name, figure in _figures(tallies[0]).items():
        setattr(make_good, name, figure)
    return tallies[0]


def _day_made_good(tallied: Tally, start: date) -> date:
    """A trigger is taken to hold as often as it did during the line."""
    line, booked = tallied.line, tallied.promise.booked.between(tallied.first, tallied.through)
    missing = (tallied.promised - tallied.delivered) * booked / tallied.promised
    trial = Reservation(face=line.face, start=start, slots=line.slots, windows=line.windows)
    for offset in range(LONGEST_EXTENSION_DAYS):
        day = trial.start = trial.end = start + offset * DAY
        missing -= Promise(trial, line.face).between(day, day + DAY)
        if missing <= 0:
            return day
    raise Refusal("An extension would take more than a year. Give a credit instead.")
