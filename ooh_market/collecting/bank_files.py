"""Storing a bank's statement, so that the same line never counts twice, and writing all payments out."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from datetime import date
from decimal import Decimal
from operator import itemgetter
from typing import TYPE_CHECKING, Any, NamedTuple

from django.db.models import F, Q

from ooh_market.billing.models import Payment, Receipt
from ooh_market.collecting.matching import Line, Matcher, name_key
from waypost.core.models import Installation
from waypost.core.money import round_money
from waypost.files.cells import fold
from waypost.files.report import counted
from waypost.ledger.posting import lock_books

if TYPE_CHECKING:
    from waypost.files.batches import Batch

COLUMNS = ("number", "date", "amount", "currency", "reference", "payer")
GOING_OUT = re.compile(r"d[eé]bit|\bout\b|withdraw|spent|soll|belastung|ausgang|cargo", re.IGNORECASE)


class Stored(NamedTuple):
    reference: str
    payer: str = ""
    invoice_id: int | None = None
    is_by_hand: bool = False

    def is_same_as(self, line: Line, named: list[int]) -> bool:
        """The day and the amount are the same already."""
        same_words = fold(self.reference[:200]) in (fold(line.reference[:200]), fold(line.words[:200]))
        if self.invoice_id:
            return self.invoice_id in named and (self.is_by_hand or same_words)
        return same_words and (
            not (self.payer and line.payer) or name_key(self.payer) == name_key(line.payer)
        )


def check_lines(batch: "Batch") -> None:
    _reject_missing_amounts(batch)
    frame, installation = batch.frame, Installation.current()
    is_out = frame["amount"].map(lambda amount: not (isinstance(amount, Decimal) and amount > 0)).astype(bool)
    if "direction" in frame:
        is_out |= frame["direction"].eq("out").fillna(False).astype(bool)
    if is_out.any():
        batch.note(f"Left out {counted(int(is_out.sum()), 'row')} with no money coming in.")
    batch.frame = frame = frame[~is_out]
    batch.reject_where(frame["date"] > installation.today(), "date", "it is still to come")
    odd = frame["amount"].map(lambda amount: amount != round_money(amount))
    batch.reject_where(odd, "amount", f"{installation.currency} has no coin for it")
    if "currency" in frame:
        foreign = frame["currency"].str.upper().str.fullmatch(f"(?!{installation.currency})[A-Z]{{3}}")
        batch.reject_where(
            foreign.fillna(False), "currency", f"the books are kept in {installation.currency}"
        )


def _reject_missing_amounts(batch: "Batch") -> None:
    """A row may lack one only if money going out has its own column, or if it states the balance."""
    if batch.table and any(GOING_OUT.search(header) for header in batch.table.headers):
        return
    missing = batch.frame["amount"].isna()
    if "reference" in batch.frame:
        missing &= ~batch.frame["reference"].str.contains("balance|saldo|solde", case=False, na=False)
    batch.reject_where(missing, "amount", "it is empty")
    batch.drop_rejected()


def store_lines(batch: "Batch") -> None:
    lines = [_line(row) for _, row in batch.records()]
    if not lines:
        return
    lock_books()
    matcher, outcomes = Matcher(), Counter[str]()
    stored = _stored(min(lines).day, max(lines).day)
    for line in sorted(lines, key=itemgetter(0)):
        # Two equal lines are two payments, so each stored one accounts for only one line.
        named, earlier = matcher.named_in(line).plainly, stored[line.day, line.amount]
        if twin := next((each for each in earlier if each.is_same_as(line, named)), None):
            earlier.remove(twin)
            batch.count(unchanged=1)
            continue
        receipt = matcher.enter(line)
        outcomes["aside" if receipt.is_set_aside else "unsure" if receipt.doubt else "matched"] += 1
        batch.count(new=1)
    if outcomes:
        aside = f" Payouts from Stripe, set aside: {outcomes['aside']:,}." * bool(outcomes["aside"])
        batch.note(
            f"Matched: {outcomes['matched']:,}. Left for Bank matching: {outcomes['unsure']:,}.{aside}"
        )


def _line(row: dict[str, Any]) -> Line:
    reference, payer, invoice = (row.get(name, "") for name in ("reference", "payer", "invoice"))
    elsewhere = " ; ".join([invoice, *map(str, row.get("notes", {}).values())])
    return Line(row["date"], row["amount"], reference[:500], payer[:200], elsewhere, invoice[:500])


def _stored(first: date, last: date) -> dict[tuple[date, Decimal], list[Stored]]:
    found = defaultdict(list)
    for receipt in Receipt.objects.with_unapplied().filter(day__range=(first, last)).order_by("pk"):
        if receipt.source == Receipt.Source.BANK or receipt.reference:
            for amount in {receipt.amount, receipt.unapplied}:  # our own export lists the second
                found[receipt.day, amount].append(Stored(receipt.reference, receipt.payer_as_written))
    # Payments that were entered on an invoice's page, and the parts of receipts that our own export lists.
    paid = Payment.objects.filter(day__range=(first, last)).exclude(
        Q(receipt__amount=F("amount"), receipt__day=F("day"))
        & (Q(receipt__source=Receipt.Source.BANK) | ~Q(receipt__reference=""))
    )
    for day, amount, reference, invoice_id, receipt_id in paid.values_list(
        "day", "amount", "reference", "invoice", "receipt"
    ):
        found[day, amount].append(Stored(reference, "", invoice_id, receipt_id is None))
    return found


def payment_rows(first: date | None, last: date | None) -> Iterator[tuple[Any, ...]]:
    """What was paid on each invoice, and then, with no number, what is on none."""
    days, currency = {"day__range": (first or date.min, last or date.max)}, Installation.current().currency
    paid = Payment.objects.filter(**days).order_by("pk")
    yield from paid.values_list(
        "invoice__number", "day", "amount", "invoice__currency", "reference", "invoice__payer__name"
    ).iterator()
    for each in Receipt.objects.not_fully_applied().filter(**days).select_related("payer").order_by("pk"):
        yield (
            None,
            each.day,
            each.unapplied,
            currency,
            each.reference,
            each.payer_as_written or each.payer.name,
        )
    for each in Receipt.objects.unidentified().filter(**days).order_by("pk"):
        yield None, each.day, each.amount, currency, each.reference, each.payer_as_written
