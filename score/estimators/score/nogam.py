"""NoGAM (Montagna et al. 2023): a leaf's score is a function of its own noise.

Naive twin of both regressions: scikit-learn's ``KernelRidge``, in tests/numerics/test_stein.py.
"""

import numpy as np

from score.core.checks import Samples
from score.core.contracts import Estimate
from score.core.prior import Constraints
from score.estimators.offsets import without_offsets
from score.estimators.score import SCORE
from score.numerics import kernel, lapack
from score.numerics.stein import Stein

FOLDS = 5
GAMMA = 0.1
RIDGE = 0.01


def score_error(X: np.ndarray, eta: float) -> np.ndarray:
    """(d,): the mean squared error of predicting each column's score from its residual."""
    G = Stein(X, eta).G
    errors = np.empty(X.shape[1])
    for j in range(X.shape[1]):
        R = out_of_fold_residuals(np.delete(X, j, axis=1), X[:, j])
        errors[j] = np.mean(out_of_fold_residuals_1d(R, G[:, j]) ** 2)
    return errors


def folds(n: int) -> list[slice]:
    ends = np.linspace(0, n, FOLDS + 1).round().astype(int)
    return [slice(start, end) for start, end in zip(ends, ends[1:], strict=False)]


def out_of_fold_residuals(X: np.ndarray, y: np.ndarray) -> np.ndarray:
    """Of the kernel ridge regression of y (n,) on X (n, m), with one factor for all folds.

    With V = (K + ridge)⁻¹ = M Mᵀ, the residuals of a held-out fold I are (V_II)⁻¹ (V y)_I.
    """
    M = kernel.squared_distances(X - np.median(X, axis=0))
    kernel.exponentiate(M, GAMMA)
    np.fill_diagonal(M, 1 + RIDGE)
    lapack.factorise(M)
    lapack.half_invert(M)
    residuals = M @ (y @ M)
    for I in folds(len(y)):
        V_II = lapack.gram(M[I, I.start :].copy())
        lapack.factorise(V_II)
        residuals[I] = lapack.solve(V_II, residuals[I])
    return residuals


def out_of_fold_residuals_1d(x: np.ndarray, y: np.ndarray) -> np.ndarray:
    """The same for one input x (n,), where K = ΦᵀΦ has a low rank to rounding."""
    n = len(x)
    Phi, left = np.empty((0, n)), np.ones(n)
    while left[pivot := left.argmax()] > 1e-12:  # pivoted Cholesky
        row = np.exp(-GAMMA * (x - x[pivot]) ** 2) - Phi[:, pivot] @ Phi
        Phi = np.vstack([Phi, row / np.sqrt(left[pivot])])
        left -= Phi[-1] ** 2
    gram, b = Phi @ Phi.T + RIDGE * np.eye(len(Phi)), Phi @ y
    residuals = np.empty(n)
    for I in folds(n):
        held = Phi[:, I]
        residuals[I] = y[I] - np.linalg.solve(gram - held @ held.T, b - held @ y[I]) @ held
    return residuals


class NoGAM(SCORE):
    """Order the variables by how well their residuals predict their scores, then prune.

    A leaf's score is a function of its own noise, whatever that noise's density [1]_. Each step
    regresses every column on the rest, so the ordering costs about d times SCORE's. The answer
    depends on the columns' units. A column whose mean is over 5 standard deviations from zero is
    centred, with a warning.

    Parameters
    ----------
    eta : float, default 0.001
        The ridge of the Stein estimator.
    cutoff : float, default 0.001
        An edge stays if its p-value is below this.
    pruner : {"gam", "pygam", "stein", None}, default "gam"
        Test each edge with mgcv's kind of additive model, or with pyGAM's uncalibrated test.
        "stein" is DAS [2]_: screen by the Hessian, then "gam". None keeps the complete DAG.
    neighbours : bool or "auto", default "auto"
        Select candidate parents by boosting before pruning. "auto" does so past 50 variables, or
        with under 8/3 rows a variable. The "stein" pruner has its own selection, and ignores this.
    correction : {"auto", "bonferroni", "none"}, default "auto"
        "bonferroni" divides the cutoff by d - 1. "auto" does so past 50 variables.
    min_effect : float or "auto", default "auto"
        Drop an edge whose loss would raise the residual variance by less than this share.
        "auto" is 0.01 past 5,000 rows, and 0 up to there. The "pygam" pruner takes none.
    stein : {"auto", "exact", "blocks"}, default "auto"
        The Stein estimator sees all rows at once, or blocks of 1,000, which is linear in n.
        "auto" is exact up to 5,000 rows.
    screen : {"median", "mean"}, default "median"
        The rule of the "stein" pruner. "median" is the DAS authors'. "mean" estimates the Hessian
        anew for each leaf and tests every candidate, which loses more parents.
    prior : Prior, optional
        Required edges, forbidden edges and tiers.
    n_jobs : int, optional
        The cores to use: one by default, -1 for all. The graph does not depend on it.

    Attributes
    ----------
    adjacency_ : ndarray of shape (d, d)
        The DAG, where ``[i, j] = 1`` means i → j.
    order_ : ndarray of shape (d,)
        Column positions, roots first.
    p_values_ : ndarray of shape (d, d) or None
        Of each edge that pruning tested, and NaN elsewhere. None with ``pruner=None``.
    scores_ : ndarray of shape (d, d) or None
        Higher means surer of i → j: -log p, finite where p underflows, and -1 if untested.
        None with ``pruner=None``.
    estimate_ : Estimate
        The four together, with a ``note`` on any approximation that was chosen.
    n_features_in_ : int
        The number of columns, d.
    feature_names_in_ : ndarray of shape (d,)
        The columns' names. Set only if the table has them.

    References
    ----------
    .. [1] Montagna, Noceti, Rosasco, Zhang and Locatello (2023). Causal discovery with score
       matching on additive models with arbitrary noise. CLeaR.
    .. [2] Montagna, Noceti, Rosasco, Zhang and Locatello (2023). Scalable causal discovery with
       score matching. CLeaR.

    Examples
    --------
    >>> import score
    >>> data = score.simulate("ER1", d=5, n=300, seed=1001)
    >>> model = score.NoGAM().fit(data.samples)
    >>> score.evaluate(data, model, metrics=["shd", "d_top"])
    {'shd': 1, 'd_top': 0}
    """

    _criterion = staticmethod(score_error)

    def _fit_samples(self, samples: Samples, known: Constraints) -> Estimate:
        return super()._fit_samples(without_offsets(samples, "NoGAM"), known)
