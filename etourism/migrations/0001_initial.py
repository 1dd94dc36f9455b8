import django.db.models.deletion
import django.db.models.functions.text
import django.utils.timezone
from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):

    initial = True

    dependencies = [
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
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
            name='Visitor',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('key', models.CharField(help_text="Random, or an imported log's own id.", max_length=100, unique=True)),
                ('age', models.PositiveSmallIntegerField(blank=True, null=True)),
                ('gender', models.CharField(blank=True, choices=[('female', 'Female'), ('male', 'Male'), ('other', 'Other')], max_length=10)),
                ('created_at', models.DateTimeField(auto_now_add=True)),
                ('user', models.OneToOneField(blank=True, null=True, on_delete=django.db.models.deletion.CASCADE, related_name='visitor', to=settings.AUTH_USER_MODEL)),
            ],
        ),
        migrations.CreateModel(
            name='ServedList',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('placement', models.CharField(choices=[('main', 'Main list'), ('box', 'Recommendation box')], max_length=10)),
                ('trip_ids', models.JSONField()),
                ('served_at', models.DateTimeField(default=django.utils.timezone.now)),
                ('visitor', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='served_lists', to='etourism.visitor')),
            ],
        ),
        migrations.CreateModel(
            name='Click',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('time', models.DateTimeField(default=django.utils.timezone.now)),
                ('stored_at', models.DateTimeField(auto_now_add=True)),
                ('served_list', models.ForeignKey(blank=True, null=True, on_delete=django.db.models.deletion.SET_NULL, related_name='clicks', to='etourism.servedlist')),
                ('trip', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='clicks', to='etourism.trip')),
                ('visitor', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='clicks', to='etourism.visitor')),
            ],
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
                'constraints': [models.UniqueConstraint(fields=('trip', 'date'), name='one_departure_a_day')],
            },
        ),
    ]
