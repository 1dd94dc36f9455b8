import pytest

from tests.factories import day
from tests.ooh_market.collecting.helpers import bank, invoice

pytestmark = pytest.mark.django_db


def test_a_program_collects_and_reads_the_books(api):
    def post(path, status=200, **body):
        response = api.post(f"/api/v1/{path}/", body)
        assert response.status_code == status, response.data
        return response.data

    def get(path, **query):
        return api.get(f"/api/v1/{path}/", query).data

    first = invoice(3000)
    second, payer = invoice(1500, first.payer), first.payer_id
    parts = [{"invoice": first.pk, "amount": "3000"}]
    post("receipts", 422, payer=payer, amount="2000", day=day(0), invoices=parts)
    receipt = post("receipts", 201, payer=payer, amount="3500", day=day(0), invoices=parts)
    assert receipt["unapplied"] == "500.00"
    post(f"receipts/{receipt['id']}/allocate", invoices=[{"invoice": second.pk, "amount": "400"}])
    post("write-offs", 201, invoice=second.pk, amount="100", reason="Small")
    dispute = post("disputes", 201, invoice=second.pk, reason="Torn")
    assert post(f"disputes/{dispute['id']}/settle")["settled_on"]
    assert post(f"payers/{payer}/set_credit_limit", limit="9")["credit_limit"] == "9.00"
    bank("7,Interest,")
    [waiting] = get("receipts", payer__isnull=True)["results"]
    assert post(f"receipts/{waiting['id']}/set_aside")["is_set_aside"]

    [aged] = get("ageing")["results"]
    assert (aged["bands"][0], aged["unapplied"], aged["total"]) == ("1000.00", "-100.00", "900.00")
    assert get("statement-lines", payer=payer, first=day(0), last=day(0))[-1]["balance"] == "900.00"
    assert [each["amount"] for each in get("journal", account="cash")["results"]] == [
        "3500.00",
        "7.00",
        "-7.00",
    ]
    [month] = get("months", first=day(0), last=day(0))
    assert (month["debits"], month["is_closed"]) == (month["credits"], False)
    assert post("months/close", day=day(-40))["is_closed"]
    assert "needs your country" in str(get(f"e-invoices/{first.pk}"))
