"""BLAS and LAPACK on symmetric matrices, without the GIL, which SciPy's wrappers hold.

Matrices are C-ordered, and only their upper triangles are read. LAPACK sees the transpose, and so
works on a lower triangle, its quicker case. They are float64 unless a function says otherwise.
LAPACK does not check its arguments, so an input of another type or layout is converted first. A
matrix that is to be overwritten cannot be converted, and is refused instead.

Naive twins: the same operations in NumPy, in tests/numerics/test_lapack.py.

The functions named ``unchecked_`` are for compiled code, which must give them what LAPACK expects.
After editing this file, update LAPACK_CRC in additive/gcv.py, which includes their code.
"""

from typing import Any

import numpy as np
from llvmlite import ir
from llvmlite.binding import add_symbol
from numba import types
from numba.core import cgutils
from numba.extending import get_cython_function_address, intrinsic

from score.numerics.compiling import compiled

LEAF = 16
LOWER, LEFT, RIGHT, PLAIN, TRANSPOSED = np.frombuffer(b"LLRNT", np.uint8)


def _routine(library: str, name: str) -> Any:
    """A Fortran routine, which compiled code calls with a tuple of its arguments.

    The arrays set the precision. LAPACK's last argument, the status, is returned instead.
    """
    # Bind the routine by name, because Numba cannot cache a function that holds an address.
    for full in (f"s{name}", f"d{name}"):
        address = get_cython_function_address(f"scipy.linalg.cython_{library}", full)
        add_symbol(f"score_{full}", address)

    def typed(_: Any, kinds: Any) -> Any:
        (real,) = {kind.dtype for kind in kinds if isinstance(kind, types.Array)}
        symbol = f"score_{'s' if real == types.float32 else 'd'}{name}"

        def emit(context: Any, builder: Any, signature: Any, given: Any) -> Any:
            def pointer(kind: Any, value: Any) -> Any:
                if isinstance(kind, types.Array):
                    return context.make_array(kind)(context, builder, value).data
                if kind != types.uint8:  # which is a letter
                    wanted = real if isinstance(kind, types.Float) else types.int32
                    value = context.cast(builder, value, kind, wanted)
                return cgutils.alloca_once_value(builder, value)

            status = cgutils.alloca_once_value(builder, ir.IntType(32)(0))
            pointers = list(map(pointer, kinds, cgutils.unpack_tuple(builder, given[0])))
            pointers += [status] * (library == "lapack")
            form = ir.FunctionType(ir.VoidType(), [each.type for each in pointers])
            builder.call(cgutils.get_or_insert_function(builder.module, form, symbol), pointers)
            return builder.load(status)

        return types.int32(kinds), emit

    return intrinsic(typed)


_potrf, _trtrs, _lauum, _trtri = (
    _routine("lapack", name) for name in ("potrf", "trtrs", "lauum", "trtri")
)
_gemv, _symm, _syrk, _trmm = (_routine("blas", name) for name in ("gemv", "symm", "syrk", "trmm"))


def _check_square(A: np.ndarray, n: int) -> None:
    if A.shape != (n, n) or n == 0:
        raise ValueError("the matrix must be square, and as long as what it is applied to")


def _check_in_place(A: np.ndarray, *dtypes: type) -> None:
    _check_square(A, len(A))
    if A.dtype not in dtypes:
        raise TypeError("a matrix of this dtype cannot be overwritten; convert it to float64")
    if not (A.flags.c_contiguous and A.flags.writeable):
        raise ValueError("a matrix to be overwritten must be C-ordered and writeable")


def gram(X: np.ndarray) -> np.ndarray:
    """The upper triangle of X Xᵀ for X (n, k). The rest is not set."""
    if X.size == 0:
        raise ValueError("the matrix is empty")
    C = np.empty((len(X), len(X)))
    unchecked_gram(np.ascontiguousarray(X, float), C)
    return C


@compiled()
def unchecked_gram(X: np.ndarray, C: np.ndarray) -> None:
    """Write the upper triangle of X Xᵀ, for X (n, k), to C (n, n)."""
    n, k = X.shape
    _syrk((LOWER, TRANSPOSED, n, k, 1.0, X, k, 0.0, C, n))


