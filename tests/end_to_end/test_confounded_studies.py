"""Confounded pairs in whole studies: stored, extended, merged, verified and exported."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import toys

import score
from score.cli import main
from score.results import entries
from score.results import folder as files
from score.verification import data_sets
from score.verification.findings import FAILED

PAIRS = np.eye(4, k=2, dtype=int) + np.eye(4, k=-2, dtype=int)
KNOWING = toys.GENERATOR.replace("weight=", "confounded=np.eye(d, k=2) + np.eye(d, k=-2), weight=")
CLAIMING = toys.method().replace("note=note", "confounded=abs(gap) >= 2, settled=gap == k")


def f1(project, out):
    return {(row["method"], row["seed"]): row["confounded_f1"] for row in project.rows(out)}


def failures(out):
    study = files.read(out)
    scenario, metrics = *entries.scenarios(study).values(), study.metadata["metrics"]
    labels = [method for method in study.metadata["methods"] if method["label"] == "claims"]
    found = [f for d in study.data_sets for f in data_sets.check(d, scenario, metrics, labels)]
    return [finding.cause for finding in found if finding.outcome == FAILED]


def test_pairs_that_a_generator_gains_reach_the_stored_rows(project, bench, capsys):
    project.write("generators/toy.py", toys.GENERATOR)
    project.write("baselines/claims.py", CLAIMING)
    project.write("baselines/silent.py", toys.method())
    project.write("old.yaml", "seeds: 1\ndata: [toy]\nmethods: [claims]")
    assert bench("old.yaml")[0] == 0 and f1(project, "results/old") == {("claims", "0"): ""}
    assert score.load("results/old").confounded(seed=0) is None

    project.write("generators/toy.py", KNOWING)
    assert failures("results/old") == []
    project.write("new.yaml", "extends: results/old\nmethods: [silent]")
    assert bench("new.yaml")[0] == 0 and failures("results/new") == []
    assert f1(project, "results/new") == {("claims", "0"): "0.8", ("silent", "0"): ""}
    results = score.load("results/new")
    claimed = results.graph("claims", seed=0)
    assert np.array_equal(results.confounded(seed=0), PAIRS) and claimed.confounded.sum() == 6
    assert np.array_equal(claimed.settled, claimed.adjacency)
    assert results.graph("silent", seed=0).confounded is None

    for name in ("old", "new"):
        assert main(["export", f"results/{name}", "--out", name]) == 0
    assert not Path("old/toy/seed0/confounded.csv").exists()
    assert Path("new/toy/seed0/confounded.csv").read_text() == "from,to\nx0,x2\nx1,x3\n"

    study = files.read("results/new")
    (data,) = study.data_sets
    files.write(Path("truth"), replace(study, data_sets=[replace(data, confounded=[[0, 2]])]))
    assert "generated again, the true confounded pairs differ" in failures("truth")
    data.fits["claims"] = replace(data.fits["claims"], confounded=data.confounded)
    files.write(Path("answer"), study)
    assert failures("answer") == [
        "confounded_f1 is 0.8, but the stored graphs give 1",
        "fitted again, it differs in 1 confounded pairs, which rounding does not explain",
    ]

    project.write("generators/toy.py", KNOWING.replace("2)", "3)"))
    status, said = bench(project.write("more.yaml", "extends: results/new\nmethods: [empty]"))
    assert status == 2 and "the true confounded pairs differ" in said


def test_select_can_choose_by_the_pairs(project, bench):
    project.write("generators/toy.py", KNOWING)
    project.write("baselines/claims.py", CLAIMING.replace(">= 2", "== k"))
    select = "select: {metric: confounded_f1, seeds: [7]}"
    method = f"{{name: claims, grid: {{k: [1, 2]}}, {select}}}"
    assert bench(project.write("s.yaml", f"seeds: 1\ndata: [toy]\nmethods: [{method}]"))[0] == 0
    assert f1(project, "results/s") == {("claims", "0"): "1.0"}
