"""Prior knowledge: required edges, forbidden edges and tiers."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from score.core.errors import InputError, unknown
from score.core.graphs import reachable

Variable = str | int


@dataclass(frozen=True, eq=False)
class Constraints:
    """Prior knowledge as boolean (d, d) matrices over column positions.

    required[i, j]: the graph has i → j. allowed[i, j]: it may have i → j.
    before[i, j]: i precedes j in the order, by tiers or required edges; closed under chaining.
    """

    required: np.ndarray
    allowed: np.ndarray
    before: np.ndarray

    @classmethod
    def none(cls, d: int) -> "Constraints":
        return cls(np.zeros((d, d), bool), ~np.eye(d, dtype=bool), np.zeros((d, d), bool))

    def subset(self, columns: np.ndarray) -> "Constraints":
        block = np.ix_(columns, columns)
        return Constraints(self.required[block], self.allowed[block], self.before[block])


@dataclass(frozen=True)
class Prior:
    """What is known of the graph. A variable is a column's name (str) or position (int).

    required, forbidden: (cause, effect) pairs.
    tiers: groups of variables, earliest first. Nothing causes a variable of an earlier tier,
    directly or through others. A variable in no tier is free.
    """

    required: Sequence[tuple[Variable, Variable]] = ()
    forbidden: Sequence[tuple[Variable, Variable]] = ()
    tiers: Sequence[Sequence[Variable]] = ()

    def by_position(self, names: Sequence[str]) -> "Prior":
        """The same knowledge in column positions, checked against ``names``."""
        self.constraints(names)
        return self._positions(names)

    def constraints(self, names: Sequence[str]) -> Constraints:
        """The knowledge as matrices. Refuses unknown names and contradictions, by name."""
        d = len(names)
        known = self._positions(names)
        required, forbidden = np.zeros((2, d, d), bool)
        for matrix, edges in ((required, known.required), (forbidden, known.forbidden)):
            for edge in edges:
                matrix[edge] = True  # type: ignore[index]
        tier = np.full(d, np.nan)
        for level, members in enumerate(known.tiers):
            for i in map(int, members):
                if tier[i] < level:
                    raise InputError(f"prior knowledge: {names[i]!r} is in two tiers")
                tier[i] = level
        earlier = tier[:, None] < tier[None, :]
        before = reachable(required | earlier)
        for clash, cause in (
            (forbidden, "is also forbidden"),
            (earlier.T, "points to an earlier tier"),
            (reachable(required).T, "lies on a cycle of required edges"),
            (before.T, "is part of a chain of required edges that leads to an earlier tier"),
        ):
            for i, j in np.argwhere(required & clash):
                raise InputError(
                    f"prior knowledge: the required edge {names[i]!r} → {names[j]!r} {cause}"
                )
        return Constraints(required, ~(forbidden | before.T | np.eye(d, dtype=bool)), before)

    def _positions(self, names: Sequence[str]) -> "Prior":
        index = {name: i for i, name in enumerate(names)}

        def position(variable: Variable) -> int:
            if isinstance(variable, int | np.integer) and 0 <= variable < len(names):
                return int(variable)
            if isinstance(variable, str) and variable in index:
                return index[variable]
            raise InputError(f"prior knowledge: {unknown('variable', variable, names)}")

        def group(members: Sequence[Variable], what: str, size: int | None = None) -> list[int]:
            listed = hasattr(members, "__len__") and not isinstance(members, str)
            if not listed or size not in (None, len(members)):
                raise InputError(f"prior knowledge: {members!r} is not {what}")
            return [position(variable) for variable in members]

        def pairs(edges: Sequence[tuple[Variable, Variable]]) -> list[tuple[Variable, Variable]]:
            return [(i, j) for i, j in (group(e, "a (cause, effect) pair", 2) for e in edges)]

        tiers = [group(members, "a tier: a list of variables") for members in self.tiers]
        return Prior(pairs(self.required), pairs(self.forbidden), tiers)
