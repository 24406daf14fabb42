"""What the steps for codes and fills share: a heap of rows at one value may stand for gaps."""

from collections.abc import Mapping, Sequence

import numpy as np
from scipy import stats

from score.core.checks import FEW_VALUES
from score.core.errors import listing
from score.discovery.preparation.draft import Column, Draft

MIN_HEAP = 5  # rows
SPIKE_RATIO = 1.6  # times the rows of any of the two values on either side
FLANKS = 0.6
SPIKE_LEVEL = 1e-4  # over a column's values
RELATED_LEVEL = 0.001  # over the other columns


def lone_spike(column: Column) -> int | None:
    """The place in ``distinct`` of the one inner value that has far more rows than its neighbours.

    None if there is no such value, or if there are several, as when people round to tens.
    """
    counts = column.counts
    if len(counts) < FEW_VALUES or counts.max() < MIN_HEAP:
        return None
    inner = counts[1:-1]  # a floor or a ceiling is no spike, and no yardstick for one
    padded = np.pad(inner, 2)
    neighbours = np.array([padded[k : k + len(inner)] for k in (0, 1, 3, 4)])
    around, usual = neighbours.max(axis=0), neighbours.sum(axis=0) / (neighbours > 0).sum(axis=0)
    # On a coarse grid, the top of a sharp peak stands out too. Its flanks then fall steeply.
    near, far = neighbours[1] + neighbours[2], neighbours[0] + neighbours[3]
    peak = (near > 0.05 * counts.sum()) & (far < FLANKS * near)
    places = np.flatnonzero((inner >= MIN_HEAP) & (inner > SPIKE_RATIO * around) & ~peak)
    p = stats.poisson.sf(inner[places] - 1, usual[places])
    places = places[p < SPIKE_LEVEL / (1 + np.sum(inner > 1))]
    if not len(places):
        return None
    excess = np.sort((inner - around)[places])
    lone = excess[-1] > 10 * excess[:-1].sum()
    return 1 + int(places[np.argmax((inner - around)[places])]) if lone else None


def is_related(draft: Draft, name: str, suspects: Mapping[str, Sequence[float]]) -> bool:
    """Whether other columns differ, in level or spread, on the rows of this column's suspects.

    If none does, the heap says nothing that an edge could show, so it is safe to take it as gaps.
    The others' own ``suspects`` are left out, since one cause often makes gaps in several columns.
    """
    heap = np.isin(draft.columns[name].values, suspects[name])
    p_values = []
    for other, column in draft.columns.items():
        rows = column.seen & draft.columns[name].seen
        rows &= ~np.isin(column.values, suspects.get(other, ()))
        if other == name or not MIN_HEAP <= heap[rows].sum() <= rows.sum() - MIN_HEAP:
            continue
        inside = heap[rows] - heap[rows].mean()
        if column.is_category:
            sizes = np.bincount(column.ranks[rows])
            between = np.sum(np.bincount(column.ranks[rows], inside) ** 2 / sizes.clip(1))
            p_values.append(stats.chi2.sf(between / inside.var(), max(1, (sizes > 0).sum() - 1)))
            continue
        z = column.scores()[rows]
        for feature in (z, abs(z - z.mean())):
            if feature.std() > 1e-9:
                score = inside @ feature / (inside.std() * feature.std() * np.sqrt(len(z)))
                p_values.append(2 * stats.norm.sf(abs(score)))
    return bool(p_values) and min(p_values) < RELATED_LEVEL / len(p_values)


def make_gaps(draft: Draft, step: str, found: Mapping[str, Sequence[float]], seen: str) -> None:
    """Turn the ``found`` values into gaps, or warn of them. ``seen`` says what they look like."""
    if not found:
        return
    gaps = {name: np.isin(draft.columns[name].values, values) for name, values in found.items()}
    where = listing(
        f"{' and '.join(f'{value:.10g}' for value in found[name])} in {name!r} "
        f"({rows.sum():,} row{'s' * int(rows.sum() != 1)})"
        for name, rows in gaps.items()
    )
    if not (draft.request.missing == "drop" or draft.request.keeps_gaps):
        draft.caution(
            step,
            f"{seen}: {where}; they were kept as measurements, which may join columns; score_flex "
            "can take them as missing (--missing use), and --missing drop drops their rows",
            found,
        )
        return
    draft.note(step, f"{seen}, so taken as missing: {where}", "keeps them as numbers")
    for name, rows in gaps.items():
        draft.columns[name] = Column(np.where(rows, np.nan, draft.columns[name].values))
