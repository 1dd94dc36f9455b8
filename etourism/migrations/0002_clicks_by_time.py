from django.db import migrations, models


class Migration(migrations.Migration):

    dependencies = [
        ('etourism', '0001_initial'),
    ]

    operations = [
        migrations.AddIndex(
            model_name='click',
            index=models.Index(fields=['time'], name='clicks_by_time'),
        ),
    ]
