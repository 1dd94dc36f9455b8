import pytest
from aiosmtpd.controller import Controller

from tests.factories import PASSWORD, day, make_contract, make_face, make_user
from tests.ooh_market.shopping import link_mailed_to
from tests.processes import free_port
from tests.support import run_job, run_queued_jobs
from waypost.accounts.models import User
from waypost.console import first_run
from waypost.core.models import Installation, Mail

pytestmark = pytest.mark.django_db

SETTINGS = {
    "legal_name": "Plakat GmbH",
    "has_media": "on",
    "has_trips": "on",
    "timezone": "Europe/Berlin",
    "locale": "de_DE",
    "currency": "eur",
    "tax_percent": "19",
    "contact_email": "office@example.com",
    "smtp_port": 587,
    "hold_days": 7,
    "payment_days": 30,
}


def test_the_first_run_link_makes_one_owner(client):
    assert client.get("/setup/guess/").status_code == 404
    account = {"email": "Owner@example.com", "password": PASSWORD}
    assert client.post(first_run.path(), account | {"password": "1234"}).status_code == 200
    assert client.post(first_run.path(), account).url == "/admin/settings/"
    assert client.post(first_run.path(), account | {"email": "late@example.com"}).status_code == 404
    assert list(User.objects.values_list("email", "role")) == [("owner@example.com", "owner")]


def test_mail_that_cannot_be_sent_is_kept_with_its_cause_and_sent_later(owner, owner_client):
    port, received = free_port(), []

    class Inbox:
        async def handle_DATA(self, server, session, envelope):
            received.append(envelope.rcpt_tos)
            return "250 OK"

    owner_client.post(
        "/admin/settings/", SETTINGS | {"smtp_host": "127.0.0.1", "smtp_port": port, "test_mail": ""}
    )
    run_queued_jobs()
    assert "refused" in owner_client.get("/admin/core/mail/").text

    server = Controller(Inbox(), hostname="127.0.0.1", port=port)
    server.start()
    Mail.objects.update(retry_at=None)
    run_job("deliver_mail")
    run_job("deliver_mail", at_once=True)
    server.stop()
    assert received == [[owner.email]]


def test_a_change_of_settings_names_who_made_it_and_never_the_password(owner, owner_client):
    owner_client.post("/admin/settings/", SETTINGS | {"smtp_password": "first secret"})
    owner_client.post("/admin/settings/", SETTINGS | {"tax_percent": "7"})
    assert Installation.current().smtp_password == "first secret"
    changes = owner_client.get("/admin/auditlog/logentry/").text
    assert "19.000 → 7" in changes
    assert owner.email in changes
    assert "first secret" not in changes + owner_client.get("/admin/settings/").text


def test_set_up_offers_locales_and_currencies_by_name_and_guesses_no_zone(owner_client):
    page = owner_client.get("/admin/settings/").text
    assert '<option value="" selected>Choose…</option>' in page
    assert '<option value="de_AT">German (Austria)</option>' in page
    assert '<option value="USD" selected>USD, US Dollar</option>' in page
    assert 'value="DEM"' not in page
    Installation(locale="eo", currency="DEM").save()
    page = owner_client.get("/admin/settings/").text
    assert '<option value="eo" selected>' in page
    assert '<option value="DEM" selected>' in page


def test_the_currency_cannot_change_under_priced_contracts(owner_client):
    owner_client.post("/admin/settings/", SETTINGS)
    make_contract(make_face(), day(1), day(7), price=100)
    assert "priced in EUR" in owner_client.post("/admin/settings/", SETTINGS | {"currency": "USD"}).text


def test_a_side_that_is_off_has_no_pages_or_menus(owner_client):
    Installation(has_trips=False).save()
    assert owner_client.get("/").url == "/advertise/"
    assert owner_client.get("/admin/etourism/trip/").status_code == 404
    assert "/admin/etourism/" not in owner_client.get("/admin/pages/").text
    Installation(has_media=False).save()
    assert {owner_client.get(path).status_code for path in ("/advertise/", "/admin/billboards/face/")} == {
        404
    }
    assert "/admin/billboards/" not in owner_client.get("/admin/pages/").text


def test_a_page_that_needs_both_sides_leaves_the_menu_with_either(owner_client):
    assert "/admin/promotions/" in owner_client.get("/admin/pages/").text
    Installation(has_media=False).save()
    assert owner_client.get("/admin/promotions/").status_code == 404
    assert "/admin/promotions/" not in owner_client.get("/admin/pages/").text


def test_a_side_that_is_off_has_no_files_to_import_or_export(owner_client):
    Installation(has_media=False).save()
    forms = owner_client.get("/admin/files/").context
    assert forms["upload_form"].kinds == ["clicks", "departures", "translations", "trips"]
    assert [name for name, _ in forms["export_form"].fields["table"].choices] == [
        "",
        "clicks",
        "departures",
        "journal",
        "monthly_journal",
        "quickbooks_journal",
        "translations",
        "trips",
        "xero_journal",
    ]


def test_the_last_owner_cannot_be_demoted(owner, owner_client):
    address, demotion = f"/admin/accounts/user/{owner.pk}/change/", {"role": "sales", "is_active": "on"}
    assert "must stay an owner" in owner_client.post(address, demotion).text
    make_user(role="owner")
    assert owner_client.post(address, demotion).status_code == 302


def test_a_new_colleague_is_mailed_a_link_to_choose_a_password(owner_client):
    from django.core import mail

    owner_client.post(
        "/admin/accounts/user/add/", {"email": "new@example.com", "role": "sales", "is_active": "on"}
    )
    assert "/accounts/password/reset/key/" in mail.outbox[0].body


def test_guessing_passwords_is_cut_off(client, owner):
    assert client.get("/admin/login/").url.startswith("/accounts/login/")
    for _ in range(6):
        client.post("/accounts/login/", {"login": owner.email, "password": "wrong"})
    assert (
        "Too many failed"
        in client.post("/accounts/login/", {"login": owner.email, "password": PASSWORD}).text
    )


def test_a_role_goes_only_to_someone_who_has_shown_that_the_address_is_theirs(client, owner_client, settings):
    settings.EMAIL_BACKEND = "waypost.core.mail.OutboxBackend"
    client.post("/accounts/signup/", {"email": "finance@example.com", "password1": PASSWORD})
    stranger = User.objects.get(email="finance@example.com")
    address, promotion = f"/admin/accounts/user/{stranger.pk}/change/", {"role": "owner", "is_active": "on"}
    assert "Nobody has confirmed" in owner_client.post(address, promotion).text
    assert client.get("/admin/settings/").status_code != 200

    client.post(link_mailed_to(stranger.email))
    owner_client.post(address, promotion)
    assert client.get("/admin/settings/").status_code == 200
