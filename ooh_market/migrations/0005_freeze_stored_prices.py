"""Gives each stored line a basis, and runs that add up to its price and earn what it earned before.

Until now a price was spread evenly over a poster's days, or over a screen's promised plays. The arithmetic of
plays and periods is repeated here, so that later changes to the product cannot change what this does.
"""

from datetime import UTC, datetime, time, timedelta
from fractions import Fraction
from functools import lru_cache
from itertools import groupby
from math import prod
from zoneinfo import ZoneInfo

from dateutil.relativedelta import relativedelta
from django.db import migrations
from django.utils import timezone

DAY = timedelta(days=1)
DAYS_IN = {"day": 1, "week": 7, "four_weeks": 28}
ALL_DAY = (time(0), time(0), tuple(range(7)))
AT_ONCE = 2000


def freeze_lines(apps, schema_editor):
    lines = apps.get_model("ooh_market", "ContractLine").objects
    lines.exclude(price_period="").update(priced_by="period")
    lines.filter(contract__status="cancelled", price=0, impressions=0).update(priced_by="void")
    lines.filter(list_price=None, price__isnull=False).update(is_price_agreed=True)  # it came from a file
    seasons = list(apps.get_model("ooh_market", "Season").objects.all())
    as_sold = {each.flight_id: each for each in apps.get_model("billboards", "SoldFace").objects.all()}
    priced = lines.exclude(priced_by="void").exclude(price=None).select_related("face", "contract")
    ids = list(priced.values_list("pk", flat=True))
    for at in range(0, len(ids), AT_ONCE):
        batch = list(priced.filter(pk__in=ids[at : at + AT_ONCE]))
        for line in batch:
            line.frozen = frozen_price(line, as_sold.get(line.flight_id, line.face), seasons)
        lines.bulk_create(batch, update_conflicts=True, unique_fields=["id"], update_fields=["frozen"])


def frozen_price(line, terms, seasons):
    face, list_price, standing, negotiated = line.face, Fraction(line.price), Fraction(0), Fraction(0)
    if not line.is_price_agreed and line.list_price and line.contract.discount_percent < 100:
        list_price, negotiated = Fraction(line.list_price), Fraction(line.contract.discount_percent)
        standing = 100 - 100 * Fraction(line.price) / list_price / (1 - negotiated / 100)
    elif not line.is_price_agreed and line.list_price and not line.price:
        list_price, negotiated = Fraction(line.list_price), Fraction(100)
    frozen = {"discounts": [str(standing), str(negotiated)], "seasons_in_rate": [], "runs": []}
    if line.price_period:
        if line.contract.status in ("booked", "cancelled"):  # it is tomorrow already in some zones
            frozen["averaged_through"] = str(timezone.now().date() + DAY)
        return frozen | {"rate": str(list_price), "period": line.price_period}
    if not line.end:
        return {}

    days = [line.start + offset * DAY for offset in range((line.end - line.start).days + 1)]
    windows = tuple(
        (time.fromisoformat(each["start"]), time.fromisoformat(each["end"]), tuple(each["weekdays"]))
        for each in line.windows
    )
    weights = dict.fromkeys(days, 1)
    if terms.kind == "digital":
        hours, loop = (time(terms.opens_at), time(terms.closes_at)), terms.slots * terms.spot_seconds
        plays = {
            day: seconds_on_air(face.timezone, hours, windows, max(line.start, day - DAY), min(line.end, day), day)
            * line.slots
            // loop
            for day in [*days, line.end + DAY]
        }
        if not plays[line.end + DAY]:
            del plays[line.end + DAY]
        weights = plays if any(plays.values()) else weights
    whole = sum(weights.values())
    for weight, alike in groupby(weights, weights.get):
        run = list(alike)
        frozen["runs"].append([str(run[0]), str(run[-1]), str(list_price * weight / whole)])

    # The rate at which days are added: the one that gives this price.
    seasons = [
        each for each in seasons if each.kind in ("", face.kind) and each.area.casefold() in ("", face.area.casefold())
    ]
    parts = parts_of_periods(face.rate_period, days)
    if windows:
        shares = claimed_shares(face, windows)
        parts = [part * shares[day.weekday()] for day, part in zip(days, parts)]
    periods = sum(parts)
    if line.is_price_agreed:
        frozen["seasons_in_rate"] = [each.pk for each in seasons if all(covers(each, day) for day in days)]
    elif face.rate is None or abs(Fraction(face.rate) * line.slots * periods - list_price) >= 1:
        periods = sum(  # the face's plain rate does not explain it, so seasons may
            part * prod(1 + Fraction(each.percent) / 100 for each in seasons if covers(each, day))
            for day, part in zip(days, parts)
        ) or periods
    return frozen | {"rate": str(list_price / (periods or 1)), "period": face.rate_period}


