"""Changing many faces' rates or floors at once, after seeing what would come of it."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import date
from decimal import ROUND_HALF_UP, Decimal

from django.db import models, transaction

from billboards.inventory.models import Face, FaceQuerySet
from ooh_market.pricing import dating
from ooh_market.pricing.cards import Card, Span
from ooh_market.pricing.cpm import venue_family
from ooh_market.pricing.dating import Setting
from ooh_market.pricing.models import DatedRate, Floor
from waypost.accounts.models import User
from waypost.core.models import Installation
from waypost.core.money import round_money, smallest_unit
from waypost.core.tokens import hash_of
from waypost.errors import Conflict, Refusal

FACE_FIELDS = ("code", "name", "timezone", "venue_type", "rate", "rate_period")


class What(models.TextChoices):
    RATE = "rate", "Rates"
    FLOOR = "floor", "Floors"


class How(models.TextChoices):
    PERCENT = "percent", "Raise or lower by a percentage"
    AMOUNT = "amount", "Raise or lower by an amount"
    SET = "set", "Set to an amount"
    OF_RATE = "percent_of_rate", "Set to a percentage of the rate"


@dataclass(frozen=True)
class BulkChange:
    how: str
    value: Decimal
    first: date
    last: date | None = None
    what: str = What.RATE
    round_to: Decimal | None = None
    faces: list[int] = field(default_factory=list)
    """Ids. This and the next four narrow the choice, which is otherwise every face."""
    area: str = ""
    kind: str = ""
    venue_type: int | None = None
    rate_period: str = ""


@dataclass(frozen=True)
class Row:
    setting: Setting
    before: Decimal | None
    other: Decimal | None
    """The floor on its first day if it is a rate, and the rate if it is a floor."""


@dataclass(frozen=True)
class Outcome:
    change: BulkChange
    rows: list[Row]
    left_out: int
    """Faces that have no amount to work from, or that would stay as they are."""
    with_later: int
    """Faces with other dated amounts after the first day, which stay in force."""

    @property
    def face_count(self) -> int:
        return len({row.setting.face.pk for row in self.rows})

    @property
    def under_floor(self) -> int:
        """How many faces would have a rate that is below their floor."""
        sign = 1 if self.change.what == What.RATE else -1
        crossed = [row for row in self.rows if row.other and sign * (row.setting.amount - row.other) < 0]
        return len({row.setting.face.pk for row in crossed})

    @property
    def version(self) -> str:
        seen = [
            (
                face.pk,
                face.rate_period,
                first,
                last,
                f"{amount:.3f}",
                row.before is None or f"{row.before:.3f}",
            )
            for row in self.rows
            for face, first, last, amount, _ in [row.setting]
        ]
        return hash_of(f"{self.change.what} {seen}")[:16]


def preview(change: BulkChange) -> Outcome:
    faces, first, last = _chosen(change), change.first, change.last or change.first
    _check(change, faces)
    rates, floors = Card(DatedRate), Card(Floor)
    for card in rates, floors:
        card.read(faces, first, last)

    def amounts(face: Face, what: str, first: date, last: date | None) -> tuple[Span, ...]:
        card, own = (rates, face.rate) if what == What.RATE else (floors, None)
        return (
            card.spans(face, first, last, own)
            if last
            else (Span(first, first, card.standing(face, first, own)),)
        )

    def rows_of(face: Face) -> Iterator[Row]:
        other = What.FLOOR if change.what == What.RATE else What.RATE
        basis = What.RATE if change.how == How.OF_RATE else change.what
        for span in amounts(face, basis, change.first, change.last):
            if (amount := _new_amount(change, span.amount)) is None:
                continue
            days = span.first, change.last and span.last
            now = amounts(face, change.what, *days)
            if any(each.amount != amount for each in now):
                dating.check(setting := Setting(face, *days, amount))
                yield Row(setting, now[0].amount, amounts(face, other, *days)[0].amount)

    rows = [row for face in faces for row in rows_of(face)]
    changed = {row.setting.face.pk for row in rows}
    return Outcome(change, rows, len(faces) - len(changed), len(changed & _with_later(change)))


@transaction.atomic
def confirm(change: BulkChange, version: str, *, by: User | None) -> Outcome:
    """Make the change, if it still comes to exactly what its preview showed."""
    dating.lock_card()
    outcome = preview(change)
    if outcome.version != version:
        raise Conflict("The faces or their rates have changed since you saw this. Check it again.")
    settings = [row.setting for row in outcome.rows]
    if change.what == What.FLOOR:
        dating.set_floors(settings, by=by)
    else:
        dating.set_rates(settings)
    return outcome


def _chosen(change: BulkChange) -> list[Face]:
    exact = {"area__iexact": change.area, "kind": change.kind, "rate_period": change.rate_period}
    faces: FaceQuerySet = Face.objects.filter(**{name: value for name, value in exact.items() if value})
    ids = set(change.faces)
    return [
        face
        for face in faces.only(*FACE_FIELDS)
        if (not ids or face.pk in ids)
        and (not change.venue_type or change.venue_type in venue_family(face.venue_type))
    ]


def _check(change: BulkChange, faces: list[Face]) -> None:
    if not faces:
        raise Refusal("No face matches that choice.")
    if change.first < Installation.current().today():
        raise Refusal("The first day has passed. A change begins today or later.")
    if change.last and change.last < change.first:
        raise Refusal("The last day is before the first.")
    if change.how == How.OF_RATE and change.what != What.FLOOR:
        raise Refusal("Only a floor can be set to a percentage of the rate.")
    if change.round_to is not None and (change.round_to <= 0 or change.round_to % smallest_unit()):
        raise Refusal("Round to a positive amount that the currency has a coin for, such as 5.")
    periods = sorted({face.get_rate_period_display().lower() for face in faces})
    if change.how in (How.AMOUNT, How.SET) and len(periods) > 1:
        raise Refusal(
            f"These faces are priced by different periods ({', '.join(periods)}), so one amount cannot suit "
            "them all. Choose one rate period, or use a percentage."
        )


def _new_amount(change: BulkChange, old: Decimal | None) -> Decimal | None:
    if change.how == How.SET:
        exact = change.value
    elif not old:  # price on request, no floor, or given away
        return None
    elif change.how == How.AMOUNT:
        exact = old + change.value
    else:
        exact = old * (change.value + (100 if change.how == How.PERCENT else 0)) / 100
    if change.round_to and exact > 0:  # rounding makes nothing free
        exact = max((exact / change.round_to).to_integral_value(ROUND_HALF_UP), Decimal(1)) * change.round_to
    return round_money(exact)


def _with_later(change: BulkChange) -> set[int]:
    if change.last:
        return set()
    records = DatedRate.objects if change.what == What.RATE else Floor.objects
    later = records.filter(models.Q(first_day__gt=change.first) | models.Q(last_day__gte=change.first))
    return set(later.order_by().values_list("face", flat=True).distinct())
