from datetime import timedelta
from decimal import Decimal
from io import BytesIO
from unittest.mock import patch

import pytest
from django.utils import timezone
from pypdf import PdfReader

from ooh_market.billing.corrections import issue_credit_note
from ooh_market.billing.invoicing import issue_invoice
from ooh_market.billing.models import InvoiceSettings, Receipt
from ooh_market.billing.payments import record_payment
from ooh_market.collecting import chasing, receipts, statements
from ooh_market.collecting.models import ReminderSettings
from ooh_market.contracts import holds
from ooh_market.contracts.credit_limits import credit_used
from ooh_market.contracts.models import BillingTerms
from tests.factories import day, make_contract, make_face
from tests.ooh_market.billing.test_ledger import posted
from tests.ooh_market.collecting.helpers import bank, fresh, invoice, overdue, payer
from tests.ooh_market.shopping import booked, link_mailed_to, plan_for, press, told
from waypost.cards.models import CardPayment
from waypost.cards.syncing import sync
from waypost.core.models import Installation, Mail
from waypost.errors import Refusal
from waypost.ledger.accruing import post_accrued
from waypost.ledger.balances import balance
from waypost.ledger.models import Account

pytestmark = pytest.mark.django_db


def reminded_on(days):
    now, found = timezone.now(), []
    for ahead in days:
        with patch("django.utils.timezone.now", return_value=now + timedelta(ahead)):
            found += [ahead] * (chasing.send_reminders() + chasing.send_reminders())
    return found


def test_reminders_are_off_until_turned_on_and_then_follow_the_timetable():
    overdue(100, 0, payer())
    assert reminded_on([7]) == []
    ReminderSettings(is_on=True).save()
    assert reminded_on([6, 7, 8, 20, 22, 45, 90]) == [7, 22, 45]


def test_a_payer_gets_one_mail_for_old_debts_but_none_while_its_money_waits():
    acme = payer()
    ReminderSettings(is_on=True).save()
    overdue(100, 200, acme), overdue(50, 10, acme), overdue("0.5", 10, acme)
    bank("50,Who knows,")
    assert reminded_on([0]) == []
    receipts.set_aside(Receipt.objects.get())
    assert reminded_on([0, 4]) == [0]
    assert "$150.00 to pay" in Mail.objects.get().subject


def test_a_query_from_the_link_pauses_reminders_until_it_is_settled(client, owner_client):
    owed = overdue(100, 10, payer())
    ReminderSettings(is_on=True).save()
    client.post(owed.pay_link, {"reason": "The poster was torn."})
    assert reminded_on([0]) == []
    assert "Disputed invoices" in owner_client.get("/admin/").text
    page = f"/admin/ooh_market/invoice/{owed.pk}/change/"
    assert "The poster was torn." in owner_client.get(page).text
    owner_client.post(page, {"step": "settledispute"})
    assert reminded_on([0]) == [0]


def test_a_credit_limit_stops_new_holds_until_more_is_paid():
    acme = payer()
    owed = invoice(400, acme)
    chasing.set_credit_limit(acme, Decimal(1500))
    first, second = (plan_for(make_face(rate=700), 30, 36, acme) for _ in range(2))
    holds.hold(first, by=None)
    for step in (holds.hold, holds.request_booking, holds.accept):
        with pytest.raises(Refusal, match=r"credit limit by \$300"):
            step(second, by=None)
    record_payment(owed, Decimal(300), day(0))
    holds.hold(second, by=None)
    chasing.set_credit_limit(acme, Decimal(0))
    holds.accept(first, by=None)


def test_booked_days_use_credit_once_whether_they_are_to_come_have_run_or_are_invoiced():
    Installation(go_live=day(-30)).save()
    acme = payer()
    chasing.set_credit_limit(acme, Decimal(1000))
    first = booked(make_face(rate=700), 30, 36, acme)
    with pytest.raises(Refusal, match=r"credit limit by \$400"):
        booked(make_face(rate=700), 30, 36, acme)
    first.billing, first.cycle = "advance", "once"
    first.save()
    BillingTerms(days_ahead=30).save()
    bill = issue_invoice(first, day(0))
    assert credit_used(acme) == 700
    record_payment(bill, Decimal(700), day(0))
    assert credit_used(acme) == 0

    running = posted(-9, 10, 2000).contract
    assert credit_used(running.payer) == 2000
    post_accrued()
    assert balance(Account.UNBILLED_REVENUE) > 0 and credit_used(running.payer) == 2000
    moved_in = make_contract(make_face(), day(-40), day(9), price=5000)
    assert credit_used(moved_in.payer) == 4000


