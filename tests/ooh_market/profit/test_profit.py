from datetime import date
from decimal import Decimal

import pytest

from ooh_market.contracts.go_live import set_go_live
from ooh_market.profit.bookings import count_bookings
from ooh_market.profit.report import GROUPINGS, FaceRows, Report, added_up
from tests.files.support import exported, load
from tests.support import run_queued_jobs
from waypost.ledger.accruing import post_accrued
from waypost.ledger.balances import balance, trial_balance
from waypost.ledger.models import PROFIT_COLUMNS, Account
from waypost.ledger.posting import Transfer, post

FIRST, LAST = date(2026, 1, 1), date(2026, 12, 31)


@pytest.fixture(autouse=True)
def business(clock):
    load(
        "faces",
        "code,area,latitude,longitude,weekly rate\nA,North,40,-80,1000\nB,North,40,-80,\nC,South,41,-80,",
    )
    load(
        "contracts",
        "reference,advertiser,face,start,end,price,agency,commission\n"
        "C0,Acme,A,2025-01-04,2025-01-31,3570,,\n"
        "C1,Acme,A,2026-01-04,2026-03-28,8400,Buyers,15\n"
        "C2,Acme,C,2027-01-03,2027-02-11,4000,,",
    )
    terms = "2026-01-01,3650,10,sum"
    load("leases", f"code,landlord,face,start,annual_rent,share,rule\nL,Land,A,{terms}\nL,Land,B,{terms}")
    load("costs", "face,date,amount\nC,2026-05-05,200")


def table(first, last):
    return {face: [*map(Decimal, rest)] for face, *rest in map(dict.values, exported("profit", first, last))}


def test_priced_history_counts_toward_profit_and_is_owed_by_nobody():
    assert table(FIRST, LAST) == {
        "A": [7140, 2539, 0, 4601],
        "B": [0, 1825, 0, -1825],
        "C": [0, 0, 200, -200],
    }
    assert not trial_balance().keys() & {Account.RECEIVABLE, Account.PAYABLE, Account.UNBILLED_REVENUE}


def test_any_days_can_be_asked_for():
    assert table(date(2026, 1, 4), date(2026, 3, 28))["A"] == [7140, 420 + 714, 0, 6006]
    assert table(date(2026, 2, 10), date(2026, 2, 19))["A"] == [850, 50 + 85, 0, 715]


def test_history_that_becomes_billable_is_not_counted_twice():
    post_accrued()
    set_go_live(date(2026, 2, 1))
    assert table(FIRST, LAST)["A"][0] == 7140
    assert balance(Account.UNBILLED_REVENUE) == 56 * 85


@pytest.mark.parametrize("grouping", GROUPINGS)
def test_the_totals_are_the_trial_balances(grouping, owner):
    post(owner, "A fee", LAST, [Transfer(Account.FEES, Account.CASH, Decimal(7))])
    post_accrued()
    books = trial_balance(LAST, since=FIRST)
    rows = Report(FIRST, LAST).rows(grouping)
    assert added_up(rows).money.profit == -sum(books.get(each, 0) for each in PROFIT_COLUMNS) == 2569
    assert len(rows) == {"face": 4, "site": 3, "area": 3, "month": 12}[grouping]


@pytest.mark.parametrize("area", ["", "North"])
@pytest.mark.parametrize("size", [1, 2, 3, 100])
def test_pages_of_faces_make_up_the_whole_report(owner, area, size):
    post(owner, "A fee", LAST, [Transfer(Account.FEES, Account.CASH, Decimal(7))])
    post_accrued()
    report = Report(FIRST, LAST, area)
    paged = FaceRows(report)
    pages = [paged[start : start + size] for start in range(0, len(paged), size)]
    assert [row for page in pages for row in page] == report.rows("face")


def test_imported_contracts_are_counted_without_waiting_for_the_hour():
    run_queued_jobs()
    assert added_up(Report(FIRST, LAST).rows("face")).sales.booked == pytest.approx(7140)


def test_occupancy_the_card_rate_and_last_year(owner_client):
    count_bookings()
    row = Report(FIRST, LAST).rows("face")[0]
    assert (row.occupancy, row.of_card, row.on_last_year) == pytest.approx((100 * 84 / 365, 70, 100))
    assert ">$1,100.00<" in owner_client.get("/admin/profit/?first=2027-02&last=2027-02").text
    today = owner_client.get("/admin/")
    assert {each.title: value for each, value in today.context["figures"]}[
        "Booked, still to run"
    ] == "$4,000.00"


@pytest.mark.parametrize("view", ["face", "site", "area"])
def test_each_row_leads_to_its_entries(owner_client, view):
    post_accrued()
    row, _, entries = owner_client.get(f"/admin/profit/?first=2026-01&last=2026-12&by={view}").context[
        "rows"
    ][0]
    sums = owner_client.get(entries).context["balances"]
    assert (
        sum(credit - debit for account, debit, credit in sums if account in PROFIT_COLUMNS)
        == row.money.profit
    )
