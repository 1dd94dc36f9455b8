"""Pages, players and imports: beside their bare equivalents, and beside themselves on ten times the data."""

from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.web.processes import call_on
from benchmarks.web.sizes import growth, installation


def run(data: Path | None, keep: Path | None = None) -> dict[str, float]:
    with TemporaryDirectory() as empty:
        figures = call_on(Path(empty), "web.imports.measure", data)
    with installation("demo", keep) as demo, installation("ten", keep) as ten:
        small, large = (
            {name: each.wall for name, each in call_on(folder, "web.pages.time_pages").items()}
            for folder in (demo, ten)
        )
        figures |= call_on(demo, "web.rates.trip_page") | call_on(ten, "web.rates.ad_decision")
    return figures | growth(small, large)
