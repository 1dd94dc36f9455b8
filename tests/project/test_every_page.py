"""Every address, on the demo's data: who gets in, and what a list costs."""

import re
from collections import Counter

import pytest
from django.apps import apps
from django.contrib import admin
from django.core.management import call_command
from django.db import connection, transaction
from django.test import Client
from django.test.utils import CaptureQueriesContext
from django.utils import timezone

from billboards.delivery.models import Posting
from billboards.players.tokens import add_player
from ooh_market.advertisers.models import Invitation
from ooh_market.artwork.models import Artwork
from ooh_market.billing.models import Invoice
from ooh_market.contracts import plans
from ooh_market.orders import signing
from tests.billboards.delivery.helpers import picture
from tests.factories import day, make_advertiser, make_face, make_screen, make_user
from tests.project import access_table as table
from tests.project.addresses import api_areas, routes, rules
from waypost.api.base import router
from waypost.api.models import SCOPES, ApiKey
from waypost.core.models import Installation
from waypost.demo import build
from waypost.demo.context import Demo
from waypost.files.models import Upload

pytestmark = [pytest.mark.slow, pytest.mark.django_db]
METHODS = ("GET", "POST", "PUT", "PATCH", "DELETE")


@pytest.fixture(scope="module", autouse=True)
def _demo(django_db_setup, django_db_blocker):
    with django_db_blocker.unblock():
        build.seed()
        for step in build.steps("seed_history").values():
            step(Demo(Installation.current().today()))
    yield
    with django_db_blocker.unblock(), connection.constraint_checks_disabled():
        call_command("flush", interactive=False)


def ask(cookies, method, path, **headers):
    """Whatever the request changes is undone."""
    client = Client(raise_request_exception=False, headers=headers)
    client.cookies.load(cookies)
    with transaction.atomic():
        response = client.generic(method, path)
        transaction.set_rollback(True)
    return (
        "refused"
        if response.status_code in (401, 403) or "/login/" in response.get("Location", "")
        else response.status_code
    )


def signed_in(user):
    client = Client()
    client.force_login(user)
    return {name: cookie.value for name, cookie in client.cookies.items()}


class Samples:
    """One advertiser's records, to fill addresses with."""

    def __init__(self):
        posted = Posting.objects.values("flight__line__contract__advertiser")
        billed = Invoice.objects.values("contract__advertiser")
        artwork = (
            Artwork.objects.filter(contract__advertiser__in=posted)
            .filter(contract__advertiser__in=billed)
            .first()
        )
        self.advertiser = advertiser = artwork.contract.advertiser
        posting = Posting.objects.filter(flight__line__contract__advertiser=advertiser).first()
        posting.photo.save("proof.png", picture())
        plan = plans.add_to_current_plan(advertiser, [make_face()], day(30), day(36))
        invitation = Invitation.objects.create(
            advertiser=advertiser, email="new@example.com", expires_at=timezone.now()
        )
        Upload.objects.all().delete()  # who may open one depends on its kind, as the files' tests check
        self.screen = make_screen()
        self.token = add_player(self.screen)[1]
        signed = signing.attach(artwork.contract, picture(), "The buyer", by=None)
        amended = artwork.contract.amendments.create(number=99, changes=[])
        self.ids = {
            "signed-orders": signed.pk,
            "amendments": amended.pk,
            "invitations": invitation.pk,
            "users": make_user(advertiser).membership.pk,
            "lines": plan.lines.get().pk,
            "artwork": artwork.pk,
            "postings": posting.pk,
            "invoices": Invoice.objects.filter(contract__advertiser=advertiser).first().pk,
            "advertisers": advertiser.pk,
            "creatives": artwork.creative_id,
            **dict.fromkeys(["contracts", "contract", "deals", "delivery"], artwork.contract_id),
        }

    def fill(self, route, actor):
        words = {"name": "media", "kind": "faces", "file_format": "csv", "size": "card", "extension": "png"}
        words |= {"face_id": self.screen.pk, "token": self.token if actor == "player" else "guess"}
        record = re.match(r"admin/(\w+)/(\w+)/<path", route)

        def value(match):
            if match[2] == "object_id":
                return f"{match[1]}/{getattr(apps.get_model(*record.groups()).objects.first(), 'pk', 1)}"
            return f"{match[1]}/{words.get(match[2]) or self.ids.get(match[1], 1)}"

        filled = re.sub(r"([\w-]*)/<\w+:(\w+)>", value, route)
        return "/" + re.sub(r"<\w+:(\w+)>", lambda match: str(words.get(match[1], 1)), filled).lstrip("/")


