from decimal import Decimal
from itertools import pairwise

import pytest
from django.db import transaction
from hypothesis import given, settings
from hypothesis import strategies as st

from billboards.delivery.postings import record_posting
from billboards.inventory.models import Face
from billboards.occupancy.models import Flight
from billboards.rules.models import FrequencyCap, Trigger
from ooh_market.billing.corrections import settle_by_credit
from ooh_market.contracts import changes, holds, plans, renewals
from ooh_market.contracts.flights import save_with_flights
from ooh_market.contracts.models import Contract, ContractLine
from ooh_market.fulfilment.make_goods import find_make_goods
from ooh_market.pricing.models import Season
from tests.billboards.delivery.helpers import poster_line
from tests.factories import day, make_contract, make_face, make_screen
from tests.ooh_market.shopping import booked, claimed_days, plan_for
from waypost.errors import Conflict, Refusal

pytestmark = pytest.mark.django_db


@settings(max_examples=12)
@given(st.integers(-9, 9), st.lists(st.integers(10, 40), min_size=2, max_size=4, unique=True))
def test_moving_the_end_claims_and_charges_exactly_the_days_that_run(first, ends):
    with transaction.atomic():
        face = make_face(rate=70)
        contract = booked(face, first, ends[0])
        for before, last in pairwise(ends):
            (changes.extend if last > before else changes.end_early)(contract, day(last), by=None)
            assert claimed_days(face) == list(range(max(first, 0), last + 1))
            assert contract.lines.get().price == 10 * (last - first + 1)
        transaction.set_rollback(True)


def test_an_extension_keeps_the_frozen_rate_and_pays_its_own_seasons():
    Season.objects.create(name="Peak", first_day=day(8), last_day=day(30), percent=50)
    contract = booked(make_face(rate=700), 1, 7)
    Face.objects.update(rate=9000)
    changes.extend(contract, day(14), by=None)
    assert contract.lines.get().price == 700 + 1050


def test_an_extension_into_another_contract_changes_nothing():
    face = make_face(rate=700)
    contract, _ = booked(face, 1, 7), make_contract(face, day(10), day(10))
    with pytest.raises(Conflict, match="no longer free"):
        changes.extend(contract, day(14), by=None)
    assert contract.lines.values_list("end", "price").get() == (day(7), 700)


def test_ending_a_contract_without_an_end_keeps_its_rate_and_frees_the_rest():
    face = make_face(rate=900, rate_period="month")
    contract = booked(face, -40, None)
    changes.end_early(contract, day(2), by=None)
    assert contract.lines.values_list("price", "price_period").get() == (900, "month")
    assert claimed_days(face) == [0, 1, 2]


def test_ending_early_drops_what_has_not_started_and_never_takes_back_a_day_that_ran():
    running, later = make_face(rate=70), make_face(rate=70)
    contract = plan_for(running, -5, 20, waive_rules=True)
    plans.add_faces(contract, [later], day(10), day(20))
    holds.accept(contract, by=None, waive_rules=True)
    with pytest.raises(Refusal, match="cannot be taken back"):
        changes.end_early(contract, day(-2), by=None)
    changes.end_early(contract, day(1), by=None)
    assert (contract.lines.get().face, claimed_days(running), claimed_days(later)) == (running, [0, 1], [])


@pytest.mark.parametrize(("first", "last_run", "owed"), [(-7, -1, (700, 50)), (1, 20, (0, 0))])
def test_cancelling_stops_at_once_and_leaves_owed_only_what_ran(first, last_run, owed):
    face = make_face(rate=700, production_charge=50)
    contract = booked(face, first, 20)
    changes.cancel(contract, by=None)
    line = contract.lines.get()
    assert (line.end, (line.price, line.production_charge)) == (day(last_run), owed)
    assert claimed_days(face) == []
    assert not Flight.objects.on_air(day(0), day(20)).exists()


def test_a_renewal_carries_straight_on_without_notice_at_the_new_rate_and_happens_once():
    face = make_face(rate=700, lead_days=14)
    contract = booked(face, -4, 2)
    assert list(Contract.objects.to_renew()) == [contract]
    Face.objects.update(rate=Decimal(770))
    renewal = renewals.renew(contract, by=None)
    assert renewal.is_held
    assert (renewal.lines.get().price, claimed_days(face)) == (770, list(range(10)))
    assert renewals.renew(contract, by=None) == renewal
    assert not Contract.objects.to_renew().exists()
    holds.accept(renewal, by=None)
    changes.cancel(renewal, by=None)
    assert list(Contract.objects.to_renew()) == [contract]


def test_a_renewal_whose_face_has_gone_stays_a_plan():
    face = make_face(rate=700)
    contract, _ = booked(face, 1, 7), make_contract(face, day(9), day(9))
    assert renewals.renew(contract, by=None).is_draft


def test_days_given_for_nothing_set_neither_the_rate_of_an_extension_nor_the_length_of_a_renewal():
    face = make_face(rate=700)
    contract = booked(face, -16, -3)
    free_days = {"start": day(0), "end": day(1), "price": Decimal(0), "is_price_agreed": True}
    save_with_flights([ContractLine(contract=contract, face=face, **free_days)])
    with pytest.raises(Refusal, match="Renew what is over"):
        changes.extend(contract, day(30), by=None)
    assert renewals.renew(contract, by=None).lines.values_list("start", "end").get() == (day(2), day(15))


def test_a_line_whose_shortfall_was_written_off_is_renewed_and_not_extended():
    line = poster_line(-4, -1, price=400)
    record_posting(line.flight, day(-3))
    settle_by_credit(find_make_goods()[0], by=None)
    with pytest.raises(Refusal, match="Renew what is over"):
        changes.extend(line.contract, day(3), by=None)


def test_a_renewal_keeps_the_contracts_triggers_and_caps():
    contract = make_contract(make_screen(rate=100), day(1), day(7), slots=1)
    Trigger.objects.create(campaign=contract.campaign_key, weather="rain")
    FrequencyCap.objects.create(campaign=contract.campaign_key, plays_an_hour=20)
    campaign = renewals.renew(contract, by=None).lines.get().flight.campaign
    assert Trigger.objects.get(campaign=campaign).weather == "rain"
    assert FrequencyCap.objects.get(campaign=campaign).plays_an_hour == 20
    assert Trigger.objects.filter(campaign=contract.campaign_key).count() == 1
