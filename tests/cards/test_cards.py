"""The package alone, with a till that only takes notes. Faces stand for whatever is paid for."""

from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from decimal import Decimal

import pytest
from django.db import connection

from tests.cards.stand_in import SECRET_KEY, WEBHOOK_SECRET
from tests.factories import make_face
from waypost.cards import tills
from waypost.cards.gateway import Unreachable
from waypost.cards.models import CardPayment, CardRefund, CardSettings
from waypost.cards.paying import refund, start_payment, takes_cards, withdraw
from waypost.cards.syncing import sync
from waypost.core.models import Installation
from waypost.errors import Conflict, Refusal
from waypost.ledger.balances import balance
from waypost.ledger.models import Account

pytestmark = pytest.mark.django_db


@pytest.fixture
def heard(monkeypatch):
    notes = []

    class Notes(tills.Till):
        def __getattribute__(self, name):
            return lambda record, news=None, *_: news and notes.append((name, news.amount))

    monkeypatch.setitem(tills._tills, "billboards.face", Notes())
    return notes


def start(amount="100", record=None):
    return start_payment(record or make_face(), Decimal(amount), "Order 1", return_to="/")


def paid(stripe, amount="100", **options):
    payment = start(amount)
    stripe.pay(payment, **options)
    return sync(payment)


@pytest.mark.parametrize("order", ["webhook return", "return webhook", "webhook webhook return return"])
def test_a_payment_is_recorded_once_however_the_news_comes(stripe, client, heard, order):
    returned = stripe.pay(start())["success_url"]
    for news in order.split():
        if news == "webhook":
            assert stripe.deliver(client, keep=True) == [200]
        else:
            assert client.get(returned).url == "/"
        assert heard == [("paid", 100)]
    assert balance(Account.FEES) == Decimal("3.20") == CardPayment.objects.get().fee


def test_a_forged_or_stale_webhook_and_a_bare_return_record_nothing(stripe, client, heard):
    payment = start()
    client.get(f"/cards/return/{payment.token}/")
    stripe.pay(payment)
    assert stripe.deliver(client, keep=True, secret="whsec_other") == [400]
    assert stripe.deliver(client, keep=True, age=600) == [400]
    assert client.post("/cards/webhook/", stripe.events[0], "application/json").status_code == 400
    stripe.is_down = True
    assert stripe.deliver(client) == [503]
    assert heard == []


def test_a_record_has_one_open_page(stripe, heard):
    first = start()
    assert start(record=first.record) == first
    second = start("80", first.record)
    assert heard == [("lapsed", 100)]
    stripe.pay(second)
    with pytest.raises(Conflict, match="just been paid"):
        start("80", first.record)
    third = start("20", first.record)
    withdraw(first.record)
    third.refresh_from_db()
    assert sync(third).state == "lapsed"


def test_a_refund_whose_answer_is_lost_is_made_once_even_after_stripe_forgets_its_key(stripe, heard):
    payment = paid(stripe)
    assert refund(payment, Decimal(40), "cancelled") == refund(payment, Decimal(40), "cancelled")
    with pytest.raises(Refusal, match=r"at most \$60"):
        refund(payment, Decimal(61), "more")
    stripe.loses_answers = True
    with pytest.raises(Unreachable):
        sync(payment)
    stripe.loses_answers, stripe.answers = False, {}
    sync(payment)
    assert [each["amount"] for each in stripe.all("refund")] == [4000]
    assert heard[1:] == [("refunded", 40)]
    assert not CardPayment.objects.unsettled().exists()


def test_refunds_and_chargebacks_that_begin_or_fail_at_stripe_are_heard(stripe, client, owner_client, heard):
    payment = paid(stripe, fee=0)
    made = stripe.refund(payment.intent_id, 2500)
    stripe.deliver(client)
    stripe.fail_refund(made)
    dispute = stripe.charge_back(payment.intent_id)
    stripe.deliver(client)
    assert "Failed refunds and chargebacks" in owner_client.get("/admin/").text
    stripe.close_dispute(dispute, "won")
    stripe.deliver(client)
    assert heard[1:] == [("refunded", 25), ("refund_undone", 25), ("refunded", 100), ("refund_undone", 100)]
    assert (balance(Account.FEES), payment.refundable) == (15, 100)
    page = f"/admin/cards/cardpayment/{payment.pk}/change/"
    assert "Expired or canceled card" in owner_client.get(page).text
    owner_client.post(page, {"step": "dealtwith"})
    assert not CardRefund.objects.filter(needs_attention=True).exists()


@pytest.mark.parametrize(
    ("currency", "amount", "sent"), [("JPY", "500", 500), ("ISK", "500", 50000), ("KWD", "5.12", 5120)]
)
def test_amounts_are_written_as_stripe_writes_them(stripe, heard, currency, amount, sent):
    Installation(currency=currency).save()
    payment = paid(stripe, amount)
    assert stripe.objects[payment.session_id]["amount_total"] == sent


def test_a_fee_in_another_currency_is_converted_back(stripe, heard):
    Installation(currency="JPY").save()
    assert paid(stripe, "1000", fee=32, exchange_rate=0.64).fee == 50


def test_keys_are_checked_before_they_are_stored_and_never_shown(stripe, owner_client):
    CardSettings().save()
    page, keys = "/admin/settings/cards/", {"secret_key": SECRET_KEY, "webhook_secret": WEBHOOK_SECRET}
    assert "begins with sk_" in owner_client.post(page, keys | {"secret_key": "pk_test_1"}).text
    assert "does not accept" in owner_client.post(page, keys | {"secret_key": "sk_test_other"}).text
    shown = owner_client.post(page, keys, follow=True).text
    assert "Cards are taken" in shown and SECRET_KEY not in shown and WEBHOOK_SECRET not in shown
    owner_client.post(page, {"forget": ""})
    with pytest.raises(Refusal, match="not set up"):
        start()


def test_a_made_up_card_pays_nothing_on_a_real_installation(stripe, settings, owner_client, heard):
    stripe.pay(start())
    settings.STRIPE_TEST_MODE = False
    assert (takes_cards(), stripe.deliver(owner_client), heard) == (False, [503], [])
    with pytest.raises(Refusal, match="test key"):
        start()
    page, keys = "/admin/settings/cards/", {"secret_key": SECRET_KEY, "webhook_secret": WEBHOOK_SECRET}
    owner_client.post(page, {"forget": ""})
    assert "Enter the live key" in owner_client.post(page, keys).text
    assert not CardSettings.current().secret_key
    assert CardSettings(secret_key="sk_live_1").is_usable


@pytest.mark.race
@pytest.mark.django_db(transaction=True)
def test_news_that_comes_four_times_at_once_is_one_payment(stripe, heard):
    stripe.pay(payment := start())

    def ask(_):
        with closing(connection):
            return sync(CardPayment.objects.get(pk=payment.pk)).state

    with ThreadPoolExecutor(4) as threads:
        assert set(threads.map(ask, range(4))) == {"paid"}
    assert (heard, balance(Account.FEES)) == ([("paid", 100)], Decimal("3.20"))
