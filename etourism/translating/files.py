from collections.abc import Iterable, Sequence
from datetime import date
from typing import TYPE_CHECKING, Any

from django.conf import settings
from django.utils.translation import to_language

from etourism.catalogue.files import TRIP_HEADERS
from etourism.catalogue.languages import other_languages, possible_languages
from etourism.glossary.lookup import forget_glossaries
from etourism.glossary.models import OWN_PARTS, Part, Translation, plain
from etourism.translating.texts import TRIPS_PHRASES, Text, every_text, phrases, translation_for
from waypost.core.batches import batched
from waypost.core.phrasebooks import known_languages, language_name
from waypost.errors import Refusal
from waypost.files import cells
from waypost.files.registry import Export, Field, Kind, register

if TYPE_CHECKING:
    from waypost.files.batches import Batch

Rows = dict[tuple[str, str, str], tuple[int, Text, dict[str, Any]]]


def read_language(text: str) -> str:
    """`de`, `de_DE`, `German` and `Deutsch` are one."""
    code, known = to_language(text), [settings.LANGUAGE_CODE, *known_languages()]
    named = {cells.words(language_name(each, within)): each for each in known for within in ("en", each)}
    for reading in (code, code.partition("-")[0], named.get(cells.words(text))):
        if reading in known:
            return str(reading)
    raise ValueError(text)


def store_translations(batch: "Batch") -> None:
    """A row whose words are the stored ones changes nothing, so that sending back an export hides no work."""
    rows, new = _rows_by_key(batch), []
    stored = {
        (each.language, each.part, each.key): each
        for keys in batched({key[2] for key in rows})
        for each in Translation.objects.filter(
            language__in={key[0] for key in rows}, part__in=Part, key__in=keys
        )
    }
    for key, (row, text, values) in rows.items():
        text.translation = before = stored.get(key)
        if before and before.text.split() == values["text"].split():
            was_by_model = before.is_model_translated
            if values.get("model_translated", was_by_model) == was_by_model:
                batch.count(unchanged=1)
                continue
            text.original = before.original
        try:
            translation = translation_for(
                text, key[0], values["text"], by_model=values.get("model_translated", False)
            )
        except Refusal as refusal:
            batch.reject([row], "text", str(refusal))
            continue
        if before:
            translation.save()
            batch.count(changed=1)
        else:
            new.append(translation)
    Translation.objects.bulk_create(new, batch_size=500)
    batch.count(new=len(new))
    forget_glossaries()


def _rows_by_key(batch: "Batch") -> Rows:
    rows: Rows = {}
    used, untranslated = {text.key for text in phrases("")}, 0
    for row, values in batch.records():
        if not values.get("text", "").strip():
            untranslated += 1
        elif values["language"] == settings.LANGUAGE_CODE:
            batch.reject([row], "language", "this is the main language; change the trips themselves")
        elif text := _text_of(batch, row, values):
            first = rows.setdefault((values["language"], *text.key), (row, text, values))
            if plain(first[2]["text"]) != plain(values["text"]):
                batch.reject([row], "text", "an earlier row translates the same text differently")
            elif first[0] != row:
                batch.count(unchanged=1)
            elif not text.trip and text.key not in used:
                batch.note(f"Some {text.part.value} rows translate words that the site does not use now.")
    if untranslated:
        batch.count(unchanged=untranslated)
        batch.note(f"Rows that have no translation yet: {untranslated:,}.")
    return rows


def _text_of(batch: "Batch", row: int, values: dict[str, Any]) -> Text | None:
    part, trip = Part(values["part"]), values.get("trip")
    of_trip = getattr(trip, part) if trip and part in (*OWN_PARTS, *TRIPS_PHRASES) else ""
    original = values.get("original") or of_trip
    if part in OWN_PARTS and not trip:
        batch.reject([row], "trip", f"give the code of the trip whose {part.value} this is")
    elif part not in OWN_PARTS and not original:
        batch.reject([row], "original", "give the words that this translates")
    else:
        return Text(part, original, trip if part in OWN_PARTS else None)
    return None


def export_translations(first: date | None, last: date | None) -> Iterable[Sequence[Any]]:
    """Every text, translated or not, so that the file is a translator's worksheet."""
    begun = Translation.objects.values_list("language", flat=True).distinct()
    for language in sorted({*other_languages(), *begun} & set(possible_languages())):
        for text in every_text(language):
            done, code = text.translation, text.trip.code if text.trip else ""
            words, by_model = (done.text, done.is_model_translated) if done else ("", None)
            yield language, code, text.part.value, text.original, words, by_model, text.state.label.lower()


FIELDS = (
    Field(
        "language",
        cells.Parsed(read_language, "a language that the site has words for, like de or German"),
        True,
        "lang, locale, language code, target language, sprache, langue, idioma",
        "de",
    ),
    Field("trip", cells.Reference(kind="trips"), False, f"{TRIP_HEADERS}, code, tour", "ALP-3"),
    Field(
        "part",
        cells.Choice(
            Part, name="title", extra="extras", caption="photo caption", transfer_details="bank details"
        ),
        True,
        "field, attribute",
        "name",
    ),
    Field("original", cells.Text(), synonyms="source, source text, original text", example="Hut to hut"),
    Field(
        "text",
        cells.Text(),
        True,
        "translation, translated text, target, target text, übersetzung, traduction, traducción",
        "Von Hütte zu Hütte",
        may_be_empty=True,
    ),
    Field("model_translated", cells.Flag(), synonyms="is model translated, machine translated", example="no"),
)
TRANSLATIONS = Kind(
    "translations",
    Translation,
    FIELDS,
    store_translations,
    description="Trips' text in the site's other languages. The export also lists what is missing.",
    api_area="trips",
)
register(TRANSLATIONS)
register(
    Export(
        "translations",
        (*(field.name for field in FIELDS), "state"),
        export_translations,
        TRANSLATIONS.permission("view"),
        TRANSLATIONS.description,
        sides=["trips"],
    )
)
