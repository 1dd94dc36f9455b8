import re
from datetime import timedelta

from django.utils.dateparse import parse_duration

UNITS = {
    timedelta(weeks=1): "w wk wks week weeks woche wochen semaine semaines",
    timedelta(days=1): "d day days tag tage jour jours dia dias día días",
    timedelta(hours=1): "h hr hrs hour hours std stunde stunden heure heures hora horas",
    timedelta(minutes=1): "m min mins minute minutes minuten",
    timedelta(seconds=1): "s sec secs second seconds",
}
UNIT_NAMED = {name: unit for unit, names in UNITS.items() for name in names.split()}
NAMED = {"half day": "4 hours", "full day": "8 hours", "whole day": "8 hours", "all day": "8 hours"}
"""As tour operators sell them."""
LONGEST = timedelta(days=3660)
LONGEST_TEXT = 80
NUMBER = r"\d{1,9}(?:\.\d+|,\d\d?)?"
PART = re.compile(rf"({NUMBER})[ -]*([^\W\d]+)\.?(?:,? and |[, ]*)")


def read_duration(text: str, header: str = "") -> timedelta:
    """`3 days`, `1h 30m`, `2:30`, `3 days / 2 nights`, `P3D`, or a number whose unit is in the header.

    `3-4 hours` takes the longer, since a traveller must keep that much time free. `6+ hours` is six.
    """
    if len(text) > LONGEST_TEXT:
        raise ValueError(text)
    text = re.sub(r"[ ,/&(]*(and )?\d+ ?(nights?|n)\b\)?[ ,/]*", "", text.lower())
    text = NAMED.get(re.sub(r"^(a |one )|(?<=half) a| (tour|trip)$", "", text.replace("-", " ")), text)
    text = re.sub(r"^(about|approx(imately)?\.?|around|ca\.|up to|~) ?| ?\(approx\.?\)$|(?<=\d)\+", "", text)
    text = re.sub(rf"^{NUMBER} ?(-|–|—|to) ?(?=\d)", "", text)
    if re.fullmatch(NUMBER, text):
        text += next((word for word in header.split() if word in UNIT_NAMED), "")
    text = re.sub(
        r"^(\d+)[:h](\d\d)(?::(\d\d))?$", lambda clock: "{}h {}m {}s".format(*clock.groups("0")), text
    )
    parts = PART.findall(text)
    try:
        if parts and not PART.sub("", text):
            amounts = (UNIT_NAMED[unit] * float(number.replace(",", ".")) for number, unit in parts)
            duration = sum(amounts, timedelta())
        else:
            duration = (text.startswith("p") and parse_duration(text.upper())) or timedelta()
    except (KeyError, OverflowError):
        raise ValueError(text) from None
    if not timedelta() < duration <= LONGEST:
        raise ValueError(text)
    return timedelta(seconds=round(duration.total_seconds()))


def lacks_unit(text: str, header: str) -> bool:
    is_bare = re.fullmatch(rf"{NUMBER}(\+| ?[-–] ?{NUMBER})?", text)
    return bool(is_bare) and not any(word in UNIT_NAMED for word in header.split())


def write_duration(duration: timedelta) -> str:
    seconds = round(duration.total_seconds())
    for name, length, step in (("day", 86400, 86400), ("hour", 3600, 900), ("minute", 60, 60)):
        if seconds >= length and seconds % step == 0:
            return f"{seconds / length:.10g} {name}{'' if seconds == length else 's'}"
    return f"{seconds} seconds"
