import gettext
from io import StringIO

import pytest
from babel.messages import Message
from django.conf import settings
from django.core.management import call_command

from waypost.core import phrasebooks
from waypost.errors import Refusal

SHIPPED = settings.LOCALE_PATHS[1]
HOW = "Run `python manage.py translate --shipped de es fr`, fill in the files, and run it again."


@pytest.fixture(scope="module")
def marked():
    return phrasebooks.marked_messages()


def compiled(file):
    with file.with_suffix(".mo").open("rb") as content:
        return gettext.GNUTranslations(content)


def test_strings_are_found_in_code_pages_mail_and_filters(marked):
    found = {message.id for message in marked}
    assert {"That date is full.", "Seats held", "Skip to content", "Refund sent: %(trip)s", "D j M Y"} < found
    assert ("%(seats)s seat left", "%(seats)s seats left") in found


@pytest.mark.parametrize("language", ["de", "es", "fr"])
def test_every_marked_string_is_translated_with_its_placeholders_and_compiled(marked, language):
    file = phrasebooks.file_of(SHIPPED, language)
    catalogue, ready = phrasebooks.read(file), compiled(file)
    messages = phrasebooks.messages_of(catalogue)
    assert "Model-translated" in catalogue.header_comment
    assert {(each.id, each.context) for each in messages if phrasebooks.is_translated(each)} == {
        (each.id, each.context) for each in phrasebooks.messages_of(marked)
    }, HOW
    assert [each.id for each in messages if phrasebooks.has_other_placeholders(each)] == []
    for each in messages:
        if each.pluralizable:
            assert (ready.ngettext(*each.id, 1), ready.ngettext(*each.id, 2)) == (
                each.string[0],
                each.string[-1],
            )
        else:
            assert each.string == (
                ready.pgettext(each.context, each.id) if each.context else ready.gettext(each.id)
            ), HOW


@pytest.mark.parametrize(
    ("original", "translation"),
    [
        ("Pay %(amount)s", "Zahlen"),
        ("Pay %(amount)s", "%(betrag)s zahlen"),
        ("%s%% off", "%s % weniger"),
        ("{first} to {last}", "ab {first}"),
        ("From <strong>%s</strong>", "Ab <strong>%s"),
        (("%d day", "%d days"), ("%d Tag", "%s Tage")),
    ],
)
def test_other_placeholders_are_seen(original, translation):
    assert phrasebooks.has_other_placeholders(Message(original, translation))


def test_an_operator_adds_a_language_with_no_gettext_tools(settings, tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", "")
    settings.LOCALE_PATHS = [tmp_path, SHIPPED]
    call_command("translate", "pt-br", "de", stdout=StringIO())
    file = tmp_path / "pt_BR/LC_MESSAGES/django.po"
    text = file.read_text("utf-8")
    for original, translation in (("Book now", "Reservar"), ("Booking %s", "Reserva")):
        text = text.replace(f'msgid "{original}"\nmsgstr ""', f'msgid "{original}"\nmsgstr "{translation}"')
    file.write_text(text, "utf-8")
    with pytest.raises(Refusal, match=r"placeholders.*\nReserva$"):
        call_command("translate", "pt-br", stdout=StringIO())
    assert list(map(compiled(file).gettext, ("Book now", "Booking %s"))) == ["Reservar", "Booking %s"]
    assert compiled(phrasebooks.file_of(tmp_path, "de")).gettext("Book now") == "Jetzt buchen"
    assert phrasebooks.known_languages() == ["de", "en", "es", "fr", "pt-br"]
    with pytest.raises(Refusal, match="not a language"):
        call_command("translate", "../x")


def test_a_translation_of_words_that_have_gone_is_not_thrown_away(marked, tmp_path):
    file = phrasebooks.file_of(tmp_path, "it")
    file.parent.mkdir(parents=True)
    file.write_text('msgid "Words of an earlier release"\nmsgstr "Parole di prima"\n')
    for _again in range(2):
        phrasebooks.refresh(file, marked, besides=phrasebooks.file_of(SHIPPED, "it"))
    assert '#~ msgstr "Parole di prima"' in file.read_text("utf-8")
