"""What a released version offered and stored still works: see released/README.md."""

import importlib
import inspect
import json
import pickle
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import score
from score import _moved
from score.cli import main
from score.plugins import catalogue

V1 = Path(__file__).parent / "released" / "v1"
ESTIMATORS = ["SCORE", "CAM", "NoGAM", "ScoreGP", "SortAndPrune", "GraNDAG"]


def frozen(name):
    return json.loads((V1 / f"{name}.json").read_text())


def unpickled(name):
    return pickle.loads((V1 / "pickles" / f"{name}.pickle").read_bytes())


def test_a_program_prints_what_it_did(project):
    done = subprocess.run([sys.executable, V1 / "program.py"], capture_output=True, text=True)
    assert done.stderr == ""
    assert json.loads(done.stdout) == frozen("program")


@pytest.mark.parametrize(("name", "then"), frozen("signatures").items())
def test_parameters_keep_their_names_places_and_defaults(name, then):
    module, function = name.split()
    now = inspect.signature(getattr(importlib.import_module(module), function)).parameters
    for place, (parameter, kind, default) in enumerate(then):
        if kind == "POSITIONAL_OR_KEYWORD":
            assert (list(now)[place], now[parameter].kind.name) == (parameter, kind)
        assert parameter in now
        assert default in (None, repr(now[parameter].default))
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
    X = pd.read_csv(Path(__file__).parent / "reference" / case / "data.csv").to_numpy()[:400]
    # DAS now screens as its authors do, and ScoreGP also searches for sets of joint parents.
    options = {"das": {"screen": "mean"}, "score_gp": {"joint": False}}.get(method, {})
    found = catalogue.run_baseline(catalogue.find("baselines", method), X, seed=0, options=options)
    assert np.argwhere(found.adjacency).tolist() == then["edges"]
    assert (None if found.order is None else found.order.tolist()) == then["order"]


@pytest.mark.parametrize("name", ESTIMATORS)
def test_pickled_estimators_open_and_fit_again(name):
    model = unpickled(name)
    assert type(model) is getattr(score, name)
    assert repr(model).startswith(name)
    then = model.adjacency_.copy()
    assert then.any() and score.evaluate(then, model.estimate_)["shd"] == 0
    again = type(model)(**model.get_params())
    for fitted in (model, again):
        fitted.fit(pd.read_csv(V1 / "pickles" / "data.csv"))
    assert np.array_equal(model.adjacency_, again.adjacency_)
    assert name == "GraNDAG" or np.array_equal(model.adjacency_, then)  # it varies by processor


def test_pickled_results_open_whole(tmp_path):
    assert unpickled("Prior") == score.Prior(forbidden=[("x0", "x1")])
    data, estimate, found = map(unpickled, ["Dataset", "Estimate", "Discovery"])
    assert score.evaluate(data.adjacency, estimate)["recall"] == 0.75
    assert "Estimate(adjacency=" in repr(estimate)
    assert found.edges == [("x3", "x1"), ("x3", "x0"), ("x1", "x2")]
    assert found.to_frame()["stability"].tolist() == [1, 1, 1]
    found.save(tmp_path)
    assert "x3" in (tmp_path / "report.html").read_text(encoding="utf-8")


def test_a_copied_snakefile_runs_a_study_of_copied_plugins(project):
    shutil.copytree(V1, project.root, dirs_exist_ok=True)
    command = ["-m", "snakemake", "--cores", "2", "--config", "study=study.yaml", "out=again"]
    done = subprocess.run([sys.executable, *command], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    kept = ["generator", "graph", "d", "n", "seed", "method", "status", "shd", "copied_sid"]
    now, then = ([[row[k] for k in kept] for row in project.rows(f)] for f in ("again", "results"))
    assert now == then


def test_copied_plugins_of_recorded_data_and_of_a_peer_load(project):
    project.write("set/data.csv", (V1 / "pickles" / "data.csv").read_text())
    project.write("set/truth.csv", "cause,effect\nx3,x1\n")
    folder = catalogue.load("generators", V1 / "generators" / "copied_folder.py")
    data = catalogue.run_generator(folder, seed=0, options={"path": "set", "standardize": "after"})
    assert np.argwhere(data.adjacency).tolist() == [[3, 1]]
    with pytest.raises(score.InputError, match="max_parents"):
        ges = catalogue.load("baselines", V1 / "baselines" / "copied_ges.py")
        ges.check_options({"max_parents": 0})


def test_a_results_folder_is_drawn_and_left_as_it_was(project):
    shutil.copytree(V1 / "results", project.root / "old")
    assert main(["figures", "old"]) == 0
    assert "oracle_copied" in (project.root / "old" / "report.html").read_text(encoding="utf-8")
    for stored in (V1 / "results").iterdir():
        assert (project.root / "old" / stored.name).read_bytes() == stored.read_bytes()


@pytest.mark.parametrize(("old", "new"), _moved.MOVED.items())
def test_an_old_module_name_is_the_module_that_it_became(old, new):
    assert importlib.import_module(old) is importlib.import_module(new)


def test_modules_load_as_attributes_of_the_package():
    script = "import score; score.reading.read_table, score.errors.InputError, score.distances.shd"
    subprocess.run([sys.executable, "-c", script], check=True)
