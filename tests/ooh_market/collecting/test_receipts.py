from datetime import timedelta
from decimal import Decimal

import pytest
from django.utils import timezone

from ooh_market.accounting.bookkeeping import items
from ooh_market.accounting.models import TaxDetails
from ooh_market.advertisers.review import merge
from ooh_market.billing.corrections import cancel_invoice, credit_face, issue_credit_note
from ooh_market.billing.invoicing import Written, write_invoice
from ooh_market.billing.models import Receipt
from ooh_market.billing.payments import record_payment, write_off
from ooh_market.collecting import receipts
from ooh_market.collecting.ageing import ageing
from ooh_market.collecting.numbers import NumberFinder
from ooh_market.collecting.statements import statement_of
from tests.factories import day, make_advertiser
from tests.ooh_market.collecting.helpers import bank, fresh, invoice, load, overdue, payer
from tests.ooh_market.shopping import press
from waypost.errors import Refusal
from waypost.files.exporting import export_table
from waypost.files.report import Stopped
from waypost.files.writing import csv_chunks
from waypost.ledger.balances import balance, trial_balance
from waypost.ledger.models import Account
from waypost.ledger.months import close_month, closed_through

pytestmark = pytest.mark.django_db


def last_receipt():
    return Receipt.objects.with_unapplied().latest("pk")


def test_one_receipt_pays_two_invoices_and_the_same_file_adds_nothing():
    first = invoice(3000)
    second = invoice(1500, first.payer)
    assert bank("5000,Thanks INV-00001/inv 2,ACME LTD").new == 1
    assert (fresh(first).state, fresh(second).state, last_receipt().unapplied) == ("paid", "paid", 500)
    books = trial_balance()
    assert (books[Account.CASH], books[Account.RECEIVABLE]) == (5000, -500)
    assert bank("5000,Thanks INV-00001/inv 2,ACME LTD").unchanged == 1
    assert load("payments", "".join(csv_chunks(*export_table("payments")))).unchanged == 3
    assert trial_balance() == books


def test_payments_that_differ_only_in_their_invoice_column_both_count():
    first = invoice(300)
    second = invoice(300, first.payer)
    files = [f"Date,Amount,Invoice\n{day(0)},300,{each.number}\n" for each in (first, second)]
    assert [load("payments", each).new for each in files * 2] == [1, 1, 0, 0]
    assert load("payments", "".join(csv_chunks(*export_table("payments")))).unchanged == 2
    assert (fresh(first).state, fresh(second).state) == ("paid", "paid")


def test_a_merge_keeps_the_terms_and_tax_details_that_only_the_duplicate_had():
    duplicate, kept = payer("Acme Ltd"), payer()
    duplicate.payment_days, duplicate.has_one_invoice = 90, True
    duplicate.save()
    TaxDetails.objects.create(payer=duplicate, vat_number="DE123456789")
    merge(duplicate, kept)
    kept.refresh_from_db()
    assert (kept.payment_days, kept.has_one_invoice) == (90, True)
    assert kept.tax_details.vat_number == "DE123456789"


def test_equal_lines_are_separate_payments_also_across_overlapping_files():
    owed = invoice(300)
    assert bank(*["100,INV-00001,Acme"] * 2).new == 2
    report = bank(*["100,INV-00001,Acme"] * 3)
    assert (report.new, report.unchanged, fresh(owed).balance) == (1, 2, 0)


@pytest.mark.parametrize(
    ("text", "plainly", "perhaps"),
    [
        ("PAYMENTINV00001THANKS", 1, 0),
        ("inv. 1", 1, 0),
        ("INV-00011 INV-100001", 0, 0),
        ("order 00001", 0, 1),
        ("1 January", 0, 0),
        ("ref 2026/0007 a", 0, 1),
        ("r 2026-7", 1, 0),
    ],
)
def test_a_number_is_found_however_it_is_written(text, plainly, perhaps):
    overdue(5, 1, invoice(10).payer, "R2026/0007")
    assert tuple(map(len, NumberFinder().find(text))) == (plainly, perhaps)


