"""The two stages that the estimators are assembled from, with their automatic choices."""

from dataclasses import dataclass

import numpy as np

from score import memory
from score.additive import AdditiveModels
from score.additive.boosting import boosting_neighbours
from score.additive.models import basis_dimension
from score.contracts import Estimate
from score.errors import InputError
from score.graphs import complete_dag
from score.options import check_choice, check_positive
from score.ordering import row_blocks
from score.prior import Constraints
from score.pruning import gam_tests, pygam_p_values

EXACT_ROWS = 5000
BLOCK_ROWS = 1000
MIN_EFFECT = 0.01
FEW_VARIABLES = 50
SWITCH = ["auto", True, False]


@dataclass(frozen=True)
class KernelRows:
    """Which rows a Stein estimate sees at once: all of them, or one block at a time."""

    eta: float
    stein: str

    def __post_init__(self) -> None:
        check_positive("eta", self.eta)
        check_choice("stein", self.stein, ["auto", "exact", "blocks"])

    def split(self, X: np.ndarray) -> tuple[list[np.ndarray], str]:
        """The blocks, and a note that names the estimator."""
        n, d = X.shape
        if self.stein == "exact" or (self.stein == "auto" and n <= EXACT_ROWS):
            size = 12.0 * n * n + 120.0 * n * d
            memory.require(size, f"the exact Stein estimator on {n:,} rows", "set stein=blocks")
            return [X], "exact Stein estimator"
        blocks = row_blocks(X, BLOCK_ROWS)
        return blocks, f"block Stein estimator ({len(blocks)} × {len(blocks[0])} rows)"


@dataclass(frozen=True)
class Pruning:
    """From candidate edges, or from an order, to a graph."""

    cutoff: float
    pruner: str | None
    correction: str
    neighbours: bool | str
    min_effect: float | str

    def __post_init__(self) -> None:
        check_positive("cutoff", self.cutoff, most=1)
        check_choice("pruner", self.pruner, ["gam", "pygam", None])
        check_choice("correction", self.correction, ["auto", "bonferroni", "none"])
        check_choice("neighbours", self.neighbours, SWITCH)
        if self.min_effect not in ("auto", 0):
            check_positive("min_effect", self.min_effect)
            if self.pruner == "pygam":
                raise InputError("the pygam pruner measures no effect sizes: leave min_effect out")

    def selects(self, n: int, d: int) -> bool:
        """Whether to select neighbours: the complete DAG is too wide, for time or for the rows."""
        if self.neighbours == "auto":
            return d > FEW_VARIABLES or 8 * d > 3 * n
        return bool(self.neighbours)

    def check_size(self, n: int, d: int) -> None:
        """Refuse, before the ordering starts, what ``of_order`` could not finish."""
        if self.pruner is None:
            return
        if self.selects(n, d):
            memory.require(300.0 * n * d, "neighbour selection", "use fewer rows or columns")
        else:
            p = d * basis_dimension(n, d - 1)
            memory.require(40.0 * p * p + 24.0 * n * p, "pruning", "set neighbours=true")

    def of_order(
        self, X: np.ndarray, order: np.ndarray, known: Constraints, n_jobs: int, note: str = ""
    ) -> Estimate:
        candidates = complete_dag(order) & known.allowed
        if self.pruner is not None and self.selects(*X.shape):
            candidates = boosting_neighbours(X, candidates, n_jobs)
            note = join_notes(note, "neighbour selection")
        return self.of_graph(AdditiveModels(X), candidates, order, known, n_jobs, note)

    def of_graph(
        self,
        models: AdditiveModels,
        candidates: np.ndarray,
        order: np.ndarray,
        known: Constraints,
        n_jobs: int,
        note: str = "",
    ) -> Estimate:
        candidates = candidates | known.required
        if self.pruner is None:
            return Estimate(candidates, order, None, note)
        if self.pruner == "pygam":
            P = pygam_p_values(models.X, candidates)
        else:
            P, effects = gam_tests(models, candidates, n_jobs)
            # With enough rows, the additive model's slightest misfit is significant.
            automatic = MIN_EFFECT if len(models.X) > EXACT_ROWS else 0
            if least := automatic if self.min_effect == "auto" else float(self.min_effect):
                candidates = effects >= least
                note = join_notes(note, f"effects under {least:g} dropped")
        cutoff, d = self.cutoff, len(order)
        if self.correction == "bonferroni" or (self.correction == "auto" and d > FEW_VARIABLES):
            # Selection has already searched all d - 1 possible parents, so they all count.
            cutoff /= d - 1
            note = join_notes(note, f"cutoff corrected to {cutoff:.2g}")
        return Estimate((candidates & (cutoff > P)) | known.required, order, P, note)


def join_notes(*notes: str) -> str:
    return "; ".join(filter(None, notes))
