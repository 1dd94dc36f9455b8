"""Enter stored invoices, credit notes and payments in the ledger. Revenue follows with the first accrual."""

from collections import defaultdict
from decimal import ROUND_HALF_UP, Decimal

from babel.numbers import get_currency_precision
from django.db import migrations

INVOICE, PAYMENT, ADVERTISER = "ooh_market.invoice", "ooh_market.payment", "ooh_market.advertiser"


def enter(apps, schema_editor):
    def rows(name):
        return apps.get_model(name)._base_manager.using(schema_editor.connection.alias)

    fields = "contract__advertiser", "contract", "corrects", "number", "issued_on", "currency", "net", "tax"
    invoices = {each.pk: each for each in rows(INVOICE).order_by("pk").values_list("pk", *fields, named=True)}
    lines = defaultdict(list)
    fields = "pk", "invoice", "contract_line", "contract_line__face", "kind", "amount"
    for line in rows("ooh_market.InvoiceLine").order_by("pk").values_list(*fields, named=True):
        lines[line.invoice].append(line)

    # Only a cancellation has named contract lines so far.
    reversals = rows("ooh_market.InvoiceLine").exclude(contract_line=None).values("invoice")
    rows(INVOICE).exclude(corrects=None).filter(pk__in=reversals).update(is_cancellation=True)
    _watch_overbilled(rows, invoices, lines)

    Party, Entry, Leg, DayTotal = (rows(f"ledger.{name}") for name in ("Party", "Entry", "Leg", "DayTotal"))
    billed = rows(ADVERTISER).filter(pk__in=rows(INVOICE).values("contract__advertiser"))
    parties = Party.bulk_create(
        Party.model(record_type=ADVERTISER, record_id=pk, name=name[:200])
        for pk, name in billed.values_list("pk", "name")
    )
    party_of = {party.record_id: party.pk for party in parties}

    documents = []  # each a source, its label and day, the invoice that it settles, and its credits
    for each in invoices.values():
        original, credits = invoices[each.corrects or each.pk], defaultdict(Decimal)
        credits["tax", None] = each.tax
        for line in lines[each.pk]:
            if line.contract_line:
                credits["deferred_revenue", line.contract_line__face] += line.amount
            else:
                for face, part in _by_face(line.amount, original, lines[original.pk]):
                    credits["revenue_credited", face] += part
        documents.append((INVOICE, each.pk, each.number, each.issued_on, original, credits))
    for pk, invoice, day, amount in rows(PAYMENT).order_by("pk").values_list("pk", "invoice", "day", "amount"):
        paid = invoices[invoice]
        documents.append((PAYMENT, pk, f"Payment for {paid.number}", day, paid, {("cash", None): -amount}))

    totals = defaultdict(Decimal)
    for start in range(0, len(documents), 2000):
        batch, legs = documents[start : start + 2000], []
        entries = Entry.bulk_create(
            Entry.model(source_type=source_type, source_id=pk, label=label, day=day, step="posted")
            for source_type, pk, label, day, *_ in batch
        )
        for entry, (*_, invoice, credits) in zip(entries, batch):
            same = {"entry_id": entry.pk, "day": entry.day, "party_id": party_of[invoice.contract__advertiser]}
            item = {"item_type": INVOICE, "item_id": invoice.pk}
            own = [Leg.model(account="receivable", amount=sum(credits.values()), **item, **same)]
            for (account, face), amount in credits.items():
                own.append(Leg.model(account=account, amount=-amount, face_id=face, **same))
            for leg in own:
                if leg.amount:
                    legs.append(leg)
                    totals[entry.day, leg.account, entry.source_type] += leg.amount
        Leg.bulk_create(legs)
    DayTotal.bulk_create(
        DayTotal.model(day=day, account=account, source_type=source_type, amount=amount)
        for (day, account, source_type), amount in totals.items()
    )


def _watch_overbilled(rows, invoices, lines):
    """Have pages check the contracts that may be owed a credit, and count what staff gave back by hand."""
    excess = defaultdict(Decimal)
    for line in (line for each in lines.values() for line in each if line.contract_line):
        excess[line.contract_line] += line.amount
    sold = rows("ooh_market.ContractLine").filter(invoice_lines__isnull=False).distinct()
    fields = "pk", "contract", "price", "production_charge", "price_period", "end"
    watched = set()
    for pk, contract, price, production, period, end in sold.values_list(*fields):
        excess[pk] = Decimal(0) if price is None or period else excess[pk] - price - production
        if excess[pk] > 0 or (period and end):
            watched.add(contract)
    Watch = rows("ooh_market.CreditWatch")
    Watch.bulk_create(Watch.model(contract_id=pk) for pk in watched)

    # A credit note was the only remedy for overbilling, so one that fits within it is taken to be for that.
    for_make_goods = set(rows("ooh_market.MakeGood").values_list("credit_note", flat=True))
    for note in invoices.values():
        if note.corrects and note.contract in watched and note.pk not in for_make_goods:
            for place, credit in enumerate(lines[note.pk]):
                fits = [each for each in lines[note.corrects] if excess[each.contract_line] >= -credit.amount]
                if credit.kind == "credit" and fits:
                    line_id, face = fits[0].contract_line, fits[0].contract_line__face
                    rows("ooh_market.InvoiceLine").filter(pk=credit.pk).update(contract_line=line_id)
                    lines[note.pk][place] = credit._replace(contract_line=line_id, contract_line__face=face)
                    excess[line_id] += credit.amount


def _by_face(amount, invoice, lines):
    smallest = Decimal(10) ** -min(2, get_currency_precision(invoice.currency))
    weight = given = Decimal(0)
    for line in lines:
        weight += line.amount
        so_far = (amount * weight / invoice.net).quantize(smallest, ROUND_HALF_UP)
        so_far = amount if weight == invoice.net else so_far
        yield line.contract_line__face, so_far - given
        given = so_far


class Migration(migrations.Migration):
    dependencies = [("ledger", "0001_initial"), ("ooh_market", "0010_credits_owed")]
    operations = [migrations.RunPython(enter)]
