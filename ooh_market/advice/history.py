"""The stored sales and rates, as the estimator takes them."""

import json
from collections.abc import Sequence
from datetime import date
from decimal import Decimal

import numpy as np
from dateutil.relativedelta import relativedelta
from django.db.models import TextField
from django.db.models.functions import Cast

from billboards.inventory.models import Face
from billboards.occupancy.windows import Window
from ooh_market.advice.models import MonthNote
from ooh_market.fulfilment.tallies import sold_lines
from ooh_market.pricing.cards import Card
from ooh_market.pricing.models import DatedRate
from ooh_market.pricing.periods import USUAL_DAYS
from ooh_market.pricing.shares import played_share
from ooh_market.recommendations.prospects import shares_of_demand
from ooh_market.recommendations.ranking import Recommender
from waypost.learning.media.ledger import Faces
from waypost.learning.results import Progress
from waypost.learning.yields.books import MONTHS_AHEAD, MONTHS_BACK, History, Sales

MIDDLE = 15


def read_history(faces: Sequence[Face], today: date, progress: Progress) -> History:
    """It also keeps this month's note."""
    recommender = Recommender()
    rows, known = recommender.history.rows_of(faces), recommender.history.market.faces
    months = [today + relativedelta(months=step, day=1) for step in range(-MONTHS_BACK, MONTHS_AHEAD + 1)]
    now = months[MONTHS_BACK]
    # (faces, demand + own rate + leads), by month
    notes = {
        note.month: np.array(
            [note.faces.get(str(face.pk), [None] * (MONTHS_AHEAD + 3)) for face in faces], float
        )
        for note in MonthNote.objects.filter(month__gte=months[0], month__lt=now).order_by("month")
    }
    own = np.array([_a_day(face, face.rate) for face in faces], float)
    dated = _dated_rates(faces, months)
    coming = np.where(np.isnan(dated[:, MONTHS_BACK:]), own[:, None], dated[:, MONTHS_BACK:])
    notes[now] = np.column_stack([shares_of_demand(recommender, faces, progress), own, coming])
    if today.day <= MIDDLE or not MonthNote.objects.filter(month=now).exists():
        _keep(now, faces, notes[now])

    # A rate for a month still to run may have been set today. Had it seemed to be on offer for months,
    # with no effect on sales, buyers would seem not to mind the price.
    dated[:, MONTHS_BACK:] = dated[:, MONTHS_BACK - 1, None]
    rates = []
    for place in reversed(range(MONTHS_BACK + 1)):
        # Where there is no note, past dated rates are as they stand, and a face's own is as next noted.
        note = notes.get(months[place], np.full_like(notes[now], np.nan))
        own = np.where(np.isnan(note[:, 1]), own, note[:, 1])
        card = dated[:, place : place + MONTHS_AHEAD + 1]
        rates.append(
            np.where(np.isnan(note[:, 2:]), np.where(np.isnan(card), own[:, None], card), note[:, 2:])
        )
    return History(
        today,
        Faces(known.labels[rows], known.slots[rows], known.points[rows], known.impressions[rows]),
        _sales(faces, months[0]),
        np.array(rates[::-1]),
        {month: note[:, 0] for month, note in notes.items()},
    )


def _keep(month: date, faces: Sequence[Face], note: np.ndarray) -> None:
    values = np.where(np.isnan(note), None, note).tolist()  # type: ignore[call-overload]
    by_id = {face.pk: its for face, its in zip(faces, values, strict=True)}
    MonthNote.objects.update_or_create(month=month, defaults={"faces": by_id})
    MonthNote.objects.filter(month__lt=month - relativedelta(months=MONTHS_BACK)).delete()


def _dated_rates(faces: Sequence[Face], months: list[date]) -> np.ndarray:
    """(faces, months), in the middle of each; NaN where the face's own rate holds."""
    middles = [month.replace(day=MIDDLE) for month in months]
    card, rates = Card(DatedRate), np.full((len(faces), len(months)), np.nan)
    card.read(faces, middles[0], middles[-1])
    for row, face in enumerate(faces):
        for span in card.spans(face, middles[0], middles[-1]):
            if span.amount is not None:
                rates[row, [span.first <= day <= span.last for day in middles]] = _a_day(face, span.amount)
    return rates


def _a_day(face: Face, rate: Decimal | None) -> float | None:
    return None if rate is None else float(rate) / USUAL_DAYS[face.rate_period]


def _sales(faces: Sequence[Face], since: date) -> Sales:
    """A line that was imported has no booking date, only the day on which it was entered."""
    row_of = {face.pk: row for row, face in enumerate(faces)}
    buyers: dict[int, int] = {}
    lines = sold_lines().filter(cpm=None).exclude(end__lt=since).order_by("pk")
    columns = "face", "contract__advertiser", "contract__booked_at", "contract__created_at", "start", "end"
    table, shares = [], []
    for *values, slots, windows in lines.values_list(*columns, "slots", Cast("windows", TextField())):
        face_id, buyer, booked, entered, start, end = values
        if (row := row_of.get(face_id)) is None:
            continue
        day, first, last = map(date.toordinal, (booked or entered, start, end or date.max))
        table.append((row, buyers.setdefault(buyer, len(buyers)), day, bool(booked), first, last))
        shares.append(slots / faces[row].slots)
        if windows != "[]":
            hours = [Window.from_json(each) for each in json.loads(windows)]
            shares[-1] *= float(played_share(faces[row], hours, start, end))
    rows, buyer_numbers, days, is_dated, firsts, lasts = np.array(table, np.int64).reshape(-1, 6).T
    return Sales(rows, buyer_numbers, days, is_dated > 0, firsts, lasts, np.array(shares))
