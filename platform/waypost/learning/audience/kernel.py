"""One AdaGrad epoch of a field-aware factorisation machine, in vector instructions.

Each feature owns one aligned block, with a vector of `RANK` weights for each field. Its vector for its own
field, which equation 8 never uses, holds its linear weight. A row's blocks make a square of vectors, and
the gradient is the slope of the loss times that square's transpose, taken two fields by two.

AdaGrad keeps one sum of squared slopes for each feature instead of one for each weight, which halves the
memory.

Start at `run_epoch`, which is ordinary numba. Its three helpers do this, where `w[f, g]` is the vector that
the row's feature in field f keeps for field g:

    _score        the sum of w[f, g] . w[g, f] over f < g, plus LINEAR_SHARE * the sum of each w[f, f]
    _size_steps   sums[f] += slope ** 2;  step = rate / sqrt(sums[f])
                  keeps[f] = 1 - step * penalty;  pulls[f] = -step * slope
    _update       w[f, g] = keeps[f] * w[f, g] + pulls[f] * (LINEAR_SHARE if f == g else w[g, f])

They are written for LLVM, the compiler under numba, so that one instruction works on eight numbers: two
vectors side by side. An `intrinsic` gives its signature and a `generate` function, which runs only while
compiling. Its calls on `builder` compute nothing: each appends an instruction and gives a name for the
result. So its Python loops leave straight-line code, for the even number of fields in the rows' type.

    gep              the address of an array's element
    load, store      read and write an address; `bitcast` first says how many numbers it holds
    zext             widen an integer
    fmul, fadd ...   arithmetic on all of a vector's numbers, called lanes, at once
    shuffle_vector   a new vector from chosen lanes of two others
"""

import math
from itertools import combinations_with_replacement
from typing import Any

import numpy as np
from llvmlite import ir
from numba import njit, types
from numba.extending import intrinsic

RANK = 4
LINEAR_SHARE = 0.25
"""A linear weight is this much of the sum of its vector, so that it learns at the pace of the others."""
BATCH = 8
"""Rows scored before any is learned from, so that the processor need not wait on each in turn."""
CACHE_LINE = 64
LARGEST_LOG = 20.0
FLOAT, INTEGER = ir.FloatType(), ir.IntType(32)
TWO_VECTORS = ir.VectorType(FLOAT, 2 * RANK)
FUSED = ("contract",)  # lets a product and a sum become one instruction
inlined: Any = intrinsic  # its own type would have callers pass the typing context


def row_type(fields: int) -> np.dtype:
    if fields % 2:
        raise ValueError("The kernel takes fields two at a time.")
    return np.dtype([("features", "i4", (fields,)), ("target", "f4"), ("offset", "f4"), ("weight", "f4")])


def aligned(factors: np.ndarray) -> np.ndarray:
    """A copy of (features, fields, RANK) weights that starts on a cache line."""
    spare = np.empty(factors.size + CACHE_LINE, np.float32)
    start = -spare.ctypes.data % CACHE_LINE // spare.itemsize
    table = spare[start : start + factors.size].reshape(factors.shape)
    table[:] = factors
    return table


