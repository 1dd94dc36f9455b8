"""Profit for whole months, by face, site, area or month. It reads only the two tables of monthly sums."""

from collections import defaultdict
from dataclasses import dataclass, replace
from datetime import date
from typing import Any, NamedTuple

from django.db.models import Q, QuerySet, Sum

from billboards.inventory.models import Face, FaceQuerySet, Site, face_label
from ooh_market.profit.models import BookedMonth
from waypost.ledger.faces import NOTHING, Profit, month_end, months_between, profit_by
from waypost.ledger.models import NO_FACE

GROUPINGS = ("face", "site", "area", "month")
OF_NO_FACE = "Not on a face"


class Sales(NamedTuple):
    days: float = 0
    booked: float = 0
    year_before: float = 0
    achieved: float = 0
    card: float = 0


class Row(NamedTuple):
    kind: str
    """One of `GROUPINGS`, or empty for a total and for what belongs to no face."""
    key: Any
    name: str
    money: Profit
    sales: Sales
    face_days: int

    @property
    def occupancy(self) -> float | None:
        return _percent(self.sales.days, self.face_days)

    @property
    def of_card(self) -> float | None:
        return _percent(self.sales.achieved, self.sales.card)

    @property
    def on_last_year(self) -> float | None:
        return _percent(self.sales.booked - self.sales.year_before, self.sales.year_before)


def _percent(part: float, whole: float) -> float | None:
    return 100 * part / whole if whole else None


def added_up(rows: list[Row], kind: str = "", key: Any = None, name: str = "Total") -> Row:
    money = Profit(*(sum(column, NOTHING) for column in zip(*(row.money for row in rows), strict=True)))
    sales = Sales(*map(sum, zip(*(row.sales for row in rows), strict=True)))
    return Row(kind, key, name, money, sales, sum(row.face_days for row in rows))


@dataclass
class Report:
    first: date
    """The first day of the first month."""
    last: date
    """Any day of the last."""
    area: str = ""
    site: Site | None = None
    face_ids: list[int] | None = None

    def rows(self, grouping: str) -> list[Row]:
        """Without an area or a site, they add up to the trial balance's revenue and costs."""
        if grouping == "month":
            return self._by_month()
        money, sales = profit_by("face_id", self.first, self.last, self._ids), self._sales("face_id")
        days, no_money, no_sales = (month_end(self.last) - self.first).days + 1, Profit(), Sales()
        groups: dict[tuple[str, Any, str], list[Row]] = defaultdict(list)
        listed = self.faces.values_list("pk", "code", "name", "area", "site", "site__name", "is_for_sale")
        for pk, code, name, area, site_id, site_name, is_for_sale in listed:
            its_days = days if is_for_sale or pk in sales else 0
            row = Row(
                "face", pk, face_label(code, name), money.get(pk, no_money), sales.get(pk, no_sales), its_days
            )
            if grouping == "area":
                groups["area", area, area or "No area"].append(row)
            else:  # a face that is on no site stands for itself
                groups[("site", site_id, site_name) if grouping == "site" and site_id else row[:3]].append(
                    row
                )
        rows = [added_up(its, *key) if its[1:] else Row(*key, *its[0][3:]) for key, its in groups.items()]
        return rows + self.on_no_face()

    def on_no_face(self) -> list[Row]:
        money = profit_by("face_id", self.first, self.last, [NO_FACE]) if self._ids is None else {}
        return [Row("", None, OF_NO_FACE, rest, Sales(), 0) for rest in money.values() if any(rest)]

    @property
    def faces(self) -> FaceQuerySet:
        chosen = {"area": self.area or None, "site": self.site, "pk__in": self.face_ids}
        return Face.objects.filter(**{name: value for name, value in chosen.items() if value is not None})

    @property
    def _ids(self) -> Any:
        return self.faces.values("pk") if self.area or self.site or self.face_ids is not None else None

    @property
    def _booked(self) -> QuerySet[BookedMonth]:
        months = BookedMonth.objects.filter(month__range=(self.first, self.last))
        return months if self._ids is None else months.filter(face_id__in=self._ids)

    def _sales(self, key: str) -> dict[Any, Sales]:
        columns: list[Any] = [Sum(name) for name in Sales._fields]
        sums = self._booked.values_list(key).annotate(*columns)
        return {row[0]: Sales(*row[1:]) for row in sums}

    def _by_month(self) -> list[Row]:
        money, sales = profit_by("month", self.first, self.last, self._ids), self._sales("month")
        faces = self.faces.filter(Q(is_for_sale=True) | Q(pk__in=self._booked.values("face_id"))).count()
        return [
            Row(
                "month",
                first,
                f"{first:%b %Y}",
                money.get(first, Profit()),
                sales.get(first, Sales()),
                faces * last.day,
            )
            for first, last in months_between(self.first, month_end(self.last))
        ]


class FaceRows:
    """`report.rows("face")` for a paginator, which works out only the rows that it takes."""

    def __init__(self, report: Report) -> None:
        self.report, self.faces, self.last_rows = report, report.faces.count(), report.on_no_face()

    def __len__(self) -> int:
        return self.faces + len(self.last_rows)

    def __getitem__(self, part: slice) -> list[Row]:
        ids = list(self.report.faces.values_list("pk", flat=True)[part])
        rows = replace(self.report, face_ids=ids).rows("face")
        return rows + self.last_rows if part.start <= self.faces < part.stop else rows
