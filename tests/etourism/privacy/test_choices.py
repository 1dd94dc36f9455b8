"""A visitor's choice holds on every page, and through every other step that they can take."""

import json
from datetime import timedelta
from importlib import import_module
from itertools import product

import pytest
from django.apps import apps
from django.db import connection
from django.urls import resolve
from django.utils import timezone

from etourism.bookings.models import Booking
from etourism.enquiries.requesting import cancel, confirm
from etourism.site.urls import urlpatterns
from etourism.visitors.models import Click, FailedSearch, ServedList, Visitor
from etourism.visitors.recording import record_arrival, record_request, set_dismissed, set_wish
from tests.etourism.traveller import Traveller
from tests.factories import PASSWORD, day, make_user
from tests.support import page_token, run_job
from waypost.api.models import ApiKey, RememberedAnswer
from waypost.core.models import Installation, Mail

pytestmark = pytest.mark.usefixtures("trips")
REQUEST = {"name": "Zebedee", "email": "zebedee@example.com", "party_size": 2, "message": "Quince allergy"}
SECRETS = "Zebedee", "zebedee@example.com", "Quince", "qqqqqq"

IN_THE_DOWNLOAD = {
    "accounts.User": "account",
    "account.EmailAddress": "account_details",
    "auditlog.LogEntry": "account_details",
    "mfa.Authenticator": "account_details",
    "core.Mail": "mail",
    "etourism.Visitor": "age",
    "etourism.Click": "actions",
    "etourism.ServedList": "lists_shown",
    "etourism.FailedSearch": "searches_that_found_nothing",
    "etourism.Booking": "requests",
    "etourism.TripRequest": "requests",
    "etourism.BookingPayment": "requests",
    "etourism.Review": "requests",
    "project.RememberedAnswer": "requests",
}
"""Every table that can hold a visitor's data, with the part of the download that gives it."""
IMPERSONAL = {
    "Keyed digests, which end with their period": "core.RateCounter core.Submission",
    "A signed user id, worth nothing without its account": "sessions.Session",
    "Unused: confirmation links are signed, not stored": "account.EmailConfirmation",
    "Amounts and Stripe's ids": "cards.CardPayment cards.CardRefund cards.CardSettings",
    "Totals": "etourism.DailyViews etourism.Checkpoint etourism.Rating",
    "The operator's": "etourism.Trip etourism.TripPhoto etourism.Extra etourism.Departure "
    "etourism.SiteSettings core.Installation admin.LogEntry auth.Permission auth.Group "
    "contenttypes.ContentType etourism.Synonym etourism.Translation",
}
OTHER_BUSINESS = "billboards", "ooh_market", "ledger", "jobs", "files", "project"


@pytest.fixture(autouse=True)
def _outbox(settings):
    settings.EMAIL_BACKEND = "waypost.core.mail.OutboxBackend"  # the test runner puts its own in


def database():
    with connection.cursor() as cursor:
        tables = connection.introspection.table_names(cursor)
        rows = {}
        for table in tables:
            cursor.execute(f'SELECT * FROM "{table}"')
            rows[table] = sorted(map(repr, cursor.fetchall()))
    return rows


def changed_since(before):
    now = database()
    return {table for table in now if now[table] != before[table]} - {"core_ratecounter"}


def tables_naming_them():
    return {table for table, rows in database().items() if any(secret in str(rows) for secret in SECRETS)}


def sign_in(traveller, user):
    assert traveller.post("/accounts/login/", {"login": user.email, "password": PASSWORD}).status_code == 302


def is_learned_from(traveller):
    before = Click.log.count()
    traveller.look_at("Sailing", 1)
    return Click.log.count() > before


def later(hours):
    """Move what is stored into the past."""
    for model, field in ((Visitor, "created_at"), (Visitor, "visit_ends_at"), (Booking, "closed_at")):
        for record in model.objects.exclude(**{field: None}):
            model.objects.filter(pk=record.pk).update(
                **{field: getattr(record, field) - timedelta(hours=hours)}
            )


