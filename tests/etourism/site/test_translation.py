"""The site in a made-up language, in which every message that makemessages finds is wrapped in ⟦ ⟧."""

import html
import re
import shutil
from decimal import Decimal
from io import StringIO
from pathlib import Path

import pytest
from babel.dates import get_day_names, get_month_names
from babel.messages.mofile import write_mo
from babel.messages.pofile import read_po
from django.core.management import call_command
from django.utils import translation

from etourism.bookings import changes, payments
from etourism.bookings.models import Booking
from etourism.catalogue.models import Departure, Extra, SiteSettings
from etourism.departures.manifests import renew_guide_link
from tests.etourism.bookings.support import mailed_link, make_departure
from tests.etourism.site.samples import WORDS, fill_catalogue
from tests.factories import day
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
    texts = [text.replace(Booking.objects.get().reference, "") for text in texts]
    assert len(mails) == 2
    assert all("⟦" in text for text in texts)
    assert set().union(*map(untranslated, texts)) == set()


@pytest.mark.usefixtures("made_up_language")
def test_no_page_or_mail_of_a_booking_has_untranslated_text(traveller):
    SiteSettings(transfer_details="123", takes_payment_on_the_day=True, tax_percent=5).save()
    first = make_departure(days=100, name="Dawn", has_pickup=True, meeting_point="Dawn", no_refund_days=7)
    other = Departure.objects.create(trip=first.trip, date=day(120))
    Extra.objects.create(trip=first.trip, name="Dawn", price=5)
    address, choice = first.trip.get_absolute_url(), {"book": 1, "departure": first.key, "party_size": 2}
    pages = [traveller.get(address), traveller.post(address, choice, follow=True)]
    booking = Booking.objects.get()
    own, details = booking.get_absolute_url(), {"name": "Dawn", "email": "a@example.com", "pickup": "Dawn"}
    pages.append(traveller.post(f"{own}checkout/", details | {"way": "transfer"}, follow=True))
    pages += [traveller.get(link := mailed_link()), traveller.post(link, follow=True)]
    payments.record_payment(booking, Decimal(300), "transfer")
    renew_guide_link(first)
    pages += map(traveller.get, (f"{own}date/", f"{own}date/?departure={other.key}", f"{own}cancel/"))
    pages += map(traveller.get, ("/tickets/0/", f"/guide/{first.guide_token}/"))
    changes.move(booking, other.date)
    payments.refund(booking, Decimal(5))
    pages.append(traveller.post(f"{own}cancel/", {"fee_seen": 0}, follow=True))
    payments.record_refund(booking, Decimal(300))
    payments.receive(booking, Decimal(5), "card")
    texts = [page.text for page in pages] + [f"{mail.subject}\n{mail.body}" for mail in Mail.objects.all()]
    assert len(texts) == 19
    assert set().union(*(untranslated(text.replace(booking.reference, "")) for text in texts)) <= {"UTC"}
