"""Working the advice out, in money and in words. Nothing here changes a rate."""

from collections.abc import Sequence
from dataclasses import asdict
from datetime import date
from decimal import Decimal
from math import prod

import numpy as np
from django.db import transaction

from billboards.inventory.models import Face
from ooh_market.advice import wording
from ooh_market.advice.history import MIDDLE, read_history
from ooh_market.advice.models import Advice, AdviceRun, AdvisedRate, Month
from ooh_market.pricing.cards import Card
from ooh_market.pricing.dating import lock_card
from ooh_market.pricing.models import DatedRate, Floor
from ooh_market.pricing.periods import USUAL_DAYS
from ooh_market.pricing.quotes import PriceList
from waypost.core.money import smallest_unit
from waypost.learning.results import Progress, no_progress, part_of
from waypost.learning.yields import advice as estimator
from waypost.learning.yields.books import MONTHS_AHEAD
from waypost.learning.yields.chances import LEAST_UNSOLD
from waypost.ledger.faces import month_end


def work_out(today: date, progress: Progress = no_progress) -> tuple[AdviceRun, list[Advice]]:
    """Unsaved."""
    if not (faces := list(Face.objects.filter(is_for_sale=True).order_by("pk"))):
        return AdviceRun(response=wording.TOO_LITTLE), []
    history = read_history(faces, today, part_of(progress, 0, 0.4))
    is_tried = _tried(faces, today)
    if not (found := estimator.advise(history, is_tried, part_of(progress, 0.4, 0.9))):
        return AdviceRun(response=wording.TOO_LITTLE), []
    run = AdviceRun(
        backtest=asdict(found.backtest) if found.backtest else None,
        is_estimate_served=bool(found.backtest and found.backtest.is_no_worse),
        is_response_known=found.response.is_known,
        response=wording.of_response(found.response),
    )
    progress(0.9, "Pricing")
    pricing = _Pricing(faces, found, is_tried)
    return run, [pricing.advice(row, face) for row, face in enumerate(faces)]


@transaction.atomic
def store(run: AdviceRun, advice: list[Advice]) -> None:
    lock_card()
    Advice.objects.all().delete()
    AdviceRun.objects.all().delete()
    run.save()
    for each in advice:
        each.run = run
    Advice.objects.bulk_create(advice, batch_size=500)


def _tried(faces: Sequence[Face], today: date) -> np.ndarray:
    row_of = {face.pk: row for row, face in enumerate(faces)}
    tried = np.zeros((len(faces), MONTHS_AHEAD), bool)
    for face_id, month in AdvisedRate.objects.filter(month__gt=today).values_list("face", "month"):
        if face_id in row_of:
            tried[row_of[face_id], (month.month - today.month) % 12 - 1] = True
    return tried


class _Pricing:
    def __init__(self, faces: Sequence[Face], found: estimator.Advice, is_tried: np.ndarray) -> None:
        self.found, self.is_tried = found, is_tried
        self.rates, self.floors, self.price_list = Card(DatedRate), Card(Floor), PriceList()
        self.days = [(first, month_end(first)) for first in found.months]
        self.coin = smallest_unit()
        for card in (self.rates, self.floors):
            card.read(faces, self.days[0][0], self.days[-1][1])

    def advice(self, row: int, face: Face) -> Advice:
        months = [self._month(row, column, face) for column in range(len(self.days))]
        changed = [column for column, month in enumerate(months) if month.is_changed]
        moves = {estimator.Move(self.found.move[row, column]) for column in changed}
        a_month = 30 * face.slots / USUAL_DAYS[face.rate_period]
        moved = sum(float(abs(each.percent) * (each.rate or 0)) * each.unsold for each in months)
        return Advice(
            face=face,
            period=face.rate_period,
            occupancy=self.found.occupancy[row],
            move=_move(moves),
            weight=a_month * moved / 100,
            reason=wording.of_face(self.found, row, months, moves, self.is_tried[row].any()),
            by_month=[month.to_json() for month in months],
        )

    def _month(self, row: int, column: int, face: Face) -> Month:
        found, (first, last), cell = self.found, self.days[column], (row, column)
        spans = self.rates.spans(face, first, last, face.rate)
        rate = next(span.amount for span in spans if span.last.day >= MIDDLE)
        if (unsold := round(float(found.unsold[cell]), 3)) <= LEAST_UNSOLD:
            return Month(first, 0, None, rate, rate, None, False)
        chance = round(float(found.chance[cell]), 3)
        if not rate:
            return Month(first, unsold, chance, rate, rate, None, False)
        suggested = rate
        # A month that staff have priced day by day is left to them.
        if found.move[cell] and all(span.amount == rate for span in spans):
            floor = max(span.amount or 0 for span in self.floors.spans(face, first, last))
            suggested = max(self._rounded(rate, found.rate[cell]), min(Decimal(floor), rate))
        seasons = self.price_list.seasons_on(face, first.replace(day=MIDDLE))
        in_season = prod(1 + float(season.percent) / 100 for season in seasons)
        lowest = self._rounded(suggested, in_season * found.lowest[cell] / found.rate[cell])
        # A rate that staff set for that month alone must not become the standing one.
        is_standing = self.is_tried[cell] or rate == self.rates.standing(face, last, face.rate)
        runs_on = bool(suggested != rate and found.runs_on(row, column) and is_standing)
        return Month(first, unsold, chance, rate, suggested, lowest, runs_on)

    def _rounded(self, rate: Decimal, multiple: float) -> Decimal:
        """To three figures, as people write rates."""
        exact = rate * Decimal(f"{multiple:.6f}")
        return Decimal(f"{exact:.3g}").quantize(self.coin)


def _move(moves: set[estimator.Move]) -> Advice.Move:
    if moves & {estimator.Move.TRY_DEARER, estimator.Move.TRY_CHEAPER}:
        return Advice.Move.TRIAL
    if len(moves) > 1:
        return Advice.Move.MIXED
    return Advice.Move[min(moves).name] if moves else Advice.Move.KEEP
