"""The operator's own content, which fills the spots that no ad takes."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from django.db.models import Exists, OuterRef, QuerySet

from billboards.creatives.fit import misfit
from billboards.creatives.models import Creative, HousePlacement
from billboards.inventory.models import Face


def house_turns(faces: Sequence[Face]) -> dict[int, tuple[Creative, ...]]:
    """By face id, one round of the content that fits it: each as often as its weight, evenly mixed."""
    turns: dict[int, list[tuple[float, Creative]]] = defaultdict(list)
    for creative, face, weight in _wanted(Creative.objects.playable().house(), faces):
        if not _obstacle(creative, face):
            turns[face.pk] += [((turn + 0.5) / weight, creative) for turn in range(weight)]
    return {
        face.pk: tuple(creative for _, creative in sorted(turns[face.pk], key=lambda turn: turn[0]))
        for face in faces
    }


def playing_nowhere(creatives: QuerySet[Creative]) -> dict[int, str]:
    """By id, the approved house content among them that no screen plays, with the reason."""
    house = Creative.objects.playable().house().filter(pk__in=creatives.values("pk"))
    reasons = dict.fromkeys(house.values_list("pk", flat=True), "There is no screen for it.")
    for creative, face, _ in _wanted(house, list(Face.objects.screens())) if reasons else ():
        if creative.pk not in reasons:
            continue
        if obstacle := _obstacle(creative, face):
            reasons[creative.pk] = f"On {face.code}, {obstacle}."
        else:
            del reasons[creative.pk]
    return reasons


def _wanted(creatives: QuerySet[Creative], faces: Sequence[Face]) -> Iterator[tuple[Creative, Face, int]]:
    """Each creative with each of those screens that it is meant for, and its weight there."""
    face_of, placed = {face.pk: face for face in faces}, defaultdict(list)
    placements = HousePlacement.objects.filter(face__in=faces, creative__in=creatives)
    for face_id, creative_id, weight in placements.values_list("face", "creative", "weight"):
        placed[creative_id].append((face_of[face_id], weight))
    everywhere = [(face, 1) for face in faces]
    is_placed = Exists(HousePlacement.objects.filter(creative=OuterRef("pk")))
    for creative in creatives.annotate(is_placed=is_placed).order_by("pk"):
        for face, weight in placed[creative.pk] if creative.is_placed else everywhere:
            yield creative, face, weight


def _obstacle(creative: Creative, face: Face) -> str | None:
    return "the spots are too short for a roadside" if face.changes_too_fast else misfit(creative, face)