@pytest.mark.parametrize(
    ("row", "left", "doubt"),
    [
        ("40,INV-00001,", 60, ""),
        ("100,00001,", 0, ""),
        ("100,May,Acme Inc.", 0, ""),
        ("350,May,Acme", 0, ""),
        ("99,00001,", 100, "amount differs"),
        ("250,May,", 100, "Only its amount"),
        ("100,May,", 100, "2 open invoices"),
        ("100,INV-00001,Rival", 100, "another payer"),
        ("200,INV-00001 INV-00003,", 100, "several payers"),
        ("300,INV-00001 INV-00002,", 100, "too little"),
        ("70,May,Acme", 100, "single one out"),
    ],
)
def test_only_what_is_sure_is_matched(row, left, doubt):
    first = invoice(100)
    invoice(250, first.payer)
    invoice(100, payer("Rival"))
    bank(row)
    assert fresh(first).balance == left
    assert doubt in last_receipt().doubt and bool(doubt) == bool(last_receipt().doubt)
    assert balance(Account.CASH) == int(row.split(",")[0])


def test_a_payment_that_was_entered_by_hand_does_not_count_twice():
    owed = overdue(300, 5, payer())
    record_payment(owed, Decimal(100), day(0))
    record_payment(owed, Decimal(50), day(-2))
    report = bank("100,OLD-1,", "50,OLD-1,")
    assert (report.unchanged, fresh(owed).balance) == (1, 150)
    assert "entered by hand" in last_receipt().doubt


@pytest.mark.parametrize(
    "text",
    [
        "Account 123\n\nTransaction Date,Description,Debit Amount,Credit Amount,Balance\n"
        '{day},Rent,900.00,,1.00\n{day},BGC INV-00001,,"1,250.50",2.00\n',
        "Buchungstag;Verwendungszweck;Betrag;Währung\n{day};Miete;-900,00;USD\n{day};INV-00001;1.250,50;USD\n",
        "Date,Name,Dr/Cr,Amount,Description,Notes\n{day},X,DR,900,Rent,\n{day},Y,CR,1250.50,Transfer,INV-00001\n",
    ],
)
def test_statements_as_banks_write_them(text):
    owed = invoice("1250.50")
    assert load("payments", text.format(day=day(0))).new == 1
    assert (fresh(owed).balance, balance(Account.CASH)) == (0, Decimal("1250.50"))


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ("2072-01-01,5,USD", "still to come"),
        ("2020-01-01,5,EUR", "kept in USD"),
        ("2020-01-01,,USD", "empty"),
    ],
)
def test_a_bad_line_stops_the_file(row, cause):
    with pytest.raises(Stopped, match=cause):
        load("payments", f"date,amount,currency\n2020-01-01,7,USD\n{row}\n")
    assert not Receipt.objects.exists()


def test_finance_settles_the_queue_and_can_undo_it(owner_client):
    owed = invoice(100)
    bank("100,Hello,J SMITH", "3,Interest,")
    assert balance(Account.UNIDENTIFIED) == -103
    assert "Receipts to match" in owner_client.get("/admin/").text
    press(owner_client, owner_client.get("/admin/matching/"), "Match to INV-00001")
    press(owner_client, owner_client.get("/admin/matching/"), "Set aside")
    assert (fresh(owed).balance, balance(Account.CASH), balance(Account.UNIDENTIFIED)) == (0, 100, 0)
    assert bank("3,Interest,").unchanged == 1

    later = invoice(80, owed.payer)
    bank("80,Hello again,J Smith")
    assert fresh(later).balance == 0  # the name has been learnt
    page = f"/admin/ooh_market/receipt/{last_receipt().pk}/change/"
    owner_client.post(page, {"step": "unmatch"})
    assert (fresh(later).balance, balance(Account.UNIDENTIFIED)) == (80, -80)
    owner_client.post(page, {"step": "identify", "identify-payer": owed.payer_id})
    for _ in range(2):
        owner_client.post(page, {"step": "allocate", "version": "80.00", f"allocate-{later.pk}": "30"})
    assert (fresh(later).balance, last_receipt().unapplied) == (50, 50)
    assert [line.amount for line in statement_of(owed.payer, day(0), day(0)).lines] == [100, -100, 80, -80]


def test_a_receipt_pays_only_its_payers_invoices_and_no_more_than_it_has():
    own, other = invoice(100), invoice(100)
    receipt = receipts.receive(own.payer, Decimal(150), day(0))
    for split, cause in [
        ({other: 10}, "not an invoice to"),
        ({own: 101}, "still owed"),
        ({own: 151}, "left"),
    ]:
        with pytest.raises(Refusal, match=cause):
            receipts.allocate(receipt, {each: Decimal(amount) for each, amount in split.items()})


def test_an_overpayment_moves_to_another_invoice_or_goes_back():
    paid = invoice(100)
    record_payment(paid, Decimal(100), day(0))
    cancel_invoice(paid, "Wrong")
    receipt = receipts.put_on_account(paid)
    receipts.allocate(receipt, {invoice(70, paid.payer): Decimal(70)})
    receipts.pay_back(receipt, Decimal(30), day(0))
    assert (balance(Account.CASH), balance(Account.RECEIVABLE), ageing(day(0))) == (70, 0, [])


