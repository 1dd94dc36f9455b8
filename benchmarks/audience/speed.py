"""Training beside xLearn and scoring beside modern-fm, on generated rows, in CPU time."""

import getpass
import os
from functools import partial
from itertools import combinations, islice
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.csv
import xlearn
from modern_fm import FFMRegressor
from scipy.sparse import csr_array

from benchmarks.timing import timed
from waypost.learning.audience import adagrad, kernel
from waypost.learning.audience.context import Vocabulary, calendar
from waypost.learning.audience.machine import Machine, cases_of
from waypost.learning.audience.model import AudienceModel
from waypost.learning.audience.recency import Recent
from waypost.learning.audience.residuals import HOURS_IN_52_WEEKS

SIZES = {
    "face": 1000,
    "area": 20,
    "ad": 200,
    "category": 12,
    "hour": 24,
    "weekday": 7,
    "weather": 5,
    "holiday": 3,
}
VOCABULARY = Vocabulary({field: list(range(size)) for field, size in SIZES.items()})
FIELD_OF = np.repeat(range(len(SIZES)), [size + 1 for size in SIZES.values()])
TEST_ROWS, PENALTY = 20_000, 2e-5
# Label, rows, epochs, timings, and the best learning rates found for Waypost and for xLearn.
RUNS = (("50k", 50_000, 20, 7, 0.15, 0.016), ("2m", 2_000_000, 4, 3, 0.2, 0.04))


def measure_training() -> dict[str, float]:
    """Both run the same epochs of AdaGrad on squared loss, with eight fields of rank 4."""
    figures: dict[str, float] = {}
    for label, count, epochs, repeats, rate, peer_rate in RUNS:
        features, targets = _rows(count + TEST_ROWS)
        training, test = np.split(adagrad.pack(features, targets), [count])
        seconds, error = _train(training, test, epochs, repeats, rate)
        peer_seconds, peer_error = _train_xlearn(training, test, epochs, repeats, peer_rate)
        figures |= {
            f"train_rows_a_second_{label}": count * epochs / seconds,
            f"xlearn_rows_a_second_{label}": count * epochs / peer_seconds,
            f"train_vs_peer_{label}": peer_seconds / seconds,
            f"test_rmse_{label}": error,
            f"xlearn_test_rmse_{label}": peer_error,
        }
    return {"train_vs_peer": min(figures["train_vs_peer_50k"], figures["train_vs_peer_2m"])} | figures


def measure_grid() -> dict[str, float]:
    """1,000 screens, 200 ads and a week of hours, by the code that serves, from tables of fields to people.

    The peer scores a sample, and must agree. It is spared encoding the fields and looking up the usual days.
    """
    random = np.random.default_rng(1)
    features, targets = _rows(20_000)
    peer = FFMRegressor(n_factors=kernel.RANK, max_iter=2, n_jobs=1, random_state=0)
    peer.fit(_sparse(features), targets, field_ids=FIELD_OF)
    # In single precision, as Waypost trains and stores its own.
    machine = Machine(VOCABULARY, float(peer.w0_), peer.w_.astype(np.float32), peer.V_.astype(np.float32))
    faces = pd.DataFrame({"face": range(1000), "area": random.integers(20, size=1000)})
    ads = pd.DataFrame({"ad": range(200), "category": random.integers(12, size=200)})
    hours = calendar(np.arange(168), "UTC", None)
    hours["weather"] = hours["weekday"] % 5
    usual = random.uniform(10, 1000, (1000, 8, 24)).astype(np.float32)
    yearly = np.ones((1000, HOURS_IN_52_WEEKS), np.float16)
    model = AudienceModel(machine, np.arange(1000), usual, True, yearly, np.zeros(0), Recent.steady(usual))

    grid = model.grid(faces, model.recent, ads, hours)
    cells = tuple(random.integers(size, size=200_000) for size in grid.shape)
    sample = pd.concat(
        [table.iloc[at].reset_index(drop=True) for table, at in zip((faces, ads, hours), cells, strict=True)],
        axis=1,
    )
    matrix = _sparse(cases_of(VOCABULARY, sample).features)
    scales = usual[sample["face"], sample["day_kind"], sample["hour"]]
    np.testing.assert_allclose(grid[cells], scales * np.exp(peer.predict(matrix)), rtol=2e-3)
    rate = grid.size / timed(lambda: model.grid(faces, model.recent, ads, hours), 7, min).cpu
    peer_rate = len(sample) / timed(lambda: scales * np.exp(peer.predict(matrix)), 7, min).cpu
    return {
        "grid_vs_peer": rate / peer_rate,
        "grid_cells_a_second": rate,
        "modern_fm_cells_a_second": peer_rate,
    }


