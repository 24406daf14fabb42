"""What a released version offered and stored still works: see README.md here."""

import importlib
import inspect
import json
import pickle
import re
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import score
from score import study
from score.cli import main
from score.plugins import catalogue
from score.results import folder as files
from score.workflow.tasks.recognise import difference

V1, V2 = (Path(__file__).parent / name for name in ("v1", "v2"))
CHANGELOG = (Path(__file__).parents[2] / "CHANGELOG.md").read_text("utf-8")
MOVED = dict(re.findall(r"^\| `(score\.\w+)` \| `(score\.[\w.]+)` \|$", CHANGELOG, re.MULTILINE))
ESTIMATORS = ["SCORE", "CAM", "NoGAM", "ScoreGP", "SortAndPrune", "GraNDAG"]
# Defaults that changed because users gain. The changelog gives each one's upgrade step.
NEW_DEFAULTS = {
    ("score discover", "method"): "'score_flex'",
    ("score discover", "missing"): "'use'",
}


def frozen(name):
    return json.loads((V1 / f"{name}.json").read_text())


def unpickled(name, release=V1):
    return pickle.loads((release / "pickles" / f"{name}.pickle").read_bytes())


def upgraded(project):
    """Copy the first release's files, and follow the changelog's upgrade steps in its plug-ins."""
    shutil.copytree(V1, project.root, dirs_exist_ok=True)
    for path in project.root.glob("*/*.py"):
        text = path.read_text().replace("Estimate, distances", "Estimate\nimport score.distances")
        text = text.replace("import score.distances", "import score.distances as distances")
        path.write_text(re.sub(r"score\.\w+", lambda name: MOVED.get(name[0], name[0]), text))


@pytest.mark.parametrize(("name", "then"), frozen("signatures").items())
def test_parameters_keep_their_names_places_and_defaults(name, then):
    module, function = name.split()
    now = inspect.signature(
        getattr(importlib.import_module(MOVED.get(module, module)), function)
    ).parameters
    for place, (parameter, kind, default) in enumerate(then):
        if kind == "POSITIONAL_OR_KEYWORD":
            assert (list(now)[place], now[parameter].kind.name) == (parameter, kind)
        assert parameter in now
        assert NEW_DEFAULTS.get((name, parameter), default) in (None, repr(now[parameter].default))
    added = [p for p in now.values() if p.name not in [parameter for parameter, _, _ in then]]
    assert all(p.default is not p.empty or p.kind is p.VAR_KEYWORD for p in added)


@pytest.mark.parametrize(("command", "flags"), frozen("flags").items())
def test_commands_keep_their_flags(command, flags, capsys):
    with pytest.raises(SystemExit):
        main([command, "--help"])
    assert set(flags) <= set(capsys.readouterr().out.replace(",", " ").split())


@pytest.mark.parametrize(("name", "then"), frozen("outputs").items(), ids=frozen("outputs"))
def test_deterministic_methods_give_the_same_answers(name, then):
    case, method = name.split()
    X = pd.read_csv(Path(__file__).parents[1] / "reference" / case / "data.csv").to_numpy()[:400]
    # DAS now screens as its authors do, and ScoreGP also searches for sets of joint parents.
    options = {"das": {"screen": "mean"}, "score_gp": {"joint": False}}.get(method, {})
    found = catalogue.run_baseline(catalogue.find("baselines", method), X, seed=0, options=options)
    assert np.argwhere(found.adjacency).tolist() == then["edges"]
    assert (None if found.order is None else found.order.tolist()) == then["order"]


@pytest.mark.parametrize("release", [V1, V2], ids=["v1", "v2"])
@pytest.mark.parametrize("name", ESTIMATORS)
def test_pickled_estimators_open_and_fit_again(name, release):
    model = unpickled(name, release)
    assert type(model) is getattr(score, name)
    assert repr(model).startswith(name)
    then = model.adjacency_.copy()
    assert then.any() and score.evaluate(then, model.estimate_)["shd"] == 0
    again = type(model)(**model.get_params())
    for fitted in (model, again):
        fitted.fit(pd.read_csv(V1 / "pickles" / "data.csv"))
    assert np.array_equal(model.adjacency_, again.adjacency_)
    if release == V1 and name != "GraNDAG":  # That one varies by processor.
        assert np.array_equal(model.adjacency_, then)


def test_pickled_results_open_whole(tmp_path):
    assert unpickled("Prior") == score.Prior(forbidden=[("x0", "x1")])
    data, estimate, found = map(unpickled, ["Dataset", "Estimate", "Discovery"])
    assert score.evaluate(data.adjacency, estimate)["recall"] == 0.75
    assert "Estimate(adjacency=" in repr(estimate)
    assert found.edges == [("x3", "x1"), ("x3", "x0"), ("x1", "x2")]
    assert found.to_frame()["stability"].tolist() == [1, 1, 1]
    found.save(tmp_path)
    assert "x3" in (tmp_path / "report.html").read_text(encoding="utf-8")


