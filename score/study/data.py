"""The ``data`` of a study: generators, whose lists of options multiply out to scenarios."""

import itertools
import math
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from typing import Any

from score.core.errors import InputError, unknown
from score.plugins import catalogue
from score.results.columns import RESERVED
from score.results.entries import TAGS
from score.study import schema, values
from score.study.model import Scenario
from score.study.places import Place


def read(
    content: Mapping[str, Any], seeds: list[int] | None, metrics: list[str], top: Place
) -> list[Scenario]:
    """``seeds`` are the study's own. No option may be named like one of the ``metrics``."""
    scenarios = []
    seen: set[tuple[Any, int]] = set()
    for entry, place in values.entries(content, "data", top):
        for scenario in _multiplied(entry, seeds, metrics, place):
            data_sets = set(itertools.product([scenario.key], scenario.seeds))
            if data_sets & seen:
                raise place.error(f"{scenario} is listed twice")
            seen |= data_sets
            values.check_total(len(seen), place)
            scenarios.append(scenario)
    return scenarios


def checked(scenario: Scenario) -> tuple[Scenario, list[int] | None]:
    """The scenario with its generator and its inputs, and the seeds that the generator has.

    Files are fetched only when jobs are about to run, unless these questions need them.
    """
    plugin, options = (
        scenario.generator or catalogue.find("generators", scenario.name),
        scenario.options,
    )
    plugin.check_options(options)
    with suppress(InputError):
        inputs = plugin.inputs(options)
        if all(path.exists() for path in inputs):
            return replace(scenario, generator=plugin, inputs=inputs), plugin.seeds(options)
    plugin.prepare(options)
    inputs = values.existing(plugin.inputs(options))
    return replace(scenario, generator=plugin, inputs=inputs, prepared=True), plugin.seeds(options)


def has_own_seeds(there: list[int] | None) -> bool:
    """A generator with one data set gives it for any seed, so the study's seeds still hold."""
    return there is not None and len(there) > 1


def _multiplied(
    entry: Any, seeds: list[int] | None, metrics: list[str], place: Place
) -> Iterator[Scenario]:
    entry = values.mapping(entry, "generator", place)
    name = entry["generator"]
    with (place / "generator").blamed():
        plugin = catalogue.find("generators", name)
    if "seed" in entry:
        raise (place / "seed").error(unknown("key", "seed", ["seeds"]))
    own = values.seeds(entry["seeds"], place / "seeds") if "seeds" in entry else None
    # A generator's own option comes before a key of the same name.
    free = [] if plugin.is_open_ended else [key for key in TAGS if key not in plugin.options()]
    tags = {key: entry[key] for key in free if key in entry}
    schema.check(tags, place, "tags")
    given = {k: v for k, v in entry.items() if k not in ("generator", "seeds", *tags)}
    for key in given:
        with (place / key).blamed():
            plugin.check_option_name(key, also=["seeds", *free])
        if key in RESERVED or key in metrics:
            raise (place / key).error(f"runs.csv already has a column {key!r}; rename the option")
    choices = [values.listed(value) for value in given.values()]
    values.check_total(math.prod(map(len, choices)) * len(own or seeds or [0]), place)
    for chosen in itertools.product(*choices):
        options = dict(zip(given, chosen, strict=True))
        with place.blamed():
            scenario, there = checked(Scenario(name, options, [], plugin, tags=tags))
        found = own or (there if has_own_seeds(there) else seeds or there)
        if found is None:
            raise place.error("give `seeds`, here or at the top of the study")
        yield replace(scenario, seeds=found)
