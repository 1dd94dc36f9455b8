from django.db import migrations
from django.db.models import Count


def confirm(apps, schema_editor):
    """A colleague chose their password by a link mailed to their address, which was left unconfirmed."""
    alias = schema_editor.connection.alias
    addresses = apps.get_model("account", "EmailAddress").objects.using(alias)
    colleagues = apps.get_model("accounts", "User").objects.using(alias).exclude(role="")
    with_password = colleagues.exclude(password__startswith="!")
    for user in with_password.annotate(addresses=Count("emailaddress")).filter(addresses=1):
        same = addresses.filter(email__iexact=user.email)
        if not same.filter(verified=True).exists():
            same.filter(user=user).update(verified=True, primary=True)


class Migration(migrations.Migration):
    dependencies = [("accounts", "0001_initial"), ("account", "0009_emailaddress_unique_primary_email")]

    operations = [migrations.RunPython(confirm, migrations.RunPython.noop)]
