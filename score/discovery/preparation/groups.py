"""Keep the level of a shop, site or person from joining the columns that it shifts."""

import numpy as np

from score.core.columns import ID_NAME, MAX_LEVELS
from score.core.errors import InputError, listing
from score.discovery.preparation.categories import is_constant_within, repeats_its_values
from score.discovery.preparation.draft import Column, Draft


def mark_groups(draft: Draft) -> None:
    """A group is a category that nothing causes. One that the user names is no variable."""
    named, declared = draft.request.groups, draft.request.categorical
    for name in named:
        column = draft.columns[name]
        if len(column.distinct) < 2 or column.counts.max() < 2:
            found = "the same value in every row" if len(column.distinct) < 2 else "no value twice"
            raise InputError(f"{name!r} cannot be a group, since it has {found}")
        if any(name in edge for edge in draft.request.prior.required):
            raise InputError(f"{name!r} is a group and no variable, so no edge can require it")
    effects = {str(effect) for _, effect in draft.request.prior.required}
    found_groups = [
        name
        for name, column in draft.columns.items()
        if column.is_category and name not in (*named, *declared, *effects)
        if len(column.distinct) > MAX_LEVELS or name in draft.times or ID_NAME.search(name)
        if repeats_its_values(column) and not draft.request.skips("groups", name)
    ]
    draft.groups += [*named, *found_groups]
    for name in found_groups:
        draft.note(
            "groups",
            f"{_sizes(draft, name)}, so they were taken as groups, whose levels join no "
            "other columns",
            f"undoes this, and --group leaves {name!r} out of the graph",
        )
    for name in named:
        done = "allowed for" if draft.request.can.categories else "subtracted from every column"
        draft.notes.append(f"{_sizes(draft, name)}; as --group asks, each one's level was {done}")
    if draft.request.can.categories:
        draft.auxiliary += named
        draft.roots += draft.groups
        _tie_traits(draft, effects)


def subtract_means(draft: Draft) -> None:
    """For a method that takes no categories: remove the named groups and their means.

    A group's residuals sum to 0, so its first row then says nothing new, and goes too.
    """
    groups = [draft.columns.pop(name) for name in draft.request.groups]
    for name, column in draft.columns.items():
        x, size = np.where(column.seen, column.values, 0), abs(column.distinct).max(initial=0)
        for group in groups * (1 if len(groups) == 1 else 20):  # crossed groups take turns
            counts = np.bincount(group.ranks, column.seen).clip(1)
            x = (x - (np.bincount(group.ranks, x) / counts)[group.ranks]) * column.seen
        x = x * (abs(x).max() > 1e-12 * size)  # a trait of the groups leaves only rounding errors
        draft.columns[name] = Column(np.where(column.seen, x, np.nan))
    finest = max(groups, key=lambda group: len(group.distinct))
    first = np.unique(finest.ranks, return_index=True)[1]
    draft.keep_rows(np.delete(np.arange(len(finest.ranks)), first))


def _sizes(draft: Draft, name: str) -> str:
    counts = draft.columns[name].counts
    size = f"{counts.min():,}" + (f" to {counts.max():,}" if np.ptp(counts) else "")
    return f"the {len(counts):,} values of {name!r} have {size} rows each"


def _tie_traits(draft: Draft, effects: set[str]) -> None:
    """A trait is constant within each group, as a shop's size is, so it has no noise to model."""
    taken: list[str] = []
    for group in sorted(draft.groups, key=lambda name: -len(draft.columns[name].distinct)):
        traits = [
            name
            for name, column in draft.columns.items()
            if name not in (*draft.groups, *taken, *effects) and len(column.distinct) > 1
            if is_constant_within(column, draft.columns[group])
        ]
        if traits:
            taken += traits
            draft.traits.update(dict.fromkeys(traits, group))
            draft.notes.append(
                f"constant within each {group!r}, so given no other cause: "
                f"{listing(map(repr, traits))}; to relate such columns, keep one row of each group"
            )
