"""From history to a rate and a lowest price, for each face and coming month."""

import hashlib
from dataclasses import dataclass
from datetime import date
from enum import IntEnum

import numpy as np

from waypost.learning.results import Progress, no_progress
from waypost.learning.yields import chances, response
from waypost.learning.yields.books import Books, History
from waypost.learning.yields.chances import Backtest
from waypost.learning.yields.hazards import Cases, fit, log_demand_of, share_of
from waypost.learning.yields.response import Response
from waypost.learning.yields.signs import LEADS, Estate, Reading

FEWEST_MONTHS = 3
TRIAL = 0.08
FULL, SLOW = 0.75, 0.5
"""A face that usually sells more than the one is tried only dearer, and less than the other only cheaper."""
FURTHEST, LEAST_MOVE = 0.35, 0.03
"""In logs: from the rates at which the face has been offered, and from its rate now."""
TAKEN_FROM_OWN = 0.2
"""Of the sales that a cut wins, the share that other faces of the operator's might have had."""
LATER_LOSSES = 2
"""A month's sales show only part of a rise's cost: flights span months, and a lost buyer never renews."""
NEAR_ENOUGH = 0.1
"""In log demand. Faces differ this much even on a card that is right."""
STEP = 0.01
LOWEST_SHARE = 0.5
"""Of the rate. Buyers remember a price, so time is not given away even when it would stay empty."""


class Move(IntEnum):
    KEEP = 0
    RAISE = 1
    CUT = 2
    TRY_DEARER = 3
    TRY_CHEAPER = 4


@dataclass(frozen=True, eq=False)
class Advice:
    """Arrays are (faces, months), but for the first three. Prices are multiples of the card's rate."""

    occupancy: np.ndarray
    nearby: np.ndarray
    """(faces,) like `occupancy`: that of its neighbours."""
    season: np.ndarray
    """(months,): the log of the estate's demand in that month of the year, over its usual."""
    months: list[date]
    unsold: np.ndarray
    chance: np.ndarray
    """That unsold time sells at the card's rate."""
    usual: np.ndarray
    """The share that such a month sells from first to last, at the card's rate."""
    move: np.ndarray
    rate: np.ndarray
    chance_at_rate: np.ndarray
    lowest: np.ndarray
    backtest: Backtest | None
    response: Response

    def runs_on(self, face: int, column: int) -> bool:
        """Whether that rate is meant to stand after the last month too. A trial's never is."""
        return column == len(self.months) - 1 and self.move[face, column] in (Move.RAISE, Move.CUT)


def advise(
    history: History, is_tried: np.ndarray | None = None, progress: Progress = no_progress
) -> Advice | None:
    """None with too little history. `is_tried` marks the faces and months whose rate is already advice."""
    books = Books(history)
    if books.now - books.first < FEWEST_MONTHS:
        return None
    estate = Estate(books)
    readings = [Reading(estate, month) for month in range(books.first + 1, books.now + 1)]
    progress(0.1, "Reading past order books")
    cases, now = [chances.settled(reading) for reading in readings], readings[-1]
    progress(0.4, "Backtesting")
    backtest = chances.backtest(readings, cases)
    progress(0.7, "Measuring the response to price")
    answer = response.measure(readings)
    if backtest and backtest.is_no_worse:
        chance = share_of(now.terms @ fit(Cases.joined(cases)))
        usual = _usual(readings, answer)
    else:
        chance = np.repeat(now.occupancy[:, None], len(LEADS), axis=1)
        usual = _repriced(log_demand_of(chance), now.dearer, answer)

    months = [books.months[books.now + lead] for lead in LEADS]
    change = _best_change(now, usual, answer)
    rate, move = np.exp(change), np.select([change > 0, change < 0], [Move.RAISE, Move.CUT])
    if not answer.is_measured:
        side = _trial_sides(history.faces.labels[:, 0], months, share_of(usual.mean(axis=1)))
        side *= ~change.any(axis=1, keepdims=True) & (True if is_tried is None else ~is_tried)
        rate = rate * (1 + TRIAL * side)
        move = np.select([side > 0, side < 0], [Move.TRY_DEARER, Move.TRY_CHEAPER], move)
    is_open = (now.unsold > chances.LEAST_UNSOLD) & ~np.isnan(books.asked[books.now][:, LEADS])
    rate, move = np.where(is_open, rate, 1), move * is_open
    chance_at_rate = 1 - (1 - chance) ** np.exp(_repriced(usual, np.log(rate), answer) - usual)
    return Advice(
        occupancy=now.occupancy,
        nearby=now.nearby,
        season=now.season,
        months=months,
        unsold=now.unsold,
        chance=chance,
        usual=share_of(usual),
        move=move,
        rate=rate,
        chance_at_rate=chance_at_rate,
        # An offer is worth taking when it beats what waiting for the full rate can be expected to bring.
        lowest=rate * np.maximum(chance_at_rate, LOWEST_SHARE),
        backtest=backtest,
        response=answer,
    )


