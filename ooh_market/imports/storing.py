"""Contracts that were sold elsewhere. They must fit, and no rule of selling but floors applies."""

from collections import Counter
from datetime import date, timedelta
from typing import TYPE_CHECKING, Any

from django.db import transaction
from django.db.models import prefetch_related_objects
from django.dispatch import Signal
from django.utils import timezone

from billboards.occupancy.booking import Unavailable
from billboards.occupancy.models import Flight
from ooh_market.contracts.changes import cancel
from ooh_market.contracts.flights import label_of, save_with_flights
from ooh_market.contracts.history import lines_of
from ooh_market.contracts.models import BillingTerms, Contract, ContractLine, ImportedRow
from ooh_market.contracts.shortfalls import lines_below_floor
from ooh_market.imports.advertisers import find_or_create
from ooh_market.imports.comparing import RowGroup, compare
from ooh_market.imports.lines import OF_A_CONTRACT, OF_A_LINE, Entry, update_line, values_of
from ooh_market.imports.parties import Parties, adopt_clients, spell_as_stored
from ooh_market.imports.rows import settle_rows
from ooh_market.pricing.models import Floor
from waypost.core.batches import batched
from waypost.core.models import Installation
from waypost.files.cells import fold
from waypost.files.report import counted

if TYPE_CHECKING:
    from waypost.files.batches import Batch

STATUSES = (Contract.Status.BOOKED, Contract.Status.HOLD, Contract.Status.CANCELLED)
BELOW_FLOOR = "what you would keep is below the floor, so only an owner can import it"

contracts_imported = Signal()
"""Sent in the transaction that stores the last of a file's contracts."""


def check_contracts(batch: "Batch") -> None:
    spell_as_stored(batch)
    settle_rows(batch)
    if batch.importing.is_in_parts:  # every question and bad row must be found before the first is stored
        compare(batch, Contract.objects.all())


def store_contracts(batch: "Batch") -> None:
    keeps_floors = not batch.importing.may("ooh_market.change_floor") and Floor.objects.exists()
    while True:  # until a try has no clash
        groups = compare(batch, Contract.objects.select_for_update(no_key=True).order_by("pk"))
        saving = _Saving(groups, keeps_floors=keeps_floors)
        try:
            with transaction.atomic():
                saving.save()
            break
        except _BelowFloor as refusal:
            batch.reject(refusal.rows, refusal.field, BELOW_FLOOR)
            batch.drop_rejected()
        except Unavailable as refusal:
            for clash in refusal.clashes:
                wanted = clash.wanted
                if (row := saving.rows.get((wanted.label, wanted.face_id, wanted.start))) is None:
                    raise
                batch.reject([row], "face", str(clash))
            batch.drop_rejected()
    batch.count(**saving.counts)
    batch.importing.stored_ids.update(saving.line_ids)
    batch.tally["history"] += saving.history
    if batch.is_last:
        contracts_imported.send(Contract)
    if batch.is_last and batch.tally["history"]:
        batch.note(
            f"Kept {counted(batch.tally['history'], 'ended line')} as history, which is never billed. "
            "To bill such lines, set the go-live date in the settings, or a contract's billed_through."
        )


class _BelowFloor(Exception):
    def __init__(self, field: str, rows: set[int]) -> None:
        self.field, self.rows = field, sorted(rows)


