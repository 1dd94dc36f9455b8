import csv
import html
import re
from io import StringIO

import pytest
from django.test import Client

from etourism.glossary.models import Translation
from etourism.translating.texts import every_text
from tests.etourism.translating.support import TRANSLATIONS, api_of, sailing
from tests.factories import day, make_trip, make_user
from tests.files.support import counts, exported_text, load
from waypost.demo.context import Demo
from waypost.demo.parts import bookings, translations, trips
from waypost.files.report import BadRows

pytestmark = pytest.mark.django_db
TAB = "/admin/trips/translations/"


def states(language="de"):
    return {text.part.value: text.state.value for text in every_text(language)}


def worksheet(client, query):
    """The form's fields, as a browser would send them back."""
    page = client.get(TAB + query).text
    fields = re.findall(r'name="(\d+-\w+)"[^>]*?(?:value="([^"]*)"|>([^<]*)</textarea)', page)
    sent = {name: html.unescape(value or text).replace("\n", "\r\n") for name, value, text in fields}
    return sent | {"row": re.findall(r'name="row" value="(\d+)"', page)}


def test_the_export_is_a_worksheet_that_comes_back_filled_in():
    sailing(translated=False)
    rows = list(csv.DictReader(StringIO(exported_text("translations").lstrip("\ufeff"))))
    assert len(rows) == 30 and {row["state"] for row in rows} == {"missing"}
    filled = StringIO()
    writer = csv.DictWriter(filled, rows[0])
    writer.writeheader()
    writer.writerows(row | {"text": f"Le {row['original']}" * (row["language"] == "fr")} for row in rows)
    assert counts(load("translations", filled.getvalue())) == (10, 0, 20, 0)
    assert set(states("fr").values()) == {"done"} and set(states("de").values()) == {"missing"}
    assert counts(load("translations", exported_text("translations"))) == (0, 0, 30, 0)


def test_a_changed_trip_puts_its_translation_out_of_date_until_it_is_translated_again(
    owner_client, traveller
):
    trip = sailing().trip
    load("trips", "code,description,meeting_point,name\nSAIL,Four days.,Pier 9,SAIL  the islands\n")
    assert (states()["description"], states()["meeting_point"], states()["name"]) == (
        "out_of_date",
        "missing",
        "model_translated",
    )
    page = traveller.get(f"/de/trips/{trip.pk}/").text
    assert "Pier 9" in page and "blauen Tor" not in page and "stillen Buchten" in page
    assert "description in German" in owner_client.get("/admin/").text
    for unchanged in (exported_text("translations"), TRANSLATIONS):
        load("translations", unchanged)
        assert states()["description"] == "out_of_date"
    header = "language,trip,part,original,text\n"
    load("translations", f"{header}de,SAIL,description,Three days in quiet coves.,Drei Tage.\n")
    assert states()["description"] == "out_of_date"
    load("translations", f"{header}de,SAIL,description,Four days.,Vier Tage.\n")
    assert states()["description"] == "done"
    trip.refresh_from_db()
    trip.itinerary = ""
    trip.save()
    assert "Leinen los" not in traveller.get(f"/de/trips/{trip.pk}/").text


def test_a_file_as_people_write_it():
    sailing(translated=False)
    rows = "Deutsch;sail;Title;Segeln\nes_MX;SAIL;Meeting point;Muelle\n"
    rows += "FR;SAIL;name;Voile\nfrench;SAIL;name;Voile\n"
    assert counts(load("translations", f"Lang;Tour code;Field;Translation\n{rows}")) == (3, 0, 1, 0)
    assert set(Translation.objects.values_list("language", "text")) == {
        ("de", "Segeln"),
        ("es", "Muelle"),
        ("fr", "Voile"),
    }


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ("xx,SAIL,name,,A", "a language that the site has words for"),
        ("en,SAIL,name,,A", "main language"),
        ("de,,name,Sail,A", "code of the trip"),
        ("de,,extra,,A", "words that this translates"),
        ("de,BARE,description,,A", "no description in the main language"),
        (f"de,SAIL,name,,{'A' * 301}", "300 characters"),
        ("de,SAIL,city,,A\nde,,city,split,B", "differently"),
    ],
)
def test_a_bad_row_names_its_cause_and_nothing_is_stored(row, cause):
    sailing(translated=False)
    make_trip(code="BARE")
    with pytest.raises(BadRows, match=cause):
        load("translations", f"language,trip,part,original,text\nes,SAIL,name,,Vela\n{row}\n")
    assert not Translation.objects.exists()


