"""Prices that are frozen by the day, as staff and advertisers meet them on the pages."""

from datetime import UTC, date, datetime, time
from decimal import Decimal

import pytest

from billboards.delivery.plays import record_plays
from billboards.delivery.postings import record_posting
from billboards.delivery.reports import PlayReport
from billboards.inventory.models import Face
from billboards.occupancy.windows import Window
from ooh_market.billing.corrections import issue_credit_note
from ooh_market.billing.drafts import draft_invoices
from ooh_market.billing.invoicing import issue_invoice
from ooh_market.contracts import changes, holds, plans
from ooh_market.contracts.models import BillingTerms, Contract
from ooh_market.contracts.summaries import summarise
from ooh_market.fulfilment.tallies import sold_lines, tally
from ooh_market.pricing.models import Discount, Season
from tests.billboards.delivery.helpers import client_of, make_creative
from tests.billboards.support import set_clock
from tests.factories import day, make_advertiser, make_contract, make_face, make_screen
from tests.ooh_market.shopping import booked, plan_for, press, shopper, start_step, take, told
from waypost.core.models import Installation, Mail
from waypost.ledger.balances import trial_balance
from waypost.ledger.models import Account

pytestmark = pytest.mark.django_db


@pytest.fixture
def go_to(monkeypatch):
    """Gives a client of Sales, since a session does not last for months."""

    def go_to(*moment):
        set_clock(monkeypatch, datetime.combine(date(*moment), time(12), UTC))
        return client_of(role="sales")

    return go_to


def season(first, last, percent):
    return Season.objects.create(name="Peak", first_day=first, last_day=last, percent=percent)


def sell(face, first, last, **terms):
    plan = plans.start_plan(make_advertiser())
    plans.add_faces(plan, [face], first, last, **terms)
    holds.accept(plan, by=None)
    return plan


def post(contract, on=None):
    line = contract.lines.get()
    record_posting(line.flight, on or line.start)


def total(contract):
    contract.refresh_from_db()
    return summarise(contract).totals.total


def earned(through):
    return sum(each.earned for each in tally(list(sold_lines()), through))


def test_a_season_added_afterwards_does_not_cheapen_an_extension(go_to):
    sales = go_to(2027, 4, 1)
    contract = sell(make_face(rate=1200), date(2027, 5, 3), date(2027, 5, 30))
    season(date(2027, 5, 1), date(2027, 5, 30), 50)
    mails = Mail.objects.count()
    shown = start_step(sales, contract, "extend", last=date(2027, 6, 13))
    for words in ("May 31, 2027 to June 13, 2027: 14 days at $171.43", "+$2,400.00", "$7,200.00"):
        assert words in shown.text
    assert (total(contract), contract.events.count(), Mail.objects.count()) == (4800, 1, mails)
    press(sales, shown, "Confirm")
    assert total(contract) == 7200


def test_days_earn_their_own_price_and_cancelling_keeps_it(go_to):
    go_to(2026, 12, 1)
    season(date(2027, 1, 4), date(2027, 1, 24), 50)
    contract = sell(make_face(rate=700), date(2026, 12, 25), date(2027, 1, 24))
    sales = go_to(2027, 1, 2)
    post(contract)
    assert (total(contract), earned(date(2026, 12, 31))) == (4150, 700)
    shown = start_step(sales, contract, "cancel")
    assert "21 days at $150.00" in shown.text
    press(sales, shown, "Confirm")
    assert (total(contract), earned(date(2027, 1, 2))) == (800, 800)


def test_ending_early_cuts_only_the_days_that_go(go_to):
    go_to(2027, 1, 1)
    march = season(date(2027, 3, 1), date(2027, 3, 31), 25)
    contract = sell(make_face(rate=700), date(2027, 2, 1), date(2027, 3, 28))
    sales = go_to(2027, 3, 1)
    post(contract)
    assert (total(contract), issue_invoice(contract, date(2027, 2, 28)).net) == (6300, 2800)
    march.delete()
    take(sales, contract, "endearly", last=date(2027, 3, 2))
    go_to(2027, 4, 1)
    assert (total(contract), issue_invoice(contract, date(2027, 3, 31)).net) == (3050, 250)


