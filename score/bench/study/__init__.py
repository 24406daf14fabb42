"""Read a study file, and refuse any mistake in it before a job starts."""

import itertools
import json
import math
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import yaml

from score.bench.results import RESERVED, option_text
from score.core.errors import InputError, unknown
from score.plugins import catalogue, command
from score.plugins.catalogue import Plugin
from score.reading import read_yaml

KEYS = ("title", "seeds", "timeout", "data", "methods", "metrics")
METHOD_KEYS = ("name", "label", "only", "timeout")
COMMAND_KEYS = ("command", "inputs", "description", "citation")
_FIRST_METRICS = ("shd", "sid", "d_top", "precision", "recall", "f1")
_MAX_DATA_SETS = 100_000


@dataclass(frozen=True)
class Scenario:
    """A generator with one value for each option. Each seed makes a data set of it."""

    generator: Plugin
    options: dict[str, Any]
    seeds: list[int]
    inputs: list[Path]

    def value(self, key: str) -> Any:
        if key == "generator":
            return self.generator.name
        return self.options.get(key, self.generator.options().get(key))


@dataclass(frozen=True)
class Method:
    """A plug-in or a command, with its options, under the label that tables show."""

    label: str
    name: str
    options: dict[str, Any]
    only: dict[str, list[Any]]
    timeout: float | None
    inputs: list[Path]
    description: str
    citation: str
    plugin: Plugin | None = None
    command: list[str] | None = None

    def runs_on(self, scenario: Scenario) -> bool:
        return all(scenario.value(key) in values for key, values in self.only.items())


@dataclass(frozen=True)
class Study:
    name: str
    title: str
    scenarios: list[Scenario]
    methods: list[Method]
    metrics: list[Plugin]


def named_studies() -> dict[str, Path]:
    folders = (catalogue.shipped("studies"), Path("studies"))
    return {path.stem: path for folder in folders for path in sorted(folder.glob("*.y*ml"))}


def locate(study: str) -> Path:
    """The file of ``study``: a path, or a name in ./studies or among the shipped studies."""
    if Path(study).is_file():
        return Path(study)
    named = named_studies()
    if study in named:
        return named[study]
    if Path(study).suffix or len(Path(study).parts) > 1:
        raise InputError(f"there is no study file {study}")
    raise InputError(unknown("study", study, named))


def load(path: Path) -> Study:
    top = _Place(path, ())
    content = read_yaml(path)
    with top.blamed():
        if not isinstance(content, dict):
            raise InputError("a study is a mapping with the keys `seeds`, `data` and `methods`")
    for key in content:
        if key not in KEYS:
            raise (top / key).error(unknown("key", key, KEYS))
    title = _text(content["title"], top / "title") if "title" in content else ""
    seeds = _seeds(content["seeds"], top / "seeds") if "seeds" in content else None
    timeout = _timeout(content.get("timeout"), top / "timeout")
    metrics = _metrics(content, top)

    scenarios: list[Scenario] = []
    seen: set[tuple[Any, ...]] = set()
    for entry, place in _entries(content, "data", top):
        for scenario in _scenarios(entry, seeds, [metric.name for metric in metrics], place):
            cells = {(k, option_text(v)) for k, v in scenario.options.items() if v is not None}
            rows = {(scenario.generator.name, frozenset(cells), seed) for seed in scenario.seeds}
            if rows & seen:
                raise place.error(f"{scenario.generator.name} {scenario.options} is listed twice")
            seen |= rows
            scenarios.append(scenario)

    methods: dict[str, Method] = {}
    for entry, place in _entries(content, "methods", top):
        method = _method(entry, timeout, scenarios, place)
        if method.label in methods:
            raise place.error(f"two methods are called {method.label!r}; give each its own `label`")
        methods[method.label] = method
    return Study(path.stem, title, scenarios, list(methods.values()), metrics)


@dataclass(frozen=True)
class _Place:
    """The way to a value in a study file, by keys and list positions."""

    file: Path
    steps: tuple[Any, ...]

    def __truediv__(self, step: Any) -> "_Place":
        return _Place(self.file, (*self.steps, step))

    def error(self, message: str) -> InputError:
        way = "".join(f"[{s}]" if isinstance(s, int) else f".{s}" for s in self.steps)
        line = self._line()
        parts = [str(self.file), f"line {line}" if line else "", way.removeprefix(".")]
        return InputError(f"{', '.join(filter(None, parts))}: {message}")

    @contextmanager
    def blamed(self) -> Iterator[None]:
        try:
            yield
        except InputError as error:
            raise self.error(str(error)) from None

    def _line(self) -> int | None:
        raw = self.file.read_bytes()
        encoding = "utf-16" if raw[:2] in (b"\xff\xfe", b"\xfe\xff") else "utf-8-sig"
        try:
            node = yaml.compose(raw.decode(encoding, errors="replace"), yaml.SafeLoader)
        except yaml.YAMLError:
            return None
        line = None
        for step in self.steps:
            children: dict[Any, tuple[yaml.Node, yaml.Node]] = {}
            if isinstance(node, yaml.MappingNode):
                children = {str(key.value): (key, value) for key, value in node.value}
            elif isinstance(node, yaml.SequenceNode):
                children = {i: (item, item) for i, item in enumerate(node.value)}
            if step not in children:
                break
            start, node = children[step]
            line = start.start_mark.line + 1
        return line


