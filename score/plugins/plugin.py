"""One loaded plug-in: what it says of itself, its options and its optional functions."""

from __future__ import annotations

import inspect
import traceback
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from importlib import import_module
from numbers import Integral
from pathlib import Path
from types import ModuleType
from typing import Any

from score.core.errors import InputError, unknown
from score.plugins.importing import import_file
from score.plugins.kinds import CONTRACTS

REQUIRED = inspect.Parameter.empty


class LoadError(InputError):
    """A plug-in raised while it was imported. ``__cause__`` is what it raised."""


class UnknownOption(InputError):
    """An option was given that the plug-in does not have."""


class MissingOption(InputError):
    """An option with no default was not given."""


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
    def display(self) -> str:
        """The name to show: ``DISPLAY``, or else the file's."""
        shown = getattr(self.module, "DISPLAY", None)
        return shown if isinstance(shown, str) and shown.strip() else self.name

    @property
    def column_options(self) -> list[str]:
        """The options that hold columns' positions, which move with a study's shuffle."""
        named = getattr(self.module, "COLUMN_OPTIONS", ())
        return sorted({"categorical", *map(str, [named] if isinstance(named, str) else named)})

    @property
    def seeds_per_job(self) -> int | None:
        count = getattr(self.module, "SEEDS_PER_JOB", None)
        return count if type(count) is int and count > 0 else None

    @property
    def is_oracle(self) -> bool:
        return self.name.startswith("oracle") and self.accepts("truth")

    @property
    def takes_true_pairs(self) -> bool:
        """Whether it is a metric that asks for the data set's confounded pairs."""
        return self.kind == "metrics" and "confounded" in self.options()

    @property
    def is_open_ended(self) -> bool:
        """Whether it takes options of any name."""
        declared = getattr(self.module, "OPTIONS", self.function)
        return _takes_more(self.function) and _takes_more(declared)

    def parameters(self) -> dict[str, Any]:
        """The function's named parameters with their defaults, or ``REQUIRED``."""
        return {p.name: p.default for p in _named(self.function)}

    def accepts(self, parameter: str) -> bool:
        """Whether the function names ``parameter``; ``**options`` does not count."""
        return parameter in self.parameters()

    def options(self) -> dict[str, Any]:
        """The named options with their defaults, or ``REQUIRED``."""
        own = dict(list(self.parameters().items())[CONTRACTS[self.kind].positional :])
        if hasattr(self.module, "OPTIONS") and _takes_more(self.function):
            for parameter in _named(self.module.OPTIONS):
                own.setdefault(parameter.name, parameter.default)
        # Supplied, but still an option: a method may use the word for one of its own.
        if self.kind == "baselines" and own.get("categorical") is REQUIRED:
            own["categorical"] = []
        return {key: default for key, default in own.items() if key not in self._supplied()}

    def check_option_name(self, key: str, also: Iterable[str] = ()) -> None:
        """``also`` holds other words that the user may have meant, such as a study's own keys."""
        if key in self._supplied():
            raise InputError(f"{key!r} is passed to {self.name} by score, and is not an option")
        if key not in self.options() and not self.is_open_ended:
            raise UnknownOption(f"{self.name}: {unknown('option', key, [*self.options(), *also])}")

    def check_options(self, options: Mapping[str, Any]) -> None:
        """Refuse unknown and missing options, then whatever the file's ``check`` refuses."""
        for key in options:
            self.check_option_name(key)
        for key, default in self.options().items():
            if default is REQUIRED and key not in options:
                raise MissingOption(f"{self.name} needs the option {key!r}")
        self._check_values(options)

    def inputs(self, options: Mapping[str, Any]) -> list[Path]:
        """The files or folders that the plug-in says it reads."""
        declare = self.hook("inputs")
        with self._blamed(f"{self.name} cannot list its inputs"):
            return [Path(path) for path in declare(**options)] if declare else []

    def prepare(self, options: Mapping[str, Any]) -> None:
        """Let a generator fetch its files, before any job."""
        with self._blamed(f"{self.name} cannot prepare its data"):
            self._call_by_keyword("prepare", options)

    def seeds(self, options: Mapping[str, Any]) -> list[int] | None:
        """The data sets that a generator has, or None if any seed will do."""
        with self._blamed(f"{self.name} cannot list its seeds"):
            answer = self._call_by_keyword("seeds", options)
            if answer is None:
                return None
            seeds = list(answer)
        whole = all(isinstance(seed, Integral) and 0 <= int(seed) < 2**32 for seed in seeds)
        if not (seeds and whole and len(set(seeds)) == len(seeds)):
            raise InputError(
                f"{self.name}'s seeds() must give distinct whole numbers from 0, not {seeds!r:.60}"
            )
        return [int(seed) for seed in seeds]

    def preload(self) -> None:
        """Import the modules in ``PRELOAD``, so that a fit's time leaves them out."""
        for name in getattr(self.module, "PRELOAD", ()):
            with suppress(ImportError):  # the fit says what to install
                import_module(name)

    def hook(self, name: str) -> Callable[..., Any] | None:
        """An optional function. One that takes positional data only shares the name by chance."""
        function = getattr(self.module, name, None)
        if not inspect.isfunction(function):
            return None
        required = {p.name for p in _named(function) if p.default is p.empty}
        return function if required <= set(self.options()) else None

    def _check_values(self, options: Mapping[str, Any]) -> None:
        if check := self.hook("check"):
            with self._blamed(f"{self.name} refuses {dict(options)}"):
                check(**options)

    def _call_by_keyword(self, name: str, options: Mapping[str, Any]) -> Any:
        """Call a hook with the options that it takes. A positional parameter marks a helper."""
        function = self.hook(name)
        if function is None or any(p.kind is not p.KEYWORD_ONLY for p in _named(function)):
            return None
        named = {p.name for p in _named(function)}
        return function(**{k: v for k, v in options.items() if k in named or _takes_more(function)})

    @contextmanager
    def _blamed(self, what: str) -> Iterator[None]:
        try:
            yield
        except InputError:
            raise
        except (Exception, SystemExit) as error:
            raise InputError(f"{what}: {describe(error, self.path)}") from error

    def _supplied(self) -> tuple[str, ...]:
        return CONTRACTS[self.kind].keywords + (("truth",) if self.is_oracle else ())


