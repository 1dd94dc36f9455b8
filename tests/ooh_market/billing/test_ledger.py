"""What billing enters in the ledger, and the credits and payments that must not get lost."""

import re
from datetime import date
from decimal import Decimal
from io import StringIO

import pytest
from django.core.management import call_command

from billboards.delivery.postings import record_posting
from ooh_market.billing import previews
from ooh_market.billing.corrections import issue_credit_note
from ooh_market.billing.documents import invoice_pdf
from ooh_market.billing.drafts import draft_invoices
from ooh_market.billing.invoicing import issue_invoice
from ooh_market.billing.models import CreditWatch, Invoice, Payment
from ooh_market.billing.payments import record_payment
from ooh_market.contracts.changes import cancel, end_early
from ooh_market.contracts.flights import save_with_flights
from ooh_market.contracts.prices import set_price
from ooh_market.fulfilment.make_goods import find_make_goods, settle_by_extension
from tests.billboards.delivery.helpers import pdf_text, play, poster_line, screen_line
from tests.factories import day, make_face
from tests.support import run_job
from waypost.core.models import Installation
from waypost.errors import Refusal
from waypost.ledger.accruing import post_accrued
from waypost.ledger.balances import trial_balance
from waypost.ledger.models import Entry, Leg

pytestmark = pytest.mark.django_db


def posted(first, last, price, **fields):
    line = poster_line(first, last, price=Decimal(price), **fields)
    record_posting(line.flight, day(first))
    return line


def correct(line, price):
    set_price(line, Decimal(price))
    save_with_flights([line])


def on_today(client, title):
    waiting = {each.chore.title: each for each in client.get("/admin/").context["waiting"]}
    return [name for name, _ in waiting[title].items] if title in waiting else []


def step(client, invoice, name, **fields):
    balance = Invoice.objects.with_balance().get(pk=invoice.pk).balance
    address = f"/admin/ooh_market/invoice/{invoice.pk}/change/"
    typed = {f"{name}-{field}": value for field, value in fields.items()}
    return client.post(address, {"step": name, "version": balance} | typed)


def earned(*offsets):
    return [-Leg.objects.filter(account="media_revenue", day=day(offset)).total() for offset in offsets]


def bill(offset):
    said = StringIO()
    call_command("bill", f"--through={day(offset)}", stdout=said)
    return said.getvalue().strip()


def test_revenue_is_unbilled_then_receivable_then_cash():
    line = posted(-4, 5, 1000, production_charge=50, contract={"tax_percent": 10})
    run_job("post_accrued")
    assert trial_balance() == {"unbilled_revenue": 550, "media_revenue": -500, "production_revenue": -50}
    record_payment(issue_invoice(line.contract, day(-2)), Decimal(85), day(0))
    revenue = {"media_revenue": -500, "production_revenue": -50}
    assert trial_balance() == {"cash": 85, "receivable": 300, "unbilled_revenue": 200, "tax": -35} | revenue
    assert trial_balance(day(-4)) == {"unbilled_revenue": 150} | revenue | {"media_revenue": -100}
    entries = Entry.objects.count()
    post_accrued()
    assert Entry.objects.count() == entries


def test_late_plays_and_a_make_good_are_dated_when_they_ran():
    line, creative = screen_line(-40, -38, price=180)
    play(line, creative, -38)
    post_accrued()
    play(line, creative, -40, 15)
    post_accrued()
    assert earned(-40, -39, -38) == [15, 0, 60]

    poster = poster_line(-4, -1, price=400)
    record_posting(poster.flight, day(-3))
    [short] = [each for each in find_make_goods() if each.line == poster]
    record_posting(settle_by_extension(short, day(0), by=None).flight, day(0))
    post_accrued()
    assert earned(-4, -3, -1, 0) == [0, 100, 100, 100]


def test_moving_in_later_turns_only_revenue_that_was_never_invoiced_into_history():
    billed, _ = posted(-9, -5, 500), posted(-9, -5, 70)
    issue_invoice(billed.contract, day(0))
    post_accrued()
    Installation(go_live=day(-2)).save()
    assert bill(0).startswith("Nothing")
    assert trial_balance() == {"receivable": 500, "opening_balances": 70, "media_revenue": -570}


def test_a_run_through_invoiced_days_bills_nothing_after_an_early_end(owner_client):
    line = posted(-31, 40, "4321.09")
    issue_invoice(line.contract, day(-1))
    end_early(line.contract, day(0), by=None)
    assert draft_invoices(day(-1)) == []
    assert "Nothing to invoice" in owner_client.get("/admin/billing/", {"through": day(-1)}).text


@pytest.mark.parametrize("first", [-4, 0])
@pytest.mark.parametrize("is_stored", [False, True])
def test_a_day_billed_and_then_cancelled_waits_as_a_credit_in_every_run(owner_client, first, is_stored):
    contract = posted(first, first + 9, 1000, contract={"tax_percent": 10}).contract
    invoice = issue_invoice(contract, day(0))
    if is_stored:
        previews.store_preview(day(-60))
    cancel(contract, by=None)
    run = f"/admin/billing/?through={day(-60)}"
    assert [draft.net for draft in owner_client.get(run).context["drafts"]] == [-100]
    assert on_today(owner_client, "Credits that are owed") == [f"{contract}: $100.00"]

    owner_client.post(run, {"contract": contract.pk})
    assert (invoice.credit_notes.get().total, draft_invoices(day(0))) == (-110, [])
    assert on_today(owner_client, "Credits that are owed") == []
    ran = {"receivable": 440, "tax": -40, "media_revenue": -400}
    assert trial_balance() == (ran if first else {})


