"""Seats were counted by date, and now are by departure, since a day may have several."""

from django.db import migrations
from django.db.models import OuterRef, Subquery


def join_departures(apps, schema_editor):
    alias = schema_editor.connection.alias
    departures = apps.get_model("etourism", "Departure").objects.using(alias)
    of_day = departures.filter(trip=OuterRef("trip"), date=OuterRef("date")).values("pk")[:1]
    apps.get_model("etourism", "Booking").objects.using(alias).update(departure=Subquery(of_day))


class Migration(migrations.Migration):
    dependencies = [("etourism", "0008_bookings")]
    operations = [migrations.RunPython(join_departures, migrations.RunPython.noop)]
