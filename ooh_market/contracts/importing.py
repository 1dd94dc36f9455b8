"""Contracts that were sold elsewhere. They must fit, but no rule of selling applies to them."""

import hashlib
from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from datetime import date, timedelta
from typing import TYPE_CHECKING

from django.contrib.contenttypes.models import ContentType
from django.db import transaction
from django.db.models import prefetch_related_objects
from django.utils import timezone

from billboards.occupancy.booking import MAX_YEARS_AHEAD, Unavailable
from ooh_market.advertisers.matching import find_or_create
from ooh_market.advertisers.models import Advertiser
from ooh_market.contracts.changes import cancel
from ooh_market.contracts.flights import label_of, save_with_flights
from ooh_market.contracts.history import lines_of
from ooh_market.contracts.imported_lines import Row, match_lines, update_line
from ooh_market.contracts.models import Contract, ContractLine
from waypost.core.models import Installation
from waypost.files.cells import fold
from waypost.files.storing import by_code, in_chunks

if TYPE_CHECKING:
    from waypost.files.batches import Batch

STATUSES = (Contract.Status.BOOKED, Contract.Status.HOLD, Contract.Status.CANCELLED)

Groups = dict[str, list[Row]]
"""Each contract's rows, by its folded reference."""


@dataclass
class _Plan:
    lines: list[ContractLine] = field(default_factory=list)
    rows: dict[tuple[str, int, date], int] = field(default_factory=dict)
    """The row to blame for a clash, by the reservation's label, face and start."""
    counts: Counter[str] = field(default_factory=Counter)


def store_contracts(batch: "Batch") -> None:
    # Imports take turns, on a row that is always there. A new reference or advertiser has none to lock yet.
    ContentType.objects.select_for_update(no_key=True).get(app_label="ooh_market", model="contract")
    groups, stored = _by_reference(batch)
    _reject_unsound(batch, groups, stored)
    while True:
        rows_before = len(batch.frame)
        batch.drop_rejected()
        if len(batch.frame) < rows_before:  # as after every try that failed, which changed what was read
            groups, stored = _by_reference(batch)
        plan = _Plan()
        try:
            with transaction.atomic():
                _save(batch, plan, groups, stored)
        except Unavailable as refusal:
            for clash in refusal.clashes:
                wanted = clash.wanted
                if (row := plan.rows.get((wanted.label, wanted.face_id, wanted.start))) is None:
                    raise
                batch.reject([row], "face", str(clash))
        else:
            return batch.count(**plan.counts)


def _by_reference(batch: "Batch") -> tuple[Groups, dict[str, Contract]]:
    groups: Groups = defaultdict(list)
    for number, row in batch.records():
        if "reference" not in row:  # made from the row, so that the same file finds it again
            identity = f"{fold(row['advertiser'])}\n{fold(row['face'].code)}\n{row['start']}"
            row["reference"] = f"IMP-{hashlib.sha256(identity.encode()).hexdigest()[:12].upper()}"
        groups[fold(row["reference"])].append((number, row))
    stored = by_code(Contract.objects.select_for_update(no_key=True).order_by("pk"), groups, "reference")
    advertisers = Advertiser.objects.in_bulk({contract.advertiser_id for contract in stored.values()})
    for contract in stored.values():
        contract.advertiser = advertisers[contract.advertiser_id]
    return groups, stored


def _stored_lines(contracts: Iterable[Contract]) -> dict[int | None, list[ContractLine]]:
    """By contract id, and without their faces and flights, which only the few that change need."""
    lines: dict[int | None, list[ContractLine]] = defaultdict(list)
    for ids in in_chunks([contract.pk for contract in contracts]):
        for line in ContractLine.objects.filter(contract__in=ids):
            lines[line.contract_id].append(line)
    return lines


def _reject_unsound(batch: "Batch", groups: Groups, stored: dict[str, Contract]) -> None:
    for reference, rows in groups.items():
        contract = stored.get(reference)
        advertiser = contract.advertiser.name if contract else rows[0][1]["advertiser"]
        for number, row in rows:
            face, end = row["face"], row.get("end", date.max)
            if fold(row["advertiser"]) != fold(advertiser):
                batch.reject([number], "advertiser", f"{row['reference']} is a contract of {advertiser}")
            elif contract and contract.status == Contract.Status.DRAFT:
                batch.reject([number], "reference", "a plan that is still being made has this reference")
            elif contract and contract.is_booked and row.get("status") == Contract.Status.HOLD:
                batch.reject([number], "status", "it is booked by now, and cannot go back on hold")
            elif end < row["start"]:
                batch.reject([number], "end", "the last day is before the first")
            elif (row.get("end") or row["start"]).year > face.today().year + MAX_YEARS_AHEAD:
                batch.reject(
                    [number], "end", f"it is over {MAX_YEARS_AHEAD} years ahead; leave it empty instead"
                )
            elif row.get("slots", 1) > face.slots and end >= face.today():
                batch.reject([number], "slots", f"{face.code} has only {face.slots}")
        for name in ("status", "billed_through"):
            if len({row[name] for _, row in rows if name in row}) > 1:
                batch.reject(
                    [number for number, _ in rows], name, f"the lines of one contract differ in {name}"
                )


