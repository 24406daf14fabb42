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
from score.study import grids, values
from score.study.model import Method, Override, Resources, Scenario
from score.study.places import Place

KEYS = ("name", "label", "only", "timeout")
COMMAND_KEYS = ("command", "inputs", "description", "citation")
#: Methods had options of these names before studies had these keys: see ``_is_option``.
SHARED_KEYS = {
    **{"display": str, "grid": dict, "select": dict, "python": str},
    **{"threads": int, "memory": str, "gpus": int, "seeds_per_job": int, "overrides": list},
}


def read(
    entry: Any, timeout: float | None, scenarios: list[Scenario], place: Place
) -> list[Method]:
    """One entry's methods: several where it has a grid."""
    entry = values.mapping(entry, "name", place)
    key = "label" if "name" not in entry and {"command", "label"} <= set(entry) else "name"
    name = values.text(values.require(key, entry, place), place / key)
    plugin = None if "command" in entry else _plugin(name, entry, place)
    reserved = KEYS if plugin else KEYS + COMMAND_KEYS
    own = {k: v for k, v in entry.items() if k in SHARED_KEYS and not _is_option(k, entry, plugin)}
    if "python" in own and not plugin:
        raise (place / "python").error("a command names its own interpreter; remove `python`")

    def given(key: str, within: Mapping[str, Any]) -> str | None:
        return values.text(within[key], place / key) if key in within else None

    label = given("label", entry) or name
    declared = plugin.display if plugin and label == name != plugin.display else None
    common = Method(
        label=label,
        name=name,
        options={k: v for k, v in entry.items() if k not in reserved and k not in own},
        only=_only(entry.get("only", {}), scenarios, place / "only"),
        timeout=values.timeout(entry.get("timeout", timeout), place / "timeout"),
        inputs=[],
        description=plugin.description if plugin else given("description", entry) or "",
        citation=plugin.citation if plugin else given("citation", entry) or "",
        plugin=plugin,
        display=given("display", own) or declared,
        python=given("python", own),
        resources=_resources(entry, own, place),
        overrides=_overrides(own, scenarios, place),
        seeds_per_job=plugin.seeds_per_job if plugin else None,
    )
    if "seeds_per_job" in own:
        count = values.count(own["seeds_per_job"], 1, place / "seeds_per_job")
        common = replace(common, seeds_per_job=count)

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
        values.refuse_misspelling("command", entry, place)
    with (place / "name" if len(entry) > 1 else place).blamed():
        path = catalogue.locate("baselines", name)
        if not isinstance(entry.get("python"), str) or _reads("python", path):
            return catalogue.load("baselines", path)
    with (place / "python").blamed():
        return foreign.load(path, entry["python"])


def _is_option(key: str, entry: Mapping[str, Any], plugin: Plugin | None) -> bool:
    """Whether a key that studies share with methods is, in this entry, the method's own."""
    if plugin is None:
        return f"{{{key}}}" in str(entry["command"])
    if key in plugin.options():
        return True
    # It takes any option. Where the value cannot be meant for us, any use of them will do.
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


def _resources(entry: Mapping[str, Any], own: Mapping[str, Any], place: Place) -> Resources:
    needs = {}
    for key, least in (("threads", 1), ("gpus", 0)):
        # A method whose own option asks for threads or GPUs needs them reserved as well.
        if key in own or (type(entry.get(key)) is int and least <= entry[key] <= 4096):
            needs[key] = values.count(entry[key], least, place / key)
    if "memory" in own:
        needs["memory_mb"] = values.megabytes(own["memory"], place / "memory")
    return Resources(**needs)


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
    for path in values.listed(entry["inputs"], place / "inputs") if "inputs" in entry else []:
        inputs.append(Path(values.text(path, place / "inputs")))
        if not inputs[-1].exists():
            raise (place / "inputs").error(f"there is no file {path}")
    return replace(method, command=template, inputs=inputs)


def _overrides(own: Mapping[str, Any], scenarios: list[Scenario], place: Place) -> list[Override]:
    found = []
    for entry, at in values.entries(own, "overrides", place) if "overrides" in own else ():
        if not isinstance(entry, dict) or len(entry) < 2:
            raise values.expected("a mapping such as {only: {d: 10}, cutoff: 0.01}", entry, at)
        only = _only(values.require("only", entry, at), scenarios, at / "only")
        options = {key: value for key, value in entry.items() if key != "only"}
        for key in options:
            if isinstance(own.get("grid"), dict) and key in own["grid"]:
                raise (at / key).error(f"{key} is also in the grid")
        found.append(Override(only, options))
    return found


def _only(value: Any, scenarios: list[Scenario], place: Place) -> dict[str, list[Any]]:
    if not isinstance(value, dict):
        raise values.expected("a mapping such as {d: [10, 20]}", value, place)
    data = [scenario.values for scenario in scenarios] if value else [{}]
    keys = list({key: None for options in data for key in options})
    only = {}
    for key, wanted in value.items():
        if key not in keys:
            raise (place / key).error(unknown("data option", key, keys))
        only[key] = values.listed(wanted, place / key)
        present = [options.get(key) for options in data]
        for one in only[key]:
            if one not in present:
                valid = dict.fromkeys(str(v) for v in present if v is not None)
                raise (place / key).error(f"no data has it: {unknown(key, one, valid)}")
    if not any(all(options.get(key) in only[key] for key in only) for options in data):
        raise place.error("no data matches all of these, so the method would never run")
    return only
