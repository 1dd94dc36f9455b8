from datetime import date

from dateutil.relativedelta import relativedelta

from ooh_market.billing.instalments import contracts_with_an_instalment_due
from ooh_market.billing.models import Invoice, Unsent
from ooh_market.billing.previews import credits_owed
from waypost.core.models import Installation
from waypost.core.money import format_money
from waypost.core.tiles import Bars, Chart, Chore, Figure, at
from waypost.ledger.balances import balance, by_month
from waypost.ledger.models import REVENUE, Account

EARNED = (*REVENUE, Account.COMMISSION)


def _this_month() -> date:
    return Installation.current().today().replace(day=1)


def _revenue() -> Bars:
    months = [_this_month() + relativedelta(months=offset) for offset in range(-11, 1)]
    earned = by_month(EARNED, months[0])
    invoiced = by_month([Account.RECEIVABLE, Account.TAX], months[0], source=Invoice)
    return [f"{month:%b %Y}" for month in months], {
        "Earned": [float(-earned[month]) for month in months],
        "Invoiced": [float(invoiced[month]) for month in months],
    }


TILES = [
    Chore(
        "Instalments to issue",
        410,
        icon="calendar-clock",
        records=lambda _: contracts_with_an_instalment_due().select_related("advertiser").order_by("pk"),
        item=lambda contract: (str(contract), at("billing_run", through="today", q=contract.reference)),
        page=at("billing_run", through="today"),
    ),
    Chore(
        "Credits that are owed",
        420,
        icon="undo-2",
        records=lambda _: credits_owed(),
        item=lambda draft: (
            f"{draft.contract}: {format_money(-draft.net)}",
            at("billing_run", q=draft.contract.reference),
        ),
        page=at("billing_run"),
    ),
    Chore(
        "Invoices not sent",
        425,
        icon="mail-x",
        records=lambda _: Unsent.objects.select_related("invoice__payer").order_by("pk"),
        item=lambda unsent: (
            f"{unsent.invoice.number}, {unsent.invoice.payer}",
            at("ooh_market_invoice_change", unsent.pk),
        ),
        page=at("ooh_market_invoice_changelist", state="unsent"),
    ),
    Chore(
        "Unapplied payments",
        430,
        icon="banknote",
        records=lambda _: Invoice.objects.overpaid().select_related("payer").order_by("pk"),
        item=lambda invoice: (
            f"{invoice.number}, {invoice.payer}: {invoice.written(-invoice.balance)}",
            at("ooh_market_invoice_change", invoice.pk),
        ),
        page=at("ooh_market_invoice_changelist", state="overpaid"),
    ),
    Chore(
        "Overdue invoices",
        440,
        icon="receipt",
        records=lambda _: Invoice.objects.overdue().select_related("payer").order_by("pk"),
        item=lambda invoice: (
            f"{invoice.number}, {invoice.payer}",
            at("ooh_market_invoice_change", invoice.pk),
        ),
        page=at("ooh_market_invoice_changelist", state="overdue"),
    ),
    Figure(
        "Earned this month, before tax",
        400,
        value=lambda: format_money(-by_month(EARNED, _this_month())[_this_month()]),
        page=at("trial_balance"),
    ),
    Figure(
        "Owed by advertisers",
        410,
        value=lambda: format_money(balance(Account.RECEIVABLE)),
        page=at("ooh_market_invoice_changelist"),
    ),
    Chart("Revenue by month, before tax ({currency})", 110, bars=_revenue),
]
