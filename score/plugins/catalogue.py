"""Find, load and call plug-ins: one file with one function, named by its file."""

from __future__ import annotations

import inspect
import sys
import traceback
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from importlib.machinery import ModuleSpec, PathFinder
from importlib.util import module_from_spec, spec_from_file_location
from pathlib import Path
from types import ModuleType
from typing import TYPE_CHECKING, Any

from score.core.contracts import Dataset, Estimate
from score.core.errors import InputError, unknown

if TYPE_CHECKING:
    import numpy as np

    from score.core.prior import Prior


@dataclass(frozen=True)
class Contract:
    """The function of one kind of plug-in, and the arguments that its caller supplies."""

    function: str
    signature: str
    positional: int
    keywords: tuple[str, ...]


CONTRACTS = {
    "baselines": Contract("fit", "(X, *, seed, **options)", 1, ("seed", "prior", "n_jobs")),
    "generators": Contract("generate", "(*, seed, **options)", 0, ("seed",)),
    "metrics": Contract("measure", "(truth, estimate)", 2, ()),
}


class LoadError(InputError):
    """A plug-in raised while it was imported. ``__cause__`` is what it raised."""


@dataclass(frozen=True)
class Plugin:
    kind: str
    name: str
    path: Path
    module: ModuleType

    @property
    def function(self) -> Callable[..., Any]:
        return getattr(self.module, CONTRACTS[self.kind].function)

    @property
    def description(self) -> str:
        """The first paragraph of the file's docstring, or else of the function's."""
        text = inspect.cleandoc(self.module.__doc__ or self.function.__doc__ or "")
        return " ".join(text.split("\n\n")[0].split())

    @property
    def citation(self) -> str:
        return str(getattr(self.module, "CITATION", ""))

    @property
    def is_oracle(self) -> bool:
        return self.name.startswith("oracle") and self.accepts("truth")

    def accepts(self, parameter: str) -> bool:
        """Whether the function names ``parameter``; ``**options`` does not count."""
        return any(p.name == parameter for p in _named(self.function))

    def options(self) -> dict[str, Any]:
        """The named options with their defaults: ``inspect.Parameter.empty`` if required."""
        own = _named(self.function)[CONTRACTS[self.kind].positional :]
        if hasattr(self.module, "OPTIONS") and _takes_more(self.function):
            taken = {p.name for p in own}
            own += [p for p in _named(self.module.OPTIONS) if p.name not in taken]
        return {p.name: p.default for p in own if p.name not in self._supplied()}

    def check_option_name(self, key: str) -> None:
        known = self.options()
        open_ended = _takes_more(self.function) and _takes_more(
            getattr(self.module, "OPTIONS", self.function)
        )
        if key in self._supplied():
            raise InputError(f"{key!r} is passed to {self.name} by score, and is not an option")
        if key not in known and not open_ended:
            raise InputError(f"{self.name}: {unknown('option', key, known)}")

    def check_options(self, options: Mapping[str, Any]) -> None:
        """Refuse unknown and missing options, then whatever the file's ``check`` refuses."""
        for key in options:
            self.check_option_name(key)
        for key, default in self.options().items():
            if default is inspect.Parameter.empty and key not in options:
                raise InputError(f"{self.name} needs the option {key!r}")
        check = self.hook("check")
        if check is not None:
            try:
                check(**options)
            except InputError:
                raise
            except Exception as error:
                cause = describe(error, self.path)
                raise InputError(f"{self.name} refuses {dict(options)}: {cause}") from error

    def inputs(self, options: Mapping[str, Any]) -> list[Path]:
        """The files or folders that the plug-in says it reads."""
        declare = self.hook("inputs")
        return [Path(path) for path in declare(**options)] if declare else []

    def hook(self, name: str) -> Callable[..., Any] | None:
        """An optional function. One that takes positional data only shares the name by chance."""
        function = getattr(self.module, name, None)
        if not inspect.isfunction(function):
            return None
        required = {p.name for p in _named(function) if p.default is p.empty}
        return function if required <= set(self.options()) else None

    def _supplied(self) -> tuple[str, ...]:
        return CONTRACTS[self.kind].keywords + (("truth",) if self.is_oracle else ())


def shipped(folder: str) -> Path:
    """A file or folder that ships with the package: at the top of a checkout, or in the wheel."""
    package = Path(__file__).resolve().parents[1]
    bundled = package / "_shipped"
    return (bundled if bundled.is_dir() else package.parent) / folder


def files(kind: str) -> dict[str, Path]:
    """Plug-in files by name. One in the working directory replaces a shipped namesake."""
    found = {}
    for folder in (shipped(kind), Path.cwd() / kind):
        for path in sorted(folder.glob("*.py")):
            if not path.name.startswith(("_", ".")):
                found[path.stem] = path
    return found


def names(kind: str) -> list[str]:
    return sorted(files(kind))


