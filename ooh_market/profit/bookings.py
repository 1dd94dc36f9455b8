"""Counting what is sold by face and month. These figures compare, and are never paid, so floats will do."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from datetime import date
from typing import Any

from dateutil.relativedelta import relativedelta
from django.db import connection, transaction

from billboards.inventory.models import Face
from billboards.occupancy.windows import DAY
from ooh_market.contracts.models import ContractLine
from ooh_market.fulfilment.tallies import sold_lines
from ooh_market.pricing.cards import Card
from ooh_market.pricing.models import DatedRate
from ooh_market.pricing.periods import parts_of_periods
from ooh_market.pricing.runs import Run
from ooh_market.pricing.shares import played_share
from ooh_market.profit.models import BookedMonth
from waypost.core.batches import batched, giving_way
from waypost.core.models import Installation
from waypost.core.sql import insert_values, take_turn
from waypost.ledger.faces import month_end, months_between

FACES_A_TRANSACTION = 200
FIGURES = ("days", "booked", "year_before", "achieved", "card", "to_come")
YEAR = relativedelta(years=1)


def count_bookings() -> None:
    today = Installation.current().today()
    fields: list[Any] = [BookedMonth._meta.get_field(name) for name in ("face_id", "month", *FIGURES)]
    lines = sold_lines().select_related(None).select_related("contract").order_by()
    for faces in giving_way(batched(list(Face.objects.all()), FACES_A_TRANSACTION)):
        by_id = {face.pk: face for face in faces}
        sums: dict[tuple[int, date], dict[str, float]] = defaultdict(lambda: dict.fromkeys(FIGURES, 0.0))
        card = Card(DatedRate)
        card.read(faces, date.min, date.max)
        for line in lines.filter(face__in=faces):
            line.face = by_id[line.face_id]
            for month, name, figure in _figures(line, today, card):
                sums[line.face_id, month][name] += figure
        values: list[Any] = []
        for (face_id, month), figures in sums.items():
            figures["days"] = min(figures["days"], month_end(month).day)  # history may overlap
            values += [face_id, connection.ops.adapt_datefield_value(month), *figures.values()]
        with transaction.atomic():
            take_turn("bookings")
            BookedMonth.objects.filter(face_id__in=list(by_id)).delete()
            insert_values(connection, fields, values)


def _figures(line: ContractLine, today: date, card: Card) -> Iterator[tuple[date, str, float]]:
    """A line until further notice counts for the twelve months to come."""
    face, contract, last = line.face, line.contract, line.end or month_end(today + YEAR)
    part = line.slots * float(played_share(face, line.play_windows, line.start, line.end)) / face.slots
    net = 1 - float(contract.commission_percent) / 100
    runs = list(line.basis.runs(line.start, last)) if line.price is not None else []
    # An imported line was booked by its first day, though nothing says how long before.
    was_booked = min((contract.booked_at or contract.created_at).date(), line.start) <= today - YEAR
    for first, end in months_between(line.start, last):
        month, price = first.replace(day=1), _sum(runs, first, end)
        yield month, "days", part * ((end - first).days + 1)
        yield month, "booked", price * net
        if end > today:
            yield month, "to_come", _sum(runs, max(first, today + DAY), end) * net
        if was_booked:
            yield month + YEAR, "year_before", price * net
        if price and (card_price := _card_price(line, card, price, part, first, end)):
            yield month, "achieved", price
            yield month, "card", card_price


def _card_price(line: ContractLine, card: Card, price: float, part: float, first: date, last: date) -> float:
    """As it stood when the line was sold or, for an imported line, as the card now has those days."""
    face = line.face
    if line.list_price and line.price:
        return price * float(line.list_price / line.price)
    a_slot = sum(
        float(rate or 0) * _sum(parts_of_periods(face.rate_period, line.start, since, until), since, until)
        for since, until, rate in card.spans(face, first, last, face.rate)
    )
    return a_slot * face.slots * part


def _sum(runs: Iterable[Run], first: date, last: date) -> float:
    return sum(
        float(run.a_day) * max((min(run.last, last) - max(run.first, first)).days + 1, 0) for run in runs
    )
