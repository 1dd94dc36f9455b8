import secrets

import django.core.validators
import django.db.models.deletion
import django.db.models.functions.text
import django.utils.timezone
from django.conf import settings
from django.db import migrations, models


def new_token():
    return secrets.token_urlsafe(24)


class Migration(migrations.Migration):

    initial = True

    dependencies = [
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name='Checkpoint',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('form', models.CharField(max_length=30)),
                ('file', models.FileField(upload_to='models/')),
                ('checksum', models.CharField(max_length=64)),
                ('log_mark', models.CharField(max_length=200)),
                ('created_at', models.DateTimeField(auto_now_add=True)),
            ],
        ),
        migrations.CreateModel(
            name='FailedSearch',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('text', models.CharField(max_length=100, unique=True)),
                ('count', models.PositiveIntegerField(default=0, verbose_name='times')),
                ('last_at', models.DateTimeField(auto_now=True, verbose_name='last searched')),
            ],
            options={
                'verbose_name_plural': 'searches that found nothing',
                'ordering': ['-count', 'text'],
            },
        ),
        migrations.CreateModel(
            name='SiteSettings',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('headline', models.CharField(blank=True, help_text='Above the search. Empty gives the usual one.', max_length=80)),
                ('answer_days', models.PositiveSmallIntegerField(default=3, help_text='A request holds its seats this long, then expires.', validators=[django.core.validators.MinValueValidator(1), django.core.validators.MaxValueValidator(60)], verbose_name='days to answer a request')),
                ('control_percent', models.PositiveSmallIntegerField(default=5, help_text='This share of those who agree to be remembered sees plain popularity. 0 adds no more.', validators=[django.core.validators.MaxValueValidator(50)], verbose_name='control group, %')),
            ],
            options={
                'verbose_name': 'trip site settings',
                'verbose_name_plural': 'trip site settings',
            },
        ),
        migrations.CreateModel(
            name='Trip',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('code', models.CharField(max_length=100)),
                ('name', models.CharField(blank=True, max_length=300)),
                ('category', models.CharField(blank=True, max_length=100)),
                ('country', models.CharField(blank=True, max_length=100)),
                ('city', models.CharField(blank=True, max_length=100)),
                ('duration', models.DurationField(blank=True, null=True)),
                ('price_min', models.DecimalField(blank=True, decimal_places=2, max_digits=14, null=True, verbose_name='lowest price')),
                ('price_max', models.DecimalField(blank=True, decimal_places=2, max_digits=14, null=True, verbose_name='highest price')),
                ('price_per', models.CharField(choices=[('person', 'Person'), ('group', 'Group')], default='person', max_length=10)),
                ('group_size', models.PositiveSmallIntegerField(blank=True, help_text="How many people a group's price covers.", null=True)),
                ('description', models.TextField(blank=True)),
                ('itinerary', models.TextField(blank=True, help_text='A line for each day or stop.')),
                ('latitude', models.FloatField(blank=True, null=True)),
                ('longitude', models.FloatField(blank=True, null=True)),
                ('photo', models.ImageField(blank=True, upload_to='trips/')),
                ('notes', models.JSONField(blank=True, default=dict, help_text='Imported columns that no field takes.')),
                ('is_hidden', models.BooleanField(default=False, verbose_name='hidden')),
                ('is_featured', models.BooleanField(default=False, verbose_name='featured')),
                ('changed_at', models.DateTimeField(auto_now=True, db_index=True)),
            ],
            options={
                'constraints': [models.UniqueConstraint(django.db.models.functions.text.Upper('code'), name='one_trip_a_code', violation_error_message='Another trip has this code.')],
            },
        ),
        migrations.CreateModel(
            name='Departure',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('date', models.DateField()),
                ('seats', models.PositiveIntegerField(blank=True, help_text='Empty means no limit.', null=True)),
                ('price', models.DecimalField(blank=True, decimal_places=2, max_digits=14, null=True)),
                ('trip', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='departures', to='etourism.trip')),
            ],
            options={
                'ordering': ['date'],
            },
        ),
        migrations.CreateModel(
            name='DailyViews',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('day', models.DateField()),
                ('placement', models.CharField(choices=[('main', 'Main list'), ('box', 'Recommendation box'), ('similar', 'Similar trips')], max_length=10)),
                ('position', models.PositiveSmallIntegerField()),
                ('views', models.PositiveIntegerField(default=0)),
                ('repeats', models.PositiveIntegerField(default=0, help_text='Views on a page that showed the trip twice.')),
                ('trip', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='+', to='etourism.trip')),
            ],
            options={
                'verbose_name_plural': 'daily views',
            },
        ),
        migrations.CreateModel(
            name='TripPhoto',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('image', models.ImageField(upload_to='trips/')),
                ('caption', models.CharField(blank=True, help_text='Also read aloud by screen readers.', max_length=200)),
                ('order', models.PositiveSmallIntegerField(default=0)),
                ('trip', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='photos', to='etourism.trip')),
            ],
            options={
                'ordering': ['order', 'id'],
            },
        ),
        migrations.CreateModel(
            name='Visitor',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('key', models.CharField(help_text="Random, or an imported log's own id.", max_length=100, unique=True)),
                ('age', models.PositiveSmallIntegerField(blank=True, null=True)),
                ('gender', models.CharField(blank=True, choices=[('female', 'Female'), ('male', 'Male'), ('other', 'Other')], max_length=10)),
                ('created_at', models.DateTimeField(auto_now_add=True)),
                ('consent', models.CharField(blank=True, choices=[('', 'Not answered'), ('visit', 'This visit only'), ('agreed', 'Remembered across visits'), ('off', 'Personalisation off')], default='', max_length=10)),
                ('is_control', models.BooleanField(help_text='Unknown: not in the trial.', null=True, verbose_name='in the control group')),
                ('source', models.CharField(blank=True, default='', help_text='What brought them here.', max_length=100)),
                ('wishes', models.JSONField(blank=True, default=list)),
                ('recently_seen', models.JSONField(blank=True, default=list)),
                ('dismissed', models.JSONField(blank=True, default=list)),
                ('revision', models.PositiveIntegerField(default=0, help_text='Rises when their clicks change.')),
                ('user', models.OneToOneField(blank=True, null=True, on_delete=django.db.models.deletion.CASCADE, related_name='visitor', to=settings.AUTH_USER_MODEL)),
            ],
        ),
        migrations.CreateModel(
            name='TripRequest',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('date', models.DateField(blank=True, help_text='Empty means any date.', null=True)),
                ('party_size', models.PositiveSmallIntegerField()),
                ('price', models.DecimalField(blank=True, decimal_places=2, max_digits=14, null=True, verbose_name='price for the party')),
                ('name', models.CharField(blank=True, max_length=200)),
                ('email', models.EmailField(blank=True, max_length=254)),
                ('message', models.TextField(blank=True)),
                ('status', models.CharField(choices=[('waiting', 'Waiting for an answer'), ('confirmed', 'Confirmed'), ('declined', 'Declined'), ('cancelled', 'Cancelled'), ('expired', 'Expired')], db_index=True, default='waiting', max_length=10)),
                ('reply', models.TextField(blank=True)),
                ('created_at', models.DateTimeField(default=django.utils.timezone.now)),
                ('expires_at', models.DateTimeField()),
                ('closed_at', models.DateTimeField(blank=True, null=True, verbose_name='answered or ended at')),
                ('token', models.CharField(default=new_token, max_length=40, unique=True)),
                ('submission', models.CharField(default=new_token, help_text="The form's own id.", max_length=40, unique=True)),
                ('source', models.CharField(blank=True, db_index=True, help_text='What brought the visitor.', max_length=100)),
                ('placement', models.CharField(blank=True, choices=[('main', 'Main list'), ('box', 'Recommendation box'), ('similar', 'Similar trips')], max_length=10, verbose_name='found in')),
                ('position', models.PositiveIntegerField(blank=True, null=True)),
                ('departure', models.ForeignKey(blank=True, null=True, on_delete=django.db.models.deletion.PROTECT, related_name='requests', to='etourism.departure')),
                ('trip', models.ForeignKey(on_delete=django.db.models.deletion.PROTECT, related_name='requests', to='etourism.trip')),
                ('visitor', models.ForeignKey(blank=True, null=True, on_delete=django.db.models.deletion.SET_NULL, related_name='requests', to='etourism.visitor')),
            ],
            options={
                'ordering': ['-id'],
            },
        ),
        migrations.CreateModel(
            name='ServedList',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('placement', models.CharField(choices=[('main', 'Main list'), ('box', 'Recommendation box'), ('similar', 'Similar trips')], max_length=10)),
                ('trip_ids', models.JSONField()),
                ('served_at', models.DateTimeField(default=django.utils.timezone.now)),
                ('page', models.PositiveIntegerField(default=1)),
                ('search', models.CharField(blank=True, default='', help_text='A digest of the filters.', max_length=16)),
                ('is_control', models.BooleanField(help_text='Unknown: not in the trial.', null=True, verbose_name='for the control group')),
                ('is_tallied', models.BooleanField(default=False)),
                ('visitor', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='served_lists', to='etourism.visitor')),
            ],
        ),
        migrations.CreateModel(
            name='Click',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('time', models.DateTimeField(default=django.utils.timezone.now)),
                ('stored_at', models.DateTimeField(auto_now_add=True)),
                ('kind', models.CharField(choices=[('click', 'Click'), ('arrival', 'Arrived from outside'), ('wish', 'Wish'), ('request', 'Request'), ('dismissal', 'Not interested')], default='click', max_length=10)),
                ('position', models.PositiveIntegerField(blank=True, help_text='In the list, from 1.', null=True)),
                ('group', models.PositiveSmallIntegerField(blank=True, help_text="The visitor's age-and-gender group then. Empty: as it is now.", null=True)),
                ('is_shared', models.BooleanField(default=True, verbose_name="teaches others' lists")),
                ('served_list', models.ForeignKey(blank=True, null=True, on_delete=django.db.models.deletion.SET_NULL, related_name='clicks', to='etourism.servedlist')),
                ('trip', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='clicks', to='etourism.trip')),
                ('visitor', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='clicks', to='etourism.visitor')),
            ],
        ),
        migrations.AddConstraint(
            model_name='departure',
            constraint=models.UniqueConstraint(fields=('trip', 'date'), name='one_departure_a_day'),
        ),
        migrations.AddConstraint(
            model_name='dailyviews',
            constraint=models.UniqueConstraint(fields=('day', 'trip', 'placement', 'position'), name='one_tally_a_place'),
        ),
        migrations.AddIndex(
            model_name='servedlist',
            index=models.Index(condition=models.Q(('is_tallied', False)), fields=['id'], name='lists_to_tally'),
        ),
    ]