def test_a_corrected_price_is_credited_over_as_many_invoices_as_it_takes():
    line = posted(-7, -1, 7000)
    first, second = (issue_invoice(line.contract, day(offset)) for offset in (-3, -1))
    correct(line, 4000)
    assert [draft.net for draft in previews.credits_owed()] == [-3000]
    assert [bill(-30), bill(0)] == ["Issued CN-00001 to CN-00002.", f"Nothing is due through {day(0)}."]
    assert [each.credit_notes.get().net for each in (first, second)] == [-1000, -2000]
    assert trial_balance() == {"receivable": 4000, "media_revenue": -4000}
    correct(line, 4500)
    assert " 0 days" not in pdf_text(invoice_pdf(issue_invoice(line.contract, day(0))))
    assert trial_balance() == {"receivable": 4500, "media_revenue": -4500}


def test_a_running_line_that_is_billed_ahead_of_a_lower_price_is_deferred_not_credited():
    line = posted(-4, 5, 1000)
    issue_invoice(line.contract, day(0))
    correct(line, 600)
    assert bill(0).startswith("Nothing")
    assert trial_balance() == {"receivable": 500, "deferred_revenue": -200, "media_revenue": -300}


def test_a_credit_note_by_hand_settles_what_is_owed_but_earlier_goodwill_does_not():
    line = posted(-7, -1, 700)
    invoice = issue_invoice(line.contract, day(0))
    issue_credit_note(invoice, Decimal(20), "Torn")
    correct(line, 600)
    assert [draft.net for draft in previews.credits_owed()] == [-100]
    issue_credit_note(invoice, Decimal(105), "As agreed")
    assert draft_invoices(day(0)) == []
    assert trial_balance() == {"receivable": 575, "media_revenue": -600, "revenue_credited": 25}
    assert Leg.objects.filter(face=line.face, account="revenue_credited").total() == 25


def test_a_job_weeds_out_changed_contracts_that_owe_nothing():
    lines = [posted(-2, -1, 100) for _ in range(2)]
    assert bill(0) == "Issued INV-00001 to INV-00002."
    correct(lines[0], 90), correct(lines[1], 110)
    run_job("check_credits")
    assert CreditWatch.objects.get().contract == lines[0].contract


def test_yen_are_billed_and_paid_whole_and_the_pdf_adds_up(owner_client):
    Installation(currency="JPY").save()
    line = posted(-2, 4, 1000, production_charge=Decimal("100.50"), contract={"tax_percent": 8})
    invoice = issue_invoice(line.contract, day(0))
    printed = [int(each) for each in re.findall(r"¥(\d+)", pdf_text(invoice_pdf(invoice)))]
    assert printed == [429, 101, 530, 42, 572]
    assert draft_invoices(day(0)) == []
    assert "no coin" in step(owner_client, invoice, "pay", amount="10.50", day=day(0)).text


@pytest.mark.parametrize(("price", "moved", "left"), [(1000, 400, []), (300, 300, ["$100.00"])])
def test_what_was_paid_on_a_cancelled_invoice_moves_to_the_next(owner_client, price, moved, left):
    line = posted(-4, -1, 1000)
    wrong = issue_invoice(line.contract, day(0))
    step(owner_client, wrong, "pay", amount=400, day=day(0))
    step(owner_client, wrong, "cancel", reason="Wrong")
    assert on_today(owner_client, "Unapplied payments")[0].endswith("$400.00")
    correct(line, price)
    owner_client.post(f"/admin/billing/?through={day(0)}", {"contract": line.contract_id})
    right = Invoice.objects.with_balance().first()
    assert (right.paid, right.balance) == (moved, price - moved)
    assert [each.split()[-1] for each in on_today(owner_client, "Unapplied payments")] == left
    assert list(Leg.objects.filter(account="cash").values_list("amount", flat=True)) == [400]


def test_a_payment_or_a_run_dated_in_the_future_is_refused(owner_client):
    invoice = issue_invoice(posted(-4, -1, 1000).contract, day(0))
    assert "still to come" in step(owner_client, invoice, "pay", amount=1, day=date(2072, 1, 1)).text
    assert not Payment.objects.exists()
    with pytest.raises(Refusal, match="still to come"):
        bill(1)


def test_a_corrected_file_leaves_a_credit_on_today(owner_client, tmp_path):
    Installation(go_live=day(-30)).save()
    file, face = tmp_path / "contracts.csv", make_face()

    def import_at(price):
        file.write_text(
            f"reference,advertiser,face,start,end,price\nC-1,Acme,{face.code},{day(-9)},{day(-3)},{price}\n"
        )
        call_command("import_data", "contracts", str(file), stdout=StringIO())

    import_at(7000)
    assert bill(0) == "Issued INV-00001."
    import_at(4000)
    assert on_today(owner_client, "Credits that are owed") == ["C-1 (Acme): $3,000.00"]
