"""Putting advice on the rate card, exactly as it was seen or not at all."""

from collections.abc import Collection, Iterator
from itertools import groupby

from django.db import transaction
from django.utils import timezone

from ooh_market.advice.models import Advice, AdvisedRate
from ooh_market.pricing.cards import MOST_FACES_NAMED, Card
from ooh_market.pricing.dating import Setting, lock_card, set_rates
from ooh_market.pricing.models import DatedRate, Floor
from waypost.accounts.models import User
from waypost.core.batches import batched
from waypost.core.models import Installation
from waypost.errors import Conflict, Refusal
from waypost.ledger.faces import month_end

WORKED_OUT_AGAIN = "The advice has been worked out again since you saw it. Look at the new advice first."
MOST_NAMED = 5


@transaction.atomic
def apply(ids: Collection[int], *, by: User | None) -> int:
    """Gives the number of faces whose rates changed. What was applied before is passed over."""
    lock_card()
    chosen = list(Advice.objects.select_related("face").in_bulk(ids).values())
    if len(chosen) < len(set(ids)):
        raise Conflict(WORKED_OUT_AGAIN)
    if not (chosen := [each for each in chosen if each.move != Advice.Move.KEEP and not each.applied_at]):
        raise Refusal("Choose a face that has a suggestion still to apply.")
    _check_card(chosen)
    changes = [(each.face, month) for each in chosen for month in each.months if month.is_changed]
    set_rates([setting for each in chosen for setting in _settings(each)])
    AdvisedRate.objects.bulk_create(
        AdvisedRate(face=face, month=month.first, before=month.rate, after=month.suggested, by=by)
        for face, month in changes
    )
    for some in batched([each.pk for each in chosen], MOST_FACES_NAMED):
        Advice.objects.filter(pk__in=some).update(applied_at=timezone.now())
    return len(chosen)


def _settings(advice: Advice) -> Iterator[Setting]:
    """Months in a row that get one rate are one dated rate."""
    for rate, run in groupby(advice.months, lambda month: month.suggested if month.is_changed else None):
        if rate is not None:
            months = list(run)
            yield Setting(advice.face, months[0].first, month_end(months[-1].first), rate)
            yield from (Setting(advice.face, each.first, None, rate) for each in months if each.runs_on)


def _check_card(chosen: list[Advice]) -> None:
    first, last = chosen[0].months[0].first, month_end(chosen[0].months[-1].first)
    if first <= Installation.current().today():
        raise Conflict(f"This advice was worked out before {first:%B} began. Work it out again.")
    rates, floors = Card(DatedRate), Card(Floor)
    for card in (rates, floors):
        card.read([each.face for each in chosen], first, last)

    def has_moved(advice: Advice) -> bool:
        face = advice.face
        for month in (each for each in advice.months if each.is_changed):
            days = month.first, month_end(month.first)
            floor = max(span.amount or 0 for span in floors.spans(face, *days))
            if any(span.amount != month.rate for span in rates.spans(face, *days, face.rate)):
                return True
            if month.percent < 0 and (month.suggested or 0) < floor:
                return True
        return face.rate_period != advice.period

    if moved := [each.face.code for each in chosen if has_moved(each)]:
        others = f" and {len(moved) - MOST_NAMED:,} more" if moved[MOST_NAMED:] else ""
        raise Conflict(
            f"The rate or floor of {', '.join(moved[:MOST_NAMED])}{others} has changed since this advice "
            "was worked out. Nothing was applied. Work it out again."
        )
