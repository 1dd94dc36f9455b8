"""Which scene suits a trip, and in what light."""

import re
from collections.abc import Callable
from functools import lru_cache

from PIL import Image

from etourism.landscapes import highlands, land, streets, water
from etourism.landscapes.canvas import Canvas
from etourism.landscapes.skies import DAYLIGHT, Light

SCENES: dict[str, tuple[Callable[[Canvas, Light], None], str]] = {
    "aurora": (highlands.aurora, "aurora|northern lights|arctic|polar|lapland|stargaz"),
    "reef": (water.reef, "div(es? |ing)|scuba|snorkel|reef|coral|aquarium"),
    "desert": (land.desert, "desert|dune|sahara|camel|balloon|wadi|4wd|canyon|pyramids|giza"),
    "forest": (
        highlands.forest,
        "(rain|cloud )?forest|jungle|eco |park|garden|redwood|gorilla|orangutan|waterfall",
    ),
    "savanna": (land.savanna, "safari|wildlife|zoo|migration"),
    "pagodas": (land.pagodas, "temple|pagoda|shrine|monaster|kyoto|tea "),
    "palaces": (land.palaces, "palace|mosque|medina|fort |fortress|mahal|religio"),
    "lake": (highlands.lake, "lake|fjord|kayak|raft|canoe|river"),
    "bay": (water.bay, "sail|cruise|boat|bay|yacht|catamaran|ferry|whale|water"),
    "beach": (water.beach, "beach|islands|island hop|surf|lagoon|coast"),
    "mountains": (highlands.mountains, "trek|hik|mountain|alp|climb|ski |skiing|volcano|glacier|summit"),
    "countryside": (land.countryside, "wine|vine|farm|cycl|bike|countryside|horse"),
    "market": (streets.market, "food|cook|culinary|market|bazaar|lantern|izakaya|tasting|masterclass|dining"),
    "harbour": (
        streets.harbour,
        "old town|village|harbour|histor|cultur|walking|museum",
    ),
    "city": (
        streets.city,
        "city|shop|night|sightseeing|architect|transport|entertain|skyline|bus |downtown|segway|skip the",
    ),
}
"""Each with the beginnings of words that call for it. The first that matches is drawn."""
ANYWHERE = ("countryside", "harbour", "lake", "bay", "forest")


@lru_cache(maxsize=4096)
def scene_for(category: str, name: str, seed: int) -> str:
    """The name says more than the category: a desert safari has dunes, not giraffes."""
    for text in (name, category):
        for scene, (_, words) in SCENES.items():
            if re.search(rf"\b({words})", re.sub(r"\W", " ", text) + " ", re.IGNORECASE):
                return scene
    return ANYWHERE[seed % len(ANYWHERE)]


def draw_landscape(scene: str, seed: int, size: tuple[int, int]) -> Image.Image:
    """Consecutive seeds take different times of day, so that neighbours in a catalogue differ."""
    canvas = Canvas(size, seed)
    if scene == "banner":
        highlands.banner(canvas)
    else:
        SCENES[scene][0](canvas, DAYLIGHT[seed % len(DAYLIGHT)])
    return canvas.finished()
