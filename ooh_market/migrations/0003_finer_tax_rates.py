import django.core.validators
from decimal import Decimal
from django.db import migrations, models


class Migration(migrations.Migration):

    dependencies = [
        ('ooh_market', '0002_previews_and_pace_checks'),
    ]

    operations = [
        migrations.AlterField(
            model_name='contract',
            name='tax_percent',
            field=models.DecimalField(decimal_places=3, default=Decimal('0'), max_digits=6, validators=[django.core.validators.MinValueValidator(0), django.core.validators.MaxValueValidator(100)]),
        ),
        migrations.AlterField(
            model_name='invoice',
            name='tax_percent',
            field=models.DecimalField(decimal_places=3, max_digits=6),
        ),
    ]