def test_each_address_lets_in_exactly_those_that_the_table_names():
    samples = Samples()
    users = {role: make_user(role=role) for role in table.ROLES}
    users |= {
        "traveller": make_user(),
        "advertiser": make_user(samples.advertiser),
        "rival": make_user(make_advertiser()),
    }
    actors = {"stranger": {}, "player": {}} | {name: signed_in(user) for name, user in users.items()}
    wrong = []
    for route, record, (readers, writers) in rules():
        is_form = record and record[3].endswith(("add/", "change/", "delete/"))
        for actor, cookies in actors.items():
            # Django's own pages treat all but a POST to a form as reading, so a reader is asked no more.
            methods = (("GET", "POST") if is_form else ("GET",)) if record and actor in readers else METHODS
            answers = {method: ask(cookies, method, samples.fill(route, actor)) for method in methods}
            for method, answer in answers.items():
                is_writing = is_form and method == "POST" if record else method != "GET"
                if actor not in (writers if is_writing else readers):
                    was_missing = record and answer == 302 and actor in readers
                    is_right = answer in ("refused", 404, 405) or was_missing
                else:  # some records are added, changed or deleted by nobody
                    is_right = answer != "refused" or (is_form and (is_writing or "change" not in record[3]))
                if answer == 500 or not is_right:
                    wrong.append(f"{actor} {method} {route}: {answer}")
            if (
                actor == "advertiser"
                and readers == table.ITS_ADVERTISER
                and set(answers.values()) <= {404, 405}
            ):
                wrong.append(f"{route} was never reached, so the rival's 404 proves nothing")
    assert not wrong, "\n".join(wrong)


def test_each_api_address_needs_its_scope_and_no_sign_in_replaces_a_key(owner):
    areas = api_areas()
    cookies, wrong = signed_in(owner), []

    def key(scopes):
        return {"authorization": f"Bearer {ApiKey(name='Walk', scopes=scopes, created_by=owner).issue()}"}

    for route in (each for each in routes() if each.startswith("api/v1/")):
        path = "/" + re.sub(r"\(\?P.*?\)", "1", route).replace("^", "").replace("$", "")
        for method in METHODS:
            prefix = path.split("/")[3]
            scope = f"{areas[prefix]}:{'read' if method == 'GET' else 'write'}"
            all_but = [each for each, _ in SCOPES if each != scope]
            enough = [scope, "floors:read"] if prefix == "price-advice" else [scope]  # it may show a floor
            refused = [
                ask(*each, **headers) == "refused"
                for *each, headers in (
                    ({}, method, path, {}),
                    (cookies, method, path, {}),
                    ({}, method, path, key(all_but)),
                    ({}, method, path, key(enough)),
                )
            ]
            is_open = (prefix, method) == ("trips", "GET")
            if refused != [not is_open] * 3 + [False]:
                wrong.append(f"{method} {path}: {refused}")
    assert not wrong, "\n".join(wrong)


def queries(client, path, **query):
    client.get(path, query)
    with CaptureQueriesContext(connection) as captured:
        assert client.get(path, query).status_code in (200, 302)
    return Counter(
        re.sub(r"\d+|'.*?'|, ", "", each["sql"]) for each in captured if "core_" not in each["sql"]
    )


def test_no_admin_lists_query_count_grows_with_its_rows(owner_client, monkeypatch):
    growing = {}
    for model, record_admin in admin.site._registry.items():
        counts = []
        for rows in (2, 12):
            monkeypatch.setattr(record_admin, "list_per_page", rows)
            counts.append(queries(owner_client, f"/admin/{model._meta.app_label}/{model._meta.model_name}/"))
        # A query that only some rows need may appear, but once for the page.
        if repeated := [query for query in counts[1] - counts[0] if counts[1][query] > 1]:
            growing[model] = repeated
    assert growing == {}


def test_no_api_lists_query_count_grows_with_its_rows(owner):
    secret = ApiKey(name="Lists", scopes=list(dict(SCOPES)), created_by=owner).issue()
    client = Client(headers={"authorization": f"Bearer {secret}"})
    for prefix, resource, _ in router.registry:
        if resource.queryset is not None and hasattr(resource, "list"):
            days = {"first": day(1), "last": day(7)} if prefix in ("availability", "rate-card") else {}
            few, many = (queries(client, f"/api/v1/{prefix}/", limit=rows, **days) for rows in (2, 40))
            assert many.total() == few.total(), prefix
