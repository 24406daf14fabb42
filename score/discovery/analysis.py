"""From a user's table to a checked, labelled answer."""

import warnings
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from numbers import Integral
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from score.core import progress
from score.core.checks import Samples
from score.core.contracts import Estimate
from score.core.errors import DataWarning, InputError
from score.core.options import check_choice, check_count
from score.core.parallel import core_count
from score.core.prior import Prior
from score.discovery import table
from score.discovery.agreement import compare
from score.discovery.fitting import ConfiguredMethod
from score.discovery.knowledge import named_prior
from score.discovery.methods import DEFAULT_METHOD, MethodList, MethodTraits
from score.discovery.preparation.request import Abilities, Request, skipped_steps
from score.discovery.preparation.restoring import Restoration
from score.discovery.preparation.series_verdicts import cross_checked
from score.discovery.preparation.steps import prepare
from score.discovery.result import Discovery
from score.discovery.review import review
from score.discovery.stability import check_rows, resample
from score.plugins import catalogue


def discover(
    data: Any,
    method: str | Sequence[str] = DEFAULT_METHOD,
    *,
    columns: Sequence[str] | None = None,
    exclude: Sequence[str] = (),
    group: str | Sequence[str] | None = None,
    categorical: Sequence[str] = (),
    missing: str = "use",
    as_is: Sequence[str] = (),
    standardize: bool = True,
    prior: Prior | Mapping[str, Any] | str | Path | None = None,
    bootstrap: int = 0,
    seed: int = 0,
    n_jobs: int = -1,
    options: Mapping[str, Any] | None = None,
    **more_options: Any,
) -> Discovery:
    """Estimate the causal graph of a table, and say how far to trust it.

    Parameters
    ----------
    data : DataFrame, Arrow or Polars table, dict of columns, array, or a file's path
        A row for each observation. It is not changed. Text of two levels is read as 0 and 1. Text
        or categoricals of more levels need a method that models categories: "score_flex". Gaps,
        repeated rows, groups, codes, computed columns and time series are allowed for, and
        ``notes`` says how.
    method : str or sequence of str, default "score_flex"
        Any baseline but the oracles. Of several, the first gives the edges, and all count towards
        each edge's ``agreement``.
    columns : sequence of str, optional
        The labels of the columns to use. By default, all.
    exclude : sequence of str, default ()
        The labels of columns to leave out.
    group : str or sequence of str, optional
        A column that says which shop, site or person each row belongs to. A group's level then
        joins no columns, and the column is no variable.
    categorical : sequence of str, default ()
        Columns whose numbers are the codes of categories.
    missing : {"use", "drop", "refuse"}, default "use"
        What to do about NaN, None and inf. "use" keeps every observed value, and refuses the
        table if the method cannot. "drop" drops each row that has a gap.
    as_is : sequence of str, default ()
        Steps of preparing the table to skip: "codes", "fills", "repeats", "groups", "series",
        "categories", "dummies", "computed" or "all". "codes:age" skips one for one column.
    standardize : bool, default True
        Scale each column to variance 1, so that units cannot change the answer.
    prior : Prior, dict or path, optional
        What is known already: a ``Prior``, a dict with its keys, or a file.
    bootstrap : int, default 0
        The number of refits of the first method, each on a random half of the rows, that measure
        the edges' stability.
    seed : int, default 0
        For the methods and the refits.
    n_jobs : int, default -1
        The cores to use; -1 is all. The answer does not depend on it.
    options : mapping, optional
        Options of the method. Of several methods, each gets those that it has.
    **more_options
        The same, as keywords.

    Returns
    -------
    Discovery
        The graph with its warnings, ready to list, plot or save.

    Raises
    ------
    InputError
        If the table, an option or the prior cannot be used, or a method fails.

    Warns
    -----
    DataWarning
        For each reason to doubt the answer, the most serious first.

    See Also
    --------
    evaluate : Compare the answer with a true graph.

    Examples
    --------
    >>> import numpy as np
    >>> import score
    >>> rain, noise = np.random.default_rng(0).normal(size=(2, 500))
    >>> result = score.discover({"rain": rain, "mud": rain**2 + noise}, ["score_gp", "cam"])
    >>> result.to_frame()[["cause", "effect", "direction_doubtful", "agreement"]]
      cause effect  direction_doubtful  agreement
    0  rain    mud               False        1.0
    """
    check_choice("missing", missing, ("use", "drop", "refuse"))
    check_choice("standardize", standardize, (True, False))
    check_count("bootstrap", bootstrap, least=0)
    check_count("seed", seed, least=0)
    if not isinstance(n_jobs, Integral) or n_jobs == 0:
        raise InputError(f"the number of jobs must be 1 or more, or -1 for all, not {n_jobs!r}")
    options = {**(options or {}), **more_options}
    methods = MethodList(method)
    methods.check_options(options)
    plugin, own_options = methods.plugins[0], methods.options_per_method(options)

    wanted = None if columns is None else [*table.listed(columns), *table.listed(group)]
    frame, every_name, notes = table.select_columns(data, wanted, exclude)
    prior = named_prior(prior, every_name)
    for name in methods.not_accepting("prior") if prior else ():
        raise InputError(f"the method {name!r} cannot honour prior knowledge; 'score' can")
    labels = [str(label) for label in frame.columns]
    request = Request(
        table.chosen_names(group, labels, every_name),
        table.chosen_names(categorical, labels, every_name),
        missing,
        skipped_steps(table.listed(as_is), every_name),
        prior or Prior(),
        standardize,
        Abilities.of(methods, options),
    )
    prepared = prepare(frame, request)
    samples, cautions = prepared.samples, prepared.cautions
    known = prepared.stated.constraints(samples.names)
    auxiliary = [j for j, name in enumerate(samples.names) if name in prepared.draft.auxiliary]
    if bootstrap:
        check_rows(len(samples.values))

    configured = [
        ConfiguredMethod(each.path, own, standardize, prepared.prior)
        for each, own in zip(methods.plugins, own_options, strict=True)
    ]

    def refit(columns: Samples, knowledge: Prior | None) -> Estimate:
        return replace(configured[0], prior=knowledge).fit(columns, seed, n_jobs).estimate

    with progress.shown():
        try:
            answers = [each.fit(samples, seed, n_jobs) for each in configured]
            found = cross_checked(prepared, answers[0].estimate, refit)
            answers[0] = replace(answers[0], estimate=found)
            stability = (
                resample(configured[0], samples, bootstrap, seed, n_jobs) if bootstrap else None
            )
        except InputError:
            _warn(cautions)  # they may explain the failure
            raise
        traits = MethodTraits.of(plugin)
        checked = review(samples, found, known, traits, stability, core_count(n_jobs), auxiliary)
        messages = checked.warnings(answers[0].warnings + cautions)
    for other, answer in zip(methods.plugins[1:], answers[1:], strict=True):
        messages += [f"{other.name}: {text}" for text in answer.warnings]
    messages += stability.warnings() if stability else []
    _warn(messages)

    restored = Restoration(prepared, found, checked.diagnosis.effects)
    names, used, estimate = prepared.variables, restored.names, restored.estimate()
    method_notes = checked.notes() + ([found.note] if found.note else [])
    graphs = {
        p.name: restored.graph(a.estimate) for p, a in zip(methods.plugins, answers, strict=True)
    }
    confounded = [] if estimate.confounded is None else np.argwhere(estimate.confounded)
    doubtful = np.argwhere(restored.doubtful(checked.directions.doubtful))

    def labelled(matrix: np.ndarray | None) -> pd.DataFrame:
        return pd.DataFrame(matrix, index=names, columns=names)

    return Discovery(
        adjacency=labelled(estimate.adjacency).astype(np.int8),
        order=[names[j] for j in np.asarray(estimate.order)],
        p_values=None if estimate.p_values is None else labelled(estimate.p_values),
        stability=restored.stability(stability).table(used, restored.order) if stability else None,
        warnings=messages,
        notes=notes + prepared.notes + method_notes,
        method=plugin.name,
        settings={
            "rows": len(samples.values),
            "options": options,
            "standardize": standardize,
            "prior": prior,
            "bootstrap": stability.fits if stability else 0,
            "seed": seed,
        },
        comparison=compare(graphs, used, restored.order) if len(graphs) > 1 else None,
        _citation=" ".join(filter(None, (catalogue.replacement(plugin.path), plugin.citation))),
        _effects={(used[i], used[j]): fit for (i, j), fit in restored.effects.items()},
        _doubtful={(used[i], used[j]) for i, j in doubtful},
        _confounded=[(names[i], names[j]) for i, j in confounded],
        _method_notes=method_notes,
    )


def _warn(messages: Iterable[str]) -> None:
    for message in messages:
        warnings.warn(message, DataWarning, stacklevel=3)
