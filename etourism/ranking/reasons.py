"""Why a trip is in the box, and what the site has learned of a visitor. Each is read from the record."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from django.utils.translation import get_language
from django.utils.translation import gettext as _

from etourism.glossary.lookup import translated
from etourism.glossary.models import Part
from etourism.ranking.log import REWARDS
from etourism.search.snapshot import Catalogue
from etourism.visitors.models import Click
from waypost.learning.trips.features import DURATION, LOWEST_PRICE
from waypost.learning.trips.model import TripModel
from waypost.learning.trips.signals import Context, Signal

ENOUGH_OTHERS = 5
"""Less than this is no trend, and could give away what one other visitor did."""


class Taste(NamedTuple):
    name: str
    percent: int


def reasons_for(catalogue: Catalogue, model: TripModel, context: Context, places: Sequence[int]) -> list[str]:
    liked = [signal for signal in reversed(context.history) if signal.reward > 0]
    is_personal = model.variant != "popularity"
    return [
        (is_personal and _own_reason(catalogue, model, liked, place))
        or _common_reason(model, context.group, place)
        for place in places
    ]


def tastes(catalogue: Catalogue, history: Sequence[Signal], field: str) -> list[Taste]:
    """The visitor's most rewarded values of a trip's field, as shares of all their rewards."""
    liked = [signal for signal in history if signal.reward > 0]
    rewards: Counter[str] = Counter()
    for signal in liked:
        rewards[getattr(catalogue.trips[signal.trip].local, field)] += round(signal.reward)
    return [
        Taste(name, round(100 * reward / rewards.total())) for name, reward in rewards.most_common(5) if name
    ]


def _own_reason(catalogue: Catalogue, model: TripModel, liked: Sequence[Signal], place: int) -> str:
    trip, facts = catalogue.facts[place], catalogue.facts
    alike = [signal for signal in liked if trip.category and facts[signal.trip].category == trip.category]
    if alike:
        strongest = max(alike, key=lambda signal: signal.reward)
        name = {"trip": catalogue.trips[strongest.trip].local}
        if strongest.reward == REWARDS[Click.Kind.REQUEST]:
            return _("Because you asked about %(trip)s") % name
        if strongest.reward == REWARDS[Click.Kind.WISH]:
            return _("Because you saved %(trip)s") % name
        kind = translated(Part.CATEGORY, trip.category)
        if (get_language() or "").startswith("en"):  # the others quote it as a name
            kind = kind.lower()
        is_noun = kind.endswith(("tours", "trips"))
        return (_("Because you looked at %s") if is_noun else _("Because you looked at %s trips")) % kind
    for field in ("city", "country"):
        if (where := getattr(trip, field)) and any(
            getattr(facts[signal.trip], field) == where for signal in liked
        ):
            return _("Because you looked at trips in %s") % translated(field, where)
    for signal in liked[:3]:
        if model.default.trails.companions.count(signal.trip, place) >= ENOUGH_OTHERS:
            return _("Often viewed with %s") % catalogue.trips[signal.trip].local
    values = catalogue.features.values
    for feature, reason in (
        (LOWEST_PRICE, _("Priced like a trip you looked at")),
        (DURATION, _("Lasts about as long as a trip you looked at")),
    ):
        if (value := values[place][feature - 1]) and any(
            values[signal.trip][feature - 1] == value for signal in liked
        ):
            return reason
    return ""


def _common_reason(model: TripModel, group: int, place: int) -> str:
    clicks, expected = model.default.crowd.clicks[:, place], model.default.crowd.exposure[:, place]
    if group and clicks[1 + group] >= max(ENOUGH_OTHERS, 1.1 * expected[1 + group]):
        return _("Popular with travellers like you")
    if clicks[0] >= max(
        ENOUGH_OTHERS, min(expected[0], model.default.total_reward / model.features.trip_count)
    ):
        return _("Popular with other travellers")
    return _("Few have found this one yet") if clicks[0] < ENOUGH_OTHERS else _("Something different to try")
