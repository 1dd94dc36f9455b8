from django.db import migrations, models


class Migration(migrations.Migration):

    dependencies = [
        ('etourism', '0010_synonyms'),
    ]

    operations = [
        migrations.AddField(
            model_name='sitesettings',
            name='bills_requests',
            field=models.BooleanField(default=False, help_text='When you confirm a request. Otherwise you settle its money outside Waypost.', verbose_name='ask for payment on trips that are on request'),
        ),
    ]
