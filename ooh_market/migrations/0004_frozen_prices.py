import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):

    dependencies = [
        ('billboards', '0001_initial'),
        ('ooh_market', '0003_finer_tax_rates'),
    ]

    operations = [
        migrations.CreateModel(
            name='FirstHold',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('start', models.DateField()),
                ('end', models.DateField(null=True)),
                ('at', models.DateTimeField()),
            ],
        ),
        migrations.AddField(
            model_name='contract',
            name='price_requested',
            field=models.DecimalField(decimal_places=2, editable=False, help_text='What the advertiser agreed to, while staff ask for more.', max_digits=14, null=True),
        ),
        migrations.AddField(
            model_name='contract',
            name='withdrawals',
            field=models.PositiveIntegerField(default=0, editable=False, help_text='How often it was taken back. Each makes a new version.'),
        ),
        migrations.AddField(
            model_name='contractline',
            name='frozen',
            field=models.JSONField(default=dict, editable=False, help_text='The price by the day.'),
        ),
        migrations.AddField(
            model_name='contractline',
            name='priced_by',
            field=models.CharField(choices=[('term', 'The whole term'), ('period', 'The period, until further notice'), ('void', 'Nothing: cancelled before it ran')], default='term', max_length=10),
        ),
        migrations.AddField(
            model_name='firsthold',
            name='advertiser',
            field=models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='+', to='ooh_market.advertiser'),
        ),
        migrations.AddField(
            model_name='firsthold',
            name='face',
            field=models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='+', to='billboards.face'),
        ),
    ]
