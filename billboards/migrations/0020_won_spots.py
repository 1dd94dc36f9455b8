import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("billboards", "0019_former_loops")]

    operations = [
        migrations.RenameModel("UrgentMark", "OverlayMark"),
        migrations.AlterField(
            model_name="overlaymark",
            name="face",
            field=models.OneToOneField(on_delete=django.db.models.deletion.CASCADE, related_name="overlay_mark", to="billboards.face"),
        ),
        migrations.AlterField(
            model_name="frequencycap",
            name="campaign",
            field=models.CharField(blank=True, db_index=True, help_text="Empty means each impression campaign, each advertiser that wins at auction, and each flexible share, though never below its even share of the hour.", max_length=60),
        ),
        migrations.CreateModel(
            name="WonSpot",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("start", models.DateTimeField(db_index=True)),
                ("end", models.DateTimeField()),
                ("shown_at", models.DateTimeField(help_text="When a player that keeps its own time began it.", null=True)),
                ("creative", models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.PROTECT, related_name="+", to="billboards.creative")),
                ("face", models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.CASCADE, related_name="+", to="billboards.face")),
            ],
            options={"constraints": [models.UniqueConstraint(fields=("face", "start"), name="one_winner_a_spot")]},
        ),
    ]
