"""Numbers with either decimal mark, any usual grouping, and currency signs."""

import re
from collections.abc import Collection, Iterable
from dataclasses import dataclass, field
from decimal import ROUND_HALF_UP, Decimal
from functools import cache

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from babel.numbers import get_currency_symbol, get_decimal_symbol, list_currencies

from waypost.core.money import written_places
from waypost.errors import Refusal
from waypost.files.cells import Coordinate, Integer, Money, Number
from waypost.files.notation.digits import plain_digits
from waypost.files.notation.points import read_degrees
from waypost.files.reading.tables import Column

PLAIN = r"^-?\d{1,15}(\.\d{1,2}|\.\d{4,})?$"
IN_DOUBT = re.compile(r"[-+]?[1-9]\d{0,2}[.,]\d{3}")
SHAPES = {
    mark: re.compile(
        rf"[-+]?(\d+|[1-9]\d{{0,2}}([{group} '’]\d{{2,3}})*[{group} '’]\d{{3}}|(?=[{mark}]\d))"
        rf"([{mark}]\d*)?([eE][-+]?\d\d?)?",
        re.ASCII,
    )
    for mark, group in (".,", ",.")
}
NOT_CURRENCIES = {"ALL", "TOP", "TRY", "CUP", "MAD", "PEN", "MOP", "SOS"}
"""In a header, these are words."""
MARK_NAMES = {".": "point", ",": "comma"}
CURRENCY = re.compile(
    r"^([-+]?) ?([^\d\s.,+(-]{1,4}\.?)? ?(.*?)(?:[.,][-–])? ?([^\d\s.,)-]{1,5}\.?)?$", re.DOTALL
)


@dataclass
class NumberStyle:
    """What one file shows of its decimal mark."""

    columns: Iterable[Column]
    exact: Collection[str]
    locale: str
    notes: list[str]
    currencies: dict[str, set[str]] = field(default_factory=dict)
    """For each column of amounts, the signs that stood beside them."""
    _shown_by_counts: tuple[str, str] | None = None

    def mark_for(self, column: Column, cell: Number, doubtful: list[str]) -> str:
        own = self._evidence([column])
        if len(own) > 1:
            raise Refusal(
                f"Column “{column.header}” has both “{own['.']}” and “{own[',']}”, so "
                f"“{doubtful[0]}” could be "
                "read two ways. Write its numbers one way."
            )
        marks_used = {text[-4] for text in doubtful}
        if own:
            mark, reason = next((mark, f"as “{text}” shows") for mark, text in own.items())
        elif isinstance(cell, Integer) and len(marks_used) == 1 and any(t[-3:] != "000" for t in doubtful):
            mark, reason = "." if "," in marks_used else ",", "as these are whole numbers"
            self._shown_by_counts = mark, doubtful[0]
        elif len(others := self._evidence(self.columns)) == 1:
            mark, reason = next((mark, f"as “{text}” shows") for mark, text in others.items())
        elif self._shown_by_counts:
            mark, reason = self._shown_by_counts[0], f"as the whole number “{self._shown_by_counts[1]}” shows"
        else:
            mark = "," if get_decimal_symbol(self.locale) == "," else "."
            reason = f"by the locale {self.locale}"
        self.notes.append(
            f"Column “{column.header}”: read “{doubtful[0]}” as {_value(doubtful[0], mark)}, with a decimal "
            f"{MARK_NAMES[mark]}, {reason}."
        )
        return mark

    def _evidence(self, columns: Iterable[Column]) -> dict[str, str]:
        """For each decimal mark, a number that can only be read with it."""
        found: dict[str, str] = {}
        for column in columns:
            for text in column.texts.filter(pc.match_substring_regex(column.texts, "[.,]"))[
                :5000
            ].to_pylist():
                marks = _marks(_split_currency(text)[0])
                if len(marks) == 1 and text not in self.exact:
                    found.setdefault(marks[0], text)
        return found


