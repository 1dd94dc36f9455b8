"""Billing in advance, commission, charges, fees, and invoices for several contracts or for none."""

from datetime import UTC, date, datetime, time
from decimal import Decimal
from unittest.mock import patch

import pytest

from billboards.delivery.postings import record_posting
from billboards.rules.models import Trigger
from ooh_market.billing.corrections import cancel_invoice, settle_by_credit
from ooh_market.billing.drafts import draft_invoices
from ooh_market.billing.invoicing import bill_everything
from ooh_market.billing.models import Invoice
from ooh_market.billing.previews import store_preview
from ooh_market.contracts import changes, plans
from ooh_market.contracts.flights import save_with_flights
from ooh_market.contracts.models import BillingTerms, Contract, ContractLine
from ooh_market.contracts.negotiation import agree_price
from ooh_market.fulfilment.make_goods import find_make_goods, settle_by_extension
from tests.billboards.delivery.helpers import play, poster_line, screen_line
from tests.factories import day, make_advertiser, make_contract, make_face
from waypost.ledger.accruing import post_accrued
from waypost.ledger.balances import trial_balance

pytestmark = pytest.mark.django_db
AHEAD = {"billing": "advance"}


@pytest.fixture
def go_to():
    with patch("django.utils.timezone.now", return_value=datetime(2027, 1, 1, 12, tzinfo=UTC)) as now:

        def go_to(when):
            now.return_value = datetime.combine(when, time(12), UTC)

        yield go_to


def billed(through=0):
    return [each.net for each in bill_everything(day(through))]


def poster(first, last, price, terms=None, **fields):
    return poster_line(first, last, price=Decimal(price), contract=AHEAD | (terms or {}), **fields)


def test_ten_thousand_four_weekly_is_three_instalments_and_deferred_until_earned(go_to):
    contract = make_contract(make_face(), date(2027, 1, 4), date(2027, 3, 28), price=10000, contract=AHEAD)
    go_to(date(2027, 1, 3))
    assert billed() == []
    go_to(date(2027, 1, 4))
    record_posting(contract.lines.get().flight, day(0))
    assert (billed(), billed()) == ([Decimal("3333.33")], [])
    go_to(date(2027, 1, 18))
    post_accrued()
    books = trial_balance()
    assert (books["media_revenue"], books["deferred_revenue"]) == (Decimal("-1785.71"), Decimal("-1547.62"))
    go_to(date(2027, 3, 1))
    assert billed() == [Decimal("3333.34"), Decimal("3333.33")]
    periods = Invoice.objects.order_by("pk").values_list("period_start", "period_end")
    assert [f"{first:%d.%m}-{last:%d.%m}" for first, last in periods] == [
        "04.01-31.01",
        "01.02-28.02",
        "01.03-28.03",
    ]
    go_to(date(2027, 3, 29))
    assert (billed(), trial_balance()) == ([], {"receivable": 10000, "media_revenue": -10000})


@pytest.mark.parametrize(
    ("terms", "nets"),
    [
        ({"cycle": "month"}, [1700, 2800, 500]),
        ({"cycle": "once"}, [5000]),
        ({"billed_through": date(2027, 1, 24)}, [2800, 1200]),
    ],
)
def test_periods_follow_the_cycle_and_carry_on_from_the_old_system(go_to, terms, nets):
    make_contract(make_face(), date(2027, 1, 15), date(2027, 3, 5), price=5000, contract=AHEAD | terms)
    go_to(date(2027, 3, 1))
    assert billed() == nets


def test_an_instalment_is_due_some_days_ahead_with_production_on_the_first():
    poster(10, 65, 5600, production_charge=150)
    BillingTerms(days_ahead=9).save()
    assert billed() == []
    BillingTerms(days_ahead=10).save()
    assert (billed(), trial_balance()) == ([2950], {"receivable": 2950, "deferred_revenue": -2950})


def test_a_line_with_no_end_is_billed_period_by_period_and_credited_when_it_stops():
    line = poster(-30, None, 700, {"cycle": "once"}, price_period="week")
    record_posting(line.flight, day(-30))
    assert (billed(), billed()) == ([2800, 2800], [])
    changes.end_early(line.contract, day(0), by=None)
    assert billed() == [-2500]


def test_a_new_installation_bills_four_weekly_in_advance():
    plan = plans.start_plan(make_advertiser())
    assert (plan.billing, plan.cycle) == ("advance", "four_weeks")


def test_a_triggered_line_is_billed_as_delivered():
    line, creative = screen_line(-1, 8, price=600, contract=AHEAD)
    Trigger.objects.create(campaign=line.contract.campaign_key, weather="rain")
    play(line, creative, -1, 20)
    assert billed() == [20]


