from datetime import date, timedelta

from django.db import migrations

DAY = timedelta(days=1)


def copy_to_flights(apps, schema_editor):
    contracts = apps.get_model("ooh_market", "Contract").objects.exclude(billed_through=None)
    flights = apps.get_model("billboards", "Flight").objects
    for last in set(contracts.values_list("billed_through", flat=True)):
        flights.filter(line__contract__billed_through=last).update(counted_from=min(last, date.max - DAY) + DAY)


class Migration(migrations.Migration):
    dependencies = [("billboards", "0008_marks_and_counted_days"), ("ooh_market", "0012_artwork_follows_industry")]

    operations = [migrations.RunPython(copy_to_flights, migrations.RunPython.noop)]
