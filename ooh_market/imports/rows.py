"""What the rows of a file of contracts mean, before they are compared with what is stored."""

import hashlib
import re
from contextlib import suppress
from datetime import date
from decimal import Decimal
from typing import TYPE_CHECKING, Any

from billboards.estate.trade_words import Period, period_in
from billboards.inventory.models import Face, RatePeriod
from ooh_market.contracts.models import Billing, Cycle
from waypost.core.money import format_money
from waypost.files.cells import Cell, Choice, Flag, fold, read_one, words
from waypost.files.questions import Question
from waypost.files.report import counted

if TYPE_CHECKING:
    from waypost.files.batches import Batch

TERM = "term"
CYCLE_WORDS = {
    "four_weeks": "4 weeks, 4 weekly, 4 week, 4w, 4wk, 4 wk, 4 wks, four weekly, every four weeks, 28 days",
    "month": "monthly, months, calendar month, per month, monatlich, mensuel",
    "once": "at once, all at once, upfront, up front, in full, one off, one time, single",
}
PRICE_PERIODS = {TERM: "the whole term"} | dict.fromkeys(RatePeriod.values, "")
PERIOD_HEADER = r"\b(period|frequency|basis|unit|per|(rate|price) type)\b"
CANCELLED_HEADER = r"^(is )?(cancell?ed|void|voided)$"
SHARE_TOLERANCE = 0.01  # one slot of six is written 16%, 16.7% and 17%
IDENTITY = (
    "advertiser",
    "face",
    "start",
    "end",
    "slots",
    "price",
    "price_period",
    "status",
    "billed_through",
)


class Share(Cell):
    """Fractions of a screen's loop. A spreadsheet keeps 16.7% as 0.167."""

    dtype = "Float64"
    expected = "a share like 16.7% or 1/6"

    def read(self, text: str, header: str) -> float:
        text = text.lower().replace(",", ".")
        if ratio := re.fullmatch(r"(\d+) ?(?:/|:|in|of|out of) ?([1-9]\d*)", text):
            share = int(ratio[1]) / int(ratio[2])
        elif text in ("whole", "full", "exclusive"):
            share = 1
        else:
            number = float(re.sub(r" ?(%|percent)( sov)?$", "", text))
            share = number / 100 if number > 1 or not text[-1].isdigit() else number
        if not 0 < share <= 1:
            raise ValueError(text)
        return share


class PricePeriod(Period):
    def __init__(self) -> None:
        super().__init__()
        self.values = list(PRICE_PERIODS)

    def read(self, text: str, header: str) -> str:
        is_term = words(text) in (TERM, "whole term", "total", "flat", "flight", "campaign", "once")
        return TERM if is_term else super().read(text, header)


class ContractStatus(Choice):
    def read(self, text: str, header: str) -> str:
        if re.search(CANCELLED_HEADER, words(header)):  # a column of yes and no
            with suppress(ValueError):
                return "cancelled" if Flag().read(text, header) else "booked"
        return super().read(text, header)


class HowBilled(Choice):
    """A column headed “Billing” as often says “Monthly”, which is a cycle."""

    expected = "advance or delivered"

    def __init__(self) -> None:
        super().__init__(
            (*Billing.values, *Cycle.values),
            advance="in advance, advanced, ahead, prepaid, prepay",
            delivered="as delivered, arrears, in arrears, on delivery, postpaid",
            **CYCLE_WORDS,
        )


def price_period_in(header: str) -> dict[str, str]:
    period = period_in(header).get("rate_period")
    return {"price_period": period} if period else {}


def settle_rows(batch: "Batch") -> None:
    """Leave each row with a reference, with slots in place of a share, and without unmeant repeats."""
    _share_to_slots(batch)
    _ask_about_rates(batch)
    _billing_to_cycle(batch)
    batch.drop_rejected()
    frame, faces = batch.frame, batch.related["face"]
    names = frame["advertiser"].map(fold)
    given = frame["reference"].fillna("") if "reference" in frame else [""] * len(frame)
    references = [
        reference or _made_up_reference(name, faces[face], start)
        for reference, name, face, start in zip(given, names, frame["face"], frame["start"], strict=True)
    ]
    frame = frame.assign(reference=references).astype({"reference": "string"})
    # A long file is not stored in its own order, but an advertiser keeps what its first rows say.
    for name in {"advertiser", "industry"} & {*frame}:
        frame[name] = frame[name].groupby(names).transform("first")
    # Only a contract with days to come can clash. Those are stored first and together, history afterwards.
    contracts, todays = frame["reference"].map(fold), {pk: face.today() for pk, face in faces.items()}
    is_current = frame["end"].fillna(date.max) >= frame["face"].astype(object).map(todays)
    batch.frame = frame.assign(turn=contracts.mask(is_current.groupby(contracts).transform("any"), ""))
    _settle_repeats(batch, contracts, is_current)


