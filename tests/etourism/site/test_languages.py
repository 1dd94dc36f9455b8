import re
from decimal import Decimal
from io import BytesIO
from xml.etree import ElementTree

import pytest
from django.urls import clear_url_caches
from django.utils import translation
from pypdf import PdfReader

from etourism.bookings import changes, payments
from etourism.bookings.models import Booking
from etourism.catalogue.models import Trip
from etourism.enquiries import requesting
from etourism.visitors.models import Visitor
from tests.etourism.bookings.support import DETAILS, EMAIL, run_out
from tests.etourism.translating.support import api_of, sailing, speak
from tests.etourism.traveller import Traveller
from tests.factories import day, make_trip
from tests.files.support import load
from waypost.cards.gateway import checkout_locale
from waypost.cards.models import CardPayment
from waypost.core.models import Installation, Mail
from waypost.ledger.models import Entry

pytestmark = pytest.mark.django_db
SITE = "http://127.0.0.1:8000"


def names(page):
    return re.findall(
        r'class="card-link"[^>]*>([^<]+)<', page.text.partition('id="trips"')[2].partition("</ul>")[0]
    )


def alternates(page):
    return dict(re.findall(rf'<link rel="alternate" hreflang="([^"]+)" href="{SITE}([^"]+)"', page.text))


def at_checkout(traveller, departure, language):
    choice = {
        "book": 1,
        "departure": departure.key,
        "party_size": 3,
        f"extra_{departure.trip.extras.get().pk}": 1,
    }
    return traveller.post(f"/{language}/trips/{departure.trip_id}/", choice).url


def test_only_languages_that_are_on_answer_and_the_browser_chooses_none(traveller):
    assert traveller.get("/de/").status_code == 404
    assert "hreflang" not in traveller.get("/").text
    speak("de")
    assert '<html lang="de">' in traveller.get("/de", follow=True).text
    assert '<html lang="en">' in traveller.get("/", headers={"accept-language": "de"}).text
    for address in ("/es/", "/en/", "/it/", "/de/admin/", "/de/advertise/", "/de/api/v1/trips/", "/de/de/"):
        assert traveller.get(address).status_code == 404, address
    missing = traveller.get("/de/trips/0/")
    assert "Diese Seite gibt es nicht" in missing.text and 'href="/de/"' in missing.text


def test_every_link_and_form_of_a_page_stays_in_its_language(traveller):
    departure = sailing()
    checkout = at_checkout(traveller, departure, "de")
    pages = (
        "/de/",
        "/de/?category=Sailing",
        "/de/?q=zzzz",
        "/de/you/",
        "/de/you/preferences/",
        "/de/accounts/login/",
    )
    for address in (*pages, f"/de/trips/{departure.trip_id}/", checkout):
        text = re.sub(r"<a [^>]*hreflang[^>]*>", "", traveller.get(address).text)
        links = re.findall(r'(?:href|action|data-total)="(/[^"]*)"', text)
        assert {link for link in links if not link.startswith(("/de/", "/static/"))} <= {"/advertise/"}, (
            address
        )
    assert traveller.post("/de/you/consent/", {"consent": "visit"}).url == "/de/"


def test_a_trip_is_translated_as_far_as_it_goes_and_names_its_other_addresses(traveller):
    trip = sailing().trip
    addresses = {
        "en": f"/trips/{trip.pk}/sail-the-islands/",
        "de": f"/de/trips/{trip.pk}/segeln-zwischen-den-inseln/",
        "es": f"/es/trips/{trip.pk}/a-vela-entre-las-islas/",
        "fr": f"/fr/trips/{trip.pk}/sail-the-islands/",
        "x-default": f"/trips/{trip.pk}/sail-the-islands/",
    }
    pages = {code: traveller.get(address) for code, address in addresses.items()}
    for code, page in pages.items():
        assert alternates(page) == addresses
        assert f'<link rel="canonical" href="{SITE}{addresses[code]}">' in page.text
    for words in ("stillen Buchten", "Leinen los", "Split, Kroatien", "blauen Tor", "Neoprenanzug · 21\xa0$"):
        assert words in pages["de"].text
    assert (
        "960,00\xa0$" in pages["de"].text and "7,5\xa0%" in pages["de"].text and "$960.00" in pages["en"].text
    )
    assert "Sprachmodell" in pages["de"].text and "modelo de lenguaje" not in pages["es"].text
    assert (
        'lang="en"><p>Three days' in pages["fr"].text and "Annulation gratuite jusqu’au " in pages["fr"].text
    )
    assert alternates(traveller.get("/es/?category=Sailing"))["de"] == "/de/?category=Sailing"
    assert 'href="/de/you/?a=%22" lang="de"' in traveller.get("/es/you/?a=%22").text

    for code in ("en", "de"):
        [entry] = ElementTree.fromstring(
            traveller.get("/de/sitemap.xml" if code == "de" else "/sitemap.xml").text
        )
        assert entry[0].text == SITE + addresses[code]
        assert {link.get("hreflang"): link.get("href").removeprefix(SITE) for link in entry[2:]} == addresses
    robots = traveller.get("/robots.txt").text
    assert "Disallow: /fr/bookings/" in robots and f"Sitemap: {SITE}/fr/sitemap.xml" in robots


