from datetime import date
from decimal import Decimal
from functools import partial

import pytest
from django.db import transaction
from hypothesis import given, settings
from hypothesis import strategies as st

from billboards.creatives.library import set_status
from billboards.delivery.plays import record_plays
from billboards.delivery.postings import record_posting
from ooh_market.billing.corrections import cancel_invoice, issue_credit_note
from ooh_market.billing.documents import invoice_pdf
from ooh_market.billing.drafts import draft_invoices
from ooh_market.billing.invoicing import issue_invoice
from ooh_market.billing.models import Invoice, InvoiceLine, InvoiceSettings
from ooh_market.billing.payments import record_payment
from ooh_market.contracts.changes import cancel
from ooh_market.contracts.models import Contract
from ooh_market.fulfilment.reports import delivery_report
from tests.billboards.delivery.helpers import at, each_minute, pdf_text, play, poster_line, screen_line
from tests.factories import day, make_advertiser, make_contract, make_face
from tests.support import race
from waypost.core.models import Installation
from waypost.errors import Conflict, Refusal
from waypost.files.exporting import export_table
from waypost.files.writing import csv_chunks

pytestmark = pytest.mark.django_db


def billable(price=100, **fields):
    """A contract that has delivered in full."""
    line = poster_line(-3, -1, price=Decimal(price), **fields)
    record_posting(line.flight, day(-3))
    return line.contract


def state_of(invoice):
    return Invoice.objects.with_balance().get(pk=invoice.pk).state


def test_removed_artwork_keeps_its_plays_and_name_in_report_and_invoice():
    line, creative = screen_line(-1, 8, price=600)
    play(line, creative, -1, 33)
    set_status(creative, "withdrawn")
    line.flight.creatives.clear()
    assert [(each, figures.plays) for each, figures in delivery_report(line.contract).by_creative()] == [
        (creative, 33)
    ]
    invoice = issue_invoice(line.contract, day(-1))
    assert invoice.net == 33
    assert f"{creative}: 33" in pdf_text(invoice_pdf(invoice))


@settings(max_examples=10)
@given(st.lists(st.tuples(st.integers(-3, -1), st.integers(0, 70), st.integers(-3, 0)), max_size=4))
def test_each_play_is_billed_once_in_whatever_order_logs_and_invoices_come(steps):
    line, creative = screen_line(-3, -1, price=Decimal("1000.01"))
    stored = 0
    for offset, plays, through in [*steps, (-1, 0, 0)]:
        stored += play(line, creative, offset, plays).stored
        if draft_invoices(day(through), [line.contract_id]):
            issue_invoice(line.contract, day(through))
    billed = InvoiceLine.objects.filter(contract_line=line)
    earned = (line.price * min(stored, 180) / 180).quantize(Decimal("0.01"), "ROUND_HALF_UP")
    assert sum(each.amount for each in billed) == earned
    assert min(stored, 180) <= sum(each.quantity for each in billed) <= stored


def test_a_poster_is_billed_for_days_posted_with_production_once_and_tax():
    line = poster_line(-9, 0, price=1000, production_charge=220, contract={"tax_percent": Decimal("8.625")})
    with pytest.raises(Conflict, match="nothing to invoice"):
        issue_invoice(line.contract, day(-5))
    record_posting(line.flight, day(-7))
    first, second = (issue_invoice(line.contract, day(offset)) for offset in (-5, 0))
    assert (first.net, first.tax, first.total) == (520, Decimal("44.85"), Decimal("564.85"))
    assert first.taxes[0].label == "Tax at 8.625%"
    assert (second.net, second.period_start, second.lines.get().quantity) == (500, day(-4), 5)


@pytest.mark.parametrize("by_go_live", [True, False])
def test_days_before_moving_in_are_never_billed(by_go_live):
    Installation(go_live=date(2026, 3, 1) if by_go_live else None).save()
    terms = {"price": 900, "price_period": "month", "production_charge": 500}
    moved = {} if by_go_live else {"billed_through": date(2026, 2, 28)}
    contract = make_contract(make_face(), date(2025, 11, 1), None, contract=moved, **terms)
    assert draft_invoices(date(2026, 2, 28)) == []
    march = issue_invoice(contract, date(2026, 3, 31))
    assert (march.net, march.period_start) == (900, date(2026, 3, 1))
    assert issue_invoice(contract, date(2026, 4, 10)).net == 300


def test_plays_that_were_billed_elsewhere_are_not_billed_again():
    line, creative = screen_line(-3, -1, price=300, contract={"billed_through": day(-2)})
    for offset in (-2, -1):
        play(line, creative, offset)
    assert issue_invoice(line.contract, day(0)).net == 100
    assert delivery_report(line.contract).total.percent == 100


def test_moving_billed_through_past_an_invoice_loses_no_later_day():
    contract = billable(300)
    issue_invoice(contract, day(-3))
    contract = Contract.objects.get()
    contract.billed_through = day(-2)
    contract.save()
    assert issue_invoice(contract, day(0)).net == 100


