from decimal import Decimal

import pytest

from ooh_market.advertisers.models import Contact
from ooh_market.contracts import changes, charges, face_changes, negotiation, parties, renewals
from ooh_market.contracts.summaries import summarise
from tests.billboards.support import make_creative
from tests.factories import day, make_advertiser, make_face, make_screen
from tests.ooh_market.shopping import booked, claimed_days, shopper, take
from waypost.core.models import Mail
from waypost.errors import Conflict, Refusal

pytestmark = pytest.mark.django_db


def total(contract):
    contract.refresh_from_db()
    return summarise(contract).totals.total


def test_each_change_gets_the_next_number_and_a_document(owner_client):
    contract, added = booked(make_face(code="A", rate=700), 10, 37), make_face(code="B", rate=350)
    Contact.objects.create(advertiser=contract.advertiser, email="buyer@example.com")
    take(owner_client, contract, "addtocontract", faces="b", first=day(10), last=day(23), slots=1)
    changes.extend(contract, day(44), by=None, only=contract.lines.get(face__code="A"))
    take(owner_client, contract, "drop", line=contract.lines.get(face=added).pk)
    assert list(contract.amendments.values_list("number", "total_before", "total_after")) == [
        (1, "$2,800.00", "$3,500.00"),
        (2, "$3,500.00", "$4,200.00"),
        (3, "$4,200.00", "$3,500.00"),
    ]
    last = contract.amendments.last()
    assert ([row[::2] for row in last.changes], claimed_days(added)) == ([["B", ""]], [])
    assert Mail.objects.filter(subject__startswith="Face dropped (amendment 3)").count() == 1
    address = f"/advertise/amendments/{last.pk}.pdf"
    assert shopper(contract.advertiser).get(address).getvalue().startswith(b"%PDF")
    assert shopper().get(address).status_code == 404


@pytest.mark.parametrize(("first", "last", "lines"), [(-6, 21, 2), (5, 32, 1), (-6, None, 2)])
def test_a_swap_keeps_the_price_of_the_days_and_bears_no_fee(first, last, lines):
    old, new = make_face(rate=100, production_charge=50), make_face(rate=9000, production_charge=900)
    contract = booked(old, first, last)
    parties.set_sale_terms(contract, by=None, notice_days=30, cancellation_percent=Decimal(50))

    def agreed():
        return sum(
            line.basis.agreed(day(-9), day(70)) + line.production_charge for line in contract.lines.all()
        )

    before = agreed()
    face_changes.swap(contract, contract.lines.get(), new, by=None)
    assert (agreed(), contract.lines.count(), contract.charges.count()) == (before, lines, 0)
    assert (claimed_days(old), claimed_days(new)[0]) == ([], max(first, 0))


def test_a_swap_can_charge_the_new_faces_rate(owner_client):
    contract, new = booked(make_face(rate=700), 10, 37), make_face(rate=1400, production_charge=90)
    take(
        owner_client,
        contract,
        "swap",
        line=contract.lines.get().pk,
        face=new.code,
        first=day(24),
        at_its_own_rate="on",
    )
    assert total(contract) == 1400 + 2800 + 90


def test_dropping_a_face_inside_the_notice_carries_the_fee():
    contract = booked(make_face(rate=700), 10, 37)
    [line] = face_changes.add(contract, [make_face(rate=70)], day(10), day(37), by=None)
    parties.set_sale_terms(contract, by=None, notice_days=14, cancellation_percent=Decimal(50))
    face_changes.drop(contract, line, by=None)
    assert total(contract) == 2800 + 4 * 10 / 2
    with pytest.raises(Conflict, match="no longer part"):
        face_changes.drop(contract, line, by=None)
    with pytest.raises(Refusal, match="Cancel the contract instead"):
        face_changes.drop(contract, contract.lines.get(), by=None)


def test_a_refused_amendment_changes_nothing_and_uses_no_number():
    contract, taken = booked(make_face(rate=700), 10, 37), make_face(rate=700)
    booked(taken, 30, 31)
    with pytest.raises(Conflict, match="no longer free"):
        face_changes.swap(contract, contract.lines.get(), taken, by=None)
    with pytest.raises(Refusal, match="has no rate"):
        face_changes.add(contract, [make_face()], day(10), day(37), by=None)
    with pytest.raises(Refusal, match="has passed"):
        face_changes.add(contract, [make_face(rate=1)], day(-1), day(37), by=None, waive_rules=True)
    negotiation.agree_price(contract.lines.get(), Decimal(2000), by=None)
    assert (total(contract), contract.amendments.get().number) == (2000, 1)


@pytest.mark.parametrize("swapped_on", [0, 8])
def test_a_face_that_was_swapped_or_dropped_is_not_extended_or_renewed(swapped_on):
    old, new = make_face(rate=700), make_face(rate=700)
    contract = booked(old, -6, 21)
    face_changes.swap(contract, contract.lines.get(), new, day(swapped_on), by=None)
    changes.extend(contract, day(28), by=None)
    assert total(contract) == 5 * 700
    assert [line.face for line in renewals.renew(contract, by=None).lines.all()] == [new]


def test_a_dropped_face_comes_back_only_when_it_is_named():
    contract = booked(make_face(rate=700), -7, 20)
    dropped = contract.lines.get()
    face_changes.add(contract, [make_face(rate=70)], day(0), day(20), by=None, waive_rules=True)
    face_changes.drop(contract, dropped, by=None)
    changes.extend(contract, day(27), by=None)
    assert total(contract) == 700 + 280
    changes.extend(contract, day(6), by=None, only=dropped)
    assert total(contract) == 1400 + 280


def test_a_screen_that_is_swapped_in_or_added_plays_the_artwork():
    contract = booked(make_screen(rate=700), 10, 37)
    creative = make_creative(owner=contract.advertiser.owner_key)
    creative.flights.add(contract.lines.get().flight)
    swapped = face_changes.swap(contract, contract.lines.get(), make_screen(rate=700), by=None)
    [added] = face_changes.add(contract, [make_screen(rate=700)], day(10), day(37), by=None)
    assert set(creative.flights.all()) >= {swapped.flight, added.flight}


def test_a_dropped_face_is_not_charged_for_its_installation():
    contract = booked(make_face(rate=700), 10, 37)
    [line] = face_changes.add(contract, [make_face(rate=70)], day(10), day(37), by=None)
    for each in contract.lines.all():
        charges.add_charge(contract, "installation", Decimal(90), face=each.face, by=None)
    face_changes.drop(contract, line, by=None)
    assert total(contract) == 2800 + 90


def test_an_amendment_that_buys_more_keeps_to_the_credit_limit():
    contract = booked(make_face(rate=700), 10, 37, make_advertiser(credit_limit=3000))
    with pytest.raises(Refusal, match=r"credit limit by \$3,000"):
        face_changes.add(contract, [make_face(rate=800)], day(10), day(37), by=None)
    with pytest.raises(Refusal, match=r"credit limit by \$3,300"):
        changes.extend(contract, day(72), by=None)
    with pytest.raises(Refusal, match="credit limit"):
        face_changes.swap(contract, contract.lines.get(), make_face(rate=9000), by=None, at_its_own_rate=True)
    contract.advertiser.credit_limit = 0
    contract.advertiser.save()
    face_changes.swap(contract, contract.lines.get(), make_face(rate=9000), by=None)
    assert (total(contract), contract.amendments.count()) == (2800, 1)
