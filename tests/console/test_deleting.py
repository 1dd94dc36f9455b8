import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from billboards.inventory.models import Face
from billboards.rules.models import FrequencyCap
from ooh_market.advertisers.models import Advertiser, Rep
from ooh_market.contracts.models import Contract
from tests.factories import make_face

pytestmark = pytest.mark.django_db


def test_a_few_of_the_records_in_the_way_are_named_however_many_there_are(owner_client):
    rep, buyer = Rep.objects.create(name="Desk"), Advertiser.objects.create(name="<b>Acme</b>")
    address, queries = f"/admin/ooh_market/rep/{rep.pk}/delete/", []
    owner_client.get(address)
    for numbers in (range(12), range(12, 60)):
        Contract.objects.bulk_create(Contract(reference=f"C{n}", advertiser=buyer, rep=rep) for n in numbers)
        with CaptureQueriesContext(connection) as asked:
            page = owner_client.post(address, {"post": "yes"})
        queries.append(len(asked))
    assert len(page.context["protected"]) == 11
    assert "Contracts: 50 more" in page.text and "<b>Acme" not in page.text
    assert queries[1] <= queries[0]
    assert Rep.objects.exists()


def test_what_goes_with_the_records_is_counted(owner_client):
    faces = [make_face(code=code) for code in "AB"]
    FrequencyCap.objects.bulk_create(FrequencyCap(face=face, plays_an_hour=9) for face in faces)
    chosen = {"action": "delete_selected", "_selected_action": [face.pk for face in faces]}
    page = owner_client.post("/admin/billboards/face/", chosen)
    assert dict(page.context["model_count"]) == {"faces": 2, "frequency caps": 2}
    owner_client.post("/admin/billboards/face/", chosen | {"post": "yes"})
    assert not Face.objects.exists()
