"""Carry the user's prior to the columns that the method sees, and add what the steps decided."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace

from score.core.prior import Prior
from score.discovery.knowledge import restricted
from score.discovery.preparation.draft import Draft


def stated_prior(draft: Draft, names: Sequence[str]) -> Prior:
    """The user's prior over ``names``. What it says of a 0/1 column, it says of its factor.

    An edge of a factor is forbidden only if it is forbidden for each of its columns.
    """
    prior, sizes = draft.request.prior, {k: len(f.members) for k, f in draft.factors.items()}
    factor_of = {member: name for name, f in draft.factors.items() for member in f.members}

    def merged(group: Iterable[object]) -> list[str]:
        return list(dict.fromkeys(factor_of.get(str(name), str(name)) for name in group))

    def pairs(edges: Iterable[tuple[object, object]]) -> Counter[tuple[str, str]]:
        return Counter((*merged([a]), *merged([b])) for a, b in dict.fromkeys(edges))  # type: ignore[misc]

    forbidden = [
        (a, b)
        for (a, b), k in pairs(prior.forbidden).items()
        if k == sizes.get(a, 1) * sizes.get(b, 1)
    ]
    tiers, ends = list(map(merged, prior.tiers)), map(merged, (prior.roots, prior.leaves))
    return restricted(Prior(list(pairs(prior.required)), forbidden, tiers, *ends), names)


def working_prior(draft: Draft, names: Sequence[str]) -> Prior | None:
    """The prior that the method gets, or None if there is nothing to say."""
    prior = stated_prior(draft, names)
    variables = [name for name in names if name not in draft.auxiliary]
    required = [*prior.required, *(e for e in draft.required if {*e} <= {*names})]
    forbidden = [*prior.forbidden, *draft.forbidden]
    for relation in draft.relations:
        required += [(part, relation.computed) for part in relation.parts]
        causes = {cause for cause, effect in required if effect == relation.computed}
        forbidden += [(name, relation.computed) for name in names if name not in causes]
    effects = {effect for _, effect in required}
    roots = [name for name in (*draft.roots, *draft.traits) if name not in effects]
    if draft.auxiliary and prior.roots:
        # No variable causes the user's roots, but a group or their own past still may.
        forbidden += [(name, root) for name in variables for root in prior.roots]
        rest = [name for name in variables if name not in prior.roots]
        prior = replace(prior, roots=(), tiers=prior.tiers or [prior.roots, rest])
    forbidden = [(a, b) for a, b in forbidden if a != b]
    prior = replace(prior, required=required, forbidden=forbidden, roots=[*prior.roots, *roots])
    prior = restricted(prior, names)
    return prior if any(vars(prior).values()) else None
