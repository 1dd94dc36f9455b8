"""A buyer asks for impressions, and is told at once what they cost and how many can be promised."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from datetime import date, time, timedelta
from decimal import Decimal
from typing import TYPE_CHECKING

from billboards.audience.models import has_counts
from billboards.inventory.models import Face
from billboards.occupancy.windows import EVERY_DAY, Window
from ooh_market.advertisers.models import Advertiser
from ooh_market.contracts.holds import lines_allowed
from ooh_market.contracts.plans import MAX_LINES
from ooh_market.contracts.prices import price_of_impressions
from ooh_market.pricing.cpm import CpmCard, venue_family
from ooh_market.pricing.rules import broken_rule, sold_for
from ooh_market.sites.restrictions import banned_faces, why_banned
from waypost.core.models import Installation
from waypost.core.money import round_money
from waypost.errors import Refusal

if TYPE_CHECKING:
    from billboards.guarantees.offers import Prospects

LONGEST = timedelta(days=183)
FURTHEST = timedelta(days=366)
LONGEST_STRETCH = timedelta(days=28)
"""How much later than asked the nearest offer may end."""
LEAST_GOAL, GREATEST_GOAL = 1000, 10**12


@dataclass(frozen=True)
class Brief:
    """What a buyer wants: a goal or a budget, on some screens or on all of an area and venue types."""

    first: date
    last: date
    goal: int | None = None
    budget: Decimal | None = None
    """Before tax."""
    screens: Sequence[Face] = ()
    area: str = ""
    venue_types: Sequence[int] = ()
    from_hour: int = 0
    until_hour: int = 24
    weekdays: Sequence[int] = EVERY_DAY
    cpm: Decimal | None = None
    """One that staff have agreed, in place of the rates."""

    @property
    def windows(self) -> list[Window]:
        window = Window(time(self.from_hour), time(self.until_hour % 24), tuple(sorted({*self.weekdays})))
        return [] if window == Window() else [window]


@dataclass(frozen=True)
class Offer:
    brief: Brief
    goal: int
    cpm: Decimal
    most: int
    """The greatest goal that can be promised."""
    screens: dict[Face, float]
    """Those that have room, each with the impressions that it could give."""
    bearable_fall: float | None
    """How far audiences can fall below the forecast with the goal still delivered. None unless it fits."""
    measured_part: float
    """Of that room, the part on screens with a counter. The rest is billed by its estimate."""
    left_out: int
    """Screens that were asked for, but have no rate, no audience figures or no room, or are not on sale."""
    awaiting_approval: int = 0
    """Further screens, which a newcomer can have once it is approved."""
    nearest: list[tuple[str, "Offer"]] = field(default_factory=list)
    """If it does not fit, offers that do, each with how it differs."""

    @property
    def fits(self) -> bool:
        return self.goal <= self.most

    @property
    def others(self) -> list["Offer"]:
        return [other for _, other in self.nearest]

    @property
    def price(self) -> Decimal:
        """Before tax."""
        return price_of_impressions(self.goal, self.cpm)

    @property
    def tax(self) -> Decimal:
        return round_money(self.price * Installation.current().tax_percent / 100)


def make_offer(advertiser: Advertiser, brief: Brief, *, with_nearest: bool = True) -> Offer:
    from billboards.guarantees.offers import Prospects

    _check(brief)
    asked, card = _screens(brief), CpmCard(advertiser)

    def has_cpm(screen: Face, last: date) -> bool:
        return bool(brief.cpm) or card.covers(screen, brief.first, last)

    screens = [each for each in sold_for(asked, brief.first, brief.last) if has_cpm(each, brief.last)]
    if not screens:
        rule = broken_rule(asked[0], brief.first, brief.last) or "It has no CPM rate."
        raise Refusal(f"None of those screens is sold by the impression on those dates. {asked[0]}: {rule}")
    banned = banned_faces(advertiser.industry, brief.first, brief.last)
    if not (screens := [each for each in screens if each.pk not in banned]):
        raise Refusal(f"None of those screens can be offered. {why_banned(advertiser.industry)}")
    on_sale = len(screens)
    if not advertiser.is_approved and 0 < (allowed := lines_allowed(advertiser)) < on_sale:
        screens = sorted(screens, key=lambda each: -(each.weekly_impressions or 0))[:allowed]
    if len(screens) > MAX_LINES:
        raise Refusal(
            f"That is {len(screens):,} screens, and a campaign has at most {MAX_LINES:,}. Choose an area."
        )
    counted = Face.objects.filter(has_counts(), pk__in=[each.pk for each in screens])
    counted_ids, buyer = (
        set(counted.values_list("pk", flat=True)),
        (advertiser.owner_key, advertiser.industry),
    )

    def offer_for(brief: Brief, prospects: "Prospects") -> Offer:
        headroom, audience = prospects.room(brief.last, brief.windows)
        cpm = brief.cpm or card.blended(screens, brief.first, brief.last, audience)
        goal = brief.goal or int((brief.budget or 0) * 1000 / cpm)
        most = _rounded_down(headroom.most(prospects.trust))
        room = {face: each for face, each in zip(screens, audience.sum(axis=1).tolist(), strict=True) if each}
        measured = sum(each for face, each in room.items() if face.pk in counted_ids) / (
            sum(room.values()) or 1
        )
        fall = max(headroom.bearable_fall(goal), round(1 - prospects.trust, 2)) if goal <= most else None
        withheld = on_sale - len(screens)
        return Offer(
            brief, goal, cpm, most, room, fall, measured, len(asked) - withheld - len(room), withheld
        )

    offer = offer_for(brief, Prospects(screens, brief.first, brief.last, *buyer))
    if offer.goal < LEAST_GOAL:
        raise Refusal(f"A campaign has at least {LEAST_GOAL:,} impressions, and that is {offer.goal:,}.")
    if offer.fits or not with_nearest:
        return offer
    latest = min(
        brief.last + LONGEST_STRETCH, brief.first + LONGEST, Installation.current().today() + FURTHEST
    )
    prospects, tries = Prospects(screens, brief.first, latest, *buyer), []
    if offer.most >= LEAST_GOAL:
        tries.append(("Fewer impressions", replace(brief, goal=offer.most, budget=None)))
    later = prospects.earliest_end(offer.goal, brief.last, brief.windows)
    if later:
        banned = banned_faces(advertiser.industry, brief.last, later)
        if all(each.pk not in banned and has_cpm(each, later) for each in screens):
            tries.append(("A later last day", replace(brief, last=later)))
    if brief.windows:
        tries.append(
            ("All hours of every day", replace(brief, from_hour=0, until_hour=24, weekdays=EVERY_DAY))
        )
    offers = [(how, offer_for(other, prospects)) for how, other in tries]
    return replace(offer, nearest=[(how, other) for how, other in offers if other.fits])


def check_days(first: date, last: date) -> None:
    if last < first:
        raise Refusal("The last day is before the first.")
    if last - first > LONGEST or last > Installation.current().today() + FURTHEST:
        raise Refusal("A campaign lasts at most half a year, and ends within a year from now.")


def _check(brief: Brief) -> None:
    check_days(brief.first, brief.last)
    if (brief.goal is None) == (brief.budget is None):
        raise Refusal("Give either the impressions that you want, or a budget.")
    if not 0 <= brief.from_hour < brief.until_hour <= 24:
        raise Refusal("The hours must end after they start, and by midnight.")


def _screens(brief: Brief) -> list[Face]:
    """Those that were picked, or else all that match."""
    if brief.screens:
        if static := [face.code for face in brief.screens if not face.is_digital]:
            raise Refusal(f"Impressions are sold on screens only, and {static[0]} is static.")
        return list(dict.fromkeys(brief.screens))
    found = [
        face
        for face in Face.objects.screens().filter(
            is_for_sale=True, **{"area__iexact": brief.area} if brief.area else {}
        )
        if not brief.venue_types or set(brief.venue_types) & set(venue_family(face.venue_type))
    ]
    if not found:
        raise Refusal("No screen on sale is in that area and of those venue types.")
    return found


def _rounded_down(impressions: float) -> int:
    """To three digits, since a forecast knows no more."""
    whole = int(impressions + 0.001)
    step = 10 ** max(len(str(whole)) - 3, 0)
    return whole // step * step
