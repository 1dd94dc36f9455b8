"""The site in German, Spanish and French. Every translation is marked as a model's."""

from collections.abc import Iterator

from etourism.catalogue.models import SiteSettings, Trip
from etourism.glossary.lookup import forget_glossaries
from etourism.glossary.models import Part, Translation
from etourism.translating.texts import Text, phrases, translation_for
from waypost.demo.context import Demo
from waypost.demo.parts.bookings import MEETING_POINT
from waypost.demo.trip_texts import own_texts, read_table

ORDER = 69

LANGUAGES = ["de", "es", "fr"]


def seed(demo: Demo) -> None:
    site = SiteSettings.current()
    site.languages = LANGUAGES
    site.save()
    Translation.objects.bulk_create(
        translation_for(text, language, words, by_model=True)
        for language in LANGUAGES
        for text, words in _translated(language, demo.scale)
    )
    forget_glossaries()


def _translated(language: str, editions: int) -> Iterator[tuple[Text, str]]:
    known = {row["en"]: row[language] for row in read_table("model_translated.csv")}

    def say(phrase: str) -> str:
        """Most places have one name in every language."""
        return known.get(phrase, phrase)

    trips = {trip.name: trip for trip in Trip.objects.all()}
    for row in read_table("trips.csv"):
        known[MEETING_POINT.format(city=row["city"])] = say(MEETING_POINT).format(city=say(row["city"]))
        for edition in range(editions):
            trip = trips[own_texts(row, edition)["name"]]
            for part, words in own_texts(row, edition, say).items():
                yield Text(Part(part), getattr(trip, part), trip), words
    for text in phrases(language):
        yield text, say(text.original)
