from django.urls import reverse

from etourism.catalogue.languages import other_languages
from etourism.glossary.models import Translation
from waypost.core.phrasebooks import language_name
from waypost.core.tiles import Chore, at


def _item(translation: Translation) -> tuple[str, str]:
    name = f"{translation.trip}: {translation.part} in {language_name(translation.language, 'en')}"
    return name, f"{reverse('admin:translations')}?language={translation.language}&trip={translation.trip_id}"


TILES = [
    Chore(
        "Translations out of date",
        270,
        permission="etourism.change_translation",
        icon="languages",
        records=lambda _: (
            Translation.objects.filter(is_out_of_date=True, language__in=other_languages())
            .select_related("trip")
            .order_by("pk")
        ),
        item=_item,
        page=at("translations", state="out_of_date"),
    )
]
