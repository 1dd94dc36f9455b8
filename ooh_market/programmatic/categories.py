"""The operator's banned categories, in the codes that bidders know: IAB Tech Lab's Content Taxonomy 1.0.

A name has only the codes that lie wholly within it, so that no bid which could win is kept away.
"""

from collections.abc import Iterable

_NAMES = {
    "IAB1": "arts and entertainment, entertainment",
    "IAB2": "automotive",
    "IAB5": "education",
    "IAB7": "health and fitness",
    "IAB7-44": "weight loss",
    "IAB8": "food and drink",
    "IAB8-5": "alcohol, alcoholic drinks, alcoholic beverages",
    "IAB8-9": "restaurants, dining out",
    "IAB8-18": "alcohol, alcoholic drinks, alcoholic beverages, wine",
    "IAB9-9": "tobacco, cigars",
    "IAB9-30": "video games",
    "IAB11-2": "legal",
    "IAB11-4": "politics, political",
    "IAB13": "finance, personal finance, financial services",
    "IAB13-2": "loans, credit",
    "IAB13-6": "insurance",
    "IAB14-1": "dating",
    "IAB17": "sport, sports",
    "IAB18-3": "fashion",
    "IAB20": "travel",
    "IAB21": "real estate",
    "IAB23": "religion, religious",
    "IAB25-3": "adult, pornography",
}
_CODES = {code: frozenset(names.split(", ")) for code, names in _NAMES.items()}


def iab_codes(category_keys: Iterable[str]) -> list[str]:
    names = {key.replace("&", "and") for key in category_keys}
    return [code for code, its_names in _CODES.items() if its_names & names]
