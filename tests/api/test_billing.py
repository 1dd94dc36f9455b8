"""Previews of changes, charges, and invoices by run and by hand."""

import pytest

from tests.factories import day, make_advertiser, make_contract, make_face
from waypost.core.models import Installation

pytestmark = pytest.mark.django_db


def post(api, address, **fields):
    return api.post(f"/api/v1/{address}/", fields)


def test_a_change_is_previewed_and_then_made_only_as_it_was_shown(api):
    terms = {"notice_days": 7, "cancellation_percent": 50, "tax_percent": 10}
    contract = make_contract(make_face(), day(0), day(27), price=2800, contract=terms)
    asked = {"contract": contract.pk, "change": "end_early", "last_day": day(4)}
    shown = post(api, "changes/preview", **asked).json()
    assert [part["amount"] for part in shown["parts"]] == ["-2300.00", "100.00"]
    assert (shown["total_before"], shown["tax"], shown["total"]) == ("3080.00", "-220.00", "660.00")
    assert (contract.lines.get().end, contract.charges.count()) == (day(27), 0)
    assert post(api, "changes/confirm", **asked, waive_fee=True, version=shown["version"]).status_code == 409
    made = post(api, "changes/confirm", **asked, version=shown["version"]).json()
    assert (made["lines"][0]["price"], made["charges"][0]["amount"]) == ("500.00", "100.00")
    assert "last_day" in post(api, "changes/preview", contract=contract.pk, change="extend").text


@pytest.mark.parametrize(("currency", "first", "status"), [("USD", "1000.00", 400), ("KWD", "1000.000", 200)])
def test_a_payers_instalments_and_charges_are_billed_in_the_currencys_places(api, currency, first, status):
    Installation(currency=currency).save()
    contract = make_contract(make_face(), day(-28), day(55), price=3000)
    address = f"contracts/{contract.pk}"
    assert post(api, f"{address}/set_billing", billing="advance").json()["cycle"] == "four_weeks"
    assert post(api, f"{address}/add_charge", kind="other", amount="5.125", day=day(60)).status_code == status
    wrong = post(api, f"{address}/add_charge", kind="installation", amount=70).json()["charges"][0]
    post(api, f"{address}/withdraw_charge", charge=wrong["id"])
    issued = post(api, "invoices/run", payer=contract.advertiser_id, through=day(0)).json()
    assert [each["total"] for each in issued] == [first, first]
    assert "token" not in issued[0]


def test_an_invoice_is_written_and_sent(api):
    lines = [
        {"description": "Design", "amount": 300, "tax_percent": 10},
        {"description": "Print", "amount": 90},
    ]
    written = post(api, "invoices/write", payer=make_advertiser().pk, subject="Artwork", lines=lines).json()
    assert (written["total"], written["contract"], written["tax_percent"]) == ("420.00", None, None)
    assert "no address" in post(api, f"invoices/{written['id']}/send").text
    assert post(api, f"invoices/{written['id']}/send", also_to="clerk@example.com").status_code == 200
