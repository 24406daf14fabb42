"""Decide which arrows are settled: those that clearly beat every rival account of their pair.

The rivals are no edge, the reversal, and another variable in the cause's place. No model is exact,
and its errors grow with the strength of the dependence that it has to fit. So a lead is clear only
if it is a fair share of the arrow's own evidence.
"""

from dataclasses import dataclass

import numpy as np

from score.core.graphs import reachable
from score.core.parallel import thread_map
from score.estimators.score_gp.flex.regression_score import FittedNode, RegressionScore
from score.estimators.score_gp.search import NEAR_MISS, PROMISING_Z, Z_MARGIN, Search

LEAST_LEAD = 3.0  # nats, or 20 to 1
SHARE = 0.1  # of the arrow's evidence
STANDARD_ERRORS = 1.5
NEAR_COPY = 0.7
LOG = {}


@dataclass(frozen=True)
class Leads:
    """By how many nats an arrow beats each rival, beyond what it needs to."""

    gain: float
    no_edge: float
    substitute: float
    reversal: float
    reversal_alone: float
    extra: dict


def settled_edges(search: Search, regressions: RegressionScore, came_from) -> np.ndarray:
    """Boolean (d, d)."""
    A = search.graph()

    def into(j: int) -> list[tuple[int, int, Leads]]:
        return [(i, j, _leads(search, regressions, A, i, j)) for i in search.models[j].parents]

    firm, directed, alone = np.zeros((3, *A.shape), bool)
    LOG["edges"] = []
    for i, j, leads in sum(map(into, range(search.d)), []):
        firm[i, j] = min(leads.no_edge, leads.substitute) > 0
        directed[i, j], alone[i, j] = leads.reversal > 0, leads.reversal_alone > 0
        LOG["edges"].append(dict(vars(leads), **leads.extra, i=came_from[i], j=came_from[j]))
    known = search.known
    settled = known.required | firm & (alone | ~known.allowed.T)
    apart = 1.0 * ~(A | A.T | np.eye(len(A), dtype=bool))
    # Meek's first two rules: a reversal would make a new collider, or close a cycle.
    while (more := firm & ~settled & (directed & (settled.T @ apart > 0) | reachable(settled))).any():
        settled = settled | more
    return settled


def _leads(search: Search, regressions: RegressionScore, A: np.ndarray, i: int, j: int) -> Leads:
    cause, effect, temper = search.models[i], search.models[j], regressions.temper
    without = search.changed(effect, i, bar=search.score(effect) - NEAR_MISS)
    back = max(search.screened(cause, np.arange(len(A)) == j)[j], 0)
    likeness = np.where(search.possible(A, j) & ~A[:, j], regressions.shared[i], 0) / regressions.columns.n
    rivals = [k for k in np.argsort(-likeness)[:3].tolist() if likeness[k] > NEAR_COPY]
    gain = effect.evidence - max(without.evidence, without.ceiling)
    if len(without.parents) > 1 and not rivals and gain - (back + Z_MARGIN) ** 2 / 2 > LEAST_LEAD + SHARE * gain:
        return Leads(gain, gain - search.penalty - LEAST_LEAD, np.inf, np.inf, np.inf, dict(ki=len(cause.parents)))

    without, turned = search.changed(effect, i), search.changed(cause, j)
    gain = effect.evidence - without.evidence
    needed = LEAST_LEAD + SHARE * gain
    toll = temper * regressions.penalties[:, j]
    # Two substitutes are compared on their evidence alone.
    substitute = min(
        (effect.evidence + toll[i] - search.changed(without, k, bar=search.score(effect) - 2 * needed-toll[k]).evidence - toll[k] for k in rivals),
        default=np.inf,
    )
    forward, backward = (cause.fit, effect.fit), (turned.fit, without.fit)
    variants = temper * (sum(f.variants for f in forward) - sum(f.variants for f in backward))
    rows = (sum(f.log_p for f in forward) - sum(f.log_p for f in backward)).astype(float)
    error = rows.std() * np.sqrt(temper * len(rows))
    margin = cause.evidence + effect.evidence - turned.evidence - without.evidence
    reversal = min(margin - max(needed, STANDARD_ERRORS * error), variants[0, 1] - LEAST_LEAD)
    carried = [k for k in cause.parents if k not in without.parents]
    more = regressions.regression(j, tuple(sorted({*without.parents, *carried})))
    inherited = temper * max(more.evidence + toll[carried].sum() / temper + 2 * len(carried) - regressions.regression(j, without.parents).evidence, 0)
    return Leads(gain, gain - search.penalty - LEAST_LEAD, substitute - needed, reversal, reversal - inherited, dict(m=margin, m00=variants[0,0], m01=variants[0,1], m10=variants[1,0], msd=error, inh=inherited, sub=substitute, ki=len(cause.parents),kj=len(effect.parents), toll=toll[i]))