def read_numbers(column: Column, cell: Number, style: NumberStyle) -> pd.Series:
    """A value for each of the column's texts, missing where it cannot be read or is out of range."""
    texts = column.texts
    if isinstance(cell, Money):
        return _amounts(column, cell, style)
    is_small = max(-cell.minimum, cell.maximum) < 1000
    plain = pc.match_substring_regex(texts, r"^-?\d{1,15}(\.\d+)?$" if is_small else PLAIN)
    values = pc.if_else(plain, texts, None).cast(pa.float64()).to_numpy(zero_copy_only=False, writable=True)
    others = np.flatnonzero(np.isnan(values))
    spelled = texts.take(others).to_pylist()
    if isinstance(cell, Coordinate):
        values[others] = [read_degrees(text, "NS" if cell.maximum == 90 else "EW") for text in spelled]
        return pd.Series(values)  # the range is checked with both at hand
    bare = [cell.digits_of(text) for text in spelled]
    values[others] = [
        np.nan if each is None else float(each) for each in _decimals(bare, column, cell, style)
    ]
    fits = (values >= cell.minimum) & (values <= cell.maximum)
    if isinstance(cell, Integer):
        fits &= values == np.round(values)
    return pd.Series(np.where(fits, values, np.nan)).astype(cell.dtype)


def is_sign_of(currency: str, sign: str, locale: str) -> bool:
    symbols = (get_currency_symbol(currency, each) for each in ("en", "en_001", locale))
    own = {
        currency,
        f"{currency[:2]}$",
        f"{currency[0]}$" * ("$" in get_currency_symbol(currency, "en")),
        *symbols,
    }
    sign = sign.rstrip(".").upper()
    return sign.startswith(currency) or any(each.upper().endswith(sign) for each in own)


def _amounts(column: Column, cell: Money, style: NumberStyle) -> pd.Series:
    texts = column.texts.to_pylist()
    split = [_split_currency(re.sub(rf"(?i)^({cell.prefix})\s*", "", text)) for text in texts]
    in_header = set(re.findall(r"\b[A-Z]{3}\b|[$€£¥₹]", column.header)) & _currency_signs() - NOT_CURRENCIES
    style.currencies[column.header] = {sign for _, sign in split if sign} | in_header
    amounts: list[Decimal | None] = []
    rounded, places = "", written_places()
    for amount in _decimals([digits for digits, _ in split], column, cell, style):
        if amount is None or not cell.minimum <= amount <= cell.maximum:
            amounts.append(None)
            continue
        amounts.append(cents := amount.quantize(Decimal(1).scaleb(-places), ROUND_HALF_UP))
        if abs(cents - amount) > Decimal("1e-6"):
            rounded = rounded or f"{amount} to {cents}"
    if rounded:
        many = "two" if places == 2 else "three"
        style.notes.append(f"Column “{column.header}”: rounded amounts to {many} places, such as {rounded}.")
    return pd.Series(amounts, dtype=object)


def _decimals(texts: list[str], column: Column, cell: Number, style: NumberStyle) -> list[Decimal | None]:
    texts = [plain_digits(text) for text in texts]
    doubtful = [text for text in texts if IN_DOUBT.fullmatch(text) and text not in style.exact]
    is_small = max(-cell.minimum, cell.maximum) < 1000
    settled = style.mark_for(column, cell, doubtful) if doubtful and not is_small else ""

    def read(text: str) -> Decimal | None:
        if IN_DOUBT.fullmatch(text):
            return _value(text, "." if text in style.exact else settled or text[-4])
        return next((_value(text, mark) for mark in _marks(text)), None)

    return [read(text) for text in texts]


def _marks(text: str) -> list[str]:
    return [mark for mark, shape in SHAPES.items() if len(text) < 60 and shape.fullmatch(text)]


def _value(text: str, mark: str) -> Decimal:
    return Decimal(re.sub(rf"[^\d{mark}eE+-]", "", text).replace(",", "."))


def _split_currency(text: str) -> tuple[str, str]:
    """The digits and the currency's sign. Anything else beside the digits, such as `k`, stays with them."""
    if len(text) < 60 and (parts := CURRENCY.match(re.sub(r"^([A-Z]{1,2}) \$", r"\1$", plain_digits(text)))):
        minus, before, digits, after = parts.groups("")
        if not (before and after) or _currency_signs() >= {before.upper(), after.upper()}:
            sign = before or after
            if sign.rstrip(".").upper() in _currency_signs() or not sign:
                return minus + digits, sign
    return text, ""


@cache
def _currency_signs() -> set[str]:
    codes = list_currencies()
    usual = "US$ C$ AU$ S$ FR SFR KR ZŁ KČ FT LEI RS RM RP R ₽ ₺ ₴ ₦ ฿ 円 元 ￥ EURO EUROS".split()  # noqa: SIM905
    return {*codes, *usual, *(get_currency_symbol(code, "en").upper() for code in codes)}
