from datetime import UTC, date, datetime

from django.db import connections
from django.db.migrations.executor import MigrationExecutor

from etourism.bookings.models import Booking
from etourism.catalogue.models import SiteSettings, Trip
from waypost.operations import databases


def test_requests_of_0_2_0_keep_their_links_and_seats_and_owe_nothing(tmp_path, django_db_blocker):
    with django_db_blocker.unblock(), databases.sqlite_file(tmp_path / "old.sqlite3") as alias:
        old = MigrationExecutor(connections[alias]).migrate([("etourism", "0003_departures_by_date")]).apps

        def create(name, **fields):
            return old.get_model("etourism", name).objects.using(alias).create(**fields)

        on_the_day = {"trip": create("Trip", code="T"), "date": date(2090, 5, 1)}
        departure = create("Departure", seats=9, **on_the_day)
        for token in ("one", "two"):
            asked = {"party_size": 2, "price": 240, "status": "confirmed", "expires_at": datetime.now(UTC)}
            create("TripRequest", token=token, **asked, **on_the_day)
        executor = MigrationExecutor(connections[alias])
        executor.migrate(executor.loader.graph.leaf_nodes("etourism"))

        assert not Trip.objects.using(alias).get().is_instant
        assert not SiteSettings.objects.using(alias).get().invites_reviews
        for token, booking in zip(("two", "one"), Booking.objects.using(alias), strict=True):
            assert (booking.get_absolute_url(), booking.departure_id) == (f"/requests/{token}/", departure.pk)
            assert (booking.price, booking.balance, booking.cancellation_percent) == (240, 0, 0)