def _rows(count: int) -> tuple[np.ndarray, np.ndarray]:
    """Random features, and targets from a hidden machine plus noise."""
    random = np.random.default_rng(0)
    features = VOCABULARY.encode(
        pd.DataFrame({field: random.integers(size, size=count) for field, size in SIZES.items()})
    )
    targets = random.normal(0, 0.3, VOCABULARY.size)[features].sum(axis=1) + random.normal(0, 0.5, count)
    for left, right in combinations(features.T, 2):
        hidden = random.normal(0, 0.35, VOCABULARY.size)
        targets += hidden[left] * hidden[right]
    return features, targets.astype(np.float32)


def _train(
    training: np.ndarray, test: np.ndarray, epochs: int, repeats: int, rate: float
) -> tuple[float, float]:
    """The time includes making the table and shuffling the rows."""

    def train() -> np.ndarray:
        steps = adagrad.Steps(rate, PENALTY, spread=0.03, poisson=False)
        return list(
            islice(adagrad.epochs(training, VOCABULARY.size, steps, np.random.default_rng(0)), epochs)
        )[-1]

    error = _rmse(kernel.scores(train(), test), test)
    return timed(train, repeats, min).cpu, error


def _train_xlearn(
    training: np.ndarray, test: np.ndarray, epochs: int, repeats: int, rate: float
) -> tuple[float, float]:
    """The time leaves out reading and saving: it is what so many more epochs add to a run of one."""
    os.environ.setdefault("USER", getpass.getuser())  # it names its log with this
    with TemporaryDirectory() as name:
        folder = Path(name)
        settings = {
            "task": "reg",
            "k": kernel.RANK,
            "lr": rate,
            "lambda": PENALTY,
            "init": 0.1,
            "nthread": 1,
        }
        peer = xlearn.create_ffm()
        peer.setTrain(_libffm_file(training, folder / "training"))
        peer.setTest(_libffm_file(test, folder / "test"))
        peer.disableNorm()
        peer.disableEarlyStop()
        peer.setQuiet()

        def train(epochs: int) -> None:
            peer.fit(settings | {"epoch": epochs, "log": str(folder / "log")}, str(folder / "model"))

        train(epochs)
        peer.predict(str(folder / "model"), str(folder / "scores"))
        seconds = (
            timed(partial(train, epochs + 1), repeats, min).cpu - timed(partial(train, 1), repeats, min).cpu
        )
        return seconds, _rmse(np.loadtxt(folder / "scores"), test)


def _libffm_file(rows: np.ndarray, path: Path) -> str:
    words = pa.array([f"{field}:{feature}:1" for feature, field in enumerate(FIELD_OF)])
    columns = [pa.array(rows["target"].copy()), *(words.take(column.copy()) for column in rows["features"].T)]
    options = pyarrow.csv.WriteOptions(include_header=False, delimiter=" ", quoting_style="none")
    pyarrow.csv.write_csv(pa.table(columns, ["target", *SIZES]), path, options)
    return str(path)


def _sparse(features: np.ndarray) -> csr_array:
    starts = np.arange(0, features.size + 1, features.shape[1])
    return csr_array((np.ones(features.size), features.ravel(), starts), (len(features), VOCABULARY.size))


def _rmse(scores: np.ndarray, rows: np.ndarray) -> float:
    return float(np.sqrt(np.mean((scores - rows["target"]) ** 2)))