def _save(batch: "Batch", plan: _Plan, groups: Groups, stored: dict[str, Contract]) -> None:
    in_order = sorted(
        (number, row["advertiser"], row.get("industry", ""))
        for reference, rows in groups.items()
        if reference not in stored or not stored[reference].advertiser.signed_up
        for number, row in rows
    )
    advertisers = find_or_create((name, industry) for _, name, industry in in_order)
    with_industry = {each.pk: each for each in advertisers.values()}
    for known in stored.values():
        known.advertiser = with_industry.get(known.advertiser_id, known.advertiser)
    tax_percent = Installation.current().tax_percent
    stored_lines = _stored_lines(stored.values())
    new: list[Contract] = []
    for reference, rows in groups.items():
        first = rows[0][1]
        contract = stored.get(reference) or Contract(
            reference=first["reference"],
            advertiser=advertisers[fold(first["advertiser"])],
            status=Contract.Status.BOOKED,
            tax_percent=tax_percent,
        )
        if _is_being_cancelled(contract, rows):
            cancel(contract, "By an imported file.", by=None)
            plan.counts["changed"] += len(rows)
            continue
        status_before = contract.status
        differs = _update_contract(contract, rows)
        if contract.pk is None:
            new.append(contract)
        elif differs:
            contract.save()
        lines, all_lines = stored_lines[contract.pk], contract.status != status_before
        _plan_lines(batch, plan, contract, lines, rows, differs, all_lines=all_lines)
    Contract.objects.bulk_create(new, batch_size=500)
    for changed in in_chunks([line for line in plan.lines if line.pk]):
        prefetch_related_objects(changed, "face", "flight__reservation")
    # What was sold before goes first, so that a clash is the newcomer's.
    save_with_flights(sorted(plan.lines, key=lambda line: line.pk is None))


def _is_being_cancelled(contract: Contract, rows: list[Row]) -> bool:
    """Whether a stored contract stops early, which must leave the days that have run owed."""
    says_so = any(row.get("status") == Contract.Status.CANCELLED for _, row in rows)
    if not (says_so and contract.pk and contract.is_booked):
        return False
    return any((line.end or date.max) >= line.face.today() for line in lines_of(contract))


def _update_contract(contract: Contract, rows: list[Row]) -> bool:
    before = contract.status, contract.billed_through
    for _, row in rows:
        contract.status = row.get("status", contract.status)
        contract.billed_through = row.get("billed_through", contract.billed_through)
    if contract.status == Contract.Status.HOLD and before[0] not in STATUSES:
        contract.status = before[0]  # a hold that ran out or was declined does not start again
    if contract.status != before[0]:
        expiry = timezone.now() + timedelta(days=Installation.current().hold_days)
        contract.hold_expires_at = expiry if contract.status == Contract.Status.HOLD else None
    return (contract.status, contract.billed_through) != before


def _plan_lines(
    batch: "Batch",
    plan: _Plan,
    contract: Contract,
    stored: list[ContractLine],
    rows: list[Row],
    contract_differs: bool,
    *,
    all_lines: bool,
) -> None:
    matched, others = match_lines(stored, rows)
    planned = []
    for number, row in rows:
        line = matched.get(number) or ContractLine(
            contract=contract, face=row["face"], slots=row["face"].slots
        )
        # Cancelling settled the line's dates and price, which the file may still show as they were sold.
        is_settled = line.pk and contract.status == Contract.Status.CANCELLED and not all_lines
        differs = not is_settled and update_line(line, row)
        plan.counts[
            "new" if line.pk is None else "changed" if differs or contract_differs else "unchanged"
        ] += 1
        if differs or all_lines:
            planned.append((number, line))
    if others:
        batch.note("Some contracts have lines that the file lacks. Those lines stay.")
        planned += [(rows[0][0], line) for line in others if all_lines]
    for number, line in planned:
        line.contract = contract
        plan.lines.append(line)
        plan.rows[label_of(contract), line.face_id, line.start] = number