def test_a_month_that_was_invoiced_is_not_invoiced_again_after_an_early_end(go_to):
    BillingTerms(billing="delivered").save()
    go_to(2026, 11, 1)
    season(date(2026, 11, 20), date(2026, 12, 24), 25)
    contract = sell(make_face(rate=1000), date(2026, 12, 7), date(2027, 1, 31))
    sales = go_to(2027, 1, 1)
    post(contract)
    issue_invoice(contract, date(2026, 12, 31))
    assert take(sales, contract, "endearly", last=date(2027, 1, 1)).status_code == 302
    assert draft_invoices(date(2026, 12, 31)) == []


def test_a_discount_comes_off_the_price_that_was_held():
    holds.hold(plan := plan_for(make_face(rate=700), 1, 28), by=None)
    Face.objects.update(rate=1000, production_charge=200)
    Discount.objects.create(name="Everyone", percent=50)
    sales = client_of(role="sales")
    shown = start_step(sales, plan, "discount", discount_percent=10)
    assert "Negotiated discount 10%: $2,520.00, in place of $2,800.00" in shown.text
    press(sales, shown, "Confirm")
    assert total(plan) == 2520
    take(sales, plan, "discount", discount_percent=0)
    assert total(plan) == 2800


def test_a_charge_in_yen_is_stored_whole():
    Installation(currency="JPY").save()
    contract = booked(make_face(rate=1000, production_charge=Decimal("100.50")), 1, 3)
    assert contract.lines.values_list("price", "production_charge").get() == (429, 101)
    line = contract.lines.get()
    take(client_of(role="sales"), contract, "price", line=line.pk, price="400.40", production_charge="99.50")
    assert contract.lines.values_list("price", "production_charge").get() == (400, 100)


def test_any_split_of_a_line_adds_up_to_its_price():
    line = make_contract(make_face(), day(1), day(7), price=100).lines.get()
    each_day = [line.basis.agreed(day(offset), day(offset)) for offset in range(9)]
    assert (sum(each_day), set(each_day)) == (100, {0, Decimal("14.28"), Decimal("14.29")})


def test_a_poster_that_goes_up_late_loses_the_price_of_the_days_that_it_missed(go_to):
    go_to(2027, 1, 1)
    season(date(2027, 2, 8), date(2027, 2, 14), 50)
    contract = sell(make_face(rate=700), date(2027, 2, 1), date(2027, 2, 14))
    go_to(2027, 2, 20)
    post(contract, date(2027, 2, 8))
    assert earned(date(2027, 2, 14)) == 1050


def test_a_weekday_line_that_ends_on_a_friday_pays_for_that_whole_week(go_to):
    go_to(2027, 1, 1)
    weekdays = [Window(weekdays=(0, 1, 2, 3, 4))]
    contract = sell(make_screen(rate=700), date(2027, 2, 1), date(2027, 2, 28), windows=weekdays)
    changes.end_early(contract, date(2027, 2, 5), by=None)
    assert total(contract) == 500


def test_a_day_that_a_season_made_free_earns_nothing_on_a_line_with_windows(go_to):
    go_to(2027, 1, 1)
    season(date(2027, 2, 2), date(2027, 2, 28), -100)
    weekdays = [Window(weekdays=(0, 1, 2, 3, 4))]
    contract = sell(make_screen(rate=700), date(2027, 2, 1), date(2027, 2, 5), windows=weekdays)
    go_to(2027, 2, 6)
    line = contract.lines.get()
    report = PlayReport(
        make_creative(line.flight).pk, datetime(2027, 2, 3, 12, tzinfo=UTC), line.face.spot_seconds
    )
    assert record_plays(line.face, [report]).stored == 1
    assert (total(contract), earned(date(2027, 2, 5))) == (100, 0)


