import django.core.serializers.json
import django.core.validators
import django.db.models.deletion
import waypost.promotions.models
from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):

    initial = True

    dependencies = [
        ('billboards', '0001_initial'),
        ('etourism', '0001_initial'),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name='ApiKey',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('name', models.CharField(help_text='The system or fleet that uses it.', max_length=100)),
                ('scopes', models.JSONField(default=list)),
                ('digest', models.CharField(editable=False, max_length=64, unique=True)),
                ('created_at', models.DateTimeField(auto_now_add=True)),
                ('revoked_at', models.DateTimeField(editable=False, null=True)),
                ('created_by', models.ForeignKey(editable=False, on_delete=django.db.models.deletion.PROTECT, related_name='+', to=settings.AUTH_USER_MODEL)),
            ],
            options={
                'verbose_name': 'API key',
            },
        ),
        migrations.CreateModel(
            name='PromotingScreen',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('trips_at_once', models.PositiveSmallIntegerField(default=3, validators=[django.core.validators.MinValueValidator(1), django.core.validators.MaxValueValidator(10)])),
                ('face', models.OneToOneField(on_delete=django.db.models.deletion.CASCADE, related_name='+', to='billboards.face', verbose_name='screen')),
            ],
        ),
        migrations.CreateModel(
            name='Promotion',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('token', models.CharField(default=waypost.promotions.models.new_token, max_length=10, unique=True)),
                ('artwork_mark', models.CharField(help_text='Differs once the artwork is out of date.', max_length=64)),
                ('scans', models.PositiveIntegerField(default=0)),
                ('creative', models.OneToOneField(on_delete=django.db.models.deletion.PROTECT, related_name='promotion', to='billboards.creative')),
                ('face', models.ForeignKey(on_delete=django.db.models.deletion.PROTECT, related_name='+', to='billboards.face', verbose_name='screen')),
                ('trip', models.ForeignKey(on_delete=django.db.models.deletion.PROTECT, related_name='+', to='etourism.trip')),
            ],
        ),
        migrations.CreateModel(
            name='RememberedAnswer',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('idempotency_key', models.CharField(max_length=200)),
                ('request_digest', models.CharField(max_length=64)),
                ('status', models.PositiveSmallIntegerField(default=0)),
                ('body', models.JSONField(encoder=django.core.serializers.json.DjangoJSONEncoder, null=True)),
                ('created_at', models.DateTimeField(auto_now_add=True, db_index=True)),
                ('api_key', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='+', to='project.apikey')),
            ],
            options={
                'constraints': [models.UniqueConstraint(fields=('api_key', 'idempotency_key'), name='one_answer_a_key')],
            },
        ),
    ]