def ask(traveller, trip, **fields):
    return traveller.post(trip.get_absolute_url(), REQUEST | fields).url


@pytest.mark.parametrize(("how", "has_account"), list(product(["off", "privacy control"], [False, True])))
def test_a_walk_through_the_whole_site_leaves_only_what_was_asked_for(traveller, trips, how, has_account):
    trip, seen = trips[0], set()
    if has_account:
        sign_in(traveller, make_user())
    [old_link, *_] = traveller.links()
    record_arrival(Visitor.objects.get(), trip, "screen:1:1")
    traveller.get(old_link)
    if how == "off":
        traveller.post("/you/consent/", {"consent": "off"})
    else:
        traveller.defaults["HTTP_SEC_GPC"] = "1"

    def visit(address, fields=None):
        seen.add(resolve(address.partition("?")[0]).route)
        sent = None if fields is None else fields | page_token(traveller, "/you/")
        response = traveller.get(address) if sent is None else traveller.post(address, sent)
        assert response.status_code in (200, 302), address
        return response

    before = database()
    lists = "/", "/?page=2", "/?q=diving", "/?q=qqqqqq", "/?category=Food&sort=price"
    pages = (
        f"/trips/{trip.pk}/",
        f"/trips/{trip.pk}/card.jpg",
        f"/trips/{trip.pk}/total.html",
        "/trips/banner.jpg",
        "/sitemap.xml",
        "/robots.txt",
    )
    for address in (*lists, *pages, old_link, *traveller.links()[:2], "/you/", "/you/data.json"):
        visit(address)
    visit("/you/preferences/", {"age": 44, "gender": "other"})
    assert changed_since(before) == set()

    learned = Visitor.objects.values("recently_seen", "source", "age", "gender").get()
    visit(f"/you/wishes/{trip.pk}/", {})
    visit(f"/you/not-interested/{trips[1].pk}/", {})
    assert changed_since(before) == {"etourism_visitor"}
    assert trips[1] not in traveller.trips("/?sort=price")
    visit(visit(trip.get_absolute_url(), REQUEST).url, {})
    of_a_request = {"etourism_booking", "core_mail", "core_submission", "auditlog_logentry"}
    assert changed_since(before) == {"etourism_visitor"} | of_a_request
    assert Booking.objects.values_list("source", "placement").get() == ("", "")
    assert Visitor.objects.values(*learned).get() == learned

    for address, fields in (("/you/reset/", {}), ("/you/consent/", {"consent": "off"}), ("/you/delete/", {})):
        visit(address, fields)
    assert not is_learned_from(traveller) and not Visitor.objects.exists()
    # A booking's own pages are covered by the tests of bookings, and a guide's pages know no visitor.
    patterns = {str(each.pattern) for each in urlpatterns}
    assert seen == {each for each in patterns if not each.startswith(("bookings/", "tickets/", "guide/"))}


def test_a_stranger_who_chooses_off_gets_no_record(traveller):
    before = database()
    traveller.post("/you/consent/", {"consent": "off"})
    assert not is_learned_from(traveller) and changed_since(before) == set()
    traveller.post("/you/consent/", {"consent": "agreed"})
    assert is_learned_from(traveller)


@pytest.mark.parametrize("steps", ["delete", "in", "in out", "in delete", "in delete in", "delete in out"])
def test_off_outlasts_deleting_and_signing_in_and_out(traveller, steps):
    traveller.post("/you/preferences/", {"age": 44, "gender": "other"})
    traveller.post("/you/consent/", {"consent": "off"})
    assert Visitor.objects.values_list("age", "gender").get() == (None, "")
    for step in steps.split():
        if step == "in":
            sign_in(
                traveller, Visitor.objects.create(key=step, user=make_user(), consent="agreed", age=30).user
            )
        else:
            traveller.post("/you/delete/" if step == "delete" else "/accounts/logout/")
        assert not is_learned_from(traveller)
        assert not Visitor.objects.exclude(consent="off", age=None).exists()