def _entries(content: Mapping[str, Any], key: str, top: _Place) -> Iterator[tuple[Any, _Place]]:
    if key not in content:
        raise top.error(f"the key {key!r} is missing")
    entries = content[key]
    if not entries:
        raise (top / key).error("list at least one entry")
    if not isinstance(entries, list):
        yield entries, top / key
        return
    for i, entry in enumerate(entries):
        yield entry, top / key / i


def _mapping(entry: Any, key: str, place: _Place) -> dict[str, Any]:
    """An entry as a mapping. A bare word stands for ``{key: word}``."""
    if isinstance(entry, str):
        return {key: entry}
    if not isinstance(entry, dict):
        raise place.error(f"expected a name, or a mapping with {key!r}, but found {entry!r}")
    for name, value in entry.items():
        if not isinstance(name, str):
            raise place.error(f"the key {name!r} is not read as text; put it in quotes")
        if not _is_plain(value):
            raise (place / name).error(f"{value!r} is neither a number nor text; put it in quotes")
    return entry


def _is_plain(value: Any) -> bool:
    """Whether ``value`` reaches a job unchanged: it travels as JSON."""
    try:
        return bool(json.loads(json.dumps(value)) == value)
    except (TypeError, ValueError):
        return False


def _missing(key: str, entry: Mapping[str, Any], place: _Place, *others: str) -> InputError:
    for word in entry:
        message = unknown("key", word, [key, *others])
        if "did you mean" in message:
            return (place / word).error(message)
    return place.error(f"the key {key!r} is missing")


def _text(value: Any, place: _Place) -> str:
    if not isinstance(value, str) or not value.strip():
        raise place.error(f"expected text, but found {value!r}; put a number in quotes")
    return value


def _listed(value: Any, place: _Place) -> list[Any]:
    if value == []:
        raise place.error("the list is empty")
    return value if isinstance(value, list) else [value]


def _seeds(value: Any, place: _Place) -> list[int]:
    if type(value) is int and 0 < value <= _MAX_DATA_SETS:
        return list(range(value))
    if not (isinstance(value, list) and value):
        raise place.error(
            f"expected a count from 1 to {_MAX_DATA_SETS}, or a list of seeds, but found {value!r}"
        )
    for i, seed in enumerate(value):
        if type(seed) is not int or not 0 <= seed < 2**32:
            raise (place / i).error(f"a seed is a whole number from 0 to 2^32 - 1, not {seed!r}")
        if seed in value[:i]:
            raise (place / i).error(f"the seed {seed} is listed twice")
    return value


def _timeout(value: Any, place: _Place) -> float | None:
    if value is not None and (type(value) not in (int, float) or not 0 < value < math.inf):
        raise place.error(f"expected a positive number of seconds, but found {value!r}")
    return value


def _metrics(content: Mapping[str, Any], top: _Place) -> list[Plugin]:
    def rank(name: str) -> tuple[int, str]:
        return (*_FIRST_METRICS, name).index(name), name

    if "metrics" in content:
        listed = _entries(content, "metrics", top)
        chosen = {_text(name, place): place for name, place in listed}
        standard = [path.stem for path in catalogue.shipped("metrics").glob("[!_.]*.py")]
        if not set(chosen) & set(standard):
            # Naming one's own metric adds it. Nobody means to lose SHD by that.
            chosen = dict.fromkeys(sorted(standard, key=rank), top) | chosen
    else:
        chosen = dict.fromkeys(sorted(catalogue.names("metrics"), key=rank), top)
    metrics = []
    for name, place in chosen.items():
        with place.blamed():
            metrics.append(catalogue.find("metrics", name))
            if name in RESERVED:
                raise InputError(f"runs.csv already has a column {name!r}; rename the metric")
    return metrics


