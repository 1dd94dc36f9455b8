import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):

    dependencies = [
        ("billboards", "0016_crews_and_outages"),
    ]

    operations = [
        migrations.CreateModel(
            name='RecentAudience',
            fields=[
                ('face', models.OneToOneField(on_delete=django.db.models.deletion.CASCADE, primary_key=True, related_name='+', serialize=False, to='billboards.face')),
                ('version', models.PositiveIntegerField(help_text='The model version that it belongs to.')),
                ('counts_changed_at', models.DateTimeField(help_text="The face's mark when its counts were read.")),
                ('last_hour', models.IntegerField(help_text='Of its last count, in wall-clock hours since 1970.')),
                ('days', models.BinaryField()),
            ],
        ),
    ]
