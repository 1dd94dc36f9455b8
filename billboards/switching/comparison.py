"""A backtest, laid out for the comparison page."""

from typing import Any

from billboards.switching.learner import LEARNER
from waypost.jobs.models import Job, ModelVersion

SWEEPS = {"boards": "screens", "products": "ads", "vehicles": "vehicles"}
SWEEP_GROUPS = {
    "sweeps": "Parts of the network",
    "paper_sweeps": "A small network, with MADDPG trained for each size",
}
SWEPT_POLICIES = ("default", "greedy", "rotation", "paper", "paper_without_inference")
MOBILITY = {"default": "Learned predictor", "paper": "Semi-Markov, as published"}


def evaluations() -> Any:
    return Job.objects.filter(kind="evaluate", arguments__model=LEARNER.name)


def latest_comparison() -> dict[str, Any] | None:
    """The last full evaluation or, until there is one, the last training's shorter backtest."""
    job = evaluations().filter(status=Job.Status.SUCCEEDED).first()
    version = ModelVersion.objects.filter(learner=LEARNER.name).first()
    backtest = job.result if job else version.backtest if version else None
    if not backtest or not backtest["figures"]:
        return None
    figures, details = backtest["figures"], backtest["details"]
    rows = [
        figures[name] | {"title": LEARNER.form_titles[name], "margin": backtest["margins"][name]}
        for name in sorted(figures, key=lambda name: -figures[name]["profit"])
    ]
    return {
        "method": backtest["method"],
        "made_at": job.finished_at if job else version and version.created_at,
        "is_full": bool(job),
        "rows": rows,
        # A backtest that an earlier release stored has its margins against rotation.
        "rival": "greedy" if backtest["margins"]["rotation"] else "rotation",
        "curves": _curves_chart(details["curves"]) if "curves" in details else None,
        "mobility": [figures[name] | {"title": title} for name, title in MOBILITY.items() if name in figures],
        "calibration": _calibration_chart(details["calibration"]),
        "sweeps": [
            _sweep_group(title, details[key]) for key, title in SWEEP_GROUPS.items() if details.get(key)
        ],
    }


def _axis(title: str, **options: Any) -> dict[str, Any]:
    return {"title": {"display": True, "text": title}} | options


def _calibration_chart(bands: dict[str, list[dict[str, float]]]) -> dict[str, Any]:
    datasets: list[dict[str, Any]] = [
        {
            "label": title,
            "data": [{"x": band["predicted"], "y": band["passed"]} for band in bands[name]],
            "pointRadius": 3,
        }
        for name, title in MOBILITY.items()
        if name in bands
    ]
    diagonal = [{"x": 0, "y": 0}, {"x": 1, "y": 1}]
    datasets.append({"label": "Perfect", "data": diagonal, "colour": "#94a3b8", "borderDash": [4, 4]})
    scales = {
        "x": _axis("Predicted chance of passing", type="linear", min=0, max=1),
        "y": _axis("Share that passed"),
    }
    return {"datasets": datasets, "options": {"scales": scales, "interaction": {"mode": "nearest"}}}


def _curves_chart(curves: dict[str, list[float]]) -> dict[str, Any]:
    datasets = [
        {"label": LEARNER.form_titles[name], "data": [round(each, 3) for each in curve]}
        for name, curve in curves.items()
    ]
    scales = {"x": _axis("Episodes played"), "y": _axis("Profit over rotation's")}
    labels = list(range(1, len(curves["paper"]) + 1))
    return {"labels": labels, "datasets": datasets, "options": {"scales": scales}}


def _sweep_group(title: str, sweeps: dict[str, list[dict[str, float]]]) -> dict[str, Any]:
    return {
        "title": title,
        "largest": {noun: sweeps[key][-1]["count"] for key, noun in SWEEPS.items()},
        "charts": {noun: _sweep_chart(sweeps[key], noun) for key, noun in SWEEPS.items()},
    }


def _sweep_chart(rows: list[dict[str, float]], noun: str) -> dict[str, Any]:
    datasets = [
        {"label": LEARNER.form_titles[name], "data": [round(row[name], 1) for row in rows]}
        for name in SWEPT_POLICIES
        if name in rows[0]
    ]
    scales = {"x": _axis(noun.capitalize()), "y": _axis("Simulated profit")}
    return {
        "type": "bar",
        "labels": [row["count"] for row in rows],
        "datasets": datasets,
        "options": {"scales": scales},
    }
