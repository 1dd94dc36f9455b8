"""A page for each learner, in an operator's words."""

from dataclasses import dataclass
from typing import Any

from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect

from waypost.core.console import Entry, Menu, attempt, page, render_page
from waypost.core.sides import is_on
from waypost.jobs import versions
from waypost.jobs.learners import Learner, all_learners, get_learner
from waypost.jobs.models import Job, ModelVersion
from waypost.jobs.queue import enqueue


@dataclass(frozen=True)
class Standing:
    """Where a learner stands: what serves, the backtest to show, and any work under way."""

    learner: Learner
    live: ModelVersion | None
    latest: ModelVersion | None
    job: Job | None

    @classmethod
    def of(cls, learner: Learner) -> "Standing":
        stored = ModelVersion.objects.filter(learner=learner.name)
        jobs = Job.objects.filter(kind__in=["train", "evaluate"], arguments__model=learner.name)
        return cls(learner, stored.filter(is_live=True).first(), stored.first(), jobs.first())

    @property
    def shown(self) -> ModelVersion | None:
        return self.live or self.latest

    @property
    def simple_rule(self) -> str:
        return self.learner.form_titles[self.learner.simple_rule]

    @property
    def scores(self) -> list[dict[str, Any]]:
        return _scores(self.learner, self.shown.backtest) if self.shown else []


def standings() -> list[Standing]:
    return [Standing.of(learner) for learner in all_learners().values() if is_on(learner.train.__module__)]


def _scores(learner: Learner, backtest: dict[str, Any]) -> list[dict[str, Any]]:
    """The headline figure of each form, best first."""
    values = {form: figures[learner.metric] for form, figures in backtest["figures"].items()}
    largest = max(values.values(), default=0) or 1
    return [
        {
            "title": learner.form_titles.get(form, form),
            "value": f"{value:,.3f}" if largest < 10 else f"{value:,.1f}",
            "share": f"{value / largest:.3f}",
            "margin": f"{margin:,.3g}" if (margin := backtest["margins"].get(form)) else "",
            "is_simple_rule": form == learner.simple_rule,
        }
        for form, value in sorted(values.items(), key=lambda item: item[1], reverse=learner.higher_is_better)
    ]


@page("models/", permission="jobs.view_modelversion", menu=Menu(Entry.MODELS, 10, "Models"))
def models(request: HttpRequest) -> HttpResponse:
    return render_page(request, "jobs/models.html", "Models", standings=standings())


@page("models/<slug:name>/", permission="jobs.view_modelversion")
def model(request: HttpRequest, name: str) -> HttpResponse:
    standing = next((each for each in standings() if each.learner.name == name), None)
    if standing is None:
        raise Http404
    if request.method == "POST":
        _act(request, standing.learner)
        return redirect("admin:model", name)
    evaluation = Job.objects.filter(
        kind="evaluate", arguments__model=name, status=Job.Status.SUCCEEDED
    ).first()
    versions = ModelVersion.objects.filter(learner=name)
    asked = [pk for pk in versions.values_list("pk", flat=True) if str(pk) == request.GET.get("version")]
    shown = versions.filter(pk__in=asked).first() or standing.shown
    return render_page(
        request,
        "jobs/model.html",
        standing.learner.title,
        standing=standing,
        advice=standing.learner.advice(),
        shown=shown,
        scores=_scores(standing.learner, shown.backtest) if shown else [],
        versions=versions.defer("backtest", "curves"),
        evaluation=evaluation,
        evaluation_scores=_scores(standing.learner, evaluation.result)
        if evaluation and evaluation.result
        else [],
        curves={title: _curve(title, values) for title, values in shown.curves.items() if values}
        if shown
        else {},
    )


def _curve(title: str, values: list[float]) -> dict[str, Any]:
    return {
        "labels": list(range(1, len(values) + 1)),
        "datasets": [{"label": title, "data": values}],
        "options": {"scales": {"x": {"title": {"display": True, "text": "Round of training"}}}},
    }


def _act(request: HttpRequest, learner: Learner) -> None:
    name, user = learner.name, request.user
    if variant := request.POST.get("train"):
        attempt(
            request,
            lambda: enqueue("train", created_by=user, model=get_learner(name, variant).name, variant=variant),
            "Training is queued.",
        )
    elif "evaluate" in request.POST:
        attempt(
            request, lambda: enqueue("evaluate", created_by=user, model=name), "The comparison is queued."
        )
    elif (number := request.POST.get("pin", "")).isdecimal():
        version = get_object_or_404(ModelVersion, learner=name, pk=int(number))
        attempt(request, lambda: versions.pin(version), f"Version {version.pk} serves until you unpin it.")
    elif "unpin" in request.POST:
        attempt(request, lambda: versions.unpin(name), "Unpinned. The backtests decide what serves.")
