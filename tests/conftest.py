import gc
import os
from pathlib import Path
from unittest import mock

import pytest
from django.core.cache import caches
from django.db import connection, transaction
from django.test import Client, TransactionTestCase
from hypothesis import HealthCheck, settings

from tests.cards.stand_in import SECRET_KEY, WEBHOOK_SECRET, StandIn
from tests.factories import make_user
from tests.processes import Site
from waypost.cards.models import CardSettings
from waypost.operations import databases

settings.register_profile(
    "waypost",
    derandomize=True,
    deadline=None,
    max_examples=40,
    database=None,
    suppress_health_check=HealthCheck,
)
settings.load_profile("waypost")

LONG = ("tests/services/", "tests/commands/", "tests/browser/", "test_histories.py")


def pytest_configure():
    gc.set_threshold(20_000)


def pytest_collection_modifyitems(items):
    """The long files go first, so that no worker is left to finish one alone."""
    items.sort(key=lambda item: not any(part in item.nodeid for part in LONG))


def pytest_collection_finish():
    gc.freeze()  # or each full collection walks Django, pandas and torch


@pytest.fixture(scope="session")
def django_db_modify_db_settings():
    """Each process has a database of its own already, under the name that its subprocesses know."""


def _delete_rows(_test):
    """After a test that commits. Django's flush would remake each permission and each PostgreSQL file."""
    tables = set(connection.introspection.django_table_names()) - {"auth_permission", "django_content_type"}
    with transaction.atomic(), connection.cursor() as cursor:
        for table in tables:
            cursor.execute(f"DELETE FROM {connection.ops.quote_name(table)}")


@pytest.fixture(scope="session")
def django_db_setup(django_db_setup, django_db_blocker):
    with django_db_blocker.unblock():
        databases.record_migrations()  # or a subprocess would take the database for an old one
    with mock.patch.object(TransactionTestCase, "_fixture_teardown", _delete_rows):
        yield


@pytest.fixture(autouse=True)
def _empty_local_cache():
    caches["local"].clear()


@pytest.fixture(scope="session")
def real_data():
    folder = Path(os.environ.get("WAYPOST_REAL_DATA", Path(__file__).parents[2] / "shared/data"))
    if not folder.is_dir():
        pytest.skip("needs the public data files: set WAYPOST_REAL_DATA")
    return folder


@pytest.fixture
def owner(db):
    return make_user(role="owner")


@pytest.fixture
def owner_client(owner):
    client = Client()
    client.force_login(owner)
    return client


@pytest.fixture
def stripe(db, settings):
    """Cards are set up, against a stand-in on loopback."""
    stand_in = StandIn()
    settings.STRIPE_ADDRESS = settings.STRIPE_CHECKOUT = stand_in.address
    CardSettings(secret_key=SECRET_KEY, webhook_secret=WEBHOOK_SECRET).save()
    yield stand_in
    stand_in.stop()


@pytest.fixture
def new_site(tmp_path):
    """Makes installations of their own, and ends whatever they started."""
    sites = []

    def new_site(folder=None, **options):
        sites.append(Site(folder or tmp_path / f"site{len(sites)}", **options))
        return sites[-1]

    yield new_site
    for site in sites:
        site.stop()
