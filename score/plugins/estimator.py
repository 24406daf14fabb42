"""Make a baseline of an estimator."""

import inspect
from collections.abc import Callable
from typing import Any

from score.core.contracts import Estimate


def from_estimator(
    estimator: Callable[..., Any], **fixed: Any
) -> tuple[Callable[..., Estimate], Callable[..., None]]:
    """The two functions of a baseline that fits an estimator.

    Parameters
    ----------
    estimator : callable
        A class such as ``score.SCORE``, or a ``functools.partial`` of one with other defaults. Its
        parameters are the baseline's options. It is given ``seed``, ``prior``, ``n_jobs`` and
        ``categorical`` where it has them.
    **fixed
        Values for parameters that are then no options.

    Returns
    -------
    fit : callable
        ``fit(X, *, seed, **options)``, which returns the estimator's ``estimate_``.
    check : callable
        ``check(**options)``, which calls the estimator's ``check_params``.

    Examples
    --------
    >>> import score
    >>> from score.plugins.estimator import from_estimator
    >>> fit, check = from_estimator(score.SortAndPrune, by="variance")
    >>> check(cutoff=2)
    Traceback (most recent call last):
    score.core.errors.InputError: cutoff must be a number above 0 and at most 1, not 2
    """
    own = inspect.signature(estimator).parameters

    def fit(X: Any, *, seed: int, **options: Any) -> Estimate:
        seeded = {"seed": seed} if "seed" in own else {}
        return estimator(**fixed, **seeded, **options).fit(X).estimate_

    def check(**options: Any) -> None:
        estimator(**fixed, **options).check_params()

    X, seed, _ = inspect.signature(fit).parameters.values()
    free = [p.replace(kind=p.KEYWORD_ONLY) for p in own.values() if p.name not in (*fixed, "seed")]
    fit.__signature__ = inspect.Signature([X, seed, *free])  # type: ignore[attr-defined]
    return fit, check
