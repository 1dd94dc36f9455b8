"""What a file's rows would do to the stored contracts. This asks and rejects, but writes nothing."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from datetime import date
from decimal import ROUND_HALF_UP, Decimal
from typing import TYPE_CHECKING, Any

from django.db.models import prefetch_related_objects

from billboards.inventory.models import Face, RatePeriod
from billboards.occupancy.booking import MAX_YEARS_AHEAD
from ooh_market.advertisers.models import Advertiser
from ooh_market.contracts.models import Contract, ContractEvent, ContractLine, ImportedRow
from ooh_market.contracts.parties import is_invoiced
from ooh_market.imports.advertisers import is_called
from ooh_market.imports.lines import (
    OF_A_CONTRACT,
    OF_A_LINE,
    Entry,
    Values,
    match_lines,
    merge,
    values_of,
)
from ooh_market.imports.rows import TERM
from waypost.core.batches import batched
from waypost.core.models import Installation
from waypost.core.money import round_money
from waypost.files.cells import fold
from waypost.files.questions import Question
from waypost.files.report import EXAMPLES
from waypost.files.storing import by_code

if TYPE_CHECKING:
    from waypost.files.batches import Batch

Status = Contract.Status


@dataclass
class RowGroup:
    """The rows with one reference."""

    entries: list[Entry] = field(default_factory=list)
    contract: Contract | None = None
    stored: list[ImportedRow] = field(default_factory=list)
    """One for each stored line, and for each imported one that staff have dropped."""
    has_steps: bool = False
    """Someone has worked on it here."""
    terms: Values = field(default_factory=dict)
    """Those of the contract as a whole that the file changes."""

    @property
    def given(self) -> Values:
        return {name: each.row[name] for each in self.entries for name in OF_A_CONTRACT if name in each.row}

    def term(self, name: str) -> Any:
        """As it will be once the file is in."""
        return self.terms.get(name, getattr(self.contract, name, None))


def compare(batch: "Batch", contracts: Any) -> list[RowGroup]:
    """`contracts` is the query to find them with, which may lock them."""
    planner = _Planner(batch)
    groups = [group for group in _group_rows(batch, contracts) if planner.is_sound(group)]
    for group in groups:
        planner.plan(group)
    batch.drop_rejected()
    planner.ask_about_conflicts()
    kept = set(batch.frame.index)
    return [group for group in groups if group.entries[0].number in kept]


def _group_rows(batch: "Batch", contracts: Any) -> Iterable[RowGroup]:
    groups: dict[str, RowGroup] = defaultdict(RowGroup)
    smallest_coin = round_money(Decimal(0))
    for number, row in batch.records():
        if "price" in row:
            row["price"] = row["price"].quantize(smallest_coin, ROUND_HALF_UP)
        groups[fold(row["reference"])].entries.append(Entry(number, row))
    by_id = {}
    for reference, contract in by_code(contracts, groups, "reference").items():
        groups[reference].contract, by_id[contract.pk] = contract, groups[reference]
    for ids in batched(list(by_id)):
        advertisers = Advertiser.objects.filter(contracts__in=ids).distinct().in_bulk()
        for each in filter(None, (by_id[pk].contract for pk in ids)):
            each.advertiser = advertisers[each.advertiser_id]
        prefetch_related_objects(list(filter(None, (by_id[pk].contract for pk in ids))), "agency", "rep")
        for pk in ContractEvent.objects.filter(contract__in=ids).values_list("contract", flat=True):
            by_id[pk].has_steps = True
        # Without their faces and flights, which only the few that change need.
        lines = {line.pk: line for line in ContractLine.objects.filter(contract__in=ids)}
        for known in ImportedRow.objects.filter(contract__in=ids).order_by("pk"):
            known.line = lines.pop(known.line_id or 0, None)
            by_id[known.contract_id].stored.append(known)
        for line in lines.values():
            unrecorded = ImportedRow(contract_id=line.contract_id, line=line, **values_of(line, OF_A_LINE))
            by_id[line.contract_id].stored.append(unrecorded)
    return groups.values()


class _Planner:
    def __init__(self, batch: "Batch") -> None:
        self._batch, self._overwrite = batch, batch.importing.options.overwrite
        self._go_live = Installation.current().go_live
        self._todays = {pk: face.today() for pk, face in batch.related["face"].items()}
        self._conflicts: list[str] = []

    def is_sound(self, group: RowGroup) -> bool:
        contract, faults = group.contract, []
        advertiser = contract.advertiser.name if contract else group.entries[0].row["advertiser"]
        for entry in group.entries:
            row = entry.row
            face, end, today = row["face"], row.get("end", date.max), self._todays[row["face"].pk]
            is_theirs = fold(row["advertiser"]) == fold(advertiser)
            if not (is_theirs or (contract and is_called(contract.advertiser, row["advertiser"]))):
                fault = "advertiser", f"{row['reference']} is a contract of {advertiser}"
            elif contract and contract.status == Status.DRAFT:
                fault = "reference", "a plan that is still being made has this reference"
            elif fold(row.get("agency", "")) == fold(advertiser):
                fault = "agency", "an advertiser is not its own agency"
            elif end < row["start"]:
                fault = "end", "the last day is before the first"
            elif (row.get("end") or row["start"]).year > today.year + MAX_YEARS_AHEAD:
                fault = "end", f"it is over {MAX_YEARS_AHEAD} years ahead; leave it empty instead"
            elif row.get("slots", 1) > face.slots and end >= today:
                fault = "slots", f"{face.code} has only {face.slots}"
            elif "end" not in row and row.get("price") and row.get("price_period") == TERM:
                fault = (
                    "price_period",
                    "a line with no end needs a price for a week, a month or another period",
                )
            else:
                continue
            faults.append(([entry.number], *fault))
        for name in OF_A_CONTRACT:
            if len({entry.row[name] for entry in group.entries if name in entry.row}) > 1:
                numbers = [entry.number for entry in group.entries]
                faults.append((numbers, name, f"the lines of one contract differ in {name}"))
        for numbers, name, message in faults:
            self._batch.reject(numbers, name, message)
        return not faults

    def plan(self, group: RowGroup) -> None:
        self._settle_commission(group)
        group.terms = group.given
        if group.contract:
            self._plan_terms(group, group.contract)
            self._find_moved(group, match_lines(group.stored, group.entries))
        for entry in group.entries:
            if entry.known:
                self._plan_correction(group, entry, entry.known)
            else:
                entry.changes = entry.given
            if entry.changes and group.term("status") != Status.CANCELLED:
                self._settle_share(group, entry)
                self._settle_period(entry)

    def ask_about_conflicts(self) -> None:
        if self._conflicts:
            more = len(self._conflicts) - EXAMPLES
            cause = " ".join(
                ["The file would undo changes that were made here.", *self._conflicts[:EXAMPLES]]
            )
            cause += f" So it is with {more:,} more." if more > 0 else ""
            answer = "yes" if self._overwrite else None
            self._batch.ask(Question(cause, "overwrite", choices={"yes": "let the file win"}, answer=answer))

    def _plan_terms(self, group: RowGroup, contract: Contract) -> None:
        now = values_of(contract, OF_A_CONTRACT)
        if contract.status == Status.EXPIRED:  # which is nobody's work, and a file does not start it again
            now["status"] = Status.HOLD
        before: Values | None = now
        if recorded := [known for known in group.stored if known.pk]:
            before = values_of(recorded[0], OF_A_CONTRACT)
        elif group.has_steps:
            before = None
        group.terms, conflicts = merge(group.given, before, now)
        if "agency" in group.terms and "commission" in group.given:  # or the new agency's usual would apply
            group.terms["commission"] = group.given["commission"]
        numbers = [entry.number for entry in group.entries]
        if group.terms.get("status") == Status.HOLD and contract.is_booked:
            self._batch.reject(numbers, "status", "it is booked by now, and cannot go back on hold")
        elif (fixed := sorted(group.terms.keys() & {"agency", "commission"})) and is_invoiced(contract):
            self._batch.reject(numbers, fixed[0], "it has invoices, so its agency and commission are fixed")
        else:
            self._note_conflicts(group.entries[0], conflicts, group.given, now)

    def _settle_commission(self, group: RowGroup) -> None:
        """Beside no agency, such a column may well be the rep's commission, which no client is spared."""
        if not group.given.get("commission") or "agency" in group.given or group.term("agency"):
            return
        cause = f"Row {group.entries[0].number} gives a commission, but no agency."
        choices = {"none": "such rows bear no commission", "deduct": "take it off their invoices"}
        if self._batch.answer("commission", cause, choices) != "deduct":
            for entry in group.entries:
                entry.row.pop("commission", None)

    def _find_moved(self, group: RowGroup, spare: list[ImportedRow]) -> None:
        """A row that meets no line of its contract, and a line that no row stands for, may be one."""
        seen = self._batch.importing.stored_ids  # an earlier file of this import is not corrected by this one
        missing = [
            each
            for each in spare
            if each.line and each.line.pk not in seen and (each.pk or not group.has_steps)
        ]
        added = sorted((each for each in group.entries if not each.known), key=lambda each: each.row["start"])
        missing.sort(key=lambda known: known.start)
        same_faces = sorted(each.face_id for each in missing) == sorted(each.row["face"].pk for each in added)
        # Days that have begun may just be left out, as in a file of one month's lines.
        is_plain = same_faces and all(each.start >= self._todays[each.face_id] for each in missing)
        moved = 0
        if missing and added and (is_plain or self._says_moved(added[0], missing[0])):
            for on_same_face in (True, False):
                for entry in (each for each in added if not each.known):
                    fitting = (
                        each for each in missing if each.face_id == entry.row["face"].pk or not on_same_face
                    )
                    if known := next(fitting, None):
                        missing.remove(known)
                        entry.known, moved = known, moved + 1
            self._batch.note("Moved lines whose contract the file now gives with other dates or faces.")
        if sum(1 for each in spare if each.line) > moved:
            self._batch.note("Some contracts have lines that the file lacks. Those lines stay.")

    def _says_moved(self, entry: Entry, known: ImportedRow) -> bool:
        row = entry.row
        cause = (
            f"Row {entry.number} gives {row['reference']} a new line on {row['face'].code} "
            f"from {row['start']}, and the file lacks its stored line on {known.face.code} "
            f"from {known.start}."
        )
        choices = {"moved": "such rows replace the lines", "added": "such rows are further lines"}
        return self._batch.answer("new_lines", cause, choices) != "added"

    def _plan_correction(self, group: RowGroup, entry: Entry, known: ImportedRow) -> None:
        before, given = values_of(known, OF_A_LINE), entry.given
        if known.line is None:
            if any(value != before[name] for name, value in given.items()):
                self._conflicts.append(
                    f"Row {entry.number}: that line of {entry.row['reference']} was dropped."
                )
                entry.changes = before | given
            return
        was_cancelled = group.contract and group.contract.status == Status.CANCELLED
        is_revived = was_cancelled and "status" in group.terms
        if was_cancelled and not (known.pk or is_revived):
            return  # cancelling settled its dates and price, which the file may still show as they were sold
        now = values_of(known.line, OF_A_LINE)
        entry.changes, conflicts = merge(given, None if group.has_steps and not known.pk else before, now)
        if not is_revived:
            self._note_conflicts(entry, conflicts, given, now)
        if conflicts or is_revived:  # the whole row wins: its price goes with its dates
            whole = {name: value for name, value in before.items() if value is not None} | given
            entry.changes = {name: value for name, value in whole.items() if value != now[name]}

    def _note_conflicts(self, entry: Entry, names: list[str], given: Values, now: Values) -> None:
        self._conflicts += [
            f"Row {entry.number}, {entry.row['reference']}: {name.removesuffix('_id')} is "
            f"{_shown(name, given[name])} in the file, but {_shown(name, now[name])} here."
            for name in names
        ]

    def _settle_share(self, group: RowGroup, entry: Entry) -> None:
        face, end = entry.row["face"], entry.row.get("end", date.max)
        if "slots" in entry.row or (entry.known and "face_id" not in entry.changes):
            return
        entry.changes["slots"] = face.slots
        billed_through = group.term("billed_through")
        is_billable = (
            (self._go_live or billed_through)
            and end >= (self._go_live or end)
            and end > (billed_through or date.min)
        )
        if face.slots > 1 and (end >= self._todays[face.pk] or is_billable):
            cause = (
                f"Row {entry.number} gives no share or slots for {face.code}, which has {face.slots} slots. "
                "Add a column for either, set one for every row (in a command, --set slots=1), or say what "
                "such rows take."
            )
            choices = {"one": "one slot", "whole": "the whole screen"}
            if self._batch.answer("share", cause, choices) != "whole":
                entry.changes["slots"] = 1

    def _settle_period(self, entry: Entry) -> None:
        """A price with no end is for the face's rate period, unless nobody has ever said what that is."""
        row, face = entry.row, entry.row["face"]
        if "end" in row or "price_period" in row or (entry.line and entry.line.price_period):
            return
        if not entry.changes.get("price", entry.line and entry.line.price):
            return
        if face.rate is None and face.rate_period == Face._meta.get_field("rate_period").default:
            cause = f"Row {entry.number} has no end, and {face.code} has no rate. What is such a price for?"
            period = self._batch.answer("open_prices", cause, dict.fromkeys(RatePeriod.values, ""))
            entry.changes["price_period"] = period or face.rate_period
        else:
            self._batch.note(
                "Took the price of a line with no end to be for each of its face's rate periods."
            )


def _shown(name: str, value: Any) -> str:
    if name == "face_id":
        return Face.objects.get(pk=value).code
    return "empty" if value is None else f"{value:,}" if name == "price" else str(value)
