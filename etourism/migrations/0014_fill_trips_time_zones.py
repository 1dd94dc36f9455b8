from django.db import migrations
from tzfpy import get_tz


def follow_coordinates(apps, schema_editor):
    trips = apps.get_model("etourism", "Trip").objects.using(schema_editor.connection.alias)
    mapped = list(trips.exclude(latitude=None).exclude(longitude=None).only("latitude", "longitude"))
    for trip in mapped:
        trip.timezone = get_tz(trip.longitude, trip.latitude)
    trips.bulk_update(mapped, ["timezone"], batch_size=500)


class Migration(migrations.Migration):
    dependencies = [("etourism", "0013_trips_time_zones")]

    operations = [migrations.RunPython(follow_coordinates, migrations.RunPython.noop)]
