import pytest

from etourism.search.index import SearchIndex
from etourism.search.models import Synonym
from tests.factories import make_trip

HEADINGS = {
    "en": ["Douro Wine Valley", "Red Sea Diving", "Annapurna Trekking", "Skipper's Week", "Tours by Night"],
    "es": ["Vinos de Rioja", "Buceo en Cozumel", "Senderismo en Picos", "Castillos", "Playa Blanca"],
    "fr": ["Vins de Loire", "Plongée en Corse", "Randonnée au Mont Blanc", "Châteaux", "Île de Ré"],
    "de": ["Weinverkostung", "Tauchen auf Malta", "Wanderung im Harz", "Burgen", "Strandurlaub"],
}


def found(text, language="en", synonyms=()):
    index = SearchIndex(HEADINGS[language], [""] * 4 + ["A diverse city."], language, synonyms)
    return index.relevance(text).nonzero()[0].tolist()


@pytest.mark.parametrize(
    ("language", "place", "texts"),
    [
        ("en", 0, "wine tours, wines, vineyards"),
        ("en", 1, "dives, scuba, scuba diving holidays, divng"),
        ("en", 2, "hiking, hikes, treks"),
        ("en", 4, "tours"),
        ("es", 0, "viajes de vino, bodegas, wine"),
        ("es", 1, "bucear, submarinismo"),
        ("es", 3, "castillo"),
        ("fr", 1, "plongees, scuba"),
        ("fr", 2, "randonnées, séjour rando"),
        ("fr", 3, "château"),
        ("de", 0, "wein"),
        ("de", 2, "wandern, wanderungen"),
        ("de", 4, "strand"),
    ],
)
def test_search_knows_endings_and_usual_synonyms(language, place, texts):
    for text in texts.split(", "):
        assert found(text, language) == [place], text


def test_a_short_known_word_is_not_the_start_of_another():
    assert found("ski") == []
    assert found("skip") == [3]


def test_a_language_without_a_stemmer_still_searches():
    assert SearchIndex(["東京の寿司", "Wine"], ["", ""], "ja").relevance("寿司").tolist() == [3, 0]


def test_the_word_itself_comes_before_a_synonym_and_that_before_a_description(traveller):
    trips = [make_trip(name="Scuba week"), make_trip(name="Reef diving")]
    trips.append(make_trip(name="Islands", description="Try scuba.", is_featured=True))
    assert traveller.trips("/?q=scuba") == trips


def test_the_operators_synonym_may_be_a_phrase_goes_one_way_and_replaces_a_usual_one():
    own = [("under the water", "diving, skipper"), ("hiking", "douro valley")]
    assert found("under water red", synonyms=own) == [1]
    assert found("hikes", synonyms=own) == [0]
    assert found("diving", synonyms=own) == [1]


def test_a_failed_search_is_mended_from_its_list(traveller, owner_client):
    trip, failed = make_trip(name="Everest Base Camp"), "/admin/etourism/failedsearch/"
    assert traveller.trips("/?q=Himalayas") == []
    address = "/admin/etourism/synonym/add/?phrase=himalayas"
    assert address in owner_client.get(failed).text
    assert 'value="himalayas"' in owner_client.get(address).text
    owner_client.post(address, {"phrase": " Himalayas", "meanings": "everest, annapurna"})
    assert traveller.trips("/?q=himalaya") == [trip]
    page = owner_client.get(failed).text
    assert "1 trip<" in page
    assert address not in page
    assert "himalayas" not in owner_client.get("/admin/trips/traffic/").text

    for phrase, error in (("HIMALAYAS", "already exists"), ("a, b", "Give one word"), ("?", "Give one word")):
        assert error in owner_client.post(address, {"phrase": phrase, "meanings": "nepal"}).text
    Synonym.objects.get().delete()
    assert traveller.trips("/?q=himalaya") == []
