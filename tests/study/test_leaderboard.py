"""The leaderboard's study file, and running it in parts."""

import runpy
from dataclasses import fields
from pathlib import Path

import score
from score import reports as render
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
    assert ours <= {each if isinstance(each, str) else each["name"] for each in content["methods"]}


def test_parts_add_up_to_the_whole_study(project, monkeypatch):
    monkeypatch.setattr(render, "render", lambda folder, force: None)
    run_part = runpy.run_path(str(shipped("studies/leaderboard_parts.py")))["run_part"]
    text = """
        seeds: 1
        data: [{generator: anm, d: [3, 4, 5], n: 30}]
        methods: [empty, {name: random_graph, only: {d: 5}}]
        """
    whole, out = study.load(project.write("s.yaml", text)), Path("out")

    def rows_after(count):
        assert run_part(whole, out, count) == 0
        return score.load(out).runs[["d", "method", "seconds"]].to_numpy().tolist()

    first, both = rows_after(2), rows_after(2)
    assert [row[:2] for row in first] == [[3, "empty"], [4, "empty"]] and both[:2] == first
    assert [row[:2] for row in both[2:]] == [[5, "empty"], [5, "random_graph"]]
    assert rows_after(None) == both
