"""Take whole numbers as the codes of a category, where their order means nothing.

Another column's mean changes smoothly along a count or a rating. Along codes it jumps about, so
that a level's neighbours predict it no better than any other levels would.
"""

import numpy as np
from scipy import sparse, stats

from score.core.columns import ID_NAME, MAX_LEVELS
from score.core.errors import listing
from score.discovery.preparation.draft import Column, Draft

ROWS_PER_LEVEL = 1.5
LEVEL = 1e-4  # over all pairs of columns
MIN_ROUGH = 0.02  # of a column's variance
# Of the variance between levels, the share that their neighbours fail to predict. It is near 1 for
# codes, and near 0 for a quantity.
ROUGH_SHARE = 0.35
RATING_LEVELS = 5
SIZEABLE = 8  # rows of one level


def mark_categories(draft: Draft) -> None:
    candidates = {
        name: column
        for name, column in draft.numbers("categories").items()
        if column.is_whole and len(column.distinct) > 2 and repeats_its_values(column)
        if len(column.distinct) <= MAX_LEVELS or not draft.request.skips("groups", name)
    }
    if not candidates:
        return
    names = [name for name, column in draft.columns.items() if not column.is_category]
    Z = np.column_stack([draft.columns[name].scores() for name in names])
    seen = np.column_stack([draft.columns[name].seen for name in names]).astype(float)
    level = LEVEL / (len(candidates) * len(names))

    found: list[str] = []
    # A column that is constant within a finer one, as a shop's size is, only mimics its jumps.
    for name in sorted(candidates, key=lambda name: _fineness(name, candidates[name])):
        column = candidates[name]
        coded = [c for other, c in draft.columns.items() if c.is_category or other in found]
        if ID_NAME.search(name) or (
            not any(is_constant_within(column, finer) for finer in coded)
            and not _looks_measured(column)
            and _is_rough(column, Z, seen, np.not_equal(names, name), level)
        ):
            found.append(name)
    _record(draft, [name for name in candidates if name in found])


def repeats_its_values(column: Column) -> bool:
    return bool(column.counts.sum() >= ROWS_PER_LEVEL * len(column.distinct))


def is_constant_within(column: Column, group: Column) -> bool:
    rows = column.seen & group.seen
    value = np.zeros(len(group.distinct), int)
    value[group.ranks[rows]] = column.ranks[rows]
    spare = rows.sum() - len(group.distinct)
    return bool(spare >= 10 and np.array_equal(value[group.ranks[rows]], column.ranks[rows]))


def _fineness(name: str, column: Column) -> tuple[int, float]:
    """Sorts the most levels first, and of equally many, the most densely numbered."""
    return -len(column.distinct), -np.inf if ID_NAME.search(name) else np.ptp(column.distinct)


def _record(draft: Draft, found: list[str]) -> None:
    sizes = {name: len(draft.columns[name].distinct) for name in found}
    if found and not draft.request.can.categories:
        draft.caution(
            "categories",
            f"the whole numbers in {listing(map(repr, found))} behave as codes, but this method "
            "takes them as quantities, and may join the columns that they shift; use score_flex, "
            "or --group",
            draft.columns,
        )
        return
    for name in found:
        draft.columns[name] = draft.columns[name].as_category()
    # The step for groups reports the columns of more levels.
    if few := listing(f"{name!r} ({k} levels)" for name, k in sizes.items() if k <= MAX_LEVELS):
        draft.note(
            "categories",
            f"whole numbers whose order means nothing to other columns, so read as a category: "
            f"{few}",
            "keeps them as numbers",
        )


def _looks_measured(column: Column) -> bool:
    """Whether the values thin out away from their peak, or wander from row to row as a series."""
    if len(column.distinct) > MAX_LEVELS:
        ranks = column.ranks[column.seen]
        distance = abs(np.arange(len(column.distinct)) - np.median(ranks))
        if np.ptp(column.counts) and stats.spearmanr(distance, column.counts).statistic < -0.5:
            return True
        ranks = ranks[np.append(True, ranks[1:] != ranks[:-1])]
        rises = np.mean(ranks[1:] > ranks[:-1])
        return bool(0.25 < rises < 0.75 and np.corrcoef(ranks[1:], ranks[:-1])[0, 1] > 0.5)
    roots = 2 * np.sqrt(column.counts)  # each has a standard error of 1
    peak = roots.argmax()
    dips = [
        np.max(np.maximum.accumulate(side) - side)
        for side in (roots[: peak + 1], roots[peak:][::-1])
    ]
    # A rating may be most frequent at one end. Among more values, codes are often numbered so.
    end = (min if len(roots) <= RATING_LEVELS else max)(roots[0], roots[-1])
    return bool(max(dips) < 3 and end < min(0.8 * roots[peak], roots[peak] - 4))


def _is_rough(
    column: Column, Z: np.ndarray, seen: np.ndarray, others: np.ndarray, level: float
) -> bool:
    """Whether the means of the ``others`` (d,) of the scores Z (n, d) jump between the levels.

    With the levels' true means m, the contrast of a level with the line through its neighbours is
    c = m₁ - w m₀ - (1 - w) m₂. If the m are independent with variance R, c has variance
    R (1 + w² + (1 - w)²), beside its sampling error. R is compared with the whole variance of m.
    """
    # At the sparse ends of a quantity, other columns may spread far more than they do elsewhere.
    k, below = len(column.distinct), np.cumsum(column.counts) / column.counts.sum()
    usual = (below > 0.1) & (below < 0.9) | (column.counts >= SIZEABLE)
    rows = np.flatnonzero(np.append(usual, False)[column.ranks])
    members = sparse.csr_array((np.ones(len(rows)), (column.ranks[rows], rows)), (k, len(Z)))
    every_size, sums, squares = members @ seen, members @ Z, members @ Z**2
    rough, between, evident = 0.0, 0.0, False
    for j in np.flatnonzero(others):
        filled = every_size[:, j] > 0
        size, x = every_size[filled, j], column.distinct[filled]
        n, levels, m = size.sum(), len(size), sums[filled, j] / size
        if levels < 3 or n < levels + 10:
            continue
        scatter = squares[filled, j] - size * m**2
        within = max(scatter.sum() / (n - levels), 1e-3)
        v = np.maximum(1, (size >= SIZEABLE) * scatter / size / within) / size
        spread = size @ (m - size @ m / n) ** 2
        w = (x[2:] - x[1:-1]) / (x[2:] - x[:-2])
        contrast = m[1:-1] - w * m[:-2] - (1 - w) * m[2:]
        error = v[1:-1] + w**2 * v[:-2] + (1 - w) ** 2 * v[2:]
        ratio = np.mean(contrast**2 / error) / within
        # Neighbouring contrasts share levels, which about halves their degrees of freedom.
        p_rough = stats.f.sf(ratio, max(1, (levels - 2) / 2), n - levels)
        if stats.f.sf(spread / (levels - 1) / within, levels - 1, n - levels) > 0.001:
            continue
        R = (ratio - 1) * within / np.mean((1 + w**2 + (1 - w) ** 2) / error)
        B = (spread - (levels - 1) * within) / (n - size @ size / n)
        rough, between = rough + np.clip(R, 0, 1.5 * B), between + B
        evident |= p_rough < level and R > MIN_ROUGH
    return bool(evident and rough > ROUGH_SHARE * between)
