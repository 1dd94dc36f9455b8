import django.core.validators
import waypost.core.validators
from decimal import Decimal
from django.db import migrations, models


class Migration(migrations.Migration):

    initial = True

    dependencies = [
    ]

    operations = [
        migrations.CreateModel(
            name='Installation',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('legal_name', models.CharField(default='Waypost', max_length=200)),
                ('postal_address', models.TextField(blank=True, help_text='Printed on proposals and invoices.')),
                ('tax_number', models.CharField(blank=True, max_length=40)),
                ('logo', models.ImageField(blank=True, upload_to='logo/')),
                ('public_address', models.URLField(blank=True, help_text='Where links in mail and QR codes lead.')),
                ('contact_email', models.EmailField(blank=True, help_text="Sends Waypost's mail, and receives its alerts.", max_length=254)),
                ('currency', models.CharField(default='USD', max_length=3, validators=[waypost.core.validators.validate_currency])),
                ('locale', models.CharField(default='en_US', help_text='Settles how 03/04/2026 and 1.299 are read, and how money is written.', max_length=20, validators=[waypost.core.validators.validate_locale])),
                ('timezone', models.CharField(default='UTC', max_length=64, validators=[waypost.core.validators.validate_timezone], verbose_name='time zone')),
                ('tax_percent', models.DecimalField(decimal_places=2, default=Decimal('0'), max_digits=5, validators=[django.core.validators.MinValueValidator(0), django.core.validators.MaxValueValidator(100)])),
                ('has_media', models.BooleanField(default=True, verbose_name='we sell billboards or screens')),
                ('has_trips', models.BooleanField(default=True, verbose_name='we run a trip site')),
                ('hold_days', models.PositiveSmallIntegerField(default=7, help_text='How long a hold blocks other advertisers.', validators=[django.core.validators.MinValueValidator(1)])),
                ('payment_days', models.PositiveSmallIntegerField(default=30, help_text='From an invoice to its due date.')),
                ('go_live', models.DateField(blank=True, help_text='Days before this are never billed, or counted as missed.', null=True)),
                ('smtp_host', models.CharField(blank=True, max_length=200, verbose_name='mail server')),
                ('smtp_port', models.PositiveIntegerField(default=587, validators=[django.core.validators.MaxValueValidator(65535)], verbose_name='port')),
                ('smtp_user', models.CharField(blank=True, max_length=200, verbose_name='user name')),
                ('smtp_password', models.CharField(blank=True, max_length=200, verbose_name='password')),
            ],
            options={
                'verbose_name': 'settings',
                'verbose_name_plural': 'settings',
            },
        ),
        migrations.CreateModel(
            name='Mail',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('recipients', models.JSONField()),
                ('subject', models.CharField(max_length=300)),
                ('body', models.TextField()),
                ('created_at', models.DateTimeField(auto_now_add=True)),
                ('sent_at', models.DateTimeField(blank=True, db_index=True, null=True)),
                ('attempts', models.PositiveIntegerField(default=0)),
                ('retry_at', models.DateTimeField(blank=True, null=True)),
                ('error', models.TextField(blank=True)),
            ],
            options={
                'verbose_name_plural': 'mail',
                'ordering': ['-id'],
            },
        ),
    ]
