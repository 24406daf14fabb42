"""A table on its way through the steps, with all that they have decided of it."""

from collections.abc import Iterable
from dataclasses import dataclass, field

import numpy as np
from scipy.special import ndtri

from score.core.columns import renumbered
from score.discovery.preparation.request import Request


class Column:
    """``values`` (n,), with NaN at the gaps. If there are ``levels``, the values are their codes.

    The steps replace a column and never change it, so its tally is made once.
    distinct, counts (k,): the values that occur, rising, and how often.
    ranks (n,): each row's place in ``distinct``, and k at a gap.
    """

    def __init__(self, values: np.ndarray, levels: list[str] | None = None) -> None:
        self.values, self.levels = np.where(np.isfinite(values), values + 0.0, np.nan), levels
        self.seen = ~np.isnan(self.values)
        self.distinct, ranks, self.counts = np.unique(
            self.values[self.seen], return_inverse=True, return_counts=True
        )
        self.ranks = np.full(len(values), len(self.distinct))
        self.ranks[self.seen] = ranks

    @property
    def is_category(self) -> bool:
        """Text of two levels is no category, since every method takes it as 0 and 1."""
        return self.levels is not None and len(self.distinct) > 2

    @property
    def is_whole(self) -> bool:
        return self.levels is None and not (self.distinct % 1).any()

    def scores(self) -> np.ndarray:
        """(n,) normal scores of the ranks, at mean 0 and variance 1, and 0 at the gaps."""
        if len(self.distinct) < 2:
            return np.zeros(len(self.values))
        shares = self.counts / self.counts.sum()
        z = ndtri(np.cumsum(shares) - shares / 2)
        z -= shares @ z
        return np.append(z / np.sqrt(shares @ z**2), 0)[self.ranks]

    def as_category(self) -> "Column":
        """The same column, with its numbers taken as the names of levels."""
        if self.levels is not None:
            return self
        names = [f"{value:.15g}" for value in self.distinct]
        return Column(*renumbered(np.where(self.seen, self.ranks, np.nan), names))


@dataclass(frozen=True)
class Relation:
    """``computed`` is a function of ``parts``. If not ``certain``, a part may be the result."""

    computed: str
    parts: list[str]
    certain: bool


@dataclass(frozen=True, eq=False)
class Factor:
    """The 0/1 columns that one category stands for.

    A member's own level has its name. If the set is not ``full``, one more level has no column.
    """

    members: list[str]
    full: bool


@dataclass(eq=False)
class Draft:
    """The columns by name, in the file's order of rows until ``row_order`` has run.

    times: dates and row counters, which can order the rows but are no variables.
    groups: the categories that say which shop, site or person a row belongs to.
    traits: for each column that is constant within a group, that group.
    auxiliary: columns that the method sees, and that the answer leaves out.
    pasts: for each time series, the auxiliary column that holds its forecast.
    roots, required, forbidden: what the steps add to the user's prior.
    fired: the steps that changed or questioned something.
    """

    request: Request
    columns: dict[str, Column]
    times: dict[str, Column] = field(default_factory=dict)
    groups: list[str] = field(default_factory=list)
    traits: dict[str, str] = field(default_factory=dict)
    auxiliary: list[str] = field(default_factory=list)
    pasts: dict[str, str] = field(default_factory=dict)
    relations: list[Relation] = field(default_factory=list)
    factors: dict[str, Factor] = field(default_factory=dict)
    roots: list[str] = field(default_factory=list)
    required: list[tuple[str, str]] = field(default_factory=list)
    forbidden: list[tuple[str, str]] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    cautions: dict[str, list[str]] = field(default_factory=dict)
    fired: set[str] = field(default_factory=set)

    @property
    def n(self) -> int:
        return len(next(iter(self.columns.values())).values)

    def numbers(self, step: str) -> dict[str, Column]:
        """The numeric columns that vary, and that the user has not withheld from ``step``."""
        return {
            name: column
            for name, column in self.columns.items()
            if column.levels is None and len(column.distinct) > 1
            if not self.request.skips(step, name)
        }

    def keep_rows(self, rows: np.ndarray) -> None:
        for part in (self.columns, self.times):
            part.update({name: Column(c.values[rows], c.levels) for name, c in part.items()})

    def note(self, step: str, text: str, undo: str) -> None:
        """Record a decision. ``undo`` says what skipping the step would do."""
        self.fired.add(step)
        self.notes.append(f"{text}; --as-is {step} {undo}")

    def caution(self, step: str, text: str, names: Iterable[str]) -> None:
        """Record a trouble that the method cannot allow for, and the columns that it concerns."""
        self.fired.add(step)
        self.cautions[text] = list(names)

    def unused_name(self, name: str) -> str:
        while name in self.columns:
            name += "'"
        return name
