"""Search that forgives case, accents and small typos."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Sequence
from difflib import get_close_matches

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


class SearchIndex:
    """Takes each trip's heading (name, category and place) and its description."""

    def __init__(self, texts: Sequence[tuple[str, str]]) -> None:
        self.trip_count = len(texts)
        self.headings: dict[str, list[int]] = defaultdict(list)
        self.descriptions: dict[str, list[int]] = defaultdict(list)
        for place, pair in enumerate(texts):
            for index, text in zip((self.headings, self.descriptions), pair, strict=True):
                for word in set(words_of(text)):
                    index[word].append(place)

    def relevance(self, query: str) -> np.ndarray:
        """For each trip: 2 if its heading has every word, 1 if it takes the description too, or else 0."""
        words = words_of(query)
        relevance = np.full(self.trip_count, 2 if words or not query else 0)
        for word in ([word for word in words if word not in FILLERS] or words)[:MOST_WORDS]:
            found = np.zeros(self.trip_count, dtype=int)
            for known in self.descriptions:
                if known.startswith(word):
                    found[self.descriptions[known]] = 1
            begun = [known for known in self.headings if known.startswith(word)]
            for known in begun or ([] if found.any() else self._meant_by(word)):
                found[self.headings[known]] = 2
            relevance = np.minimum(relevance, found)
        return relevance

    def _meant_by(self, word: str) -> list[str]:
        """Words that hold it, as in scripts without spaces, or else the nearest spellings."""
        holding = [known for known in self.headings if word in known]
        return holding or (get_close_matches(word, self.headings, n=2, cutoff=0.75) if len(word) > 3 else [])
