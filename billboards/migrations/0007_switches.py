import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("billboards", "0006_imported_flights")]

    operations = [
        migrations.AlterModelTable("Override", "billboards_override"),
        migrations.RenameModel("Override", "Switch"),
        migrations.AlterModelOptions("Switch", {"verbose_name_plural": "switches"}),
        migrations.AlterField(
            "Switch",
            "flight",
            models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE, related_name="switches", to="billboards.flight"
            ),
        ),
    ]