def _made_up_reference(advertiser: str, face: Face, start: date) -> str:
    """Made from the row, so that the same file finds it again."""
    identity = f"{advertiser}\n{fold(face.code)}\n{start}"
    return f"IMP-{hashlib.sha256(identity.encode()).hexdigest()[:12].upper()}"


def _share_to_slots(batch: "Batch") -> None:
    if "share" not in batch.frame:
        return
    frame = batch.frame
    loops = frame["face"].map({pk: face.slots for pk, face in batch.related["face"].items()}).astype(int)
    slots = (frame["share"] * loops).round().clip(lower=1).astype("Int64")
    is_off = ((slots / loops - frame["share"]).abs() > SHARE_TOLERANCE).fillna(False)
    for loop in loops[is_off].unique():
        reason = f"one of the face's {loop} slots is {1 / loop:.1%}" if loop > 1 else "the face is sold whole"
        batch.reject_where(is_off & (loops == loop), "share", f"it is no whole number of slots: {reason}")
    if "slots" in frame:
        batch.reject_where((frame["slots"] != slots).fillna(False), "share", "it disagrees with the slots")
        slots = frame["slots"].fillna(slots)
    batch.frame = frame.drop(columns="share").assign(slots=slots)


def _billing_to_cycle(batch: "Batch") -> None:
    frame = batch.frame
    if "billing" in frame and (is_cycle := frame["billing"].isin(Cycle.values)).any():
        cycles = frame["billing"].where(is_cycle)
        cycles = frame["cycle"].fillna(cycles) if "cycle" in frame else cycles
        batch.frame = frame.assign(billing=frame["billing"].mask(is_cycle), cycle=cycles)


def _ask_about_rates(batch: "Batch") -> None:
    if "price" not in batch.columns or "price_period" in batch.frame:
        return
    header = batch.columns["price"].header
    is_settled = "price_period" in batch.importing.options.mapping or re.search("total|value", words(header))
    if not is_settled and (columns := _columns_of_periods(batch)):
        # "Monthly" may be what the price is for, or only how often a whole term's price is billed.
        cause = f"Is a price in “{header}” for the period in “{columns[0]}”, or for the whole term?"
        choices = {**dict.fromkeys(columns, "for each such period"), "": "for the whole term"}
        batch.ask(Question(cause, "map", "price_period", choices))
        batch.heed(*columns)
    elif re.search(r"\b(rates?|per|tarifa?)\b", words(header)):
        batch.ask(Question(f"What is a price in “{header}” for?", "set", "price_period", PRICE_PERIODS))


def _columns_of_periods(batch: "Batch") -> list[str]:
    """The headers of those that no field has taken."""
    taken, cell = {column.header for column in batch.columns.values()}, Period()
    return [
        column.header
        for column in (batch.table.columns if batch.table else ())
        if column.header not in taken
        and re.search(PERIOD_HEADER, words(column.header))
        and any(read_one(cell, text, column.header) for text in column.texts[:200].to_pylist())
    ]


def _settle_repeats(batch: "Batch", contracts: Any, is_current: Any) -> None:
    frame = batch.frame
    repeats = frame.filter(IDENTITY).assign(contract=contracts).duplicated()
    if not repeats.any():
        return
    rows = counted(int(repeats.sum()), "row")
    worth = sum(frame["price"][repeats].dropna(), Decimal(0)) if "price" in frame else Decimal(0)
    shared = [pk for pk, face in batch.related["face"].items() if face.slots > 1]
    if worth or (repeats & is_current & frame["face"].isin(shared)).any():
        cause = f"{rows}, such as row {repeats.idxmax()}, cannot be told from an earlier one."
        choices = {"add": "each row is a line of its own", "merge": "equal rows are one line"}
        if worth:
            total = sum(frame["price"].dropna(), Decimal(0))
            cause += f" The repeats are worth {format_money(worth)}."
            choices["add"] += f": {format_money(total)} in all"
            choices["merge"] += f": {format_money(total - worth)} in all"
        if batch.answer("repeats", cause, choices) == "add":
            return
    if not batch.importing.report.open_questions:
        batch.note(f"Merged {rows} that repeated an earlier one, such as row {repeats.idxmax()}.")
    batch.frame = frame[~repeats]
