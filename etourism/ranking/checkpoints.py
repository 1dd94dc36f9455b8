"""Folding the log into a stored state. Folding it in steps and replaying it whole give the same state."""

import logging
from functools import partial
from typing import Any

from django.core.files.storage import default_storage
from django.db import transaction
from django.db.models import Max, Min

from etourism.ranking.log import lessons_between, log_mark, newest_click_id
from etourism.ranking.models import Checkpoint
from etourism.search.snapshot import Catalogue
from etourism.visitors.models import Click
from waypost.core.tokens import digest
from waypost.jobs import model_files
from waypost.jobs.models import ModelVersion
from waypost.learning.results import Backtest, Trained
from waypost.learning.trips.model import TripModel

logger = logging.getLogger(__name__)

LEARNER = "trips"


def serving_variant() -> str:
    """The default form learns from the first click on, unless a backtest has put it behind popularity."""
    versions = ModelVersion.objects.filter(learner=LEARNER)
    if live := versions.filter(is_live=True).values_list("variant", flat=True).first():
        return live
    latest = versions.filter(variant="default").values_list("data_mark", flat=True).first()
    return "popularity" if latest else "default"


def stored_file(variant: str) -> tuple[str, str] | None:
    """The name and checksum of the newest state that holds this variant's tables."""
    forms = ["paper"] if variant == "paper" else ["paper", "default"]
    stores = (
        Checkpoint.objects.filter(form__in=forms),
        ModelVersion.objects.filter(learner=LEARNER, variant__in=forms),
    )
    files = [
        row
        for store in stores
        for row in store.order_by("-pk").values_list("created_at", "file", "checksum")[:1]
    ]
    return max(files)[1:] if files else None


def restore(
    catalogue: Catalogue, variant: str, file: tuple[str, str] | None
) -> tuple[TripModel, dict[str, Any]]:
    """A model, and what its file says of where it stands in the log. Without a sound file it is new."""
    model = TripModel(catalogue.features, variant)
    if file:
        try:
            # Past the cache of files: the model copies what it needs, and checkpoints come every few minutes.
            stored = model_files.read.__wrapped__(0, variant, *file)
        except model_files.DamagedModel as damage:
            logger.error("The trip learner starts again from its log. %s", damage)
        else:
            model.restore(stored.arrays, stored.settings["labels"])
            return model, stored.settings
    return model, {"last_click": 0}


def fold(catalogue: Catalogue, variant: str) -> Trained:
    """Carry the stored state on to the end of the log, or replay it all if what it rests on has changed."""
    until = newest_click_id()
    model, stored = restore(catalogue, variant, stored_file(variant))
    if not _can_continue(catalogue, stored):
        return replay(catalogue, variant)
    mark = log_mark(until)
    model.learn(lessons_between(catalogue, stored["last_click"], until))
    return _packed(catalogue, model, until, mark)


def replay(catalogue: Catalogue, variant: str) -> Trained:
    until, model = newest_click_id(), TripModel(catalogue.features, variant)
    mark = log_mark(until)
    model.learn(lessons_between(catalogue, 0, until))
    return _packed(catalogue, model, until, mark)


def is_behind() -> bool:
    latest = Checkpoint.objects.order_by("pk").values_list("log_mark", flat=True).last()
    return log_mark(newest_click_id()) != (latest or "")


def keep(form: str, file: tuple[str, str], mark: str) -> None:
    """The one before stays, for a process that is reading it now."""
    Checkpoint.objects.create(form=form, file=file[0], checksum=file[1], log_mark=mark)
    for old in Checkpoint.objects.order_by("-pk")[2:]:
        transaction.on_commit(partial(default_storage.delete, str(old.file.name)))
        old.delete()


def _can_continue(catalogue: Catalogue, stored: dict[str, Any]) -> bool:
    last = stored["last_click"]
    if not last or (stored["log_mark"], stored["catalogue"]) != (log_mark(last), digest(catalogue.facts)):
        return False
    # An import may bring clicks that are older than those already learned.
    earliest_new = Click.log.filter(pk__gt=last).aggregate(time=Min("time"))["time"]
    return (
        not earliest_new or earliest_new >= Click.log.filter(pk__lte=last).aggregate(time=Max("time"))["time"]
    )


def _packed(catalogue: Catalogue, model: TripModel, until: int, mark: str) -> Trained:
    settings = {
        "labels": catalogue.features.labels,
        "catalogue": digest(catalogue.facts),
        "last_click": until,
        "log_mark": mark,
    }
    return Trained(model.arrays(), settings, Backtest({}, ""))
