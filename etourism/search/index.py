"""Search that forgives case, accents and small typos."""

import re
import sys
import unicodedata
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable, Sequence
from difflib import get_close_matches
from functools import lru_cache

import numpy as np

MOST_WORDS = 8
FILLERS = frozenset(("a", "an", "and", "at", "for", "in", "of", "on", "the", "to", "with", "trip", "trips"))
# Unicode does not split these into a letter and an accent.
PLAIN_LETTERS = str.maketrans(
    {"ø": "o", "ł": "l", "đ": "d", "ð": "d", "ı": "i", "æ": "ae", "œ": "oe", "þ": "th"}
)


def words_of(text: str) -> list[str]:
    decomposed = unicodedata.normalize("NFKD", text.casefold().translate(PLAIN_LETTERS))
    return re.findall(r"\w+", re.sub("[\u0300-\u036f]", "", decomposed))


class Words:
    """The places of the texts that hold each word."""

    def __init__(self, texts: Iterable[str]) -> None:
        places = defaultdict(list)
        for place, text in enumerate(texts):
            for word in set(words_of(text)):
                places[word].append(place)
        self.known = sorted(places)
        self.places = {word: np.array(each, dtype=np.intc) for word, each in places.items()}

    def beginning_with(self, start: str) -> list[str]:
        return self.known[
            bisect_left(self.known, start) : bisect_left(self.known, start + chr(sys.maxunicode))
        ]

    def meant_by(self, word: str) -> list[str]:
        """Words that hold it, as in scripts without spaces, or else the nearest spellings."""
        if (holding := [known for known in self.known if word in known]) or len(word) <= 3:
            return holding
        alike = [known for known in self.known if abs(len(known) - len(word)) <= 2]
        return get_close_matches(word, alike, n=2, cutoff=0.75)


class SearchIndex:
    """Takes each trip's heading (name, category and place) and its description."""

    def __init__(self, headings: Sequence[str], descriptions: Sequence[str]) -> None:
        self.trip_count, self.headings, self.descriptions = (
            len(headings),
            Words(headings),
            Words(descriptions),
        )
        # A page asks once for its list and once for the filters' counts.
        self._matches = lru_cache(maxsize=256)(self._match)

    def relevance(self, query: str) -> np.ndarray:
        """For each trip: 2 if its heading has every word, 1 if it takes the description too, or else 0."""
        words = words_of(query)
        relevance = np.full(self.trip_count, 2 if words or not query else 0, dtype=np.int8)
        for word in ([word for word in words if word not in FILLERS] or words)[:MOST_WORDS]:
            relevance = np.minimum(relevance, self._matches(word))
        return relevance

    def _match(self, word: str) -> np.ndarray:
        found = np.zeros(self.trip_count, dtype=np.int8)
        for known in self.descriptions.beginning_with(word):
            found[self.descriptions.places[known]] = 1
        for known in self.headings.beginning_with(word) or (
            [] if found.any() else self.headings.meant_by(word)
        ):
            found[self.headings.places[known]] = 2
        return found
