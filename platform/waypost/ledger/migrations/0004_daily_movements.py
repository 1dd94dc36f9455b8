from django.db import migrations, models

import waypost.ledger.models


class Migration(migrations.Migration):
    dependencies = [("ledger", "0003_closed_months")]

    operations = [
        migrations.AddField("daytotal", "debits", waypost.ledger.models.AmountField(default=0)),
        migrations.AddField(
            "daytotal",
            "history",
            waypost.ledger.models.AmountField(
                default=0, help_text="Of `amount`, what the old system's books have already."
            ),
        ),
        migrations.AddField(
            "daytotal", "entries", models.IntegerField(default=0, help_text="Each is counted with its first leg.")
        ),
        migrations.AddField("daytotal", "late_entries", models.IntegerField(default=0)),
    ]
