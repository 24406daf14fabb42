"""A SIMD vector of float32 that compiled code can keep in registers.

Numba vectorises a loop over columns, but leaves its running sums in memory. A value of this type
is WIDTH columns at once, and LLVM maps it to whatever registers the processor has.

Naive twin: ``naive_tree`` in tests/estimators/test_grandag.py, which grows in plain NumPy the trees
that use these operations.

After editing this file, update SIMD_CRC in estimators/grandag/trees.py, which includes its code.
"""

import operator
from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.extending import intrinsic, lower_builtin, models, register_model, type_callable

WIDTH = 32
_LLVM_VECTOR = ir.VectorType(ir.FloatType(), WIDTH)
_FAST = ("fast",)
_intrinsic: Any = intrinsic  # callers pass no typing context, which its annotations ask for


class _Vector(types.Type):
    pass


_NUMBA_VECTOR = _Vector("float32 vector")
register_model(_Vector)(lambda manager, kind: models.PrimitiveModel(manager, kind, _LLVM_VECTOR))


def padded(X: np.ndarray) -> np.ndarray:
    """X (n, m) as float32, widened with zeros to whole vectors that each start a cache line."""
    n, width = len(X), -(-X.shape[1] // WIDTH) * WIDTH
    room = np.zeros(n * width + 16, np.float32)
    wide = room[-room.ctypes.data % 64 // 4 :][: n * width].reshape(n, width)
    wide[:, : X.shape[1]] = X
    return wide


def _address(context: Any, builder: Any, kind: Any, array: Any, start: Any) -> Any:
    data = context.make_array(kind)(context, builder, array).data
    return builder.bitcast(builder.gep(data, [start]), _LLVM_VECTOR.as_pointer())


@_intrinsic
def load(_: Any, array: Any, start: Any) -> Any:
    """array[start : start + WIDTH], of a contiguous float32 array. No bound is checked."""

    def emit(context: Any, builder: Any, signature: Any, given: Any) -> Any:
        return builder.load(_address(context, builder, array, *given), align=4)

    return _NUMBA_VECTOR(types.float32[::1], types.intp), emit


@_intrinsic
def store(_: Any, array: Any, start: Any, value: Any) -> Any:
    """array[start : start + WIDTH] = value."""

    def emit(context: Any, builder: Any, signature: Any, given: Any) -> None:
        builder.store(given[2], _address(context, builder, array, *given[:2]), align=4)

    return types.void(types.float32[::1], types.intp, _NUMBA_VECTOR), emit


@_intrinsic
def full(_: Any, value: Any) -> Any:
    """A vector with ``value`` in every element."""

    def emit(context: Any, builder: Any, signature: Any, given: Any) -> Any:
        first = builder.insert_element(_LLVM_VECTOR(ir.Undefined), given[0], ir.IntType(32)(0))
        return builder.shuffle_vector(first, first, ir.VectorType(ir.IntType(32), WIDTH)(None))

    return _NUMBA_VECTOR(types.float32), emit


@_intrinsic
def if_at_most(_: Any, a: Any, b: Any, then: Any, otherwise: Any) -> Any:
    """np.where(a <= b, then, otherwise)."""

    def emit(context: Any, builder: Any, signature: Any, given: Any) -> Any:
        at_most = builder.fcmp_ordered("<=", *given[:2], flags=_FAST)
        return builder.select(at_most, *given[2:], flags=_FAST)

    return _NUMBA_VECTOR(_NUMBA_VECTOR, _NUMBA_VECTOR, _NUMBA_VECTOR, _NUMBA_VECTOR), emit


def _define(operation: Callable[[Any, Any], Any], instruction: str) -> None:
    def emit(context: Any, builder: Any, signature: Any, given: Any) -> Any:
        return getattr(builder, instruction)(*given, flags=_FAST)

    type_callable(operation)(
        lambda _: lambda a, b: _NUMBA_VECTOR if a == b == _NUMBA_VECTOR else None
    )
    lower_builtin(operation, _Vector, _Vector)(emit)


_define(operator.add, "fadd")
_define(operator.sub, "fsub")
_define(operator.mul, "fmul")
_define(operator.truediv, "fdiv")
