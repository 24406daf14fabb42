"""``score check``: try one plug-in file on a tiny case."""

import sys
import traceback
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np

import score
from score.core import graphs
from score.core.errors import InputError
from score.plugins import catalogue
from score.plugins.importing import defines
from score.plugins.plugin import MissingOption, Plugin
from score.reading.settings import parse_settings

_D, _N = 5, 200


def trial(path: Path, settings: Sequence[str]) -> bool:
    """Whether the plug-in ran. A broken contract raises InputError; its own errors are shown."""
    if not path.is_file():
        raise InputError(f"there is no file {path}")
    kind = _kind(path)
    try:
        plugin = catalogue.load(kind, path)
        attempt = {"baselines": _baseline, "generators": _generator, "metrics": _metric}[kind]
        outcome = attempt(plugin, parse_settings(settings, plugin))
    except catalogue.LoadError as error:
        return _show(error.__cause__ or error, path)
    except (InputError, KeyboardInterrupt):
        raise
    except BaseException as error:
        return _show(error, path)
    print(f"ok: {path} {outcome}")
    if path.absolute().parent.name != kind:
        print(f"To use it in a study, move it to {kind}/{path.name}.")
    return True


def _kind(path: Path) -> str:
    """By the file's folder, or else by the function that it defines."""
    if (folder := path.absolute().parent.name) in catalogue.CONTRACTS:
        return folder
    if path.suffix != ".py":
        raise InputError(f"{path} is not a Python file")
    for or_imports in (False, True):
        for kind, contract in catalogue.CONTRACTS.items():
            if defines(path, contract.function, or_imports=or_imports):
                return kind
    forms = (f"{c.function}{c.signature} for {kind}/" for kind, c in catalogue.CONTRACTS.items())
    raise InputError(f"{path} must define one of: {'; '.join(forms)}")


def _show(error: BaseException, path: Path) -> bool:
    """Print the traceback from the plug-in's first frame on."""
    frames = error.__traceback__
    while frames and frames.tb_frame.f_code.co_filename != str(path.absolute()):
        frames = frames.tb_next
    if frames is None and not isinstance(error, SyntaxError):
        frames = error.__traceback__
    traceback.print_exception(type(error), error, frames)
    print(f"failed: {path} raised {type(error).__name__}", file=sys.stderr)
    return False


def _check_options(plugin: Plugin, options: Mapping[str, Any]) -> None:
    try:
        plugin.check_options(options)
    except MissingOption as error:
        raise InputError(f"{error}; give it with --set KEY=VALUE") from None


def _baseline(plugin: Plugin, options: Mapping[str, Any]) -> str:
    _check_options(plugin, options)
    data = score.simulate(graph="ER1", d=_D, n=_N, noise="gauss", seed=0)
    X, truth = data.samples.to_numpy(), data.adjacency
    first, again = (
        catalogue.run_baseline(plugin, X, seed=0, options=options, truth=truth, n_jobs=1)
        for _ in range(2)
    )
    pairs = ((first.adjacency, again.adjacency), (first.order, again.order))
    if not all(np.array_equal(np.asarray(a), np.asarray(b)) for a, b in pairs):
        print("warning: two calls with one seed gave different answers", file=sys.stderr)
    if first.adjacency is not None:
        directed = (first.adjacency == 1) & (first.adjacency.T == 0)
        if not graphs.is_dag(directed):
            print("warning: the graph has a cycle, so it gets no SID", file=sys.stderr)
    scores = score.evaluate(truth, first.adjacency, order=first.order)
    listed = ", ".join(f"{name} {value:.3g}" for name, value in scores.items() if value is not None)
    return f"ran on {_D} variables and {_N} rows: {listed}"


def _generator(plugin: Plugin, options: Mapping[str, Any]) -> str:
    small = {key: size for key, size in (("d", _D), ("n", _N)) if key in plugin.options()}
    options = small | dict(options)
    _check_options(plugin, options)
    first, again = (catalogue.run_generator(plugin, seed=0, options=options) for _ in range(2))
    if not (first.samples.equals(again.samples) and (first.adjacency == again.adjacency).all()):
        raise InputError(f"{plugin.name} gave different data for one seed; draw from `seed` alone")
    n, d = first.samples.shape
    return f"made {n} rows of {d} variables, with {first.adjacency.sum()} true edges"


def _metric(plugin: Plugin, options: Mapping[str, Any]) -> str:
    if options:
        raise InputError("a metric takes no options")
    truth, order = np.eye(_D, k=1, dtype=np.int8), np.arange(_D)
    cases = {
        "the true graph": score.Estimate(truth, order),
        "its reverse": score.Estimate(truth.T.copy(), order[::-1].copy()),
        "no edges": score.Estimate(np.zeros_like(truth), order),
    }
    values = [f"{catalogue.run_metric(plugin, truth, e)} for {name}" for name, e in cases.items()]
    for missing, estimate in (
        ("order", score.Estimate(truth)),
        ("adjacency", score.Estimate(order=order)),
    ):
        try:
            catalogue.run_metric(plugin, truth, estimate)
        except Exception as error:
            print(
                f"warning: where a method leaves estimate.{missing} as None, return None; now: "
                f"{catalogue.describe(error, plugin.path)}",
                file=sys.stderr,
            )
    return f"gave {', '.join(values)}"
