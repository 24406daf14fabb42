"""BLAS and LAPACK on symmetric matrices, without the GIL, which SciPy's wrappers hold.

Matrices are C-ordered, and only their upper triangles are read. LAPACK sees the transpose, and so
works on a lower triangle, its quicker case. They are float64 unless a function says otherwise.
LAPACK does not check its arguments, so an input of another type or layout is converted first. A
matrix that is to be overwritten cannot be converted, and is refused instead.

Naive twins: the same operations in NumPy, in tests/numerics/test_lapack.py.

After editing this file, update LAPACK_CRC in additive/gcv.py, which calls it from compiled code.
"""

from typing import Any

import numpy as np
from llvmlite.binding import add_symbol
from numba import types
from numba.extending import get_cython_function_address

from score.numerics.compiling import compiled

LEAF = 16


def _routine(library: str, name: str, arguments: int) -> Any:
    # Bind the routine by name, because Numba cannot cache a function that holds an address.
    address = get_cython_function_address(f"scipy.linalg.cython_{library}", name)
    add_symbol(f"score_{name}", address)
    return types.ExternalFunction(f"score_{name}", types.void(*[types.voidptr] * arguments))


_spotrf, _dpotrf = _routine("lapack", "spotrf", 5), _routine("lapack", "dpotrf", 5)
_strtrs, _dtrtrs = _routine("lapack", "strtrs", 10), _routine("lapack", "dtrtrs", 10)
_lauum, _trtri = _routine("lapack", "dlauum", 5), _routine("lapack", "dtrtri", 6)
_symm, _syrk = _routine("blas", "dsymm", 12), _routine("blas", "dsyrk", 10)
_trmm = _routine("blas", "dtrmm", 11)


