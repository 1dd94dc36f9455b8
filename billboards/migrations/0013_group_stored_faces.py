from django.db import migrations


def group_stored_faces(apps, schema_editor):
    alias = schema_editor.connection.alias
    faces, sites = (apps.get_model("billboards", name).objects.using(alias) for name in ("Face", "Site"))
    by_point = {}
    for face in faces.exclude(latitude=None).exclude(longitude=None).order_by("code"):
        by_point.setdefault((round(face.latitude, 5), round(face.longitude, 5)), []).append(face)
    for together in by_point.values():
        site = sites.create(name=together[0].name or together[0].code)
        faces.filter(pk__in=[face.pk for face in together]).update(site=site)


class Migration(migrations.Migration):
    dependencies = [("billboards", "0012_sites")]
    operations = [migrations.RunPython(group_stored_faces, migrations.RunPython.noop)]
