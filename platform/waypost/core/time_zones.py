from tzfpy import get_tz


def zone_name_at(latitude: float | None, longitude: float | None) -> str:
    """Empty without coordinates. The first call loads a map of the world, so store the answer."""
    return "" if latitude is None or longitude is None else get_tz(longitude, latitude)
