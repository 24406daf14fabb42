"""The leaderboard's study file, and the keys that put its scenarios into families."""

from dataclasses import fields

import pytest

import score
from score import InputError, study
from score.plugins.catalogue import shipped
from score.reading import read_yaml
from score.simulation.mechanisms import MECHANISMS
from score.simulation.noises import NOISES
from score.simulation.violations import Violations

CONTENT = read_yaml(shipped("studies/leaderboard.yaml"))


@pytest.fixture(scope="module")
def ours():
    data = [entry for entry in CONTENT["data"] if entry["generator"] == "anm"]
    return study.load({"seeds": CONTENT["seeds"], "data": data, "methods": "empty"}).scenarios


def test_it_covers_every_choice_of_the_simulator_and_every_method_of_ours(ours):
    def values(option):
        return {scenario.values[option] for scenario in ours}

    assert values("noise") == set(NOISES) and values("mechanism") == set(MECHANISMS)
    assert values("standardize") == {"none", "after", "during"}
    assert all(any(values(option.name)) for option in fields(Violations))
    plugins = shipped("baselines").glob("*.py")  # Only a wrapper has a package to preload.
    own = {path.stem for path in plugins if "PRELOAD" not in path.read_text("utf-8")}
    assert own <= {entry["name"] for entry in CONTENT["methods"]}


def test_each_of_our_scenarios_has_its_own_graphs_and_the_right_family(ours):
    assert len({(s.values["graph"], s.values["d"]) for s in ours}) == len(ours)
    for scenario in ours:
        is_broken = any(scenario.values[option.name] for option in fields(Violations))
        assert scenario.tags["family"] == ("broken assumptions" if is_broken else "our generator")


def test_our_scenarios_are_the_candidates_that_met_the_stated_rule(ours):
    runs = score.load("leaderboard_trials").runs
    kept = set()
    for key, rows in runs.groupby(["graph", "d"]):
        exact = (rows["shd_cpdag"] == 0).groupby(rows["method"]).mean()
        means = rows.groupby("method")["shd"].mean()
        if exact.max() <= 0.25 and means.min() < means["empty"]:
            kept.add(key)
    assert kept == {(s.values["graph"], s.values["d"]) for s in ours}
    assert runs["seed"].min() >= 1000


def test_every_grid_has_the_same_budget_and_is_chosen_on_our_generator_alone():
    tuned = [entry for entry in CONTENT["methods"] if "grid" in entry]
    others = {entry["name"] for entry in CONTENT["methods"] if "grid" not in entry}
    assert others == {"direct_lingam", "random_graph", "empty"}
    rule = {"metric": "shd", "seeds": [1000], "across": True, "only": {"generator": "anm"}}
    for entry in tuned:
        assert [len(values) for values in entry["grid"].values()] == [4]
        assert entry["select"] == rule


def test_a_family_chooses_scenarios_and_never_reaches_the_generator():
    data = [
        {"generator": "anm", "d": 4, "family": "small", "blind": True, "display": "Four"},
        {"generator": "anm", "d": 5},
    ]
    found = study.load(
        {"seeds": 1, "data": data, "methods": [{"name": "empty", "only": {"family": "small"}}]}
    )
    assert [found.methods[0].runs_on(s) for s in found.scenarios] == [True, False]
    assert found.scenarios[0].options == {"d": 4} and found.scenarios[0].metadata["blind"]
    with pytest.raises(InputError, match="true or false"):
        study.load({"seeds": 1, "data": {"generator": "anm", "blind": "no"}, "methods": "empty"})


@pytest.mark.parametrize("parameter", ["family='a'", "**options"])
def test_a_generators_own_option_called_family_stays_its_own(project, parameter):
    project.write("generators/mine.py", f"def generate(*, seed, {parameter}): ...")
    content = {"seeds": 1, "data": {"generator": "mine", "family": "b"}, "methods": "empty"}
    (scenario,) = study.load(content).scenarios
    assert (scenario.options, scenario.tags) == ({"family": "b"}, {})
