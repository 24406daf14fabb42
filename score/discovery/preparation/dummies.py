"""Let the method see the 0/1 columns of one factor as a single category.

They are dependent, because at most one of them is 1. Seen apart, they would be joined to each other
or through their effects.
"""

from itertools import permutations

import numpy as np

from score.core.errors import listing
from score.discovery.preparation.draft import Column, Draft, Factor

LEVEL = 1e-4  # over all pairs of columns
MEMBER_LEVEL = 0.05


def merge_dummies(draft: Draft) -> None:
    names = [
        name
        for name, column in draft.columns.items()
        if len(column.distinct) == 2 and name not in (*draft.auxiliary, *draft.traits)
        if (column.levels or list(column.distinct) == [0, 1])
        if not draft.request.skips("dummies", name)
    ]
    if len(names) < 2:
        return
    on = np.array([_is_on(draft.columns[name]) for name in names])
    seen = np.array([draft.columns[name].seen for name in names])
    for members in _exclusive_sets(on, seen):
        chosen = [names[j] for j in members]
        if not any({*edge} <= {*chosen} for edge in draft.request.prior.required):
            _merge(draft, chosen, on[members], seen[members])


def _is_on(column: Column) -> np.ndarray:
    """(n,) the rows at 1. Of text, such as no and yes, those of the later word."""
    if column.levels is None:
        return column.values == 1
    words = [column.levels[int(code)].casefold() for code in column.distinct]
    return column.ranks == words.index(max(words))


def _exclusive_sets(on: np.ndarray, seen: np.ndarray) -> list[list[int]]:
    """The sets of columns that are never ``on`` (d, n) together, beyond chance."""
    ones = on.astype(np.float32)
    apart, sizes = ones @ ones.T == 0, on.sum(axis=1)
    free, sets = np.argsort(-sizes, kind="stable").tolist(), []

    def log_chance(j: int, others: list[int]) -> float:
        """That none of j's rows falls among those of the others."""
        rows = seen[[j, *others]].all(axis=0)
        share = on[others][:, rows].any(axis=0).sum() / max(1, rows.sum())
        return on[j, rows].sum() * np.log1p(-min(share, 1 - 1e-9))

    while free:
        members = [free.pop(0)]
        for j in free:
            if apart[j, members].all():
                members.append(j)
        # A rare column of some other factor can miss all of this one's rows by chance.
        members = [
            j
            for j in members
            if log_chance(j, [i for i in members if i != j]) < np.log(MEMBER_LEVEL)
        ]
        chance = sum(log_chance(j, members[:k]) for k, j in enumerate(members))
        if chance < np.log(LEVEL) - max(2, len(members) / 2) * np.log(len(on)):
            sets.append(sorted(members))
            free = [j for j in free if j not in members]
    return sets


def _merge(draft: Draft, members: list[str], on: np.ndarray, seen: np.ndarray) -> None:
    """``on`` and ``seen`` are (members, n)."""
    level, complete = np.max(on, axis=0), np.min(seen, axis=0)
    said = f"{listing(map(repr, members))} are never 1 together"
    full = bool(level[complete].all())
    if draft.request.can.categories or (full and len(members) == 2):
        name = draft.unused_name(" / ".join(members if len(members) < 4 else [members[0], "…"]))
        codes = np.where(level, on.argmax(axis=0), np.where(complete, len(on), np.nan))
        for member in members:
            del draft.columns[member]
        draft.columns[name] = Column(codes, [*members, f"none of {name}"])
        draft.factors[name] = Factor(members, full)
    elif draft.request.can.prior:
        draft.forbidden += permutations(members, 2)
    else:
        text = f"{said}, as the 0/1 columns of one factor are; this method may join them"
        draft.caution("dummies", f"{text}, so use score_flex", members)
        return
    draft.note(
        "dummies",
        f"{said}, so they were taken as the levels of one factor, and are not joined to each other",
        "takes them as separate variables",
    )
