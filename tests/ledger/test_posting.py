from decimal import Decimal
from functools import partial

import pytest

from tests.factories import day, make_advertiser, make_face
from tests.support import race
from waypost.core.models import Installation
from waypost.errors import Conflict, Refusal
from waypost.files.exporting import export_table
from waypost.ledger.balances import balance, trial_balance
from waypost.ledger.models import Account, Entry, Leg, Party
from waypost.ledger.posting import Transfer, post, restate, reverse

pytestmark = pytest.mark.django_db


def rent(amount, face_id=None):
    return [Transfer(Account.RENT, Account.PAYABLE, Decimal(amount), face_id)]


def test_a_step_is_posted_once_and_other_amounts_for_it_are_refused():
    source = make_face()
    first, again = (post(source, "L-1", day(0), rent(5)) for _ in range(2))
    post(source, "L-1", day(0), rent(2), step="true-up")
    with pytest.raises(Conflict, match="other amounts"):
        post(source, "L-1", day(0), rent(6))
    assert first == again
    assert trial_balance() == {"payable": -7, "rent": 7}


def test_nothing_is_edited_only_reversed():
    entry = post(make_face(), "L-1", day(-3), rent(5))
    for change in (entry.save, entry.delete, entry.legs.all().delete, partial(Leg.objects.update, amount=1)):
        with pytest.raises(Refusal, match="never changes"):
            change()
    assert reverse(entry, day(-1)) == reverse(entry, day(0))
    assert (balance(Account.RENT, through=day(-2)), trial_balance()) == (5, {})


def test_sums_are_exact_where_floats_are_not():
    source, party = make_face(), make_advertiser()
    for step, amount in enumerate(["900000000000000.01", "0.10", "0.20"]):
        post(source, "L-1", day(0), rent(amount), party=party, step=f"part {step}")
    assert balance(Account.RENT) == balance(Account.RENT, party=party) == Decimal("900000000000000.31")
    assert balance(Account.RENT, party=make_advertiser()) == 0


def test_a_fraction_of_the_smallest_unit_is_refused():
    Installation(currency="JPY").save()
    with pytest.raises(Refusal, match="smallest unit"):
        post(make_face(), "L-1", day(0), rent("100.50"))


def test_restating_enters_only_the_difference_on_the_day_that_it_belongs_to():
    source = make_face()
    post(source, "L-1", day(-3), rent(100))
    restate(source, "L-1", {day(-3): rent(10), day(-2): rent(10), day(-1): rent(10)})
    now = {day(-3): rent(10), day(-2): rent(7), day(0): rent(1)}
    changes = [(each.day, each.legs.get(account="rent").amount) for each in restate(source, "L-1", now)]
    assert changes == [(day(-2), -3), (day(-1), -10), (day(0), 1)]
    assert restate(source, "L-1", now) == []
    assert balance(Account.RENT) == 118


@pytest.mark.race
@pytest.mark.django_db(transaction=True)
def test_racing_writers_enter_each_thing_once():
    source, party = make_face(), make_advertiser()
    once = partial(post, source, "L-1", day(0), rent(5), party=party)
    accrue = partial(restate, source, "L-1", {day(0): rent(2)}, party=party)
    assert not [each for each in race([once, accrue] * 3) if isinstance(each, Exception)]
    assert Entry.objects.count() == 2
    assert balance(Account.RENT) == balance(Account.RENT, party=party) == 7


def test_finance_filters_entries_follows_them_to_their_document_and_exports_them(owner_client):
    face, other, party = make_face(), make_face(), make_advertiser(name="Acme")
    entry = post(face, "L-1", day(-5), rent("12.50", face.pk), party=party)
    post(other, "L-2", day(-1), rent(30, other.pk))

    def debits(**query):
        return [leg.debit for leg in owner_client.get("/admin/ledger/", query).context["legs"] if leg.debit]

    assert debits() == debits(account="rent") == [30, 12.5]
    assert debits(party=Party.objects.get().pk) == debits(face=face.pk) == debits(last=day(-2)) == [12.5]
    assert debits(account="cash") == debits(first=day(0)) == []
    assert f'"/admin/billboards/face/{face.pk}/change/">L-1' in owner_client.get("/admin/ledger/").text
    assert "$42.50" in owner_client.get("/admin/ledger/?account=rent").text
    assert owner_client.get(f"/admin/trial-balance/?through={day(-2)}").text.count("$12.50") == 4
    assert list(export_table("journal", None, day(-2))[1]) == [
        (day(-5), entry.pk, "rent", 12.5, 0, "Acme", face.code, "L-1"),
        (day(-5), entry.pk, "payable", 0, 12.5, "Acme", face.code, "L-1"),
    ]
