from django.db.models import Sum

from billboards.delivery.models import DailyDelivery, SetAsidePlay
from billboards.delivery.postings import crew_tasks, crew_work
from waypost.core.models import Installation
from waypost.core.tiles import Bars, Chart, Chore, at, day_names, recent_days


def _plays() -> Bars:
    days = recent_days()
    sold = DailyDelivery.objects.filter(day__gte=days[0], flight__isnull=False).order_by()
    plays = dict(sold.values_list("day").annotate(total=Sum("plays")))
    return day_names(days), {"Plays": [plays.get(day, 0) for day in days]}


TILES = [
    Chore(
        "Posting due",
        320,
        icon="paint-roller",
        records=lambda _: crew_work(Installation.current().today()),
        load=crew_tasks,
        item=lambda task: (
            f"{'Up' if task.goes_up else 'Down'}: {task.face}",
            at("postings", q=task.face.code),
        ),
        page=at("postings"),
    ),
    Chore(
        "Plays set aside",
        350,
        icon="list-x",
        records=lambda _: SetAsidePlay.objects.select_related("face").order_by("-pk"),
        item=lambda play: (
            f"{play.face.code}: {play}",
            at("billboards_setasideplay_changelist", q=play.face.code),
        ),
        page=at("billboards_setasideplay_changelist"),
    ),
    Chart("Plays delivered for contracts", 120, bars=_plays),
]
