"""Call a plug-in with what its contract promises it."""

from __future__ import annotations

import copy
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

from score.core.errors import InputError
from score.plugins import answers
from score.plugins.plugin import REQUIRED, Plugin

if TYPE_CHECKING:
    import numpy as np

    from score.core.contracts import Dataset, Estimate
    from score.core.prior import Prior


def run_baseline(
    plugin: Plugin,
    X: np.ndarray,
    *,
    seed: int,
    options: Mapping[str, Any],
    prior: Prior | None = None,
    truth: np.ndarray | None = None,
    n_jobs: int | None = None,
    categorical: Sequence[int] = (),
) -> Estimate:
    """Call a method on its own copy of ``X``, and validate its answer."""
    import numpy as np

    given = keywords(plugin, options, prior, truth, n_jobs, categorical)
    samples = np.array(X, dtype=np.float64, order="C")
    d = samples.shape[1]
    return answers.check_estimate(plugin.function(samples, seed=seed, **given), d, plugin.name)


def keywords(
    plugin: Plugin,
    options: Mapping[str, Any],
    prior: Prior | None = None,
    truth: np.ndarray | None = None,
    n_jobs: int | None = None,
    categorical: Sequence[int] = (),
) -> dict[str, Any]:
    """A method's options, with those of the supplied arguments that it names."""
    import numpy as np

    named = plugin.parameters()
    unset: dict[str, Any] = {"prior": None, "n_jobs": 1, "categorical": []}
    given = {key: value for key, value in unset.items() if named.get(key) is REQUIRED}
    given.update(options)
    if prior is not None:
        if "prior" not in named:
            raise InputError(f"the method {plugin.name!r} cannot honour prior knowledge")
        given["prior"] = prior
    if len(categorical):
        if "categorical" not in named:
            raise InputError(f"the method {plugin.name!r} cannot use categories; score_flex can")
        given["categorical"] = [int(column) for column in categorical]
    if n_jobs is not None and "n_jobs" in named:
        given["n_jobs"] = n_jobs
    if plugin.is_oracle:
        if truth is None:
            raise InputError(f"{plugin.name!r} is a control that needs the true graph")
        given["truth"] = np.array(truth)
    return given


def run_generator(plugin: Plugin, *, seed: int, options: Mapping[str, Any]) -> Dataset:
    """Call a generator, and validate its data."""
    return answers.check_dataset(plugin.function(seed=seed, **options), plugin.name)


def run_metric(
    plugin: Plugin, truth: np.ndarray, estimate: Estimate, confounded: np.ndarray | None = None
) -> float | int | None:
    """Call a metric on its own copy of the graphs, and validate its value.

    ``confounded`` holds the true pairs, or is None where they are not known.
    """
    given = {"confounded": copy.copy(confounded)} if plugin.takes_true_pairs else {}
    value = plugin.function(truth.copy(), copy.deepcopy(estimate), **given)
    return answers.check_value(value, plugin.name)