class _Row:
    """Writes the instructions for one row, whose features are the first argument."""

    def __init__(self, context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        self.builder, self.fields = builder, signature.args[0].shape[0]
        self.arguments = [
            context.make_array(kind)(context, builder, each).data if isinstance(kind, types.Array) else each
            for kind, each in zip(signature.args, arguments, strict=True)
        ]
        """An array among them is given by its address."""
        self.features = [builder.zext(each, ir.IntType(64)) for each in self.by_field(self.arguments[0])]

    def by_field(self, numbers: Any) -> list[Any]:
        return [self.builder.load(self.builder.gep(numbers, [INTEGER(at)])) for at in range(self.fields)]

    def store(self, vector: Any, address: Any) -> None:
        self.builder.store(vector, self.builder.bitcast(address, vector.type.as_pointer()), align=4)

    def repeat(self, number: Any, width: int = 2 * RANK) -> Any:
        single = self.builder.insert_element(ir.VectorType(FLOAT, 1)(None), number, INTEGER(0))
        return self.builder.shuffle_vector(single, single, ir.VectorType(INTEGER, width)(0))

    def lanes(self, vector: Any) -> list[Any]:
        return [self.builder.extract_element(vector, INTEGER(lane)) for lane in range(vector.type.count)]

    def times(self, first: Any, second: Any) -> Any:
        return self.builder.fmul(first, second, flags=FUSED)

    def total(self, terms: list[Any]) -> Any:
        """Added as a tree, so that no sum waits on all those before it."""
        if len(terms) == 1:
            return terms[0]
        return self.builder.fadd(self.total(terms[::2]), self.total(terms[1::2]), flags=FUSED)

    def step_sizes(self, sums: Any, slope: Any, rate: Any) -> Any:
        """Add the squared slope to each feature's sum, and give the rate over each sum's root."""
        builder, totals = self.builder, ir.VectorType(FLOAT, self.fields)(None)
        for field, feature in enumerate(self.features):
            address = builder.gep(sums, [feature])
            total = self.total([builder.load(address), self.times(slope, slope)])
            builder.store(total, address)
            totals = builder.insert_element(totals, total, INTEGER(field))
        root = builder.module.declare_intrinsic(
            f"llvm.sqrt.v{self.fields}f32", fnty=ir.FunctionType(totals.type, [totals.type])
        )
        return builder.fdiv(self.repeat(rate, self.fields), builder.call(root, [totals]))


class _Square(_Row):
    """Its blocks in the table, the second argument.

    A tile is two fields by two columns of the square, named by the first of each.
    """

    def __init__(self, context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        super().__init__(context, builder, signature, arguments)
        starts = [builder.mul(each, each.type(self.fields * RANK)) for each in self.features]
        self.blocks = [builder.gep(self.arguments[1], [start]) for start in starts]
        self.upper_tiles = list(combinations_with_replacement(range(0, self.fields, 2), 2))

    def address(self, field: int, column: int) -> Any:
        first = self.builder.gep(self.blocks[field], [INTEGER(column * RANK)])
        return self.builder.bitcast(first, TWO_VECTORS.as_pointer())

    def tile(self, field: int, column: int) -> list[Any]:
        return [self.builder.load(self.address(field + line, column), align=4) for line in (0, 1)]

    def partners(self, field: int, column: int) -> list[Any]:
        """What the tile's weights are multiplied by: its mirror image, with a constant on the diagonal."""
        top, bottom = self.tile(column, field)
        if field == column:
            top, bottom = (
                self.join(TWO_VECTORS(LINEAR_SHARE), 0, top, 1),
                self.join(bottom, 0, TWO_VECTORS(LINEAR_SHARE), 1),
            )
        return [self.join(top, half, bottom, half) for half in (0, 1)]

    def join(self, first: Any, first_half: int, second: Any, second_half: int) -> Any:
        lanes = [half * RANK + lane for half in (first_half, 2 + second_half) for lane in range(RANK)]
        return self.builder.shuffle_vector(first, second, ir.VectorType(INTEGER, len(lanes))(lanes))


@inlined
def _score(typing_context: Any, features: Any, table: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        square = _Square(context, builder, signature, arguments)
        terms: list[Any] = []
        for field, column in square.upper_tiles:
            partners = square.partners(field, column)
            if field == column:  # its one pair of fields would count twice
                partners[1] = square.join(TWO_VECTORS(0.0), 0, partners[1], 1)
            terms += map(square.times, square.tile(field, column), partners)
        return square.total(square.lanes(square.total(terms)))

    return types.float32(features, table), generate


@inlined
def _size_steps(
    typing_context: Any, features: Any, sums: Any, slope: Any, rate: Any, penalty: Any, keeps: Any, pulls: Any
) -> Any:
    """Fill in, by field, the share of each weight that stays and the share of its partner that is added."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        row = _Row(context, builder, signature, arguments)
        _, sums, slope, rate, penalty, keeps, pulls = row.arguments
        sizes = row.step_sizes(sums, slope, rate)
        row.store(builder.fsub(sizes.type(1.0), row.times(sizes, row.repeat(penalty, row.fields))), keeps)
        row.store(row.times(sizes, row.repeat(builder.fneg(slope), row.fields)), pulls)
        return context.get_dummy_value()

    return types.void(features, sums, *[types.float32] * 3, keeps, pulls), generate


@inlined
def _update(typing_context: Any, features: Any, table: Any, keeps: Any, pulls: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        square = _Square(context, builder, signature, arguments)
        keeps, pulls = map(square.by_field, square.arguments[2:])
        for corner in square.upper_tiles:
            # A tile and its mirror image depend only on each other: read both, then write both.
            tiles = {each: (square.tile(*each), square.partners(*each)) for each in (corner, corner[::-1])}
            for (first, column), lines in tiles.items():
                for field, (weights, partners) in enumerate(zip(*lines, strict=True), first):
                    kept = square.times(square.repeat(keeps[field]), weights)
                    moved = square.total([kept, square.times(square.repeat(pulls[field]), partners)])
                    square.store(moved, square.address(field, column))
        return context.get_dummy_value()

    return types.void(features, table, keeps, pulls), generate


@njit(cache=True, nogil=True)
def run_epoch(
    table: np.ndarray, sums: np.ndarray, rows: np.ndarray, poisson: bool, rate: float, penalty: float
) -> None:
    """Take a step on each row, under Poisson loss with a log link or else half the squared loss."""
    slopes = np.empty(BATCH, np.float32)
    keeps = np.empty((BATCH, rows["features"].shape[1]), np.float32)
    pulls = np.empty_like(keeps)
    for start in range(0, len(rows), BATCH):
        batch = rows[start : start + BATCH]
        for at, row in enumerate(batch):
            score = row.offset + _score(row.features, table)
            estimate = math.exp(min(score, np.float32(LARGEST_LOG))) if poisson else score
            slopes[at] = row.weight * (estimate - row.target)
        for at, row in enumerate(batch):  # apart from the updates, so that none waits on a square root
            _size_steps(row.features, sums, slopes[at], rate, penalty, keeps[at], pulls[at])
        for at, row in enumerate(batch):
            _update(row.features, table, keeps[at], pulls[at])


@njit(cache=True, nogil=True)
def scores(table: np.ndarray, rows: np.ndarray) -> np.ndarray:
    """Each row's offset plus equation 8."""
    result = np.empty(len(rows), np.float32)
    for at, row in enumerate(rows):
        result[at] = row.offset + _score(row.features, table)
    return result
