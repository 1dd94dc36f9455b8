"""Eight writers at once, through the portal's page, through imports, and through both."""

import threading
from functools import partial

import pytest
from django.db import connection

from billboards.inventory.models import Face
from billboards.occupancy import booking
from billboards.occupancy.availability import free_slots
from billboards.occupancy.models import Claim, Reservation
from ooh_market.contracts import holds
from ooh_market.contracts.models import Contract
from tests.factories import day, make_contract, make_face, make_screen
from tests.files.support import load
from tests.ooh_market.shopping import click_book, dates, plan_for, run_out, shopper
from tests.support import race
from waypost.errors import Refusal

pytestmark = [pytest.mark.race, pytest.mark.django_db(transaction=True)]


def by_page(face, first, last, name):
    return partial(click_book, shopper(), face, first, last)


def by_import(face, first, last, name):
    row = f"{name},{name},{face.code},{day(first)},{day(last)},1"
    return partial(load, "contracts", f"reference,advertiser,face,start,end,slots\n{row}\n")


WAYS = {"page": [by_page] * 8, "import": [by_import] * 8, "both": [by_page, by_import] * 4}


def run(actions):
    assert [
        each for each in race(actions) if isinstance(each, Exception) and not isinstance(each, Refusal)
    ] == []


@pytest.mark.parametrize("way", WAYS)
@pytest.mark.parametrize(("slots", "sold", "winners"), [(1, 0, 1), (6, 5, 1), (6, 0, 6)])
def test_racing_writers_get_exactly_what_is_free(way, slots, sold, winners):
    face = make_face() if slots == 1 else make_screen(slots=slots)
    if sold:
        make_contract(face, day(1), day(30), slots=sold)
    terms = [(1, 14), (1, 14), (10, 20), (10, 20)] * 2
    run([writer(face, *terms[number], f"R{number}") for number, writer in enumerate(WAYS[way])])
    assert Contract.objects.count() == winners + bool(sold)
    assert free_slots([face], day(1), day(30)).min() == 0


@pytest.mark.parametrize("way", WAYS)
def test_flights_that_only_touch_all_succeed(way):
    face = make_face()
    run([writer(face, 1 + 14 * n, 14 + 14 * n, f"R{n}") for n, writer in enumerate(WAYS[way])])
    assert Claim.objects.count() == 8 * 14


@pytest.mark.parametrize("way", WAYS)
def test_a_hold_that_has_just_run_out_goes_to_one_writer_and_cannot_be_confirmed(way):
    face = make_face(rate=700)
    holds.hold(late := plan_for(face, 1, 14), by=None)
    run_out(late)
    run([writer(face, 1, 14, f"R{number}") for number, writer in enumerate(WAYS[way])])
    assert Reservation.objects.blocking().count() == 1
    with pytest.raises(Refusal, match="no longer free"):
        holds.accept(late, by=None)


def test_eight_clicks_on_one_button_make_one_contract():
    screen, first = make_screen(), shopper()
    tabs = [first, *(shopper(first.advertiser) for _ in range(7))]
    answers = race([partial(click_book, tab, screen, 1, 14) for tab in tabs])
    assert {answer.url for answer in answers} == {Contract.objects.get().get_absolute_url()}


def test_eight_clicks_on_a_plan_add_it_once_and_request_it_once():
    screen, first = make_screen(), shopper()
    tabs = [first, *(shopper(first.advertiser) for _ in range(7))]
    run([partial(tab.post, f"/advertise/faces/{screen.pk}/add/", dates(1, 14)) for tab in tabs])
    plan = Contract.objects.get()
    run([partial(tab.post, f"/advertise/contracts/{plan.pk}/request/") for tab in tabs])
    assert (plan.events.count(), Claim.objects.count()) == (1, 14)


def test_one_file_imported_eight_times_at_once_makes_one_contract():
    run([by_import(make_screen(), 1, 14, "Same")] * 8)
    assert (Contract.objects.count(), Claim.objects.count()) == (1, 14)


@pytest.fixture
def occupy_unprotected(monkeypatch):
    """The same code with no lock, no transaction (SQLite's lock) and no key on the table."""
    table = Claim._meta.db_table
    monkeypatch.setattr(booking, "lock_faces", Face.objects.in_bulk)
    with connection.cursor() as cursor:
        cursor.execute(f"ALTER TABLE {table} RENAME TO keyed_claims")
        cursor.execute(f"CREATE TABLE {table} AS SELECT * FROM keyed_claims")
    yield booking.occupy.__wrapped__
    with connection.cursor() as cursor:
        cursor.execute(f"DROP TABLE {table}")
        cursor.execute(f"ALTER TABLE keyed_claims RENAME TO {table}")


def test_control_without_the_protection_racing_writers_oversell(occupy_unprotected, monkeypatch):
    def sell(face):
        occupy_unprotected([Reservation(face=face, start=day(1), end=day(14), slots=1)])

    sell(in_turn := make_face())
    with pytest.raises(booking.Unavailable):
        sell(in_turn)

    # Every writer checks before any writes: the order of events that the protection rules out.
    checked, insert = threading.Barrier(8, timeout=30), booking._insert
    monkeypatch.setattr(booking, "_insert", lambda claims: (checked.wait(), insert(claims)))
    run([partial(sell, raced := make_face())] * 8)
    assert free_slots([raced], day(1), day(14)).max() == -7