def test_a_statement_is_mailed_as_a_link_that_needs_no_login(client):
    acme = payer()
    overdue(100, 200, acme)
    record_payment(invoice(40, acme), Decimal(15), day(0))
    overdue(9, 1, payer("Unreachable")).payer.contacts.all().delete()
    assert statements.send_statements() == (1, 1)
    link = link_mailed_to(acme.contacts.get().email)
    text = PdfReader(BytesIO(client.get(link).getvalue())).pages[0].extract_text()
    assert all(each in text for each in ("$100.00", "$125.00", "Invoice INV-00001", "Over 90 days"))
    assert client.get(link.replace(".pdf", "x.pdf")).status_code == 404


def test_without_keys_an_invoice_shows_bank_details(client):
    InvoiceSettings(payment_details="Account 12345").save()
    page = client.get(invoice(100).pay_link).text
    assert "Account 12345" in page and "by card" not in page


def start(client, owed):
    response = press(client, client.get(owed.pay_link), f"Pay {owed.written(owed.total)} by card")
    assert response.url == CardPayment.objects.first().url
    return CardPayment.objects.first()


def test_a_card_pays_an_invoice_once_and_a_credit_goes_back_to_it(stripe, client, owner_client):
    owed = invoice(100)
    payment = start(client, owed)
    client.get(f"/cards/return/{payment.token}/")
    assert fresh(owed).balance == 100
    stripe.pay(payment)
    stripe.deliver(client, keep=True), stripe.deliver(client)
    assert (fresh(owed).state, balance(Account.CASH)) == ("paid", Decimal("96.80"))

    issue_credit_note(owed, Decimal(25), "Goodwill")
    page = f"/admin/ooh_market/receipt/{Receipt.objects.get().pk}/change/"
    assert 'value="25.00"' in owner_client.get(page).text
    for _ in range(2):
        owner_client.post(page, {"step": "refundcard", "refundcard-amount": "25", "refundcard-earlier": 0})
    sync(payment)
    assert (fresh(owed).balance, balance(Account.CASH)) == (0, Decimal("71.80"))
    bank("71.80,STRIPE PAYOUT,")
    assert balance(Account.CASH) == Decimal("71.80")


def test_an_invoice_that_is_paid_two_ways_at_once_loses_nothing(stripe, client):
    owed = invoice(100)
    page, payment = client.get(owed.pay_link), start(client, owed)
    stripe.pay(payment)
    record_payment(owed, Decimal(60), day(0))
    assert "changed to $40" in told(press(client, page, "Pay $100.00 by card"))
    stripe.deliver(client)
    assert (fresh(owed).balance, Receipt.objects.with_unapplied().get().unapplied) == (0, 60)


def test_a_chargeback_reopens_the_invoice_as_disputed_until_it_is_won(stripe, client):
    owed = invoice(100)
    dispute = stripe.charge_back(stripe.pay(start(client, owed))["payment_intent"])
    stripe.deliver(client)
    assert (fresh(owed).balance, owed.disputes.open().count()) == (100, 1)
    stripe.close_dispute(dispute, "won")
    stripe.deliver(client)
    assert (fresh(owed).balance, balance(Account.CASH)) == (0, Decimal("81.80"))


def test_the_fils_that_a_card_cannot_carry_are_a_fee(stripe, client):
    Installation(currency="KWD").save()
    owed = invoice("5.124")
    assert stripe.pay(start(client, owed), fee=200)["amount_total"] == 5120
    stripe.deliver(client)
    assert (fresh(owed).balance, balance(Account.CASH)) == (0, Decimal("4.92"))
