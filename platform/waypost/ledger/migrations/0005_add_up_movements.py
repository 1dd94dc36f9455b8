from django.db import migrations
from django.db.models import Count, Min, Q, Sum


def add_up_stored_legs(apps, schema_editor):
    alias = schema_editor.connection.alias
    legs, totals = (apps.get_model("ledger", name).objects.using(alias) for name in ("Leg", "DayTotal"))
    opening, payable = (legs.filter(account=name).values("entry") for name in ("opening_balances", "payable"))
    is_first = Q(pk__in=legs.values("entry").annotate(first=Min("pk")).values("first"))
    sums = legs.values_list("day", "account", "entry__source_type").annotate(
        debits=Sum("amount", filter=Q(amount__gt=0)),
        history=Sum("amount", filter=Q(entry__in=opening) & ~Q(entry__in=payable)),
        entries=Count("pk", filter=is_first),
        late_entries=Count("pk", filter=is_first & Q(entry__arose_on__isnull=False)),
    )
    for day, account, source_type, debits, history, entries, late_entries in sums:
        totals.filter(day=day, account=account, source_type=source_type).update(
            debits=debits or 0, history=history or 0, entries=entries, late_entries=late_entries
        )


class Migration(migrations.Migration):
    dependencies = [("ledger", "0004_daily_movements")]

    operations = [migrations.RunPython(add_up_stored_legs, migrations.RunPython.noop)]