def _usual(readings: list[Reading], answer: Response) -> np.ndarray:
    """Log demand over a month's whole time on sale. The fit learns how much of a face's past was luck."""
    books, parts, dearer = readings[0].books, [], []
    column = min(len(LEADS) - 1, (len(readings) - 1) // 3)  # the longest lead that history can teach
    for reading in readings:
        if (month := reading.month + LEADS[column]) < books.now:
            faces = np.arange(len(reading.unsold))
            whole, months = np.ones(len(faces)), np.full(len(faces), month)
            parts.append(Cases(reading.standing[:, column], books.sold[:, month], whole, faces, months))
            # It was on sale over several readings, and its rate may have moved between them.
            asked = np.mean([books.asked[month - lead, :, lead] for lead in LEADS[:3]], axis=0)
            since = np.nan_to_num(asked - books.asked[reading.month, :, LEADS[column]])
            dearer.append(_repriced(reading.level, reading.dearer[:, column] + since, answer) - reading.level)
    weights = fit(Cases.joined(parts), np.concatenate(dearer))
    return _repriced(readings[-1].standing @ weights, readings[-1].dearer, answer)


def _repriced(log_demand: np.ndarray, change: np.ndarray, answer: Response) -> np.ndarray:
    halfway = log_demand - answer.at(log_demand) * change / 2
    return log_demand - answer.at(halfway) * change


def _best_change(now: Reading, usual: np.ndarray, answer: Response) -> np.ndarray:
    """In logs: what brings each face's demand near to the best.

    The card is taken to be right for the middling face of each kind, unless it is sure not to be.
    """
    change, has_sold = np.zeros_like(usual), now.is_known[:, -1]
    if not answer.is_known:
        return change
    best, is_screen = usual.copy(), now.estate.faces.slots > 1
    for kind in (has_sold & is_screen, has_sold & ~is_screen):
        if kind.any():
            best[kind] = np.median(usual[kind], axis=0).clip(*_bounds(answer))
    for step in np.arange(STEP, 2 * FURTHEST, STEP):
        for side in (1, -1):
            is_short = side * (_repriced(usual, side * step, answer) - best) > NEAR_ENOUGH
            change[is_short & (side * now.dearer + step <= FURTHEST)] = side * step
    return np.where(np.abs(change) < LEAST_MOVE, 0, change)


def _bounds(answer: Response) -> tuple[float, float]:
    """The log demand below which a cut pays, and above which a rise does, each on an unkind view."""
    if not answer.is_measured:
        return -np.inf, np.inf
    levels = np.linspace(-4, 1.6, 113)
    sold = share_of(levels)
    # Long flights shut each other out, so that less of new demand turns into sales than a month alone shows.
    won = (1 - TAKEN_FROM_OWN) * answer.at(levels, -1) * (1 - sold)
    lost = LATER_LOSSES * answer.at(levels, 1) * np.exp(levels) * (1 - sold) / sold
    return levels[won > 1].max(initial=-np.inf), levels[lost > 1].max(initial=levels[0])


def _trial_sides(keys: np.ndarray, months: list[date], usual: np.ndarray) -> np.ndarray:
    """1, 0 or -1. A lot, drawn for each half-year, leaves half of the faces alone to compare with."""
    halves = [f"{month.year}{month.month > 6}" for month in months]
    lots = np.array(
        [[hashlib.sha256(f"{key}/{half}".encode()).digest()[0] % 4 for half in halves] for key in keys]
    )
    side = np.where(usual[:, None] > FULL, 1, np.where(usual[:, None] < SLOW, -1, 2 * lots - 1))
    return side * (lots < 2)
