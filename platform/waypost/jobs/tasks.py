from dataclasses import asdict
from datetime import timedelta
from typing import Any

from django.db.models import Q
from django.utils import timezone

from waypost.jobs import model_files, versions
from waypost.jobs.learners import all_learners, get_learner
from waypost.jobs.models import Job, ModelVersion, WorkerHeartbeat
from waypost.jobs.queue import TRAINING, enqueue, job
from waypost.jobs.runs import Run

RETRAIN_AFTER = timedelta(days=1)


@job("Train the {model} model ({variant})", queue=TRAINING)
def train(run: Run, model: str, variant: str) -> None:
    learner = get_learner(model, variant)
    data_mark = learner.data_mark()
    run.log(f"Training {learner.title.lower()}, {variant} form.")
    trained = learner.train(variant, run.progress)
    run.log(trained.backtest.method)
    for form, figures in trained.backtest.figures.items():
        run.log(f"{learner.form_titles.get(form, form)}: {learner.metric} {figures[learner.metric]:,.4g}")
    file_name, checksum = model_files.write(model, trained)

    def store() -> dict[str, Any]:
        version = ModelVersion.objects.create(
            learner=model,
            variant=variant,
            file=file_name,
            checksum=checksum,
            backtest=asdict(trained.backtest),
            curves=trained.curves,
            data_mark=data_mark,
            job=run.job,
        )
        versions.consider(version)
        return {"version": version.pk, "live": version.is_live, "verdict": version.verdict}

    run.on_completion(store)


@job("Evaluate the {model} model", queue=TRAINING)
def evaluate(run: Run, model: str) -> dict[str, Any]:
    return asdict(get_learner(model).evaluate(run.progress))


def _learners_to_retrain() -> list[str]:
    """Those with new data and no recent training, and those whose model file was lost."""
    names = []
    for name, learner in all_learners().items():
        latest = ModelVersion.objects.filter(learner=name).only("data_mark", "job").first()
        recent = Job.objects.filter(
            kind="train", arguments__model=name, created_at__gt=timezone.now() - RETRAIN_AFTER
        )
        if latest and not latest.data_mark:
            recent = recent.filter(pk__gt=latest.job_id or 0)
        if not recent.exists() and learner.data_mark() not in ("", latest and latest.data_mark):
            names.append(name)
    return names


@job("Retrain on new data", every=timedelta(minutes=10), only_if=lambda: bool(_learners_to_retrain()))
def retrain(run: Run) -> None:
    for name in _learners_to_retrain():
        enqueue("train", model=name, variant="default")


@job("Forget old jobs", every=timedelta(hours=1))
def prune_jobs(run: Run) -> None:
    now = timezone.now()
    routine = Q(period__isnull=False, status=Job.Status.SUCCEEDED, finished_at__lt=now - timedelta(days=2))
    Job.objects.filter(routine | Q(finished_at__lt=now - timedelta(days=90))).delete()
    WorkerHeartbeat.objects.filter(seen_at__lt=now - timedelta(days=1)).delete()
