import pytest
from django.contrib import admin
from django.test import RequestFactory

from billboards.inventory.models import Face
from ooh_market.contracts.models import Contract
from tests.factories import day, make_advertiser, make_contract, make_face, make_screen
from waypost.core.searching import search

pytestmark = pytest.mark.django_db
FIELDS = ["reference", "advertiser__name", "lines__face__code"]


def test_each_word_may_be_in_any_field_and_a_record_is_found_once():
    wanted = make_contract(make_face(code="PIER-1"), day(1), day(7), make_advertiser(name="Blue Heron Books"))
    wanted.lines.create(face=make_face(code="PIER-2"), start=day(1), end=day(7))
    make_contract(make_face(code="HILL-1"), day(1), day(7), make_advertiser(name="Heron Blue"))

    def found(text):
        return list(search(Contract.objects.all(), FIELDS, text))

    assert found("pier") == found("heron PIER-2") == found('"blue heron"') == [wanted]
    assert len(found("blue heron")) == 2
    assert found("%") == found("pier hill") == []


def test_every_lists_search_fields_can_be_searched(owner_client):
    owner_client.get("/admin/")
    searchable = [each for each in admin.site._registry.values() if each.search_fields]
    assert len(searchable) > 20
    for each in searchable:
        found, _ = each.get_search_results(RequestFactory().get("/"), each.model._base_manager.all(), "qzx\0")
        assert not found.exists()


def test_a_picker_offers_what_matches_and_its_page_holds_only_what_is_chosen(owner_client):
    screen, other = make_screen(name="Ferry Building"), make_screen(name="Twin Peaks")
    make_face(name="Ferry Terminal")
    offered = owner_client.get("/admin/pick/screens/", {"term": "ferry"}).json()
    assert offered == {"results": [{"id": screen.pk, "text": str(screen)}]}

    refused = owner_client.post("/admin/maintenance/", {"face": screen.pk})
    assert str(screen) in refused.text and str(other) not in refused.text


@pytest.mark.parametrize("face", ["none", "9" * 40, "\0", str(2**31)])
def test_a_picker_names_a_choice_that_does_not_exist(owner_client, face):
    assert not Face.objects.exists()
    assert "face" in owner_client.post("/admin/maintenance/", {"face": face}).context["form"].errors


def test_every_kind_of_search_ignores_the_case_of_any_letter(owner_client):
    school = make_face(name="École (Nord)", area="Ürümqi")
    make_face(name="Ecole Sud", area="Ürümqi East")
    assert list(search(Face.objects.all(), ["name"], "école")) == [school]
    assert list(Face.objects.matching("éCOLE (n")) == [school]
    assert list(Face.objects.filter(area__iexact="üRÜMQI")) == [school]
    assert not Face.objects.matching("é.ole").exists()
    for address in ("/admin/find/", "/admin/billboards/face/"):
        assert "École (Nord)" in owner_client.get(address, {"q": "école"}).text