def _scenarios(
    entry: Any, seeds: list[int] | None, metrics: list[str], place: _Place
) -> Iterator[Scenario]:
    entry = _mapping(entry, "generator", place)
    if "generator" not in entry:
        raise _missing("generator", entry, place)
    name = _text(entry["generator"], place / "generator")
    with (place / "generator").blamed():
        plugin = catalogue.find("generators", name)
    if "seed" in entry:
        raise (place / "seed").error(unknown("key", "seed", ["seeds"]))
    if "seeds" in entry:
        seeds = _seeds(entry["seeds"], place / "seeds")
    given = {key: value for key, value in entry.items() if key not in ("generator", "seeds")}
    for key in given:
        _check_key(plugin, key, ("seeds",), place)
        if key in RESERVED or key in metrics:
            raise (place / key).error(f"runs.csv already has a column {key!r}; rename the option")
    if seeds is None:
        raise place.error("give `seeds`, here or at the top of the study")
    choices = [_listed(value, place / key) for key, value in given.items()]
    if math.prod(map(len, choices)) * len(seeds) > _MAX_DATA_SETS:
        raise place.error(f"the lists multiply out to more than {_MAX_DATA_SETS} data sets")
    for values in itertools.product(*choices):
        options = dict(zip(given, values, strict=True))
        with place.blamed():
            plugin.check_options(options)
            inputs = _inputs(plugin, options)
        yield Scenario(plugin, options, seeds, inputs)


def _method(entry: Any, timeout: float | None, scenarios: list[Scenario], place: _Place) -> Method:
    entry = _mapping(entry, "name", place)
    if "name" not in entry and not ("command" in entry and "label" in entry):
        raise _missing("name", entry, place)
    key = "name" if "name" in entry else "label"
    name = _text(entry[key], place / key)
    label = _text(entry.get("label", name), place / "label")
    only = _only(entry.get("only", {}), scenarios, place / "only")
    timeout = _timeout(entry.get("timeout", timeout), place / "timeout")

    if "command" in entry:
        options = {k: v for k, v in entry.items() if k not in METHOD_KEYS + COMMAND_KEYS}
        with (place / "command").blamed():
            template = command.parse(entry["command"], options)
            inputs = command.scripts(template, options)
        for key in options:
            if key not in command.placeholders(template):
                valid = (*METHOD_KEYS, *COMMAND_KEYS, *command.placeholders(template))
                hint = f"; the command has no {{{key}}}"
                raise (place / key).error(unknown("key", key, valid) + hint)
        for path in _listed(entry["inputs"], place / "inputs") if "inputs" in entry else []:
            inputs.append(Path(_text(path, place / "inputs")))
            if not inputs[-1].exists():
                raise (place / "inputs").error(f"there is no file {path}")
        about = [
            _text(entry[key], place / key) if key in entry else ""
            for key in ("description", "citation")
        ]
        return Method(
            label, name, options, only, timeout, inputs, about[0], about[1], None, template
        )

    if name not in catalogue.names("baselines"):
        for key in entry:
            if "did you mean" in (message := unknown("key", key, ["command"])) and key != "name":
                raise (place / key).error(message)
    with (place / "name" if len(entry) > 1 else place).blamed():
        plugin = catalogue.find("baselines", name)
    options = {key: value for key, value in entry.items() if key not in METHOD_KEYS}
    for key in options:
        _check_key(plugin, key, METHOD_KEYS, place)
    with place.blamed():
        plugin.check_options(options)
        inputs = _inputs(plugin, options)
    return Method(
        label, name, options, only, timeout, inputs, plugin.description, plugin.citation, plugin
    )


def _check_key(plugin: Plugin, key: str, own_keys: tuple[str, ...], place: _Place) -> None:
    try:
        plugin.check_option_name(key)
    except InputError as error:
        message = str(error)
        if "unknown option" in message:
            message = f"{plugin.name}: {unknown('option', key, [*plugin.options(), *own_keys])}"
        raise (place / key).error(message) from None


def _inputs(plugin: Plugin, options: Mapping[str, Any]) -> list[Path]:
    try:
        return plugin.inputs(options)
    except Exception as error:
        raise InputError(catalogue.describe(error, plugin.path)) from None


def _only(value: Any, scenarios: list[Scenario], place: _Place) -> dict[str, list[Any]]:
    if not isinstance(value, dict):
        raise place.error(f"expected a mapping such as {{d: [10, 20]}}, but found {value!r}")
    keys = ["generator", *{k: 0 for s in scenarios for k in (*s.options, *s.generator.options())}]
    only = {}
    for key, values in value.items():
        if key not in keys:
            raise (place / key).error(unknown("data option", key, keys))
        only[key] = _listed(values, place / key)
        present = [scenario.value(key) for scenario in scenarios]
        for wanted in only[key]:
            if wanted not in present:
                valid = dict.fromkeys(str(v) for v in present if v is not None)
                raise (place / key).error(f"no data has it: {unknown(key, wanted, valid)}")
    if not any(all(s.value(key) in only[key] for key in only) for s in scenarios):
        raise place.error("no data matches all of these, so the method would never run")
    return only
