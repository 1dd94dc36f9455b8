import billboards.delivery.models
import billboards.inventory.models
import django.core.validators
import django.db.models.deletion
import django.db.models.functions.comparison
import django.db.models.functions.text
import waypost.core.validators
from django.db import migrations, models


class Migration(migrations.Migration):

    initial = True

    dependencies = [
    ]

    operations = [
        migrations.CreateModel(
            name='DeliveryPolicy',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('catch_up_percent', models.PositiveSmallIntegerField(default=25, help_text="Extra plays, in percent of a day's promise.", validators=[django.core.validators.MinValueValidator(0), django.core.validators.MaxValueValidator(100)], verbose_name='catch-up cap')),
                ('warning_percent', models.PositiveSmallIntegerField(default=95, help_text='Percent of the plays promised so far.', validators=[django.core.validators.MinValueValidator(0), django.core.validators.MaxValueValidator(100)], verbose_name='warn under')),
                ('keep_plays_days', models.PositiveSmallIntegerField(default=90, help_text='Counted from when a play was stored. Reports and invoices do not depend on it.', validators=[django.core.validators.MinValueValidator(1)], verbose_name='days to keep single plays')),
            ],
            options={
                'verbose_name': 'delivery settings',
                'verbose_name_plural': 'delivery settings',
            },
        ),
        migrations.CreateModel(
            name='Fleet',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('name', models.CharField(max_length=100, unique=True)),
                ('keep_minutes', models.PositiveSmallIntegerField(default=30, help_text='No position is kept for longer than this.', validators=[django.core.validators.MinValueValidator(20), django.core.validators.MaxValueValidator(1440)], verbose_name='minutes to keep positions')),
                ('posted_at', models.DateTimeField(editable=False, null=True, verbose_name='last posted')),
            ],
        ),
        migrations.CreateModel(
            name='Pairing',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('code', models.CharField(max_length=6, unique=True)),
                ('token_hash', models.CharField(max_length=64)),
                ('expires_at', models.DateTimeField()),
            ],
        ),
        migrations.CreateModel(
            name='ReleasedLease',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('signature', models.CharField(max_length=32, unique=True)),
                ('released_at', models.DateTimeField(auto_now_add=True)),
            ],
        ),
        migrations.CreateModel(
            name='Slice',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('start', models.DateTimeField(unique=True)),
                ('has_feed', models.BooleanField(help_text='Whether it was made from live positions, or from usual traffic.')),
                ('choices', models.JSONField(help_text='Columns, with an entry for each screen.')),
                ('memory', models.BinaryField(help_text='For the next decision. Only the latest has any.')),
            ],
            options={
                'ordering': ['-start'],
            },
        ),
        migrations.CreateModel(
            name='TraceFile',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('name', models.CharField(max_length=200, verbose_name='source')),
                ('file', models.FileField(upload_to='traces/')),
                ('checksum', models.CharField(help_text='Of its fixes, so none is stored twice.', max_length=64, unique=True)),
                ('fixes', models.PositiveBigIntegerField()),
                ('vehicles', models.PositiveIntegerField()),
                ('first_time', models.DateTimeField(verbose_name='from')),
                ('last_time', models.DateTimeField(verbose_name='until')),
                ('created_at', models.DateTimeField(auto_now_add=True, verbose_name='imported')),
            ],
            options={
                'ordering': ['-last_time'],
            },
        ),
        migrations.CreateModel(
            name='TrafficSample',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('mark', models.CharField(help_text='Differs once its sources have changed.', max_length=300)),
                ('grid', models.JSONField()),
                ('days', models.PositiveSmallIntegerField()),
                ('vehicles', models.PositiveIntegerField()),
                ('passes', models.BinaryField()),
            ],
        ),
        migrations.CreateModel(
            name='Condition',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('time', models.DateTimeField()),
                ('area', models.CharField(blank=True, help_text='Empty means everywhere.', max_length=100)),
                ('weather', models.CharField(blank=True, max_length=50)),
                ('temperature', models.FloatField(blank=True, null=True)),
                ('event', models.CharField(blank=True, max_length=100)),
                ('known_at', models.DateTimeField(auto_now=True, help_text='A backtest ignores what came after its origin.')),
            ],
            options={
                'constraints': [models.UniqueConstraint(fields=('time', 'area'), name='one_condition_an_area_and_time')],
            },
        ),
        migrations.CreateModel(
            name='Creative',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('code', models.CharField(max_length=100)),
                ('name', models.CharField(blank=True, max_length=200)),
                ('owner', models.CharField(blank=True, db_index=True, help_text="As a flight's.", max_length=60)),
                ('is_house', models.BooleanField(default=False, verbose_name='house content')),
                ('category', models.CharField(blank=True, max_length=100)),
                ('attributes', models.JSONField(blank=True, default=list, help_text='Interests that it appeals to.')),
                ('profit', models.DecimalField(blank=True, decimal_places=2, max_digits=14, null=True, verbose_name='profit a sale')),
                ('file', models.FileField(blank=True, upload_to='creatives/')),
                ('content_type', models.CharField(blank=True, max_length=40)),
                ('width', models.PositiveIntegerField(blank=True, null=True)),
                ('height', models.PositiveIntegerField(blank=True, null=True)),
                ('seconds', models.FloatField(blank=True, help_text="A video's length.", null=True)),
                ('status', models.CharField(choices=[('pending', 'Awaiting approval'), ('approved', 'Approved'), ('rejected', 'Rejected'), ('withdrawn', 'Withdrawn')], db_index=True, default='pending', max_length=10)),
                ('review_comment', models.TextField(blank=True)),
                ('created_at', models.DateTimeField(auto_now_add=True)),
            ],
            options={
                'constraints': [models.UniqueConstraint(django.db.models.functions.text.Upper('code'), name='one_creative_a_code')],
            },
        ),
        migrations.CreateModel(
            name='Face',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('code', models.CharField(max_length=100)),
                ('name', models.CharField(blank=True, max_length=200)),
                ('kind', models.CharField(choices=[('static', 'Static'), ('digital', 'Digital')], default='static', max_length=10)),
                ('is_for_sale', models.BooleanField(default=True, verbose_name='for sale')),
                ('photo', models.ImageField(blank=True, upload_to='faces/')),
                ('notes', models.JSONField(blank=True, default=dict, help_text='Imported columns that no field takes.')),
                ('latitude', models.FloatField(blank=True, null=True, validators=[django.core.validators.MinValueValidator(-90), django.core.validators.MaxValueValidator(90)])),
                ('longitude', models.FloatField(blank=True, null=True, validators=[django.core.validators.MinValueValidator(-180), django.core.validators.MaxValueValidator(180)])),
                ('area', models.CharField(blank=True, db_index=True, max_length=100)),
                ('timezone', models.CharField(default='UTC', max_length=64, validators=[waypost.core.validators.validate_timezone], verbose_name='time zone')),
                ('venue_type', models.PositiveIntegerField(blank=True, help_text='An OpenOOH 1.1 id.', null=True)),
                ('size', models.CharField(blank=True, help_text='Width by height, like 48 x 14 ft.', max_length=50)),
                ('facing', models.CharField(blank=True, max_length=50)),
                ('slots', models.PositiveSmallIntegerField(default=1, help_text="Places in a screen's loop. A static face has one.", validators=[django.core.validators.MinValueValidator(1), django.core.validators.MaxValueValidator(120)])),
                ('spot_seconds', models.PositiveSmallIntegerField(default=10, validators=[django.core.validators.MinValueValidator(1), django.core.validators.MaxValueValidator(600)])),
                ('pixel_width', models.PositiveIntegerField(blank=True, null=True)),
                ('pixel_height', models.PositiveIntegerField(blank=True, null=True)),
                ('allows_motion', models.BooleanField(blank=True, help_text='Unless set, every screen takes video but roadside ones.', null=True)),
                ('opens_at', models.PositiveSmallIntegerField(default=0, help_text='The local hour. Equal hours mean all day.', validators=[django.core.validators.MaxValueValidator(23)])),
                ('closes_at', models.PositiveSmallIntegerField(default=0, validators=[django.core.validators.MaxValueValidator(23)])),
                ('daypart_starts', models.JSONField(default=billboards.inventory.models.whole_day, validators=[billboards.inventory.models.validate_daypart_starts])),
                ('weekly_impressions', models.PositiveBigIntegerField(blank=True, help_text='Of the whole face.', null=True)),
                ('population', models.PositiveBigIntegerField(blank=True, help_text='What GRP is a share of.', null=True)),
                ('impression_formula', models.CharField(choices=[('dwell', 'Hourly audience ÷ loops an hour'), ('spot', 'Hourly audience × spot seconds ÷ 3600')], default='dwell', max_length=10)),
                ('rate', models.DecimalField(blank=True, decimal_places=2, help_text='For one slot, if digital. Empty means price on request.', max_digits=14, null=True, validators=[django.core.validators.MinValueValidator(0)])),
                ('rate_period', models.CharField(choices=[('day', 'Day'), ('week', 'Week'), ('four_weeks', 'Four weeks'), ('month', 'Month')], default='week', max_length=10)),
                ('production_charge', models.DecimalField(blank=True, decimal_places=2, max_digits=14, null=True, validators=[django.core.validators.MinValueValidator(0)])),
                ('lead_days', models.PositiveSmallIntegerField(default=0)),
                ('minimum_days', models.PositiveSmallIntegerField(default=1)),
                ('posting_cycle_days', models.PositiveSmallIntegerField(blank=True, help_text='Flights start only every so many days…', null=True)),
                ('posting_cycle_start', models.DateField(blank=True, help_text='…counted from this one.', null=True)),
                ('changed_at', models.DateTimeField(auto_now=True, db_index=True)),
            ],
            options={
                'ordering': ['code'],
                'constraints': [models.UniqueConstraint(django.db.models.functions.text.Upper('code'), name='one_face_a_code', violation_error_message='Another face has this code.')],
            },
        ),
        migrations.CreateModel(
            name='CategoryBan',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('category', models.CharField(help_text="An advertiser's industry or a creative's category.", max_length=100)),
                ('venue_type', models.PositiveIntegerField(blank=True, help_text='An OpenOOH 1.1 id, which takes in its children. Empty means all.', null=True)),
                ('from_hour', models.PositiveSmallIntegerField(default=0, help_text='The local hour. Equal hours mean all day.', validators=[django.core.validators.MaxValueValidator(23)])),
                ('until_hour', models.PositiveSmallIntegerField(default=0, validators=[django.core.validators.MaxValueValidator(23)])),
                ('face', models.ForeignKey(blank=True, help_text='Empty means every screen.', limit_choices_to={'kind': 'digital'}, null=True, on_delete=django.db.models.deletion.CASCADE, related_name='+', to='billboards.face', verbose_name='screen')),
            ],
            options={
                'abstract': False,
            },
        ),
        migrations.CreateModel(
            name='Flight',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('owner', models.CharField(db_index=True, help_text='An opaque key: whose ad it is.', max_length=60)),
                ('campaign', models.CharField(db_index=True, help_text='Shared by flights sold together.', max_length=60)),
                ('category', models.CharField(blank=True, help_text='For bans and competitor separation.', max_length=100)),
                ('is_flexible', models.BooleanField(default=False, help_text='The same plays a day, at the hours that suit it, instead of in every loop.')),
                ('creatives', models.ManyToManyField(blank=True, related_name='flights', to='billboards.creative')),
            ],
        ),
        migrations.CreateModel(
            name='FrequencyCap',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('campaign', models.CharField(blank=True, db_index=True, help_text='Empty means each flexible share, though never below its even share of the hour.', max_length=60)),
                ('plays_an_hour', models.PositiveSmallIntegerField(help_text='On each screen, in each hour of the clock.', validators=[django.core.validators.MinValueValidator(1)])),
                ('face', models.ForeignKey(blank=True, help_text='Empty means every screen.', limit_choices_to={'kind': 'digital'}, null=True, on_delete=django.db.models.deletion.CASCADE, related_name='+', to='billboards.face', verbose_name='screen')),
            ],
            options={
                'abstract': False,
            },
        ),
        migrations.CreateModel(
            name='Network',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('name', models.CharField(max_length=100, unique=True)),
                ('is_switching', models.BooleanField(default=True, help_text='Otherwise its screens play their ordinary schedule.', verbose_name='switch ads for traffic')),
                ('faces', models.ManyToManyField(limit_choices_to={'kind': 'digital'}, related_name='networks', to='billboards.face', verbose_name='screens')),
            ],
            options={
                'ordering': ['name'],
            },
        ),
        migrations.CreateModel(
            name='Place',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('category', models.CharField(max_length=100)),
                ('latitude', models.FloatField(validators=[django.core.validators.MinValueValidator(-90), django.core.validators.MaxValueValidator(90)])),
                ('longitude', models.FloatField(validators=[django.core.validators.MinValueValidator(-180), django.core.validators.MaxValueValidator(180)])),
            ],
            options={
                'constraints': [models.UniqueConstraint(fields=('category', 'latitude', 'longitude'), name='one_place_a_point')],
            },
        ),
        migrations.CreateModel(
            name='Player',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('kind', models.CharField(choices=[('browser', 'Browser'), ('vast', 'VAST'), ('smil', 'SMIL')], default='browser', max_length=10)),
                ('token_hash', models.CharField(editable=False, max_length=64, unique=True)),
                ('created_at', models.DateTimeField(auto_now_add=True, verbose_name='paired')),
                ('revoked_at', models.DateTimeField(blank=True, null=True, verbose_name='revoked')),
                ('last_seen', models.DateTimeField(blank=True, null=True, verbose_name='last contact')),
                ('playing', models.CharField(blank=True, help_text='A key from `content`.', max_length=80)),
                ('leased_until', models.FloatField(default=0, help_text='Unix time: the end of its last VAST spot.')),
                ('silence_reported_at', models.DateTimeField(blank=True, null=True)),
                ('face', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='players', to='billboards.face', verbose_name='screen')),
            ],
        ),
        migrations.CreateModel(
            name='Posting',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('posted_on', models.DateField()),
                ('removed_on', models.DateField(blank=True, help_text='It counts as shown on this day.', null=True)),
                ('photo', models.FileField(blank=True, upload_to='postings/')),
                ('flight', models.OneToOneField(on_delete=django.db.models.deletion.PROTECT, related_name='posting', to='billboards.flight')),
            ],
        ),
        migrations.CreateModel(
            name='Preference',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('vehicle', models.BigIntegerField(help_text='A keyed hash of its id.')),
                ('attribute', models.CharField(max_length=100)),
                ('is_inferred', models.BooleanField(default=False, verbose_name='inferred from stops')),
            ],
            options={
                'constraints': [models.UniqueConstraint(fields=('vehicle', 'attribute'), name='one_preference_a_vehicle')],
            },
        ),
        migrations.CreateModel(
            name='Replay',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('day', models.DateField()),
                ('content', models.JSONField()),
                ('created_at', models.DateTimeField(auto_now_add=True)),
                ('network', models.ForeignKey(help_text='Empty means every screen.', null=True, on_delete=django.db.models.deletion.CASCADE, to='billboards.network')),
            ],
            options={
                'ordering': ['-id'],
            },
        ),
        migrations.CreateModel(
            name='Reservation',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('kind', models.CharField(choices=[('hold', 'Hold'), ('contract', 'Contract'), ('maintenance', 'Maintenance')], max_length=12)),
                ('state', models.CharField(choices=[('active', 'Active'), ('released', 'Released'), ('history', 'History (over before it was entered)')], default='active', max_length=10)),
                ('label', models.CharField(help_text='Names it to staff in a clash.', max_length=300)),
                ('start', models.DateField()),
                ('end', models.DateField(blank=True, help_text='The last day. Empty means until further notice.', null=True)),
                ('slots', models.PositiveSmallIntegerField()),
                ('windows', models.JSONField(blank=True, default=list)),
                ('expires_at', models.DateTimeField(blank=True, null=True)),
                ('claimed_through', models.DateField(editable=False, null=True)),
                ('created_at', models.DateTimeField(auto_now_add=True)),
                ('face', models.ForeignKey(on_delete=django.db.models.deletion.PROTECT, related_name='reservations', to='billboards.face')),
            ],
        ),
        migrations.AddField(
            model_name='flight',
            name='reservation',
            field=models.OneToOneField(on_delete=django.db.models.deletion.PROTECT, related_name='flight', to='billboards.reservation'),
        ),
        migrations.CreateModel(
            name='Claim',
            fields=[
                ('pk', models.CompositePrimaryKey('face', 'day', 'daypart', 'slot', blank=True, editable=False, primary_key=True, serialize=False)),
                ('day', models.DateField()),
                ('daypart', models.PositiveSmallIntegerField()),
                ('slot', models.PositiveSmallIntegerField()),
                ('face', models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.PROTECT, related_name='+', to='billboards.face')),
                ('reservation', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='claims', to='billboards.reservation')),
            ],
        ),
        migrations.CreateModel(
            name='Schedule',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('made_at', models.DateTimeField(verbose_name='planned')),
                ('made_for', models.DateTimeField(help_text="The screen's `changed_at` when its rules were read.")),
                ('expires_at', models.DateTimeField(help_text='The next local midnight, when another day must be added.')),
                ('gain', models.FloatField(blank=True, help_text="Forecast audience over even rotation's, less 1.", null=True)),
                ('problems', models.JSONField(blank=True, default=list)),
                ('face', models.OneToOneField(on_delete=django.db.models.deletion.CASCADE, to='billboards.face', verbose_name='screen')),
            ],
        ),
        migrations.CreateModel(
            name='SeparationWaiver',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('category', models.CharField(help_text="An advertiser's industry.", max_length=100)),
                ('face', models.ForeignKey(blank=True, help_text='Empty means every screen.', limit_choices_to={'kind': 'digital'}, null=True, on_delete=django.db.models.deletion.CASCADE, related_name='+', to='billboards.face', verbose_name='screen')),
            ],
            options={
                'abstract': False,
            },
        ),
        migrations.CreateModel(
            name='SetAsidePlay',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('creative_named', models.CharField(blank=True, max_length=200, verbose_name='creative')),
                ('flight_named', models.CharField(blank=True, max_length=40, verbose_name='flight')),
                ('start', models.DateTimeField(null=True)),
                ('seconds', models.FloatField(null=True)),
                ('reason', models.CharField(max_length=400)),
                ('report', models.JSONField(help_text='For trying it again. Empty if it could not be read.', null=True)),
                ('source', models.CharField(blank=True, max_length=20)),
                ('fingerprint', models.CharField(max_length=64, unique=True)),
                ('stored_at', models.DateTimeField(auto_now_add=True, db_index=True)),
                ('face', models.ForeignKey(on_delete=django.db.models.deletion.PROTECT, related_name='set_aside_plays', to='billboards.face')),
            ],
        ),
        migrations.CreateModel(
            name='SoldFace',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('kind', models.CharField(choices=[('static', 'Static'), ('digital', 'Digital')], max_length=10)),
                ('slots', models.PositiveSmallIntegerField()),
                ('spot_seconds', models.PositiveSmallIntegerField()),
                ('opens_at', models.PositiveSmallIntegerField()),
                ('closes_at', models.PositiveSmallIntegerField()),
                ('flight', models.OneToOneField(on_delete=django.db.models.deletion.CASCADE, related_name='+', to='billboards.flight')),
            ],
            options={
                'verbose_name': 'face as sold',
                'verbose_name_plural': 'faces as sold',
            },
        ),
        migrations.CreateModel(
            name='Trigger',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('campaign', models.CharField(db_index=True, max_length=60)),
                ('weather', models.CharField(blank=True, help_text='As in the forecast, like rain.', max_length=50)),
                ('lowest_temperature', models.FloatField(blank=True, null=True)),
                ('highest_temperature', models.FloatField(blank=True, null=True)),
                ('event', models.CharField(blank=True, help_text="Any part of a planned event's name.", max_length=100)),
                ('face', models.ForeignKey(blank=True, help_text='Empty means every screen.', limit_choices_to={'kind': 'digital'}, null=True, on_delete=django.db.models.deletion.CASCADE, related_name='+', to='billboards.face', verbose_name='screen')),
            ],
            options={
                'abstract': False,
            },
        ),
        migrations.CreateModel(
            name='TriggerWait',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('day', models.DateField()),
                ('spans', models.JSONField(help_text='Each a start and an end in Unix seconds, in order.')),
                ('flight', models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.CASCADE, related_name='+', to='billboards.flight')),
            ],
        ),
        migrations.CreateModel(
            name='UrgentMark',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('changed_at', models.DateTimeField()),
                ('face', models.OneToOneField(on_delete=django.db.models.deletion.CASCADE, related_name='urgent_mark', to='billboards.face')),
            ],
        ),
        migrations.CreateModel(
            name='UrgentMessage',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('text', models.CharField(max_length=280)),
                ('start', models.DateTimeField()),
                ('end', models.DateTimeField(db_index=True)),
                ('faces', models.ManyToManyField(related_name='+', to='billboards.face', verbose_name='screens')),
            ],
            options={
                'ordering': ['-start'],
            },
        ),
        migrations.CreateModel(
            name='OwedPlays',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('day', models.DateField()),
                ('plays', models.PositiveIntegerField()),
                ('flight', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='owed_plays', to='billboards.flight')),
                ('message', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='owed', to='billboards.urgentmessage')),
            ],
            options={
                'verbose_name_plural': 'owed plays',
            },
        ),
        migrations.CreateModel(
            name='DayPlan',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('day', models.DateField()),
                ('content', models.JSONField()),
                ('face', models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.CASCADE, related_name='+', to='billboards.face')),
            ],
            options={
                'constraints': [models.UniqueConstraint(fields=('face', 'day'), name='one_plan_a_day')],
            },
        ),
        migrations.CreateModel(
            name='AudienceCount',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('time', models.DateTimeField()),
                ('count', models.PositiveIntegerField()),
                ('weather', models.CharField(blank=True, max_length=50)),
                ('temperature', models.FloatField(blank=True, null=True)),
                ('event', models.CharField(blank=True, max_length=100)),
                ('creative', models.ForeignKey(blank=True, db_index=False, null=True, on_delete=django.db.models.deletion.PROTECT, related_name='counts', to='billboards.creative')),
                ('face', models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.PROTECT, related_name='counts', to='billboards.face')),
            ],
            options={
                'constraints': [models.UniqueConstraint(models.F('face'), models.F('time'), django.db.models.functions.comparison.Coalesce('creative', 0), name='one_count_a_face_and_time')],
            },
        ),
        migrations.CreateModel(
            name='DailyDelivery',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('day', models.DateField(db_index=True)),
                ('plays', models.PositiveIntegerField(default=0)),
                ('seconds', models.FloatField(default=0)),
                ('hourly_plays', models.JSONField(default=billboards.delivery.models.no_plays, help_text='By the hours since the day began.')),
                ('last_start', models.DateTimeField()),
                ('creative', models.ForeignKey(on_delete=django.db.models.deletion.PROTECT, related_name='deliveries', to='billboards.creative')),
                ('face', models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.PROTECT, related_name='deliveries', to='billboards.face')),
                ('flight', models.ForeignKey(null=True, on_delete=django.db.models.deletion.PROTECT, related_name='deliveries', to='billboards.flight')),
            ],
            options={
                'verbose_name_plural': 'daily deliveries',
                'constraints': [models.UniqueConstraint(models.F('face'), models.F('day'), models.F('creative'), django.db.models.functions.comparison.Coalesce('flight', 0), name='one_delivery_a_day')],
            },
        ),
        migrations.CreateModel(
            name='HousePlacement',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('weight', models.PositiveSmallIntegerField(default=1, help_text='Its turns in the spare time, against 1 for unplaced content.', validators=[django.core.validators.MinValueValidator(1), django.core.validators.MaxValueValidator(100)])),
                ('creative', models.ForeignKey(limit_choices_to={'is_house': True}, on_delete=django.db.models.deletion.CASCADE, related_name='placements', to='billboards.creative')),
                ('face', models.ForeignKey(limit_choices_to={'kind': 'digital'}, on_delete=django.db.models.deletion.CASCADE, related_name='+', to='billboards.face', verbose_name='screen')),
            ],
            options={
                'constraints': [models.UniqueConstraint(fields=('creative', 'face'), name='one_placement_a_screen')],
            },
        ),
        migrations.CreateModel(
            name='LiveTrail',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('vehicle', models.BigIntegerField(help_text='A keyed hash of its id.')),
                ('fixes', models.BinaryField()),
                ('expires', models.BigIntegerField(db_index=True, help_text='In Unix time, counted from its oldest fix.')),
                ('fleet', models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.CASCADE, related_name='trails', to='billboards.fleet')),
            ],
            options={
                'constraints': [models.UniqueConstraint(fields=('fleet', 'vehicle'), name='one_trail_a_vehicle')],
            },
        ),
        migrations.CreateModel(
            name='Override',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('start', models.DateTimeField()),
                ('end', models.DateTimeField()),
                ('face', models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.CASCADE, related_name='+', to='billboards.face')),
                ('flight', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='overrides', to='billboards.flight')),
            ],
            options={
                'constraints': [models.UniqueConstraint(fields=('face', 'end'), name='one_override_a_slice'), models.CheckConstraint(condition=models.Q(('end__gt', models.F('start'))), name='override_ends_after_start')],
            },
        ),
        migrations.CreateModel(
            name='PackedPlays',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('utc_day', models.DateField()),
                ('starts', models.BinaryField(help_text='Milliseconds into the day, as little-endian 32-bit integers.')),
                ('creative', models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.PROTECT, related_name='+', to='billboards.creative')),
                ('face', models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.PROTECT, related_name='+', to='billboards.face')),
            ],
            options={
                'constraints': [models.UniqueConstraint(fields=('face', 'utc_day', 'creative'), name='one_pack_a_day')],
            },
        ),
        migrations.CreateModel(
            name='Pin',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('hour', models.DateTimeField(db_index=True)),
                ('plays', models.PositiveSmallIntegerField(verbose_name='at least so many plays')),
                ('flight', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='pins', to='billboards.flight')),
            ],
            options={
                'constraints': [models.UniqueConstraint(fields=('flight', 'hour'), name='one_pin_a_flight_and_hour')],
            },
        ),
        migrations.CreateModel(
            name='Play',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('start', models.DateTimeField()),
                ('seconds', models.FloatField()),
                ('source', models.CharField(blank=True, max_length=20)),
                ('stored_at', models.DateTimeField()),
                ('creative', models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.PROTECT, related_name='+', to='billboards.creative')),
                ('face', models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.PROTECT, related_name='+', to='billboards.face')),
                ('flight', models.ForeignKey(db_index=False, null=True, on_delete=django.db.models.deletion.PROTECT, related_name='+', to='billboards.flight')),
            ],
            options={
                'constraints': [models.UniqueConstraint(fields=('face', 'start', 'creative'), name='a_play_once')],
            },
        ),
        migrations.AddIndex(
            model_name='reservation',
            index=models.Index(fields=['state', 'end'], name='billboards__state_d008d2_idx'),
        ),
        migrations.AddIndex(
            model_name='reservation',
            index=models.Index(fields=['face', 'state', 'end'], name='billboards__face_id_550454_idx'),
        ),
        migrations.AddConstraint(
            model_name='reservation',
            constraint=models.CheckConstraint(condition=models.Q(('end', None), ('end__gte', models.F('start')), _connector='OR'), name='ends_after_start'),
        ),
        migrations.AddConstraint(
            model_name='triggerwait',
            constraint=models.UniqueConstraint(fields=('flight', 'day'), name='one_wait_a_day'),
        ),
    ]
