"""The ``methods`` of a study: plug-ins and commands, with their options and their needs."""

import ast
import re
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from score.core.errors import unknown
from score.plugins import catalogue, command, foreign
from score.plugins.catalogue import Plugin
from score.study import grids, schema, values
from score.study.model import Method, Override, Resources, Scenario
from score.study.places import Place

KEYS = ("name", "label", "only", "timeout")
COMMAND_KEYS = ("command", "inputs", "description", "citation")
#: A method's own option may have one of these names, and then comes first: see ``_is_option``.
SHARED_KEYS = {
    **{"display": str, "grid": dict, "select": dict, "python": str},
    **{"threads": int, "memory": str, "gpus": int, "seeds_per_job": int, "overrides": list},
}


def read(
    entry: Any, timeout: float | None, scenarios: list[Scenario], place: Place
) -> list[Method]:
    """One entry's methods: several where it has a grid."""
    entry = values.mapping(entry, "name", place)
    name = entry.get("name") or entry["label"]
    plugin = None if "command" in entry else _plugin(name, entry, place)
    reserved = KEYS if plugin else KEYS + COMMAND_KEYS
    own = {k: v for k, v in entry.items() if k in SHARED_KEYS and not _is_option(k, entry, plugin)}
    if "python" in own and not plugin:
        raise (place / "python").error("a command names its own interpreter; remove `python`")
    schema.check(own, place, "settings")
    label = entry.get("label", name)
    options = {k: v for k, v in entry.items() if k not in reserved and k not in own}
    declared = _display(plugin, options, own) if plugin and label == name else None
    common = Method(
        label=label,
        name=name,
        options=options,
        only=values.only(entry.get("only", {}), scenarios, place / "only"),
        timeout=entry.get("timeout", timeout),
        inputs=[],
        description=plugin.description if plugin else entry.get("description", ""),
        citation=plugin.citation if plugin else entry.get("citation", ""),
        plugin=plugin,
        display=own.get("display", declared),
        python=own.get("python"),
        resources=_resources(entry, own),
        overrides=_overrides(own, scenarios, place),
        seeds_per_job=own.get("seeds_per_job", plugin and plugin.seeds_per_job),
    )

    def checked(method: Method) -> Method:
        """The method with the inputs of all its scenarios."""
        forms = (method.on(scenario) for scenario in scenarios if method.runs_on(scenario))
        distinct = {repr(form.options): form for form in forms} if method.overrides else {}
        done = [checked_form(form) for form in distinct.values() or [method]]
        inputs = list(dict.fromkeys(path for form in done for path in form.inputs))
        return replace(method, command=done[0].command, inputs=inputs)

    def checked_form(method: Method) -> Method:
        places = {key: place / "grid" / key for key in method.options}
        for i, override in enumerate(common.overrides):
            places |= {key: place / "overrides" / i / key for key in override.options}
        places |= {key: place / key for key in common.options}
        if plugin:
            return _checked_plugin(
                method, plugin, places, place / "grid" if "grid" in own else place
            )
        return _checked_command(method, entry, places, place)

    return grids.multiplied(common, own, checked, scenarios, place)


def _plugin(name: str, entry: Mapping[str, Any], place: Place) -> Plugin:
    if name not in catalogue.names("baselines"):
        schema.refuse_misspelling("command", entry, place)
    with (place / "name" if len(entry) > 1 else place).blamed():
        path = catalogue.locate("baselines", name)
        if not isinstance(entry.get("python"), str) or _reads("python", path):
            return catalogue.load("baselines", path)
    with (place / "python").blamed():
        return foreign.load(path, entry["python"])


def _display(plugin: Plugin, options: Mapping[str, Any], own: Mapping[str, Any]) -> str | None:
    """The plug-in's name, with what its ``DISPLAY_BY`` says of options that keep one value."""
    varied = {*own.get("grid", ()), *(key for each in own.get("overrides", ()) for key in each)}
    given = plugin.options() | dict(options)
    words = [
        word
        for key, forms in getattr(plugin.module, "DISPLAY_BY", {}).items()
        for value, word in forms.items()
        if key not in varied and given.get(key) == value
    ]
    shown = f"{plugin.display} ({', '.join(words)})" if words else plugin.display
    return None if shown == plugin.name else shown


def _is_option(key: str, entry: Mapping[str, Any], plugin: Plugin | None) -> bool:
    """Whether a key that studies share with methods is, in this entry, the method's own."""
    if plugin is None:
        return f"{{{key}}}" in str(entry["command"])
    if key in plugin.options():
        return True
    # For a `fit` that takes any option, a value of the wrong type for our key must be its own.
    meant = type(entry[key]) is SHARED_KEYS[key]
    return plugin.is_open_ended and _reads(key if meant else None, plugin.path)


def _reads(key: str | None, path: Path) -> bool:
    """Whether the file's ``fit`` names the option, or looks it up. It is not run to find out."""
    try:
        nodes = ast.parse(path.read_bytes()).body
    except (SyntaxError, ValueError):
        return False
    for fit in (node for node in nodes if isinstance(node, ast.FunctionDef) and node.name == "fit"):
        if key in [argument.arg for argument in fit.args.args + fit.args.kwonlyargs]:
            return True
        if fit.args.kwarg:
            lookup = rf"(\[|\.get\(|\.pop\()'{key}'" if key else ""
            body = ast.unparse(ast.Module(fit.body, []))
            return bool(re.search(rf"\b{fit.args.kwarg.arg}\b{lookup}", body))
    return False


def _resources(entry: Mapping[str, Any], own: Mapping[str, Any]) -> Resources:
    """A method whose own option asks for threads or GPUs needs them reserved as well."""
    counts = {key: n for key in ("threads", "gpus") if type(n := entry.get(key)) is int}
    memory = values.megabytes(own["memory"]) if "memory" in own else None
    return Resources(**{key: n for key, n in counts.items() if 0 < n <= 4096}, memory_mb=memory)


def _checked_plugin(
    method: Method, plugin: Plugin, places: dict[str, Place], place: Place
) -> Method:
    for key in method.options:
        with places[key].blamed():
            plugin.check_option_name(key, also=[*KEYS, *SHARED_KEYS])
    with place.blamed():
        plugin.check_options(method.options)
        inputs = values.existing(plugin.inputs(method.options))
    return replace(method, inputs=inputs)


def _checked_command(
    method: Method, entry: Mapping[str, Any], places: dict[str, Place], place: Place
) -> Method:
    with (place / "command").blamed():
        template = command.parse(entry["command"], method.options)
        inputs = command.scripts(template, method.options)
    placeholders = command.placeholders(template)
    for key in method.options:
        if key not in placeholders:
            valid = (*KEYS, *COMMAND_KEYS, *SHARED_KEYS, *placeholders)
            raise places[key].error(f"{unknown('key', key, valid)}; the command has no {{{key}}}")
    with (place / "inputs").blamed():
        inputs += values.existing([*map(Path, values.listed(entry.get("inputs", [])))])
    return replace(method, command=template, inputs=inputs)


def _overrides(own: Mapping[str, Any], scenarios: list[Scenario], place: Place) -> list[Override]:
    found = []
    for entry, at in values.entries(own, "overrides", place):
        only = values.only(entry["only"], scenarios, at / "only")
        options = {key: value for key, value in entry.items() if key != "only"}
        for key in options:
            if key in own.get("grid", ()):
                raise (at / key).error(f"{key} is also in the grid")
        found.append(Override(only, options))
    return found
