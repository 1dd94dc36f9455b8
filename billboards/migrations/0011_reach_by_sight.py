from django.db import migrations


class Migration(migrations.Migration):

    dependencies = [
        ("billboards", "0010_three_place_amounts"),
    ]

    operations = [
        migrations.RemoveField(
            model_name='trafficsample',
            name='grid',
        ),
    ]
