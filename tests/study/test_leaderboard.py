"""The leaderboard's study file."""

from dataclasses import fields

from score import study
from score.plugins.catalogue import shipped
from score.reading import read_yaml
from score.simulation.mechanisms import MECHANISMS
from score.simulation.noises import NOISES
from score.simulation.violations import Violations


def test_it_covers_every_choice_of_the_simulator_and_every_method_of_ours():
    content = read_yaml(shipped("studies/leaderboard.yaml"))
    data = [entry for entry in content["data"] if entry.get("d") == 20]
    scenarios = study.load({"seeds": content["seeds"], "data": data, "methods": "empty"}).scenarios
    assert len(scenarios) >= 24 and all(len(scenario.seeds) >= 5 for scenario in scenarios)

    def values(option):
        return {scenario.values[option] for scenario in scenarios}

    assert values("noise") == set(NOISES) and values("mechanism") == set(MECHANISMS)
    assert values("standardize") == {"none", "after", "during"}
    assert all(any(values(option.name)) for option in fields(Violations))
    plugins = shipped("baselines").glob("*.py")  # only a wrapper has a package to preload
    ours = {path.stem for path in plugins if "PRELOAD" not in path.read_text("utf-8")}
    ours.remove("caps")  # The stored board has no rows of it.
    assert ours <= {each if isinstance(each, str) else each["name"] for each in content["methods"]}
