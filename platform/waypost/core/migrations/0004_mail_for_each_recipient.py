from datetime import timedelta

from django.db import migrations, models


def split_by_recipient(apps, schema_editor):
    outbox = apps.get_model("core", "Mail").objects.using(schema_editor.connection.alias)
    for mail in list(outbox.all()):
        written = mail.created_at
        mail.state = "sent" if mail.sent_at else "waiting"
        mail.stale_at = written + timedelta(days=3)
        for recipient in mail.recipients or [""]:
            mail.recipient = recipient
            mail.save()
            outbox.filter(pk=mail.pk).update(created_at=written)  # a copy is stamped with today
            mail.pk = None


class Migration(migrations.Migration):
    dependencies = [("core", "0003_rate_counters")]

    operations = [
        migrations.AddField(
            "mail", "recipient", models.CharField("to", max_length=320, default=""), preserve_default=False
        ),
        migrations.AddField(
            "mail",
            "state",
            models.CharField(
                choices=[
                    ("waiting", "Waiting"),
                    ("sent", "Sent"),
                    ("refused", "Refused"),
                    ("dropped", "Dropped"),
                ],
                db_index=True,
                default="waiting",
                max_length=10,
            ),
        ),
        migrations.AddField("mail", "stale_at", models.DateTimeField(null=True)),
        migrations.RunPython(split_by_recipient),
        migrations.AlterField("mail", "stale_at", models.DateTimeField("dropped if not sent by")),
        migrations.AlterField("mail", "sent_at", models.DateTimeField(blank=True, null=True)),
        migrations.RemoveField("mail", "recipients"),
    ]
