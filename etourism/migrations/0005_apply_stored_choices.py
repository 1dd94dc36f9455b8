from datetime import timedelta

from django.db import migrations
from django.db.models import F


def apply_choices(apps, schema_editor):
    visitors = apps.get_model("etourism", "Visitor").objects
    visitors.filter(consent="off").update(age=None, gender="")
    visitors.filter(consent="visit", user=None).update(visit_ends_at=F("created_at") + timedelta(hours=12))
    # An account with this value was shown "On", and remembered. It must not lose its history unasked.
    visitors.filter(consent="visit").exclude(user=None).update(consent="")


class Migration(migrations.Migration):
    dependencies = [("etourism", "0004_visitors_choices")]

    operations = [migrations.RunPython(apply_choices, migrations.RunPython.noop)]
