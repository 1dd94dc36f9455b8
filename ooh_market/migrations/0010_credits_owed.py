
import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):

    dependencies = [
        ('ooh_market', '0009_imported_rows'),
    ]

    operations = [
        migrations.CreateModel(
            name='CreditWatch',
            fields=[
                ('contract', models.OneToOneField(on_delete=django.db.models.deletion.CASCADE, primary_key=True, related_name='+', serialize=False, to='ooh_market.contract')),
                ('since', models.DateTimeField(auto_now_add=True)),
            ],
        ),
        migrations.AddField(
            model_name='invoice',
            name='is_cancellation',
            field=models.BooleanField(default=False, help_text='It reverses the invoice, to be billed again.'),
        ),
        migrations.AlterField(
            model_name='invoiceline',
            name='kind',
            field=models.CharField(choices=[('plays', 'Plays'), ('days', 'Days'), ('production', 'Production'), ('adjustment', 'Adjustment'), ('credit', 'Credit')], max_length=10),
        ),
    ]
