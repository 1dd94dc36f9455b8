"""Which version of a model serves."""

import math
from functools import partial

from django.core.files.storage import default_storage
from django.db import transaction

from waypost.errors import Refusal
from waypost.jobs import model_files
from waypost.jobs.learners import Learner, get_learner
from waypost.jobs.models import Job, ModelVersion
from waypost.jobs.queue import cancel, enqueue

VERSIONS_KEPT = 10
WENT_LIVE = "Went live: no worse than the simple rule or the version before it."


def consider(version: ModelVersion) -> None:
    """Put a new version live, unless its backtest is worse beyond noise or another is pinned."""
    learner = get_learner(version.learner)
    live = ModelVersion.objects.select_for_update().filter(learner=learner.name, is_live=True).first()
    objection = _objection(learner, version, live)
    version.verdict = objection or WENT_LIVE
    version.save(update_fields=["verdict"])
    if not objection:
        _serve(learner.name, version, pinned=False)
    _prune(learner)


@transaction.atomic
def pin(version: ModelVersion) -> None:
    """Serve this version until an operator says otherwise. Pinning an older one rolls back."""
    if damage := _damage(version):
        raise Refusal(f"Version {version.pk} cannot serve. {damage}")
    _serve(version.learner, version, pinned=True)


@transaction.atomic
def unpin(learner_name: str) -> None:
    """Serve what would serve had nothing been pinned: each version is judged again, the oldest first."""
    learner, live = get_learner(learner_name), None
    stored = ModelVersion.objects.filter(learner=learner_name)
    versions = list(stored.select_for_update().order_by("pk"))
    if not any(version.is_pinned for version in versions):
        return
    for version in versions:
        version.is_pinned = False
        damage = _damage(version)
        objection = f"Taken out of service. {damage}" if damage else _objection(learner, version, live)
        version.verdict, live = objection or WENT_LIVE, live if objection else version
    ModelVersion.objects.bulk_update(versions, ["verdict"])
    _serve(learner_name, live, pinned=False)


@transaction.atomic
def start_afresh(learner_name: str) -> None:
    """For when its data is deleted: no version stays, pinned or in training, and it learns from the rest."""
    training = Job.objects.filter(kind="train", arguments__model=learner_name, status=Job.Status.RUNNING)
    for job_id in training.values_list("pk", flat=True):
        cancel(job_id)
    for version in ModelVersion.objects.filter(learner=learner_name):
        _delete(version)
    transaction.on_commit(partial(_train_again, learner_name))


def _train_again(learner_name: str) -> None:
    if get_learner(learner_name).data_mark():
        enqueue("train", model=learner_name, variant="default")


def _damage(version: ModelVersion) -> str:
    try:
        model_files.read(version.pk, version.variant, str(version.file.name), version.checksum)
    except model_files.UnreachableModel as fault:
        raise Refusal(f"Version {version.pk} cannot be checked just now. {fault}") from fault
    except model_files.DamagedModel as damage:
        return str(damage)
    return ""


def _lead(learner: Learner, version: ModelVersion, form: str) -> tuple[float, float]:
    """How far a form beat the simple rule in a version's backtest, and the noise in that.

    Both are shares of the rule's figure, so that backtests on different data compare.
    """
    figures = version.backtest["figures"]
    # An earlier release may have had another simple rule. Its versions count as level with today's.
    rule = figures.get(learner.simple_rule, figures[form])[learner.metric]
    lead = (figures[form][learner.metric] - rule) * (1 if learner.higher_is_better else -1)
    scale = abs(rule) or 1
    return lead / scale, version.backtest["margins"].get(form, 0) / scale


def _objection(learner: Learner, version: ModelVersion, live: ModelVersion | None) -> str:
    if live and live.is_pinned:
        return f"Held back: version {live.pk} is pinned."
    figures = version.backtest["figures"]
    if version.variant not in figures:
        return "" if live is None else f"Held back: too little data to compare it with version {live.pk}."
    lead, noise = _lead(learner, version, version.variant)
    if lead < -noise:
        own, rule = (figures[form][learner.metric] for form in (version.variant, learner.simple_rule))
        return (
            f"Held back: it scored {own:,.4g} against {rule:,.4g} for the simple rule "
            f"({learner.form_titles[learner.simple_rule]}), which is worse beyond noise."
        )
    if live is None or live.variant not in live.backtest["figures"]:
        return ""
    # The same held-out data is the fairer test, where this backtest scored the live form too.
    scored_in = version if live.variant != version.variant and live.variant in figures else live
    live_lead, live_noise = _lead(learner, scored_in, live.variant)
    if lead < live_lead - math.hypot(noise, live_noise):
        return (
            f"Held back: it leads the simple rule by {lead:.1%} where version {live.pk} leads by "
            f"{live_lead:.1%}, which is worse beyond noise."
        )
    return ""


def _serve(learner_name: str, version: ModelVersion | None, *, pinned: bool) -> None:
    """With no version, the simple rule serves."""
    ModelVersion.objects.filter(learner=learner_name).update(is_live=False, is_pinned=False)
    if version:
        version.is_live, version.is_pinned = True, pinned
        version.save(update_fields=["is_live", "is_pinned"])
    if on_change := get_learner(learner_name).on_change:
        on_change()


def _prune(learner: Learner) -> None:
    for version in ModelVersion.objects.filter(learner=learner.name, is_live=False)[VERSIONS_KEPT:]:
        _delete(version)


def _delete(version: ModelVersion) -> None:
    transaction.on_commit(partial(default_storage.delete, str(version.file.name)))
    version.delete()
