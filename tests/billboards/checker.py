"""Checks a day of spots against the stored rules. It uses the tables, the clock and no scheduler code."""

import re
from collections import Counter, defaultdict
from datetime import UTC, datetime, time, timedelta
from functools import cache
from itertools import pairwise

from billboards.audience.models import Condition
from billboards.occupancy.models import Flight
from billboards.rules.models import CategoryBan, FrequencyCap, Pin, Trigger

MINUTE = timedelta(minutes=1)


def within_hours(hour, first, stop):
    return first <= hour < stop if first < stop else hour >= first or hour < stop


class Checker:
    def __init__(self, face, day):
        self.face = face
        self.start, self.end = (
            datetime.combine(each, time(0), face.zone).astimezone(UTC) for each in (day, day + timedelta(1))
        )
        self.flights = {
            each.pk: each
            for each in Flight.objects.select_related("reservation").filter(reservation__face=face)
        }
        self.bans, self.caps = list(CategoryBan.objects.all()), list(FrequencyCap.objects.all())
        self.triggers, self.pins = list(Trigger.objects.all()), list(Pin.objects.all())
        self.weather = dict(Condition.objects.values_list("time", "weather"))
        self.is_sold, self.is_banned = cache(self._is_sold), cache(self._is_banned)
        length = timedelta(seconds=face.slots * face.spot_seconds)
        self.loops = [
            (self.start + n * length, self.start + (n + 1) * length)
            for n in range((self.end - self.start) // length)
        ]

    def broken_rules(self, spots):
        """What must never happen, whatever else gives way."""
        ads = [spot for spot in spots if spot.flight_id]
        for spot in ads:
            for minute in self._minutes(spot.start, spot.end):
                if not self.is_sold(spot.flight_id, minute) or self.is_banned(spot.flight_id, minute):
                    yield f"flight {spot.flight_id} may not play at {minute}"
            if spot.end - spot.start < timedelta(seconds=self.face.spot_seconds):
                yield f"the spot at {spot.start} is cut short"
        for one, other in pairwise(spots):
            if one.end > other.start:
                yield f"spots overlap at {other.start}"
            if one.end == other.start and one.flight_id and other.flight_id:
                first, second = self.flights[one.flight_id], self.flights[other.flight_id]
                if first.category and first.category == second.category and first.owner != second.owner:
                    yield f"competitors meet at {other.start}"
        for cap in self.caps:
            capped = [spot for spot in ads if self.flights[spot.flight_id].campaign == cap.campaign]
            hours = Counter((spot.start - self.start) // timedelta(hours=1) for spot in capped)
            if max(hours.values(), default=0) > cap.plays_an_hour:
                yield f"{cap.campaign} passes its cap"

    def unmet_promises(self, spots, problems=()):
        """What may give way only if one of the day's `problems` says so, with the right figures."""
        length = self.loops[0][1] - self.loops[0][0]
        played = defaultdict(Counter)
        for spot in spots:
            played[spot.flight_id][self.start + (spot.start - self.start) // length * length] += 1
        for pk, flight in self.flights.items():
            sold = [
                start
                for start, end in self.loops
                if all(self.is_sold(pk, each) for each in self._minutes(start, end))
            ]
            slots = flight.reservation.slots
            # One play may go to keep competitors apart at midnight or at a handover.
            slack = 1 if flight.category else 0
            due, total = slots * len(sold), played[pk].total()
            promised, of = self.named(pk, problems, r"gets ([\d,]+) of its ([\d,]+) plays") or (due, due)
            if of != due or not 0 <= promised - total <= slack:
                yield f"flight {pk} has {total} plays of {due}, not the stated {promised} of {of}"
            if promised < due and not self._can_be_held_back(flight):
                yield f"flight {pk} lacks plays, though no rule bears on it"
            gaps = sum(played[pk][start] != slots for start in sold)
            if not flight.is_flexible and gaps > slack + due - promised:
                yield f"flight {pk} is not in every loop"
        for pin in self.pins:
            in_hour = sum(
                plays
                for start, plays in played[pin.flight_id].items()
                if pin.hour <= start < pin.hour + 60 * MINUTE
            )
            named = self.named(pin.flight_id, problems, r"is pinned .* leave it (\d+)")
            if self.start <= pin.hour < self.end and in_hour < (named[0] if named else pin.plays):
                yield f"flight {pin.flight_id} misses its pin"

    def named(self, pk, problems, pattern):
        """The numbers in the problem that says this of the flight, or None if none does."""
        label = re.escape(self.flights[pk].reservation.label)
        for problem in problems:
            if found := re.search(f": {label} {pattern}", problem):
                return [int(number.replace(",", "")) for number in found.groups()]
        return None

    def _can_be_held_back(self, flight):
        """A fixed share gives way only to a rule of its own. A flexible one also to others' needs."""
        return (
            flight.is_flexible
            or any(ban.category == flight.category for ban in self.bans)
            or any(cap.campaign == flight.campaign for cap in self.caps)
            or (
                flight.category
                and any(each.category == flight.category for each in self.flights.values() if each != flight)
            )
        )

    def has_room(self, flight, start, end):
        """Whether it may play in that loop, with room to keep all of its category apart."""
        alike = [
            each
            for each in self.flights.values()
            if each.category == flight.category and self.may_play(each.pk, start, end)
        ]
        room = max(self.face.slots - len(alike), self.face.slots // 2)
        is_crowded = (
            flight.category and len(alike) > 1 and sum(each.reservation.slots for each in alike) > room
        )
        return flight in alike and not is_crowded

    def may_play(self, pk, start, end):
        return all(
            self.is_sold(pk, each) and not self.is_banned(pk, each) for each in self._minutes(start, end)
        )

    def _minutes(self, start, end):
        minute = start.replace(second=0)
        while minute < end:
            yield minute
            minute += MINUTE

    def _is_sold(self, pk, minute):
        flight, local = self.flights[pk], minute.astimezone(self.face.zone)
        booking, clock = flight.reservation, f"{local:%H:%M}"
        wanted = [each.weather for each in self.triggers if each.campaign == flight.campaign]
        if booking.state != "active" or not within_hours(local.hour, self.face.opens_at, self.face.closes_at):
            return False
        if wanted and self.weather.get(minute.replace(minute=0)) not in wanted:
            return False
        for window in booking.windows or [{"start": "00:00", "end": "00:00", "weekdays": range(7)}]:
            opened = local.date() - timedelta(days=clock < window["start"])
            is_its_day = booking.start <= opened <= booking.end and opened.weekday() in window["weekdays"]
            if is_its_day and within_hours(clock, window["start"], window["end"]):
                return True
        return False

    def _is_banned(self, pk, minute):
        hour = minute.astimezone(self.face.zone).hour
        return any(
            ban.category == self.flights[pk].category and within_hours(hour, ban.from_hour, ban.until_hour)
            for ban in self.bans
        )
