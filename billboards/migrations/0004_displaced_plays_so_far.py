from django.db import migrations, models
from django.utils import timezone

PLAIN_WEATHER = {
    "clear": ("sun", "sunny", "sunshine", "fair"),
    "rain": ("rainy", "raining"),
    "snow": ("snowy", "snowing"),
    "fog": ("foggy",),
    "wind": ("windy",),
    "cloudy": ("cloud", "clouds"),
}


def recount_running_messages(apps, schema_editor):
    """Their rows hold plays that are not yet due. Those of messages that have ended are complete."""
    running = apps.get_model("billboards", "UrgentMessage").objects.filter(end__gt=timezone.now())
    apps.get_model("billboards", "OwedPlays").objects.filter(message__in=running).delete()
    running.update(counted_until=models.F("start"))


def name_weather_by_its_kind(apps, schema_editor):
    triggers = apps.get_model("billboards", "Trigger").objects
    changed = sum(
        triggers.filter(weather__iexact=word).update(weather=kind)
        for kind, words in PLAIN_WEATHER.items()
        for word in words
    )
    if changed:
        apps.get_model("billboards", "Face").objects.filter(kind="digital").update(changed_at=timezone.now())


class Migration(migrations.Migration):

    dependencies = [
        ('billboards', '0003_player_ledgers'),
    ]

    operations = [
        migrations.AddField(
            model_name='urgentmessage',
            name='counted_until',
            field=models.DateTimeField(editable=False, help_text='How far its `OwedPlays` reach. Empty once they are complete.', null=True),
        ),
        migrations.AlterField(
            model_name='trigger',
            name='event',
            field=models.CharField(blank=True, help_text='From those entered with the weather.', max_length=100),
        ),
        migrations.AlterField(
            model_name='trigger',
            name='weather',
            field=models.CharField(blank=True, help_text='Rain takes in showers and storms, and so on.', max_length=50),
        ),
        migrations.RunPython(recount_running_messages, migrations.RunPython.noop),
        migrations.RunPython(name_weather_by_its_kind, migrations.RunPython.noop),
    ]
