
from django.db import migrations, models


class Migration(migrations.Migration):

    dependencies = [
        ('etourism', '0005_apply_stored_choices'),
    ]

    operations = [
        migrations.AddField(
            model_name='click',
            name='source',
            field=models.CharField(blank=True, db_default='', help_text='What brought an arrival.', max_length=100),
        ),
    ]