@pytest.mark.parametrize(("peak", "added"), [((-9, 3), 2400), ((15, 99), 3600), ((-99, 99), 2400)])
def test_an_agreed_price_is_extended_at_its_own_rate_and_pays_for_no_season_twice(peak, added):
    season(*map(day, peak), 50)
    contract = make_contract(make_face(rate=1), day(-13), day(14), price=4800)
    changes.extend(contract, day(28), by=None)
    assert total(contract) == 4800 + added


def test_confirming_is_refused_if_the_outcome_has_moved():
    contract, sales = booked(make_face(rate=700), 1, 7), client_of(role="sales")
    shown = start_step(sales, contract, "extend", last=day(14))
    season(day(8), day(14), 50)
    assert "Check it again" in press(sales, shown, "Confirm").text
    assert total(contract) == 700
    assert "7 days at $150.00 (Peak +50%)" in start_step(sales, contract, "extend", last=day(14)).text


@pytest.mark.parametrize(
    ("step", "fields"),
    [("extend", {"last": 50}), ("endearly", {"last": 4}), ("cancel", {}), ("renew", {}), ("price", {})],
)
def test_the_reasons_add_up_to_the_new_total(step, fields):
    Installation(tax_percent=Decimal("8.625")).save()
    season(day(3), day(33), 17)
    Discount.objects.create(name="Everyone", percent=3)
    contract = plan_for(make_face(rate=1000, production_charge=50), -5, 20, waive_rules=True)
    plans.add_faces(contract, [make_face(rate=333, production_charge=20)], day(10), day(20))
    plans.add_faces(contract, [make_face(rate=900, rate_period="month")], day(-9), None, waive_rules=True)
    plans.add_faces(contract, [make_screen(rate=99)], day(1), day(9), windows=[Window(weekdays=(0, 2, 4))])
    holds.accept(contract, by=None, waive_rules=True)
    fields = {name: day(offset) for name, offset in fields.items()}
    if step == "price":
        fields = {"line": contract.lines.last().pk, "price": 10, "production_charge": 5}
    sales = client_of(role="sales")
    shown = start_step(sales, contract, step, **fields)
    preview = shown.context["sent"].preview
    reasons = sum(amount or 0 for _, parts in preview.lines for _, amount in parts)
    assert (preview.before.total if preview.before else 0) + reasons + preview.tax == preview.after.total
    press(sales, shown, "Confirm")
    assert total(Contract.objects.latest("pk")) == preview.after.total


def test_an_advertiser_sees_what_a_change_costs_before_asking_for_it():
    buyer = shopper()
    contract = booked(make_face(rate=700), 1, 7, buyer.advertiser)
    page = buyer.get(contract.get_absolute_url())
    assert told(press(buyer, page, "Continue", change="extend")) == "Give the new last day."
    page = buyer.get(contract.get_absolute_url())
    shown = press(buyer, page, "Continue", change="extend", last=day(14), message="For the sale.")
    assert "$1,400.00" in shown.text
    assert contract.events.count() == 1
    press(buyer, shown, "Ask for this change")
    assert "for a new total of $1,400.00. For the sale." in contract.events.first().text
    assert total(contract) == 700


def test_an_advertiser_renews_only_at_the_price_that_it_saw():
    buyer = shopper()
    contract = booked(make_face(rate=700), 1, 7, buyer.advertiser)
    shown = press(buyer, buyer.get(contract.get_absolute_url()), "Renew these faces")
    Face.objects.update(rate=770)
    shown = press(buyer, shown, "Renew at this price")
    assert "$770.00" in shown.text
    assert not contract.renewals.exists()
    press(buyer, shown, "Renew at this price")
    assert total(contract.renewals.get()) == 770


def test_goodwill_covers_a_later_correction_and_leaves_nothing_deferred():
    contract = make_contract(make_face(), day(-7), day(-1), price=700)
    post(contract)
    issue_credit_note(issue_invoice(contract, day(0)), Decimal(600), "Goodwill")
    take(client_of(role="sales"), contract, "price", line=contract.lines.get().pk, price=400)
    assert issue_invoice(contract, day(0)).net == -100
    assert trial_balance() == {Account.MEDIA_REVENUE: -400, Account.REVENUE_CREDITED: 400}