def find(kind: str, name: str) -> Plugin:
    found = files(kind)
    if name not in found:
        noun = "method" if kind == "baselines" else kind.removesuffix("s")
        raise InputError(unknown(noun, name, sorted(found)))
    return load(kind, found[name])


def load(kind: str, path: Path) -> Plugin:
    """Import ``path`` as a plug-in of ``kind``, and check its function's signature."""
    contract = CONTRACTS[kind]
    path = path.absolute()
    plugin = Plugin(kind, path.stem, path, _import(path, path.read_bytes()))
    expected = f"def {contract.function}{contract.signature}"
    if not callable(getattr(plugin.module, contract.function, None)):
        raise InputError(
            f"{path} must define `{expected}` (a helper file's name should start with _)"
        )
    signature = inspect.signature(plugin.function)
    if kind == "baselines" and plugin.accepts("truth") and not plugin.is_oracle:
        raise InputError(f"{path}: only a control whose name starts with oracle is given `truth`")
    try:
        seed = {"seed": 0} if contract.keywords else {}
        bind = signature.bind_partial if contract.keywords else signature.bind
        bind(*[None] * contract.positional, **seed)
    except TypeError:
        raise InputError(
            f"{path} defines `{contract.function}{signature}`, where `{expected}` is expected"
        ) from None
    return plugin


def describe(error: BaseException, path: Path) -> str:
    """An exception in one line, with the last line of ``path`` that it passed through."""
    if isinstance(error, InputError):
        return str(error)
    frames = [f for f in traceback.extract_tb(error.__traceback__) if f.filename == str(path)]
    where = f" ({path.name}, line {frames[-1].lineno})" if frames else ""
    return f"{type(error).__name__}: {error}{where}"


def run_baseline(
    plugin: Plugin,
    X: np.ndarray,
    *,
    seed: int,
    options: Mapping[str, Any],
    prior: Prior | None = None,
    truth: np.ndarray | None = None,
    n_jobs: int | None = None,
) -> Estimate:
    """Call a method on its own copy of ``X``, and validate its answer."""
    import numpy as np

    extra: dict[str, Any] = {}
    if prior is not None:
        if not plugin.accepts("prior"):
            raise InputError(f"the method {plugin.name!r} cannot honour prior knowledge")
        extra["prior"] = prior
    if n_jobs is not None and plugin.accepts("n_jobs"):
        extra["n_jobs"] = n_jobs
    if plugin.is_oracle:
        if truth is None:
            raise InputError(f"{plugin.name!r} is a control that needs the true graph")
        extra["truth"] = np.array(truth)
    for parameter in _named(plugin.function):
        if parameter.name in ("prior", "n_jobs") and parameter.default is parameter.empty:
            extra.setdefault(parameter.name, None if parameter.name == "prior" else 1)
    samples = np.array(X, dtype=np.float64, order="C")
    d = samples.shape[1]
    return check_estimate(plugin.function(samples, seed=seed, **options, **extra), d, plugin.name)


def check_estimate(answer: object, d: int, method: str) -> Estimate:
    """A method's answer as a valid Estimate over ``d`` variables."""
    import numpy as np

    from score.core.graphs import check_adjacency, check_order

    estimate = answer if isinstance(answer, Estimate) else Estimate(answer)  # type: ignore[arg-type]
    graph: Any = estimate.adjacency
    order, p_values = estimate.order, estimate.p_values
    if graph is None and order is None:
        raise InputError(
            f"{method} returned neither a graph nor an order: return an adjacency matrix, "
            "or score.Estimate(adjacency=..., order=...)"
        )
    if graph is not None:
        what = f"the graph that {method} returned"
        if hasattr(graph, "columns") and list(graph.columns) != list(graph.index):
            raise InputError(f"{what} labels its rows and its columns differently")
        if hasattr(graph, "columns") and set(graph.columns) == set(range(d)):
            graph = graph.sort_index(axis=0).sort_index(axis=1)
        graph = check_adjacency(graph.toarray() if hasattr(graph, "toarray") else graph, d, what)
    if order is not None:
        order = check_order(order, d, f"the order that {method} returned")

    def matrix(values: Any, what: str) -> np.ndarray | None:
        if values is None:
            return None
        try:
            values = np.asarray(values, dtype=float)
        except (TypeError, ValueError):
            values = np.empty(0)
        if values.shape != (d, d):
            raise InputError(f"the {what} that {method} returned must be a {d} x {d} matrix")
        return values

    scores = matrix(estimate.scores, "edge scores")
    return Estimate(graph, order, matrix(p_values, "p-values"), str(estimate.note), scores)