def test_search_and_kept_fragments_go_by_language_and_follow_a_change(traveller):
    sailing()
    make_trip(name="Hut to hut", category="Trekking")
    for _twice in range(2):
        assert names(traveller.get("/?q=coves")) == ["Sail the islands"]
        assert names(traveller.get("/de/?q=bucht+stille")) == ["Segeln zwischen den Inseln"]
        assert names(traveller.get("/es/?q=navegar")) == ["A vela entre las islas"]
        assert names(traveller.get("/es/?q=croatia&category=Sailing")) == ["A vela entre las islas"]
        assert names(traveller.get("/?q=bucht")) == []
        assert "Come aboard" in traveller.get("/").text
        assert all(words in traveller.get("/de/").text for words in ("an Bord", ">Segeltörns<", "Hut to hut"))
    load(
        "translations", "language,trip,part,text\nde,SAIL,name,Inselhüpfen <query>\nde,SAIL,category,Törns\n"
    )
    assert ">Törns<" in traveller.get("/de/").text
    assert names(traveller.get("/de/?q=inselhupfen")) == ["Inselhüpfen &lt;query&gt;"]


def test_a_language_keeps_nothing_about_its_reader():
    trip, private = sailing().trip, Traveller(**{"sec-gpc": "1"})
    for address in ("/de/", f"/es/trips/{trip.pk}/", "/fr/you/"):
        private.get(address)
    assert set(private.cookies) <= {"csrftoken"} and not Visitor.objects.exists()
    assert '<html lang="en">' in private.get("/").text


def test_a_booking_keeps_its_language_and_the_office_keeps_its_own(traveller, stripe):
    Installation(contact_email="office@example.com", tax_number="DE1").save()
    departure = sailing()
    checkout = at_checkout(traveller, departure, "es").replace("/es/", "/de/")  # they switch at the checkout
    assert "Dieses Feld" in traveller.post(checkout, {"way": "card"}).text
    traveller.post(checkout, DETAILS | {"way": "card"})
    session, booking = stripe.pay(CardPayment.objects.get()), Booking.objects.get()
    own = f"/de/bookings/{booking.token}/"
    assert (session["locale"], session["name"]) == ("de", f"Buchung {booking.reference}")
    ticket = traveller.get(session["success_url"].removeprefix(SITE), follow=True)
    assert ticket.redirect_chain[-1][0] == own
    assert all(words in ticket.text for words in ("Zahlung ist eingegangen", "Neoprenanzug", "Beispielbank"))
    assert "SUMMARY:Segeln zwischen den Inseln" in traveller.get(f"{own}trip.ics").text
    receipt = PdfReader(BytesIO(traveller.get(f"{own}receipt.pdf").getvalue())).pages[0].extract_text()
    assert all(words in receipt for words in ("Seite 1", "Steuernummer", "Neoprenanzug", "1.461,00", "Karte"))

    booking.refresh_from_db()
    payments.refund(booking, Decimal(1000))
    changes.call_off(booking)
    mails = Mail.objects.to(EMAIL).order_by("pk")
    subjects = ("Bestätigt", "Preisnachlass", "Storniert")
    assert [mail.subject for mail in mails] == [f"{each}: Segeln zwischen den Inseln" for each in subjects]
    assert all(SITE + own in mail.body for mail in mails) and "1.000,00\xa0$" in mails[1].body
    office = Mail.objects.to("office@example.com").earliest("pk")
    assert office.subject == "New booking: Sail the islands"
    assert "$1,461.00" in office.body and "Language: German" in office.body
    assert not [label for label in Entry.objects.values_list("label", flat=True) if "Buchung" in label]


