"""Score fits: those of one data set, or the trials from which ``select`` picks."""

import traceback
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from statistics import fmean
from typing import Any

import numpy as np

from score.core.contracts import Estimate
from score.core.errors import InputError
from score.plugins import catalogue
from score.results.columns import SORTABILITY
from score.results.precision import kept_scores
from score.results.records import StoredData, StoredFit, matrix, symmetric
from score.results.sketch import sketch
from score.workflow.outcomes import cause, is_out_of_room
from score.workflow.records import Record
from score.workflow.tasks import arrays


def evaluate(
    metrics: list[Record],
    jobs: Path,
    generated: Record,
    fits: dict[str, Record],
    stored: StoredData | None,
    missing: list[str],
) -> Record:
    """Every metric for the new ``fits``, and the ``missing`` ones for the ``stored`` fits.

    A metric that raises costs only its own cell. ``generated`` is the data set's record in the
    folder ``jobs``, or {} if it was not generated. The fits go by label.
    """
    from score.evaluation import sortability

    faults: dict[str, list[str]] = {}

    def guarded(name: str, affected: list[str], compute: Callable[[], Any]) -> Any:
        try:
            return compute()
        except BaseException as error:  # a panic in a Rust library is no Exception
            if isinstance(error, KeyboardInterrupt | NotStored) or is_out_of_room(error):
                raise
            traceback.print_exc()
            for fit in affected:
                faults.setdefault(fit, []).append(f"the metric {name} failed: {cause(error)}")
            return None

    def measured(fit: str, estimate: Estimate, chosen: list[Record]) -> Record:
        values = {}
        for metric in chosen:
            with suppress(NotStored):
                compute = partial(measure, metric, truth, estimate, pairs)
                values[metric["name"]] = guarded(metric["name"], [fit], compute)
        return values

    record: Record = {"values": {}, "faults": faults}
    truth: Any = stored and stored.adjacency
    pairs = stored.true_pairs if stored else None
    if "arrays" in generated:
        X, truth = arrays.load(jobs / generated["arrays"])
        if pairs is None and generated["confounded"] is not None:
            pairs = symmetric(generated["confounded"], len(truth))
            # The stored fits were measured without them.
            missing = [*missing, *(m["name"] for m in metrics if m["takes_true_pairs"])]
        record["sketch"] = sketch(X)
        record["shared"] = {
            name: guarded(name, list(fits), partial(getattr(sortability, name), X, truth))
            for name in SORTABILITY
        }
        for label, fit in fits.items():
            if fit["status"] == "ok":
                record["values"][label] = measured(label, estimate_of(fit, len(truth)), metrics)
    wanted = [metric for metric in metrics if metric["name"] in missing]
    for label, kept in stored.fits.items() if stored and truth is not None else ():
        if label not in fits and (estimate := recalled(kept, len(truth))):
            record["values"][label] = measured(label, estimate, wanted)
    return record


def choose(
    metric: Record, higher_is_better: bool, trials: list[list[tuple[Record, Record]]]
) -> Record:
    """The best candidate. ``trials`` holds each candidate's data sets, each with its fit.

    Candidates with a value on fewer data sets lose, and of equals the first wins.
    """
    columns: list[list[float]] = [[] for _ in trials]
    for column, fits in zip(columns, trials, strict=True):
        for record, fit in fits:
            if record["status"] != "ok":
                raise InputError(f"the generator failed: {record['note']}")
            d = len(record["names"])
            truth, pairs = matrix(record["truth"], d), symmetric(record["confounded"], d)
            if fit["status"] != "ok":
                print(f"a candidate failed: {fit['note']}")
            elif (value := measure(metric, truth, estimate_of(fit, d), pairs)) is not None:
                column.append(value)
    if not any(columns):
        raise InputError(f"no candidate has a {metric['name']}: each failed, or it does not apply")
    sign = 1 if higher_is_better else -1
    best = max(filter(None, columns), key=lambda column: (len(column), sign * fmean(column)))
    contents = [fit["data"] for _, fit in trials[0]]
    means = [{"value": fmean(c) if c else None, "data_sets": len(c)} for c in columns]
    return {"winner": columns.index(best), "value": fmean(best), "data": contents, "means": means}


def recalled(fit: StoredFit, d: int) -> Estimate | None:
    """A stored answer, which raises ``NotStored`` if a metric reads a part that was not kept."""
    if (estimate := fit.estimate(d)) is None:
        return None
    found = _Recalled(**vars(estimate))
    vars(found)["lacks"] = ["p_values"] + ([] if fit.whole else ["order", "scores"])
    return found


class NotStored(Exception):
    """A metric needs a part of an answer that results do not keep."""


class _Recalled(Estimate):
    def __getattribute__(self, name: str) -> Any:
        if name in super().__getattribute__("__dict__").get("lacks", ()):
            raise NotStored
        return super().__getattribute__(name)


def measure(
    metric: Record, truth: np.ndarray, estimate: Estimate, confounded: np.ndarray | None
) -> float | None:
    arrays.seed_globals(0)
    plugin = catalogue.load("metrics", Path(metric["path"]))
    return catalogue.run_metric(plugin, truth, estimate, confounded)


def estimate_of(record: Record, d: int) -> Estimate:
    """With its scores as they will be stored, so that a metric gives the same value later."""
    scores = None if (W := arrays.scores(record)) is None else kept_scores(W)
    answer = {key: record[key] for key in ("note", "edges", "order", "confounded", "settled")}
    estimate = StoredFit("ok", scores=scores, **answer).estimate(d) or Estimate()
    if record["p_values"] is None:
        return estimate
    p_values = np.full((d, d), np.nan)
    for i, j, p in record["p_values"]:
        p_values[i, j] = p
    return replace(estimate, p_values=p_values)
