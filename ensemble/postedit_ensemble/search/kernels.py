"""The work between the matrix products, compiled by Numba.

Every kernel treats each row alone, in a fixed order, so that a row's result never depends on its batch.
Every width is a multiple of LANES, which is also the width of an attention head in T5 and Marian alike.
"""

from collections.abc import Callable
from typing import Any, cast

import numpy as np
from numba import njit
from numba.cpython.unsafe.numbers import trailing_zeros
from numpy import float32
from numpy.typing import NDArray

from postedit_ensemble.arrays import Bytes, Floats, Int8s, Ints
from postedit_ensemble.search.simd import (
    LANES,
    Vector,
    largest,
    load,
    magnitude,
    maximum,
    positives,
    prefetch,
    save,
    spread,
    total,
)

ZERO = 128  # the byte that stands for zero in quantized activations
NEVER = -1e30  # the logit of what must not be chosen
LINEAR, RELU, SWISH, GELU = range(4)
ACTIVATIONS = {"relu": RELU, "swish": SWISH, "gelu": GELU}
_LINE = 16  # sums in a line of the CPU's cache
_UNITS = 4  # that `relu_product` takes at a time

Quantized = tuple[Bytes, Floats]  # [rows, width], and each row's scale
# A product before its scales are applied: sums [rows, width], row scales, and [column scales, bias].
Sums = tuple[NDArray[Any], Floats, Floats]


def kernel[Function: Callable[..., Any]](function: Function) -> Function:
    return cast(Function, njit(nogil=True, cache=True, fastmath=True, error_model="numpy")(function))


def _inline[Function: Callable[..., Any]](function: Function) -> Function:
    return cast(Function, njit(forceinline=True, fastmath=True, error_model="numpy")(function))


@_inline
def _value(y: Sums, row: int, at: int) -> Vector:
    sums, row_scales, columns = y
    width = sums.shape[1]
    scale: float = row_scales[row]
    return load(sums, row * width + at) * load(columns, at) * scale + load(columns, width + at)


@_inline
def _scale_of(magnitudes: Vector) -> float32:
    return max(float32(largest(magnitudes)), float32(1e-20)) / float32(127)


@_inline
def _quantize(values: Floats, out: Quantized, row: int) -> None:
    top = spread(0)
    for at in range(0, len(values), LANES):
        top = maximum(top, magnitude(load(values, at)))
    out[1][row] = scale = _scale_of(top)
    for at in range(0, len(values), LANES):
        save(out[0], row * len(values) + at, load(values, at) * (float32(1) / scale) + ZERO)


@_inline
def _room(rows: int, width: int) -> Quantized:
    return np.empty((rows, width), np.uint8), np.empty(rows, float32)


@_inline
def _exp(x: Vector) -> Vector:
    """e^x for x up to 20 or so, as a polynomial for x/64 squared six times."""
    x = maximum(x, -40) * (1 / 64)
    y = ((((x * (1 / 120) + 1 / 24) * x + 1 / 6) * x + 1 / 2) * x + 1) * x + 1
    for _ in range(6):
        y = y * y
    return y


@_inline
def _activated(x: Vector, function: int) -> Vector:
    if function in (LINEAR, RELU):
        return maximum(x, 0) if function == RELU else x
    gate = x if function == SWISH else x * (x * x * 0.0713548 + 1.5957691)  # GELU's usual approximation
    return x / (_exp(maximum(gate, -20) * -1) + 1)


@kernel
def gelu(x: Floats) -> Floats:
    """In place."""
    for at in range(0, x.size, LANES):
        save(x, at, _activated(load(x, at), GELU))
    return x


@kernel
def activate(y: Sums, function: int) -> Quantized:
    rows, width = y[0].shape
    out, scratch = _room(rows, width), np.empty(width, float32)
    for row in range(rows):
        for at in range(0, width, LANES):
            x = _value(y, row, at)
            save(scratch, at, _activated(x, function))
        _quantize(scratch, out, row)
    return out


