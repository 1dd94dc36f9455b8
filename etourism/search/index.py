"""Search that forgives case, accents, endings and small typos, and knows synonyms."""

import sys
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache, reduce

import numpy as np
from rapidfuzz import fuzz, process

from etourism.search.synonyms import thesaurus
from etourism.search.words import Language, words_of

IN_DESCRIPTION, LIKE_HEADING, IN_HEADING = 1, 2, 3
"""How well a trip matches: by its description, by a synonym in its heading, or by the word itself there."""


class Words:
    """The places of the texts that hold each word."""

    def __init__(self, texts: Sequence[str], language: Language) -> None:
        places = defaultdict(list)
        for place, text in enumerate(texts):
            for word in set(words_of(text)):
                places[word].append(place)
        self.count, self.known = len(texts), sorted(places)
        self._places = {word: np.array(each, dtype=np.intc) for word, each in places.items()}
        self._forms: dict[str, list[str]] = {}
        for word, stem in zip(self.known, language.stems(self.known), strict=True):
            self._forms.setdefault(stem, []).append(word)

    def holding(self, words: Iterable[str]) -> np.ndarray:
        """For each text, whether it has any of these known words."""
        found = np.zeros(self.count, dtype=bool)
        if places := [self._places[word] for word in words]:
            found[np.concatenate(places)] = True
        return found

    def forms_of(self, stem: str) -> list[str]:
        return self._forms.get(stem, [])

    def beginning_with(self, start: str) -> list[str]:
        return self.known[
            bisect_left(self.known, start) : bisect_left(self.known, start + chr(sys.maxunicode))
        ]

    def meant_by(self, word: str) -> list[str]:
        """Words that hold it, as in scripts without spaces, or else the nearest spellings."""
        if (holding := [known for known in self.known if word in known]) or len(word) <= 3:
            return holding
        alike = [known for known in self.known if abs(len(known) - len(word)) <= 2]
        return [each[0] for each in process.extract(word, alike, scorer=fuzz.ratio, limit=2, score_cutoff=75)]


class SearchIndex:
    """Takes each trip's heading (name, category and place) and its description, in one language."""

    def __init__(
        self,
        headings: Sequence[str],
        descriptions: Sequence[str],
        language: str,
        synonyms: Iterable[tuple[str, str]] = (),
    ) -> None:
        self.language = Language(language)
        self.headings, self.descriptions = Words(headings, self.language), Words(descriptions, self.language)
        self._thesaurus = thesaurus(self.language, synonyms)
        # A page asks once for its list and once for the filters' counts.
        self.relevance = lru_cache(maxsize=256)(self._relevance)

    def _relevance(self, query: str) -> np.ndarray:
        """For each trip, its worst match among the words of the query; 0 if it lacks one."""
        words = self.language.keywords(query)
        at_best = np.full(self.headings.count, IN_HEADING if words or not query else 0, dtype=np.int8)
        return reduce(np.minimum, self._matches(words), at_best)

    def _matches(self, words: list[str]) -> Iterator[np.ndarray]:
        """One for each word, or for each longest phrase that has synonyms."""
        stems, start = tuple(self.language.stems(words)), 0
        while start < len(words):
            ends = range(len(words), start, -1)
            end = next((end for end in ends if stems[start:end] in self._thesaurus), start + 1)
            meanings = self._thesaurus.get(stems[start:end], set())
            typed = zip(words[start:end], stems[start:end], strict=True)
            found = reduce(np.minimum, (self._as_typed(*each, may_guess=not meanings) for each in typed))
            for meaning in meanings:
                found = np.maximum(found, reduce(np.minimum, map(self._as_synonym, meaning)))
            yield found
            start = end

    def _as_typed(self, word: str, stem: str, *, may_guess: bool) -> np.ndarray:
        """A word with synonyms is no typo, and "ski" is not the start of "skipper"."""
        headings, descriptions = self.headings.forms_of(stem), self.descriptions.forms_of(stem)
        if may_guess or len(word) > 3:
            headings = headings + self.headings.beginning_with(word)
        if may_guess:
            descriptions = descriptions or self.descriptions.beginning_with(word)
            if not (headings or descriptions):
                headings = self.headings.meant_by(word)
        return self._graded(headings, descriptions, IN_HEADING)

    def _as_synonym(self, stem: str) -> np.ndarray:
        return self._graded(self.headings.forms_of(stem), self.descriptions.forms_of(stem), LIKE_HEADING)

    def _graded(self, headings: list[str], descriptions: list[str], grade: int) -> np.ndarray:
        found = self.descriptions.holding(descriptions) * np.int8(IN_DESCRIPTION)
        found[self.headings.holding(headings)] = grade
        return found


index_of = lru_cache(maxsize=8)(SearchIndex)
"""The catalogue is reloaded when a date fills up, far more often than its words change."""
