from django.db import migrations, models


class Migration(migrations.Migration):

    dependencies = [
        ('jobs', '0001_initial'),
    ]

    operations = [
        migrations.AddField(
            model_name='job',
            name='clean_stops',
            field=models.PositiveSmallIntegerField(default=0, help_text='Attempts that ended because their worker was told to stop.'),
        ),
    ]
