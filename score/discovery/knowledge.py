"""Carry prior knowledge from a user's names to the columns that a method sees."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from score.core.contracts import Estimate
from score.core.errors import InputError
from score.core.prior import Prior
from score.reading.names import match_name
from score.reading.priors import prior_from, read_prior


def named_prior(prior: Any, names: Sequence[str]) -> Prior | None:
    """A Prior, a mapping or a file as a checked Prior of names; None if it says nothing."""
    if isinstance(prior, str | os.PathLike):
        prior = read_prior(prior, names)
    elif isinstance(prior, Mapping):
        prior = prior_from(dict(prior))
    elif prior is None:
        return None
    elif not isinstance(prior, Prior):
        raise InputError(f"prior must be a score.Prior, a dict or a file's path, not {prior!r}")

    def respelled(group: Any) -> Any:
        if isinstance(group, str):
            return match_name(group, names)
        if not isinstance(group, list | tuple):
            return group
        return [match_name(word, names) if isinstance(word, str) else word for word in group]

    known = Prior(
        [respelled(edge) for edge in prior.required],
        [respelled(edge) for edge in prior.forbidden],
        [respelled(tier) for tier in prior.tiers],
        respelled(prior.roots),
        respelled(prior.leaves),
    ).by_position(names)
    if not (known.required or known.forbidden or any(known.tiers) or known.roots or known.leaves):
        return None
    return Prior(
        [(names[int(i)], names[int(j)]) for i, j in known.required],
        [(names[int(i)], names[int(j)]) for i, j in known.forbidden],
        [[names[int(i)] for i in tier] for tier in known.tiers],
        [names[int(i)] for i in known.roots],
        [names[int(i)] for i in known.leaves],
    )


def restricted(prior: Prior, names: Sequence[str]) -> Prior:
    """Restrict ``prior`` to ``names``. A required edge on any other variable is an error."""
    kept = set(names)
    for edge in prior.required:
        for name in (name for name in edge if name not in kept):
            raise InputError(
                f"prior knowledge: the required edge {edge[0]!r} → {edge[1]!r} needs {name!r}, "
                "which is constant or left out"
            )
    tiers = [[name for name in tier if name in kept] for tier in prior.tiers]
    forbidden = [edge for edge in prior.forbidden if kept.issuperset(edge)]
    roots, leaves = ([name for name in end if name in kept] for end in (prior.roots, prior.leaves))
    return Prior(prior.required, forbidden, [tier for tier in tiers if tier], roots, leaves)


def check_honoured(estimate: Estimate, prior: Prior, names: Sequence[str], method: str) -> None:
    """Refuse an answer that breaks the prior. A plug-in may accept ``prior`` and ignore it."""
    known, A = prior.constraints(names), np.asarray(estimate.adjacency) != 0
    faults = {
        "lacks the required edge": known.required & ~A,
        "has the ruled-out edge": A & ~known.allowed,
    }
    if estimate.order is not None:
        rank = np.argsort(estimate.order)
        # A root need not come first in the order, so long as no edge points to it.
        before = replace(prior, roots=(), leaves=()).constraints(names).before
        faults["reverses the order"] = before & (rank[:, None] > rank)
    for fault, where in faults.items():
        for i, j in np.argwhere(where):
            raise InputError(
                f"the method {method!r} did not honour the prior knowledge: "
                f"its answer {fault} {names[i]!r} → {names[j]!r}"
            )
