import re
from html import unescape

import pytest
from django.test import Client

from billboards.switching.models import Network
from ooh_market.programmatic.models import Buyer
from tests.factories import day, make_advertiser, make_contract, make_screen, make_user
from waypost.accounts.roles import Role
from waypost.console.navigation import OPTIONAL, readable_tabs
from waypost.core.console import Entry


def links(html, start, end):
    """Each link's text, and whether it is marked as current, in one part of a page."""
    part = html.partition(start)[2].partition(end)[0]
    found = re.findall(r"<a ([^>]*)>(?:<span.*?</span>)?(.*?)</a>", part)
    return {unescape(text): "aria-current" in attributes for attributes, text in found}


def sidebar(response):
    return links(response.text, 'id="nav-sidebar-apps"', "</div>")


def highlighted(response):
    tabs = links(response.text, 'class="entry-tabs"', "</nav>")
    return [text for part in (sidebar(response), tabs) for text, is_current in part.items() if is_current]


def client_of(role):
    client = Client()
    client.force_login(make_user(role=role))
    return client


def set_up_every_part():
    Network.objects.create(name="Centre")
    Buyer.objects.create(name="Bidder", payer=make_advertiser(), floor=1)


@pytest.mark.parametrize("role", Role.values)
def test_the_menu_is_short_with_every_part_set_up_and_the_index_has_the_rest(db, role):
    set_up_every_part()
    index = client_of(role).get("/admin/pages/")
    assert "is not set up" not in index.text
    assert 5 < len(sidebar(index)) <= (30 if role == Role.OWNER else 12)
    assert 'href="/admin/trial-balance/"' in index.text
    assert ('href="/admin/settings/"' in index.text) == (role == Role.OWNER)


def test_an_owner_has_every_entry_but_a_part_that_is_not_set_up(owner_client):
    index = owner_client.get("/admin/pages/")
    assert list(sidebar(index))[2:] == [entry.label for entry in Entry if entry not in OPTIONAL]
    assert 'href="/admin/billboards/network/">Set up roadside' in index.text
    Network.objects.create(name="Centre")
    assert "Roadside" in sidebar(owner_client.get("/admin/pages/"))


def test_every_tab_opens_and_is_marked_as_current(owner_client):
    set_up_every_part()
    for entry, tabs in readable_tabs(owner_client.get("/admin/pages/").wsgi_request).items():
        for tab in tabs:
            expected = [entry.label, tab.title] if len(tabs) > 1 else [entry.label]
            assert highlighted(owner_client.get(tab.address, follow=True)) == expected


def test_a_detail_keeps_its_entry_and_tab(owner_client):
    screen = make_screen(rate=300)
    contract = make_contract(screen, day(-3), day(20), slots=1)
    expected = {
        "": ["Today"],
        f"deals/{contract.pk}/": ["Contracts", "Plans and contracts"],
        f"delivery/{contract.pk}/": ["Delivery", "Pacing"],
        f"artwork/contract/{contract.pk}/": ["Artwork", "Artwork"],
        f"advertisers/{contract.advertiser_id}/": ["Advertisers", "Advertisers and agencies"],
        f"schedules/{screen.pk}/": ["Screens", "Schedules"],
        f"players/{screen.pk}/": ["Screens", "Screen health"],
        f"audience/forecasts/{screen.pk}/": ["Audience", "Forecasts"],
        f"billboards/face/{screen.pk}/history/": ["Faces", "Faces"],
        "billboards/play/": ["Delivery", "Plays"],
        "roadside/networks/new/": ["All pages", "Networks"],
    }
    assert {path: highlighted(owner_client.get(f"/admin/{path}")) for path in expected} == expected


def test_search_finds_the_pages_that_a_role_may_read(db):
    client = client_of(Role.TRIPS)
    assert "Books › Trial balance" in client.get("/admin/find/", {"q": "trial"}).text
    assert "Nothing found" in client.get("/admin/find/", {"q": "api keys"}).text
