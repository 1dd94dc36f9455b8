"""The optimisers and the fast paths, against the equations written out plainly."""

import re
from dataclasses import replace
from itertools import combinations, islice

import llvmlite.binding as llvm
import numpy as np
import pandas as pd
import pytest
from numba import float32, from_dtype, njit

from waypost.learning.audience import adagrad, kernel, paper
from waypost.learning.audience.context import Vocabulary
from waypost.learning.audience.machine import TIME_OF_DAY, Machine, cases_of

VOCABULARY = Vocabulary(
    {
        "face": [1, 2, 3],
        "ad": [7, 8],
        "category": ["coffee", "law"],
        TIME_OF_DAY: [],
        "weekday": list(range(7)),
    }
)


def equation_8(bias, linear, factors, features, values):
    return (
        bias
        + sum(linear[feature] * value for feature, value in zip(features, values, strict=True))
        + sum(
            factors[features[i], j] @ factors[features[j], i] * values[i] * values[j]
            for i, j in combinations(range(len(features)), 2)
        )
    )


def slope_of(function, array):
    """By central differences, which are exact for a quadratic."""
    slopes = np.zeros(array.shape)
    for at in np.ndindex(array.shape):
        nudge = np.zeros(array.shape)
        nudge[at] = 0.5
        slopes[at] = function(array + nudge) - function(array - nudge)
    return slopes


@pytest.fixture
def random():
    return np.random.default_rng(0)


@pytest.fixture
def machine(random):
    linear, factors = (random.normal(0, 0.4, shape).astype("f4") for shape in (19, (19, 5, 3)))
    return Machine(VOCABULARY, 0.3, linear, factors)


@pytest.fixture
def cases(random):
    choices = {**VOCABULARY.values, "hour": range(24)}
    table = pd.DataFrame({field: random.choice(values, 60) for field, values in choices.items() if values})
    return cases_of(VOCABULARY, table)


def test_equation_9_has_one_feature_a_field_and_time_of_day_as_a_real_value():
    row = pd.DataFrame({"face": [2], "ad": [99], "category": ["law"], "hour": [10], "weekday": [0]})
    cases = cases_of(VOCABULARY, row)
    assert cases.features.tolist() == [[2, 4, 9, 10, 12]]
    assert cases.values[0] == pytest.approx([1, 1, 1, 0.42, 1])


def test_scores_are_equation_8(machine, cases):
    expected = [
        equation_8(machine.bias, machine.linear, machine.factors, *row)
        for row in zip(cases.features, cases.values, strict=True)
    ]
    assert machine.scores(cases) == pytest.approx(expected, abs=1e-5)


def test_the_grid_scores_every_cell_as_a_row_would(machine):
    faces = pd.DataFrame({"face": [1, 3, 44]})
    ads = pd.DataFrame({"ad": [7, ""], "category": ["coffee", "law"]})
    hours = pd.DataFrame({"hour": [0, 9, 17, 23], "weekday": [0, 0, 5, 6]})
    rows = faces.merge(ads, how="cross").merge(hours, how="cross")
    expected, tables = (
        machine.scores(cases_of(VOCABULARY, rows)).reshape(3, 2, 4),
        machine.split(faces, ads, hours),
    )
    assert tables.grid() == pytest.approx(expected, abs=1e-5)
    assert tables.exp_grid(np.full((3, 4), 2)) == pytest.approx(2 * np.exp(expected), rel=1e-4)


def test_a_step_of_sgd_is_equation_11(machine, cases):
    settings, row, target = paper.Settings(rate=0.01, penalty=0.1), (cases.features[0], cases.values[0]), 2.0
    after = next(paper.ffm_by_sgd(machine, cases[:1], np.float32([target]), settings))
    before = {"bias": np.array(machine.bias), "linear": machine.linear, "factors": machine.factors}
    for name, weights in before.items():

        def loss(changed, name=name):
            return (equation_8(*(before | {name: changed}).values(), *row) - target) ** 2

        slope = slope_of(loss, weights)
        penalty = 0 if name == "bias" else 2 * settings.penalty * weights * (slope != 0)
        assert getattr(after, name) == pytest.approx(weights - settings.rate * (slope + penalty), abs=1e-5)


