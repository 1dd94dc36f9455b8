import pytest
from django import forms
from django.contrib import admin
from django.test import Client

from tests.factories import make_face, make_user
from waypost.core.settings_admin import SettingsAdmin

FACES = "/admin/billboards/face/"


def test_every_list_in_the_menu_says_what_it_is_for(owner_client):
    owner_client.get(FACES)  # the lists are registered with the addresses
    lists = {model._meta.label: each for model, each in admin.site._registry.items()}
    in_menu = {label for label, each in lists.items() if each.menu and not isinstance(each, SettingsAdmin)}
    assert {label for label in in_menu if not lists[label].introduction} <= {"accounts.User"}


@pytest.mark.parametrize(("role", "may_fill"), [("traffic", True), ("read_only", False)])
def test_an_empty_list_offers_the_ways_to_fill_it_that_the_role_has(db, role, may_fill):
    client = Client()
    client.force_login(make_user(role=role))
    text = client.get("/admin/billboards/place/").text
    assert "other places to stop" in text
    assert ("Add place" in text, "Import places" in text) == (may_fill, may_fill)


def test_a_search_that_finds_nothing_is_not_called_an_empty_list(owner_client):
    make_face()
    text = owner_client.get(FACES, {"q": "nowhere"}).text
    assert "Nothing matches" in text
    assert "Nothing here yet" not in text


def test_a_list_is_headed_as_the_menu_names_it(owner_client):
    assert "<h1>Plans and contracts</h1>" in owner_client.get("/admin/ooh_market/contract/").text


def test_no_form_asks_for_json(owner_client):
    request = owner_client.get(FACES).wsgi_request
    for record_admin in admin.site._registry.values():
        if record_admin.has_change_permission(request):
            fields = record_admin.get_form(request).base_fields
            assert not any(isinstance(each, forms.JSONField) for each in fields.values()), record_admin
