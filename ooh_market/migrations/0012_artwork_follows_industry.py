from django.db import migrations
from django.utils import timezone


def follow_industries(apps, schema_editor):
    """Artwork took its advertiser's industry when it was sent, and kept it when that changed.

    The admin's history tells such a category from one that was given on purpose, which stays.
    """

    def last_changes(app, model, label):
        entries = apps.get_model("admin", "LogEntry").objects.filter(
            content_type__app_label=app, content_type__model=model, change_message__contains=f'"{label}"'
        )
        return dict(entries.order_by("action_time").values_list("object_id", "action_time"))

    moved = last_changes("ooh_market", "advertiser", "Industry")
    chosen = last_changes("billboards", "creative", "Category")
    sent = apps.get_model("ooh_market", "Artwork").objects.select_related("creative", "contract__advertiser")
    changed = False
    for artwork in sent:
        creative, advertiser = artwork.creative, artwork.contract.advertiser
        if creative.category == advertiser.industry or str(creative.pk) in chosen:
            continue
        if moved.get(str(advertiser.pk), creative.created_at) > creative.created_at:
            creative.category, changed = advertiser.industry, True
            creative.save(update_fields=["category"])
    if changed:
        apps.get_model("billboards", "Face").objects.filter(kind="digital").update(changed_at=timezone.now())


class Migration(migrations.Migration):

    dependencies = [
        ('admin', '0003_logentry_add_action_flag_choices'),
        ('billboards', '0004_displaced_plays_so_far'),
        ('ooh_market', '0011_enter_stored_invoices'),
    ]

    operations = [migrations.RunPython(follow_industries, migrations.RunPython.noop)]
