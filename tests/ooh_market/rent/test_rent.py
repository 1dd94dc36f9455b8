from datetime import date
from decimal import Decimal

import pytest

from ooh_market.rent.accruals import accrue_rent
from ooh_market.rent.models import LeaseAccrual, RentStatement
from ooh_market.rent.statements import record_payment, run_rent, take_back_payment
from tests.factories import make_face
from tests.files.support import exported, load
from tests.ooh_market.sites.leasing import make_lease
from waypost.api.models import ApiKey
from waypost.errors import Conflict, Refusal
from waypost.files.report import BadRows
from waypost.ledger.accruing import post_accrued
from waypost.ledger.balances import balance, trial_balance
from waypost.ledger.models import Account, Entry

FIRST, LAST = date(2026, 1, 1), date(2026, 12, 31)


def sell(price, first=FIRST, last=LAST, face="A", reference="C1"):
    load(
        "contracts",
        f"reference,advertiser,face,start,end,price\n{reference},Acme,{face},{first},{last},{price}",
    )


@pytest.fixture
def face(clock):
    return make_face(code="A")


@pytest.mark.parametrize(
    ("rule", "revenue", "rent", "true_up"),
    [("greater", 75_000, 15_000, 3_000), ("greater", 40_000, 12_000, 0), ("sum", 75_000, 27_000, 0)],
)
def test_a_rent_and_a_share(face, rule, revenue, rent, true_up):
    sell(revenue)
    make_lease([face], FIRST, annual_rent=12_000, share=20, rule=rule)
    [row] = exported("rent", FIRST, LAST)
    assert (Decimal(row["revenue"]), Decimal(row["rent"])) == (revenue, rent)
    [statement] = run_rent(LAST, paid_on=LAST)
    assert (statement.total, statement.lines.get().true_up) == (rent, true_up)
    assert run_rent(LAST, paid_on=LAST) == []
    books = trial_balance(LAST)
    assert (books[Account.RENT], books[Account.CASH], books.get(Account.PAYABLE)) == (rent, -rent, None)


def test_a_lease_imported_mid_term_owes_only_what_the_old_system_left(face):
    sell(75_000)
    lease = make_lease(
        [face], FIRST, annual_rent=12_000, share=20, rule="greater", paid_through=date(2026, 9, 30)
    )
    assert run_rent(date(2026, 9, 30)) == []
    assert run_rent(date(2026, 11, 30))[0].total == Decimal("2005.48")  # 61 days, and no true-up yet
    assert run_rent(LAST)[0].total == Decimal("1019.18") + 3000
    assert balance(Account.PAYABLE, party=lease.landlord, through=LAST) == -Decimal("6024.66")
    assert (trial_balance(LAST)[Account.RENT], balance(Account.RECEIVABLE)) == (15_000, 0)


def test_contracts_imported_since_the_daily_posting_are_in_the_run(face):
    make_lease([face], FIRST, annual_rent=12_000, share=20, rule="greater")
    post_accrued()
    sell(75_000)
    assert run_rent(LAST)[0].total == 15_000


@pytest.mark.parametrize("before", ["", "2026-03-31"])
def test_days_on_a_statement_cannot_also_be_paid_elsewhere(face, before):
    table = "code,landlord,face,start,annual_rent,paid_through\nL1,Acme,A,2026-01-01,36500,"
    make_lease([face], FIRST, code="L1", annual_rent=36_500, paid_through=before or None)
    load("leases", table + before)
    run_rent(date(2026, 11, 30), paid_on=LAST)
    load("leases", table + before)
    with pytest.raises(BadRows, match="paid twice"):
        load("leases", table + "2026-11-30")
    assert run_rent(LAST)[0].total == 3100


def test_rent_rises_on_each_anniversary_and_a_short_last_year_pays_its_days(face):
    make_lease([face], date(2024, 3, 15), end=date(2026, 5, 26), annual_rent=10_000, yearly_rise=10)
    assert [line.amount for line in run_rent(LAST)[0].lines.all()] == [10_000, 11_000, 12_100 * 73 / 365]


def test_revenue_that_is_corrected_late_reaches_the_next_statement(face, clock):
    sell(10_000, last=date(2026, 3, 31))
    make_lease([face], FIRST, share=20)
    assert run_rent(date(2026, 10, 31))[0].total == 2000
    sell(8_000, last=date(2026, 3, 31))
    post_accrued()
    assert run_rent(date(2026, 11, 30)) == []  # paid 400 too much
    sell(5_000, date(2026, 12, 1), reference="C2")
    post_accrued()
    assert run_rent(LAST)[0].total == 600


def test_accruing_day_by_day_enters_what_accruing_at_once_does(face, clock):
    faces = [face, make_face(code="B"), make_face(code="C")]
    sell(9_999.99, date(2026, 11, 7))
    terms = {"annual_rent": 1000, "share": 33, "rule": "greater", "paid_through": date(2026, 12, 10)}
    make_lease(faces, date(2026, 1, 20), **terms)
    for day in (date(2027, 1, 2), date(2027, 1, 3), date(2027, 1, 19), date(2027, 1, 20), date(2027, 3, 4)):
        clock(day)
        post_accrued()
    entries = Entry.objects.count()
    LeaseAccrual.objects.all().delete()
    accrue_rent()
    assert Entry.objects.count() == entries
    assert balance(Account.RENT) == Decimal(exported("rent")[0]["rent"]) == Decimal("3420.55")


def test_a_lease_entered_by_mistake_leaves_nothing_behind(face):
    lease = make_lease([face], FIRST, annual_rent=100)
    accrue_rent()
    lease.delete()
    assert trial_balance() == {}


def test_a_statement_is_paid_once(face, owner_client):
    make_lease([face], FIRST, annual_rent=1200)
    accrue_rent()
    assert "December 2026" in owner_client.get("/admin/").text
    assert "$1,200.00" in owner_client.get("/admin/rent/").text
    owner_client.post("/admin/rent/", {"through": LAST})
    statement = RentStatement.objects.get()
    assert "Fixed rent" in owner_client.get(f"/admin/ooh_market/rentstatement/{statement.pk}/change/").text
    assert owner_client.get(f"/admin/rent/{statement.pk}.pdf").getvalue().startswith(b"%PDF")
    with pytest.raises(Refusal, match="still to come"):
        record_payment(statement, date(2072, 1, 1))
    record_payment(statement, LAST)
    with pytest.raises(Conflict):
        record_payment(statement, LAST)
    assert balance(Account.CASH) == -1200
    take_back_payment(statement)
    assert balance(Account.CASH) == 0


def test_the_api_takes_a_lease_and_runs_its_rent(face, owner, client):
    key = ApiKey(name="Rent", scopes=["sites:read", "sites:write"], created_by=owner).issue()

    def call(path, body=None):
        send = client.post if body else client.get
        options = {"content_type": "application/json"} if body else {}
        return send(f"/api/v1/{path}", body, headers={"authorization": f"Bearer {key}"}, **options).json()

    lease = {"code": "L", "landlord": "Acme", "face": "A", "start": "2026-01-01", "annual_rent": 365}
    assert call("leases/", lease | {"paid_through": "2026-11-30"})["new"] == 1
    [pk] = call("rent-statements/", {"through": "2026-12-31"})["statements"]
    assert call(f"rent-statements/{pk}/pay/", {"day": "2027-01-02"})["lines"][0]["amount"] == "31.00"
    assert call("leases/")["results"][0]["faces"] == ["A"]
    assert call("profit/?first=2026-01-01&last=2026-12-31")["results"][0]["profit"] == "-365.00"
