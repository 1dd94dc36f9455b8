"""Words that the user has explained with `--value`. They are remembered for the kind's later files."""

from collections.abc import Mapping

from waypost.files.cells import fold
from waypost.files.models import SavedWord

Meanings = dict[str, dict[str, str]]
"""For each field, `fold`ed words and the values that they stand for."""


def meanings_for(kind: str, given: Mapping[str, str]) -> Meanings:
    meanings: Meanings = {}
    remembered = SavedWord.objects.filter(kind=kind).values_list("field", "word", "value")
    for name, word, value in (*remembered, *_split(given)):
        meanings.setdefault(name, {})[word] = value
    return meanings


def remember(kind: str, given: Mapping[str, str]) -> None:
    """A word that is said to mean itself is forgotten."""
    for name, word, value in _split(given):
        SavedWord.objects.filter(kind=kind, field=name, word=word).delete()
        if fold(value) != word:
            SavedWord.objects.create(kind=kind, field=name, word=word, value=value)


def _split(given: Mapping[str, str]) -> list[tuple[str, str, str]]:
    return [(key.partition(":")[0], fold(key.partition(":")[2]), value) for key, value in given.items()]
