"""Fit a stored row again, and tell a false row from one that another processor has moved.

Processors differ in the last digits of the samples and of a method's arithmetic, and some fits
amplify that. So where the answers differ, the fit is repeated on samples with a little noise. If
that moves the answer about as far, the row can be neither confirmed nor refuted.
"""

import os
import tempfile
from pathlib import Path

import numpy as np
from scipy.stats import rankdata

from score.core.contracts import Dataset, Estimate
from score.core.errors import InputError
from score.plugins.clock import Clock
from score.plugins.code import Code
from score.results import entries, sketch
from score.results.records import StoredData, StoredFit, scenario_key
from score.study import methods, sources
from score.study.model import Method, Scenario
from score.study.places import Place
from score.verification.findings import FAILED, PASSED, UNCHECKED, Finding
from score.workflow import provenance
from score.workflow.keys import Keys
from score.workflow.records import Record
from score.workflow.supervisor import supervise
from score.workflow.tasks.evaluate import estimate_of
from score.workflow.tasks.fit import fit

#: The noise of each repeat, in standard deviations of a column, up to the sketch's tolerance.
NOISE = (1e-8, 1e-7, 1e-6, 1e-5, 1e-4, 1e-4)
#: A stored answer may lie this many times as far from the refit as the farthest repeat does.
REACH = 3
_PARTS = (
    *("pairs of the graph", "pairs of the order", "edge scores"),
    *("confounded pairs", "settled arrows"),
)


def check(data: StoredData, scenario: Record, entry: Record, generated: Dataset | None) -> Finding:
    try:
        outcome, cause = _outcome(data, scenario, entry, generated)
    except InputError as error:
        outcome, cause = UNCHECKED, f"it cannot be fitted here: {error}"
    return Finding("refits", outcome, cause, f"{entry['label']} on {data}")


def distances(a: Estimate, b: Estimate) -> np.ndarray:
    """(5,): how many of each of ``_PARTS`` differ.

    A score has moved if its rank has, by more than a twentieth of all ranks.
    """

    def joined(A: np.ndarray, B: np.ndarray) -> int:
        return np.triu((A != B) | (A != B).T).sum()

    def ordered(p: np.ndarray, q: np.ndarray) -> int:
        position = np.argsort(q)[p]
        return np.triu(position[:, None] > position).sum()

    def ranked(V: np.ndarray, W: np.ndarray) -> int:
        pairs = ~np.eye(len(V), dtype=bool)
        return (np.abs(rankdata(V[pairs]) - rankdata(W[pairs])) > 0.05 * pairs.sum()).sum()

    parts = (
        (joined, a.adjacency, b.adjacency),
        (ordered, a.order, b.order),
        (ranked, a.scores, b.scores),
        (joined, a.confounded, b.confounded),
        (joined, a.settled, b.settled),
    )
    return np.array(
        [int(x is not y) if x is None or y is None else count(x, y) for count, x, y in parts]
    )


def _outcome(
    data: StoredData, scenario: Record, entry: Record, generated: Dataset | None
) -> tuple[str, str]:
    row = data.fits[entry["label"]]
    if generated is None or "name" not in entry:
        return UNCHECKED, "its data set or its method is not at hand"
    X, truth = np.ascontiguousarray(generated.samples), generated.adjacency
    if (stored := row.estimate(len(truth))) is None:
        return UNCHECKED, "the graphs are not stored"
    method = _method(data, scenario, entry)

    def refit(samples: np.ndarray) -> Estimate:
        found = _refit(method, samples, truth, data.seed, 60 + 20 * (row.seconds or 60))
        return found if row.whole else Estimate(found.adjacency)

    again = refit(X)
    if not (gap := distances(stored, again)).any():
        return PASSED, ""
    if (code := Code.of(entry)) is None or code.change(method.source):
        return UNCHECKED, "the answer differs, but the method's code is unknown or differs here"
    rng, spread = np.random.default_rng(0), np.zeros(len(_PARTS), int)
    errors = [distances(Estimate(truth), Estimate(e.adjacency))[0] for e in (again, stored)]
    # On the very machine and software, only a method that ignores its seed can move.
    for noise in (0, 0) if _is_same_arithmetic(data, row, X) else NOISE:
        repeat = refit(X + noise * X.std(axis=0) * rng.standard_normal(X.shape))
        spread = np.maximum(spread, distances(repeat, again))
        # A graph that has merely moved is not much nearer to the truth.
        if (gap <= REACH * spread).all() and errors[0] - errors[1] <= spread[0]:
            return UNCHECKED, "the answer differs, but rounding alone moves this fit as far"
    moved = ", ".join(f"{n} {part}" for n, part in zip(gap, _PARTS, strict=True) if n)
    return FAILED, f"fitted again, it differs in {moved}, which rounding does not explain"


def _is_same_arithmetic(data: StoredData, row: StoredFit, X: np.ndarray) -> bool:
    here = StoredFit("ok", origin={"hardware": provenance.hardware()}).machine
    ours, theirs = provenance.software()["versions"], row.origin.get("versions", {})
    same_versions = all(theirs.get(name, version) == version for name, version in ours.items())
    return row.machine == here and same_versions and data.sketch == sketch.sketch(X)


def _method(data: StoredData, scenario: Record, entry: Record) -> Method:
    """The method as the study had it in this scenario."""
    described = scenario or {"generator": data.generator, "options": data.options}
    options = entries.options_in(entry, described) | entry.get("choice", {}).get("chosen", {})
    for choice in entry.get("choices", []):
        if scenario_key(choice["generator"], choice["options"]) == data.scenario:
            options |= choice["chosen"]
    keys = ("name", "command", "inputs", "python", "threads")
    listed = options | {key: entry[key] for key in keys if entry.get(key)}
    here = Scenario(data.generator, dict(data.options), [data.seed], None)
    return sources.with_sources(methods.read(listed, None, [here], Place(None)))[0]


def _refit(method: Method, X: np.ndarray, truth: np.ndarray, seed: int, limit: float) -> Estimate:
    def task(clock: Clock) -> Record:
        return fit(entry, X, truth, seed, scratch, clock, method.resources.threads)

    entry = Keys().method(method)
    with tempfile.TemporaryDirectory(prefix="score-") as folder:
        scratch = Path(folder)
        record = supervise(task, scratch / "log", scratch, limit, os.getppid())
    if record["status"] != "ok":
        raise InputError(record["note"])
    return estimate_of(record, len(truth))
