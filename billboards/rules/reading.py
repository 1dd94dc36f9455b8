"""Reads everything that binds some screens over some days, in a fixed number of queries."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import UTC, date, datetime, time

from django.db.models import Q

from billboards.audience.conditions import conditions_in_force
from billboards.audience.models import Condition, area_key
from billboards.creatives.fit import cannot_play
from billboards.creatives.models import Creative
from billboards.inventory.models import Face
from billboards.occupancy.models import Flight, PlannedShare
from billboards.occupancy.windows import DAY, Window
from billboards.rules.models import (
    CategoryBan,
    FrequencyCap,
    Pin,
    SeparationWaiver,
    Trigger,
    category_key,
)


@dataclass(frozen=True, slots=True)
class Media:
    """What a player needs to know of an approved creative."""

    id: int
    code: str
    name: str
    content_type: str
    width: int | None
    height: int | None
    category: str

    @classmethod
    def of(cls, creative: Creative) -> "Media":
        size = creative.width, creative.height
        return cls(creative.pk, creative.code, str(creative), creative.content_type, *size, creative.category)

    @property
    def is_video(self) -> bool:
        return self.content_type.startswith("video/")


class Competitor:
    __slots__ = ()
    owner: str
    separation_group: str

    def competes_with(self, other: "Competitor") -> bool:
        return (
            bool(self.separation_group)
            and self.separation_group == other.separation_group
            and self.owner != other.owner
        )


@dataclass(frozen=True, slots=True)
class Ad(Competitor):
    """A sold flight. With no approved creative it is still planned, and house content takes its spots."""

    flight_id: int
    label: str
    owner: str
    campaign: str
    category: str
    separation_group: str
    """Other owners' ads in the same one are its competitors. Empty if it is kept apart from none."""
    slots: int
    is_flexible: bool
    start: date
    end: date
    windows: tuple[Window, ...]
    creatives: tuple[Media, ...]
    unplayable: tuple[str, ...] = ()
    """What keeps its other approved creatives off the screen."""

    @property
    def is_guaranteed(self) -> bool:
        """Sold by the impression: it has no slots, and plays as planned."""
        return not self.slots

    def falls_under(self, ban: CategoryBan) -> bool:
        return ban.covers(self.category, *(each.category for each in self.creatives))


@dataclass
class ScreenRules:
    face: Face
    bans: list[CategoryBan]
    caps: list[FrequencyCap]
    triggers: list[Trigger]
    conditions: dict[int, Condition]
    """By the Unix time of their hour."""
    waived: frozenset[str] = frozenset()
    """The keys of the categories that may play back to back."""
    ads: list[Ad] = field(default_factory=list)
    pins: list[Pin] = field(default_factory=list)
    planned: dict[tuple[int, date], list[float]] = field(default_factory=dict)
    """Guaranteed flights' shares of the loop in each hour of the clock, by flight id and day."""

    def triggers_of(self, ad: Ad) -> list[Trigger]:
        return [each for each in self.triggers if each.campaign == ad.campaign]


def read_rules(faces: Sequence[Face], first: date, last: date) -> list[ScreenRules]:
    here = Q(face=None) | Q(face__in=faces)
    bans, caps = list(CategoryBan.objects.filter(here)), list(FrequencyCap.objects.filter(here))
    triggers, waivers = list(Trigger.objects.filter(here)), list(SeparationWaiver.objects.filter(here))
    # A day either side takes in every zone.
    span = datetime.combine(first - DAY, time(0), UTC), datetime.combine(last + 2 * DAY, time(0), UTC)
    conditions = (
        conditions_in_force({area_key(face.area) for face in faces}, span) if triggers else defaultdict(dict)
    )
    rules = {
        face.pk: ScreenRules(
            face,
            [ban for ban in bans if ban.applies_to(face)],
            [cap for cap in caps if cap.applies_to(face)],
            [trigger for trigger in triggers if trigger.applies_to(face)],
            conditions[area_key(face.area)],
            frozenset(category_key(waiver.category) for waiver in waivers if waiver.applies_to(face)),
        )
        for face in faces
    }
    face_of = {}
    # A window that opened the evening before may still be open.
    for face_id, ad in _ads(rules, first - DAY, last):
        rules[face_id].ads.append(ad)
        face_of[ad.flight_id] = face_id
    for pin in Pin.objects.filter(flight__in=face_of, hour__range=span):
        rules[face_of[pin.flight_id]].pins.append(pin)
    if guaranteed := [ad.flight_id for each in rules.values() for ad in each.ads if ad.is_guaranteed]:
        stored = PlannedShare.objects.filter(flight__in=guaranteed, day__range=(first, last))
        for flight_id, day, shares in stored.values_list("flight", "day", "shares"):
            rules[face_of[flight_id]].planned[flight_id, day] = shares
    return list(rules.values())


def _ads(rules: dict[int, ScreenRules], first: date, last: date) -> list[tuple[int, Ad]]:
    sold = Flight.objects.on_air(first, last).filter(reservation__face__in=list(rules))
    flights = list(sold.select_related("reservation").order_by("pk"))
    creatives = _creatives(flights)
    return [
        (screen.face.pk, _ad(flight, screen.face, creatives[flight.pk], screen.waived))
        for flight in flights
        for screen in [rules[flight.reservation.face_id]]
    ]


def _creatives(flights: Sequence[Flight]) -> dict[int, list[tuple[Creative, Media]]]:
    """The approved ones, by flight id."""
    stored = Flight.creatives.through.objects.filter(flight__in=[each.pk for each in flights])
    links = list(stored.order_by("creative").values_list("flight", "creative"))
    playable = Creative.objects.playable().filter(pk__in={creative_id for _, creative_id in links})
    media = {creative.pk: (creative, Media.of(creative)) for creative in playable}
    creatives = defaultdict(list)
    for flight_id, creative_id in links:
        if creative_id in media:
            creatives[flight_id].append(media[creative_id])
    return creatives


def _ad(flight: Flight, face: Face, approved: list[tuple[Creative, Media]], waived: frozenset[str]) -> Ad:
    # The screen may have changed since a video was approved for it.
    faults = {media: cannot_play(each, face) for each, media in approved if media.is_video}
    reservation, category = flight.reservation, category_key(flight.category)
    return Ad(
        flight_id=flight.pk,
        label=reservation.label,
        owner=flight.owner,
        campaign=flight.campaign,
        category=flight.category,
        separation_group="" if category in waived else category,
        slots=reservation.slots,
        is_flexible=flight.is_flexible,
        start=reservation.start,
        end=reservation.end or date.max,
        windows=tuple(reservation.play_windows),
        creatives=tuple(media for _, media in approved if not faults.get(media)),
        unplayable=tuple(
            f"“{media.name}” is not played: {fault}." for media, fault in faults.items() if fault
        ),
    )
