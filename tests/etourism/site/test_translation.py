"""The site in a made-up language, in which every message that makemessages finds is wrapped in ⟦ ⟧."""

import html
import re
import shutil
from io import StringIO
from pathlib import Path

import pytest
from babel.dates import get_day_names, get_month_names
from babel.messages.mofile import write_mo
from babel.messages.pofile import read_po
from django.core.management import call_command
from django.utils import translation

from etourism.bookings.models import Booking
from tests.etourism.site.samples import WORDS, fill_catalogue
from tests.support import require
from waypost.core.models import Installation, Mail

ROOT = Path(__file__).parents[3]
SOURCES = (
    "etourism",
    "platform/waypost/core/forms.py",
    "templates/etourism",
    "templates/components",
    "templates/base.html",
    "templates/404.html",
)
CALENDAR = {
    name
    for names in (get_day_names, get_month_names)
    for width in ("wide", "abbreviated")
    for name in names(width, locale="en").values()
}
"""Django brings the translations of these."""


@pytest.fixture
def made_up_language(settings, tmp_path, monkeypatch):
    require(shutil.which("xgettext"), "GNU gettext")
    folder = tmp_path / "sources"
    (folder / "locale").mkdir(parents=True)
    for number, source in enumerate(SOURCES):
        (folder / f"{number}{Path(source).suffix}").symlink_to(ROOT / source)
    monkeypatch.chdir(folder)
    settings.LOCALE_PATHS = [folder / "locale"]
    call_command("makemessages", locale=["en_XA"], symlinks=True, verbosity=0)
    file = folder / "locale/en_XA/LC_MESSAGES/django.po"
    template = file.read_text("utf-8").replace("INTEGER; plural=EXPRESSION", "2; plural=(n != 1)")
    with file.with_suffix(".mo").open("wb") as compiled:
        messages = read_po(StringIO(template), locale="en")
        for message in list(messages)[1:]:
            message.string = (
                [f"⟦{each}⟧" for each in message.id] if message.pluralizable else f"⟦{message.id}⟧"
            )
        write_mo(compiled, messages)
    settings.LANGUAGE_CODE = "en-xa"
    with translation.override("en-xa"):
        yield


def untranslated(text):
    text = re.sub(r"<(script|style)\b.*?</\1>|https?://\S+(?=\n)|\S+@example\S+", "", text, flags=re.DOTALL)
    spoken = re.findall(r'(?:aria-label|title|placeholder|alt|og:description" content)="([^"]*)"', text)
    text = html.unescape(" ".join([re.sub(r"<[^>]*>", " ", text), *spoken]))
    while (outer := re.sub("⟦[^⟦⟧]*⟧", " ", text)) != text:
        text = outer
    own = f"{WORDS} {Installation.current().legal_name}".split()
    return set(re.findall(r"[A-Za-z]{2,}", text)) - CALENDAR - set(own)


def test_the_check_sees_plain_text(db):
    assert untranslated('<p title="Tip">⟦Done ⟦too⟧⟧ Left</p>') == {"Tip", "Left"}


@pytest.mark.usefixtures("made_up_language")
def test_no_page_or_mail_has_untranslated_text(traveller):
    pages = [traveller.get(address) for address in ("/", "/you/", "/you/preferences/", "/trips/0/")]
    trip = fill_catalogue()
    address, asking = trip.get_absolute_url(), {"name": "Dawn", "email": "a@example.com", "party_size": 2}
    pages.append(traveller.get("/"))
    traveller.look_at("Diving", 2)
    pages += [
        traveller.post(address, asking | {"other_date": "2001-01-01"}),
        traveller.post(address, asking | {"other_date": "9999-01-01"}),
        traveller.post(address, asking, follow=True),
        traveller.post(Booking.objects.get().get_absolute_url(), follow=True),
        traveller.post(f"/you/wishes/{trip.pk}/", follow=True),
        traveller.post(f"/you/not-interested/{trip.pk}/", follow=True),
        *map(
            traveller.get,
            ("/?page=2", "/?q=0000", "/?category=Diving", address, "/you/", "/you/preferences/"),
        ),
    ]
    mails = Mail.objects.to("a@example.com")
    texts = [page.text for page in pages] + [f"{mail.subject}\n{mail.body}" for mail in mails]
    assert len(mails) == 2
    assert all("⟦" in text for text in texts)
    assert set().union(*map(untranslated, texts)) == set()
