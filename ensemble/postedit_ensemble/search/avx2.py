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

from postedit_ensemble.arrays import Bytes, Int8s, Ints
from postedit_ensemble.search import sharing
from postedit_ensemble.search.kernels import ZERO, kernel
from postedit_ensemble.search.simd import call, fetch

# A tile is 4 rows by 16 columns. A step takes 4 inputs of each, and a block is the steps between two widenings.
_ROWS, _COLUMNS, _STEPS = 4, 16, 8
_BLOCK, _STEP_BYTES = 4 * _STEPS, 4 * _COLUMNS
_BLOCK_BYTES = (1 + _STEPS) * _STEP_BYTES
_PANELS = 4  # of columns, that a thread takes at a time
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


def product(packed: Packed, x: Bytes) -> NDArray[np.int32]:
    """(x - ZERO) @ weights"""
    return _helper.run(_product, packed, x)


@kernel
def _product(packed: Packed, x: Bytes, job: Ints) -> NDArray[np.int32]:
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
    _share_out(inputs, lengths, packed, sums, job)
    return sums[: len(x)]


@kernel
def _share_out(inputs: Bytes, lengths: NDArray[np.int32], packed: Packed, sums: NDArray[np.int32], job: Ints) -> None:
    """A function of its own, so that its caller keeps the arrays alive."""
    panels, blocks = packed.room.shape[:2]
    addresses = inputs.ctypes.data, lengths.ctypes.data, packed.weights.ctypes.data, packed.room.ctypes.data
    for at, value in enumerate((panels, len(lengths), blocks)):
        job[sharing.TASK + at] = value
    for at, address in enumerate((*addresses, sums.ctypes.data)):
        job[sharing.TASK + 3 + at] = address
    sharing.offer(job, panels // _PANELS)
    _take_pieces(job)
    sharing.wait_until_done(job)


@kernel
def _assist(job: Ints) -> None:
    while sharing.is_offered_soon(job):
        _take_pieces(job)


@kernel
def _take_pieces(job: Ints) -> None:
    piece = sharing.take(job)
    while piece > 0:
        panels, tiles, blocks, x, lengths, weights, room, sums = job[sharing.TASK : sharing.TASK + 8]
        first = panels - piece * _PANELS
        for panel in range(first, first + _PANELS):
            for tile in range(tiles):
                _tile(
                    x + tile * _ROWS * blocks * _BLOCK,
                    lengths + tile * blocks * 8,
                    weights + panel * blocks * _BLOCK_BYTES,
                    room + panel * blocks * 8,
                    sums + (tile * _ROWS * panels + panel) * _COLUMNS * 4,
                    panels * _COLUMNS * 4,
                    blocks,
                    blocks * _BLOCK_BYTES + tile % (1 + _STEPS) * _STEP_BYTES,
                )
        sharing.finish(job)
        piece = sharing.take(job)


def _define_tile(
    _: Any, x: Any, lengths: Any, weights: Any, room: Any, sums: Any, stride: Any, blocks: Any, ahead: Any
) -> Any:
    """Writes one tile of the sums, from the addresses of its parts. What lies `ahead` of the weights is fetched."""

    def generate(context: Any, builder: Any, _: Any, values: Any) -> None:
        x, lengths, weights, room, sums = (builder.inttoptr(address, cgutils.voidptr_t) for address in values[:5])
        stride, blocks, ahead = values[5:]
        totals = [[cgutils.alloca_once_value(builder, _INTS(None)) for _ in range(2)] for _ in range(_ROWS)]

        def after(pointer: Any, count: Any, size: int) -> Any:
            return builder.gep(pointer, [builder.mul(count, count.type(size))])

        with cgutils.for_range(builder, blocks) as loop:
            fetch(builder, after(block := after(weights, loop.index, _BLOCK_BYTES), ahead, 1))
            inputs = [after(after(x, loop.index, _BLOCK), blocks, row * _BLOCK) for row in range(_ROWS)]
            used, free = (
                [_load(builder, after(table, loop.index, 8), 4 * half, ir.IntType(32)) for half in range(2)]
                for table in (lengths, room)
            )
            is_tight = builder.or_(*(builder.icmp_signed(">", *both) for both in zip(used, free, strict=True)))
            with builder.if_else(is_tight, likely=False) as (tight, roomy):
                with tight:
                    for step in range(_STEPS):
                        _add_steps(builder, inputs, block, [step], totals)
                with roomy:
                    _add_steps(builder, inputs, block, range(_STEPS), totals)
        for row, halves in enumerate(totals):
            for half, total in enumerate(halves):
                builder.store(builder.load(total), _at(builder, after(sums, stride, row), 32 * half, _INTS), align=1)

    return types.none(*[types.int64] * 8), generate


def _at(builder: Any, pointer: Any, offset: int, kind: Any) -> Any:
    return builder.bitcast(builder.gep(pointer, [ir.IntType(64)(offset)]), kind.as_pointer())


def _load(builder: Any, pointer: Any, offset: int, kind: Any) -> Any:
    return builder.load(_at(builder, pointer, offset, kind), align=1)


def _add_steps(builder: Any, inputs: list[Any], block: Any, steps: Sequence[int], totals: list[list[Any]]) -> None:
    """Adds up a whole block in 16 bits, or one step of it, and widens that."""

    def weights(step: int) -> list[Any]:
        return [_load(builder, block, (1 + step) * _STEP_BYTES + 32 * half, _BYTES) for half in range(2)]

    def multiplied(x: Any, weights: Any) -> Any:
        return call(builder, "llvm.x86.avx2.pmadd.ub.sw", _SHORTS, x, weights)

    if len(steps) == _STEPS:
        starts = [_load(builder, block, 32 * half, _SHORTS) for half in range(2)]
    else:
        starts = [builder.neg(multiplied(_BYTES(ZERO), own)) for own in weights(steps[0])]
    shorts = [starts for _ in inputs]
    for step in steps:
        both = weights(step)
        for row, pointer in enumerate(inputs):
            four = builder.insert_element(
                _INTS(None), _load(builder, pointer, 4 * step, ir.IntType(32)), ir.IntType(32)(0)
            )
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
_helper = sharing.Helper(_assist)