@compiled()
def unchecked_apply(A: np.ndarray, x: np.ndarray, y: np.ndarray) -> None:
    """Write A x to y (n,), for a whole A (n, n) and x (n,)."""
    _gemv((TRANSPOSED, len(A), len(A), 1.0, A, len(A), x, 1, 0.0, y, 1))


@compiled()
def mirror(A: np.ndarray) -> None:
    """Copy the upper triangle of A (n, n) to the lower."""
    for i in range(len(A)):
        for j in range(i):
            A[i, j] = A[j, i]


def multiply(A: np.ndarray, B: np.ndarray) -> np.ndarray:
    """A B for A (n, n) and B (n, k)."""
    _check_square(A, len(B))
    C = np.empty((B.shape[1], len(A)))
    _multiply(np.ascontiguousarray(A, float), np.ascontiguousarray(B.T, float), C)
    return C.T


@compiled()
def _multiply(A: np.ndarray, rows: np.ndarray, C: np.ndarray) -> None:
    k, n = rows.shape
    _symm((LEFT, LOWER, n, k, 1.0, A, n, rows, n, 0.0, C, n))


def factorise(A: np.ndarray) -> None:
    """Overwrite the positive definite A (n, n) with Lᵀ, where A = L Lᵀ. It may be float32."""
    _check_in_place(A, np.float64, np.float32)
    unchecked_factorise(A)


@compiled()
def unchecked_factorise(A: np.ndarray) -> None:
    if _potrf((LOWER, len(A), A, len(A))):
        raise np.linalg.LinAlgError("the matrix is not positive definite")


def half_invert(factor: np.ndarray) -> None:
    """Overwrite A's factor Lᵀ (n, n) with the whole of L⁻ᵀ."""
    _check_in_place(factor, np.float64)
    _half_invert(factor)


@compiled()
def _half_invert(factor: np.ndarray) -> None:
    """Small diagonal blocks are inverted, then merged in pairs by products.

    One call of OpenBLAS's trtri takes about twice as long at n = 300.
    """
    n, width = len(factor), LEAF
    for s in range(0, n, width):
        _trtri((LOWER, PLAIN, min(width, n - s), factor[s, s:], n))
    while width < n:
        for s in range(0, n - width, 2 * width):  # B ← -D⁻¹ B A⁻¹ in [[A, 0], [B, D]]
            e = s + width
            A, B, D, m = factor[s, s:], factor[s, e:], factor[e, e:], min(width, n - e)
            _trmm((RIGHT, LOWER, PLAIN, PLAIN, m, width, -1.0, A, n, B, n))
            _trmm((LEFT, LOWER, PLAIN, PLAIN, m, width, 1.0, D, n, B, n))
        width *= 2
    for i in range(n):
        for j in range(i):
            factor[i, j] = 0


def invert(factor: np.ndarray) -> None:
    """Overwrite A's factor (n, n) with the whole of A⁻¹."""
    _check_in_place(factor, np.float64)
    unchecked_invert(factor)


@compiled()
def unchecked_invert(factor: np.ndarray) -> None:
    _half_invert(factor)
    _lauum((LOWER, len(factor), factor, len(factor)))
    mirror(factor)


@compiled()
def _substitute(factor: np.ndarray, rows: np.ndarray, operation: np.uint8) -> None:
    k, n = rows.shape
    _trtrs((LOWER, operation, PLAIN, n, k, factor, n, rows, n))


def half_solve(factor: np.ndarray, B: np.ndarray, transposed: bool = False) -> np.ndarray:
    """L⁻¹ B or L⁻ᵀ B for B (n,) or (n, k), in the precision of the factor Lᵀ (n, n)."""
    if B.ndim not in (1, 2):
        raise ValueError("the right-hand side must be a vector or a matrix")
    _check_square(factor, len(B))
    factor = np.ascontiguousarray(factor, "f4" if factor.dtype == np.float32 else "f8")
    rows = np.array(B.T, factor.dtype, order="C", ndmin=2)
    _substitute(factor, rows, TRANSPOSED if transposed else PLAIN)
    return rows.T.reshape(B.shape)


def solve(factor: np.ndarray, B: np.ndarray) -> np.ndarray:
    """A⁻¹ B for B (n,) or (n, k), from A's factor (n, n)."""
    return half_solve(factor, half_solve(factor, B), transposed=True)
