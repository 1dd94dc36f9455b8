from datetime import timedelta

from rest_framework.test import APIClient

from etourism.catalogue.models import Extra, SiteSettings
from tests.etourism.bookings.support import make_departure
from tests.files.support import load
from waypost.api.models import ApiKey

TRANSLATIONS = """language,trip,part,original,text,model_translated
de,SAIL,name,,Segeln zwischen den Inseln,yes
de,SAIL,description,,Drei Tage in stillen Buchten.,
de,SAIL,itinerary,,Tag 1: Leinen los,
de,,category,Sailing,Segeltörns,
de,,country,Croatia,Kroatien,
de,SAIL,meeting_point,,Pier 3 am blauen Tor,
de,,extra,Wetsuit,Neoprenanzug,
de,,transfer_details,Example Bank 123,Beispielbank 123,
de,,headline,Come aboard,Kommen Sie an Bord,
es,SAIL,name,,A vela entre las islas,
es,SAIL,description,,Tres días navegando por calas tranquilas.,
es,SAIL,itinerary,,Día 1: Zarpamos,
es,,category,Sailing,Vela,
es,,country,Croatia,Croacia,
es,SAIL,meeting_point,,"Muelle 3, junto a la puerta azul",
es,,extra,Wetsuit,Traje de neopreno,
"""


def api_of(owner):
    secret = ApiKey(name="Desk", scopes=["trips:read", "trips:write"], created_by=owner).issue()
    return APIClient(headers={"authorization": f"Bearer {secret}"})


def speak(*languages):
    site = {
        "transfer_details": "Example Bank 123",
        "takes_payment_on_the_day": True,
        "headline": "Come aboard",
    }
    SiteSettings(languages=list(languages), tax_percent="7.5", **site).save()


def sailing(translated=True):
    """A departure of a trip that has every kind of text, on a site in four languages."""
    speak("de", "es", "fr")
    departure = make_departure(
        days=100,
        code="SAIL",
        name="Sail the islands",
        description="Three days in quiet coves.",
        itinerary="Day 1: Cast off",
        category="Sailing",
        city="Split",
        country="Croatia",
        meeting_point="Pier 3, by the blue gate",
        has_pickup=True,
        duration=timedelta(days=3),
    )
    Extra.objects.create(trip=departure.trip, name="Wetsuit", price=21)
    if translated:
        load("translations", TRANSLATIONS)
    return departure
