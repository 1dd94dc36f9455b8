import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from billboards.occupancy.models import Claim, Flight
from ooh_market.advertisers.models import Advertiser
from ooh_market.contracts.models import Contract, ContractLine
from tests.factories import day, make_advertiser, make_contract, make_face, make_screen
from tests.files.support import counts, exported, exported_text, load
from waypost.files.report import BadRows


@pytest.fixture(autouse=True)
def faces(db):
    return make_face(code="A", lead_days=30, minimum_days=60, rate_period="month"), make_screen(code="S")


def contracts(*rows, extra="", **options):
    lines = [",".join(str(day(cell) if isinstance(cell, int) else cell) for cell in row) for row in rows]
    options.setdefault("answers", {"share": "whole"})
    return load("contracts", "\n".join([f"reference,advertiser,face,start,end{extra}", *lines]), **options)


def test_rows_with_one_reference_are_one_contract_whatever_the_rules_of_selling():
    contracts(("C1", "Acme", "A", 1, 2, "Retail"), ("c1", "ACME ", "s", 1, 2, "Food"), extra=",industry")
    assert [line.slots for line in Contract.objects.get().lines.all()] == [1, 6]
    assert Advertiser.objects.values_list("name", "industry").get() == ("Acme", "Retail")
    assert Claim.objects.count() == 14
    assert counts(load("contracts", exported_text("contracts"))) == (0, 0, 2, 0)


def test_a_clash_names_the_other_contract(faces):
    sold = make_contract(faces[0], day(1), day(9))
    rows = ("C1", "Acme", "S", 1, 2), ("C1", "Acme", "A", 9, 12), ("C2", "Acme", "A", 20, 21)
    with pytest.raises(BadRows, match=rf"row 3 \(“A”\): A is taken on {day(9)} by {sold.reference}"):
        contracts(*rows)
    assert counts(contracts(*rows, skip_bad_rows=True)) == (1, 0, 0, 2)
    assert {each.reference for each in Contract.objects.all()} == {sold.reference, "C2"}


def test_rows_of_one_file_clash_unless_they_are_history():
    with pytest.raises(BadRows, match="by C1"):
        contracts(("C1", "Acme", "A", 1, 5), ("C2", "Bolt", "A", 5, 6))
    assert contracts(("C1", "Acme", "A", -9, -5), ("C2", "Bolt", "A", -9, -5)).new == 2


@pytest.mark.parametrize("end", ["", "TFN", "open"])
def test_an_open_end_is_priced_by_the_period(end):
    contracts(("C1", "Acme", "A", -40, end, "900"), extra=",price")
    assert ContractLine.objects.values_list("end", "price", "price_period").get() == (None, 900, "month")
    contracts(("C1", "Acme", "A", -40, 20))
    assert ContractLine.objects.values_list("price", "price_period").get() == (900, "month")
    assert counts(load("contracts", exported_text("contracts"))) == (0, 0, 1, 0)


def test_corrections_move_and_free_the_claims():
    contracts(("C1", "Acme", "A", 1, 9, "500"), ("C1", "Acme", "S", 1, 1, ""), extra=",price")
    assert counts(contracts(("C1", "Acme", "A", 3, 4))) == (0, 1, 0, 0)
    assert (Claim.objects.count(), exported("contracts")[0]["price"]) == (8, "500.00")
    contracts(("C1", "Acme", "A", 3, 4, "Canceled"), extra=",status")
    assert not Claim.objects.exists()


def test_cancelling_a_running_contract_leaves_the_days_that_ran_owed():
    contracts(("C1", "Acme", "A", -5, 9, "booked"), extra=",status")
    with pytest.raises(BadRows, match="cannot go back on hold"):
        contracts(("C1", "Acme", "A", -5, 9, "hold"), extra=",status")
    reports = [contracts(("C1", "Acme", "A", -5, 9, "cancelled"), extra=",status") for _ in range(2)]
    assert [report.changed for report in reports] == [1, 0]
    assert ContractLine.objects.values_list("end", "contract__status").get() == (day(-1), "cancelled")


def test_a_file_without_references_is_found_again():
    text = f"client,panel,from,to,status\nAcme,A,{day(1)},{day(2)},hold\n"
    load("contracts", text)
    expiry = Contract.objects.get(status="hold").hold_expires_at
    assert counts(load("contracts", text)) == (0, 0, 1, 0)
    assert expiry and Contract.objects.get().hold_expires_at == expiry
    Contract.objects.update(status="expired")
    assert counts(load("contracts", text)) == (0, 0, 1, 0)


def test_a_name_that_someone_signed_up_with_is_never_matched(faces):
    stranger = make_advertiser(name="Acme", signed_up=True)
    make_contract(faces[1], day(1), day(2), stranger)
    assert counts(load("contracts", exported_text("contracts"))) == (0, 0, 1, 0)
    assert Advertiser.objects.count() == 1
    contracts(("C1", "Acme", "A", 1, 2))
    assert Contract.objects.get(reference="C1").advertiser != stranger


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        (("C1", "Bolt", "A", 5, 6, ""), "is a contract of Acme"),
        (("C2", "Acme", "A", 6, 5, ""), "before the first"),
        (("C2", "Acme", "A", 5, "n/a", ""), "TFN"),
        (("C2", "Acme", "S", 5, 6, "7"), "S has only 6"),
    ],
)
def test_unsound_rows(row, cause):
    contracts(("C1", "Acme", "A", 1, 2))
    with pytest.raises(BadRows, match=cause):
        contracts(row, extra=",slots")


@pytest.mark.parametrize("new_end", [9, 12])
def test_an_industry_that_arrives_later_reaches_what_was_already_sold(new_end):
    contracts(("C1", "Brewery", "S", 1, 9), ("C2", "Brewery", "A", 1, 9))
    contracts(("C1", "Brewery", "S", 1, new_end, "Alcohol"), extra=",industry")
    assert list(Flight.objects.values_list("category", flat=True)) == ["Alcohol", "Alcohol"]


def test_a_file_that_changes_nothing_reads_no_more_as_it_grows():
    def queries(count):
        rows = [(f"C{number}", "Acme", "A", -2 * number, -2 * number) for number in range(1, count)]
        contracts(*rows)
        with CaptureQueriesContext(connection) as seen:
            assert contracts(*rows).unchanged == len(rows)
        assert not any("billboards_flight" in query["sql"] for query in seen)
        return sum("core_installation" not in query["sql"] for query in seen)

    assert queries(3) == queries(9)
