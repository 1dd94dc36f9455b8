"""The zone that a file's times are in, as an option, a header or a cell names it."""

import re
from functools import cache
from zoneinfo import available_timezones

LOCAL = "local"
"""Each face's own zone, or the installation's where there is no face."""
OFFSET = r"(?:UTC|GMT)? ?([-+−])(\d\d?)(?::?([0-5]\d))?"
IN_HEADER = re.compile(rf"(?i)(?<![a-z])((?=UTC|GMT){OFFSET}|UTC|GMT|Zulu|[a-z]+(?:/[a-z_]+)+)(?![a-z])")
ABBREVIATION = re.compile(
    r"(?i)(?<![a-z])([ECMP][SD]?T|[CEW]ES?T|ME[S]?Z|[BIJK]ST|A[ECW][SD]T|NZ[SD]T)(?![a-z])"
)
"""People write EST in summer too, and CST is three zones, so these name no zone for certain."""


def zone_named(text: str) -> str:
    """The IANA name, in whatever letter case it was written."""
    if (name := _zone_names().get(text.lower().replace(" ", "_"))) is None:
        raise ValueError(text)
    return name


def read_zone(text: str) -> str:
    """A name, or an offset like UTC+2, in the form that pandas takes."""
    if text.lower() == LOCAL:
        return LOCAL
    if text.upper() in ("Z", "ZULU", "GMT"):
        return "UTC"
    if (offset := re.fullmatch(OFFSET, text.upper())) and int(offset[2]) <= 14:
        return f"UTC{'+' if offset[1] == '+' else '-'}{int(offset[2]):02}:{offset[3] or '00'}"
    return zone_named(text)


def zone_in_header(header: str) -> str:
    """As in “Start time (UTC)” or “startUTC”. Empty if it names none."""
    for found in IN_HEADER.finditer(re.sub(r"(?<=[a-z])(?=U[Tt][Cc]|G[Mm][Tt])", " ", header)):
        try:
            return read_zone(found[1])
        except ValueError:  # such as “Date/Time”
            continue
    return ""


@cache
def _zone_names() -> dict[str, str]:
    return {name.lower(): name for name in available_timezones()}
