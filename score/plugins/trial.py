"""``score check``: try one plug-in file on a tiny case."""

import sys
import tempfile
import traceback
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from score.core import graphs
from score.core.contracts import Estimate
from score.core.errors import InputError
from score.plugins import catalogue, foreign
from score.plugins.importing import defines
from score.plugins.plugin import MissingOption, Plugin
from score.reading.settings import parse_settings
from score.simulation import simulate

_D, _N = 5, 200
_SHOWN = ("shd", "sid", "d_top", "precision", "recall", "f1", "auroc")
_PARTS = ("adjacency", "order", "scores", "confounded", "settled")


def trial(path: Path, settings: Sequence[str], python: str | None = None) -> bool:
    """Whether the plug-in ran. A broken contract raises InputError; its own errors are shown."""
    if not path.is_file():
        raise InputError(f"there is no file {path}")
    kind = _kind(path)
    if python and kind != "baselines":
        raise InputError("only a baseline can run under another interpreter")
    try:
        plugin = foreign.load(path, python) if python else catalogue.load(kind, path)
        attempt = {"baselines": _baseline, "generators": _generator, "metrics": _metric}[kind]
        outcome = attempt(plugin, parse_settings(settings, plugin))
    except catalogue.LoadError as error:
        return _show(error.__cause__ or error, path)
    except foreign.Raised as error:
        print(*error.__notes__, f"failed: {error}", sep="\n", file=sys.stderr)
        return False
    except (InputError, KeyboardInterrupt):
        raise
    except BaseException as error:
        return _show(error, path)
    print(f"ok: {path} {outcome}")
    if path.absolute().parent.name != kind:
        print(f"To use it in a study, move it to {kind}/{path.name}.")
    elif replacement := catalogue.replacement(path.absolute()):
        print(replacement, file=sys.stderr)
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
    data = simulate(graph="ER1", d=_D, n=_N, noise="gauss", seed=0)
    X, truth = data.samples.to_numpy(), data.adjacency
    first, again = (_fit(plugin, X, seed=0, options=options, truth=truth, n_jobs=1) for _ in "12")
    if not _are_same(first, again, _PARTS):
        print("warning: two calls with one seed gave different answers", file=sys.stderr)
    if first.adjacency is not None:
        directed = (first.adjacency == 1) & (first.adjacency.T == 0)
        if not graphs.is_dag(directed):
            print("warning: the graph has a cycle, so it gets no SID", file=sys.stderr)
    if first.adjacency is not None and first.scores is not None:
        kept = first.scores[first.adjacency == 1]
        others = first.scores[(first.adjacency == 0) & ~np.eye(_D, dtype=bool)]
        if kept.size and others.size and kept.mean() < others.mean():
            print(
                "warning: the graph's edges have lower scores than the other pairs; "
                "a higher scores[i, j] must mean surer of i → j",
                file=sys.stderr,
            )
    metrics = (catalogue.load("metrics", catalogue.shipped(f"metrics/{m}.py")) for m in _SHOWN)
    values = {metric.name: catalogue.run_metric(metric, truth, first) for metric in metrics}
    listed = ", ".join(f"{k} {value:.3g}" for k, value in values.items() if value is not None)
    return f"ran on {_D} variables and {_N} rows: {listed}"


def _are_same(a: object, b: object, parts: Sequence[str]) -> bool:
    return all(np.array_equal(getattr(a, part), getattr(b, part)) for part in parts)


def _fit(plugin: Plugin, X: np.ndarray, **arguments: Any) -> Estimate:
    if not isinstance(plugin, foreign.ForeignPlugin):
        return catalogue.run_baseline(plugin, X, **arguments)
    with tempfile.TemporaryDirectory(prefix="score-") as scratch:
        return foreign.run(
            plugin.python, plugin.path, X, scratch=Path(scratch), **arguments
        ).estimate


def _generator(plugin: Plugin, options: Mapping[str, Any]) -> str:
    small = {key: size for key, size in (("d", _D), ("n", _N)) if key in plugin.options()}
    options = small | dict(options)
    _check_options(plugin, options)
    plugin.prepare(options)
    seed = (plugin.seeds(options) or [0])[0]
    first, again = (catalogue.run_generator(plugin, seed=seed, options=options) for _ in "12")
    if not (
        first.samples.equals(again.samples) and _are_same(first, again, ("adjacency", "confounded"))
    ):
        raise InputError(f"{plugin.name} gave different data for one seed; draw from `seed` alone")
    n, d = first.samples.shape
    return f"made {n} rows of {d} variables, with {first.adjacency.sum()} true edges"


def _metric(plugin: Plugin, options: Mapping[str, Any]) -> str:
    if options:
        raise InputError("a metric takes no options")
    truth, order = np.eye(_D, k=1, dtype=np.int8), np.arange(_D)
    pairs = np.eye(_D, k=2, dtype=np.int8) + np.eye(_D, k=-2, dtype=np.int8)

    def answer(A: np.ndarray, order: np.ndarray, pairs: np.ndarray) -> Estimate:
        return Estimate(A.copy(), order.copy(), scores=1.0 * A, confounded=pairs, settled=A.copy())

    right = answer(truth, order, pairs)
    cases = {
        "the true graph": right,
        "its reverse": answer(truth.T, order[::-1], pairs),
        "no edges": answer(0 * truth, order, 0 * pairs),
    }
    values = [f"{catalogue.run_metric(plugin, truth, e, pairs)} for {k}" for k, e in cases.items()]
    lacking: dict[str, tuple[Estimate, np.ndarray | None]] = {}
    for part in _PARTS:
        absent: dict[str, Any] = {part: None}
        lacking[f"a method leaves estimate.{part} as None"] = replace(right, **absent), pairs
    if plugin.takes_true_pairs:
        lacking["the true pairs are not known, and `confounded` is None"] = right, None
    for case, given in lacking.items():
        try:
            catalogue.run_metric(plugin, truth, *given)
        except Exception as error:
            now = catalogue.describe(error, plugin.path)
            print(f"warning: where {case}, return None; now: {now}", file=sys.stderr)
    return f"gave {', '.join(values)}"
