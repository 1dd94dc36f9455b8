from django.db import migrations, models


def rest_the_withdrawn(apps, schema_editor):
    apps.get_model("project", "Promotion").objects.filter(creative__status="withdrawn").update(is_resting=True)


class Migration(migrations.Migration):

    dependencies = [
        ('project', '0001_initial'),
    ]

    operations = [
        migrations.AddField(
            model_name='promotion',
            name='is_resting',
            field=models.BooleanField(default=False, help_text="Withdrawn for another trip's turn. What staff withdraw does not come back."),
        ),
        migrations.RunPython(rest_the_withdrawn, migrations.RunPython.noop),
    ]
