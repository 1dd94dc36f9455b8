"""Give stored invoices their payer and link, and their lines what only the invoice held."""

from collections import defaultdict
from decimal import ROUND_HALF_UP, Decimal
from secrets import token_urlsafe

from babel.numbers import get_currency_precision
from django.db import migrations
from django.db.models import OuterRef, Subquery


def fill(apps, schema_editor):
    def rows(name):
        return apps.get_model(name)._base_manager.using(schema_editor.connection.alias)

    def copied(records, key, field):
        return Subquery(records.filter(pk=OuterRef(key)).order_by().values(field))

    contracts, invoices, lines = (rows(f"ooh_market.{name}") for name in ("Contract", "Invoice", "InvoiceLine"))
    invoices.update(payer=copied(contracts, "contract", "advertiser"))
    same = ("contract", "period_start", "period_end", "tax_percent")
    lines.update(
        face=copied(rows("ooh_market.ContractLine"), "contract_line", "face"),
        **{name: copied(invoices, "invoice", name) for name in same},
    )
    amounts, taxes = defaultdict(list), []
    for pk, invoice, amount in lines.order_by("pk").values_list("pk", "invoice", "amount"):
        amounts[invoice].append((pk, amount))
    stored = list(invoices.values_list("pk", "currency", "tax_percent", "tax"))
    for pk, currency, percent, tax in stored:
        coin, net, given = Decimal(10) ** -min(2, get_currency_precision(currency)), Decimal(0), Decimal(0)
        for line, amount in amounts[pk]:
            net += amount
            so_far = tax if line == amounts[pk][-1][0] else (net * percent / 100).quantize(coin, ROUND_HALF_UP)
            taxes.append((str(so_far - given), line))
            given = so_far
    with schema_editor.connection.cursor() as cursor:  # bulk_update takes a millisecond a row
        cursor.executemany("UPDATE ooh_market_invoiceline SET tax = %s WHERE id = %s", taxes)
        tokens = [(token_urlsafe(), pk) for pk, *_ in stored]
        cursor.executemany("UPDATE ooh_market_invoice SET token = %s WHERE id = %s", tokens)

    # Billing in advance is the default of new installations only.
    if contracts.exists() or rows("core.Installation").exists():
        rows("ooh_market.BillingTerms").create(pk=1, billing="delivered")


class Migration(migrations.Migration):
    dependencies = [("ooh_market", "0017_payers_and_charges")]
    operations = [migrations.RunPython(fill)]
