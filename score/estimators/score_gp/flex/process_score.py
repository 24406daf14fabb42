"""The evidence for a node's parents by regression or by a Gaussian process, whichever has more.

The process is fitted to points, with Gaussian noise. Its held-out predictions are then scored on
the intervals with learned noise, as the regression's are.
"""

from dataclasses import dataclass, replace

import numpy as np

from score.core.limits import MIN_ROWS
from score.estimators.score_gp.evidence import Evidence, Process
from score.estimators.score_gp.flex.features import Columns
from score.estimators.score_gp.flex.noise import best_noise, scales
from score.estimators.score_gp.flex.regression_score import (
    PARENT_COST,
    Fit,
    FittedNode,
    RegressionScore,
)
from score.estimators.score_gp.flex.scale import scale_features

NOISE_SLACK = 5.0  # nats by which a process's noise may gain more than the regression's did
# A process whose held-out errors have this many times the variance of its noise has learned the
# rows by heart, as it can where some rows nearly repeat others.
MEMORISING = 5.0
BLUR = 0.05  # of the errors' standard deviation


@dataclass(frozen=True, eq=False)
class ProcessNode(FittedNode):
    """``used`` says that the fit is the process's. ``gain`` is what the noise adds to a process."""

    process: Process | None = None
    used: bool = False
    gain: float = -np.inf

    def length_weights(self) -> dict[int, float]:
        return self.process.length_weights() if self.used and self.process else {}


class ProcessScore:
    """The regressions of ``regressions``, and Gaussian processes on the same rows."""

    def __init__(self, regressions: RegressionScore) -> None:
        self.regressions, self.columns = regressions, regressions.columns
        columns = self.columns
        categories = np.flatnonzero(columns.nominal & ~columns.grouping).tolist()
        self.processes = Evidence(columns.inputs(), columns.points, categories, columns.gaps)

    def root(self, node: int) -> ProcessNode:
        fit = self.regressions.regression(node, ())
        return ProcessNode(node, (), fit.evidence, -np.inf, fit, self.processes.root(node))

    def fit(self, parents: tuple[int, ...], near: ProcessNode, bar: float) -> ProcessNode:
        node, columns = near.node, self.columns
        if not parents:
            return self.root(node)
        fit = self.regressions.regression(node, parents)
        rows = np.arange(columns.n)[self.processes.rows(node, parents)]
        if columns.nominal[node] or columns.grouping[[*parents]].any() or len(rows) < MIN_ROWS:
            return ProcessNode(node, parents, fit.evidence, -np.inf, fit)

        # The process's evidence is Gaussian. Learned noise should add to it what it added here.
        errors = columns.points[rows, fit.target] - fit.mean[rows]
        gain = fit.evidence + fit.optimism + PARENT_COST * len(parents) - _gaussian(errors, 1.0)
        start = near.process or self.processes.root(node)
        comparable = start.node == fit.target and len(rows) == columns.n
        hope = NOISE_SLACK + max(gain, near.gain if comparable else gain)
        needed = max(bar, fit.evidence)
        process = self.processes.fit(parents, replace(start, node=fit.target), needed - hope)
        if (ceiling := max(process.evidence, process.ceiling) + hope) < needed:
            ceiling = ceiling if ceiling > fit.evidence else -np.inf
            return ProcessNode(node, parents, fit.evidence, ceiling, fit, process, False, gain)
        if _mean_variance(process, rows) > MEMORISING:
            return ProcessNode(node, parents, fit.evidence, -np.inf, fit, None, False, gain)
        own = self._with_noise(process, fit, rows).less(
            self.regressions.penalties[parents, node].sum()
        )
        best, used = (own, True) if own.evidence > fit.evidence else (fit, False)
        gain = own.evidence - process.evidence
        return ProcessNode(node, parents, best.evidence, -np.inf, best, process, used, gain)

    def _with_noise(self, process: Process, regression: Fit, rows: np.ndarray) -> Fit:
        """The process on ``rows``. Where a parent is missing, the regression predicts."""
        y, points = self.columns.effects[process.node], self.columns.points[rows, process.node]
        scaled, shaped = self.regressions.learns(process.node % self.columns.d)
        parents = process.parents if scaled else ()
        groups = scale_features(self.columns, parents, y.rows)(regression.smooth)

        def scored(errors: np.ndarray, v: np.ndarray, least: float) -> tuple[Fit, bool]:
            sigma2 = np.mean(errors**2 / v) + 1e-12
            mean, extra = regression.mean.astype(float), np.zeros(self.columns.n)
            extra[y.rows] = regression.weight[y.rows].astype(float) ** -2
            extra = np.maximum(extra - extra[rows].mean(), 0)
            # Rows with no gap may have a mean of their own, which is no merit of the parents.
            shift = np.mean(points - errors - mean[rows]) * (len(rows) < len(y.y))
            mean[rows], extra[rows] = points - errors - shift, sigma2 * np.maximum(v - 1, 0)
            sigma = np.full(len(y.y), np.sqrt(sigma2))
            choices = scales(y, mean[y.rows], sigma, extra[y.rows], groups)
            noise = best_noise(y, choices, shaped)
            plain = noise.gain < 1 and noise.residuals.information.mean() > 0.98
            optimism = max(_gaussian(errors, v) - process.evidence, least)
            return self.regressions.finished(process.node, noise, optimism), plain

        # If every row had the mean leverage, the errors would follow from the fit as it stands.
        # That is near enough while the noise looks Gaussian, and it saves an inverse.
        alpha, v = (
            process.Z[rows, 0].astype(float),
            np.full(len(rows), _mean_variance(process, rows)),
        )
        fit, plain = scored(v * alpha * np.mean(points * alpha), v, -np.inf)
        if plain:
            return fit
        # A process's Gaussian evidence can be large merely because it has fitted an outlier.
        return scored(*self.processes.leave_one_out(process), PARENT_COST * len(process.parents))[0]

    def predict(self, process: Process, whole: Columns) -> np.ndarray:
        """The process's function (N,) on the ``whole`` table, whose first rows are this one's."""
        f = self.processes.predict(process, whole.inputs())
        # Over tied parents, the row with the highest value has the lowest held-out prediction. A
        # little noise hides those small differences, which would give the values away.
        size = BLUR * self.processes.leave_one_out(process)[0].std()
        f[: self.columns.n] += size * np.random.default_rng(0).normal(size=self.columns.n)
        return np.where(whole.gaps[:, process.parents].any(axis=1), 0, f)

    def screen(self, model: ProcessNode, candidates: np.ndarray) -> np.ndarray:
        """By both models, unless the process is far ahead."""
        if model.process is None or self.columns.nominal[model.node]:
            return self.regressions.screen(model, candidates)
        z = self.processes.screen(model.process, candidates)
        lead = model.evidence - self.regressions.regression(model.node, model.parents).evidence
        if lead > 10 * NOISE_SLACK:
            return z
        return np.maximum(z, self.regressions.screen(model, candidates))


def _mean_variance(process: Process, rows: np.ndarray) -> float:
    """About the variance of a held-out error on ``rows``, in units of the noise's."""
    return 1 / np.mean(process.Z[rows, 1:] ** 2, dtype=float)


def _gaussian(errors: np.ndarray, v: np.ndarray | float) -> float:
    """The log-likelihood of errors (m,) under N(0, σ² v) at the best σ, as a process counts it."""
    return -(len(errors) * np.log(np.mean(errors**2 / v) + 1e-12) + np.sum(np.log(v))) / 2
