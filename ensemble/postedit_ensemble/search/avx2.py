"""The int8 product for x86 without VNNI, where it is the most of a model's time.

Such a CPU multiplies bytes into 16-bit sums, and needs a second multiplication to widen those. ONNX Runtime widens
each. Here eight are added up first, wherever the Cauchy-Schwarz inequality shows that they cannot overflow, so the
result is the same integers.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from llvmlite import binding, ir
from numba.core import cgutils, config, types
from numba.extending import intrinsic
from numpy.typing import NDArray

from postedit_ensemble.arrays import Bytes, Int8s
from postedit_ensemble.search.kernels import ZERO, kernel
from postedit_ensemble.search.simd import call, fetch

# A tile is 4 rows by 16 columns. A step takes 4 inputs of each, and a block is the steps between two widenings.
_ROWS, _COLUMNS, _STEPS = 4, 16, 8
_BLOCK, _STEP_BYTES = 4 * _STEPS, 4 * _COLUMNS
_BLOCK_BYTES = (1 + _STEPS) * _STEP_BYTES
_BYTES, _SHORTS, _INTS = (ir.VectorType(ir.IntType(bits), 256 // bits) for bits in (8, 16, 32))
_FEATURES = {name for name, has in binding.get_host_cpu_features().items() if has and not config.CPU_NAME}
CAN_RUN = "avx2" in _FEATURES
IS_FASTEST = CAN_RUN and _FEATURES.isdisjoint({"avx512bw", "avxvnni"})


class Packed(NamedTuple):
    # [panels, blocks, 1 + steps, columns, 4]. Each block starts with what takes the inputs' ZERO out of its sums.
    weights: Int8s
    room: NDArray[np.int32]  # [panels, blocks, 2]: the greatest squared length of the inputs that share a 16-bit sum


@kernel
def pack(weights: Int8s) -> Packed:
    """`weights` is [inputs, outputs], and no two neighbours in a column sum past 128."""
    blocks, panels = weights.shape[0] // _BLOCK, weights.shape[1] // _COLUMNS
    packed, lengths = (
        np.empty((panels, blocks, 1 + _STEPS, _COLUMNS, 4), np.int8),
        np.ones((panels, blocks, 2), np.int32),
    )
    for block in range(blocks):
        for panel in range(panels):
            starts = packed[panel, block, 0].view(np.int16)
            for column in range(_COLUMNS):
                for half in range(2):
                    total = length = 0
                    for step in range(_STEPS):
                        for at in range(2 * half, 2 * half + 2):
                            weight = weights[block * _BLOCK + 4 * step + at, panel * _COLUMNS + column]
                            packed[panel, block, 1 + step, column, at] = weight
                            total, length = total + weight, length + weight * weight
                    starts[column, half] = -ZERO * total  # it may wrap round, as the sums do
                    lengths[panel, block, half] = max(lengths[panel, block, half], length)
    return Packed(packed, (32767**2 // lengths).astype(np.int32))


@kernel
def product(packed: Packed, x: Bytes) -> NDArray[np.int32]:
    """(x - ZERO) @ weights"""
    (panels, blocks), tiles = packed.weights.shape[:2], -(-len(x) // _ROWS)
    inputs = np.full((tiles * _ROWS, x.shape[1]), ZERO, np.uint8)
    lengths = np.zeros((tiles, blocks, 2), np.int32)
    for row in range(len(x)):
        for block in range(blocks):
            left = right = np.int32(0)
            for at in range(_BLOCK):
                place = np.uint64(block * _BLOCK + at)
                inputs[row, place] = value = x[row, place]
                square = np.int32((np.int32(value) - np.int32(ZERO)) ** 2)
                left, right = np.int32(left + square * (at & 2 == 0)), np.int32(right + square * (at & 2 != 0))
            for half, length in enumerate((left, right)):
                lengths[row // _ROWS, block, half] = max(lengths[row // _ROWS, block, half], length)
    sums = np.empty((tiles * _ROWS, panels * _COLUMNS), np.int32)
    for panel in range(panels):
        for tile in range(tiles):
            _tile(inputs, lengths, packed.weights, packed.room, sums, tile, panel)
    return sums[: len(x)]


def _define_tile(_: Any, x: Any, lengths: Any, weights: Any, room: Any, sums: Any, tile: Any, panel: Any) -> Any:
    """Writes one tile of the sums."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> None:
        arrays = [
            context.make_array(kind)(context, builder, own)
            for kind, own in zip(signature.args, values[:5], strict=False)
        ]
        (x, lengths, weights, room, sums), (tile, panel), number = arrays, values[5:], ir.IntType(64)
        blocks, width, outputs = (builder.extract_value(array.shape, 1) for array in (lengths, x, sums))
        rows = [builder.add(builder.mul(tile, number(_ROWS)), number(row)) for row in range(_ROWS)]
        totals = [[cgutils.alloca_once_value(builder, _INTS(None)) for _ in range(2)] for _ in rows]

        def at(array: Any, major: Any, size: Any, minor: Any) -> Any:
            return builder.gep(array.data, [builder.add(builder.mul(major, size), minor)])

        with cgutils.for_range(builder, blocks) as loop:
            block = builder.mul(loop.index, number(_BLOCK_BYTES))
            own = at(weights, panel, size := builder.mul(blocks, number(_BLOCK_BYTES)), block)
            line = builder.mul(builder.urem(tile, number(1 + _STEPS)), number(_STEP_BYTES))
            fetch(builder, builder.gep(own, [builder.add(size, line)]))  # the next panel arrives meanwhile
            inputs = [at(x, row, width, builder.mul(loop.index, number(_BLOCK))) for row in rows]
            halves = [builder.add(builder.mul(loop.index, number(2)), number(half)) for half in range(2)]
            used, free = (
                [builder.load(at(array, major, builder.mul(blocks, number(2)), half)) for half in halves]
                for array, major in ((lengths, tile), (room, panel))
            )
            is_tight = builder.or_(*(builder.icmp_signed(">", *both) for both in zip(used, free, strict=True)))
            with builder.if_else(is_tight, likely=False) as (tight, roomy):
                with tight:
                    for step in range(_STEPS):
                        _add_steps(builder, inputs, own, [step], totals)
                with roomy:
                    _add_steps(builder, inputs, own, range(_STEPS), totals)
        for row, halves in zip(rows, totals, strict=True):
            first = builder.bitcast(at(sums, row, outputs, builder.mul(panel, number(_COLUMNS))), _INTS.as_pointer())
            for half, total in enumerate(halves):
                builder.store(builder.load(total), builder.gep(first, [number(half)]), align=1)

    return types.none(x, lengths, weights, room, sums, types.int64, types.int64), generate


