from django.db import migrations


class Migration(migrations.Migration):
    dependencies = [("ooh_market", "0013_first_counted_days")]

    operations = [migrations.RenameField("contract", "wish", "change_request")]
