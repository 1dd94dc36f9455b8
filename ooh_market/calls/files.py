from collections.abc import Iterator
from datetime import date
from typing import Any

from ooh_market.calls.models import Call
from waypost.files.registry import Export, register


def call_rows(first: date | None, last: date | None) -> Iterator[tuple[Any, ...]]:
    calls = Call.objects.open().filter(first__range=(first or date.min, last or date.max))
    for call in calls.in_full().iterator(500):
        its = (call.kind, call.face.code, call.contract and call.contract.reference, call.first, call.last)
        buyers = [(each.advertiser, each.reason) for each in call.to_call]
        named: list[tuple[Any, ...]] = [
            (who.name, who.rep and who.rep.name, reason) for who, reason in buyers
        ]
        for buyer in named or [(None, None, None)]:
            yield *its, call.price, call.margin, call.chance, *buyer


register(
    Export(
        "call_list",
        (
            *("kind", "face", "reference", "start", "end"),
            *("price", "margin", "chance", "advertiser", "rep", "reason"),
        ),
        call_rows,
        "ooh_market.view_call",
        "Vacancies and renewals by the margin at stake, with a row for each likely buyer.",
        sides=["media"],
    )
)
