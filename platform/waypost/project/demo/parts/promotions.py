"""Trips on a few of the kiosks."""

from billboards.inventory.models import Face
from waypost.project.demo.context import Demo
from waypost.project.promotions.models import PromotingScreen
from waypost.project.promotions.placing import place_promotions

ORDER = 65


def seed_history(demo: Demo) -> None:
    for face in Face.objects.filter(code__startswith="KSK")[:4]:
        PromotingScreen.objects.get_or_create(face=face, defaults={"trips_at_once": 2})
    place_promotions()