def test_a_changed_price_is_settled_on_the_next_instalment(go_to):
    line = poster(0, 83, 8400)
    assert billed() == [2800]
    agree_price(line, Decimal(6300), by=None)
    assert billed() == []
    go_to(day(28))
    assert billed() == [1400]
    agree_price(line, Decimal(9000), by=None)
    assert (billed(-28), billed(), billed(-28)) == ([], [1800], [])


def test_an_extension_into_a_period_that_was_billed_bills_only_its_own_days():
    line = poster(0, 9, 1000)
    assert billed() == [1000]
    changes.extend(line.contract, day(40), by=None)
    [added] = bill_everything(day(0))
    assert (added.net, added.period_start, added.period_end) == (1800, day(10), day(27))


def test_an_earlier_instalment_is_cancelled_and_billed_again_for_its_own_period():
    poster(-30, 53, 8400)
    first, _ = bill_everything(day(0))
    cancel_invoice(first, "Wrong PO")
    [again] = bill_everything(day(0))
    assert (again.net, again.period_start, again.period_end) == (2800, day(-30), day(-3))


def test_a_line_that_was_billed_ahead_is_dropped_and_credited():
    contract = poster(0, 27, 2800).contract
    later = ContractLine(contract=contract, face=make_face(), start=day(14), end=day(27), price=1400)
    later.production_charge = 90
    save_with_flights([later])
    assert billed() == [4290]
    changes.end_early(contract, day(9), by=None)
    assert contract.lines.count() == 1
    assert (billed(), trial_balance()) == ([-3290], {"receivable": 1000, "deferred_revenue": -1000})


def short_by(days):
    line = poster(-20, -1, 2000)
    record_posting(line.flight, day(-20 + days))
    assert billed() == [2000]
    return line


def test_a_shortfall_within_the_tolerance_is_earned_when_the_line_ends():
    short_by(2)
    assert (find_make_goods(), billed()) == ([], [])
    assert trial_balance() == {"receivable": 2000, "media_revenue": -2000}
    assert trial_balance(day(-2))["media_revenue"] == -1700


def test_a_shortfall_past_the_tolerance_is_deferred_until_it_is_credited():
    short_by(3)
    [make_good] = find_make_goods()
    assert (billed(), trial_balance()["deferred_revenue"]) == ([], -300)
    settle_by_credit(make_good, by=None)
    assert (make_good.credit_note.net, billed()) == (-300, [])
    assert trial_balance() == {"receivable": 1700, "media_revenue": -1700}


@pytest.mark.parametrize(("is_posted", "credits"), [(True, []), (False, [-300])])
def test_an_extension_earns_the_shortfall_or_else_it_is_credited(go_to, is_posted, credits):
    short_by(3)
    extension = settle_by_extension(find_make_goods()[0], day(0), by=None)
    if is_posted:
        record_posting(extension.flight, day(0))
    assert billed() == []
    go_to(day(3))
    total = 2000 + sum(credits)
    assert (billed(), trial_balance()) == (credits, {"receivable": total, "media_revenue": -total})


def test_a_cancelled_contract_that_never_went_up_is_credited_in_full():
    line = poster(-5, 22, 2800, production_charge=100)
    assert billed() == [2900]
    changes.cancel(line.contract, by=None)
    assert (billed(), trial_balance()) == ([-2900], {})


def test_a_line_that_ended_short_long_before_it_was_billed_gets_its_make_good():
    line = poster(-200, -181, 2000)
    record_posting(line.flight, day(-190))
    assert (find_make_goods(), billed()) == ([], [2000])
    assert [each.value for each in find_make_goods()] == [1000]


def test_a_change_to_billing_as_delivered_takes_off_what_was_billed_ahead(go_to):
    line = poster(0, 55, 5600)
    record_posting(line.flight, day(0))
    assert billed() == [2800]
    Contract.objects.update(billing="delivered")
    assert draft_invoices(day(0)) == []
    go_to(day(29))
    [invoice] = bill_everything(day(0))
    assert (invoice.net, invoice.period_start) == (200, day(-1))


def test_a_shortfall_is_credited_at_once_if_its_extension_is_cancelled_before_it_runs():
    contract = short_by(3).contract
    settle_by_extension(find_make_goods()[0], day(5), by=None)
    changes.cancel(contract, by=None)
    assert billed() == [-300]


def test_a_search_of_the_run_finds_a_contract_that_was_booked_since_its_list_was_stored(owner_client):
    store_preview(day(0))
    contract = poster(0, 9, 1000).contract
    page = owner_client.get("/admin/billing/", {"through": "today", "q": contract.reference})
    assert [draft.net for draft in page.context["drafts"]] == [1000]
