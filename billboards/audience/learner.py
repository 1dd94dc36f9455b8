from datetime import timedelta

from django.db.models import Count, Max, Min, OuterRef, Subquery, Sum
from django.utils import timezone

from billboards.audience.models import AudienceCount, Condition, FeedHour, has_counts
from billboards.inventory.models import Change, Face
from waypost.jobs.learners import Learner, register
from waypost.learning.results import Backtest, Progress, Trained


def train(variant: str, progress: Progress) -> Trained:
    from billboards.audience.history import stored_records
    from waypost.learning.audience import training

    progress(0, "Reading the counts")
    return training.train(stored_records(), variant, progress)


def evaluate(progress: Progress) -> Backtest:
    from billboards.audience.history import stored_records
    from waypost.learning.audience import training

    progress(0, "Reading the counts")
    return training.evaluate(stored_records(), progress)


def data_mark() -> str:
    # The sum notices counts that an import corrected in place.
    counts = AudienceCount.objects.aggregate(rows=Count("pk"), people=Sum("count"))
    return f"{counts['rows']} counts of {counts['people']} people" if counts["rows"] else ""


def advice() -> list[str]:
    counts, screens = AudienceCount.objects, Face.objects.screens()
    # Face by face, since only that order has an index.
    times = counts.filter(face=OuterRef("pk")).values("time")
    first, last = (Subquery(times.order_by(order)[:1]) for order in ("time", "-time"))
    span = Face.objects.aggregate(first=Min(first), last=Max(last))
    if span["first"] is None:
        return ["Import audience counts by the hour or finer. Four weeks give a first forecast."]
    uncounted = screens.exclude(has_counts()).count()
    lines = {
        "Import a full year of counts, so that it learns the seasons and each public holiday.": (
            span["last"] - span["first"] < timedelta(weeks=51)
        ),
        f"The latest count is from {span['last']:%d %B %Y}. Newer ones would bring the level up to date.": (
            timezone.now() - span["last"] > timedelta(weeks=4)
        ),
        f"Screens with no counts: {uncounted}. Their weekly impressions stand in.": uncounted,
        "Give screens a local time zone. It is what tells their country's public holidays.": (
            screens.filter(timezone="UTC").exists()
        ),
        "Give screens a population, to see GRP.": screens.filter(population=None).exists(),
        "Name the creative in each count, so that it learns which ads draw people when.": (
            not counts.exclude(creative=None).exists()
        ),
        "Turn on the weather feed, or enter the weather and planned events for the days ahead.": (
            not any(each.objects.filter(time__gte=timezone.now()).exists() for each in (Condition, FeedHour))
        ),
    }
    return [line for line, applies in lines.items() if applies]


register(
    Learner(
        name="audience",
        title="Audience forecast",
        purpose="Forecasts how many people pass each screen in each hour, for schedules and prices.",
        metric="rmse",
        metric_title="Error in people an hour (RMSE)",
        higher_is_better=False,
        simple_rule="hour_of_week_mean",
        form_titles={
            "default": "Default (Poisson FFM)",
            "paper": "The paper's FFM",
            "fm_als": "The paper's FM, by ALS",
            "matrix_factorisation": "Matrix factorisation",
            "recent_mean": "Recent mean, holidays apart",
            "hour_of_week_mean": "Hour-of-week mean",
        },
        train=train,
        evaluate=evaluate,
        data_mark=data_mark,
        advice=advice,
        on_change=lambda: Face.objects.screens().touch(Change.FORECAST),
    )
)
