from django.db import migrations, models

ASKED = "Change asked for. "
MET = ("Contract extended", "Ended early")


def find_unanswered(apps, schema_editor):
    """Until now a request was only a line in the contract's history."""
    alias = schema_editor.connection.alias
    contracts = apps.get_model("ooh_market", "Contract").objects.using(alias)
    events = apps.get_model("ooh_market", "ContractEvent").objects.using(alias)
    for contract in contracts.filter(status="booked", events__text__startswith=ASKED).distinct():
        wishes = []
        for text in events.filter(contract=contract).order_by("pk").values_list("text", flat=True):
            if text.startswith(ASKED):
                wishes.append(text.removeprefix(ASKED))
            elif text.startswith(MET):
                wishes = []
        contracts.filter(pk=contract.pk).update(wish="\n".join(wishes))


class Migration(migrations.Migration):
    dependencies = [("ooh_market", "0005_freeze_stored_prices")]

    operations = [
        migrations.AddField(
            "contract",
            "wish",
            models.TextField(
                blank=True,
                editable=False,
                help_text="A change that the advertiser asked for, until it is answered.",
            ),
        ),
        migrations.RunPython(find_unanswered, migrations.RunPython.noop),
    ]
