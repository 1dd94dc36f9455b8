"""`python -m benchmarks NAME [--data FOLDER] [--json]`; each NAME is a package with `run(data)`."""

import argparse
import json
import os
import sys
from importlib import import_module
from pathlib import Path

from benchmarks import scale

NAMES = (
    "media",
    "briefs",
    "audience",
    "switching",
    "trips",
    "campaigns",
    "auctions",
    "web",
    "catalogue",
    "bookings",
    "scale",
    "load",
    "delivery",
    "logs",
    "profit",
    "rates",
    "ageing",
    "advice",
)


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument("name", choices=NAMES)
    parser.add_argument("--data", type=Path, help="the public data files; without them, data is generated")
    parser.add_argument("--counts", type=Path, help="for campaigns: a clean audience file to replay")
    parser.add_argument(
        "--zone", default="UTC", help="that file's time zone, which tells its public holidays"
    )
    parser.add_argument("--keep", type=Path, help="for web and scale: a folder that keeps the generated data")
    parser.add_argument("--sizes", nargs="+", choices=scale.SIZES, help="for scale: only these")
    parser.add_argument("--parts", nargs="+", choices=scale.PARTS, help="for scale: only these")
    parser.add_argument("--only", metavar="PATTERN", help="for scale: only the names that match")
    parser.add_argument("--json", action="store_true")
    options = parser.parse_args()
    if options.data and not options.data.is_dir():
        parser.error(f"{options.data} is not a folder")
    if options.counts and not (options.name == "campaigns" and options.counts.is_file()):
        parser.error("--counts is for the benchmark campaigns, and must name a file")
    chosen = {name: given for name in ("keep", "sizes", "parts", "only") if (given := getattr(options, name))}
    if chosen and not (options.name == "scale" or (options.name == "web" and chosen.keys() == {"keep"})):
        parser.error("--sizes, --parts and --only are for the benchmark scale, and --keep also for web")
    if options.counts:
        chosen = {"counts": options.counts, "zone": options.zone}
    data = options.data or Path(
        os.environ.get("WAYPOST_REAL_DATA", Path(__file__).parents[2] / "shared/data")
    )

    # One thread for Waypost and its peer alike, set before either loads.
    for variable in ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "NUMBA_NUM_THREADS"):
        os.environ[variable] = "1"
    # Some peers print from C, so standard output is kept for the figures at the descriptor.
    with os.fdopen(os.dup(1), "w") as output:
        os.dup2(2, 1)
        try:
            figures = import_module(f"benchmarks.{options.name}").run(
                data.resolve() if data.is_dir() else None, **chosen
            )
        except ModuleNotFoundError as missing:
            sys.exit(f"This benchmark needs {missing.name}: pip install -e '.[peers]'")
        if options.json:
            print(json.dumps(figures), file=output)
        else:
            for name, value in figures.items():
                print(f"{name:<48}{value:>14,.4g}", file=output)


if __name__ == "__main__":
    main()
