"""Trips on a few of the kiosks."""

from billboards.inventory.models import Face
from waypost.demo.context import Demo
from waypost.promotions.models import PromotingScreen
from waypost.promotions.placing import place_promotions

ORDER = 65


def seed_history(demo: Demo) -> None:
    for face in Face.objects.filter(code__startswith="KSK")[:4]:
        PromotingScreen.objects.get_or_create(face=face, defaults={"trips_at_once": 2})
    place_promotions()
