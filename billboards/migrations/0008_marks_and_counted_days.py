from django.db import migrations, models

MARKS = ("playout_changed_at", "counts_changed_at", "schedule_changed_at")


def copy_marks(apps, schema_editor):
    """So that schedules that were current stay so."""
    apps.get_model("billboards", "Face").objects.update(**dict.fromkeys(MARKS, models.F("changed_at")))


class Migration(migrations.Migration):
    dependencies = [("billboards", "0007_switches")]

    operations = [
        *(migrations.AddField("Face", mark, models.DateTimeField(auto_now=True)) for mark in MARKS),
        migrations.AlterField(
            "Schedule",
            "made_for",
            models.DateTimeField(help_text="The screen's `schedule_changed_at` when it was read."),
        ),
        migrations.AddField(
            "Flight",
            "counted_from",
            models.DateField(
                editable=False, help_text="The day after the last that was billed outside Waypost.", null=True
            ),
        ),
        migrations.RunPython(copy_marks, migrations.RunPython.noop),
    ]
