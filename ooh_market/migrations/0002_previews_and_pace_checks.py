import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):

    dependencies = [
        ('ooh_market', '0001_initial'),
    ]

    operations = [
        migrations.CreateModel(
            name='PaceCheck',
            fields=[
                ('line', models.OneToOneField(on_delete=django.db.models.deletion.CASCADE, primary_key=True, related_name='pace_check', serialize=False, to='ooh_market.contractline')),
                ('delivered', models.PositiveBigIntegerField()),
                ('due', models.PositiveBigIntegerField()),
                ('percent', models.FloatField(null=True)),
                ('at', models.DateTimeField()),
            ],
        ),
        migrations.CreateModel(
            name='StoredPreview',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('through', models.DateField(unique=True)),
                ('as_of', models.DateTimeField()),
                ('last_invoice_id', models.PositiveBigIntegerField(help_text='Later invoices are not allowed for in it.')),
                ('nets', models.JSONField(help_text="Each a contract's id and its amount before tax, as text.")),
            ],
        ),
        migrations.AddIndex(
            model_name='invoice',
            index=models.Index(fields=['corrects', 'sequence'], name='invoice_series'),
        ),
    ]
