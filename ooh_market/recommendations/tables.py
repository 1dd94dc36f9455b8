"""The latest evaluation, laid out for its page."""

from typing import Any

from ooh_market.recommendations.learner import LEARNER

BY_TIME = {
    "hit_at_3": "Hit@3",
    "again_hit_at_3": "Book again",
    "new_hit_at_3": "New for you",
    "first_hit_at_3": "First booking",
    "mrr": "Mean reciprocal rank",
}
AS_PUBLISHED = {
    "recall": "Recall",
    "share_flagged": "Faces flagged",
    "precision_at_3": "P@3",
    "map_at_3": "MAP@3",
}


def comparison_tables(backtest: dict[str, Any]) -> list[dict[str, Any]]:
    details = backtest["details"]
    tables = [
        ("Split by time", backtest["method"], BY_TIME, backtest["figures"]),
        (
            "Each advertiser’s last booking (the paper’s Table 3)",
            "Recall is how often the booked face got a preference over one half. A model can raise it by "
            "flagging more faces, so read the two together. With one right answer, P@3 is at most a third.",
            AS_PUBLISHED,
            details.get("leave_last_out"),
        ),
        (
            "New advertisers (the paper’s Table 4)",
            "Advertisers with a single booking, who were left out of training.",
            AS_PUBLISHED,
            details.get("cold_start"),
        ),
    ]
    return [
        {"title": title, "note": note, "headings": columns.values(), "rows": _rows(columns, figures)}
        for title, note, columns, figures in tables
        if figures
    ]


def _rows(
    columns: dict[str, str], figures: dict[str, dict[str, float]]
) -> list[tuple[str, list[tuple[float | None, bool]]]]:
    """Each figure comes with whether it is the best in its column."""
    ranked = columns.keys() - {"recall", "share_flagged"}
    best = {name: max(each.get(name, 0) for each in figures.values()) for name in ranked}
    return [
        (
            title,
            [(figures[form].get(name), figures[form].get(name, -1) == best.get(name)) for name in columns],
        )
        for form, title in LEARNER.form_titles.items()
        if form in figures
    ]
