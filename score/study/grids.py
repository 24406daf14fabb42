"""A method's ``grid`` of options, and the ``select`` that picks one combination of them."""

import itertools
import json
import math
from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Any

from score.plugins import catalogue
from score.results.columns import option_text
from score.study import values
from score.study.model import Method, Scenario, Selection
from score.study.places import Place


def multiplied(
    method: Method,
    entry: Mapping[str, Any],
    checked: Callable[[Method], Method],
    scenarios: list[Scenario],
    place: Place,
) -> list[Method]:
    """The rows that ``method`` stands for. ``checked`` refuses options that it does not take."""
    if "grid" not in entry:
        if "select" in entry:
            raise (place / "select").error("there is no `grid` to select from")
        return [checked(method)]
    grid = _grid(entry["grid"], method, place / "grid")
    mine = [scenario for scenario in scenarios if method.runs_on(scenario)]
    rounds = len(mine) if "select" in entry else sum(len(scenario.seeds) for scenario in mine)
    values.check_total(rounds * math.prod(map(len, grid.values())), place / "grid")
    candidates = [
        checked(_candidate(method, dict(zip(grid, chosen, strict=True))))
        for chosen in itertools.product(*grid.values())
    ]
    if "select" not in entry:
        return candidates
    place /= "select"
    name = entry["select"]["metric"]
    with (place / "metric").blamed():
        metric = catalogue.find("metrics", name)
    if getattr(metric.module, "HIGHER_IS_BETTER", None) is None:
        raise (place / "metric").error(f"{name} does not say which is better: set HIGHER_IS_BETTER")
    across, only = _across(entry["select"], mine, place)
    seeds = _held_out(entry["select"]["seeds"], mine, across or mine, place / "seeds")
    selection = Selection(metric, seeds, grid, candidates, across, only)
    return [replace(method, command=candidates[0].command, selection=selection)]


def _grid(value: Any, method: Method, place: Place) -> dict[str, list[Any]]:
    grid = {key: values.listed(choices) for key, choices in value.items()}
    for key, choices in grid.items():
        if key in method.options:
            raise (place / key).error(f"{key} is also given outside the grid")
        if len({json.dumps(choice, sort_keys=True) for choice in choices}) < len(choices):
            raise (place / key).error("a value is listed twice")
    return grid


def _candidate(method: Method, chosen: dict[str, Any]) -> Method:
    words = [f"{key}={'null' if v is None else option_text(v)}" for key, v in chosen.items()]
    return replace(
        method,
        label="_".join([method.label, *words]),
        display=method.display and f"{method.display} ({', '.join(words)})",
        options=method.options | chosen,
        family=method.label,
    )


def _across(
    select: Mapping[str, Any], scenarios: list[Scenario], place: Place
) -> tuple[list[Scenario], dict[str, list[Any]]]:
    """The scenarios on which one choice is made for all, and the ``only`` that picks them."""
    if not select.get("across"):
        if "only" in select:
            raise (place / "only").error(
                "this needs `across: true`, or the other scenarios would have no choice"
            )
        return [], {}
    only = values.only(select.get("only", {}), scenarios, place / "only")
    return list({each.key: each for each in scenarios if each.matches(only)}.values()), only


def _held_out(
    value: Any, scenarios: list[Scenario], tuning: list[Scenario], place: Place
) -> list[int]:
    """Seeds that none of the ``scenarios`` reports, and that each of ``tuning`` has."""
    seeds = values.seeds(value, place)
    for scenario in scenarios:
        if both := sorted(set(seeds) & set(scenario.seeds)):
            raise place.error(
                f"these overlap the seeds that the study reports, as {both[0]} for {scenario}. "
                "Select on others, such as [1000, 1001]"
            )
    for scenario in tuning:
        with place.blamed():
            there = scenario.generator and scenario.generator.seeds(scenario.options)
        if there and (absent := sorted(set(seeds) - set(there))):
            raise place.error(f"{scenario} has no data set for the seed {absent[0]}")
    return seeds
