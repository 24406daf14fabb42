"""Give a column that was computed from others those others as its only causes."""

import numpy as np
from scipy import stats

from score.core.errors import listing
from score.discovery.knowledge import restricted
from score.discovery.preparation.draft import Column, Draft, Relation
from score.discovery.preparation.formulas import formula
from score.discovery.preparation.hashing import scrambled
from score.discovery.preparation.identities import Identity, find_identities
from score.discovery.preparation.precision import rounding_steps

ROWS = 1000
LEVEL = 1e-4
# The methods model noise, so a computed column gets this much, in its standard deviations.
NOISE = 0.02
FINER = 10  # times: in an exact equation, a column with this much more detail is the result


def mark_computed(draft: Draft) -> None:
    columns = draft.numbers("computed")
    names = [name for name in columns if name not in draft.traits]
    if len(names) < 3:
        return
    keys = sum(scrambled(columns[name].ranks) for name in names)
    rows = np.argsort(keys, kind="stable")[:ROWS]  # a sample that ignores the rows' order
    X = np.column_stack([columns[name].values[rows] for name in names])

    def retire(found: Identity) -> int:
        members = [names[j] for j in found.members]
        computed, certain = _role(draft, found, members, rows)
        j = names.index(computed or members[0])
        _record(draft, members, computed, certain, formula(found, j, X, names))
        return j

    find_identities(X, retire)


def add_noise(draft: Draft) -> None:
    """Call this once the rows are in their canonical order."""
    for relation in draft.relations:
        column = draft.columns[relation.computed]
        low, high = np.quantile(column.values[column.seen], [0.001, 0.999])
        rng = np.random.default_rng(column.ranks[:20])
        spread = np.nanstd(column.values.clip(low, high))
        noise = NOISE * spread * rng.standard_normal(draft.n)
        draft.columns[relation.computed] = Column(column.values + noise)


def _record(
    draft: Draft, members: list[str], computed: str | None, certain: bool, text: str
) -> None:
    if computed is None or not draft.request.can.prior:
        cause = (
            "the prior knowledge lets none" if computed is None else "this method cannot let one"
        )
        draft.caution(
            "computed",
            f"{text}, up to rounding, but {cause} of these columns be the others' effect; "
            "leave out the one that was computed",
            members,
        )
        return
    draft.relations.append(Relation(computed, [m for m in members if m != computed], certain))
    done = f"{text}, up to rounding, so {computed!r} was taken as computed from the others"
    if not certain:
        done += (
            f"; the data cannot tell which of {listing(map(repr, members))} it is, so their edges "
            "are doubtful until --require gives it one cause"
        )
    draft.note("computed", done, "takes it as measured")


def _role(
    draft: Draft, found: Identity, members: list[str], rows: np.ndarray
) -> tuple[str | None, bool]:
    """The member that was computed, if the prior lets any be; and whether that is certain."""
    prior = draft.request.prior
    named = {str(name) for edge in prior.required for name in edge}
    names = list(dict.fromkeys([*members, *named]))
    known, k = restricted(prior, names).constraints(names), len(members)
    possible = known.allowed[:k, :k].sum(axis=0) == k - 1
    if not possible.any():
        return None, False
    X = np.column_stack([draft.columns[name].values[rows] for name in members])
    stated = known.required[:k, :k].any(axis=0) | np.isin(members, list(prior.leaves))
    for evidence in (possible, possible & stated, possible & _shown_by_digits(found, X)):
        if evidence.sum() == 1:
            return members[evidence.argmax()], True
    signed = (X < 0).any(axis=0)
    if signed.sum() == 1 and (signed & possible).any():  # a difference of amounts, such as a profit
        return members[signed.argmax()], False
    # Failing that, the parts are likely to be less dependent than a set that holds their result.
    Z = np.array([draft.columns[name].scores()[rows] for name in members])
    dependence = _dependence(Z) + _dependence(abs(Z))
    return members[np.where(possible, dependence, -np.inf).argmax()], False


def _dependence(Z: np.ndarray) -> np.ndarray:
    """(k,) for each row of Z (k, n), -log of the share of its variance that the others leave."""
    Z = Z - Z.mean(axis=1, keepdims=True)
    Z /= np.linalg.norm(Z, axis=1, keepdims=True).clip(1e-6)
    precision = np.linalg.inv(Z @ Z.T + 1e-6 * np.eye(len(Z))).diagonal()
    return np.log(precision * (Z**2).sum(axis=1).clip(1e-6))


def _shown_by_digits(found: Identity, X: np.ndarray) -> np.ndarray:
    """(k,) marks the member of X (n, k) whose digits show that it came from the others."""
    if found.exact:
        X = X[np.isfinite(X).all(axis=1)]
        steps = np.array([np.median(rounding_steps(x)) / x.std() for x in X.T])
        return FINER * steps < np.sort(steps)[1]

    # Its own rounding then explains the misses. If the parts had been rounded only afterwards, some
    # misses would exceed half of its step, which is √3 of its rounding's standard deviation.
    own = found.errors.clip(1e-12)
    misses = abs(found.residuals)[:, None] / own
    others = np.sqrt(((own**2).sum(axis=1, keepdims=True) - own**2).clip(1e-30)) / own
    margin = 2 * np.sqrt(len(found.members) / len(own))  # for the error of the fitted equation
    z = margin / others
    expected = (others * (stats.norm.pdf(z) - z * stats.norm.sf(z)) / np.sqrt(3)).clip(max=1).sum(0)
    beyond = (misses > np.sqrt(3) + margin).sum(axis=0)
    fills = np.mean(misses**2, axis=0) > 0.7
    return fills & (beyond < 0.02 * len(own)) & (stats.poisson.cdf(beyond, expected) < LEVEL)