def run_generator(plugin: Plugin, *, seed: int, options: Mapping[str, Any]) -> Dataset:
    """Call a generator, and validate its data: finite numbers, distinct names and a DAG."""
    import numpy as np
    import pandas as pd

    from score.core.graphs import check_adjacency, is_dag

    data = plugin.function(seed=seed, **options)
    if not isinstance(data, Dataset):
        raise InputError(
            f"{plugin.name} returned {type(data).__name__}, "
            "where score.Dataset(samples, adjacency) is expected"
        )
    what = f"the samples that {plugin.name} returned"
    try:
        X = np.asarray(data.samples, dtype=float)
    except (TypeError, ValueError):
        raise InputError(f"{what} are not all numbers") from None
    if X.ndim != 2 or min(X.shape) < 2:
        raise InputError(f"{what} need two rows and two columns or more, but have shape {X.shape}")
    if not np.isfinite(X).all():
        raise InputError(f"{what} hold NaN or inf")
    d = X.shape[1]
    columns = list(getattr(data.samples, "columns", [f"x{i}" for i in range(d)]))
    if len(set(map(str, columns))) < d:
        raise InputError(f"{what} repeat a column name")
    what = f"the true graph that {plugin.name} returned"
    graph: Any = data.adjacency
    if isinstance(graph, pd.DataFrame) and set(graph.index) == set(graph.columns) == set(columns):
        graph = graph.loc[columns, columns]
    graph = check_adjacency(graph, d, what)
    if not is_dag(graph):
        raise InputError(f"{what} has a cycle")
    return Dataset(pd.DataFrame(X, columns=list(map(str, columns))), graph)


def run_metric(plugin: Plugin, truth: np.ndarray, estimate: Estimate) -> float | int | None:
    """Call a metric on its own copy of the graphs. NaN counts as None: it does not apply."""
    import copy
    import math
    import numbers

    import numpy as np

    value = plugin.function(truth.copy(), copy.deepcopy(estimate))
    if isinstance(value, np.generic | np.ndarray) and value.ndim == 0:
        value = value.item()
    if value is None or (isinstance(value, float) and math.isnan(value)):
        return None
    if not isinstance(value, numbers.Real) or math.isinf(value):
        raise InputError(
            f"{plugin.name} returned {value!r:.60}, where a finite number or None is expected"
        )
    return int(value) if isinstance(value, numbers.Integral) else float(value)


def find_module(name: str, importer: Path) -> ModuleSpec | None:
    """What a top-level ``import name`` would load for the plug-in at ``importer``."""
    for finder in sys.meta_path:
        if not isinstance(finder, _Helpers) and (spec := finder.find_spec(name, None)):
            return spec
    return _find_helper(name, _helper_folders(importer))


def _helper_folders(path: Path) -> list[Path]:
    """Where the plug-in at ``path`` finds the user's own modules, after installed packages."""
    return [path.parent, path.parent.parent if path.parent.name in CONTRACTS else Path.cwd()]


def _find_helper(name: str, folders: Sequence[Path]) -> ModuleSpec | None:
    """The user's top-level module ``name``. A plug-in named after a package never stands in."""
    for folder in folders:
        spec = PathFinder.find_spec(name, [str(folder)])
        if spec is None:
            continue
        contract, file = CONTRACTS.get(folder.name), folder / f"{name}.py"
        public = not name.startswith("_") and spec.origin == str(file)
        source = "\n" + file.read_text(errors="replace") if public else ""
        if not (contract and f"\ndef {contract.function}(" in source):
            return spec
    return None


class _Helpers:
    """The last import finder. Off ``sys.path``, a plug-in folder can shadow no package."""

    def __init__(self, path: Path) -> None:
        self.folders = _helper_folders(path)

    def find_spec(
        self, name: str, path: Sequence[str] | None = None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        return None if path is not None else _find_helper(name, self.folders)


@cache
def _import(path: Path, source: bytes) -> ModuleType:
    name = f"_score_{path.parent.name}_{path.stem}".replace(".", "_")
    spec = spec_from_file_location(name, path)
    if spec is None:
        raise InputError(f"{path} is not a Python file")
    module = sys.modules[name] = module_from_spec(spec)
    earlier = [i for i, finder in enumerate(sys.meta_path) if isinstance(finder, _Helpers)]
    sys.meta_path.insert(earlier[0] if earlier else len(sys.meta_path), _Helpers(path))
    for helper in path.parent.glob("*.py"):
        # Two plug-in folders may each hold a helper of the same name.
        loaded = Path(getattr(sys.modules.get(helper.stem), "__file__", None) or helper)
        if loaded != helper and loaded.parent.name in CONTRACTS:
            del sys.modules[helper.stem]
    try:
        # From source: cached bytecode can miss an edit made within the same second.
        exec(compile(source, str(path), "exec", dont_inherit=True), module.__dict__)
    except (Exception, SystemExit) as error:
        del sys.modules[name]
        raise LoadError(f"{path} cannot be imported: {describe(error, path)}") from error
    return module


def _named(function: Callable[..., Any]) -> list[inspect.Parameter]:
    parameters = inspect.signature(function).parameters.values()
    return [p for p in parameters if p.kind not in (p.VAR_KEYWORD, p.VAR_POSITIONAL)]


def _takes_more(function: Callable[..., Any]) -> bool:
    return any(p.kind is p.VAR_KEYWORD for p in inspect.signature(function).parameters.values())