def _add_steps(builder: Any, inputs: list[Any], block: Any, steps: Sequence[int], totals: list[list[Any]]) -> None:
    """Adds up a whole block in 16 bits, or one step of it, and widens that."""

    def load(pointer: Any, offset: int, kind: Any) -> Any:
        return builder.load(builder.bitcast(builder.gep(pointer, [ir.IntType(64)(offset)]), kind.as_pointer()), align=1)

    def weights(step: int) -> list[Any]:
        return [load(block, (1 + step) * _STEP_BYTES + 32 * half, _BYTES) for half in range(2)]

    def multiplied(x: Any, weights: Any) -> Any:
        return call(builder, "llvm.x86.avx2.pmadd.ub.sw", _SHORTS, x, weights)

    if len(steps) == _STEPS:
        starts = [load(block, 32 * half, _SHORTS) for half in range(2)]
    else:
        starts = [builder.neg(multiplied(_BYTES(ZERO), own)) for own in weights(steps[0])]
    shorts = [starts for _ in inputs]
    for step in steps:
        both = weights(step)
        for row, pointer in enumerate(inputs):
            four = builder.insert_element(_INTS(None), load(pointer, 4 * step, ir.IntType(32)), ir.IntType(32)(0))
            x = builder.bitcast(builder.shuffle_vector(four, four, _INTS(None)), _BYTES)
            added = (builder.add(shorts[row][half], multiplied(x, both[half])) for half in range(2))
            shorts[row] = [_kept(builder, own) for own in added]
    for halves, own in zip(totals, shorts, strict=True):
        for total, short in zip(halves, own, strict=True):
            widened = call(builder, "llvm.x86.avx2.pmadd.wd", _INTS, short, _SHORTS(1))
            builder.store(builder.add(builder.load(total), widened), total)


def _kept(builder: Any, value: Any) -> Any:
    """Stops LLVM from adding in another order, for which there are too few registers."""
    return builder.asm(ir.FunctionType(value.type, [value.type]), "", "=x,0", [value], side_effect=True)


_tile = intrinsic(_define_tile)
