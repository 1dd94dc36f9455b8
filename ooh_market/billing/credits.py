"""Credits that are owed: what was billed above a price or, once a line is over, above what it came to."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from copy import copy
from dataclasses import dataclass
from datetime import date
from decimal import Decimal
from typing import Any

from django.db.models import Q
from django.db.models.functions import Coalesce

from ooh_market.billing.billed import Billed, Rows
from ooh_market.billing.instalments import Final, billed_in_advance, earns_production, final_prices
from ooh_market.billing.models import Invoice, InvoiceLine
from ooh_market.contracts.models import Charge, ContractLine
from ooh_market.fulfilment.tallies import Tally, sold_lines, tally
from waypost.core.models import Installation
from waypost.core.money import format_money, round_money

Kind = InvoiceLine.Kind
Excess = tuple[InvoiceLine, Rows]
"""All that is owed back for one thing, and the rows that billed it."""


@dataclass
class Left:
    """Of an invoice at one tax rate, after its credit notes."""

    net: Decimal = Decimal(0)
    tax: Decimal = Decimal(0)


def left_to_credit(invoice_ids: Iterable[int]) -> dict[int, dict[Decimal, Left]]:
    """By invoice id and tax rate."""
    ids = list(invoice_ids)
    documents = Invoice.objects.filter(Q(pk__in=ids) | Q(corrects__in=ids)).order_by()
    lines = InvoiceLine.objects.filter(invoice__in=documents.values("pk"))
    original = Coalesce("invoice__corrects", "invoice")
    left: dict[int, dict[Decimal, Left]] = defaultdict(lambda: defaultdict(Left))
    for pk, rate, amount, tax in lines.values_list(original, "tax_percent", "amount", "tax") if ids else ():
        left[pk][rate].net += amount
        left[pk][rate].tax += tax
    return left


def credit_lines(
    billed: Billed, known: Iterable[Tally] = (), *, only: Invoice | None = None
) -> list[InvoiceLine]:
    """Unsaved, each naming the invoice that it credits: the latest with that much left, or `only`.

    Tallies through any day save work: a line that had earned its bills by then owes nothing.
    """
    return settle_excesses(billed, known, only=only)[0]


def settle_excesses(
    billed: Billed, known: Iterable[Tally] = (), *, only: Invoice | None = None
) -> tuple[list[InvoiceLine], list[InvoiceLine]]:
    """The credit lines, and what else was billed too much but has been given back as goodwill already."""
    excesses = [*_of_lines(billed, list(known)), *_of_charges(billed)]
    left = left_to_credit([only.pk] if only else {row.original for _, rows in excesses for row in rows})
    credits: list[InvoiceLine] = []
    given = []
    for excess, rows in excesses:
        credits += _by_invoice(excess, rows, left)
        given += [excess] if excess.amount else []
    return credits, given


def _of_lines(billed: Billed, known: list[Tally]) -> Iterator[Excess]:
    suspects = billed.line_ids - {each.line.pk for each in known if _has_earned(each, billed)}
    if not suspects:
        return
    today = Installation.current().today()
    lines = list(
        ContractLine.with_dropped.filter(pk__in=suspects).select_related("face", "contract__advertiser")
    )
    tallies = {each.line.pk: each for each in known if each.through == today}
    if uncounted := {line.contract_id for line in lines if line.pk not in tallies and line.start <= today}:
        tallies |= {
            each.line.pk: each for each in tally(list(sold_lines().filter(contract__in=uncounted)), today)
        }
    counted = [tallies[line.pk] for line in lines if line.pk in tallies]
    finals = final_prices(counted, billed_in_advance(lines, billed))
    for line in lines:
        yield from _of_line(line, tallies.get(line.pk), finals.get(line.pk), billed)


def _has_earned(tallied: Tally, billed: Billed) -> bool:
    line = tallied.line
    production = round_money(line.production_charge) if tallied.delivered else 0
    return (
        billed.media[line.pk].total <= line.contract.less_commission(tallied.earned)
        and billed.production[line.pk].total <= production
    )


def _of_line(
    line: ContractLine, tallied: Tally | None, final: Final | None, billed: Billed
) -> Iterator[Excess]:
    # An invoice stands if go-live or `billed_through` has since moved into its period.
    contract = line.contract
    go_live, elsewhere = Installation.current().go_live or date.min, contract.billed_through or date.min
    media, production = (
        Rows(row for row in rows[line.pk] if row.period_start >= go_live and row.period_start > elsewhere)
        for rows in (billed.media, billed.production)
    )
    days = line.start, line.end or line.start
    gross = final.price if final else _most(line, tallied, media)
    if line.price is not None and (amount := media.short_of(most := contract.less_commission(gross))) < 0:
        description = f"{line.face}\nBilled {format_money(media.total)}, but it comes to {format_money(most)}"
        fields: dict[str, Any] = {
            "quantity": min((tallied.delivered if tallied else 0) - media.quantity, 0),
            "commission": contract.commission_on(gross) - media.commission,
        }
        yield (
            InvoiceLine.of(
                line, *days, kind=Kind.ADJUSTMENT, description=description, amount=amount, **fields
            ),
            media,
        )
    never_ran = tallied and final and tallied.first == line.start and not earns_production(tallied, final)
    if (amount := production.short_of(Decimal(0) if never_ran else round_money(line.production_charge))) < 0:
        fields = {"kind": Kind.PRODUCTION, "description": f"Production for {line.face}", "quantity": -1}
        yield InvoiceLine.of(line, *days, amount=amount, **fields), production


def _most(line: ContractLine, tallied: Tally | None, media: Rows) -> Decimal:
    """The most that its media may yet come to, before commission."""
    today = line.face.today()
    if not tallied and line.end and line.end < today:
        return Decimal(0)
    last = line.end or max([today, *(row.period_end for row in media.periods if row.kind == Kind.INSTALMENT)])
    agreed = line.basis.agreed(tallied.first if tallied else line.start, last) or Decimal(0)
    return max(agreed, tallied.earned) if tallied else agreed


def _of_charges(billed: Billed) -> Iterator[Excess]:
    invoiced = [pk for pk, rows in billed.charges.items() if rows]
    for charge in Charge.objects.filter(pk__in=invoiced).select_related("contract__advertiser"):
        if (amount := billed.charges[charge.pk].short_of(charge.owed)) < 0:
            yield InvoiceLine.for_charge(charge, amount), billed.charges[charge.pk]


def _by_invoice(excess: InvoiceLine, rows: Rows, left: dict[int, dict[Decimal, Left]]) -> list[InvoiceLine]:
    """Takes out of `excess` as much as its invoices have left, the latest first."""
    on_each: dict[int, Rows] = defaultdict(Rows)
    for row in rows:
        on_each[row.original].append(row)
    parts = []
    for pk, own in sorted(on_each.items(), reverse=True):
        billing = own[0]
        remaining = left[pk][billing.tax_percent]
        if (amount := min(-excess.amount, sum(row.amount for row in own), remaining.net)) > 0:
            parts.append(part := copy(excess))
            part.invoice_id, part.amount, part.tax_percent = pk, -amount, billing.tax_percent
            part.commission = round_money(excess.commission * part.amount / excess.amount)
            part.period_start, part.period_end = billing.period_start, billing.period_end
            excess.amount, excess.commission = excess.amount + amount, excess.commission - part.commission
            excess.quantity, remaining.net = 0, remaining.net - amount
    return parts
