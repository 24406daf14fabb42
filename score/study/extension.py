"""``extends``: a study that starts from another's data, seeds and finished rows."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace

from score.core.errors import InputError
from score.plugins import catalogue
from score.plugins.code import Code
from score.results import entries
from score.results import folder as files
from score.results.records import ScenarioKey, StoredData
from score.study import data
from score.study.model import Base, Method, Scenario, Study
from score.study.places import Place


def read(name: str, place: Place) -> Base:
    with place.blamed():
        folder = files.locate(name)
        return Base(name, folder, files.read(folder))


def scenarios(base: Base, seeds: list[int] | None, added: list[Scenario]) -> list[Scenario]:
    """The stored scenarios, then the ``added`` ones. ``seeds`` are the study's own."""
    found: dict[ScenarioKey, Scenario] = {}
    described = entries.scenarios(base.results)
    for stored in base.results.data_sets:
        if stored.scenario not in found:
            plugin = None
            with suppress(InputError):  # `completed` refuses that, if a fit needs these data
                plugin = catalogue.find("generators", stored.generator)
            tags = entries.tags(described.get(stored.scenario, {}))
            found[stored.scenario] = Scenario(
                stored.generator, dict(stored.options), [], plugin, tags=tags
            )
        found[stored.scenario].stored[stored.seed] = stored
    for key, scenario in found.items():
        kept = list(scenario.stored)
        # `seeds: 2` runs seeds 0 and 1 only. `seeds: [10, 11]` adds two to the stored ones.
        if seeds and not data.has_own_seeds(_seeds_there(scenario)):
            kept = seeds if set(seeds) & set(kept) else kept + seeds
        found[key] = replace(scenario, seeds=kept)
    for scenario in added:
        if same := found.get(scenario.key):
            both = list(dict.fromkeys(same.seeds + scenario.seeds))
            tags = same.tags | scenario.tags
            scenario = replace(scenario, seeds=both, stored=same.stored, tags=tags)
        found[scenario.key] = scenario
    return list(found.values())


def _seeds_there(scenario: Scenario) -> list[int] | None:
    with suppress(InputError):
        return scenario.generator.seeds(scenario.options) if scenario.generator else None
    return list(scenario.stored)


def check_namesake(base: Base, method: Method, place: Place) -> None:
    """A stored label stands for the stored method, so its definition must stay the same."""
    if (stored := entries.methods(base.results).get(method.label)) is None:
        return
    listed = method.metadata
    keys = [key for key in ("name", "options", "command") if key in stored] + ["grid", "select"]
    differing = [key for key in keys if stored.get(key) != listed.get(key)]
    if not differing and entries.reinterpreted(base.results, listed):
        differing = ["overrides"]
    for key in differing:
        raise place.error(
            f"{base.name} has rows labelled {method.label!r} with {key}: "
            f"{stored.get(key)}; give this method a `label` of its own"
        )


def completed(study: Study, base: Base, top: Place) -> Study:
    """The study with generators for the stored data that it fits, and notes on what it reuses."""
    changes = _changes(study, base)
    study = _without_stored_fits(study, set(changes))
    kept = {k: entry for k, entry in entries.methods(base.results).items() if k not in changes}
    study = replace(study, methods=[m.with_choice_of(kept.get(m.label, {})) for m in study.methods])
    ready = []
    for scenario in study.scenarios:
        fitted = {seed for method in study.methods for seed in method.seeds_to_fit(scenario)}
        if not study.methods and set(scenario.seeds) - set(scenario.stored):
            raise top.error(f"list the `methods` to fit on what is added to {base.name}")
        if fitted and scenario.stored:
            try:
                scenario = scenario if scenario.prepared else data.checked(scenario)[0]
            except InputError as error:
                raise (top / "extends").error(
                    f"the stored data {scenario} cannot be drawn here: {error}. "
                    "A method's `only` can leave them out"
                ) from None
        ready.append(scenario)
    return replace(study, scenarios=ready, notes=list(_notes(study, base, changes)))


def _changes(study: Study, base: Base) -> dict[str, str]:
    """The listed labels whose stored rows other code may have made, each with the reason."""
    stored, found = entries.methods(base.results), {}
    labels = {label for data in base.results.data_sets for label in data.fits}
    for method in (method for method in study.methods if method.label in labels):
        if (code := Code.of(stored.get(method.label, {}))) is None:
            found[method.label] = "the code of its stored rows is unknown"
        elif what := code.change(method.source):
            found[method.label] = f"{what} has changed"
        elif entries.codes(base.results, method.label) != {code.digest}:
            found[method.label] = "some of its stored rows have other code"
    return found


def _without_stored_fits(study: Study, labels: set[str]) -> Study:
    """The study with these labels to be fitted again, wherever they have a stored row."""
    stored = [data for scenario in study.scenarios for data in scenario.stored.values()]
    methods = [
        replace(method, outdated=frozenset(d.key for d in stored if method.label in d.fits))
        if method.label in labels
        else method
        for method in study.methods
    ]

    def kept(data: StoredData) -> StoredData:
        return replace(data, fits={k: fit for k, fit in data.fits.items() if k not in labels})

    scenarios = [
        replace(scenario, stored={seed: kept(data) for seed, data in scenario.stored.items()})
        for scenario in study.scenarios
    ]
    return replace(study, scenarios=scenarios, methods=methods)


def _notes(study: Study, base: Base, changes: dict[str, str]) -> Iterator[str]:
    labels = dict.fromkeys(label for data in base.results.data_sets for label in data.fits)
    listed = [method.label for method in study.methods]
    if again := [label for label in listed if label in labels and label not in changes]:
        yield f"The stored fits of {', '.join(again)} are reused. Another `label` fits anew."
    for label, reason in changes.items():
        yield f"{label} is fitted again, since {reason}. To reuse its rows, do not list it."
    added = sum(len(set(scenario.seeds) - set(scenario.stored)) for scenario in study.scenarios)
    if added and (absent := [label for label in labels if label not in listed]):
        yield (
            f"{base.name} has no rows for the {added} added data sets. "
            f"To fit {', '.join(absent)} on them, list those under `methods`."
        )
    measured = [metric.name for metric in study.metrics]
    if gone := [name for name in base.results.metrics if name not in measured]:
        yield f"New rows have no {', '.join(gone)}: metrics/ has no such file."
    if lacks := base.results.lacks:
        yield (
            f"{base.name} lacks {'; '.join(lacks)}. Its data are recognised by what it has, "
            "and a new metric is blank where it needs the rest."
        )
