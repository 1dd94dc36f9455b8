"""Noticing swapped latitude and longitude in a file whose rows all agree, from where the business is."""

from datetime import datetime, timedelta
from zoneinfo import ZoneInfo

from django.core.exceptions import ValidationError

from billboards.estate.changes import zone_at
from billboards.inventory.models import Face
from waypost.core.models import Installation

DIAGONAL_DEGREES = 5
"""Where latitude and longitude are closer than this, a swap only leads to a neighbouring country."""


class Swaps:
    def __init__(self) -> None:
        self.home = Installation.current().timezone
        points = Face.objects.values_list("latitude", "longitude")
        self.mapped_degrees = {(round(north), round(east)) for north, east in points if north and east}

    def check(self, north: float, east: float, stated_zone: str | None) -> str:
        """Refuse a point that is clearly swapped. For one that may be, give the doubt."""
        if abs(east) > 90:
            return ""
        zone, if_swapped = zone_at(north, east), zone_at(east, north)
        if zone in (if_swapped, stated_zone):
            return ""
        is_stray = zone != self.home and (round(north), round(east)) not in self.mapped_degrees
        would_fit = if_swapped == self.home or (round(east), round(north)) in self.mapped_degrees
        if stated_zone == if_swapped or (is_stray and would_fit and abs(north - east) > DIAGONAL_DEGREES):
            message = (
                f"latitude and longitude look swapped, for {if_swapped}; "
                f"if they are right, give the timezone {zone}"
            )
            raise ValidationError({"latitude": message})
        would_land = _is_sea(zone) and not _is_sea(if_swapped)
        would_keep_time = not _is_sea(if_swapped) and _offset(if_swapped) == _offset(self.home) != _offset(
            zone
        )
        if would_land or (is_stray and (would_fit or would_keep_time)):
            return (
                f"Check for swapped coordinates: some lie in {zone}, and swapped would lie in {if_swapped}."
            )
        return ""


def _is_sea(zone: str) -> bool:
    return zone.startswith("Etc/")


def _offset(zone: str) -> timedelta | None:
    return datetime.now(ZoneInfo(zone)).utcoffset()