def test_pickles_of_the_second_release_open_whole(tmp_path):
    assert unpickled("ScoreFlex", V2).estimate_.adjacency.any()
    data, estimate, found = (unpickled(name, V2) for name in ("Dataset", "Estimate", "Discovery"))
    assert score.evaluate(data.adjacency, estimate)["recall"] > 0
    assert unpickled("Prior", V2).roots == unpickled("Prior", V2).leaves == ()
    assert found.confounded == []
    assert found.edges == [("x1", "x2"), ("x1", "x3"), ("x3", "x0")]
    found.save(tmp_path)
    assert "x3" in (tmp_path / "report.html").read_text(encoding="utf-8")
    results, stored = unpickled("Results", V2), score.load(V2 / "results")
    assert results.study == stored.study and results.study["origins"]
    assert results.runs["shd"].equals(stored.runs["shd"])
    assert results.table(["shd"], format="md") == stored.table(["shd"], format="md")


def test_a_study_of_upgraded_plugins_runs_and_extends_its_old_results(project, bench):
    upgraded(project)
    project.write("metrics/edges.py", "def measure(truth, e): return 1 + e.adjacency.sum()")
    project.write("metrics/ordered.py", "def measure(truth, e): return e.order is not None")
    assert bench("study.yaml", "--out", "again")[0] == 0
    kept = ["generator", "graph", "d", "n", "seed", "method", "status", "shd", "copied_sid"]
    now, then = ([[row[k] for k in kept] for row in project.rows(f)] for f in ("again", "results"))
    assert now == then

    project.write("s.yaml", "extends: results\nmethods: [empty]\nmetrics: [shd, edges, ordered]")
    status, said = bench("s.yaml", "--out", "out")
    assert status == 0 and "results lacks" in said
    rows, then = (project.rows(folder, timings=True) for folder in ("out", "results"))
    for new, old in zip([row for row in rows if row["method"] != "empty"], then, strict=True):
        assert all(new[k] == old[k] for k in old if k != "format_version")
        assert (bool(new["edges"]), new["ordered"]) == (new["seed"] == "0", "")
        assert new["commit"].startswith("8b9d784") and new["code"] == "unknown"


def test_format_1_recognises_its_data_by_their_sortability():
    data = files.read(V1 / "results").data_sets[1]
    drawn = score.simulate(seed=data.seed, **data.options)
    X = drawn.samples.to_numpy()
    assert difference(data, X, drawn.adjacency) is None
    assert "the data differ" in difference(data, X / X.std(axis=0) ** 2, drawn.adjacency)


def test_format_2_opens_whole_is_extended_and_says_that_its_code_is_unknown(project, bench):
    shutil.copytree(V2, project.root, dirs_exist_ok=True)
    assert study.load(Path("study.yaml")).methods[0].display == "Strict SCORE"
    assert any("unknown" in phrase for phrase in score.load("results").lacks)
    listed = "{name: mine, label: broken, threshold: high}, empty"
    status, said = bench(
        project.write("s.yaml", f"extends: results\nmethods: [{listed}]"), "--out", "out"
    )
    assert status == 1 and "broken is fitted again, since the code of its stored rows is" in said
    rows, then = (project.rows(folder, timings=True) for folder in ("out", "results"))
    rows = [row for row in rows if row["method"] not in ("empty", "broken")]
    for new, old in zip(rows, [row for row in then if row["method"] != "broken"], strict=True):
        assert all(new[k] == old[k] for k in old if k != "format_version")
        assert new["code"].isdecimal() and new["code_"] == "unknown", "a metric keeps the name"
    old, new = (score.load(folder) for folder in ("results", "out"))
    where = {"mechanism": "sine", "seed": 1}
    assert np.array_equal(old.graph("tuned", **where).scores, new.graph("tuned", **where).scores)


def test_upgraded_plugins_of_recorded_data_and_of_a_peer_load(project):
    upgraded(project)
    project.write("set/data.csv", (V1 / "pickles" / "data.csv").read_text())
    project.write("set/truth.csv", "cause,effect\nx3,x1\n")
    folder = catalogue.load("generators", Path("generators/copied_folder.py"))
    data = catalogue.run_generator(folder, seed=0, options={"path": "set", "standardize": "after"})
    assert np.argwhere(data.adjacency).tolist() == [[3, 1]]
    with pytest.raises(score.InputError, match="max_parents"):
        ges = catalogue.load("baselines", Path("baselines/copied_ges.py"))
        ges.check_options({"max_parents": 0})


@pytest.mark.parametrize(("release", "shown"), [(V1, "oracle_copied"), (V2, "Strict SCORE")])
def test_a_results_folder_is_drawn_and_left_as_it_was(project, release, shown):
    shutil.copytree(release / "results", project.root / "old")
    assert main(["figures", "old"]) == 0
    assert shown in (project.root / "old" / "report.html").read_text(encoding="utf-8")
    for stored in (release / "results").iterdir():
        assert (project.root / "old" / stored.name).read_bytes() == stored.read_bytes()


def test_the_old_module_names_are_gone_even_after_a_pickle_has_used_its_own():
    unpickled("Discovery")
    assert len(MOVED) >= 6
    for old, new in MOVED.items():
        importlib.import_module(new)
        with pytest.raises(ImportError):
            importlib.import_module(old)


def test_modules_load_as_attributes_of_the_package():
    script = "import score; score.reading.read_table, score.simulation.check_simulation"
    subprocess.run([sys.executable, "-c", script], check=True)