@compiled()
def _arguments(A: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    if A.size == 0:
        raise ValueError("the matrix is empty")
    return np.full(1, ord("L"), np.uint8), np.full(1, len(A), np.int32), np.zeros(1, np.int32)


@compiled()
def _doubles(A: np.ndarray) -> np.ndarray:
    return np.ascontiguousarray(np.asarray(A, np.float64))


@compiled()
def _check_square(A: np.ndarray, n: int) -> None:
    if A.shape != (n, n) or n == 0:
        raise ValueError("the matrix must be square, and as long as what it is applied to")


@compiled()
def _check_in_place(A: np.ndarray, single: bool) -> None:
    _check_square(A, len(A))
    entry = A.dtype.type(0)
    if not (isinstance(entry, np.float64) or (single and isinstance(entry, np.float32))):
        raise TypeError("a matrix of this dtype cannot be overwritten; convert it to float64")
    if not A.flags.c_contiguous:
        raise ValueError("a matrix to be overwritten must be C-ordered")
    A[0, 0] = A[0, 0]  # does not compile for a read-only array


@compiled()
def _mirror(A: np.ndarray) -> None:
    for i in range(len(A)):
        for j in range(i):
            A[i, j] = A[j, i]


@compiled()
def gram(X: np.ndarray) -> np.ndarray:
    """The upper triangle of X Xᵀ for X (n, k). The rest is not set."""
    side, size, _ = _arguments(X)
    rows, C = _doubles(X), np.empty((len(X), len(X)))
    how, k = np.full(1, ord("T"), np.uint8).ctypes, np.full(1, X.shape[1], np.int32).ctypes
    n, one, zero = size.ctypes, np.ones(1).ctypes, np.zeros(1).ctypes
    _syrk(side.ctypes, how, n, k, one, rows.ctypes, k, zero, C.ctypes, n)
    return C


@compiled()
def square(A: np.ndarray) -> np.ndarray:
    """A @ A for a whole symmetric A (n, n), in half the work."""
    _check_square(A, len(A))
    C = gram(A)
    _mirror(C)
    return C


@compiled()
def multiply(A: np.ndarray, B: np.ndarray) -> np.ndarray:
    """A B for A (n, n) and B (n, k)."""
    side, size, _ = _arguments(A)
    _check_square(A, len(B))
    upper, rows, C = _doubles(A), _doubles(B.T), np.empty((B.shape[1], len(A)))
    left, k = np.full(1, ord("L"), np.uint8).ctypes, np.full(1, len(C), np.int32).ctypes
    n, one, zero = size.ctypes, np.ones(1).ctypes, np.zeros(1).ctypes
    _symm(left, side.ctypes, n, k, one, upper.ctypes, n, rows.ctypes, n, zero, C.ctypes, n)
    return C.T


@compiled()
def factorise(A: np.ndarray) -> None:
    """Overwrite the positive definite A (n, n) with Lᵀ, where A = L Lᵀ. It may be float32."""
    _check_in_place(A, True)
    side, n, info = _arguments(A)
    if A.itemsize == 4:
        _spotrf(side.ctypes, n.ctypes, A.ctypes, n.ctypes, info.ctypes)
    else:
        _dpotrf(side.ctypes, n.ctypes, A.ctypes, n.ctypes, info.ctypes)
    if info[0] != 0:
        raise np.linalg.LinAlgError("the matrix is not positive definite")


@compiled()
def half_invert(factor: np.ndarray) -> None:
    """Overwrite A's factor Lᵀ (n, n) with the whole of L⁻ᵀ.

    Small diagonal blocks are inverted, then merged in pairs by products. One call of OpenBLAS's
    trtri takes about twice as long at n = 300.
    """
    _check_in_place(factor, False)
    side, size, info = _arguments(factor)
    plain, right = np.full(1, ord("N"), np.uint8).ctypes, np.full(1, ord("R"), np.uint8).ctypes
    lower, left, n, width = side.ctypes, side.ctypes, len(factor), LEAF
    for s in range(0, n, width):
        rows = np.full(1, min(width, n - s), np.int32).ctypes
        _trtri(lower, plain, rows, factor[s, s:].ctypes, size.ctypes, info.ctypes)
    one, minus_one = np.ones(1).ctypes, np.full(1, -1.0).ctypes
    while width < n:
        for s in range(0, n - width, 2 * width):  # B ← -D⁻¹ B A⁻¹ in [[A, 0], [B, D]]
            e, stride = s + width, size.ctypes
            A, B, D = factor[s, s:].ctypes, factor[s, e:].ctypes, factor[e, e:].ctypes
            m, k = (
                np.full(1, min(width, n - e), np.int32).ctypes,
                np.full(1, width, np.int32).ctypes,
            )
            _trmm(right, lower, plain, plain, m, k, minus_one, A, stride, B, stride)
            _trmm(left, lower, plain, plain, m, k, one, D, stride, B, stride)
        width *= 2
    for i in range(n):
        factor[i, :i] = 0


@compiled()
def invert(factor: np.ndarray) -> None:
    """Overwrite A's factor (n, n) with the whole of A⁻¹."""
    side, n, info = _arguments(factor)
    half_invert(factor)
    _lauum(side.ctypes, n.ctypes, factor.ctypes, n.ctypes, info.ctypes)
    _mirror(factor)


@compiled()
def _substitute(factor: np.ndarray, rows: np.ndarray, operation: int) -> None:
    _check_square(factor, rows.shape[1])
    side, size, info = _arguments(factor)
    how, plain = np.full(1, operation, np.uint8).ctypes, np.full(1, ord("N"), np.uint8).ctypes
    n, k = size.ctypes, np.full(1, len(rows), np.int32).ctypes
    if factor.itemsize == 4:
        _strtrs(side.ctypes, how, plain, n, k, factor.ctypes, n, rows.ctypes, n, info.ctypes)
    else:
        _dtrtrs(side.ctypes, how, plain, n, k, factor.ctypes, n, rows.ctypes, n, info.ctypes)


def half_solve(factor: np.ndarray, B: np.ndarray, transposed: bool = False) -> np.ndarray:
    """L⁻¹ B or L⁻ᵀ B for B (n,) or (n, k), in the precision of the factor Lᵀ (n, n)."""
    if B.ndim not in (1, 2):
        raise ValueError("the right-hand side must be a vector or a matrix")
    factor = np.ascontiguousarray(factor, "f4" if factor.dtype == np.float32 else "f8")
    rows = np.array(B.T, factor.dtype, order="C", ndmin=2)
    _substitute(factor, rows, ord("T" if transposed else "N"))
    return rows.T.reshape(B.shape)


def solve(factor: np.ndarray, B: np.ndarray) -> np.ndarray:
    """A⁻¹ B for B (n,) or (n, k), from A's factor (n, n)."""
    return half_solve(factor, half_solve(factor, B), transposed=True)
