"""One AdaGrad epoch of a field-aware factorisation machine, in vector instructions.

Each feature owns one aligned block: a vector of `RANK` weights for each field, then their sums of squared
gradients. Its vector for its own field, which the model never uses, adds up to its linear weight. The
gradient of a block is then one vector too: the other features' weights for its field, side by side.

The instructions are LLVM's portable ones, unrolled for the number of fields in the rows' type.
"""

import math
from typing import Any

import numpy as np
from llvmlite import ir
from numba import njit, types
from numba.extending import intrinsic

RANK = 4
CACHE_LINE = 64
LARGEST_LOG = 20.0
# Halving a float's bits and taking them from this gives one over its root within 3.5%, which is plenty
# for a step size.
INVERSE_ROOT_BITS = 0x5F3759DF
FLOAT, INTEGER = ir.FloatType(), ir.IntType(32)
FAST = ("fast",)


def row_type(fields: int) -> np.dtype:
    return np.dtype([("features", "i4", (fields,)), ("target", "f4"), ("offset", "f4"), ("weight", "f4")])


def new_table(factors: np.ndarray) -> np.ndarray:
    """Blocks as (features, 2, fields, RANK), starting from those weights."""
    spare = np.ones(2 * factors.size + CACHE_LINE, np.float32)
    start = -spare.ctypes.data % CACHE_LINE // spare.itemsize
    table = spare[start : start + 2 * factors.size].reshape(len(factors), 2, *factors.shape[1:])
    table[:, 0] = factors
    return table


class _Row:
    """Writes the instructions for one row's blocks."""

    def __init__(self, context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        table, features = (
            context.make_array(signature.args[at])(context, builder, arguments[at]).data for at in (0, 1)
        )
        self.builder, self.fields = builder, signature.args[1].shape[0]
        self.width = self.fields * RANK
        self.blocks = []
        for field in range(self.fields):
            feature = builder.zext(builder.load(builder.gep(features, [INTEGER(field)])), ir.IntType(64))
            self.blocks.append(builder.gep(table, [builder.mul(feature, feature.type(2 * self.width))]))

    def address(self, field: int, start: int, width: int) -> Any:
        first = self.builder.gep(self.blocks[field], [INTEGER(start)])
        return self.builder.bitcast(first, ir.VectorType(FLOAT, width).as_pointer())

    def load(self, field: int, start: int, width: int) -> Any:
        return self.builder.load(self.address(field, start, width), align=4 * RANK)

    def store(self, vector: Any, field: int, start: int) -> None:
        self.builder.store(vector, self.address(field, start, vector.type.count), align=4 * RANK)

    def partner(self, field: int, other: int) -> Any:
        """What the vector of `field`'s feature for `other` is multiplied by."""
        return ir.VectorType(FLOAT, RANK)(1.0) if field == other else self.load(other, field * RANK, RANK)

    def partners(self, field: int, others: range) -> Any:
        """The same for one or two fields, side by side."""
        first, last = self.partner(field, others[0]), self.partner(field, others[-1])
        return self.shuffle(first, last, list(range(len(others) * RANK)))

    def shuffle(self, first: Any, second: Any, lanes: list[int]) -> Any:
        return self.builder.shuffle_vector(first, second, ir.VectorType(INTEGER, len(lanes))(lanes))

    def repeat(self, number: Any, width: int) -> Any:
        single = self.builder.insert_element(ir.VectorType(FLOAT, 1)(None), number, INTEGER(0))
        return self.shuffle(single, single, [0] * width)

    def times(self, first: Any, second: Any) -> Any:
        return self.builder.fmul(first, second, flags=FAST)

    def total(self, terms: list[Any]) -> Any:
        """Added as a tree, so that no sum waits on all those before it."""
        if len(terms) == 1:
            return terms[0]
        return self.builder.fadd(self.total(terms[::2]), self.total(terms[1::2]), flags=("contract",))

    def inverse_root(self, vector: Any) -> Any:
        bits = ir.VectorType(INTEGER, vector.type.count)
        halved = self.builder.lshr(self.builder.bitcast(vector, bits), bits(1))
        return self.builder.bitcast(self.builder.sub(bits(INVERSE_ROOT_BITS), halved), vector.type)


@intrinsic
def _score(typing_context: Any, table: Any, features: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        row = _Row(context, builder, signature, arguments)
        lanes = row.total(
            [
                row.times(row.load(field, other * RANK, RANK), row.partner(field, other))
                for field in range(row.fields)
                for other in range(field, row.fields)
            ]
        )
        return row.total([builder.extract_element(lanes, INTEGER(lane)) for lane in range(RANK)])

    return types.float32(table, features), generate


@intrinsic
def _update(typing_context: Any, table: Any, features: Any, slope: Any, rate: Any, penalty: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        row = _Row(context, builder, signature, arguments)
        pairs = [range(start, min(start + 2, row.fields)) for start in range(0, row.fields, 2)]
        # Two fields by two and their mirror image depend only on each other, and fit in registers.
        for at, ours in enumerate(pairs):
            for theirs in pairs[at:]:
                tile = {(field, b): None for a, b in ((ours, theirs), (theirs, ours)) for field in a}
                for (field, others), partners in [(key, row.partners(*key)) for key in tile]:
                    start, width = others[0] * RANK, len(others) * RANK
                    slope, rate, penalty = (row.repeat(number, width) for number in arguments[2:])
                    weights = row.load(field, start, width)
                    gradient = row.total([row.times(slope, partners), row.times(penalty, weights)])
                    squares = row.total(
                        [row.load(field, row.width + start, width), row.times(gradient, gradient)]
                    )
                    step = row.times(row.times(rate, gradient), row.inverse_root(squares))
                    row.store(squares, field, row.width + start)
                    row.store(builder.fsub(weights, step, flags=FAST), field, start)
        return context.get_dummy_value()

    return types.void(table, features, types.float32, types.float32, types.float32), generate


@njit(cache=True, nogil=True)
def run_epoch(table: np.ndarray, rows: np.ndarray, poisson: bool, rate: float, penalty: float) -> None:
    """Take a step on each row in turn, under Poisson loss with a log link or else half the squared loss."""
    for row in rows:
        score = row.offset + _score(table, row.features)
        estimate = math.exp(min(score, np.float32(LARGEST_LOG))) if poisson else score
        _update(table, row.features, row.weight * (estimate - row.target), rate, penalty * row.weight)


@njit(cache=True, nogil=True)
def scores(table: np.ndarray, rows: np.ndarray) -> np.ndarray:
    """Each row's offset plus equation 8."""
    result = np.empty(len(rows), np.float32)
    for at, row in enumerate(rows):
        result[at] = row.offset + _score(table, row.features)
    return result
