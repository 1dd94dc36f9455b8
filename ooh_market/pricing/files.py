from collections import defaultdict
from collections.abc import Iterable, Sequence
from datetime import date
from functools import partial
from itertools import pairwise
from typing import TYPE_CHECKING, Any

from billboards.estate.files import FACE_HEADERS
from billboards.estate.trade_words import RATE_HEADERS, Period, period_in
from ooh_market.pricing import dating
from ooh_market.pricing.dating import Setting
from ooh_market.pricing.models import DatedAmount, DatedRate, Floor
from ooh_market.sites.files import NO_END
from waypost.errors import Refusal
from waypost.files.cells import Date, Money, Reference
from waypost.files.registry import Field, Kind, register
from waypost.files.report import counted

if TYPE_CHECKING:
    from waypost.files.batches import Batch


def store(model: type[DatedAmount], name: str, batch: "Batch") -> None:
    settings, assumed = {}, 0
    for row, values in batch.records():
        period = values.get("rate_period", "")
        setting = Setting(values["face"], values["first_day"], values.get("last_day"), values[name], period)
        try:
            dating.check(setting)
        except Refusal as refusal:
            batch.reject([row], "", str(refusal))
        else:
            settings[row], assumed = setting, assumed + (not period)
    clashing = _clashing(settings)
    batch.reject(sorted(clashing), "first_day", f"another row gives this face another {name} for those days")
    good = [setting for row, setting in settings.items() if row not in clashing]
    new, changed = dating.store(model, good)
    batch.count(new=new, changed=changed, unchanged=len(good) - new - changed)
    if assumed:
        batch.note(f"Took {counted(assumed, name)} with no period to be for the face's own rate period.")


def _clashing(settings: dict[int, Setting]) -> set[int]:
    """Rows of one face that overlap, or that have no last day and begin together."""
    alike = defaultdict(list)
    for row, each in settings.items():
        alike[each.face.pk, each.last is None].append((each.first, each.last or each.first, row))
    return {
        row
        for days in alike.values()
        for (_, last, earlier), (first, _, later) in pairwise(sorted(days))
        if first <= last and settings[earlier] != settings[later]
        for row in (earlier, later)
    }


def export(model: type[DatedAmount], first: date | None, last: date | None) -> Iterable[Sequence[Any]]:
    rows = model._default_manager.filter(first_day__lte=last or date.max).exclude(
        last_day__lt=first or date.min
    )
    columns = "face__code", "first_day", "last_day", "amount", "period"
    return rows.order_by("face__code", "first_day", "pk").values_list(*columns).iterator()


def _kind(kind: str, model: type[DatedAmount], name: str, synonyms: str, **options: Any) -> Kind:
    starts = "from, start, start date, effective, effective from, effective date, valid from, date from, date"
    ends = "to, until, end, end date, effective to, effective until, valid to, valid until, date to, expires"
    fields = (
        Field("face", Reference(kind="faces"), True, f"code, {FACE_HEADERS}", "12B"),
        Field("first_day", Date(), True, starts, "2027-04-01"),
        Field("last_day", NO_END, False, ends, looks_like=r"\b(ends?|last|until|through|thru|expir\w*)\b"),
        Field(name, Money(), True, synonyms, "950.00", implies=period_in),
        Field(
            "rate_period",
            Period(),
            synonyms="period, rate per, price period, per",
            looks_like=r"period|\b(basis|cycle|term|frequency|per)\b",
            example="week",
        ),
    )
    return Kind(kind, model, fields, partial(store, model, name), export=partial(export, model), **options)


register(
    _kind(
        "dated_rates",
        DatedRate,
        "rate",
        f"new rate, {RATE_HEADERS}, price, rate card, amount",
        description="What each face costs from a day on, or for some days.",
        api_area="sales",
    )
)
register(
    _kind(
        "floors",
        Floor,
        "floor",
        "floor *, * floor, minimum price, minimum rate, min price, min rate, lowest price, amount",
        description="The least that you take for each face without an owner's approval.",
        api_area="floors",
    )
)