@kernel
def add_and_norm(stream: Floats, update: Sums, norm: Floats, epsilon: float, post: bool) -> Quantized:
    """Adds to the residual stream in place, and gives its normalized rows. `norm` is [gain, shift, damping].

    T5 scales a copy by its root mean square. With `post`, a layer norm replaces the stream itself,
    and the copy is damped.
    """
    rows, width = stream.shape
    out, scratch = _room(rows, width), np.empty(width, float32)
    for row in range(rows):
        sums = squares = spread(0)
        for at in range(0, width, LANES):
            x = load(stream, row * width + at) + _value(update, row, at)
            save(stream, row * width + at, x)
            sums, squares = sums + x, squares + x * x
        mean = total(sums) / width if post else 0.0
        inverse = 1 / np.sqrt(max(0.0, total(squares) / width - mean * mean) + epsilon)
        for at in range(0, width, LANES):
            x = (load(stream, row * width + at) - mean) * inverse * load(norm, at) + load(norm, width + at)
            if post:
                save(stream, row * width + at, x)
                x = x * load(norm, 2 * width + at)
            save(scratch, at, x)
        _quantize(scratch, out, row)
    return out


@kernel
def store(projected: Sums, cells: Ints, cache: Int8s, scales: Floats) -> None:
    """Writes the keys and values that end each projected row to its cell, with one scale a head."""
    width, heads = cache.shape[1], scales.shape[1]
    skip = projected[0].shape[1] - width
    for row, cell in enumerate(cells):
        for head in range(heads):
            x = _value(projected, row, skip + head * LANES)
            scales[cell, head] = scale = _scale_of(magnitude(x))
            save(cache, cell * width + head * LANES, x * (float32(1) / scale))


@kernel
def attend(queries: Sums, view: Ints, tables: Ints, cache: Int8s, scales: Floats, bias: Floats) -> Quantized:
    """Attention over cached cells.

    `view` is [3, queries]: the row of `tables` that lists a query's cells, how many it sees, and the column
    of `bias` [heads, distances] for the first of them.
    """
    rows, heads, stride = view.shape[1], scales.shape[1] // 2, cache.shape[1]
    room = tables.shape[1] + LANES
    out, mixed, query = (
        _room(rows, heads * LANES),
        np.empty(heads * LANES, float32),
        np.empty(heads * LANES, float32),
    )
    weights = np.empty((heads, room), float32)
    for row in range(rows):
        table, count = np.uint64(view[0, row]), view[1, row]
        for head in range(heads):
            save(query, head * LANES, _value(queries, row, head * LANES))
            save(weights, head * room + count, spread(NEVER))
        for j in range(count):
            cell = np.uint64(tables[table, j])
            for head in range(heads):
                prefetch(cache, np.int64(cell) * stride + (heads + head) * LANES)
                dot = total(load(query, head * LANES) * load(cache, np.int64(cell) * stride + head * LANES))
                weights[head, j] = dot * scales[cell, head]
        following = np.uint64(view[0, min(row + 1, rows - 1)])  # its keys arrive while these values are mixed
        for head in range(heads):
            share = _softmax(weights, head * room, count, bias, head * bias.shape[1] + view[2, row])
            mix = spread(0)
            for j in range(count):
                cell = np.uint64(tables[table, j])
                prefetch(cache, tables[following, j] * stride + head * LANES)
                weight = weights[head, j] * scales[cell, np.uint64(heads + head)]
                mix = mix + load(cache, np.int64(cell) * stride + (heads + head) * LANES) * weight
            save(mixed, head * LANES, mix * share)
        _quantize(mixed, out, row)
    return out


