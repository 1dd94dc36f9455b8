"""Commission, charges, fees, and invoices for several contracts or for none."""

import re
from datetime import timedelta
from decimal import Decimal
from io import StringIO

import pytest
from django.core.management import call_command
from django.test import Client
from django.utils import timezone

from billboards.delivery.postings import record_posting
from ooh_market.advertisers.models import Contact
from ooh_market.billing.corrections import cancel_invoice, issue_credit_note
from ooh_market.billing.documents import invoice_pdf
from ooh_market.billing.drafts import draft_invoices
from ooh_market.billing.invoicing import Written, bill_everything, issue_invoice, write_invoice
from ooh_market.billing.models import Invoice, InvoiceLine
from ooh_market.billing.payments import record_payment
from ooh_market.contracts import changes, holds, negotiation, plans
from ooh_market.contracts.charges import add_charge, withdraw_charge
from ooh_market.contracts.models import Contract
from ooh_market.contracts.summaries import summarise
from ooh_market.contracts.versions import version_of
from tests.billboards.delivery.helpers import client_of, pdf_text, poster_line
from tests.factories import day, make_advertiser, make_face
from tests.files.support import load
from tests.ooh_market.billing.test_instalments import billed, poster
from tests.ooh_market.billing.test_ledger import on_today
from tests.ooh_market.shopping import link_mailed_to, plan_for, press, take
from waypost.core.models import Installation
from waypost.errors import Conflict, Refusal
from waypost.files.exporting import export_table
from waypost.ledger.balances import balance, trial_balance
from waypost.ledger.models import Account

pytestmark = pytest.mark.django_db


def agency(**fields):
    return make_advertiser(is_agency=True, commission_percent=15, **fields)


def exported(kind):
    columns, rows = export_table(kind)
    return [dict(zip(columns, row, strict=True)) for row in rows]


def test_commission_is_on_discounted_media_and_never_on_production():
    Installation(tax_percent=Decimal("8.625")).save()
    buyer = agency(name="Harbour Media", payment_days=60)
    plan = plans.start_plan(make_advertiser(name="Acme", agency=buyer), agency=buyer, po="PO-77")
    face = make_face(rate=10000, rate_period="four_weeks", production_charge=800)
    plans.add_faces(plan, [face], day(0), day(27), waive_rules=True)
    negotiation.agree_discount(plan, Decimal(10), by=None)
    holds.accept(plan, by=None, waive_rules=True)
    [invoice] = bill_everything(day(0))
    assert invoice.total == summarise(plan).totals.total == Decimal("9178.81")
    assert (invoice.lines.first().amount, invoice.payer, invoice.due_on) == (7650, buyer, day(60))
    printed = pdf_text(invoice_pdf(invoice))
    assert "Gross $9,800.00 Agency commission -$1,350.00 Net $8,450.00 Tax at 8.625% $728.81" in printed
    assert all(each in printed for each in ("Harbour Media", "for Acme", "PO-77", "60 days"))
    [row] = exported("invoices")
    assert (row["advertiser"], row["payer"], row["po"], row["net"]) == (
        "Acme",
        "Harbour Media",
        "PO-77",
        8450,
    )
    assert balance(Account.RECEIVABLE, party=buyer) == invoice.total


def test_commission_is_entered_as_media_is_earned_and_follows_a_credit():
    line = poster(-9, 17, 2700, {"agency": agency(), "commission_percent": 15})
    record_posting(line.flight, day(-9))
    assert billed() == [2295]
    earned = {"media_revenue": -1000, "commission": 150}
    assert trial_balance() == {"receivable": 2295, "deferred_revenue": -1445} | earned
    changes.end_early(line.contract, day(0), by=None)
    [note] = bill_everything(day(0))
    assert (note.gross, note.commission, trial_balance()) == (-1700, -255, {"receivable": 850} | earned)


def test_each_line_has_its_own_tax_rate_and_credits_return_exactly_that_tax():
    line = poster(0, 9, "1000.01", {"tax_percent": 19, "production_tax_percent": 7}, production_charge=200)
    add_charge(line.contract, "installation", Decimal(150), tax_percent=Decimal(0), face=line.face, by=None)
    [invoice] = bill_everything(day(0))
    assert invoice.taxes == [(19, Decimal("1000.01"), 190), (7, 200, 14), (0, 150, 0)]
    assert (invoice.tax_percent, invoice.total) == (None, summarise(line.contract).totals.total)
    assert "Tax at 7% on $200.00 $14.00" in pdf_text(invoice_pdf(invoice))
    assert [row["tax_percent"] for row in exported("invoice_lines")] == [19, 7, 0]
    notes = [issue_credit_note(invoice, Decimal(each), "Goodwill") for each in ("450", "0.01", "900")]
    assert sum(note.total for note in notes) == -invoice.total


