"""The one rule for what may be kept about a visitor.

What a visitor asks us to keep is always kept: a wish, a "not interested", a request, the choice itself.
Everything else is learning: what they were shown, opened or searched for, where they came from, their age
and gender. It is written only for the visitor that `Visit.learner` gives, and that goes by `may_learn`.
"""

from etourism.visitors.models import Visitor

Consent = Visitor.Consent
STRICTEST_FIRST = (Consent.OFF, Consent.THIS_VISIT, Consent.AGREED, Consent.UNASKED)


def strictest(*choices: str) -> str:
    """Where a browser's choice, a guest's and an account's meet, the one that keeps least holds."""
    return min(choices, key=STRICTEST_FIRST.index)


def may_learn(*choices: str) -> bool:
    return strictest(*choices) != Consent.OFF