def test_an_account_that_stays_after_deleting_stays_off_on_its_other_devices(traveller, owner):
    phone = Traveller()
    for device in (traveller, phone):
        sign_in(device, owner)
    traveller.post("/you/consent/", {"consent": "off"})
    traveller.post("/you/delete/")
    assert not is_learned_from(phone)


def test_an_account_that_stays_after_deleting_is_still_forgotten_after_each_visit(traveller, owner):
    sign_in(traveller, owner)
    traveller.post("/you/consent/", {"consent": "visit"})
    traveller.post("/you/delete/")
    assert is_learned_from(traveller)
    later(13)
    traveller.get("/you/")
    assert not Click.log.exists()


def test_a_page_that_began_before_off_was_chosen_learns_nothing(traveller, trips):
    traveller.post("/you/consent/", {"consent": "agreed"})
    stale = Visitor.objects.get()
    traveller.post("/you/consent/", {"consent": "off"})
    record_arrival(stale, trips[0], "screen:1:1")
    record_request(stale, trips[0], "127.0.0.1")
    set_wish(stale, trips[0], wished=True, address="127.0.0.1", learn=True)
    set_dismissed(stale, trips[1], dismissed=True, learn=True)
    assert not Click.log.exists()
    assert Visitor.objects.values_list("source", "wishes").get() == ("", [trips[0].pk])


@pytest.mark.parametrize("choice", ["off", "visit"])
def test_a_stricter_guest_costs_an_account_nothing_that_it_asked_to_keep(traveller, trips, choice):
    user, phone = make_user(), Traveller()
    sign_in(traveller, user)
    traveller.post(f"/you/wishes/{trips[0].pk}/")
    traveller.post(f"/you/not-interested/{trips[1].pk}/")
    ask(traveller, trips[0])
    phone.post("/you/consent/", {"consent": choice})
    phone.post(f"/you/wishes/{trips[2].pk}/")
    sign_in(phone, user)
    later(13)
    phone.get("/you/")
    member = Visitor.objects.get()
    assert (member.wishes, member.dismissed) == ([trips[0].pk, trips[2].pk], [trips[1].pk])
    assert member.bookings.get().name == "Zebedee" and not Click.log.exists()


@pytest.mark.parametrize(("guest", "account"), list(product(["agreed", "visit", "off"], repeat=2)))
def test_the_stricter_choice_wins_at_sign_in(traveller, guest, account):
    member = Visitor.objects.create(key="member", user=make_user(), consent=account)
    traveller.post("/you/consent/", {"consent": guest})
    sign_in(traveller, member.user)
    assert Visitor.objects.get().consent == min(guest, account, key=["off", "visit", "agreed"].index)


@pytest.mark.parametrize("has_account", [False, True])
def test_this_visit_only_lasts_a_visit_from_when_it_is_chosen(traveller, trips, has_account):
    if has_account:
        sign_in(traveller, make_user())
    traveller.post("/you/consent/", {"consent": "agreed"})
    traveller.post(f"/you/wishes/{trips[0].pk}/")
    later(hours=100)
    traveller.post("/you/consent/", {"consent": "visit"})
    later(hours=11)
    run_job("keep_promises_to_forget")
    assert traveller.trips("/you/", "wishes") == [trips[0]] and is_learned_from(traveller)
    later(hours=2)
    run_job("keep_promises_to_forget")
    assert not Click.log.exists() and not ServedList.objects.exists()
    assert list(Visitor.objects.values_list("wishes", flat=True)) == [[trips[0].pk]] * has_account


def test_every_table_that_could_hold_a_visitors_data_is_accounted_for():
    def points_at_visitors(model):
        targets = {field.related_model._meta.label for field in model._meta.fields if field.related_model}
        return targets & IN_THE_DOWNLOAD.keys() - {"accounts.User"}

    could = {
        model._meta.label
        for model in apps.get_models()
        if model._meta.app_label not in OTHER_BUSINESS or points_at_visitors(model)
    }
    assert could - IN_THE_DOWNLOAD.keys() == set(" ".join(IMPERSONAL.values()).split())


