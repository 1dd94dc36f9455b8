"""Travel's usual synonyms, and the operator's own."""

from collections import defaultdict
from collections.abc import Iterable

from etourism.search.words import Language

Phrase = tuple[str, ...]
"""The stems of its keywords."""

LANGUAGES = ("en", "es", "fr", "de")
USUAL = """
diving, scuba | buceo, bucear, submarinismo | plongée | tauchen, tauchgang
snorkelling, snorkeling, snorkel | esnórquel | randonnée palmée | schnorcheln
trekking, trek, hiking, hiker, hillwalking | senderismo, caminata | randonnée, rando | wandern, wanderung
climbing, mountaineering | escalada, alpinismo | escalade, alpinisme | klettern, bergsteigen
cycling, bike, biking, bicycle | ciclismo, bicicleta, bici | vélo, cyclisme | radtour, fahrrad, radfahren
sailing, yacht, catamaran | vela, velero | voile, voilier | segeln, segeltörn
boat, cruise | barco, crucero | bateau, croisière | boot, bootstour, kreuzfahrt
kayak, canoe, paddling | piragüismo, canoa | canoë | kajak, kanu, paddeln
rafting, whitewater, white water | aguas bravas | eaux vives | wildwasser
skiing, ski, snowboarding | esquí, esquiar | skier | skifahren
horse, horseback, equestrian | caballo, cabalgata | cheval, équitation | reiten, pferd
beach, seaside | playa | plage, balnéaire | strand, badeurlaub
wildlife, safari, animal | fauna, animales | faune, animaux | tiere, wildtiere
birdwatching, birding, bird | aves, ornitología | oiseaux, ornithologie | vögel, vogelbeobachtung
wine, winery, vineyard | vino, bodega, viñedo | vin, vignoble, œnologie | wein, weingut, weinprobe
food, foodie, culinary, gastronomy, cuisine | comida, gastronomía | gastronomie | essen, kulinarisch
cooking, cookery | cocina | cours de cuisine | kochen, kochkurs
culture, heritage, history, historical | cultura, historia | patrimoine, histoire | kultur, geschichte
city break, sightseeing | escapada urbana | escapade urbaine | städtereise, stadtrundfahrt
spa, wellness, hot springs | balneario, termas | bien-être, thermes | therme
northern lights, aurora | aurora boreal | aurore boréale | nordlicht, polarlicht
family, kids, children | familia, niños | famille, enfants | familie, kinder
honeymoon, romantic | luna de miel, romántico | lune de miel, romantique | flitterwochen, romantisch
"""
"""A line for each meaning, with its words in each of `LANGUAGES`."""


def usual_groups(code: str) -> list[list[str]]:
    """English is in each, since many trips are named in it whatever the traveller speaks."""
    lines = [dict(zip(LANGUAGES, line.split(" | "), strict=True)) for line in USUAL.strip().splitlines()]
    codes = [each for each in LANGUAGES if each in ("en", code)]
    return [[phrase for each in codes for phrase in line[each].split(", ")] for line in lines]


def thesaurus(language: Language, own: Iterable[tuple[str, str]]) -> dict[Phrase, set[Phrase]]:
    """What else each phrase finds. `own` are the operator's (phrase, meanings), which go one way only."""

    def phrases(texts: Iterable[str]) -> set[Phrase]:
        return {tuple(language.stems(language.keywords(text))) for text in texts} - {()}

    added: dict[Phrase, set[Phrase]] = defaultdict(set)
    for text, meanings in own:
        for phrase in phrases([text]):
            added[phrase] |= phrases(meanings.split(","))
    groups = map(phrases, usual_groups(language.code))
    return {phrase: group for group in groups for phrase in group} | added
