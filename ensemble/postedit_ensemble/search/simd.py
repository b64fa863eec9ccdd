"""64 floats as one value in a Numba kernel.

LLVM keeps such a vector in the registers that the CPU has, AVX-512, AVX2 or NEON. Its own vectorizer makes
code half as fast of the same loops, since it must allow for arrays that overlap.

Offsets count the elements of a C-contiguous array, and are not checked.
"""

import operator
from collections.abc import Callable
from typing import Any, Protocol, SupportsFloat, SupportsIndex

from llvmlite import ir
from numba.core import cgutils, types
from numba.extending import intrinsic, models, overload, register_model
from numpy.typing import NDArray

LANES = 64


class Vector(Protocol):
    def __add__(self, other: "Vector | SupportsFloat") -> "Vector": ...
    def __sub__(self, other: "Vector | SupportsFloat") -> "Vector": ...
    def __mul__(self, other: "Vector | SupportsFloat") -> "Vector": ...
    def __truediv__(self, other: "Vector | SupportsFloat") -> "Vector": ...


class _VectorType(types.Type):
    pass


_VECTOR = _VectorType("Vector")
_FLOATS = ir.VectorType(ir.FloatType(), LANES)
_FAST = ("fast",)
register_model(_VectorType)(lambda manager, kind: models.PrimitiveModel(manager, kind, _FLOATS))


def call(builder: Any, name: str, result: Any, *arguments: Any) -> Any:
    signature = ir.FunctionType(result, [argument.type for argument in arguments])
    function = cgutils.get_or_insert_function(builder.module, signature, name)
    return builder.call(function, arguments, fastmath=_FAST if result in (_FLOATS, ir.FloatType()) else ())


def _spread(context: Any, builder: Any, value: Any, kind: Any) -> Any:
    if kind == _VECTOR:
        return value
    first = builder.insert_element(_FLOATS(None), context.cast(builder, value, kind, types.float32), ir.IntType(32)(0))
    return builder.shuffle_vector(first, first, ir.VectorType(ir.IntType(32), LANES)(None))


def _pointer(context: Any, builder: Any, kind: Any, array: Any, offset: Any) -> tuple[Any, Any]:
    lanes = ir.VectorType(context.get_data_type(kind.dtype), LANES)
    element = builder.gep(context.make_array(kind)(context, builder, array).data, [offset])
    return builder.bitcast(element, lanes.as_pointer()), lanes


def _load(_: Any, array: Any, offset: Any) -> Any:
    def generate(context: Any, builder: Any, _: Any, values: Any) -> Any:
        pointer, lanes = _pointer(context, builder, array, *values)
        value = builder.load(pointer, align=1)
        return value if lanes == _FLOATS else (builder.sitofp if array.dtype.signed else builder.uitofp)(value, _FLOATS)

    return (_VECTOR(array, types.int64), generate) if array.is_c_contig else None


def _save(_: Any, array: Any, offset: Any, vector: Any) -> Any:
    def generate(context: Any, builder: Any, _: Any, values: Any) -> None:
        (pointer, lanes), value = _pointer(context, builder, array, *values[:2]), values[2]
        if lanes != _FLOATS:
            rounded = call(builder, f"llvm.rint.v{LANES}f32", _FLOATS, value)
            value = builder.trunc(builder.fptosi(rounded, ir.VectorType(ir.IntType(32), LANES)), lanes)
        builder.store(value, pointer, align=1)

    return (types.none(array, types.int64, vector), generate) if array.is_c_contig else None


def fetch(builder: Any, pointer: Any) -> None:
    read, keep, data = map(ir.IntType(32), (0, 3, 1))
    call(builder, "llvm.prefetch.p0", ir.VoidType(), builder.bitcast(pointer, cgutils.voidptr_t), read, keep, data)


def _prefetch(_: Any, array: Any, offset: Any) -> Any:
    def generate(context: Any, builder: Any, _: Any, values: Any) -> None:
        fetch(builder, _pointer(context, builder, array, *values)[0])

    return types.none(array, types.int64), generate


def _unary(result: Any, emit: Callable[[Any, Any], Any]) -> Any:
    def define(_: Any, x: Any) -> Any:
        return result(x), lambda context, builder, _, values: emit(builder, _spread(context, builder, values[0], x))

    return intrinsic(define)


def _binary(emit: Callable[[Any, Any, Any], Any]) -> Any:
    def define(_: Any, x: Any, y: Any) -> Any:
        return _VECTOR(x, y), lambda context, builder, _, values: emit(
            builder, values[0], _spread(context, builder, values[1], y)
        )

    return intrinsic(define)


def _arithmetic(symbol: Any, instruction: str) -> None:
    apply = _binary(lambda builder, x, y: getattr(builder, instruction)(x, y, flags=_FAST))
    overload(symbol)(lambda x, y: (lambda x, y: apply(x, y)) if x == _VECTOR else None)


_arithmetic(operator.add, "fadd")
_arithmetic(operator.sub, "fsub")
_arithmetic(operator.mul, "fmul")
_arithmetic(operator.truediv, "fdiv")

load: Callable[[NDArray[Any], SupportsIndex], Vector] = intrinsic(_load)
save: Callable[[NDArray[Any], SupportsIndex, Vector], None] = intrinsic(_save)  # rounds, for an array of bytes
prefetch: Callable[[NDArray[Any], SupportsIndex], None] = intrinsic(_prefetch)
spread: Callable[[SupportsFloat], Vector] = _unary(_VECTOR, lambda _, x: x)
magnitude: Callable[[Vector], Vector] = _unary(_VECTOR, lambda b, x: call(b, f"llvm.fabs.v{LANES}f32", _FLOATS, x))
maximum: Callable[[Vector, Vector | SupportsFloat], Vector] = _binary(
    lambda b, x, y: b.select(b.fcmp_ordered(">", x, y), x, y)
)
total: Callable[[Vector], float] = _unary(
    types.float32,
    lambda b, x: call(b, f"llvm.vector.reduce.fadd.v{LANES}f32", ir.FloatType(), ir.FloatType()(0), x),
)
largest: Callable[[Vector], float] = _unary(
    types.float32, lambda b, x: call(b, f"llvm.vector.reduce.fmax.v{LANES}f32", ir.FloatType(), x)
)
positives: Callable[[Vector], int] = _unary(  # a bit for each lane
    types.int64, lambda b, x: b.bitcast(b.fcmp_ordered(">", x, _FLOATS(None)), ir.IntType(LANES))
)
