import django.core.validators
import django.db.models.deletion
import django.utils.timezone
import etourism.bookings.models
import waypost.core.tokens
import waypost.core.money
from decimal import Decimal
from django.db import migrations, models
from django.db.models.functions import Cast, LPad


def give_references(apps, schema_editor):
    """Padded with zeros, which no later reference has, so that none can clash."""
    bookings = apps.get_model('etourism', 'Booking').objects.using(schema_editor.connection.alias)
    bookings.update(reference=LPad(Cast('id', models.CharField()), 8, models.Value('0')))


class Migration(migrations.Migration):

    dependencies = [
        ('etourism', '0007_three_place_amounts'),
    ]

    operations = [
        migrations.RenameModel('TripRequest', 'Booking'),
        migrations.CreateModel(
            name='BookingPayment',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('day', models.DateField()),
                ('amount', waypost.core.money.MoneyField(decimal_places=3, max_digits=15)),
                ('method', models.CharField(choices=[('card', 'Card'), ('transfer', 'Bank transfer'), ('on_the_day', 'On the day')], max_length=10)),
            ],
            options={
                'ordering': ['id'],
            },
        ),
        migrations.CreateModel(
            name='Extra',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('name', models.CharField(max_length=100)),
                ('price', waypost.core.money.MoneyField(decimal_places=3, max_digits=15, verbose_name='price each')),
            ],
            options={
                'ordering': ['id'],
            },
        ),
        migrations.CreateModel(
            name='TripRequest',
            fields=[
            ],
            options={
                'proxy': True,
                'indexes': [],
                'constraints': [],
            },
            bases=('etourism.booking',),
        ),
        migrations.AlterModelOptions(
            name='departure',
            options={'ordering': ['date', models.OrderBy(models.F('start_time'), nulls_first=True)]},
        ),
        migrations.RemoveConstraint(
            model_name='departure',
            name='one_departure_a_day',
        ),
        migrations.AddField(
            model_name='booking',
            name='balance_asked_at',
            field=models.DateTimeField(blank=True, null=True),
        ),
        migrations.AddField(
            model_name='booking',
            name='balance_days',
            field=models.PositiveSmallIntegerField(default=30, validators=[django.core.validators.MaxValueValidator(730)], verbose_name='balance due, days before'),
        ),
        migrations.AddField(
            model_name='booking',
            name='cancellation_percent',
            field=models.PositiveSmallIntegerField(default=0, help_text='Of the price.', validators=[django.core.validators.MinValueValidator(0), django.core.validators.MaxValueValidator(100)], verbose_name='cancellation fee after that, %'),
        ),
        migrations.AddField(
            model_name='booking',
            name='checked_in_at',
            field=models.DateTimeField(blank=True, null=True),
        ),
        migrations.AddField(
            model_name='booking',
            name='children',
            field=models.PositiveSmallIntegerField(default=0, help_text='Of the party.'),
        ),
        migrations.AddField(
            model_name='booking',
            name='deposit_percent',
            field=models.PositiveSmallIntegerField(default=100, help_text='100 takes the whole price at once.', validators=[django.core.validators.MinValueValidator(1), django.core.validators.MaxValueValidator(100)], verbose_name='deposit, %'),
        ),
        migrations.AddField(
            model_name='booking',
            name='free_cancellation_days',
            field=models.PositiveSmallIntegerField(default=1, validators=[django.core.validators.MaxValueValidator(730)], verbose_name='free cancellation, days before'),
        ),
        migrations.AddField(
            model_name='booking',
            name='is_billed',
            field=models.BooleanField(default=False, help_text='Otherwise its money is settled outside Waypost.'),
        ),
        migrations.AddField(
            model_name='booking',
            name='is_control',
            field=models.BooleanField(blank=True, null=True, verbose_name='in the control group'),
        ),
        migrations.AddField(
            model_name='booking',
            name='is_in_books',
            field=models.BooleanField(default=False, help_text='The ledger has all that it will earn.'),
        ),
        migrations.AddField(
            model_name='booking',
            name='is_learned_from',
            field=models.BooleanField(default=False, help_text='Its visitor let the ranker learn then.'),
        ),
        migrations.AddField(
            model_name='booking',
            name='is_request',
            field=models.BooleanField(default=True, verbose_name='made on request'),
        ),
        migrations.AddField(
            model_name='booking',
            name='kept',
            field=waypost.core.money.MoneyField(decimal_places=3, default=Decimal('0'), help_text='The fee that was kept when it ended.', max_digits=15),
        ),
        migrations.AddField(
            model_name='booking',
            name='language',
            field=models.CharField(blank=True, help_text="Of the traveller's mail.", max_length=15),
        ),
        migrations.AddField(
            model_name='booking',
            name='method',
            field=models.CharField(blank=True, choices=[('card', 'Card'), ('transfer', 'Bank transfer'), ('on_the_day', 'On the day')], max_length=10, verbose_name='to be paid by'),
        ),
        migrations.AddField(
            model_name='booking',
            name='no_refund_days',
            field=models.PositiveSmallIntegerField(blank=True, help_text='With fewer days left, nothing goes back.', null=True, validators=[django.core.validators.MaxValueValidator(730)], verbose_name='no refund, days before'),
        ),
        migrations.AddField(
            model_name='booking',
            name='paid',
            field=waypost.core.money.MoneyField(decimal_places=3, default=Decimal('0'), help_text='Its payments, less its refunds.', max_digits=15),
        ),
        migrations.AddField(
            model_name='booking',
            name='phone',
            field=models.CharField(blank=True, max_length=40),
        ),
        migrations.AddField(
            model_name='booking',
            name='pickup',
            field=models.CharField(blank=True, max_length=200),
        ),
        migrations.AddField('booking', 'reference', models.CharField(default='', max_length=12)),
        migrations.RunPython(give_references, migrations.RunPython.noop),
        migrations.AlterField(
            model_name='booking',
            name='reference',
            field=models.CharField(default=etourism.bookings.models.new_reference, max_length=12, unique=True),
        ),
        migrations.AddField(
            model_name='booking',
            name='stored_lines',
            field=models.JSONField(blank=True, default=list, verbose_name='lines'),
        ),
        migrations.AddField(
            model_name='booking',
            name='tax_percent',
            field=models.DecimalField(decimal_places=3, default=Decimal('0'), max_digits=6),
        ),
        migrations.AddField(
            model_name='booking',
            name='travellers',
            field=models.TextField(blank=True, help_text='A name on each line.', verbose_name='other travellers'),
        ),
        migrations.AddField(
            model_name='departure',
            name='cancellation_note',
            field=models.TextField(blank=True, editable=False),
        ),
        migrations.AddField(
            model_name='departure',
            name='cancelled_at',
            field=models.DateTimeField(blank=True, editable=False, null=True),
        ),
        migrations.AddField(
            model_name='departure',
            name='child_price',
            field=waypost.core.money.MoneyField(blank=True, decimal_places=3, max_digits=15, null=True),
        ),
        migrations.AddField(
            model_name='departure',
            name='guide_token',
            field=models.CharField(blank=True, db_index=True, editable=False, max_length=40),
        ),
        migrations.AddField(
            model_name='departure',
            name='start_time',
            field=models.TimeField(blank=True, null=True),
        ),
        migrations.AddField(
            model_name='sitesettings',
            name='hold_minutes',
            field=models.PositiveSmallIntegerField(default=30, help_text='Checkout holds the seats this long.', validators=[django.core.validators.MinValueValidator(5), django.core.validators.MaxValueValidator(240)], verbose_name='minutes to check out'),
        ),
        migrations.AddField(
            model_name='sitesettings',
            name='takes_payment_on_the_day',
            field=models.BooleanField(default=False, verbose_name='travellers may pay on the day'),
        ),
        migrations.AddField(
            model_name='sitesettings',
            name='tax_percent',
            field=models.DecimalField(blank=True, decimal_places=3, help_text='Prices include it. Empty takes the rate under Settings.', max_digits=6, null=True, validators=[django.core.validators.MinValueValidator(0), django.core.validators.MaxValueValidator(100)], verbose_name="tax in trips' prices, %"),
        ),
        migrations.AddField(
            model_name='sitesettings',
            name='transfer_details',
            field=models.TextField(blank=True, help_text='With these, travellers may pay by transfer.', verbose_name='bank details for transfers'),
        ),
        migrations.AddField(
            model_name='trip',
            name='balance_days',
            field=models.PositiveSmallIntegerField(default=30, validators=[django.core.validators.MaxValueValidator(730)], verbose_name='balance due, days before'),
        ),
        migrations.AddField(
            model_name='trip',
            name='cancellation_percent',
            field=models.PositiveSmallIntegerField(default=0, help_text='Of the price.', validators=[django.core.validators.MinValueValidator(0), django.core.validators.MaxValueValidator(100)], verbose_name='cancellation fee after that, %'),
        ),
        migrations.AddField(
            model_name='trip',
            name='child_age',
            field=models.PositiveSmallIntegerField(default=12, validators=[django.core.validators.MinValueValidator(1), django.core.validators.MaxValueValidator(25)], verbose_name="oldest child's age"),
        ),
        migrations.AddField(
            model_name='trip',
            name='child_price',
            field=waypost.core.money.MoneyField(blank=True, decimal_places=3, help_text='Empty: children pay what adults do.', max_digits=15, null=True),
        ),
        migrations.AddField(
            model_name='trip',
            name='deposit_percent',
            field=models.PositiveSmallIntegerField(default=100, help_text='100 takes the whole price at once.', validators=[django.core.validators.MinValueValidator(1), django.core.validators.MaxValueValidator(100)], verbose_name='deposit, %'),
        ),
        migrations.AddField(
            model_name='trip',
            name='free_cancellation_days',
            field=models.PositiveSmallIntegerField(default=1, validators=[django.core.validators.MaxValueValidator(730)], verbose_name='free cancellation, days before'),
        ),
        migrations.AddField(
            model_name='trip',
            name='has_pickup',
            field=models.BooleanField(default=False, help_text='Checkout asks where.', verbose_name='offers pickup'),
        ),
        migrations.AddField(
            model_name='trip',
            name='is_instant',
            field=models.BooleanField(default=False, help_text='Otherwise on request. It needs card keys, or another way to pay under Site settings.', verbose_name='booked at once'),
        ),
        migrations.AddField(
            model_name='trip',
            name='meeting_point',
            field=models.CharField(blank=True, help_text='Shown on the ticket.', max_length=300),
        ),
        migrations.AddField(
            model_name='trip',
            name='no_refund_days',
            field=models.PositiveSmallIntegerField(blank=True, help_text='With fewer days left, nothing goes back.', null=True, validators=[django.core.validators.MaxValueValidator(730)], verbose_name='no refund, days before'),
        ),
        migrations.AlterField(
            model_name='booking',
            name='created_at',
            field=models.DateTimeField(db_index=True, default=django.utils.timezone.now),
        ),
        migrations.AlterField(
            model_name='booking',
            name='date',
            field=models.DateField(blank=True, db_index=True, help_text='Empty means any date.', null=True),
        ),
        migrations.AlterField(
            model_name='booking',
            name='departure',
            field=models.ForeignKey(blank=True, null=True, on_delete=django.db.models.deletion.SET_NULL, related_name='bookings', to='etourism.departure'),
        ),
        migrations.AlterField(
            model_name='booking',
            name='status',
            field=models.CharField(choices=[('held', 'Seats held'), ('waiting', 'Waiting for an answer'), ('confirmed', 'Confirmed'), ('declined', 'Declined'), ('cancelled', 'Cancelled'), ('expired', 'Expired')], db_index=True, default='waiting', max_length=10),
        ),
        migrations.AlterField(
            model_name='booking',
            name='token',
            field=models.CharField(default=waypost.core.tokens.new_token, max_length=40, unique=True),
        ),
        migrations.AlterField(
            model_name='booking',
            name='trip',
            field=models.ForeignKey(on_delete=django.db.models.deletion.PROTECT, related_name='bookings', to='etourism.trip'),
        ),
        migrations.AlterField(
            model_name='booking',
            name='visitor',
            field=models.ForeignKey(blank=True, null=True, on_delete=django.db.models.deletion.SET_NULL, related_name='bookings', to='etourism.visitor'),
        ),
        migrations.AlterField(
            model_name='click',
            name='kind',
            field=models.CharField(choices=[('click', 'Click'), ('arrival', 'Arrived from outside'), ('wish', 'Wish'), ('request', 'Request'), ('booking', 'Booking'), ('dismissal', 'Not interested')], default='click', max_length=10),
        ),
        migrations.AddIndex(
            model_name='departure',
            index=models.Index(condition=models.Q(('cancelled_at__isnull', False)), fields=['date'], name='departures_cancelled'),
        ),
        migrations.AddConstraint(
            model_name='departure',
            constraint=models.UniqueConstraint(fields=('trip', 'date', 'start_time'), name='one_departure_a_time'),
        ),
        migrations.AddConstraint(
            model_name='departure',
            constraint=models.UniqueConstraint(condition=models.Q(('start_time', None)), fields=('trip', 'date'), name='one_untimed_departure_a_day', violation_error_message='The trip leaves on that day already. Give this one a start time.'),
        ),
        migrations.AddField(
            model_name='bookingpayment',
            name='booking',
            field=models.ForeignKey(on_delete=django.db.models.deletion.PROTECT, related_name='payments', to='etourism.booking'),
        ),
        migrations.AddField(
            model_name='extra',
            name='trip',
            field=models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='extras', to='etourism.trip'),
        ),
        migrations.AddConstraint(
            model_name='extra',
            constraint=models.UniqueConstraint(fields=('trip', 'name'), name='one_extra_a_name'),
        ),
    ]
