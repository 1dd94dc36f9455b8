"""Searches that no cache has seen, among 10,000 trips with 80 words each."""

import time

import numpy as np

from etourism.search.index import SearchIndex

TRIPS, VOCABULARY = 10_000, 40_000
THEMES = ("Diving", "Trekking", "Wine", "Sailing", "Cycling", "Wildlife")
QUERIES = (
    "wine tours",
    "dives",
    "scuba",
    "hiking",
    "divng",
    "b",
    "qwerty asdfgh zxcvbn poiuyt lkjhgf mnbvcx",
)


def time_searches() -> dict[str, float]:
    """CPU time. Words follow Zipf's law."""
    random = np.random.default_rng(0)
    syllables = [consonant + vowel for consonant in "bcdfglmnprstv" for vowel in "aeiou"]
    words = np.array(["".join(each) for each in random.choice(syllables, (VOCABULARY, 4))])
    chances = 1 / np.arange(1, VOCABULARY + 1)
    texts = random.choice(words, (TRIPS, 80), p=chances / chances.sum())
    headings = [" ".join([random.choice(THEMES), *each]) for each in random.choice(words, (TRIPS, 3))]
    descriptions = [" ".join(text) for text in texts]

    started = time.process_time()
    index = SearchIndex(headings, descriptions, "en")
    indexing, times = time.process_time() - started, []
    for query in QUERIES:
        started = time.process_time()
        index.relevance(query)
        times.append(1000 * (time.process_time() - started))
    return {
        "index_seconds": indexing,
        "usual_match_ms": float(np.median(times)),
        "slowest_match_ms": max(times),
    }
