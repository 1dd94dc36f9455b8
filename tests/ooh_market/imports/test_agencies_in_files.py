from decimal import Decimal

import pytest

from ooh_market.advertisers.models import Advertiser, Rep
from ooh_market.advertisers.review import merge
from ooh_market.contracts import parties
from ooh_market.contracts.models import Contract
from tests.factories import day, make_advertiser, make_face
from tests.files.support import load
from waypost.files.exporting import export_table
from waypost.files.report import OpenQuestions
from waypost.files.writing import csv_chunks

pytestmark = pytest.mark.django_db


@pytest.fixture(autouse=True)
def _faces():
    make_face(code="A"), make_face(code="B")


def file(*rows):
    head = "Ref,Client,Face,Start,End,Price,Agency,Commission %,PO Number,Sales Rep\n"
    return head + "\n".join(
        f"C{n},Cafe {n},{face},{day(5)},{day(32)},1000,{rest}"
        for n, (face, rest) in enumerate(zip("AB", rows, strict=False))
    )


@pytest.mark.parametrize("commission", ["15", "15%", "0.15", '"15,00 %"'])
def test_a_file_names_agencies_and_reps(commission):
    load("contracts", file(f"Northside,{commission},PO-7,East desk", "Direct,,,EAST DESK"))
    bought, direct = Contract.objects.order_by("reference")
    assert (bought.payer.name, bought.commission_percent, bought.po) == ("Northside", 15, "PO-7")
    assert (bought.agency.is_agency, bought.advertiser.agency) == (True, bought.agency)
    assert (direct.agency, direct.commission_percent, direct.rep) == (None, 0, Rep.objects.get())
    assert load("contracts", "".join(csv_chunks(*export_table("contracts")))).unchanged == 2


def test_a_known_agency_has_its_usual_terms():
    make_advertiser(name="Northside", is_agency=True, commission_percent=Decimal("12.5"), payment_days=90)
    load("contracts", file("NORTHSIDE,,,"))
    contract = Contract.objects.get()
    assert (contract.commission_percent, contract.days_to_pay, Advertiser.objects.count()) == (12.5, 90, 2)


def test_the_same_file_leaves_what_staff_changed_and_a_changed_one_asks():
    load("contracts", file("Northside,15,PO-7,"))
    parties.set_references(Contract.objects.get(), "PO-8", None)
    assert load("contracts", file("northside,15,PO-7,")).unchanged == 1
    with pytest.raises(OpenQuestions, match="po is PO-9 in the file, but PO-8 here"):
        load("contracts", file("Northside,15,PO-9,"))
    load("contracts", file("Southside,15,PO-7,"))
    assert Contract.objects.values_list("agency__name", "commission_percent", "po").get() == (
        "Southside",
        15,
        "PO-8",
    )


def test_commission_without_an_agency_is_asked_about():
    with pytest.raises(OpenQuestions, match="a commission, but no agency"):
        load("contracts", file(",5,,"))
    load("contracts", file(",5,,"), answers={"commission": "none"})
    assert Contract.objects.get().commission_percent == 0


def test_files_may_go_on_using_a_name_that_was_merged_or_changed():
    old_file, artwork = file("Northside,15,PO-7,"), "code,advertiser\nad,{}\n"
    load("contracts", old_file)
    client, agency = (getattr(Contract.objects.get(), name) for name in ("advertiser", "agency"))
    load("creatives", artwork.format(client.name))
    kept = make_advertiser(name="Holdings", signed_up=True)
    merge(client, kept)
    agency.name = "Northside Group"
    agency.save()
    assert load("contracts", old_file).new == 0
    assert load("creatives", artwork.format(client.name)).unchanged == 1
    load("opening_balances", f"payer,balance,number,date\n{client.name},5,A1,2026-01-01\n")
    assert Advertiser.objects.count() == 2 and kept.invoices.count() == 1
    assert Contract.objects.values_list("advertiser", "agency").get() == (kept.pk, agency.pk)
