"""Prior knowledge: required and forbidden edges, tiers, roots and leaves."""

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
    Roots also come first and leaves last, wherever that rules out no graph that the prior allows.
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
    """What is known of the graph before the data are seen.

    A variable is a column's name, or a number. A number means the column with that label if there
    is one, and else the column at that position, from 0. Where those are two different columns, as
    with labels 1, 2, 3, it is refused: write the label as text.

    Parameters
    ----------
    required : sequence of (cause, effect) pairs, default ()
        Edges that the graph must have.
    forbidden : sequence of (cause, effect) pairs, default ()
        Edges that it must not have. Each rules out one arrow, but neither the opposite arrow nor
        a longer path. To say which of two variables comes first, use ``tiers``.
    tiers : sequence of sequences of variables, default ()
        Groups, earliest first. Nothing causes a variable of an earlier tier, directly or through
        others. A variable in no tier is free.
    roots : sequence of variables, default ()
        Nothing in the table causes these, not even another root.
    leaves : sequence of variables, default ()
        These cause nothing in the table. A variable that is also a root has no edge.

    See Also
    --------
    discover : Takes one as ``prior``, as do the estimators.

    Notes
    -----
    Unknown variables and contradictions raise ``InputError`` when the prior meets a table.

    Examples
    --------
    >>> import score
    >>> prior = score.Prior(required=[("rain", "mud")], tiers=[["rain"], ["mud", "delay"]])
    >>> prior.by_position(["delay", "mud", "rain"])
    Prior(required=[(2, 1)], forbidden=[], tiers=[[2], [1, 0]], roots=[], leaves=[])
    >>> score.Prior(roots=["age"], leaves=["price"]).constraints(["price", "size", "age"]).allowed
    array([[False, False, False],
           [ True, False, False],
           [ True,  True, False]])
    """

    required: Sequence[tuple[Variable, Variable]] = ()
    forbidden: Sequence[tuple[Variable, Variable]] = ()
    tiers: Sequence[Sequence[Variable]] = ()
    roots: Sequence[Variable] = ()
    leaves: Sequence[Variable] = ()

    def by_position(self, names: Sequence[str]) -> "Prior":
        """The same knowledge in column positions, for an array without labels.

        Parameters
        ----------
        names : sequence of str
            The table's column names.

        Returns
        -------
        Prior

        Raises
        ------
        InputError
            For an unknown or ambiguous variable, or a contradiction.
        """
        self.constraints(names)
        return self._positions(names)

    def constraints(self, names: Sequence[str]) -> Constraints:
        """The knowledge as matrices, for a method to search within.

        Parameters
        ----------
        names : sequence of str
            The table's column names. For an array, ``["x0", "x1", ...]``.

        Returns
        -------
        Constraints
            Boolean (d, d) matrices. ``required[i, j]``: the graph has i → j. ``allowed[i, j]``: it
            may have i → j. ``before[i, j]``: i precedes j in the order.

        Raises
        ------
        InputError
            For an unknown or ambiguous variable, or a contradiction.
        """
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
        root, leaf = (np.isin(np.arange(d), members) for members in (known.roots, known.leaves))
        for clash, cause in (
            (root[None, :], "points to a root"),
            (leaf[:, None], "starts from a leaf"),
            (forbidden, "is also forbidden"),
            (earlier.T, "points to an earlier tier"),
            (reachable(required).T, "lies on a cycle of required edges"),
            (before.T, "is part of a chain of required edges that leads to an earlier tier"),
        ):
            for i, j in np.argwhere(required & clash):
                raise InputError(
                    f"prior knowledge: the required edge {names[i]!r} → {names[j]!r} {cause}"
                )
        ruled_out = forbidden | before.T | root[None, :] | leaf[:, None] | np.eye(d, dtype=bool)
        return Constraints(required, ~ruled_out, _with_ends(before, root, leaf))

    def _positions(self, names: Sequence[str]) -> "Prior":
        index = {name: i for i, name in enumerate(names)}

        def position(variable: Variable) -> int:
            whole = isinstance(variable, int | np.integer)
            labelled = index.get(str(variable), index.get(f"{variable}.0") if whole else None)
            placed = int(variable) if whole and 0 <= int(variable) < len(names) else labelled
            if placed is None:
                raise InputError(f"prior knowledge: {unknown('variable', variable, names)}")
            if labelled is not None and labelled != placed:
                raise InputError(
                    f"prior knowledge: {variable} is ambiguous, as the label of one column and "
                    f"the position of another; write it as text: {names[labelled]!r} for that "
                    f"label, or {names[placed]!r} for that position"
                )
            return placed

        def group(members: Sequence[Variable], what: str, size: int | None = None) -> list[int]:
            listed = hasattr(members, "__len__") and not isinstance(members, str)
            if not listed or size not in (None, len(members)):
                raise InputError(f"prior knowledge: {members!r} is not {what}")
            return [position(variable) for variable in members]

        def pairs(edges: Sequence[tuple[Variable, Variable]]) -> list[tuple[Variable, Variable]]:
            return [(i, j) for i, j in (group(e, "a (cause, effect) pair", 2) for e in edges)]

        tiers = [group(members, "a tier: a list of variables") for members in self.tiers]
        roots, leaves = (
            group([members] if isinstance(members, str) else members, "a list of variables")
            for members in (self.roots, self.leaves)
        )
        return Prior(pairs(self.required), pairs(self.forbidden), tiers, roots, leaves)


def _with_ends(before: np.ndarray, root: np.ndarray, leaf: np.ndarray) -> np.ndarray:
    """``before`` (d, d), with the roots (d,) ahead of the other variables and the leaves behind.

    A method that sorts first would otherwise lose a root's edges by placing it late. A root that
    the tiers put after some other kind of variable stays where it is, and likewise a leaf.
    """
    first = root & ~before[~root].any(axis=0)
    last = leaf & ~first & ~before[:, ~leaf].any(axis=1)
    return before | np.outer(first, ~first) | np.outer(~last, last)
