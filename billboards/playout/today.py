from billboards.planning.plans import schedules_with_problems
from waypost.core.tiles import Chore, at

TILES = [
    Chore(
        "Rules that cannot all hold",
        340,
        icon="calendar-x",
        records=lambda _: schedules_with_problems().select_related("face"),
        item=lambda schedule: (schedule.face, at("screen_schedule", schedule.face_id)),
        page=at("schedules", problems="1"),
    )
]