def test_the_tab_shows_what_is_left_and_saves_only_what_was_touched(owner_client):
    assert "speaks one language" in owner_client.get(TAB).text
    trip = sailing().trip
    assert "3 in trips" in owner_client.get(TAB).text
    assert worksheet(owner_client, "?language=de&state=missing")["row"] == []
    phrases = worksheet(owner_client, "?language=de&state=missing&phrases=1")
    assert phrases["row"] == ["0"] and phrases["0-original"] == "Split"
    owner_client.post(f"{TAB}?language=de", phrases | {"0-words": "Split"})
    assert states()["city"] == "done"

    form = worksheet(owner_client, "?language=de")
    load("translations", "language,trip,part,text\nde,SAIL,name,Von einer Kollegin\n")
    trip.description = "Four days."
    trip.save()
    owner_client.post(f"{TAB}?language=de", form | {"1-words": "Drei\r\nTage.", "2-words": ""})
    stored = dict(trip.translations.filter(language="de").values_list("part", "text"))
    assert stored == {"name": "Von einer Kollegin", "description": "Drei\nTage."}
    assert states()["description"] == "out_of_date"  # they translated what it said before
    form = worksheet(owner_client, "?language=de&state=out_of_date")
    owner_client.post(f"{TAB}?language=de", form)
    assert states()["description"] == "out_of_date"
    owner_client.post(f"{TAB}?language=de", form | {"0-is_right": "on"})
    assert states()["description"] == "done"

    reader = Client()
    reader.force_login(make_user(role="read_only"))
    assert "Save these" not in reader.get(TAB).text and reader.post(TAB, form).status_code == 403
    assert owner_client.get(f"{TAB}?language=xx&state=y&trip=z&page=q").status_code == 200


def test_languages_are_turned_on_in_the_site_settings(owner_client, traveller):
    form = {"answer_days": 3, "hold_minutes": 30, "control_percent": 5, "languages": ["fr"]}
    assert owner_client.post("/admin/etourism/sitesettings/", form).status_code == 302
    assert traveller.get("/fr/").status_code == 200
    owner_client.post("/admin/etourism/sitesettings/", form | {"languages": []})
    assert traveller.get("/fr/").status_code == 404


def test_the_api_writes_lists_and_deletes(owner):
    sailing(translated=False)
    api = api_of(owner)
    rows = [
        {"language": "de", "trip": "SAIL", "part": "name", "text": "Segeln", "model_translated": True},
        {"language": "de", "part": "extra", "original": "Wetsuit", "text": "Neoprenanzug"},
    ]
    assert api.post("/api/v1/translations/", rows).json()["new"] == 2
    listed = api.get("/api/v1/translations/?language=de").json()["results"]
    assert [(each["trip"], each["original"], each["model_translated"]) for each in listed] == [
        ("SAIL", "Sail the islands", True),
        (None, "Wetsuit", False),
    ]
    assert api.delete(f"/api/v1/translations/{listed[0]['id']}/").status_code == 204
    assert states()["name"] == "missing"


def test_the_demo_is_translated_whole_and_marked(traveller):
    for part in (trips, bookings, translations):
        part.seed(Demo(day(0)))
    for language in ("de", "es", "fr"):
        texts = list(every_text(language))
        assert {text.state.value for text in texts} == {"model_translated"}
        assert not [
            each
            for each in texts
            if each.trip and re.search(r"\b(the|and|with) [a-z]", each.translation.text)
        ]
    assert "Inka-Pfad nach Machu Picchu" in traveller.get("/de/?q=wanderung+peru").text
