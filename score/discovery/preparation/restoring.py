"""Carry an answer from the columns that the method saw back to the user's variables."""

from dataclasses import replace

import numpy as np

from score.core.contracts import Estimate
from score.core.parallel import blas_threads
from score.discovery.diagnostics import diagnose
from score.discovery.effects import Effect
from score.discovery.knowledge import restricted
from score.discovery.preparation.steps import Prepared
from score.discovery.regression import Regressions
from score.discovery.stability import Stability
from score.discovery.table import with_sorted_levels
from score.estimators.base import expand_estimate

# A level differs from its factor's baseline if it explains this many times the residual variance,
# which is the 1% point of χ² on one degree of freedom.
DIFFERS = 6.6

Effects = dict[tuple[int, int], Effect]


class Restoration:
    """An answer over ``names``, the user's variables that vary.

    Auxiliary columns are cut out, and a factor gives its edges to its 0/1 columns.
    origin (d,): the method's column for each of the names.
    """

    def __init__(self, prepared: Prepared, found: Estimate, effects: Effects) -> None:
        draft, seen = prepared.draft, prepared.samples.names
        source = {name: name for name in seen}
        source |= {m: name for name, f in draft.factors.items() if name in seen for m in f.members}
        self.prepared, self.found = prepared, found
        self.names = [name for name in prepared.variables if name in source]
        self.origin = np.array([seen.index(source[name]) for name in self.names])
        self.known = restricted(draft.request.prior, self.names).constraints(self.names)
        self.order = np.argsort(np.argsort(found.order)[self.origin], kind="stable")

        # A group determines its traits, so the method was not asked about those edges.
        self.implied = (
            np.array([[draft.traits.get(b) == a for b in self.names] for a in self.names])
            if draft.traits
            else np.zeros_like(self.known.allowed)
        )
        self.implied &= self.known.allowed & ~self.known.before.T
        place = {j: k for k, j in enumerate(self.origin.tolist()) if seen[j] not in draft.factors}
        self.effects = {
            (place[i], place[j]): e for (i, j), e in effects.items() if i in place and j in place
        }
        self.spared = ~self.known.allowed
        if len(place) < len(self.names):
            with blas_threads(1):
                self._split_factors()

    def matrix(self, M: np.ndarray) -> np.ndarray:
        return np.asarray(M)[np.ix_(self.origin, self.origin)]

    def graph(self, estimate: Estimate) -> np.ndarray:
        return (self.matrix(np.asarray(estimate.adjacency)) != 0) & ~self.spared | self.implied

    def stability(self, measured: Stability) -> Stability:
        joined = self.matrix(measured.joined) + (self.implied | self.implied.T)
        directed = self.matrix(measured.directed) + self.implied
        return replace(measured, joined=joined, directed=directed)

    def doubtful(self, marks: np.ndarray) -> np.ndarray:
        """The edges (d, d) that are doubtful, given the review's ``marks``.

        If it is not known which column of an equation was computed, the method may have been told
        the wrong one. Then any edge at its columns may be wrong, but for one from a single part.
        """
        A, marks = self.graph(self.found), self.matrix(marks)
        guessed = np.zeros_like(A)
        for relation in self.prepared.draft.relations:
            part, result = (np.isin(self.names, x) for x in (relation.parts, relation.computed))
            member = part | result
            # Where several members point to a column, one other member may be its true cause.
            guessed |= np.outer(member, (A[member].sum(axis=0) > 1) & ~member)
            if not relation.certain:
                guessed |= member[None, :] | result[:, None]
        marks |= guessed & self.known.allowed.T  # the user's prior settles what it does not allow
        for relation in self.prepared.draft.relations:
            part, result = (np.isin(self.names, x) for x in (relation.parts, relation.computed))
            marks[np.ix_(part, result)] &= not relation.certain
        return A & marks

    def estimate(self) -> Estimate:
        """The method's answer over all of the variables, the constant ones too."""
        found, variables = self.found, self.prepared.variables
        p_values, confounded = (
            M if M is None else self.matrix(M) for M in (found.p_values, found.confounded)
        )
        own = Estimate(self.graph(found), self.order, p_values, confounded=confounded)
        columns = np.array([variables.index(name) for name in self.names])
        before = (
            restricted(self.prepared.draft.request.prior, variables).constraints(variables).before
        )
        before[np.ix_(columns, columns)] |= self.implied
        return expand_estimate(own, columns, before)

    def _split_factors(self) -> None:
        """Measure each 0/1 column's own edges, and spare a level that is like the baseline."""
        samples, draft = with_sorted_levels(self.prepared.samples), self.prepared.draft
        extra = [j for j, name in enumerate(samples.names) if name in draft.auxiliary]
        origin, d = np.append(self.origin, extra).astype(int), len(self.names)
        X, words = samples.values[:, origin], samples.levels | samples.binary
        factor = [draft.factors.get(samples.names[j]) for j in origin]
        dummy = np.array([each is not None for each in factor])
        for k in np.flatnonzero(dummy):
            levels = [*words[origin[k]], self.names[k]]  # its rows may all have been dropped
            X[:, k] = np.where(np.isnan(X[:, k]), np.nan, X[:, k] == levels.index(self.names[k]))
        flat = np.nanmax(X, axis=0) == np.nanmin(X, axis=0)
        X[:, flat] = np.arange(len(X))[:, None] % 2
        levels_of, binary = (
            {k: part[j] for k, j in enumerate(origin.tolist()) if j in part and not dummy[k]}
            for part in (samples.levels, samples.binary)
        )
        models = Regressions(X, levels_of)
        A = np.asarray(self.found.adjacency)[np.ix_(origin, origin)] != 0
        self.spared |= (flat[:, None] | flat)[:d, :d]
        A &= ~A.T & (A[dummy].any(axis=0) | dummy)
        A[:d, :d] &= ~self.spared
        A[:, d:] = False

        # With a column for every level there is no baseline, so each is set against the others.
        full = np.array([each is not None and each.full for each in factor])
        turn = np.array([np.sum(origin[:k] == origin[k]) for k in range(len(origin))]) * full
        for step in range(turn.max() + 1):
            measured = diagnose(models, A & (~full | (turn == step))[:, None], binary).effects
            self.effects |= {
                (i, j): effect
                for (i, j), effect in measured.items()
                if i < d and (full[i] or (dummy[i] or dummy[j]) and step == 0)
            }
        for i, j in np.argwhere(A[:d, :d] & (dummy & ~full)[:d, None] & ~self.known.required):
            peers = [(k, j) for k in np.flatnonzero(origin == origin[i]) if (k, j) in self.effects]
            if (i, j) in peers:
                noise = models.fit(j, np.flatnonzero(A[:, j]).tolist()).share / len(models.X)
                strongest = max(self.effects[edge].strength for edge in peers)
                self.spared[i, j] = self.effects[i, j].strength < min(DIFFERS * noise, strongest)
