"""One choice from a grid for all scenarios."""

import runpy
from pathlib import Path

import pytest
import toys
from toys import calls

import score
from score import reports as render
from score import study
from score.cli import main
from score.plugins.catalogue import shipped
from score.reports.grouping import summarise
from score.reports.tables import tuning
from score.results import folder as files

# The method's k is right where it equals the data's. On its own, the first scenario would choose 1.
DATA = "[{generator: toy, d: 3, k: 1}, {generator: toy, d: 6, k: 2}, {generator: toy, d: 9, k: 1}]"
SELECT = "{metric: shd, seeds: [9], across: true, only: {d: [3, 6]}}"
METHODS = f"metrics: [shd]\nmethods: [{{name: mine, grid: {{k: [1, 2]}}, select: {SELECT}}}]\n"
CHOICE = {
    **{"chosen": {"k": 2}, "value": 1.5},
    "scenarios": [{"generator": "toy", "options": {"d": d, "k": k}} for d, k in ((3, 1), (6, 2))],
    "candidates": [
        {"options": {"k": 1}, "value": 4.5, "data_sets": 2},
        {"options": {"k": 2}, "value": 1.5, "data_sets": 2},
    ],
}


@pytest.fixture
def toy(project):
    project.write("generators/toy.py", toys.GENERATOR)
    project.write("baselines/mine.py", toys.method("note = str(k)"))
    project.write("s.yaml", f"seeds: 1\ndata: {DATA}\n{METHODS}")
    return project


def test_the_choice_serves_every_scenario_and_every_later_study(toy, bench):
    assert bench("s.yaml")[0] == 0 and calls() == ["mine 0"] * 3 + ["mine 9"] * 4
    stored = files.read("results/s")
    assert [fit.note for fit in stored.fits] == ["2"] * 3
    assert score.load("results/s").study["methods"][0]["choice"] == CHOICE
    (table,) = tuning.choices(summarise(stored))
    assert table.records == [{"scenario": "All scenarios", "method": "mine", "chosen": "k=2"}]
    assert main(["verify", "results/s", "--refit", "1"]) == 0 and calls() == ["mine 0"]

    # These data match `only`, and would turn the choice if it were made again.
    more = "extends: results/s\ndata: {generator: toy, d: [3, 6]}\n"
    assert bench(toy.write("more.yaml", more + METHODS))[0] == 0 and calls() == ["mine 0"] * 2
    extended = files.read("results/more")
    assert [fit.note for fit in extended.fits] == ["2"] * 5
    assert extended.metadata["methods"][0]["choice"] == CHOICE

    toy.write("baselines/mine.py", toys.method("note = f'{k}'"))
    assert bench("more.yaml")[0] == 0
    assert [fit.note for fit in files.read("results/more").fits] == ["1"] * 5


def test_the_first_part_of_a_study_chooses_for_the_others(toy, monkeypatch):
    monkeypatch.setattr(render, "render", lambda folder, force: None)
    run_part = runpy.run_path(str(shipped("studies/leaderboard_parts.py")))["run_part"]
    whole, out = study.load(Path("s.yaml")), Path("out")
    assert run_part(whole, out, 1) == 0 and calls() == ["mine 0"] + ["mine 9"] * 4
    assert run_part(whole, out, None) == 0 and calls() == ["mine 0"] * 2
    assert [fit.note for fit in files.read(out).fits] == ["2"] * 3
    assert files.read(out).metadata["methods"][0]["choice"] == CHOICE