def test_a_charge_waits_for_its_day_and_is_credited_when_it_is_withdrawn(owner_client):
    contract = poster_line(-5, 20, price=100).contract
    done, later = (
        add_charge(contract, "other", Decimal(40 + each), day=day(each), by=None) for each in (0, 9)
    )
    assert (billed(), trial_balance()) == ([40], {"receivable": 40, "other_revenue": -40})
    withdraw_charge(done, by=None)
    assert on_today(owner_client, "Credits that are owed") == [f"{contract}: $40.00"]
    with pytest.raises(Conflict):
        withdraw_charge(done, by=None)
    changes.cancel(contract, by=None)
    later.refresh_from_db()
    assert (later.is_withdrawn, billed(), trial_balance()) == (True, [-40], {})


def test_a_charge_makes_a_new_version_and_needs_the_request_again():
    plan = plan_for(make_face(rate=700, rate_period="week"), 30, 36)
    holds.hold(plan, by=None)
    Contract.objects.update(requested_at=plan.created_at)
    seen = version_of(plan, plan.lines.all())
    add_charge(plan, "installation", Decimal(50), by=None)
    assert version_of(plan, plan.lines.all()) != seen
    assert (plan.requested_at, draft_invoices(day(0))) == (None, [])


NOTICE = {"notice_days": 14, "cancellation_percent": 50}


@pytest.mark.parametrize(("first", "fee"), [(-5, 700), (10, 200), (14, 0)])
def test_cancelling_costs_a_share_of_the_days_within_the_notice(first, fee):
    contract = poster(first, first + 27, 2800, NOTICE).contract
    changes.cancel(contract, by=None)
    assert sum(each.amount for each in contract.charges.all()) == fee
    assert (sum(billed()), -trial_balance().get("other_revenue", 0)) == (fee, fee)


def test_ending_early_twice_charges_each_day_once_and_staff_can_waive_the_fee(owner_client):
    contract = poster(0, 27, 2800, NOTICE).contract
    changes.end_early(contract, day(11), by=None)
    address = f"/admin/deals/{contract.pk}/"
    asked = owner_client.post(address, {"step": "endearly", "endearly-last": day(7)})
    assert re.search(r"Cancellation fee: 50%.*?\+\$200.00", asked.text, re.DOTALL)
    press(owner_client, asked, "Confirm")
    press(owner_client, owner_client.post(address, {"step": "cancel", "cancel-waive_fee": "on"}), "Confirm")
    assert [each.amount for each in contract.charges.all()] == [100, 200]
    assert Contract.objects.get().status == "cancelled"


def test_an_agency_gets_one_invoice_which_its_clients_cannot_see():
    buyer = agency(has_one_invoice=True)
    lines = [
        poster(0, 9, 1000 * each, {"agency": buyer, "commission_percent": 15, "po": f"P{each}"})
        for each in (1, 2)
    ]
    alone = poster(0, 9, 500, {"agency": buyer, "billed_to": "advertiser"})
    own, joint = sorted(bill_everything(day(0)), key=lambda each: each.net)
    assert (own.contract, joint.contract, joint.net, joint.po) == (alone.contract, None, 2550, "")
    assert f"for {lines[1].contract.advertiser}, PO P2" in pdf_text(invoice_pdf(joint))
    address = f"/advertise/invoices/{joint.pk}.pdf"
    assert client_of(lines[0].contract.advertiser).get(address).status_code == 404
    assert joint.number in client_of(buyer).get("/advertise/invoices/").text

    record_payment(joint, Decimal(2000), day(0))
    cancel_invoice(joint, "Wrong PO")
    assert billed() == [2550]
    again = Invoice.objects.with_balance().first()
    assert again.balance == 550
    changes.cancel(lines[0].contract, by=None)
    [note] = bill_everything(day(0))
    assert (note.corrects, note.net, note.lines.get().contract) == (again, -850, lines[0].contract)


def test_an_invoice_by_hand_is_revenue_at_once_and_can_be_cancelled():
    payer, face = make_advertiser(), make_face()
    lines = [
        Written("Design", Decimal(300), tax_percent=Decimal(10)),
        Written("Print", Decimal(90), "production", face=face),
    ]
    invoice = write_invoice(payer, "Artwork for spring", lines)
    assert trial_balance() == {
        "receivable": 420,
        "tax": -30,
        "other_revenue": -300,
        "production_revenue": -90,
    }
    cancel_invoice(invoice, "Twice")
    assert (trial_balance(), billed()) == ({}, [])
    for amount, cause in (("-5", "more than zero"), ("0.005", "no coin")):
        with pytest.raises(Refusal, match=cause):
            write_invoice(payer, "Bad", [Written("Design", Decimal(amount))])


