"""The operator's own content, which fills the spots that no ad takes."""

from collections import defaultdict
from collections.abc import Sequence

from django.db.models import Exists, OuterRef

from billboards.creatives.fit import misfit
from billboards.creatives.models import Creative
from billboards.scheduling.models import HousePlacement
from billboards.scheduling.rules import Media, ScreenRules, changes_too_fast


def house_turns(screens: Sequence[ScreenRules]) -> dict[int, tuple[Media, ...]]:
    """By face id, one round of the content that fits it: each as often as its weight, evenly mixed."""
    is_placed = Exists(HousePlacement.objects.filter(creative=OuterRef("pk")))
    creatives = list(Creative.objects.playable().house().annotate(is_placed=is_placed).order_by("pk"))
    weights: dict[int, dict[int, int]] = defaultdict(dict)
    placements = HousePlacement.objects.filter(face__in=[each.face for each in screens])
    for face_id, creative_id, weight in placements.values_list("face", "creative", "weight"):
        weights[face_id][creative_id] = weight

    def round_for(screen: ScreenRules) -> tuple[Media, ...]:
        if changes_too_fast(screen.face):
            return ()
        turns = []
        for creative in creatives:
            weight = weights[screen.face.pk].get(creative.pk, 0 if creative.is_placed else 1)
            if weight and not misfit(creative, screen.face):
                turns += [((turn + 0.5) / weight, Media.of(creative)) for turn in range(weight)]
        return tuple(media for _, media in sorted(turns, key=lambda turn: turn[0]))

    return {screen.face.pk: round_for(screen) for screen in screens}
