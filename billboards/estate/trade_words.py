"""What the trade calls kinds of face and rate periods."""

import re

from billboards.inventory.models import Face, RatePeriod
from waypost.files.cells import Choice, Flag, words

DIGITAL = re.compile(
    r"\b(digi\w*|dooh|led|lcd|screens?|video|electronic|numeriques?|pantallas?|ecrans?|d\d\d?)\b"
)
STATIC = re.compile(
    r"\b(static|statisch|statique|estatic[oa]|fij[oa]|classic|traditional|analog(ue)?|print(ed)?|paper|vinyl"
    r"|billboard|bulletin|poster|shelter|\d* ?sheet|hoarding|wallscape|wall|mural|banner|bench|spectacular"
    r"|tri ?vision|scroller|backlit|valla|mupi|espectacular|plakat\w*|grossflache|affiche|panneau)e?s?\b"
)
DOUBT = re.compile(r"\b(print\w*|vinyl|static|classic|\w*lit|light\w*|illum\w*|no|non|not)\b")
"""Beside a digital word these make it no proof, as in “digital print” or “LED lit”."""

PERIODS = {
    "day": r"(1 )?(days?|daily|tag|taglich|jour|dia|diario)",
    "week": r"(1 )?(weeks?|weekly|wk|pw|woche|wochentlich|semaine|hebdo\w*|semana|semanal)|7 days?",
    "two_weeks": r"(2|two) ?(weeks?|weekly|wks?|w|wochen)|bi ?weekly|fortnight(ly)?|catorcena(l)?|14 days?",
    "four_weeks": r"(4|four) ?(weeks?|weekly|wks?|w|wochen|semaines|semanas)|28 days?",
    "month": r"(1 )?(months?|monthly|mo|mth|pcm|monat|monatlich|mois|mensuel|mes|mensual)",
    "year": r"(1 )?(years?|yearly|yr|annual(ly)?|annum|p a|jahr|jahrlich|annuel|anual|ano)"
    r"|12 months?|52 weeks?",
}
FILLERS = re.compile(r"\b(per|a(?= )|each|every|pro|par|por|al)\b")
TIME_WORDS = re.compile(r"day|daily|week|wk|month|quarter|year|annual|hour|fortnight|cpm|spot|play")

RATE_HEADERS = ", ".join(
    spelling
    for noun in ("rate", "price", "cost")
    for period in (
        *("daily", "day", "weekly", "week", "monthly", "month", "4 week", "4 weeks", "4 wk", "four week"),
        *(
            "4 weekly",
            "2 week",
            "2 weeks",
            "two week",
            "fortnight",
            "fortnightly",
            "annual",
            "yearly",
            "pcm",
            "pw",
            "year",
        ),
    )
    for spelling in (f"{period} {noun}", f"{noun} {period}", f"{noun} per {period}")
)


class KindOfFace(Choice):
    def __init__(self) -> None:
        super().__init__(Face.Kind, static="non digital, not digital")

    def read(self, text: str, header: str) -> str:
        said = words(text)
        if DIGITAL.search(said) and not DOUBT.search(said):
            return Face.Kind.DIGITAL.value
        if STATIC.search(said) and not DIGITAL.search(said):
            return Face.Kind.STATIC.value
        if "digital" in words(header).split():  # a column of yes and no
            return (Face.Kind.DIGITAL if Flag().read(text, header) else Face.Kind.STATIC).value
        return super().read(text, header)


class Period(Choice):
    def __init__(self) -> None:
        super().__init__(RatePeriod)

    def read(self, text: str, header: str) -> str:
        said = " ".join(FILLERS.sub("", words(text)).split())
        named = (period for period, pattern in PERIODS.items() if re.fullmatch(pattern, said))
        return next(named, None) or super().read(text, header)


def period_in(header: str) -> dict[str, str]:
    """What a rate's header says. “8 week rate” and “Bi-monthly” name no period that a face can have."""
    said = words(header)
    found = [
        (len(match[0]), period)
        for period, pattern in PERIODS.items()
        if (match := re.search(rf"\b({pattern})(\b|(?=s?preis|s?miete))", said))
        and not re.search(r"\b(\d\d?|two|three|four|six|eight|twelve|bi|semi|half) $", said[: match.start()])
    ]
    return {"rate_period": max(found)[1]} if found else {}
