from importlib import import_module

from django.apps import apps
from django.urls import reverse

from billboards.creatives.models import Creative
from ooh_market.artwork.models import Artwork
from tests.factories import day, make_advertiser, make_contract, make_face

migration = import_module("ooh_market.migrations.0012_artwork_follows_industry")


def test_artwork_takes_an_industry_that_changed_before_the_upgrade(admin_client):
    def send(advertiser, code, category):
        creative = Creative.objects.create(code=code, owner=advertiser.owner_key, category=category)
        Artwork.objects.create(
            contract=make_contract(make_face(), day(1), day(7), advertiser), creative=creative
        )
        return creative

    def edit(record, **values):
        page = f"admin:{record._meta.app_label}_{record._meta.model_name}_change"
        assert admin_client.post(reverse(page, args=[record.pk]), values).status_code == 302

    moved, settled = make_advertiser(industry="Alcohol"), make_advertiser(industry="Food")
    send(moved, "stale", "Alcohol")
    edit(send(moved, "by staff", "Alcohol"), name="Cider", category="Cider")
    send(settled, "by file", "Wine")
    edit(moved, name=moved.name, industry="Coffee")
    Creative.objects.filter(code="stale").update(category="Alcohol")  # as 0.2.0 left it

    migration.follow_industries(apps, None)
    assert dict(Creative.objects.values_list("code", "category")) == {
        "stale": "Coffee",
        "by staff": "Cider",
        "by file": "Wine",
    }