def test_a_late_payment_is_told_to_each_side_in_its_own_words(traveller, stripe):
    Installation(contact_email="office@example.com").save()
    departure = sailing()
    traveller.post(at_checkout(traveller, departure, "de"), DETAILS | {"way": "card_in_full"})
    run_out(Booking.objects.get())
    departure.seats = 0
    departure.save()
    traveller.get(stripe.pay(CardPayment.objects.get())["success_url"].removeprefix(SITE))
    assert "1.461,00\xa0$" in Mail.objects.to(EMAIL).get().body
    assert "A payment of $1,461.00" in Mail.objects.to("office@example.com").get().subject


def test_a_mailed_link_outlasts_its_language(traveller):
    trip = sailing().trip
    refused = traveller.post(f"/fr/trips/{trip.pk}/", DETAILS | {"party_size": 2, "other_date": "2001-01-01"})
    assert "Cette date est passée." in refused.text
    link = traveller.post(f"/fr/trips/{trip.pk}/", DETAILS | {"party_size": 2}).url
    speak("de")
    assert traveller.get(link).url == link.removeprefix("/fr")
    requesting.decline(Booking.objects.get())
    assert "/fr/" not in Mail.objects.first().body and "We are sorry" in Mail.objects.first().body


def test_staff_and_programs_say_which_language_a_caller_reads(owner, owner_client):
    departure = sailing()
    caller = DETAILS | {"day": departure.date, "party_size": 1, "method": "transfer", "language": "es"}
    assert (
        "Spanish"
        in owner_client.post(f"/admin/trips/book/?trip={departure.trip_id}", caller, follow=True).text
    )
    api = api_of(owner)
    asked = DETAILS | {"trip": "SAIL", "party_size": 1, "adults": 1, "day": day(100), "method": "transfer"}
    for resource, unknown in (("requests", ("adults", "method")), ("bookings", ("party_size",))):
        sent = {name: value for name, value in asked.items() if name not in unknown}
        assert api.post(f"/api/v1/{resource}/", sent | {"language": "it"}).status_code == 400
        assert api.post(f"/api/v1/{resource}/", sent | {"language": "de"}).json()["language"] == "de"
    assert api.get("/api/v1/bookings/").json()["results"][0]["lines"][0]["name"] == "Adults"
    firsts = [mail.subject.split()[0] for mail in Mail.objects.to(EMAIL).order_by("pk")]
    assert firsts == ["Reserva", "Wir", "Bestätigt:"]


def test_an_account_is_made_and_left_in_the_language(traveller, mailoutbox):
    speak("es")
    made = traveller.post(
        "/es/accounts/signup/", {"email": EMAIL, "password1": "a long enough phrase"}, follow=True
    )
    assert made.redirect_chain[-1][0] == "/es/"
    assert "Abra este enlace" in mailoutbox[0].body and "/es/accounts/confirm" in mailoutbox[0].body
    assert traveller.post("/es/accounts/logout/").url == "/es/"


def test_the_main_language_need_not_be_english(traveller, settings, request):
    settings.LANGUAGE_CODE = "de-at"
    request.addfinalizer(clear_url_caches)
    Installation(locale="de_AT", currency="EUR").save()
    speak("en")
    trip = make_trip(code="T", name="Almwanderung", price_min=1200)
    load("translations", "language,trip,part,text\nEnglish,T,name,Alpine walk\n")
    with translation.override("de-at"):
        main, english = traveller.get("/"), traveller.get("/en/")
    assert "Ihre Reisen" in main.text and "€\xa01.200" in main.text and f'"/trips/{trip.pk}/almw' in main.text
    assert "Your trips" in english.text and "€1,200" in english.text and names(english) == ["Alpine walk"]
    assert Trip.objects.get().name == "Almwanderung"


def test_stripe_gets_only_a_locale_that_it_has():
    assert list(map(checkout_locale, ("pt-br", "de-at", "eu", ""))) == ["pt-BR", "de", "auto", "auto"]