def load(kind: str, path: Path) -> Plugin:
    """Import ``path`` as a plug-in of ``kind``, and check its function's signature."""
    contract, path = CONTRACTS[kind], path.absolute()
    if path.suffix != ".py":
        raise InputError(f"{path} is not a Python file")
    try:
        plugin = Plugin(kind, path.stem, path, import_file(path, path.read_bytes()))
    except (Exception, SystemExit) as error:
        raise LoadError(f"{path} cannot be imported: {describe(error, path)}") from error
    if not callable(getattr(plugin.module, contract.function, None)):
        raise InputError(
            f"{path} must define `{contract}` (a helper file's name should start with _)"
        )
    signature = inspect.signature(plugin.function)
    if kind == "baselines" and plugin.accepts("truth") and not plugin.is_oracle:
        raise InputError(f"{path}: only a control whose name starts with oracle is given `truth`")
    try:
        given = {"seed": 0} if contract.keywords else {}
        given.update({"confounded": 0} if plugin.takes_true_pairs else {})
        bind = signature.bind_partial if contract.keywords else signature.bind
        bind(*[None] * contract.positional, **given)
    except TypeError:
        raise InputError(
            f"{path} defines `{contract.function}{signature}`, where `{contract}` is expected"
        ) from None
    return plugin


def describe(error: BaseException, path: Path) -> str:
    """An exception in one line, with the last line of ``path`` that it passed through."""
    if isinstance(error, InputError):
        return str(error)
    frames = [f for f in traceback.extract_tb(error.__traceback__) if f.filename == str(path)]
    where = f" ({path.name}, line {frames[-1].lineno})" if frames else ""
    return f"{type(error).__name__}: {error}{where}"


def _named(function: Callable[..., Any]) -> list[inspect.Parameter]:
    parameters = inspect.signature(function).parameters.values()
    return [p for p in parameters if p.kind not in (p.VAR_KEYWORD, p.VAR_POSITIONAL)]


def _takes_more(function: Callable[..., Any]) -> bool:
    return any(p.kind is p.VAR_KEYWORD for p in inspect.signature(function).parameters.values())
