"""Decide which arrows are settled: those that clearly beat every rival account of their pair.

No model is exact, and its errors grow with the dependence that it has to fit. So a lead is clear
only if it is a fair share of the arrow's own evidence. The graph also shows how far the model can
be trusted on this table: if it were right, no arrow would lose to its reversal.
"""

from dataclasses import dataclass

import numpy as np

from score.core.graphs import reachable
from score.estimators.score_gp.flex.regression_score import (
    PARENT_COST,
    FittedNode,
    RegressionScore,
)
from score.estimators.score_gp.search import NEAR_MISS, Z_MARGIN, Search

LEAST_LEAD = 3.0  # nats, or 20 to 1
EVIDENCE_SHARE = 0.08  # of an arrow's evidence, which the model's errors may account for
MISFIT_FACTOR = 10.0  # times the root mean square of the shortfalls
NEAR_COPY = 0.7  # nats a row that two columns share: three quarters of a Gaussian's variance
SMOOTH_SHARE = 0.75  # of a node's evidence, which regressions must reach to judge its arrows


@dataclass(frozen=True)
class Leads:
    """By how many nats an arrow beats its rivals, beyond what it needs to.

    edge: no edge, and a near copy in the cause's place.
    reversal: the reversal, with the rest of the graph held.
    chain: the reversal, with the cause's own arrows free to turn as well.
    shortfall: by how much it loses to the reversal if both ends have the same other parents.
    """

    edge: float
    reversal: float
    chain: float
    shortfall: float | None = None


def settled_arrows(search: Search[FittedNode], regressions: RegressionScore) -> np.ndarray:
    """Boolean (d, d), for the graph of ``search``. ``regressions`` are on the same rows."""
    A, known = search.graph(), search.known
    leads = {(i, j): _leads(search, regressions, A, i, j) for i, j in np.argwhere(A).tolist()}
    shortfalls = [lead.shortfall for lead in leads.values() if lead.shortfall is not None]
    misfit = MISFIT_FACTOR * np.sqrt(np.mean(np.square(shortfalls or [0])))
    firm, possible, directed, alone = np.zeros((4, *A.shape), bool)
    for edge, lead in leads.items():
        firm[edge], possible[edge] = lead.edge > misfit, not lead.shortfall
        directed[edge], alone[edge] = lead.reversal > misfit, lead.chain > misfit
    settled = known.required | firm & (possible & alone | ~known.allowed.T)
    apart = 1.0 * ~(A | A.T | np.eye(len(A), dtype=bool))
    while True:  # These are Meek's first two rules: no new collider, and no cycle.
        implied = firm & possible & (directed & (settled.T @ apart > 0) | reachable(settled))
        if not (implied & ~settled).any():
            return settled
        settled = settled | implied


def _leads(
    search: Search[FittedNode], regressions: RegressionScore, A: np.ndarray, i: int, j: int
) -> Leads:
    cause, effect, temper = search.models[i], search.models[j], regressions.temper
    shared = regressions.shared[i] / regressions.columns.n * (search.possible(A, j) & ~A[:, j])
    copies = [k for k in np.argsort(-shared)[:3].tolist() if shared[k] > NEAR_COPY]

    # Among joint parents the effect says little of any one, and then no fit is needed.
    without = search.changed(effect, i, bar=search.score(effect) - NEAR_MISS)
    gain = effect.evidence - max(without.evidence, without.ceiling)
    z = max(search.screened(cause, np.arange(len(A)) == j)[j], 0)
    lead = (1 - EVIDENCE_SHARE) * gain - (z + Z_MARGIN) ** 2 / 2 - LEAST_LEAD
    if len(effect.parents) > 2 and not copies and lead > 0:
        return Leads(gain - search.penalty - LEAST_LEAD, lead, lead)

    without, turned = search.changed(effect, i), search.changed(cause, j)
    gain = effect.evidence - without.evidence
    needed, penalties = LEAST_LEAD + EVIDENCE_SHARE * gain, temper * regressions.penalties[:, j]
    edge = gain - search.penalty - LEAST_LEAD
    for k in copies:
        level = effect.evidence + penalties[i] - penalties[k] - needed
        other = search.changed(without, k, bar=level - search.penalty * len(effect.parents))
        edge = min(edge, level - max(other.evidence, other.ceiling))

    reversal = cause.evidence + effect.evidence - turned.evidence - without.evidence - needed

    def free(node: int, *parents: int) -> float:
        """The regression's evidence, with nothing paid for its parents."""
        chosen = tuple(sorted({*parents}))
        paid = PARENT_COST * len(chosen) + regressions.penalties[chosen, node].sum()
        return temper * (regressions.regression(node, chosen).evidence + paid)

    others = *cause.parents, *without.parents
    chain = reversal - max(free(j, *others) - free(j, *without.parents), 0)
    if not (_is_smooth(cause, regressions) and _is_smooth(effect, regressions)):
        return Leads(edge, reversal, chain)
    loss = free(i, *others, j) + free(j, *others) - free(i, *others) - free(j, *others, i)
    return Leads(edge, reversal, chain, loss if loss > LEAST_LEAD else 0.0)


def _is_smooth(model: FittedNode, regressions: RegressionScore) -> bool:
    root, smooth = (regressions.regression(model.node, P).evidence for P in ((), model.parents))
    return smooth - root >= SMOOTH_SHARE * (model.fit.evidence - root)