def parts_of_periods(period, days):
    if period != "month":
        return [Fraction(1, DAYS_IN[period])] * len(days)
    parts, month = [], 0
    while len(parts) < len(days):
        length = (days[0] + relativedelta(months=month + 1) - (days[0] + relativedelta(months=month))).days
        parts, month = parts + [Fraction(1, length)] * length, month + 1
    return parts[: len(days)]


def covers(season, day):
    if not season.repeats_yearly:
        return season.first_day <= day <= season.last_day
    first, last, this = ((each.month, each.day) for each in (season.first_day, season.last_day, day))
    return first <= this <= last if first <= last else this >= first or this <= last


def claimed_shares(face, windows):
    """For each weekday, the share of the face's open hours that lies in dayparts which its windows touch."""
    open_hours = {(face.opens_at + each) % 24 for each in range((face.closes_at - face.opens_at) % 24 or 24)}
    bounds = list(zip(face.daypart_starts, [*face.daypart_starts[1:], 24]))

    def touched(weekday):
        """Hours from that day's midnight, of which the next day's are 24 and over."""
        hours = set()
        for start, end, weekdays in windows:
            opens, closes = (each.hour + each.minute / 60 for each in (start, end))
            closes += 24 * (end <= start)
            for low, high in [*bounds, *((low + 24, high + 24) for low, high in bounds)]:
                if weekday % 7 in weekdays and opens < high and closes > low:
                    hours |= {hour for hour in range(low, high) if hour % 24 in open_hours}
        return hours

    return [
        Fraction(len(touched(weekday) - {hour - 24 for hour in touched(weekday - 1)}), len(open_hours))
        for weekday in range(7)
    ]


@lru_cache(maxsize=100_000)
def seconds_on_air(zone, open_hours, windows, first_opening, last_opening, day):
    is_open = within(spans([(*open_hours, ALL_DAY[2])], zone, day - DAY, day), spans([ALL_DAY], zone, day, day))
    on_air = within(spans(windows or [ALL_DAY], zone, first_opening, last_opening), is_open)
    return sum(end - start for start, end in on_air)


def spans(windows, zone, first, last):
    openings = sorted(
        (instant(day, start, zone), instant(day if end > start else day + DAY, end, zone))
        for day in (first + offset * DAY for offset in range((last - first).days + 1))
        for start, end, weekdays in windows
        if day.weekday() in weekdays
    )
    merged = []
    for start, end in openings:
        if merged and start <= merged[-1][1]:
            merged[-1] = merged[-1][0], max(end, merged[-1][1])
        else:
            merged.append((start, end))
    return merged


def within(some, bounds):
    cut = ((max(start, opens), min(end, closes)) for start, end in some for opens, closes in bounds)
    return [(start, end) for start, end in cut if start < end]


def instant(day, wall_time, zone_name):
    """The first second at which the zone's clocks show that time or a later one."""
    wall_clock, zone = datetime.combine(day, wall_time), ZoneInfo(zone_name)
    while wall_clock.replace(tzinfo=zone).astimezone(UTC).astimezone(zone).replace(tzinfo=None) != wall_clock:
        wall_clock += timedelta(minutes=1)
    return int(wall_clock.replace(tzinfo=zone).timestamp())


class Migration(migrations.Migration):
    dependencies = [("ooh_market", "0004_frozen_prices")]

    operations = [migrations.RunPython(freeze_lines, migrations.RunPython.noop)]
