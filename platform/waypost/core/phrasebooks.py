"""Waypost's own words in other languages, as gettext's files. With Babel, no GNU tool is needed."""

import re
from collections.abc import Iterator
from io import BytesIO
from pathlib import Path

from babel import Locale, localedata
from babel.messages import Catalog, Message
from babel.messages.extract import DEFAULT_KEYWORDS, extract
from babel.messages.mofile import write_mo
from babel.messages.pofile import read_po, write_po
from django.apps import apps
from django.conf import settings
from django.utils.translation import templatize, to_language, to_locale

from waypost.core.discovery import OWN_PACKAGES

KEYWORDS = DEFAULT_KEYWORDS | {
    f"{name}_lazy": DEFAULT_KEYWORDS[name] for name in ("gettext", "ngettext", "pgettext", "npgettext")
}
PLACEHOLDER = re.compile(r"%(?:\(\w+\))?[sd%]?|\{\w*\}|</?\w[^>]*>")


def known_languages() -> list[str]:
    """English, and every language that has a compiled file: Waypost's, or the operator's own."""
    files = (
        file for folder in settings.LOCALE_PATHS for file in Path(folder).glob("*/LC_MESSAGES/django.mo")
    )
    names = {"en"} | {file.parents[1].name for file in files}
    return sorted(to_language(name) for name in names if localedata.exists(name))


def language_name(code: str, read_in: str = "") -> str:
    """As its own speakers write it, unless it is to be read in another language."""
    if not localedata.exists(to_locale(code)):
        return code
    name = Locale.parse(to_locale(code)).get_display_name(to_locale(read_in or code)) or code
    return name[0].upper() + name[1:]


def marked_messages() -> Catalog:
    """All that the code and the templates mark for translation."""
    found = Catalog(project="Waypost")
    for source in _sources():
        for _line, texts, comments, context in extract(
            "python", BytesIO(source.encode()), KEYWORDS, ["Translators:"]
        ):
            found.add(texts, auto_comments=comments, context=context)
    return found


def file_of(folder: Path, language: str) -> Path:
    return folder / to_locale(language) / "LC_MESSAGES/django.po"


def read(file: Path) -> Catalog:
    """An empty catalogue, if there is no such file."""
    locale = file.parents[1].name
    if not file.exists():
        return Catalog(locale, header_comment="", project="Waypost", fuzzy=False)
    return read_po(BytesIO(file.read_bytes()), locale, abort_invalid=True)


def is_translated(message: Message) -> bool:
    return all(_forms(message.string or "")) and not message.fuzzy


def has_other_placeholders(message: Message) -> bool:
    """Such a translation would lose an amount or a link, or fail the page."""
    originals = [sorted(PLACEHOLDER.findall(text)) for text in _forms(message.id)]
    return any(sorted(PLACEHOLDER.findall(text)) not in originals for text in _forms(message.string) if text)


def refresh(file: Path, marked: Catalog, besides: Path | None = None) -> Catalog:
    """Brings a file up to date with what is marked, and compiles its sound translations.

    Where it has no translation, it takes that of the file `besides`. An operator's translations of words
    that are no longer marked stay as comments, since nothing else holds them.
    """
    catalogue = read(file)
    marked.creation_date = catalogue.creation_date
    catalogue.update(marked, no_fuzzy_matching=True)
    others = read(besides) if besides else Catalog()
    sound = Catalog(catalogue.locale, project="Waypost", fuzzy=False)
    sound.mime_headers = catalogue.mime_headers
    for message in messages_of(catalogue):
        if not any(_forms(message.string or "")) and (other := others.get(message.id, message.context)):
            message.string = other.string
        if is_translated(message) and not has_other_placeholders(message):
            sound[message.id] = message
    file.parent.mkdir(parents=True, exist_ok=True)
    with file.open("wb") as text, file.with_suffix(".mo").open("wb") as compiled:
        write_po(
            text, catalogue, width=0, no_location=True, sort_output=True, ignore_obsolete=file == besides
        )
        write_mo(compiled, sound)
    return catalogue


def messages_of(catalogue: Catalog) -> list[Message]:
    """Without its header."""
    return [message for message in catalogue if message.id]


def _forms(text: object) -> list[str]:
    return list(text) if isinstance(text, list | tuple) else [str(text or "")]


def _sources() -> Iterator[str]:
    own = [Path(app.path) for app in apps.get_app_configs() if app.name.startswith(OWN_PACKAGES)]
    folders: list[Path] = [*own, *settings.TEMPLATES[0]["DIRS"]]  # type: ignore[misc]
    for file in sorted({file for folder in folders for file in folder.rglob("*")}):
        if file.suffix == ".py" and "gettext" in (code := file.read_text("utf-8")):
            yield code
        elif file.suffix in (".html", ".txt") and "templates" in file.parts:
            # Django turns a template into calls among filler, with indents that Python would refuse.
            yield "\n".join(map(str.strip, templatize(file.read_text("utf-8")).splitlines()))
