"""What many screens show, for pages. It asks as a player does, so the two cannot disagree."""

from collections import defaultdict
from collections.abc import Sequence
from datetime import datetime, timedelta

from billboards.inventory.models import Face
from billboards.playout.decisions import SWITCHES_SINCE, Spot, decide_runs
from billboards.playout.models import Switch
from billboards.playout.rundowns import read_revisions, rundowns
from billboards.playout.switches import SwitchSpan

INSTANT = timedelta(microseconds=1)


def spots_on_air(faces: Sequence[Face], start: datetime, end: datetime) -> dict[int, list[Spot]]:
    """By face id, the spots that overlap a span. A closed screen has none."""
    revisions = read_revisions(faces)
    rundowns([(each, each.local_day(start)) for each in revisions])  # far faster than one by one
    stored = Switch.objects.filter(
        face__in=faces, end__gt=start - SWITCHES_SINCE, start__lt=end + SWITCHES_SINCE
    ).order_by("end")
    switches = defaultdict(list)
    for face_id, begins, ends, flight_id in stored.values_list("face", "start", "end", "flight"):
        switches[face_id].append(SwitchSpan(begins.timestamp(), ends.timestamp(), flight_id))
    return {
        each.face_id: [
            spot for run in decide_runs(each, switches[each.face_id], start, end) for spot in run.timed()
        ]
        for each in revisions
    }


def spots_at(faces: Sequence[Face], moment: datetime) -> dict[int, Spot]:
    """By face id, for those that show anything then."""
    return {pk: spots[0] for pk, spots in spots_on_air(faces, moment, moment + INSTANT).items() if spots}
