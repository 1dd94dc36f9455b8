from django.db import migrations, models


class Migration(migrations.Migration):

    dependencies = [
        ("ooh_market", "0020_imported_agencies"),
    ]

    operations = [
        migrations.AddField(
            model_name='contract',
            name='shows_reach',
            field=models.BooleanField(default=True, editable=False),
        ),
    ]