def test_a_cancelled_contract_owes_the_days_that_ran_and_no_others():
    line, creative = screen_line(-2, 7, price=600)
    play(line, creative, -1)
    record_plays(line.face, each_minute(creative, at(0), 1))
    unstarted = poster_line(0, 9, price=500).contract
    for contract in (line.contract, unstarted):
        cancel(contract, by=None)
    billed = issue_invoice(line.contract, day(0)).lines.get()
    assert (billed.amount, billed.quantity, delivery_report(line.contract).total.plays) == (60, 60, 60)
    assert delivery_report(unstarted).entries == []


def test_a_line_without_a_price_is_pointed_out_not_billed_as_zero():
    line, creative = screen_line(-1, 5)
    play(line, creative, -1)
    assert [draft.unpriced for draft in draft_invoices(day(0))] == [[line.face.code]]
    with pytest.raises(Conflict):
        issue_invoice(line.contract, day(0))


def test_numbers_carry_on_unbroken_after_a_rollback():
    InvoiceSettings(first_number=41).save()
    first, contract = issue_invoice(billable(), day(0)), billable()
    with transaction.atomic():
        issue_invoice(contract, day(0))
        transaction.set_rollback(True)
    note = issue_credit_note(first, Decimal(1), "Goodwill")
    assert [first.number, note.number, issue_invoice(contract, day(0)).number] == [
        "INV-00041",
        "CN-00001",
        "INV-00042",
    ]


@pytest.mark.race
@pytest.mark.django_db(transaction=True)
def test_racing_runs_bill_each_contract_once_with_no_gap():
    contracts = [billable() for _ in range(3)]
    outcomes = race([partial(issue_invoice, each, day(0)) for each in contracts * 2])
    assert sum(isinstance(each, Conflict) for each in outcomes) == 3
    assert sorted(Invoice.objects.values_list("sequence", flat=True)) == [1, 2, 3]


def test_an_issued_invoice_never_changes():
    contract = billable(advertiser=make_advertiser(name="Żabka Їжа"))
    invoice = issue_invoice(contract, day(0))
    before = invoice_pdf(invoice)
    Installation(legal_name="Renamed", currency="EUR", locale="de_DE").save()
    contract.lines.update(price=1)
    for change in (
        invoice.save,
        invoice.delete,
        invoice.lines.all().delete,
        partial(Invoice.objects.update, net=1),
    ):
        with pytest.raises(Refusal, match="never changes"):
            change()
    assert invoice_pdf(Invoice.objects.get()) == before
    assert "Żabka Їжа" in pdf_text(before)


def test_states_follow_the_due_date_payments_and_credits():
    assert state_of(issue_invoice(billable(), day(0))) == "due"
    Installation(payment_days=0).save()
    invoice = issue_invoice(billable("0.30"), day(-1), issued_on=day(-1))
    record_payment(invoice, Decimal("0.10"), day(0))
    assert (state_of(invoice), list(Invoice.objects.overdue())) == ("overdue", [invoice])
    with pytest.raises(Refusal, match=r"Only \$0.20"):
        record_payment(invoice, Decimal(1), day(0))
    record_payment(invoice, Decimal("0.20"), day(0))
    assert state_of(invoice) == "paid"
    issue_credit_note(invoice, Decimal("0.30"), "Goodwill")
    assert state_of(invoice) == "refund_due"
    record_payment(invoice, Decimal("-0.30"), day(0))
    assert state_of(invoice) == "credited"


def test_credits_return_exactly_the_tax_and_are_not_billed_again():
    invoice = issue_invoice(billable("0.99", contract={"tax_percent": 19}), day(0))
    notes = [issue_credit_note(invoice, Decimal("0.33"), "Goodwill") for _ in range(3)]
    assert sum(note.total for note in notes) == -invoice.total
    with pytest.raises(Refusal, match="at most"):
        issue_credit_note(invoice, Decimal("0.01"), "More")
    assert draft_invoices(day(0)) == []


def test_a_cancelled_invoice_is_billed_again():
    contract = billable(production_charge=20)
    wrong = issue_invoice(contract, day(-2))
    cancel_invoice(wrong, "Wrong address")
    right = issue_invoice(contract, day(0))
    assert (state_of(wrong), right.net, right.period_start) == ("credited", 120, day(-3))


def test_the_accountants_export_adds_up_and_keeps_names_as_text():
    invoice = issue_invoice(billable(advertiser=make_advertiser(name="=SUM(A1)")), day(0))
    issue_credit_note(invoice, Decimal(30), "Goodwill")
    record_payment(invoice, Decimal(70), day(0))
    _, issued, note = "".join(csv_chunks(*export_table("invoices", day(0), day(0)))).splitlines()
    assert ",'=SUM(A1)," in issued
    assert issued.endswith("100.00,70.00,0.00,paid,'=SUM(A1),")
    assert note.startswith("CN-00001,INV-00001,")
    assert sum(row[6] for row in export_table("invoice_lines")[1]) == 70
    assert [row[2] for row in export_table("payments")[1]] == [70]