def test_als_descends_to_a_stationary_point_of_equation_7(machine, cases, random):
    targets, settings = random.normal(size=60).astype("f4"), paper.Settings(als_penalty=1.0)

    def criterion(fm, vectors):
        fm = replace(fm, factors=np.repeat(vectors[:, None], 5, axis=1), linear=fm.linear.astype(float))
        return ((fm.scores(cases) - targets) ** 2).sum() + (fm.linear**2).sum() + (vectors**2).sum()

    machines = list(islice(paper.fm_by_als(machine, cases, targets, settings), 300))
    assert np.diff([criterion(each, each.factors[:, 0]) for each in machines[:20]]).max() < 0
    last = machines[-1]
    assert (last.factors == last.factors[:, :1]).all()
    assert np.abs(slope_of(lambda vectors: criterion(last, vectors), last.factors[:, 0])).max() < 0.02


def reference_epoch(table, sums, rows, poisson, rate, penalty):
    """The kernel's epoch in plain numpy."""
    fields = range(table.shape[1])
    for start in range(0, len(rows), kernel.BATCH):
        slopes = []
        for row in rows[start : start + kernel.BATCH]:
            linear = {
                feature: table[feature, at].sum() * kernel.LINEAR_SHARE
                for at, feature in enumerate(row["features"])
            }
            score = equation_8(row["offset"], linear, table, row["features"], np.ones(len(fields)))
            slopes.append(row["weight"] * ((np.exp(score) if poisson else score) - row["target"]))
        for features, slope in zip(rows["features"][start:], slopes, strict=False):
            partners = table[features].swapaxes(0, 1).copy()
            partners[fields, fields] = kernel.LINEAR_SHARE
            sums[features] += slope**2
            table[features] -= (
                rate / np.sqrt(sums[features, None, None]) * (slope * partners + penalty * table[features])
            )


@pytest.mark.parametrize(("fields", "poisson"), [(12, True), (12, False), (2, True)])
def test_the_kernel_matches_the_plain_reference(fields, poisson, random):
    features = random.integers(3, size=(43, fields)) + 3 * np.arange(fields)
    rows = adagrad.pack(features, random.poisson(2, 43), random.normal(0, 0.3, 43), random.random(43))
    table, sums = (
        kernel.aligned(random.normal(0, 0.1, (3 * fields, fields, kernel.RANK))),
        np.ones(3 * fields, "f4"),
    )
    expected, expected_sums = table.astype(float), sums.astype(float)
    reference_epoch(expected, expected_sums, rows, poisson, 0.05, 0.01)
    kernel.run_epoch(table, sums, rows, poisson, 0.05, 0.01)
    assert table == pytest.approx(expected, abs=1e-5)
    assert sums == pytest.approx(expected_sums, rel=1e-4)

    served = adagrad.machine_of(table, Vocabulary({str(field): [1, 2] for field in range(fields)}))
    scores = [
        equation_8(row["offset"], served.linear, served.factors, row["features"], np.ones(fields))
        for row in rows
    ]
    assert kernel.scores(table, rows) == pytest.approx(scores, abs=1e-5)


def test_the_kernel_compiles_to_arms_vector_instructions():
    @njit(_nrt=False, no_cpython_wrapper=True, no_cfunc_wrapper=True)
    def step(table, sums, keeps, pulls, rows):
        slope = kernel._score(rows[0].features, table)
        kernel._size_steps(rows[0].features, sums, slope, 0.1, 0.01, keeps, pulls)
        kernel._update(rows[0].features, table, keeps, pulls)

    step.compile((float32[:, :, ::1], *[float32[::1]] * 3, from_dtype(kernel.row_type(4))[::1]))
    llvm.initialize_all_targets()
    llvm.initialize_all_asmprinters()
    arm = llvm.Target.from_triple("aarch64-unknown-linux-gnu").create_target_machine()
    module = llvm.parse_assembly(step.inspect_llvm(step.signatures[0]))
    module.triple, module.data_layout = arm.triple, str(arm.target_data)
    assembly = arm.emit_assembly(module)
    assert re.search(r"fmla\s+v\d+\.4s", assembly)
    assert re.search(r"fsqrt\s+v\d+\.4s", assembly)