class _Saving:
    def __init__(self, groups: list[RowGroup], *, keeps_floors: bool) -> None:
        self._keeps_floors = keeps_floors
        self._groups, self._installation = groups, Installation.current()
        self._billing_terms = BillingTerms.current().billing_terms()
        self._lines: list[ContractLine] = []
        self._entries: list[tuple[RowGroup, Entry, ContractLine | None]] = []
        self._newly_booked: list[ContractLine] = []
        self._with_more_commission: dict[int, RowGroup] = {}
        self.rows: dict[tuple[str, int, date], int] = {}
        """The row to blame for a clash, by the reservation's label, face and start."""
        self.counts: Counter[str] = Counter()
        self.line_ids: set[int] = set()
        self.history = 0

    def save(self) -> None:
        self._find_advertisers()
        self._parties = Parties([group.terms for group in self._groups])
        new = []
        for group in self._groups:
            assert group.contract
            new += [] if group.contract.pk else [group.contract]
            was_sold, commission = (
                group.contract.pk and group.contract.is_booked,
                group.contract.commission_percent,
            )
            self._change(group, group.contract)
            if was_sold and group.contract.commission_percent > commission:
                self._with_more_commission[group.contract.pk] = group
        Contract.objects.bulk_create(new, batch_size=500)
        adopt_clients([each.contract for each in self._groups if each.contract and "agency" in each.terms])
        for changed in batched([line for line in self._lines if line.pk]):
            prefetch_related_objects(changed, "face", "flight__reservation")
        was = ContractLine.objects.in_bulk(
            [line.pk for line in self._lines if line.pk and self._keeps_floors]
        )
        # What was sold before goes first, so that a clash is the newcomer's.
        save_with_flights(sorted(self._lines, key=lambda line: line.pk is None))
        if self._keeps_floors:
            self._check_floors(was)
            self._check_commissions()
        self._mark_days_gone()
        self._record_rows()

    def _check_floors(self, was: dict[int, ContractLine]) -> None:
        """A new line that has begun is history. Any other row is a sale, or a change to one."""
        sales = [
            line
            for line in self._lines
            if line.contract.is_booked and (line.pk in was or line.start >= line.face.today())
        ]
        newly_booked = {line.pk for line in self._newly_booked}
        sold_before = {pk: line for pk, line in was.items() if pk not in newly_booked}
        if below := [line for line, _ in lines_below_floor(sales, sold_before)]:
            raise _BelowFloor(
                "price", {self.rows[label_of(each.contract), each.face_id, each.start] for each in below}
            )

    def _check_commissions(self) -> None:
        """More commission makes every line of a contract cheaper, even one that the file lacks."""
        groups, rows = self._with_more_commission, set[int]()
        for ids in batched(list(groups)):
            lines = ContractLine.objects.filter(contract__in=ids).select_related("contract", "face")
            for line, _ in lines_below_floor(list(lines), {}):
                rows.update(entry.number for entry in groups[line.contract_id].entries)
        if rows:
            raise _BelowFloor("commission", rows)

    def _find_advertisers(self) -> None:
        """Also gives each new group its contract."""
        advertisers = find_or_create(
            (entry.row["advertiser"], entry.row.get("industry", ""))
            for group in self._groups
            if not (group.contract and group.contract.advertiser.signed_up)
            for entry in group.entries
        )
        with_industry = {each.pk: each for each in advertisers.values()}
        for group in self._groups:
            if known := group.contract:
                known.advertiser = with_industry.get(known.advertiser_id, known.advertiser)
            else:
                first = group.entries[0].row
                group.contract = Contract(
                    reference=first["reference"],
                    advertiser=advertisers[fold(first["advertiser"])],
                    status=Contract.Status.BOOKED,
                    tax_percent=self._installation.tax_percent,
                    **self._billing_terms,
                )

    def _change(self, group: RowGroup, contract: Contract) -> None:
        if _is_being_cancelled(group, contract):
            self._parties.apply(
                contract, {name: group.terms[name] for name in group.terms.keys() - {"status"}}
            )
            contract.save()
            cancel(contract, "By an imported file.", by=None, waive_fee=True)
            self.counts["changed"] += len(group.entries)
            self._entries += [(group, entry, entry.line) for entry in group.entries if entry.known]
            return
        self._parties.apply(contract, group.terms)
        if has_new_status := "status" in group.terms:
            expiry = timezone.now() + timedelta(days=self._installation.hold_days)
            contract.hold_expires_at = expiry if contract.status == Contract.Status.HOLD else None
        if contract.pk and group.terms:
            contract.save()
        unnamed = {known.line for known in group.stored if known.line} - {each.line for each in group.entries}
        for entry in group.entries:
            line = entry.line
            is_new = line is None and bool(entry.changes)
            self.counts["new" if is_new else "changed" if entry.changes or group.terms else "unchanged"] += 1
            if entry.changes:
                line = line or ContractLine(slots=entry.row["face"].slots)
                update_line(line, entry.row, entry.changes)
            if line and (entry.changes or has_new_status):
                self._plan_line(contract, line, entry, is_first_booking=is_new or has_new_status)
            self._entries.append((group, entry, line))
        for line in unnamed if has_new_status else ():
            self._plan_line(contract, line, group.entries[0], is_first_booking=True)

    def _plan_line(
        self, contract: Contract, line: ContractLine, entry: Entry, *, is_first_booking: bool
    ) -> None:
        line.contract = contract
        self._lines.append(line)
        self.rows[label_of(contract), line.face_id, line.start] = entry.number
        if is_first_booking and contract.is_booked:
            self._newly_booked.append(line)

    def _mark_days_gone(self) -> None:
        """Nobody here saw the days before the import. Posters were up, and what has ended may be history."""
        up, history = list[Any](), list[Any]()  # ids of flights
        for line in self._newly_booked:
            today = line.face.today()
            up += [line.flight_id] if line.start < today and not line.face.is_digital else []
            is_unsaid = not (self._installation.go_live or line.contract.billed_through)
            history += [line.flight_id] if is_unsaid and line.end and line.end < today else []
        self.history = len(history)
        for ids in batched(up):
            Flight.objects.filter(pk__in=ids).update(came_posted=True)
        # A corrected line of history stays history, unless it now runs on.
        corrected = [line for line in self._lines if line.flight and line.flight.history_through]
        running = [line.pk for line in corrected if not line.end or line.end >= line.face.today()]
        for ids in batched(history + [line.flight_id for line in corrected]):
            Flight.objects.filter(pk__in=ids).keep_as_history()
        Flight.objects.filter(line__in=running).update(history_through=None)

    def _record_rows(self) -> None:
        """What the file said, for the next one to be compared with."""
        new = []
        for group, entry, line in self._entries:
            assert group.contract
            earlier = next((known for known in group.stored if known.pk), group.contract)
            values = values_of(earlier, OF_A_CONTRACT) | group.given
            if entry.known and entry.known.pk:
                values |= entry.given | entry.changes
                if line != entry.line or values != values_of(entry.known, values):
                    ImportedRow.objects.filter(pk=entry.known.pk).update(line=line, **values)
            elif line:
                values |= values_of(line, OF_A_LINE) | entry.given
                new.append(ImportedRow(contract=group.contract, line=line, **values))
            self.line_ids |= {line.pk} if line else set()
        ImportedRow.objects.bulk_create(new)
        for group in self._groups:  # the lines that the file lacks share the contract's terms
            if len(group.stored) > sum(1 for entry in group.entries if entry.known) and group.given:
                ImportedRow.objects.filter(contract=group.contract).update(**group.given)


def _is_being_cancelled(group: RowGroup, contract: Contract) -> bool:
    """Whether a stored contract stops early, which must leave the days that have run owed."""
    if not (group.terms.get("status") == Contract.Status.CANCELLED and contract.pk and contract.is_booked):
        return False
    return any((line.end or date.max) >= line.face.today() for line in lines_of(contract))
