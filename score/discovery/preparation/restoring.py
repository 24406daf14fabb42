"""Carry an answer from the columns that the method saw back to the user's variables."""

from dataclasses import replace

import numpy as np

from score.core.contracts import Estimate
from score.core.parallel import blas_threads
from score.discovery.knowledge import restricted
from score.discovery.preparation.dummy_effects import Effects, measure_dummies
from score.discovery.preparation.steps import Prepared
from score.discovery.stability import Stability
from score.estimators.base import expand_estimate


class Restoration:
    """An answer over ``names``, the user's variables that vary.

    Auxiliary columns are cut out, and a factor gives its edges to its 0/1 columns.
    origin (d,): the method's column for each of the names.
    implied, spared (d, d): the edges that are added to the method's, and those never passed on.
    """

    def __init__(self, prepared: Prepared, found: Estimate, effects: Effects) -> None:
        draft, seen = prepared.draft, prepared.samples.names
        source = {name: name for name in seen}
        source |= {m: name for name, f in draft.factors.items() if name in seen for m in f.members}
        self.prepared, self.found = prepared, found
        self.names = [name for name in prepared.variables if name in source]
        self.origin = np.array([seen.index(source[name]) for name in self.names])
        self.known = restricted(draft.request.prior, self.names).constraints(self.names)
        self.order = np.argsort(np.argsort(np.asarray(found.order))[self.origin], kind="stable")

        # A group determines its traits, so the method was not asked about those edges.
        groups = np.array([draft.traits.get(name) for name in self.names], object)
        self.implied = np.equal.outer(np.array(self.names, object), groups) & self.known.allowed
        place = {j: k for k, j in enumerate(self.origin.tolist()) if seen[j] not in draft.factors}
        self.effects = {
            (place[i], place[j]): e for (i, j), e in effects.items() if i in place and j in place
        }
        self.spared = ~self.known.allowed
        if len(place) < len(self.names):
            A = np.asarray(found.adjacency) != 0
            with blas_threads(1):
                own, idle = measure_dummies(prepared, A, self.names, self.origin, self.known)
            self.effects |= own
            self.spared |= idle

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
