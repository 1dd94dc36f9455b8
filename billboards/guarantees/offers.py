"""How many impressions some screens can still promise, and how surely. Only a sale can claim them."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import date

import numpy as np
from django.utils import timezone

from billboards.guarantees.allocation import Headroom, shortfall
from billboards.guarantees.book import Book, Guarantee, Part, read_guarantees
from billboards.guarantees.models import GuaranteePolicy
from billboards.inventory.models import Face
from billboards.occupancy.windows import DAY, Window

MOST_TRIES = 8


class Prospects:
    """For one buyer on these screens, from `first` to any day up to `latest`."""

    def __init__(self, screens: Sequence[Face], first: date, latest: date, owner: str, category: str) -> None:
        self._parts = [Part(face.pk, first, latest, (), owner, category) for face in screens]
        self._others = read_guarantees(sharing=[face.pk for face in screens])
        self._book = Book([*self._others, Guarantee(self._parts)], timezone.now(), known=screens)
        self.trust = GuaranteePolicy.current().trust

    def room(self, last: date, windows: Sequence[Window]) -> tuple[Headroom, np.ndarray]:
        """With what each screen could give if no other guarantee were there, as (screens, days)."""
        book, first = self._book, self._parts[0].start
        wanted = Guarantee([part._replace(end=last, windows=tuple(windows)) for part in self._parts])
        *others, ours = book.demands([*self._others, wanted])
        if np.any(ours.together < 1):  # one more competitor leaves less room for them all
            alone = shortfall(book.supply, book.demands(self._others), self.trust)
            if shortfall(book.supply, others, self.trust).exceeds(alone):
                ours = replace(ours, most=ours.most * 0)
        audience, free = (table.ravel()[ours.cells] for table in (book.supply.audience, book.supply.free))
        by_day = np.bincount(
            ours.cells // 24,
            audience * np.minimum(np.minimum(free, ours.most), ours.together),
            book.supply.free.size // 24,
        )
        days = slice(max((first - book.first).days, 0), (last + DAY - book.first).days)
        return Headroom(book.supply, others, ours), by_day.reshape(-1, book.days)[: len(self._parts), days]

    def earliest_end(self, goal: int, after: date, windows: Sequence[Window]) -> date | None:
        """The first day after that one by which the goal can be promised."""
        early, late = after, self._parts[0].end
        if late <= early or self.room(late, windows)[0].most(self.trust) < goal:
            return None
        while late - early > DAY:
            middle = early + (late - early).days // 2 * DAY
            fits = self.room(middle, windows)[0].most(self.trust) >= goal
            early, late = (early, middle) if fits else (middle, late)
        return late


def crowding_out(wanted: Sequence[Part]) -> list[int]:
    """The places of those sales by the slot that, taken in turn, would leave a guarantee short."""
    if not (guarantees := read_guarantees(sharing={part.face_id for part in wanted})):
        return []
    book, trust = Book(guarantees, timezone.now()), GuaranteePolicy.current().trust
    near = [at for at, part in enumerate(wanted) if part.face_id in book.row_of]
    short, found = shortfall(book.supply, book.demands(guarantees), trust), []
    # Each try costs a flow, so a long plan is tried some lines at a time.
    for group in np.array_split(near, min(len(near), MOST_TRIES)):
        for at in group:
            book.take(wanted[at])
        before, short = short, shortfall(book.supply, book.demands(guarantees), trust)
        found += group.tolist() * short.exceeds(before)
    return found
