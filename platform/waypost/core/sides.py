"""An operator may run only the media business, or only the trip site. A module's name gives its side."""

from waypost.core.models import Installation

MEDIA = ("billboards", "ooh_market", "waypost.promotions")
TRIPS = ("etourism", "waypost.promotions")


def is_on(module_name: str) -> bool:
    """Whether the side that this module belongs to, if any, is switched on."""
    is_media, is_trips = module_name.startswith(MEDIA), module_name.startswith(TRIPS)
    if not (is_media or is_trips):
        return True
    installation = Installation.current()
    return (installation.has_media or not is_media) and (installation.has_trips or not is_trips)
