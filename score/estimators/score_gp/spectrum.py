"""A quick guess at the evidence for a set of joint parents, from the kernel's largest eigenvalues.

For a standard Gaussian x, the kernel exp(-w (x - x')² / 2) has the eigenfunctions h_m, which are
Hermite's functions, and eigenvalues that fall geometrically in the degree m (Zhu et al. 1998).
Those of a set's kernel are products, with one factor for each member. If the products f are taken
as orthogonal on the sample, the log-likelihood ratio against no parents is

    ½ Σ_f [z_f² λ_f / (1 + λ_f) - log(1 + λ_f)],

where z_f is the z-score of y on f, and λ_f is f's eigenvalue in units of the noise.

Naive twin: that sum, product by product, in tests/estimators/test_joint_parents.py.
"""

from functools import cache
from itertools import takewhile
from typing import NamedTuple

import numpy as np

DEGREE = 3  # Products of a higher total degree are left out.
ROWS_KEPT = 0.65  # Those where y is largest. For a Gaussian y they hold 98% of its sum of squares.


class Spectrum:
    """For y (n,) and standardised candidates X (n, c), whose kernels have the weights w (c,).

    ``share`` is the part of y's variance that its parents are taken to explain. The index c stands
    for no candidate, and its kernel is 1.
    """

    def __init__(self, X: np.ndarray, y: np.ndarray, w: np.ndarray, share: float) -> None:
        n, degrees = len(y), np.arange(DEGREE + 1)
        x, root = np.vstack([X.T, np.zeros(n)])[:, :, None], np.sqrt(1 + 4 * np.append(w, 0))
        Q, R = np.linalg.qr(np.exp((1 - root[:, None, None]) / 4 * x**2) * x**degrees)
        Q *= np.abs(R.diagonal(axis1=1, axis2=2))[:, None] > 1e-6  # A column may have few values.
        self.rows = np.argsort(-np.abs(y), kind="stable")[: round(ROWS_KEPT * n)]
        Q, y = np.sqrt(n) * Q[:, self.rows], y[self.rows]
        self.h = np.ascontiguousarray(Q.transpose(2, 0, 1), "f4")  # (degree, c, rows)
        self.squares, first = self.h**2, 2 / (1 + root)
        self.eigenvalues = (first * (1 - first) ** degrees[:, None]).astype("f4")  # (degree, c)
        self.empty = (y / np.linalg.norm(y))[None].astype("f4"), np.full(1, n * share, "f4")

    def additions(self, sets: list[tuple[int, ...]], unknown: int = 0) -> np.ndarray:
        """(len(sets), c + 1): the guess for each set with each candidate added; -inf for a member.

        Each is judged as a part of a larger set, which has ``unknown`` further members.
        """
        guesses = np.empty((len(sets), self.h.shape[1]))
        dilution = float(self.eigenvalues[0, :-1].mean()) ** unknown
        # In sorted order, a set shares its first members' products with the one before it.
        chain, last = [self.empty], list[int]()
        for s in sorted(range(len(sets)), key=sets.__getitem__):
            shared = sum(takewhile(bool, map(int.__eq__, last, sets[s])))
            chain, last = chain[: shared + 1], list(sets[s])
            for member in last[shared:]:
                (F, eigenvalues), (_, old, m) = chain[-1], _products(len(chain))
                F = F[old]
                F *= self.h[m, member]
                chain.append((F, eigenvalues[old] * self.eigenvalues[m, member]))
            guesses[s] = self._with_one_more(chain[-1][0], dilution * chain[-1][1], len(last))
            guesses[s, last] = -np.inf
        return guesses

    def _with_one_more(self, F: np.ndarray, eigenvalues: np.ndarray, k: int) -> np.ndarray:
        """(c + 1,), from k members' products times y, F (p, rows), and eigenvalues (p,)."""
        _, old, m = _products(k + 1)
        counts, squares = np.bincount(m), F**2
        sums = np.empty((DEGREE + 1, len(F), self.h.shape[1]), "f4")
        variances = np.empty_like(self.eigenvalues)
        for degree, p in enumerate(counts.tolist()):
            np.matmul(F[:p], self.h[degree].T, out=sums[degree, :p])
            # The sums that a candidate's function enters share one estimate of their variance.
            variances[degree] = self.squares[degree] @ (np.full(p, 1 / p, "f4") @ squares[:p])
        z2 = sums[m, old] ** 2 / (variances[m] + 1e-12)
        lam = eigenvalues[old, None] * self.eigenvalues[m]
        return (z2 * lam / (1 + lam) - np.log(1 + lam)).sum(axis=0) / 2


class _Products(NamedTuple):
    """Each product (p,) of k members' eigenfunctions, by rising total ``degree``.

    It is the product ``old`` of the first k - 1, times the last one's function of degree ``m``.
    """

    degree: np.ndarray
    old: np.ndarray
    m: np.ndarray


@cache
def _products(k: int) -> _Products:
    before = _products(k - 1).degree if k > 1 else np.zeros(1, int)
    degrees = before[:, None] + np.arange(DEGREE + 1)
    old, m = np.nonzero(degrees <= DEGREE)
    rising = np.argsort(degrees[old, m], kind="stable")
    return _Products(degrees[old, m][rising], old[rising], m[rising])
