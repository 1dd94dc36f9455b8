"""The operator's text in the language being read. What has no translation stays in the main language."""

from functools import cached_property
from typing import Any

from django.core.cache import caches
from django.db.models import Count, Max
from django.db.models.signals import post_delete, post_save

from etourism.glossary.models import Part, Translation, plain
from waypost.core.languages import other_language
from waypost.core.tokens import digest


class Glossary:
    """One language's names and phrases, in memory. The main language's is empty."""

    def __init__(self, language: str = "", mark: str = "") -> None:
        self.language, self.mark = language, mark
        self.stored = (
            Translation.objects.filter(language=language) if language else Translation.objects.none()
        )

    @cached_property
    def names(self) -> dict[int, str]:
        return self.by_trip(Part.NAME)

    @cached_property
    def _phrases(self) -> dict[tuple[str, str], str]:
        rows = self.stored.filter(trip=None).values_list("part", "original", "text")
        return {(part, plain(original)): text for part, original, text in rows}

    def by_trip(self, part: Part) -> dict[int, str]:
        return dict(self.stored.filter(part=part).values_list("trip", "text"))

    def phrase(self, part: str, original: str) -> str:
        return self._phrases.get((part, plain(original)), original) if self._phrases else original


_held = {"": Glossary()}


def current_glossary() -> Glossary:
    return glossary_of(other_language())


def glossary_of(language: str) -> Glossary:
    """A change made by another process shows up to two seconds late."""
    if not language:
        return _held[""]
    mark = caches["local"].get(_mark_key(language))
    if mark is None:
        changes = Translation.objects.filter(language=language).aggregate(Count("pk"), Max("changed_at"))
        caches["local"].set(_mark_key(language), mark := digest(language, changes), 2)
    if language not in _held or _held[language].mark != mark:
        _held[language] = Glossary(language, mark)
    return _held[language]


def translated(part: str, phrase: str) -> str:
    return current_glossary().phrase(part, phrase)


def forget_glossaries(**signal: Any) -> None:
    caches["local"].delete_many(map(_mark_key, list(_held)))


def _mark_key(language: str) -> str:
    return f"trips:glossary:{language}"


post_save.connect(forget_glossaries, Translation)
post_delete.connect(forget_glossaries, Translation)