def test_an_invoice_reaches_a_client_who_has_no_login_or_else_waits_on_today(owner_client):
    known, unknown = (poster(0, 9, 100).contract for _ in range(2))
    Contact.objects.create(advertiser=known.advertiser, email="accounts@example.com", is_accounts=True)
    _, waiting = bill_everything(day(0))
    answer = Client().get(link_mailed_to("accounts@example.com"))
    assert known.reference in pdf_text(answer.getvalue())
    assert on_today(owner_client, "Invoices not sent") == [f"{waiting.number}, {unknown.advertiser}"]
    address = f"/admin/ooh_market/invoice/{waiting.pk}/change/"
    owner_client.post(address, {"step": "send", "send-also_to": "clerk@example.com"})
    assert link_mailed_to("clerk@example.com") in waiting.link
    assert on_today(owner_client, "Invoices not sent") == []


def test_instalments_wait_on_today_until_they_are_issued(owner_client):
    contract = poster(0, 55, 5600).contract
    poster(3, 9, 100), poster_line(0, 9, price=100)
    assert on_today(owner_client, "Instalments to issue") == [str(contract)]
    assert "Now, in the billing run" in owner_client.get(f"/admin/deals/{contract.pk}/billing/").text
    billed()
    assert on_today(owner_client, "Instalments to issue") == []
    [to_come] = owner_client.get(f"/admin/deals/{contract.pk}/billing/").context["to_come"]
    assert (to_come["due"], to_come["net"]) == (day(28), 2800)


def test_an_instalment_stays_on_today_after_its_contract_ends(owner_client, monkeypatch):
    contract, later = poster(0, 1, 200).contract, timezone.now() + timedelta(days=5)
    monkeypatch.setattr("django.utils.timezone.now", lambda: later)
    assert on_today(owner_client, "Instalments to issue") == [str(contract)]
    call_command("bill", f"--through={later.date()}", stdout=StringIO())
    assert on_today(owner_client, "Instalments to issue") == []


def test_a_contracts_billing_page_shows_the_credit_that_it_is_owed(owner_client):
    contract = poster(0, 27, 2800).contract
    address = f"/admin/deals/{contract.pk}/billing/"
    billed()
    assert "owed a credit" not in owner_client.get(address).text
    take(owner_client, contract, "endearly", last=day(20))
    assert "owed a credit of $700.00" in owner_client.get(address).text


def test_a_file_says_how_each_contract_is_billed():
    Installation(go_live=day(-99)).save()
    rows = {"A": "In advance,4-weekly", "B": "advance,once", "C": "arrears,", "D": ","}
    file = "reference,advertiser,face,start,end,price,billing,cycle\n" + "".join(
        f"{name},Acme,{make_face().code},{day(-30)},{day(25)},5600,{terms}\n" for name, terms in rows.items()
    )
    load("contracts", file)
    call_command("bill", f"--through={day(-1)}", stdout=StringIO())
    nets = {name: [each.net for each in Invoice.objects.filter(contract__reference=name)] for name in rows}
    assert nets == {"A": [2800, 2800], "B": [5600], "C": [3000], "D": [2800, 2800]}
    negotiation.set_billing(Contract.objects.get(reference="A"), "delivered", "month", None, by=None)
    load("contracts", file)
    terms = {row["reference"]: (row["billing"], row["cycle"]) for row in exported("contracts")}
    assert (terms["A"], terms["B"]) == (("delivered", "month"), ("advance", "once"))


def test_dinars_are_billed_to_the_fils_and_what_was_rounded_off_before_is_left():
    Installation(currency="KWD").save()
    load("faces", "code,rate,rate_period\nK1,12.345,day")
    lines = [poster_line(-3, -1, price=Decimal(1000)) for _ in range(2)]
    for line in lines:
        record_posting(line.flight, day(-1))
    new, old = (issue_invoice(line.contract, day(0)) for line in lines)
    assert Invoice.objects.get(pk=new.pk).total == Decimal("333.333")
    assert Decimal("12.345") in [row["rate"] for row in exported("faces")]
    Invoice._base_manager.filter(pk=old.pk).update(places=2)
    InvoiceLine._base_manager.filter(invoice=old).update(amount=Decimal("333.33"))
    assert draft_invoices(day(0)) == []
