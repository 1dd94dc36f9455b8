"""Agencies, their commission, and reps, as a file of contracts names them."""

import re
from decimal import Decimal
from typing import TYPE_CHECKING, Any

from ooh_market.advertisers.models import Advertiser, Rep
from ooh_market.contracts.models import Contract
from ooh_market.imports.advertisers import find_or_create
from waypost.files.cells import NO_VALUE, Cell, Code, fold

if TYPE_CHECKING:
    from waypost.files.batches import Batch


class Name(Code):
    no_value = (*NO_VALUE, "direct", "none", "no agency")  # type: ignore[assignment]


class Percent(Cell):
    """A spreadsheet keeps 15% as 0.15."""

    expected = "a percentage like 15 or 15%"

    def read(self, text: str, header: str) -> Decimal:
        if not (found := re.fullmatch(r"(\d{0,3}[.,]?\d{1,20}) ?(%|percent)?", text.lower())):
            raise ValueError(text)
        number = Decimal(found[1].replace(",", "."))
        percent = number * 100 if number < 1 and not found[2] else number
        if percent > 100:
            raise ValueError(text)
        return round(percent, 2)


def spell_as_stored(batch: "Batch") -> None:
    """So that a name in another letter case, or an agency's former name, is no change."""
    stored: dict[str, Any] = {"agency": Advertiser.objects.filter(signed_up=False), "rep": Rep.objects}
    for field in stored.keys() & {*batch.frame}:
        names = {fold(name): name for name in stored[field].order_by("-pk").values_list("name", flat=True)}
        for name, former in stored[field].values_list("name", "former_names") if field == "agency" else ():
            names = dict.fromkeys(map(fold, former), name) | names if former else names
        given = batch.frame[field].dropna().unique()
        spellings = {name: names.setdefault(fold(name), name) for name in given}
        batch.frame[field] = batch.frame[field].map(spellings).astype("string")


class Parties:
    """The agencies and reps that some contracts' terms name. Those that are new are made."""

    def __init__(self, terms: list[dict[str, Any]]) -> None:
        agencies = {each["agency"] for each in terms if "agency" in each}
        self._agencies = find_or_create((name, "") for name in sorted(agencies)) if agencies else {}
        named = [self._agencies[fold(name)].pk for name in agencies]
        Advertiser.objects.filter(pk__in=named).update(is_agency=True, agency=None)
        reps = sorted({each["rep"] for each in terms if "rep" in each})
        self._reps = {name: Rep.objects.get_or_create(name=name)[0] for name in reps}

    def apply(self, contract: Contract, terms: dict[str, Any]) -> None:
        if "agency" in terms:
            contract.agency = agency = self._agencies[fold(terms["agency"])]
            contract.commission_percent = agency.commission_percent
        if not contract.pk:
            contract.payment_days = contract.buyer.payment_days
        if "rep" in terms:
            contract.rep = self._reps[terms["rep"]]
        contract.commission_percent = terms.get("commission", contract.commission_percent)
        for name in terms.keys() - {"agency", "rep", "commission"}:
            setattr(contract, name, terms[name])


def adopt_clients(contracts: list[Contract]) -> None:
    """An advertiser that has no agency yet takes the first that buys for it."""
    firsts = {each.advertiser_id: each.agency_id for each in reversed(contracts) if each.agency_id}
    for client, agency in firsts.items():
        Advertiser.objects.filter(pk=client, agency=None, is_agency=False).update(agency=agency)
