"""What a line of a bank's statement pays. Whatever is in doubt waits for a person."""

from collections import defaultdict
from dataclasses import dataclass, field
from datetime import date, timedelta
from decimal import Decimal
from functools import cached_property
from typing import Any, NamedTuple

from ooh_market.advertisers.models import Advertiser
from ooh_market.billing.models import Invoice, Payment, Receipt
from ooh_market.billing.payments import payable
from ooh_market.collecting import receipts
from ooh_market.collecting.numbers import Named, NumberFinder
from waypost.cards.models import CardPayment
from waypost.files.cells import words

NEARLY_THE_SAME_DAY = timedelta(days=5)
LEGAL_FORMS = {"inc", "llc", "ltd", "limited", "plc", "co", "corp", "gmbh", "ag", "bv", "sa", "sarl", "pty"}


class Line(NamedTuple):
    day: date
    amount: Decimal
    reference: str = ""
    payer: str = ""
    elsewhere: str = ""
    """The text of its other columns."""
    invoice: str = ""

    @property
    def words(self) -> str:
        """What tells it from another payment of the same day and amount."""
        return self.reference or self.invoice


@dataclass(frozen=True)
class Verdict:
    payer: Advertiser | None = None
    pays: list[int] = field(default_factory=list)
    doubt: str = ""
    suggestion: Invoice | None = None
    is_set_aside: bool = False


def name_key(name: str) -> str:
    return " ".join(word for word in words(name.lower()).split() if word not in LEGAL_FORMS)


class Matcher:
    """For one file, with the books held."""

    def __init__(self) -> None:
        self._numbers = NumberFinder()

    def named_in(self, line: Line) -> Named:
        """Bare digits count only in the reference: other columns are full of them."""
        named = self._numbers.find(line.words)
        return Named(
            named.plainly + self._numbers.find(f"{line.payer} ; {line.elsewhere}").plainly, named.perhaps
        )

    def enter(self, line: Line) -> Receipt:
        verdict = self._judge(line)
        fields = {name: getattr(verdict, name) for name in ("doubt", "suggestion", "is_set_aside")}
        fields |= {"source": Receipt.Source.BANK, "payer_as_written": line.payer}
        receipt = receipts.receive(verdict.payer, line.amount, line.day, line.words, **fields)
        if verdict.pays:
            receipts.pay_as_far_as_it_goes(receipt, verdict.pays)
        return receipt

    def _judge(self, line: Line) -> Verdict:
        named, known = self.named_in(line), self._payers.get(name_key(line.payer), set())
        if named.plainly:
            verdict = _by_numbers(line, _invoices(named.plainly), known)
        elif self._is_payout(line):
            return Verdict(
                doubt="Stripe's payout: its card payments are recorded already.", is_set_aside=True
            )
        elif (bare := _invoices(named.perhaps)) and sum(map(payable, bare)) == line.amount:
            verdict = _by_numbers(line, bare, known)
        elif len(known) == 1:
            verdict = _by_payer(line, Advertiser.objects.get(pk=min(known)))
        else:
            return self._by_amount(line, bare)
        if verdict.payer and (day := _entered_by_hand(line, verdict.payer)):
            suggestion = Invoice.objects.filter(pk__in=verdict.pays).last()
            return Verdict(doubt=f"The same amount was entered by hand for {day}.", suggestion=suggestion)
        return verdict

    def _by_amount(self, line: Line, bare: list[Invoice]) -> Verdict:
        if len(bare) == 1:
            return Verdict(doubt=f"It may name {bare[0].number}, but the amount differs.", suggestion=bare[0])
        same = self._open_by_amount.get(line.amount, [])
        if len(same) == 1:
            return Verdict(doubt="Only its amount matches an invoice.", suggestion=_invoices(same)[0])
        if same:
            return Verdict(doubt=f"{len(same)} open invoices are for this amount.")
        return Verdict(doubt="It names no invoice, and no payer that is known.")

    def _is_payout(self, line: Line) -> bool:
        return (
            "stripe" in words(f"{line.payer} {line.reference}").split()
            and CardPayment.objects.paid().exists()
        )

    @cached_property
    def _payers(self) -> dict[str, set[int]]:
        """Those that have invoices, by their own names and by what the bank has called them before."""
        billed = Advertiser.objects.filter(pk__in=Invoice.objects.values("payer")).values_list("name", "pk")
        learnt = (
            Receipt.objects.exclude(payer=None).order_by().values_list("payer_as_written", "payer").distinct()
        )
        payers = defaultdict(set)
        for name, pk in (*billed, *learnt):
            if key := name_key(name):
                payers[key].add(pk)
        return payers

    @cached_property
    def _open_by_amount(self) -> dict[Decimal, list[int]]:
        found = defaultdict(list)
        for pk, balance in Invoice.objects.unpaid().values_list("pk", "balance"):
            found[balance].append(pk)
        return found


def _invoices(ids: list[int]) -> Any:
    return list(Invoice.objects.with_balance().filter(pk__in=ids).select_related("payer").order_by("pk"))


def _by_numbers(line: Line, named: list[Invoice], known: set[int]) -> Verdict:
    payer, numbers = named[0].payer, ", ".join(each.number for each in named[:5])
    if any(each.payer != payer for each in named):
        return Verdict(doubt=f"It names invoices to several payers: {numbers}."[:300])
    if known and not known & {payer.pk, payer.agency_id, *payer.clients.values_list("pk", flat=True)}:
        return Verdict(
            doubt=f"It names {named[0].number}, but comes from another payer.", suggestion=named[0]
        )
    if not (owing := [each for each in named if payable(each)]):
        return Verdict(doubt=f"Nothing is owed on {named[0].number} any more.", suggestion=named[0])
    if owing[1:] and line.amount < sum(map(payable, owing)):
        return Verdict(payer, doubt=f"It is too little for all that it names: {numbers}."[:300])
    return Verdict(payer, [each.pk for each in owing])


def _by_payer(line: Line, payer: Advertiser) -> Verdict:
    owing = dict(receipts.open_invoices(payer).values_list("pk", "balance"))
    same = [pk for pk, balance in owing.items() if balance == line.amount]
    if len(same) == 1 or sum(owing.values()) == line.amount:
        return Verdict(payer, same or list(owing))
    return Verdict(payer, doubt="It names no invoice, and its amount does not single one out.")


def _entered_by_hand(line: Line, payer: Advertiser) -> date | None:
    near = {
        "amount": line.amount,
        "day__range": (line.day - NEARLY_THE_SAME_DAY, line.day + NEARLY_THE_SAME_DAY),
    }
    earlier = (
        Payment.objects.filter(invoice__payer=payer, receipt=None, **near).first()
        or payer.receipts.filter(source=Receipt.Source.HAND, **near).first()
    )
    return earlier.day if earlier else None