def test_the_download_gives_every_such_table_and_deleting_empties_it(traveller, trips, owner):
    Installation(contact_email="office@example.com").save()
    traveller.post("/accounts/signup/", {"email": REQUEST["email"], "password1": PASSWORD})
    traveller.post("/you/preferences/", {"age": 44})
    traveller.look_at("Diving", 1)
    traveller.get("/?q=qqqqqq")
    ask(traveller, trips[0])
    key = ApiKey(name="Office", scopes=["trips:write"], created_by=owner).issue()
    Traveller(authorization=f"Bearer {key}", **{"idempotency-key": "1"}).post(
        f"/api/v1/requests/{Booking.objects.get().pk}/decline/", {}, content_type="application/json"
    )
    assert "Zebedee" in str(RememberedAnswer.objects.get().body)

    download = traveller.get("/you/data.json").json()
    assert all(download[part] for part in IN_THE_DOWNLOAD.values())
    assert all(secret in json.dumps(download) for secret in SECRETS)
    assert len(download["mail"]) + len(download["account_mail"]) == Mail.objects.count()
    assert {each["recipient"] for each in download["mail"]} == {REQUEST["email"], "office@example.com"}
    assert len(download["account_mail"]) == 1
    assert "/accounts/confirm-email/" not in json.dumps(download)
    assert tables_naming_them() <= {apps.get_model(label)._meta.db_table for label in IN_THE_DOWNLOAD}

    traveller.post("/you/delete/")
    assert tables_naming_them() == set()
    assert not any(each.exists() for each in (Visitor.objects, Click.log, ServedList.objects, Mail.objects))


def test_an_account_under_anothers_address_gets_none_of_their_mail(traveller, trips):
    traveller.post("/accounts/signup/", {"email": REQUEST["email"], "password1": PASSWORD})
    link = ask(Traveller(), trips[0])
    download = traveller.get("/you/data.json").text
    assert link not in download and str(trips[0]) not in download
    traveller.post("/you/delete/")
    assert Mail.objects.linking_to(link).exists()


@pytest.mark.parametrize("ending", ["cancelled", "taken"])
def test_a_deleted_travellers_request_is_erased_when_it_ends(traveller, trips, ending):
    Installation(contact_email="office@example.com").save()
    ask(traveller, trips[0], other_date=day(9))
    traveller.post("/you/delete/")
    request = Booking.objects.get()
    confirm(request)
    run_job("keep_promises_to_forget")
    assert Booking.objects.get().name == "Zebedee"
    if ending == "cancelled":
        cancel(request, "Sorry.")
        assert Booking.objects.values_list("name", "email", "message", "reply").get() == ("",) * 4
        run_job("keep_promises_to_forget")
        assert "Sorry." in Mail.objects.to(REQUEST["email"]).get().body
    else:
        Booking.objects.update(date=timezone.now().date() - timedelta(days=2))
    later(hours=25)
    run_job("keep_promises_to_forget")
    assert tables_naming_them() == set()


def test_staff_see_failed_searches_as_totals_that_lose_a_deleted_visitors(traveller, owner_client):
    for each in (traveller, traveller, Traveller()):
        each.get("/?q=qqqqqq")
    assert "qqqqqq · 3" in owner_client.get("/admin/trips/traffic/").text
    assert owner_client.get("/admin/etourism/failedsearch/").context["cl"].result_count == 1
    traveller.post("/you/delete/")
    assert FailedSearch.objects.get().count == 1


def test_an_upgrade_applies_the_choices_that_were_stored():
    off = Visitor.objects.create(key="off", consent="off", age=44, gender="other")
    guest = Visitor.objects.create(key="guest", consent="visit")
    member = Visitor.objects.create(key="member", consent="visit", user=make_user(), age=30)
    import_module("etourism.migrations.0005_apply_stored_choices").apply_choices(apps, None)
    for visitor in (off, guest, member):
        visitor.refresh_from_db()
    assert (off.age, off.gender, member.consent, member.age) == (None, "", "", 30)
    assert guest.visit_ends_at == guest.created_at + timedelta(hours=12)
