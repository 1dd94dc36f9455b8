import django.core.validators
import django.db.models.deletion
from decimal import Decimal
from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):

    initial = True

    dependencies = [
        ('billboards', '0001_initial'),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name='Advertiser',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('name', models.CharField(db_index=True, max_length=200)),
                ('industry', models.CharField(blank=True, max_length=100)),
                ('status', models.CharField(choices=[('pending', 'Awaiting approval'), ('approved', 'Approved'), ('declined', 'Declined')], default='approved', max_length=10)),
                ('signed_up', models.BooleanField(default=False, editable=False, help_text='Its name is its own claim, so no import matches it.')),
                ('postal_address', models.TextField(blank=True)),
                ('latitude', models.FloatField(blank=True, null=True, validators=[django.core.validators.MinValueValidator(-90), django.core.validators.MaxValueValidator(90)])),
                ('longitude', models.FloatField(blank=True, null=True, validators=[django.core.validators.MinValueValidator(-180), django.core.validators.MaxValueValidator(180)])),
                ('created_at', models.DateTimeField(auto_now_add=True)),
            ],
            options={
                'ordering': ['name'],
            },
        ),
        migrations.CreateModel(
            name='InvoiceSettings',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('invoice_prefix', models.CharField(blank=True, default='INV-', max_length=20)),
                ('credit_note_prefix', models.CharField(blank=True, default='CN-', max_length=20)),
                ('first_number', models.PositiveIntegerField(default=1, help_text='To carry on from another system. It has no effect once an invoice is issued.', validators=[django.core.validators.MinValueValidator(1)])),
                ('payment_details', models.TextField(blank=True, help_text='How to pay. Printed on each invoice.')),
            ],
            options={
                'verbose_name': 'invoice settings',
                'verbose_name_plural': 'invoice settings',
            },
        ),
        migrations.CreateModel(
            name='Season',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('name', models.CharField(max_length=100)),
                ('first_day', models.DateField()),
                ('last_day', models.DateField()),
                ('repeats_yearly', models.BooleanField(default=False)),
                ('percent', models.DecimalField(decimal_places=2, help_text='25 adds a quarter to the rate, and -10 takes a tenth off.', max_digits=5, validators=[django.core.validators.MinValueValidator(-100), django.core.validators.MaxValueValidator(900)])),
                ('kind', models.CharField(blank=True, choices=[('static', 'Static'), ('digital', 'Digital')], help_text='Empty means both.', max_length=10)),
                ('area', models.CharField(blank=True, help_text='Empty means everywhere.', max_length=100)),
            ],
            options={
                'ordering': ['first_day'],
            },
        ),
        migrations.CreateModel(
            name='Contract',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('reference', models.CharField(max_length=100, unique=True)),
                ('name', models.CharField(blank=True, max_length=200)),
                ('status', models.CharField(choices=[('draft', 'Plan'), ('hold', 'On hold'), ('booked', 'Booked'), ('cancelled', 'Cancelled'), ('expired', 'Expired'), ('declined', 'Declined')], db_index=True, default='draft', max_length=10)),
                ('hold_expires_at', models.DateTimeField(blank=True, null=True)),
                ('tax_percent', models.DecimalField(decimal_places=2, default=Decimal('0'), max_digits=5, validators=[django.core.validators.MinValueValidator(0), django.core.validators.MaxValueValidator(100)])),
                ('make_good_percent', models.PositiveSmallIntegerField(default=90, help_text='Delivery under this share of the promise is made good.', validators=[django.core.validators.MinValueValidator(0), django.core.validators.MaxValueValidator(100)])),
                ('billed_through', models.DateField(blank=True, help_text='The last day that was billed outside Waypost.', null=True)),
                ('discount_percent', models.DecimalField(decimal_places=2, default=Decimal('0'), help_text='Negotiated, on top of any standing discount.', max_digits=5, validators=[django.core.validators.MinValueValidator(0), django.core.validators.MaxValueValidator(100)])),
                ('created_at', models.DateTimeField(auto_now_add=True)),
                ('opened_at', models.DateTimeField(editable=False, help_text='The portal adds faces to the plan that was opened last.', null=True)),
                ('requested_at', models.DateTimeField(editable=False, null=True)),
                ('booked_at', models.DateTimeField(editable=False, null=True)),
                ('hold_renewals', models.PositiveSmallIntegerField(default=0, editable=False)),
                ('hold_warned', models.BooleanField(default=False, editable=False)),
                ('request_key', models.CharField(blank=True, editable=False, help_text='Makes a repeated request the same request.', max_length=100)),
                ('share_token', models.CharField(blank=True, db_index=True, editable=False, max_length=40)),
                ('advertiser', models.ForeignKey(on_delete=django.db.models.deletion.PROTECT, related_name='contracts', to='ooh_market.advertiser')),
                ('renews', models.ForeignKey(blank=True, null=True, on_delete=django.db.models.deletion.SET_NULL, related_name='renewals', to='ooh_market.contract')),
            ],
            options={
                'ordering': ['-id'],
            },
        ),
        migrations.CreateModel(
            name='Artwork',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('creative', models.OneToOneField(on_delete=django.db.models.deletion.PROTECT, related_name='artwork', to='billboards.creative')),
                ('replaces', models.ForeignKey(blank=True, help_text='Withdrawn once this one is approved.', null=True, on_delete=django.db.models.deletion.SET_NULL, to='ooh_market.artwork')),
                ('contract', models.ForeignKey(on_delete=django.db.models.deletion.PROTECT, related_name='artwork', to='ooh_market.contract')),
            ],
            options={
                'verbose_name_plural': 'artwork',
                'ordering': ['-id'],
            },
        ),
        migrations.CreateModel(
            name='ContractEvent',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('at', models.DateTimeField(auto_now_add=True)),
                ('text', models.TextField()),
                ('by', models.ForeignKey(null=True, on_delete=django.db.models.deletion.SET_NULL, related_name='+', to=settings.AUTH_USER_MODEL)),
                ('contract', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='events', to='ooh_market.contract')),
            ],
            options={
                'ordering': ['-id'],
            },
        ),
        migrations.CreateModel(
            name='ContractLine',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('start', models.DateField()),
                ('end', models.DateField(blank=True, help_text='The last day. Empty means until further notice.', null=True)),
                ('slots', models.PositiveSmallIntegerField(default=1)),
                ('windows', models.JSONField(blank=True, default=list, help_text='Play windows; none means all day.')),
                ('is_flexible', models.BooleanField(default=False)),
                ('price', models.DecimalField(blank=True, decimal_places=2, help_text='After discounts, before production and tax.', max_digits=14, null=True)),
                ('list_price', models.DecimalField(blank=True, decimal_places=2, help_text='Before discounts.', max_digits=14, null=True)),
                ('is_price_agreed', models.BooleanField(default=False, help_text='Set by staff, so rates do not move it.')),
                ('price_period', models.CharField(blank=True, choices=[('day', 'Day'), ('week', 'Week'), ('four_weeks', 'Four weeks'), ('month', 'Month')], help_text='Empty when the price is for the whole term.', max_length=10)),
                ('production_charge', models.DecimalField(decimal_places=2, default=Decimal('0'), max_digits=14)),
                ('impressions', models.PositiveBigIntegerField(blank=True, help_text='Expected when it was sold.', null=True)),
                ('contract', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='lines', to='ooh_market.contract')),
                ('face', models.ForeignKey(on_delete=django.db.models.deletion.PROTECT, related_name='contract_lines', to='billboards.face')),
                ('flight', models.OneToOneField(blank=True, null=True, on_delete=django.db.models.deletion.PROTECT, related_name='line', to='billboards.flight')),
            ],
            options={
                'ordering': ['start', 'id'],
            },
        ),
        migrations.CreateModel(
            name='Discount',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('name', models.CharField(max_length=100)),
                ('percent', models.DecimalField(decimal_places=2, max_digits=5, validators=[django.core.validators.MinValueValidator(0), django.core.validators.MaxValueValidator(100)])),
                ('minimum_days', models.PositiveSmallIntegerField(default=1, help_text='The shortest flight that gets it.')),
                ('advertiser', models.ForeignKey(blank=True, help_text='Empty means everyone.', null=True, on_delete=django.db.models.deletion.CASCADE, related_name='+', to='ooh_market.advertiser')),
            ],
            options={
                'ordering': ['minimum_days'],
            },
        ),
        migrations.CreateModel(
            name='Invitation',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('email', models.EmailField(max_length=254)),
                ('token_hash', models.CharField(max_length=64, unique=True)),
                ('expires_at', models.DateTimeField()),
                ('advertiser', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='invitations', to='ooh_market.advertiser')),
            ],
        ),
        migrations.CreateModel(
            name='Invoice',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('number', models.CharField(max_length=40, unique=True)),
                ('sequence', models.PositiveBigIntegerField(editable=False)),
                ('issued_on', models.DateField(db_index=True)),
                ('due_on', models.DateField(null=True)),
                ('period_start', models.DateField()),
                ('period_end', models.DateField()),
                ('seller', models.TextField()),
                ('buyer', models.TextField()),
                ('subject', models.CharField(max_length=400)),
                ('payment_details', models.TextField(blank=True)),
                ('currency', models.CharField(max_length=3)),
                ('locale', models.CharField(max_length=20)),
                ('net', models.DecimalField(decimal_places=2, max_digits=14)),
                ('tax_percent', models.DecimalField(decimal_places=2, max_digits=5)),
                ('tax', models.DecimalField(decimal_places=2, max_digits=14)),
                ('total', models.DecimalField(decimal_places=2, max_digits=14)),
                ('contract', models.ForeignKey(on_delete=django.db.models.deletion.PROTECT, related_name='invoices', to='ooh_market.contract')),
                ('corrects', models.ForeignKey(blank=True, null=True, on_delete=django.db.models.deletion.PROTECT, related_name='credit_notes', to='ooh_market.invoice')),
            ],
            options={
                'ordering': ['-id'],
            },
        ),
        migrations.CreateModel(
            name='InvoiceLine',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('kind', models.CharField(choices=[('plays', 'Plays'), ('days', 'Days'), ('production', 'Production'), ('credit', 'Credit')], max_length=10)),
                ('description', models.TextField()),
                ('quantity', models.BigIntegerField(default=1)),
                ('plays_by_creative', models.JSONField(default=dict, help_text="By the creative's id.")),
                ('amount', models.DecimalField(decimal_places=2, max_digits=14)),
                ('contract_line', models.ForeignKey(null=True, on_delete=django.db.models.deletion.PROTECT, related_name='invoice_lines', to='ooh_market.contractline')),
                ('invoice', models.ForeignKey(on_delete=django.db.models.deletion.PROTECT, related_name='lines', to='ooh_market.invoice')),
            ],
            options={
                'ordering': ['id'],
            },
        ),
        migrations.CreateModel(
            name='MakeGood',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('promised', models.PositiveBigIntegerField()),
                ('delivered', models.PositiveBigIntegerField()),
                ('value', models.DecimalField(decimal_places=2, help_text="Of what is missing, at the line's price.", max_digits=14, null=True)),
                ('status', models.CharField(choices=[('open', 'Open'), ('extended', 'Extended'), ('credited', 'Credited')], db_index=True, default='open', max_length=10)),
                ('credit_note', models.ForeignKey(null=True, on_delete=django.db.models.deletion.PROTECT, related_name='+', to='ooh_market.invoice')),
                ('extension', models.OneToOneField(null=True, on_delete=django.db.models.deletion.CASCADE, related_name='makes_good', to='ooh_market.contractline')),
                ('line', models.OneToOneField(on_delete=django.db.models.deletion.PROTECT, related_name='make_good', to='ooh_market.contractline')),
            ],
            options={
                'verbose_name': 'make-good',
                'ordering': ['-id'],
            },
        ),
        migrations.CreateModel(
            name='Membership',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('advertiser', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='memberships', to='ooh_market.advertiser')),
                ('user', models.OneToOneField(on_delete=django.db.models.deletion.CASCADE, related_name='membership', to=settings.AUTH_USER_MODEL)),
            ],
        ),
        migrations.CreateModel(
            name='Opening',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('empty_from', models.DateField()),
                ('found_at', models.DateTimeField(auto_now_add=True)),
                ('face', models.OneToOneField(on_delete=django.db.models.deletion.CASCADE, related_name='opening', to='billboards.face')),
            ],
            options={
                'ordering': ['empty_from', 'id'],
            },
        ),
        migrations.CreateModel(
            name='PacingWarning',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('sent_on', models.DateField()),
                ('line', models.OneToOneField(on_delete=django.db.models.deletion.CASCADE, related_name='+', to='ooh_market.contractline')),
            ],
        ),
        migrations.CreateModel(
            name='Payment',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('day', models.DateField()),
                ('amount', models.DecimalField(decimal_places=2, max_digits=14)),
                ('reference', models.CharField(blank=True, max_length=200)),
                ('invoice', models.ForeignKey(on_delete=django.db.models.deletion.PROTECT, related_name='payments', to='ooh_market.invoice')),
            ],
            options={
                'ordering': ['day', 'id'],
            },
        ),
        migrations.CreateModel(
            name='Prospect',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('share', models.FloatField(help_text="The chance that the face's next buyer, if a known one, is this one.")),
                ('reason', models.TextField()),
                ('advertiser', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='+', to='ooh_market.advertiser')),
                ('opening', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='prospects', to='ooh_market.opening')),
            ],
            options={
                'ordering': ['-share', 'id'],
            },
        ),
        migrations.CreateModel(
            name='Reminder',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('deadline', models.DateField()),
                ('days_before', models.SmallIntegerField()),
                ('contract', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='+', to='ooh_market.contract')),
            ],
        ),
        migrations.AddConstraint(
            model_name='contract',
            constraint=models.UniqueConstraint(condition=models.Q(('request_key', ''), _negated=True), fields=('advertiser', 'request_key'), name='one_contract_a_request'),
        ),
        migrations.AddConstraint(
            model_name='invitation',
            constraint=models.UniqueConstraint(fields=('advertiser', 'email'), name='one_invitation_each'),
        ),
        migrations.AddConstraint(
            model_name='reminder',
            constraint=models.UniqueConstraint(fields=('contract', 'deadline', 'days_before'), name='one_artwork_reminder'),
        ),
    ]
