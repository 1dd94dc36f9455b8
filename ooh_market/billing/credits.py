"""Credits that are owed: what was billed above a line's price or, once it is over, above its earnings."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from datetime import date
from decimal import Decimal
from typing import Any

from django.db.models import F
from django.db.models.functions import Coalesce

from ooh_market.billing.models import Invoice, InvoiceLine
from ooh_market.contracts.models import ContractLine
from ooh_market.fulfilment.tallies import Tally, sold_lines, tally
from waypost.core.models import Installation
from waypost.core.money import format_money, round_money

Kind = InvoiceLine.Kind
Billed = dict[int, list[Any]]
"""By contract line id, its rows on invoices and credit notes, oldest first."""


def billed_so_far(contract_ids: Iterable[int] | None) -> Billed:
    lines = InvoiceLine.objects.exclude(contract_line=None)
    if contract_ids is not None:
        lines = lines.filter(invoice__contract__in=list(contract_ids))
    copied = {name: F(f"invoice__{name}") for name in ("period_start", "period_end", "issued_on")}
    rows = lines.annotate(original=Coalesce("invoice__corrects", "invoice"), **copied).values_list(
        "contract_line", "kind", "quantity", "amount", "plays_by_creative", "original", *copied, named=True
    )
    billed: Billed = defaultdict(list)
    for row in rows:
        billed[row.contract_line].append(row)
    return billed


def total_of(rows: Iterable[Any]) -> Decimal:
    """Rounded, because 0.2.0 could bill a fraction of a yen."""
    return round_money(sum((row.amount for row in rows), Decimal(0)))


def media_and_production(rows: Sequence[Any]) -> tuple[list[Any], list[Any]]:
    return (
        [row for row in rows if row.kind != Kind.PRODUCTION],
        [row for row in rows if row.kind == Kind.PRODUCTION],
    )


def quantity_of(media: Iterable[Any]) -> int:
    return sum(row.quantity for row in media if row.kind != Kind.CREDIT)


def credit_lines(
    billed: Billed, known: Iterable[Tally] = (), *, only: Invoice | None = None
) -> list[InvoiceLine]:
    """Unsaved, each naming the invoice that it credits: the latest with that much left, or `only`.

    Tallies through any day save work: a line that had earned its bills by then owes nothing.
    """
    return settle_excesses(billed, known, only=only)[0]


def settle_excesses(
    billed: Billed, known: Iterable[Tally] = (), *, only: Invoice | None = None
) -> tuple[list[InvoiceLine], dict[ContractLine, Decimal]]:
    """The credit lines, and what else was billed too much but has been given back as goodwill already."""
    settled = {each.line.pk for each in known if _has_earned(each, billed.get(each.line.pk, []))}
    if not (suspects := [pk for pk, rows in billed.items() if rows and pk not in settled]):
        return [], {}
    lines = list(ContractLine.objects.filter(pk__in=suspects).select_related("face", "contract__advertiser"))
    sold = sold_lines().filter(contract__in={line.contract_id for line in lines})
    tallies = {each.line.pk: each for each in tally(list(sold), Installation.current().today())}
    excesses = [each for line in lines for each in _excesses(line, tallies.get(line.pk), billed[line.pk])]
    left = left_to_credit({row.original for _, rows in excesses for row in rows})
    if only:
        left = dict.fromkeys(left, Decimal(0)) | left_to_credit([only.pk])
    credits: list[InvoiceLine] = []
    given: dict[ContractLine, Decimal] = defaultdict(Decimal)
    for excess, rows in excesses:
        credits += (parts := list(_by_invoice(excess, rows, left)))
        if excess.contract_line and (rest := sum(part.amount for part in parts) - excess.amount):
            given[excess.contract_line] += rest
    return credits, given


def left_to_credit(invoice_ids: Iterable[int]) -> dict[int, Decimal]:
    """What is left of each invoice, before tax."""
    left = dict(Invoice.objects.filter(pk__in=list(invoice_ids)).values_list("pk", "net"))
    for pk, net in Invoice.objects.filter(corrects__in=list(left)).values_list("corrects", "net"):
        left[pk] += net
    return left


def _has_earned(tallied: Tally, rows: list[Any]) -> bool:
    media, production = media_and_production(rows)
    return not rows or (
        total_of(media) <= tallied.earned
        and total_of(production) <= round_money(tallied.line.production_charge)
    )


def _excesses(
    line: ContractLine, tallied: Tally | None, rows: list[Any]
) -> Iterator[tuple[InvoiceLine, list[Any]]]:
    # An invoice stands if go-live or `billed_through` has since moved into its period.
    go_live, elsewhere = Installation.current().go_live or date.min, line.contract.billed_through or date.min
    media, production = media_and_production(
        [row for row in rows if row.period_start >= go_live and row.period_start > elsewhere]
    )
    if line.price is not None and (billed := total_of(media)) > (most := _most(line, tallied)):
        description = f"{line.face}\nBilled {format_money(billed)}, but it comes to {format_money(most)}"
        quantity = min((tallied.delivered if tallied else 0) - quantity_of(media), 0)
        fields = {"kind": Kind.ADJUSTMENT, "description": description, "quantity": quantity}
        yield InvoiceLine(contract_line=line, amount=most - billed, **fields), media
    if (billed := total_of(production)) > (most := round_money(line.production_charge)):
        fields = {"kind": Kind.PRODUCTION, "description": f"Production for {line.face}", "quantity": -1}
        yield InvoiceLine(contract_line=line, amount=most - billed, **fields), production


def _most(line: ContractLine, tallied: Tally | None) -> Decimal:
    """The most that may stay billed for its media."""
    today, earned = line.face.today(), tallied.earned if tallied else Decimal(0)
    if line.end and line.end < today:
        return earned
    first = tallied.first if tallied else line.start
    return max(earned, line.basis.agreed(first, line.end or today) or Decimal(0))


def _by_invoice(excess: InvoiceLine, rows: list[Any], left: dict[int, Decimal]) -> Iterator[InvoiceLine]:
    on_each: dict[int, Decimal] = defaultdict(Decimal)
    for row in rows:
        on_each[row.original] += row.amount
    owed, quantity = -excess.amount, excess.quantity
    for pk in sorted(on_each, reverse=True):
        if (part := min(owed, on_each[pk], left[pk])) > 0:
            yield InvoiceLine(
                invoice_id=pk,
                contract_line=excess.contract_line,
                kind=excess.kind,
                description=excess.description,
                quantity=quantity,
                amount=-part,
            )
            owed, quantity, left[pk] = owed - part, 0, left[pk] - part
