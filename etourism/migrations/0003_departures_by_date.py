from django.db import migrations, models


class Migration(migrations.Migration):

    dependencies = [
        ('etourism', '0002_clicks_by_time'),
    ]

    operations = [
        migrations.AddIndex(
            model_name='departure',
            index=models.Index(fields=['date', 'id'], name='departures_by_date'),
        ),
    ]
