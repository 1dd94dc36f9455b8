import re
from datetime import timedelta
from functools import partial
from pathlib import Path

import pytest
from django.conf import settings
from django.contrib import admin
from django.test import Client
from django.utils import timezone

from ooh_market.advertisers.models import Advertiser
from tests.factories import PASSWORD, make_advertiser, make_user
from tests.support import page_token, race
from waypost.api.models import ApiKey
from waypost.core.models import Submission

ADD = "/admin/ooh_market/advertiser/add/"
FINAL = "Withdraw|Remove|Discard|Revoke|Delete|Decline|Dismiss|Merge|Release|Stop sharing"
EASILY_REDONE = {"billboards/playout/timeline.html"}  # a pin


def names():
    return list(Advertiser.objects.values_list("name", flat=True))


def test_a_repeat_takes_effect_once_and_another_from_the_same_page_is_its_own(owner_client):
    page = page_token(owner_client, ADD)
    first, _, again = (owner_client.post(ADD, page | {"name": name}) for name in ("Ash", "Birch", "Ash"))
    assert names() == ["Ash", "Birch"]
    assert again.url == first.url
    assert "sent that already" in owner_client.get(again.url).text


def test_the_same_values_from_a_page_opened_anew_are_meant(owner_client):
    for _ in range(2):
        owner_client.post(ADD, page_token(owner_client, ADD) | {"name": "Ash"})
    assert names() == ["Ash", "Ash"]


def test_a_script_that_sends_the_cookies_token_means_every_post(owner):
    script = Client(enforce_csrf_checks=True)
    script.force_login(owner)
    script.get(ADD)
    for _ in range(2):
        script.post(ADD, {"csrfmiddlewaretoken": script.cookies["csrftoken"].value, "name": "Ash"})
    assert names() == ["Ash", "Ash"]


def test_a_record_can_be_changed_back_from_the_same_page(owner_client):
    address = f"/admin/ooh_market/advertiser/{make_advertiser().pk}/change/"
    page = page_token(owner_client, address)
    for name in ("Ash", "Birch", "Ash"):
        assert "sent that already" not in owner_client.post(address, page | {"name": name}, follow=True).text
        assert names() == [name]
    assert "sent that already" in owner_client.post(address, page | {"name": "Ash"}, follow=True).text


def test_a_submission_that_crashed_can_be_sent_again(owner_client, monkeypatch):
    form = page_token(owner_client, ADD) | {"name": "Ash"}
    with monkeypatch.context() as broken, pytest.raises(ZeroDivisionError):
        broken.setattr(Advertiser, "save", lambda *arguments, **named: 1 / 0)
        owner_client.post(ADD, form)
    owner_client.post(ADD, form)
    assert names() == ["Ash"]


def test_what_was_refused_can_be_sent_again_and_its_error_is_shown(owner_client):
    advertiser = make_advertiser(status="pending")
    address = f"/admin/advertisers/{advertiser.pk}/"
    form = page_token(owner_client, address) | {"step": "invite", "invite-email": "new@example.com"}
    assert "once it is approved" in owner_client.post(address, form, follow=True).text
    Advertiser.objects.update(status="approved")
    assert "on its way" in owner_client.post(address, form, follow=True).text


def test_a_sign_in_whose_answer_was_lost_works_again(db):
    user, browser = make_user(), Client()
    form = page_token(browser, "/accounts/login/") | {"login": user.email, "password": PASSWORD}
    Client().post("/accounts/login/", form)
    browser.post("/accounts/login/", form)
    assert browser.session["_auth_user_id"] == str(user.pk)


def test_reloading_a_new_keys_page_makes_no_second_key(owner_client):
    address = "/admin/project/apikey/add/"
    form = page_token(owner_client, address) | {"name": "Fleet", "scopes": "trips:read"}
    assert [owner_client.post(address, form).status_code for _ in range(2)] == [200, 302]
    assert ApiKey.objects.count() == 1


def test_a_repeat_of_one_that_never_finished_says_so(owner_client, monkeypatch):
    form = page_token(owner_client, ADD) | {"name": "Ash"}
    owner_client.post(ADD, form)
    Submission.objects.update(led_to="")
    monkeypatch.setattr("waypost.core.submissions.LONGEST_WAIT_SECONDS", 0.05)
    assert owner_client.post(ADD, form).status_code == 409
    assert names() == ["Ash"]


def test_old_submissions_are_dropped(owner_client):
    page = page_token(owner_client, ADD)
    owner_client.post(ADD, page | {"name": "Ash"})
    Submission.objects.update(sent_at=timezone.now() - timedelta(days=2))
    owner_client.post(ADD, page | {"name": "Birch"})
    assert Submission.objects.count() == 1


@pytest.mark.race
def test_twins_that_arrive_together_take_effect_once(transactional_db, owner):
    browsers = [Client() for _ in range(4)]
    for browser in browsers:
        browser.force_login(owner)
    form = page_token(browsers[0], ADD) | {"name": "Ash"}
    answers = race([partial(browser.post, ADD, form) for browser in browsers])
    assert [answer.status_code for answer in answers] == [302] * 4
    assert names() == ["Ash"]


def test_no_button_that_cannot_be_undone_acts_at_once():
    folder = Path(settings.TEMPLATES[0]["DIRS"][0])
    hasty = re.compile(rf"<button[^>]*danger[^>]*>[^<]*|<button[^>]*>\s*(?:{FINAL})\b")
    found = {
        name: buttons
        for path in folder.rglob("*.html")
        if path.name != "ask_first.html" and not (name := str(path.relative_to(folder))).startswith("allauth")
        if name not in EASILY_REDONE and (buttons := hasty.findall(path.read_text()))
    }
    assert found == {}


def test_no_lists_action_that_cannot_be_undone_acts_at_once(owner_client):
    request = owner_client.get("/admin/").wsgi_request
    pages = {
        f"{model.__name__}.{name}": action(record_admin, request, model._base_manager.none())
        for model, record_admin in admin.site._registry.items()
        for action, name, description in record_admin.get_actions(request).values()
        if name != "delete_selected" and re.match(FINAL, str(description))
    }
    assert len(pages) >= 5
    assert [name for name, page in pages.items() if page is None] == []


def test_a_lists_action_names_its_records_and_waits_for_a_yes(owner_client):
    chosen, other = make_advertiser(name="Ash"), make_advertiser(name="Birch")
    address = "/admin/ooh_market/advertiser/"
    question = owner_client.post(address, {"action": "decline", "_selected_action": chosen.pk}).text
    assert "<li>Ash</li>" in question and Advertiser.objects.filter(status="approved").count() == 2
    fields = dict(re.findall(r'<input type="hidden" name="(\w+)" value="([^"]*)"', question))
    owner_client.post(address, fields | {"confirmed": ""})
    assert Advertiser.objects.get(status="approved") == other
