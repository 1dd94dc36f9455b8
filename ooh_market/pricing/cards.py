"""Reading the rate card: each face's rate and floor, day by day."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from datetime import date
from decimal import Decimal
from typing import Any, NamedTuple

from billboards.inventory.models import Face
from ooh_market.pricing.models import DatedAmount, DatedRate, Floor
from ooh_market.pricing.periods import USUAL_DAYS
from ooh_market.pricing.runs import DAY
from waypost.core.money import round_money

MOST_FACES_NAMED = 900
"""In a query. For more, it is quicker to read every face's."""


class Span(NamedTuple):
    """Days in a row that have one amount, for one slot and the face's rate period."""

    first: date
    last: date
    amount: Decimal | None


class _Row(NamedTuple):
    first: date
    last: date | None
    amount: Decimal
    period: str


class Card:
    """Dated rates, or floors. `read` many faces first, or each costs a query when it is asked about."""

    def __init__(self, model: type[DatedAmount]) -> None:
        self._model = model
        self._rows: dict[int, tuple[date, date, Sequence[_Row]]] = {}

    def read(self, faces: Iterable[Face], first: date, last: date) -> None:
        if not (ids := {face.pk for face in faces}):
            return
        stored = self._model._default_manager.filter(first_day__lte=last).exclude(last_day__lt=first)
        if len(ids) <= MOST_FACES_NAMED:
            stored = stored.filter(face__in=ids)
        rows = defaultdict(list)
        found: Iterable[Any] = stored.order_by("first_day").values_list(
            "face", "first_day", "last_day", "amount", "period"
        )
        for pk, *row in found:
            rows[pk].append(_Row(*row))
        self._rows |= {pk: (first, last, rows.get(pk, ())) for pk in ids}

    def spans(
        self, face: Face, first: date, last: date, otherwise: Decimal | None = None
    ) -> tuple[Span, ...]:
        """Every day from the first to the last. Those that nothing dated covers have `otherwise`."""
        spans = [Span(first, last, otherwise)]
        for row in sorted(self._of(face, first, last), key=lambda row: row.last is not None):
            over = Span(max(row.first, first), min(row.last or last, last), _for_its_period(face, row))
            if over.first <= over.last:
                before = [
                    s._replace(last=min(s.last, over.first - DAY)) for s in spans if s.first < over.first
                ]
                after = [s._replace(first=max(s.first, over.last + DAY)) for s in spans if s.last > over.last]
                spans = [*before, over, *after]
        return tuple(spans)

    def standing(self, face: Face, day: date, otherwise: Decimal | None = None) -> Decimal | None:
        """On that day, leaving out what is set for some days only."""
        begun = [row for row in self._of(face, day, day) if row.last is None and row.first <= day]
        return _for_its_period(face, begun[-1]) if begun else otherwise

    def _of(self, face: Face, first: date, last: date) -> Sequence[_Row]:
        known = self._rows.get(face.pk)
        if not known or first < known[0] or known[1] < last:
            self.read([face], first, last)
        return self._rows[face.pk][2]


def rates_of(faces: Sequence[Face], first: date, last: date) -> dict[int, tuple[Span, ...]]:
    """By face id, before seasons, in one query. No amount is price on request."""
    card = Card(DatedRate)
    card.read(faces, first, last)
    return {face.pk: card.spans(face, first, last, face.rate) for face in faces}


def floors_of(faces: Sequence[Face], first: date, last: date) -> dict[int, tuple[Span, ...]]:
    """By face id, in one query. No amount, or zero, is no floor."""
    card = Card(Floor)
    card.read(faces, first, last)
    return {face.pk: card.spans(face, first, last) for face in faces}


def rates_on(faces: Sequence[Face], day: date) -> dict[int, Decimal | None]:
    return {pk: spans[0].amount for pk, spans in rates_of(faces, day, day).items()}


def floors_on(faces: Sequence[Face], day: date) -> dict[int, Decimal | None]:
    return {pk: spans[0].amount or None for pk, spans in floors_of(faces, day, day).items()}


def _for_its_period(face: Face, row: _Row) -> Decimal:
    """A weekly amount must not become a monthly one when the face's period is changed."""
    if row.period == face.rate_period:
        return row.amount
    return round_money(row.amount * USUAL_DAYS[face.rate_period] / USUAL_DAYS[row.period])