@kernel
def attend_within(projected: Sums, lengths: Ints, bias: Floats) -> Quantized:
    """Attention within each of the texts that lie end to end. A row is a query, a key and a value.

    Keys are turned on their side, so that a vector holds a query's scores for LANES of them.
    """
    (rows, width), longest = projected[0].shape, lengths.max()
    width, room, centre = width // 3, longest + LANES, (bias.shape[1] - LANES) // 2
    keys, values = np.zeros(room * LANES, float32), np.empty(room * LANES, float32)
    one, weights = np.empty(LANES, float32), np.empty(room, float32)
    out, mixed, first = _room(rows, width), np.empty((longest, width), float32), 0
    for count in lengths:
        for head in range(0, width, LANES):
            for j in range(count):
                save(one, 0, _value(projected, first + j, width + head))
                for lane in range(LANES):
                    keys[np.uint64((j - j % LANES + lane) * LANES + j % LANES)] = one[lane]
                save(values, j * LANES, _value(projected, first + j, 2 * width + head))
            for i in range(count):
                for at in range(3 * LANES // _LINE):  # the next head's query, key and value
                    prefetch(projected[0], ((first + i) * 3 + at % 3) * width + head + LANES + at // 3 * _LINE)
                save(one, 0, _value(projected, first + i, head))
                for at in range(0, count, LANES):
                    save(weights, at, _weighted(keys, at, one, LANES))
                save(weights, count, spread(NEVER))
                share = _softmax(weights, 0, count, bias, head // LANES * bias.shape[1] + centre - i)
                save(mixed, i * width + head, _weighted(values, 0, weights, count) * share)
        for i in range(count):
            _quantize(mixed[i], out, first + i)
        first += count
    return out


@_inline
def _weighted(vectors: Floats, first: int, weights: Floats, count: int) -> Vector:
    sums = spread(0)
    for at in range(count):
        sums = sums + load(vectors, (first + at) * LANES) * weights[np.uint64(at)]
    return sums


@_inline
def _softmax(x: Floats, start: int, count: int, bias: Floats, bias_start: int) -> float:
    """In place, but for the factor that it returns. The lanes after the last value hold NEVER."""
    tops, sums = spread(NEVER), spread(0)
    for at in range(0, count, LANES):
        tops = maximum(tops, load(x, start + at) + load(bias, bias_start + at))
    top = largest(tops)
    for at in range(0, count, LANES):
        weights = _exp(load(x, start + at) + load(bias, bias_start + at) - top)
        save(x, start + at, weights)
        sums = sums + weights
    return 1 / total(sums)


@kernel
def relu_product(units: Sums, weights: Int8s) -> Floats:
    """relu(units) @ weights, over the few units that fire. A few at a time, while the next few's weights arrive."""
    (rows, count), width = units[0].shape, weights.shape[1]
    out, values = np.zeros((rows, width), float32), np.empty(LANES, float32)
    gains, starts = np.empty(count + _UNITS, float32), np.zeros(count + 2 * _UNITS, np.uint64)
    for row in range(rows):
        fired = 0
        for at in range(0, count, LANES):
            x = _value(units, row, at)
            save(values, 0, x)
            bits = positives(x)
            while bits:
                lane = trailing_zeros(bits)
                gains[fired], starts[fired] = values[lane], (at + lane) * width
                bits &= bits - 1
                fired += 1
        gains[fired : fired + _UNITS] = 0
        for first in range(0, fired, _UNITS):
            for at in range(0, width, LANES):
                sums = load(out, row * width + at)
                for unit in range(_UNITS):
                    prefetch(weights, np.int64(starts[np.uint64(first + unit + _UNITS)]) + at)
                    own = np.uint64(first + unit)
                    sums = sums + load(weights, np.int64(starts[own]) + at) * gains[own]
                save(out, row * width + at, sums)
    return out


@kernel
def logits(y: Sums, states: Quantized, first_extra: int, extras: Ints, table: Int8s, table_scales: Floats) -> Floats:
    """The output layer, whose spare columns stand for each row's own extra tokens; those end at -1."""
    (rows, columns), width = y[0].shape, states[0].shape[1]
    out = y[0].view(float32)
    for row in range(rows):
        for at in range(0, columns, LANES):
            save(out, row * columns + at, _value(y, row, at))
        for place, token in enumerate(extras[row]):
            if token < 0:
                break
            dot = spread(0)
            for at in range(0, width, LANES):
                dot = dot + (load(states[0], row * width + at) - ZERO) * load(table, token * width + at)
            out[row, first_extra + place] = total(dot) * states[1][row] * table_scales[token]
    return out


@kernel
def rank(logits: Floats, wanted: Ints) -> tuple[Ints, Floats]:
    """Each row's `wanted` best columns, and the log of its softmax's sum where more than one is wanted."""
    rows, columns = logits.shape
    best, totals = np.zeros((rows, wanted.max()), np.int64), np.zeros(rows, float32)
    values = np.empty(best.shape[1], float32)
    for row in range(rows):
        last = wanted[row] - 1
        values[:] = NEVER
        for at in range(0, columns, LANES):
            if not positives(load(logits, row * columns + at) - values[last]):
                continue
            for column in range(at, at + LANES):
                value, place = logits[row, column], last
                if value > values[last]:
                    while place and value > values[place - 1]:
                        values[place], best[row, place] = values[place - 1], best[row, place - 1]
                        place -= 1
                    values[place], best[row, place] = value, column
        if last:
            sums = spread(0)
            for at in range(0, columns, LANES):
                sums = sums + _exp(load(logits, row * columns + at) - values[0])
            totals[row] = values[0] + np.log(total(sums))
    return best, totals
