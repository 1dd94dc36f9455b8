"""Finding invoice numbers in what a payer wrote: `INV-00012` in `inv 12/acme` or `PAYMENTINV00012`."""

import re
from collections import defaultdict
from typing import NamedTuple

from ooh_market.billing.models import Invoice

SHORTEST_BARE_NUMBER = 4


class Named(NamedTuple):
    plainly: list[int]
    """The ids of invoices whose whole number is there, with its letters."""
    perhaps: list[int]
    """Those of which only the digits are there, which might be an order's or a date."""


def _parts(text: str) -> list[str]:
    return re.findall(r"[0-9]+|[^\W\d_]+", text.upper())


def _plain(parts: list[str]) -> list[str]:
    return [part.lstrip("0") or "0" for part in parts]


class NumberFinder:
    def __init__(self) -> None:
        self._by_last: dict[str, list[tuple[int, list[str]]]] = defaultdict(list)
        for pk, number in Invoice.objects.filter(corrects=None).values_list("pk", "number").iterator():
            if parts := _parts(number):
                self._by_last[parts[-1].lstrip("0") or "0"].append((pk, parts))

    def find(self, text: str) -> Named:
        written, named = _parts(text), Named([], [])
        plain = _plain(written)
        for end, last in enumerate(plain, 1):
            for pk, parts in self._by_last.get(last, ()):
                first, *rest = _plain(parts)
                there = plain[max(end - len(parts), 0) : end]
                # Letters may run on from the word before, but digits may not.
                is_whole = there[1:] == rest and (
                    there[0] == first or (first.isalpha() and there[0].endswith(first))
                )
                if is_whole and not "".join(parts).isdigit():
                    named.plainly.append(pk)
                elif written[end - 1] == parts[-1] and len(parts[-1]) >= SHORTEST_BARE_NUMBER:
                    named.perhaps.append(pk)
        return named