def test_a_write_off_gives_way_to_a_later_payment_or_credit():
    owed = invoice(100)
    write_off(owed, Decimal(100), "Gone out of business")
    assert (fresh(owed).state, balance(Account.BAD_DEBTS)) == ("written_off", 100)
    bank("30,INV-00001,")
    issue_credit_note(owed, Decimal(20), "Goodwill")
    assert (fresh(owed).balance, balance(Account.BAD_DEBTS)) == (0, 50)
    with pytest.raises(Refusal):
        write_off(owed, Decimal(-51), "Too much")


def test_opening_balances_age_and_are_paid_like_invoices():
    text = (
        "Customer,Invoice No,Invoice Date,Due Date,Amount,Open Balance\n"
        f"Acme,INV-00001,{day(-100)},{day(-91)},900,400\nAcme,A-2,{day(-40)},{day(-30)},250,250\n"
        f"Acme,A-3,{day(-1)},{day(0)},5,5\nBolt,,,,0,-60\n"
    )
    assert (load("opening_balances", text).new, load("opening_balances", text).unchanged) == (4, 4)
    with pytest.raises(Stopped, match="stored already"):
        load("opening_balances", text.replace(",400", ",401"))
    acme, bolt = ageing(day(0))
    assert (acme.bands, bolt.unapplied) == ([5, 250, 0, 0, 400], -60)
    assert trial_balance() == {Account.RECEIVABLE: 595, Account.OPENING_BALANCES: -595}
    bank("400,INV-00001,")
    assert ageing(day(0))[0].bands == [5, 250, 0, 0, 0]
    assert ageing(day(-1))[0].bands == [5, 250, 0, 400, 0]
    assert invoice(10).number == "INV-00002"


def test_merging_payers_keeps_their_whole_account():
    duplicate, kept = payer("Acme Ltd"), payer("Acme")
    owed = overdue(100, 5, duplicate)
    receipts.receive(duplicate, Decimal(30), day(0))
    invoice(5, kept)
    merge(duplicate, kept)
    receipts.allocate(last_receipt(), {owed: Decimal(30)})
    assert [row.total for row in ageing(day(0))] == [75]
    assert statement_of(kept, day(0), day(0)).closing == balance(Account.RECEIVABLE, party=kept) == 75


def test_a_write_off_takes_its_share_of_each_rates_tax_and_gives_it_back():
    lines = [
        Written("Media", Decimal(100), tax_percent=Decimal(20)),
        Written("Fee", Decimal(80), tax_percent=Decimal(0)),
    ]
    owed = write_invoice(make_advertiser(), "Work", lines)
    assert write_off(owed, Decimal(50), "Doubtful").taxes == [(20, 25, 5), (0, 20, 0)]
    write_off(owed, Decimal(150), "Gone")
    assert (balance(Account.TAX), balance(Account.BAD_DEBTS)) == (0, 180)
    record_payment(owed, Decimal("33.33"), day(0))
    assert balance(Account.TAX) == Decimal("-3.33")
    issue_credit_note(owed, fresh(owed).written_off, "Settled")
    assert balance(Account.BAD_DEBTS) == 0 == sum(each.tax for each in owed.write_offs.all())


def test_tax_that_a_credit_note_gives_back_is_not_also_taken_back_by_a_write_off():
    lines = [
        Written("Media", Decimal(100), tax_percent=Decimal(20)),
        Written("Fee", Decimal(80), tax_percent=Decimal(0)),
    ]
    owed = write_invoice(make_advertiser(), "Work", lines)
    write_off(owed, Decimal(80), "Doubtful")
    credit_face(owed.lines.get(tax_percent=20), Decimal(100), "It was dark")
    assert (balance(Account.TAX), balance(Account.BAD_DEBTS), fresh(owed).written_off) == (0, 80, 80)
    assert sum(each.tax for each in items(None, None)) == 0


def test_a_payment_dated_in_a_closed_month_undoes_its_write_off_in_an_open_one(monkeypatch):
    write_off(owed := invoice(100), Decimal(100), "Gone")
    paid_on = day(0)
    later = timezone.now() + timedelta(45)
    monkeypatch.setattr(timezone, "now", lambda: later)
    close_month(paid_on)
    sent = list(items(None, closed_through()))
    record_payment(owed, Decimal(100), paid_on)
    assert list(items(None, closed_through())) == sent
    assert [each.amount for each in items(closed_through() + timedelta(1), None)] == [100]
