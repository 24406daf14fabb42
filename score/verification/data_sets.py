"""Checks of one data set: its samples and true graph, and the metrics of its fits."""

import math
import os
from collections.abc import Iterator
from contextlib import redirect_stdout
from functools import cache
from pathlib import Path

from score.core.contracts import Dataset
from score.core.errors import InputError
from score.evaluation import sortability
from score.plugins import catalogue
from score.plugins.code import Code
from score.plugins.fingerprint import Fingerprinter
from score.results.records import StoredData, StoredFit
from score.verification.findings import FAILED, PASSED, UNCHECKED, Finding
from score.workflow.outcomes import cause
from score.workflow.records import Record
from score.workflow.tasks import evaluate, generate, recognise

_RELATIVE = 1e-6  # A spreadsheet that saves the file again keeps about nine digits.


def check(
    data: StoredData, scenario: Record, metrics: list[Record], refits: list[Record]
) -> list[Finding]:
    """``scenario``, ``metrics`` and the methods of ``refits`` are entries of study.json."""
    with Path(os.devnull).open("w") as quiet, redirect_stdout(quiet):
        generated, finding = _generated(data, scenario)
        found = [finding, *_metrics(data, metrics)]
    for method in refits:
        from score.verification import refitting  # It needs POSIX, and nothing else here does.

        found.append(refitting.check(data, scenario, method, generated))
    return found


def _generated(data: StoredData, scenario: Record) -> tuple[Dataset | None, Finding]:
    """The data set, if it can be generated here and is the stored one."""

    def finding(outcome: str, why: str = "") -> Finding:
        return Finding("data sets", outcome, why, str(data))

    if data.truth is None and not any(value is not None for value in data.shared.values()):
        return None, finding(UNCHECKED, "nothing is stored that it could be compared with")
    options = scenario.get("options") or {k: v for k, v in data.options.items() if v is not None}
    try:
        plugin = catalogue.load("generators", _path("generators", data.generator, scenario))
        if not all(path.exists() for path in plugin.inputs(options)):
            return None, finding(UNCHECKED, f"the files of {data.generator} are not at hand")
        generated = generate.sample(plugin.path, options, data.seed)
    except (Exception, SystemExit) as error:
        return None, finding(UNCHECKED, f"it cannot be generated here: {cause(error)}")
    X, A = generated.samples.to_numpy(), generated.adjacency
    if how := recognise.difference(data, X, A, generated.confounded):
        return None, finding(FAILED, f"generated again, {how}")
    if data.confounded is not None and generated.confounded is None:
        return generated, finding(FAILED, "generated again, it has no known confounded pairs")
    if data.sketch and not math.isclose(data.weight, generated.weight, rel_tol=_RELATIVE):
        return generated, finding(
            FAILED, f"its weight is {generated.weight:g}, not {data.weight:g}"
        )
    for name, then in data.shared.items():
        now = getattr(sortability, name)(X, A)
        if then is not None and (now is None or abs(now - then) > recognise.SORTABILITY_TOLERANCE):
            return generated, finding(FAILED, f"its {name} is {_shown(now)}, not {then:g}")
    return generated, finding(PASSED)


def _metrics(data: StoredData, metrics: list[Record]) -> Iterator[Finding]:
    for label, fit in data.fits.items():
        for metric in metrics if fit.status == "ok" else ():
            stored = fit.values.get(metric["name"])
            outcome, why = _metric(data, fit, metric, stored)
            # A blank that cannot be checked claims nothing.
            if outcome == FAILED or stored is not None:
                yield Finding("metric values", outcome, why, f"{label} on {data}")


def _metric(
    data: StoredData, fit: StoredFit, entry: Record, stored: float | None
) -> tuple[str, str]:
    name, truth = entry["name"], data.adjacency
    if truth is None or (estimate := evaluate.recalled(fit, len(truth))) is None:
        return UNCHECKED, "the graphs are not stored"
    try:
        path = _path("metrics", name, entry)
        code, is_shipped = Code.of(entry), catalogue.is_shipped(catalogue.load("metrics", path))
        if not is_shipped and code and code.change(_source(path)):
            return UNCHECKED, f"the metric {name} has other code here"
        value = evaluate.measure({"path": path}, truth, estimate, data.true_pairs)
    except evaluate.NotStored:
        return UNCHECKED, f"{name} needs a part of the answer that is not stored"
    except KeyboardInterrupt:
        raise
    except BaseException as error:  # A panic in a Rust library is no Exception.
        return UNCHECKED, f"{name} cannot be computed here: {cause(error)}"
    if stored is None:
        # Only with its code is a metric known to have been measured on every row.
        is_wrong = value is not None and code is not None and not fit.log
    else:
        is_wrong = value is None or not math.isclose(value, stored, rel_tol=_RELATIVE, abs_tol=1e-9)
    if is_wrong:
        return FAILED, f"{name} is {_shown(stored)}, but the stored graphs give {_shown(value)}"
    return PASSED, ""


def _path(kind: str, name: str, entry: Record) -> Path:
    """The plug-in that the folder means. A shipped one and a user's namesake are kept apart."""
    shipped = catalogue.shipped(kind) / f"{Path(name).name}.py"
    if entry.get("shipped") and shipped.is_file():
        return shipped
    path = catalogue.files(kind).get(name)
    if path is None or (entry.get("shipped") is False and path == shipped):
        raise InputError(f"there is no {kind}/{name}.py in the working directory")
    return path


@cache
def _source(path: Path) -> str:
    return Fingerprinter().source(path)


def _shown(value: float | None) -> str:
    return "blank" if value is None else f"{value:.7g}"
