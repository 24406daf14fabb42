"""A blocked Cholesky factorisation made of matrix products.

OpenBLAS's potrf spends much of its time in slow triangular kernels. This is faster at n = 1000
(the benchmark times both), and NumPy's products release the GIL.
"""

import numpy as np
from scipy.linalg import get_lapack_funcs

BLOCK = 64


def blocks(n: int, size: int = BLOCK) -> list[tuple[int, int]]:
    return [(start, min(start + size, n)) for start in range(0, n, size)]


class Cholesky:
    """A = L Lᵀ for a positive definite A (n, n), of which only the lower triangle is read.

    A is overwritten: L below the diagonal blocks, and the inverses of L's diagonal blocks on them.
    """

    def __init__(self, A: np.ndarray) -> None:
        potrf, trtri = get_lapack_funcs(("potrf", "trtri"), dtype=A.dtype)
        self.L, self.blocks, self.log_det = A, blocks(len(A)), 0.0
        for s, e in self.blocks:
            C = A[s:, :s] @ A[s:e, :s].T
            np.subtract(A[s:, s:e], C, out=C)
            corner, failed = potrf(C[: e - s], lower=True)
            if failed:
                raise np.linalg.LinAlgError("the matrix is not positive definite")
            self.log_det += 2 * np.log(corner.diagonal(), dtype=float).sum()
            A[s:e, s:e] = trtri(corner, lower=True, overwrite_c=True)[0]
            np.matmul(C[e - s :], A[s:e, s:e].T, out=A[e:, s:e])

    def half_solve(self, B: np.ndarray) -> np.ndarray:
        """L⁻¹ B for B (n,) or (n, k)."""
        L, Y = self.L, np.empty(B.shape, self.L.dtype)
        for s, e in self.blocks:
            Y[s:e] = L[s:e, s:e] @ (B[s:e] - L[s:e, :s] @ Y[:s])
        return Y

    def back_solve(self, B: np.ndarray) -> np.ndarray:
        """L⁻ᵀ B for B (n,) or (n, k)."""
        L, Y = self.L, np.empty(B.shape, self.L.dtype)
        for s, e in reversed(self.blocks):
            Y[s:e] = L[s:e, s:e].T @ (B[s:e] - L[e:, s:e].T @ Y[e:])
        return Y

    def solve(self, B: np.ndarray) -> np.ndarray:
        """A⁻¹ B for B (n,) or (n, k)."""
        return self.back_solve(self.half_solve(B))

    def half_inverse(self) -> np.ndarray:
        """L⁻¹ (n, n)."""
        L, M = self.L, np.zeros_like(self.L)
        for s, e in self.blocks:
            M[s:e, s:e] = L[s:e, s:e]
            row = -L[s:e, s:e] @ L[s:e, :s]
            for left, right in blocks(s, 3 * BLOCK):  # in strips, to skip M's zeros
                np.matmul(row[:, left:], M[left:s, left:right], out=M[s:e, left:right])
        return M
