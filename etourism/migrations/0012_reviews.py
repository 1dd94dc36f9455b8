import django.db.models.deletion
import django.utils.timezone
from django.db import migrations, models


def wait_to_be_asked(apps, schema_editor):
    """An upgrade must not start writing to an operator's travellers."""
    alias = schema_editor.connection.alias
    if apps.get_model("etourism", "Trip").objects.using(alias).exists():
        site = apps.get_model("etourism", "SiteSettings").objects.using(alias)
        site.update_or_create(pk=1, defaults={"invites_reviews": False})


class Migration(migrations.Migration):

    dependencies = [
        ('etourism', '0011_billing_requests_is_a_choice'),
    ]

    operations = [
        migrations.CreateModel(
            name='Rating',
            fields=[
                ('trip', models.OneToOneField(on_delete=django.db.models.deletion.CASCADE, primary_key=True, related_name='rating', serialize=False, to='etourism.trip')),
                ('count', models.PositiveIntegerField()),
                ('stars', models.PositiveIntegerField(help_text='Their sum.')),
                ('revision', models.PositiveIntegerField(default=0)),
            ],
        ),
        migrations.AddField(
            model_name='booking',
            name='review_asked_at',
            field=models.DateTimeField(blank=True, null=True),
        ),
        migrations.AddField(
            model_name='sitesettings',
            name='invites_reviews',
            field=models.BooleanField(default=True, help_text='By one mail, soon after their trip.', verbose_name='invite travellers to review'),
        ),
        migrations.CreateModel(
            name='Review',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('stars', models.PositiveSmallIntegerField(choices=[(1, '1'), (2, '2'), (3, '3'), (4, '4'), (5, '5')])),
                ('text', models.TextField(blank=True)),
                ('author', models.CharField(blank=True, help_text='The name that they chose to show.', max_length=60)),
                ('language', models.CharField(blank=True, max_length=15)),
                ('travelled_on', models.DateField()),
                ('written_at', models.DateTimeField(default=django.utils.timezone.now)),
                ('reply', models.TextField(blank=True)),
                ('hidden_because', models.CharField(blank=True, choices=[('abuse', 'It is abusive or unlawful'), ('personal', 'It gives someone’s personal details'), ('off_topic', 'It is advertising, or not about the trip')], max_length=10)),
                ('is_read', models.BooleanField(default=False, verbose_name='read')),
                ('is_generated', models.BooleanField(default=False, help_text='Made up for the demo.', verbose_name='generated')),
                ('booking', models.OneToOneField(blank=True, null=True, on_delete=django.db.models.deletion.PROTECT, related_name='review', to='etourism.booking')),
                ('trip', models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.CASCADE, related_name='reviews', to='etourism.trip')),
            ],
            options={
                'ordering': ['-id'],
                'indexes': [models.Index(fields=['trip', '-id'], name='reviews_of_a_trip'), models.Index(condition=models.Q(('is_read', False)), fields=['id'], name='reviews_unread')],
                'constraints': [models.CheckConstraint(condition=models.Q(('booking__isnull', False), ('is_generated', True), _connector='OR'), name='a_review_has_a_booking')],
            },
        ),
        migrations.RunPython(wait_to_be_asked, migrations.RunPython.noop),
    ]
