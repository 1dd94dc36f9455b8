"""Old debts, a bank statement with a few lines that are unsure, a dispute, a write-off and a closed month."""

from datetime import timedelta
from decimal import Decimal

from django.db import transaction

from ooh_market.accounting.models import EInvoiceSettings, Untaxed
from ooh_market.billing.models import Invoice
from ooh_market.billing.payments import write_off
from ooh_market.collecting.chasing import open_dispute, set_credit_limit
from ooh_market.collecting.matching import Line, Matcher
from ooh_market.collecting.opening import bring_forward
from waypost.core.models import Installation
from waypost.demo.context import Demo
from waypost.demo.parts.artwork import go_live
from waypost.ledger.models import Account, ChartOfAccounts
from waypost.ledger.months import close_month

ORDER = 98  # after all that is entered for past months
OLD_DEBTS = 6


def seed_history(demo: Demo) -> None:
    unpaid = Invoice.objects.unpaid().select_related("payer").order_by("pk")
    # Each of another payer.
    owing = list({each.payer_id: each for each in unpaid[: 40 * demo.scale]}.values())
    with transaction.atomic():
        _old_debts(demo, owing)
        _bank_statement(demo, owing)
    installation = Installation.objects.get()
    installation.tax_number = installation.tax_number or "00-0000000"
    installation.save()
    EInvoiceSettings(country="US", untaxed=Untaxed.EXEMPT, exemption="Advertising is not taxed here").save()
    codes = {account.value: str(1000 + 100 * place) for place, account in enumerate(Account)}
    ChartOfAccounts(codes=codes).save()
    close_month((demo.today - timedelta(days=10)).replace(day=1) - timedelta(days=1))


def _old_debts(demo: Demo, owing: list[Invoice]) -> None:
    random = demo.random("old debts")
    for place, invoice in enumerate(owing[: OLD_DEBTS * demo.scale]):
        day = go_live(demo) - timedelta(days=5 + 20 * (place % OLD_DEBTS))
        bring_forward(invoice.payer, Decimal(50 * int(random.integers(8, 60))), f"A-{2140 - place}", day)
    old = Invoice.objects.with_balance().filter(corrects=None, sequence=0).order_by("issued_on")
    for invoice, use in zip(old, ("write off", "limit", "dispute"), strict=False):
        if use == "write off":
            write_off(invoice, invoice.balance, "Agreed when the account was renewed")
        elif use == "limit":
            set_credit_limit(invoice.payer, Decimal(250_000))
        else:
            open_dispute(invoice, "We were charged for a week in which the poster was torn.")


def _bank_statement(demo: Demo, owing: list[Invoice]) -> None:
    matcher = Matcher()
    for invoice, manner in zip(owing, ("whole", "part", "too much", "nameless", "no number"), strict=False):
        owed, name = invoice.balance, invoice.payer.name.upper()
        line = {
            "whole": Line(demo.today, owed, f"ACH CREDIT {invoice.number.replace('-', '')}", name),
            "part": Line(demo.today, owed // 2 + 1, f"First half of {invoice.number}", name),
            "too much": Line(demo.today, owed + 500, invoice.number, name),
            "nameless": Line(demo.today, owed, "CHECK DEPOSIT"),
            "no number": Line(demo.today, Decimal(1000), "Advertising", name),
        }[manner]
        matcher.enter(line)
    matcher.enter(Line(demo.today, Decimal("12.41"), "INTEREST"))
