"""Text as the words that a search compares, in each language."""

import re
import unicodedata
from collections.abc import Sequence

from Stemmer import Stemmer

MOST_WORDS = 8
# Unicode does not split these into a letter and an accent.
PLAIN_LETTERS = str.maketrans(
    {"ø": "o", "ł": "l", "đ": "d", "ð": "d", "ı": "i", "æ": "ae", "œ": "oe", "þ": "th"}
)
FILLERS = {
    "en": "a an and at for in near of on the to with trip trips tour tours holiday holidays vacation "
    "vacations excursion excursions",
    "es": "a al con de del el en la las los para por un una y viaje viajes tour tours vacaciones "
    "excursion excursiones",
    "fr": "a au aux avec d dans de des du en et l la le les pour sur un une voyage voyages circuit circuits "
    "sejour sejours vacances excursion excursions",
    "de": "am an auf das dem den der die ein eine fur im in mit nach und zum zur reise reisen tour touren "
    "urlaub ausflug ausfluge",
}
"""Words that are true of every trip, or of none. Beside another word, a search leaves them out."""


def words_of(text: str) -> list[str]:
    """Without case or accents, which travellers often leave out."""
    decomposed = unicodedata.normalize("NFKD", text.casefold().translate(PLAIN_LETTERS))
    return re.findall(r"\w+", re.sub("[\u0300-\u036f]", "", decomposed))


class Language:
    """By its code, such as `es` or `pt-br`. In one that Snowball has no stemmer for, words stay whole."""

    def __init__(self, code: str) -> None:
        self.code = code.partition("-")[0]
        self._fillers = frozenset(FILLERS["en"].split() + FILLERS.get(self.code, "").split())

    def stems(self, words: Sequence[str]) -> list[str]:
        try:
            stemmer = Stemmer(self.code, 0)  # a new one, since threads must not share it
        except KeyError:
            return list(words)
        return stemmer.stemWords(words)

    def keywords(self, text: str) -> list[str]:
        words = words_of(text)
        return ([word for word in words if word not in self._fillers] or words)[:MOST_WORDS]
