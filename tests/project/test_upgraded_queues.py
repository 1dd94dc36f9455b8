"""What waited in a database of 0.2.0 still waits after the upgrade."""

from datetime import UTC, datetime, timedelta

import pytest
from allauth.account.models import EmailAddress
from django.db import connection, connections
from django.db.migrations.executor import MigrationExecutor

from ooh_market.contracts.models import Contract
from waypost.core.models import Mail
from waypost.operations import databases

RELEASED = [
    ("account", "0009_emailaddress_unique_primary_email"),
    ("core", "0002_tax_to_three_places"),
    ("ooh_market", "0003_finer_tax_rates"),
]
THEN = datetime(2026, 1, 1, tzinfo=UTC)
ASKED = "Change asked for. "


def test_the_outbox_unanswered_requests_and_invited_colleagues_are_carried_over(tmp_path, django_db_blocker):
    with django_db_blocker.unblock(), databases.sqlite_file(tmp_path / "old.sqlite3") as alias:
        old = MigrationExecutor(connections[alias]).migrate(RELEASED).apps

        def table(name):
            return old.get_model(name).objects.using(alias)

        table("core.Mail").create(
            recipients=["a@example.com", "b@example.com"], subject="Unsent", body="Text"
        )
        table("core.Mail").create(recipients=["c@example.com"], subject="Sent", body="Text", sent_at=THEN)
        table("core.Mail").update(created_at=THEN)
        advertiser = table("ooh_market.Advertiser").create(name="Bakery")
        contract = table("ooh_market.Contract").create(reference="C", advertiser=advertiser, status="booked")
        for text in (f"{ASKED}Longer, please.", "Contract extended. F1", f"{ASKED}Stop in May."):
            table("ooh_market.ContractEvent").create(contract=contract, text=text)

        for name, role, password in [("joined", "sales", "x"), ("invited", "sales", "!"), ("guest", "", "x")]:
            user = table("accounts.User").create(email=f"{name}@example.com", role=role, password=password)
            table("account.EmailAddress").create(user=user, email=user.email)

        with connection.execute_wrapper(lambda _, sql, *__: pytest.fail(f"Sent to the live database: {sql}")):
            databases.migrate(alias)

        outbox = Mail.objects.using(alias)
        assert sorted(outbox.values_list("recipient", "subject", "state")) == [
            ("a@example.com", "Unsent", "waiting"),
            ("b@example.com", "Unsent", "waiting"),
            ("c@example.com", "Sent", "sent"),
        ]
        assert set(outbox.values_list("body", "created_at", "stale_at")) == {
            ("Text", THEN, THEN + timedelta(3))
        }
        assert Contract.objects.using(alias).get().change_request == "Stop in May."
        confirmed = EmailAddress.objects.using(alias).filter(verified=True)
        assert [address.email for address in confirmed] == ["joined@example.com"]
