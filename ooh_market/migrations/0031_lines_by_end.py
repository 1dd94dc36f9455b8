from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("ooh_market", "0030_former_names_rates_and_agencies")]

    operations = [migrations.AddIndex("contractline", models.Index(fields=["end", "start"], name="lines_by_end"))]
