"""What leases and permits mean for selling: a ban refuses a sale, and an end only warns."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from datetime import date
from typing import Any, Protocol

from django.db.models import QuerySet
from django.dispatch import Signal
from django.utils.formats import date_format

from billboards.inventory.models import Face
from billboards.occupancy.models import Flight
from billboards.rules.models import category_key
from ooh_market.sites.models import Lease, Permit, today
from waypost.errors import Refusal

leases_changed = Signal()
"""Sent once leases are stored with their faces, so that their rent and their bans take effect."""


class Wanted(Protocol):
    """Some days on a face, such as a contract's line."""

    @property
    def face(self) -> Face: ...
    @property
    def start(self) -> date: ...
    @property
    def end(self) -> date | None: ...


def banned_faces(category: str, first: date, last: date | None) -> set[int]:
    """The ids of those where a lease bans it on any of these days."""
    terms = _banned_terms(category)
    return {face for face, its_terms in terms.items() if _overlaps(its_terms, first, last)}


def bans_on(day: date) -> dict[int, set[str]]:
    """By face id, the keys of the categories that leases ban."""
    found: dict[int, set[str]] = defaultdict(set)
    running = _banning().filter(start__lte=day).exclude(end__lt=day)
    for face, categories in running.values_list("faces", "banned_categories"):
        found[face].update(map(category_key, categories))
    return dict(found)


def banned_industries(industries: Iterable[str]) -> list[str]:
    """Those that any lease bans."""
    keys = {
        category_key(each) for its in _banning().values_list("banned_categories", flat=True) for each in its
    }
    return [each for each in industries if category_key(each) in keys]


def why_banned(category: str) -> str:
    return f"{category} advertising is not allowed at this site."


def bans(category: str, wanted: Sequence[Wanted]) -> list[str]:
    """For each, why it cannot be sold to that category, or nothing. An advertiser may read it."""
    terms = _banned_terms(category, [each.face for each in wanted])
    why = why_banned(category)
    return [why if _overlaps(terms[each.face.pk], each.start, each.end) else "" for each in wanted]


def check_bans(category: str, wanted: Sequence[Wanted]) -> None:
    """Unlike the rules of selling, nobody can waive these."""
    found = zip(wanted, bans(category, wanted), strict=True)
    if problems := [f"{each.face}: {ban}" for each, ban in found if ban]:
        raise Refusal(" ".join(problems))


def flights_against_bans() -> list[Flight]:
    """Sold before the ban was entered, imported, or of an advertiser whose industry has changed since."""
    banning = _banning().exclude(end__lt=today())
    terms = defaultdict(list)
    for face, categories, start, end in banning.values_list("faces", "banned_categories", "start", "end"):
        for category in categories:
            terms[face, category_key(category)].append((start, end))
    flights = Flight.objects.on_air(today(), date.max).filter(reservation__face__in=banning.values("faces"))
    rows: Any = flights.values_list(
        "pk", "reservation__face", "category", "reservation__start", "reservation__end"
    )
    ids = [pk for pk, face, category, *days in rows if _overlaps(terms[face, category_key(category)], *days)]
    return list(Flight.objects.filter(pk__in=ids).select_related("reservation__face").order_by("pk"))


def warnings(category: str, wanted: Sequence[Wanted]) -> list[str]:
    """For staff: days still to come that are banned, or past a face's last lease or an authority's permit."""
    wanted = [each for each in wanted if (each.end or date.max) >= each.face.today()]
    faces = [each.face for each in wanted]
    ends: dict[int, dict[str | None, tuple[date, str]]] = defaultdict(dict)
    rights = [
        (face, None, end, f"lease {code}")
        for face, end, code in Lease.objects.filter(faces__in=faces).values_list("faces", "end", "code")
    ] + [
        (face, authority.casefold(), end, f"permit {code}")
        for face, authority, end, code in Permit.objects.filter(faces__in=faces).values_list(
            "faces", "authority", "expires", "code"
        )
    ]
    for face, grantor, end, name in rights:
        ends[face][grantor] = max(ends[face].get(grantor, (date.min, "")), (end or date.max, name))
    found = [
        f"{each.face.code} is sold past the end of {name}, on {date_format(last)}."
        for each in wanted
        for last, name in ends[each.face.pk].values()
        if last < (each.end or date.max)
    ]
    banned = zip(wanted, bans(category, wanted), strict=True)
    found += [f"The lease of {each.face.code} bans {category}." for each, ban in banned if ban]
    return list(dict.fromkeys(found))


def _banning() -> QuerySet[Lease]:
    return Lease.objects.exclude(banned_categories=[]).order_by()


def _banned_terms(
    category: str, faces: list[Face] | None = None
) -> dict[int, list[tuple[date, date | None]]]:
    terms, key = defaultdict(list), category_key(category)
    leases = _banning() if faces is None else _banning().filter(faces__in=faces)
    rows = leases.values_list("faces", "banned_categories", "start", "end") if key else ()
    for face, categories, start, end in rows:
        if key in map(category_key, categories):
            terms[face].append((start, end))
    return terms


def _overlaps(terms: list[tuple[date, date | None]], first: date, last: date | None) -> bool:
    return any(start <= (last or date.max) and first <= (end or date.max) for start, end in terms)
