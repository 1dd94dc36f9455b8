"""The context analysis, in words and charts."""

from typing import Any

from django.utils.text import capfirst, get_text_list

from waypost.jobs.models import ModelVersion

NAMES = {
    "hour": "the hour",
    "weekday": "the weekday",
    "category": "the ad and its category",
    "holiday": "public holidays",
    "weather": "the weather",
    "temperature": "the temperature",
    "event": "events",
}


def latest_findings() -> dict[str, Any]:
    """From the newest training, live or not; empty before the first."""
    version = ModelVersion.objects.filter(learner="audience").first()
    if version is None:
        return {}
    analysis = version.backtest["details"]["contexts"]
    models = [
        {"title": capfirst(" and ".join(model["contexts"])) or "No context (MF)", **model}
        for model in analysis["models"]
    ]
    with_all = {"title": "All contexts", "curve": analysis["all"]}
    worth = sorted(analysis["worth"].items(), key=lambda item: -item[1]["rise"])
    alone = models[0]["curve"][-1] or 1
    pairs = [model for model in models if len(model["contexts"]) == 2]
    return {
        "version": version,
        "rows": analysis["rows"],
        "sentence": _sentence(worth, analysis["absent"]),
        "singles": _chart([*(model for model in models if len(model["contexts"]) < 2), with_all]),
        "pairs": _chart([models[0], *pairs, with_all]) if pairs else None,
        "models": [
            {
                "title": model["title"],
                "rmse": model["curve"][-1],
                "change": f"{model['curve'][-1] / alone - 1:+z.1%}",
            }
            for model in [*models, with_all]
        ],
        "worth": [
            {"title": capfirst(NAMES[name]), "rise": f"{found['rise']:+z.1%}", "helps": found["helps"]}
            for name, found in worth
        ],
    }


def _sentence(worth: list[tuple[str, dict[str, Any]]], absent: list[str]) -> str:
    groups = {
        "What helps here, most first: {}.": [name for name, found in worth if found["helps"]],
        "No clear gain from {}.": [name for name, found in worth if not found["helps"]],
        "Your counts say nothing yet about {}.": absent,
    }
    return " ".join(
        sentence.format(get_text_list([NAMES[name] for name in names], "and" if at == 0 else "or"))
        for at, (sentence, names) in enumerate(groups.items())
        if names
    )


def _chart(models: list[dict[str, Any]]) -> dict[str, Any]:
    return {
        "labels": list(range(1, len(models[0]["curve"]) + 1)),
        "datasets": [{"label": model["title"], "data": model["curve"]} for model in models],
        "options": {
            "scales": {
                "x": {"title": {"display": True, "text": "Epoch"}},
                "y": {"title": {"display": True, "text": "RMSE, people an hour"}},
            }
        },
    }
