"""What there is to translate, how far each language has got, and storing a translation."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any

from django.db import models
from django.db.models import Count, Q, QuerySet
from django.db.models.signals import post_save

from etourism.catalogue.models import Extra, SiteSettings, Trip, TripPhoto
from etourism.glossary.models import LONG_PARTS, OWN_PARTS, Part, Translation, plain
from waypost.core.batches import batched
from waypost.core.tokens import digest
from waypost.errors import Refusal

TRIPS_PHRASES = (Part.CATEGORY, Part.COUNTRY, Part.CITY, Part.MEETING_POINT)
LONGEST_LINE, LONGEST_TEXT = 300, 100_000


class State(models.TextChoices):
    MISSING = "missing"
    OUT_OF_DATE = "out_of_date", "Out of date"
    BY_MODEL = "model_translated", "Model-translated"
    DONE = "done"


@dataclass
class Text:
    """Something that the site says in the main language, with its translation if it has one."""

    part: Part
    original: str
    trip: Trip | None = None
    translation: Translation | None = None

    @property
    def key(self) -> tuple[str, str]:
        return self.part, str(self.trip.pk) if self.trip else digest(plain(self.original))

    @property
    def is_long(self) -> bool:
        return self.part in LONG_PARTS

    @property
    def state(self) -> State:
        if self.translation is None:
            return State.MISSING
        return _state(self.translation.is_out_of_date, self.translation.is_model_translated)


def texts_of(trips: Iterable[Trip], language: str) -> list[Text]:
    """Those that belong to these trips alone."""
    texts = [
        Text(part, original, trip)
        for trip in trips
        for part in OWN_PARTS
        if (original := getattr(trip, part))
    ]
    stored = Translation.objects.filter(trip__in={text.trip for text in texts})
    return with_translations(texts, stored.filter(language=language))


def phrases(language: str) -> list[Text]:
    site = SiteSettings.current()
    originals: dict[Part, Iterable[str]] = {
        Part.HEADLINE: [site.headline],
        **{part: _distinct(Trip, part.value) for part in TRIPS_PHRASES},
        Part.EXTRA: _distinct(Extra, "name"),
        Part.CAPTION: _distinct(TripPhoto, "caption"),
        Part.TRANSFER_DETAILS: [site.transfer_details],
    }
    texts = (Text(part, each) for part, found in originals.items() for each in found if each.strip())
    distinct = {text.key: text for text in texts}
    return with_translations(
        list(distinct.values()), Translation.objects.filter(language=language, trip=None)
    )


def every_text(language: str) -> Iterator[Text]:
    yield from phrases(language)
    for trips in batched(Trip.objects.only("code", *OWN_PARTS).order_by("pk").iterator()):
        yield from texts_of(trips, language)


def with_translations(texts: list[Text], stored: Iterable[Translation]) -> list[Text]:
    by_key = {(each.part, each.key): each for each in stored}
    for text in texts:
        text.translation = by_key.get(text.key)
    return texts


def trips_with(state: str, language: str) -> QuerySet[Trip]:
    """Those that have a text of their own in that state; without a state, all that have a text."""
    stored, found = Translation.objects.filter(language=language, trip__isnull=False), Q()
    kinds: dict[str, Q] = {
        State.OUT_OF_DATE: Q(is_out_of_date=True),
        State.BY_MODEL: Q(is_out_of_date=False, is_model_translated=True),
        State.DONE: Q(is_out_of_date=False, is_model_translated=False),
    }
    for part in OWN_PARTS:
        having = Q(pk__in=stored.filter(kinds.get(state, Q()), part=part).values("trip"))
        found |= ~Q(**{part.value: ""}) & (~having if state == State.MISSING else having if state else Q())
    return Trip.objects.filter(found)


def count_own_texts(language: str) -> Counter[State]:
    totals = Trip.objects.aggregate(**{f"{part}s": Count("pk", ~Q(**{part.value: ""})) for part in OWN_PARTS})
    stored = Translation.objects.filter(language=language, trip__isnull=False)
    counts = Counter({State.MISSING: sum(totals.values())})
    for *flags, count in stored.values_list("is_out_of_date", "is_model_translated").annotate(Count("pk")):
        counts[_state(*flags)] += count
        counts[State.MISSING] -= count
    return counts


def translation_for(text: Text, language: str, words: str, *, by_model: bool = False) -> Translation:
    """The text's translation with these words, not yet saved. `text.original` is what the translator saw."""
    words = words.replace("\r\n", "\n").strip() if text.is_long else " ".join(words.split())
    if len(words) > (longest := LONGEST_TEXT if text.is_long else LONGEST_LINE):
        raise Refusal(f"{text.part.label} translations may have {longest:,} characters at most.")
    now = getattr(text.trip, text.part) if text.trip else text.original
    if not now.strip():
        raise Refusal(f"There is no {text.part.label.lower()} in the main language to translate.")
    translation = text.translation or Translation(
        language=language, part=text.part, key=text.key[1], trip=text.trip
    )
    translation.original, translation.text, translation.is_model_translated = text.original, words, by_model
    translation.is_out_of_date = plain(text.original) != plain(now)
    return translation


def translate(text: Text, language: str, words: str) -> None:
    """By a person. No words take the translation away."""
    with_translations([text], Translation.objects.filter(language=language, part=text.part, key=text.key[1]))
    if words.strip():
        translation_for(text, language, words).save()
    elif text.translation:
        text.translation.delete()


def _state(is_out_of_date: bool, is_model_translated: bool) -> State:
    return State.OUT_OF_DATE if is_out_of_date else State.BY_MODEL if is_model_translated else State.DONE


def _distinct(model: Any, field: str) -> Iterable[str]:
    return model.objects.order_by(field).values_list(field, flat=True).distinct()


def _follow_trip(instance: Trip, created: bool, **signal: Any) -> None:
    """A text that is taken off a trip goes in every language."""
    for translation in () if created else instance.translations.all():
        now = plain(getattr(instance, translation.part))
        if not now:
            translation.delete()
        elif translation.is_out_of_date != (now != plain(translation.original)):
            Translation.objects.filter(pk=translation.pk).update(
                is_out_of_date=not translation.is_out_of_date
            )


post_save.connect(_follow_trip, Trip)
