"""Finding and importing plug-ins, their optional functions, and baselines made of estimators."""

import sys
from importlib.util import spec_from_file_location

import numpy as np
import pandas as pd
import pytest
from scipy import sparse

import score
from score import Estimate, InputError
from score.cli import main
from score.core.graphs import complete_dag, is_dag
from score.plugins import catalogue
from score.plugins.plugin import UnknownOption

X = np.arange(12.0).reshape(4, 3)
FIT = "\ndef fit(X, *, seed): return 0 * X[:3]\n"
MEASURE = "\ndef measure(truth, estimate): return 1\n"
GENERATE = "\ndef generate(*, seed, n=3, d=2): pass\n"


def found(project, file, text):
    path = project.write(file, text)
    return catalogue.find(path.parent.name, path.stem)


def test_loading_adds_no_finder_and_each_folder_once(project):
    finders = list(sys.meta_path)
    for name in "abc":
        found(project, f"baselines/{name}.py", FIT)
    assert sys.meta_path == finders
    assert sys.path.count(str(project.root / "baselines")) == 1


def test_helpers_are_found_late_and_by_folder(project):
    project.write("baselines/_same.py", "WHERE = 'baselines'")
    project.write("metrics/_same.py", "WHERE = 'metrics'")
    project.write("late_package/core.py", "VALUE = 7")
    project.write("baselines/colorsys.py", "raise SystemExit")
    late = (
        "def fit(X, *, seed):\n import colorsys, late_package.core\n return late_package.core.VALUE"
    )
    method = found(project, "baselines/late_package.py", "from _same import WHERE\n" + late)
    metric = found(project, "metrics/a.py", "from _same import WHERE" + MEASURE)
    assert (method.module.WHERE, metric.module.WHERE) == ("baselines", "metrics")
    assert method.function(X, seed=0) == 7


def test_an_editable_install_is_not_hidden_by_its_clone(project, monkeypatch):
    init = project.write("cloned/cloned/__init__.py", "VALUE = 3")

    class Editable:
        def find_spec(self, name, path, target=None):
            return spec_from_file_location(name, init) if name == "cloned" else None

    monkeypatch.setattr(sys, "meta_path", [*sys.meta_path, Editable()])
    plugin = found(project, "baselines/cloned.py", "from cloned import VALUE" + FIT)
    assert plugin.module.VALUE == 3
    assert catalogue.find_module("cloned", plugin.path).origin == str(init)


@pytest.mark.parametrize(
    ("kind", "name", "text"),
    [("baselines", "score", FIT), ("generators", "anm", GENERATE), ("metrics", "shd", MEASURE)],
)
def test_a_local_namesake_is_announced_once(project, capsys, kind, name, text):
    catalogue.find(kind, name)
    assert capsys.readouterr().err == ""
    for _ in range(2):
        assert found(project, f"{kind}/{name}.py", text).path.is_relative_to(project.root)
    assert capsys.readouterr().err == f"{kind}/{name}.py replaces the shipped {name}.\n"


def test_unrelated_files_are_skipped_and_not_run(project, capsys):
    standard = catalogue.usable("metrics")
    for name in ("utils", "f1"):
        project.write(f"metrics/{name}.py", "'To measure with.'\nopen('ran', 'w').close()")
    project.write("metrics/old.py", "print 'measure'")
    project.write("metrics/other.py", "def measure(model): pass")
    project.write("metrics/mine.py", MEASURE)
    assert catalogue.usable("metrics") == sorted([*standard, "mine"])
    assert capsys.readouterr().err.count("Skipped metrics/") == 4
    assert main(["list"]) == 0 and not (project.root / "ran").exists()
    assert catalogue.find("metrics", "f1").path.parent == catalogue.shipped("metrics")
    with pytest.raises(InputError, match="must define"):
        catalogue.find("metrics", "utils")


def test_every_shipped_baseline_has_a_name_to_show(project):
    shown = [
        catalogue.find("baselines", name).module.DISPLAY for name in catalogue.names("baselines")
    ]
    assert len(set(shown)) == len(shown) and {"SCORE", "CAM", "GraN-DAG", "VarSort"} <= set(shown)
    assert found(project, "baselines/mine.py", "DISPLAY = False" + FIT).display == "mine"


def test_a_baseline_takes_its_options_from_its_estimator(project):
    text = """
        import score
        from score.plugins.estimator import from_estimator
        class Mine:
            def __init__(self, noise="plain", depth=1, *, seed=0, categorical=None):
                given = (noise, depth, seed, categorical)
                self.estimate_ = score.Estimate(order=[0, 1, 2], note=given)
            def check_params(self): assert self.estimate_.note[1] > 0
            def fit(self, X): return self
        fit, check = from_estimator(Mine, noise="learned")
        """
    plugin = found(project, "baselines/mine.py", text)
    answer = catalogue.run_baseline(plugin, X, seed=4, options={"depth": 2}, categorical=(1,))
    assert answer.note == "('learned', 2, 4, [1])"
    assert not plugin.accepts("prior")
    with pytest.raises(UnknownOption):
        plugin.check_options({"noise": "plain"})
    with pytest.raises(InputError, match="refuses.*AssertionError"):
        plugin.check_options({"depth": 0})


def test_categories_go_only_to_a_method_that_names_them(project):
    text = """
        import score
        def fit(X, *, seed, categorical): return score.Estimate(0 * X[:3], note=categorical)
        """
    plugin = found(project, "baselines/mine.py", text)
    for options, note in (({}, "[]"), ({"categorical": "own"}, "own")):
        plugin.check_options(options)
        assert catalogue.run_baseline(plugin, X, seed=0, options=options).note == note
    with pytest.raises(InputError, match="cannot use categories"):
        catalogue.run_baseline(
            catalogue.find("baselines", "empty"), X, seed=0, options={}, categorical=[0]
        )


def test_a_data_set_keeps_its_weight(project):
    text = """
        import score
        def generate(*, seed, weight):
            return score.Dataset([[0, 1], [1, 3]], [[0, 1], [0, 0]], weight)
        """
    plugin = found(project, "generators/a.py", text)
    assert catalogue.run_generator(plugin, seed=0, options={"weight": 0.25}).weight == 0.25
    for weight in (-1, np.nan, "heavy"):
        with pytest.raises(InputError, match="weight that a returned"):
            catalogue.run_generator(plugin, seed=0, options={"weight": weight})


def test_a_generator_prepares_and_lists_its_seeds(project):
    hooks = "def seeds(*, n=3): return range(n)\ndef prepare(**options): 1 / options['d']"
    plugin = found(project, "generators/a.py", hooks + GENERATE)
    assert plugin.seeds({"n": 2, "d": 5}) == [0, 1]
    with pytest.raises(InputError, match="distinct whole numbers"):
        plugin.seeds({"n": 0})
    with pytest.raises(InputError, match=r"cannot prepare.*ZeroDivisionError.*a.py, line 2"):
        plugin.prepare({"d": 0})
    helpers = found(project, "generators/b.py", "def seeds(n): 1 / 0\nprepare = seeds" + GENERATE)
    assert helpers.seeds({"n": 1}) is helpers.prepare({"n": 1}) is None


W = np.array([[0, 3.0, 1], [0, 0, -2], [5, 0, 0]])
SHUFFLED = W[np.ix_([2, 0, 1], [2, 0, 1])]


@pytest.mark.parametrize(
    "scores",
    [
        W.tolist(),
        sparse.csr_array(W),
        pd.DataFrame(SHUFFLED, [2, 0, 1], [2, 0, 1]),
        pd.DataFrame(SHUFFLED, ["x2", "x0", "x1"], ["x2", "x0", "x1"]),
        W + np.diag([np.nan, np.inf, 0]),
    ],
)
def test_edge_scores_come_in_any_form(scores):
    checked = catalogue.check_estimate(Estimate(scores=scores), 3, "mine").scores
    pairs = ~np.eye(3, dtype=bool)
    assert np.isfinite(checked).all() and (checked[pairs] == W[pairs]).all()


@pytest.mark.parametrize(
    ("scores", "message"),
    [
        (W[:2], r"3 x 3.*shape \(2, 3\)"),
        (W * 1j, "real numbers"),
        ("high", "real numbers"),
        (np.where(W == 5, np.nan, W), r"NaN or inf, first at \[2, 0\]"),
        (np.where(W == 1, -np.inf, W), r"NaN or inf, first at \[0, 2\]"),
        (pd.DataFrame(W, columns=[2, 1, 0]), "labels"),
    ],
)
def test_bad_edge_scores_are_refused(scores, message):
    with pytest.raises(InputError, match=f"edge scores that mine returned.*{message}"):
        catalogue.check_estimate(Estimate(W > 1, scores=scores), 3, "mine")


def test_the_random_graph_has_the_edges_asked_for_and_no_luck():
    def drawn(seed, **options):
        plugin = catalogue.find("baselines", "random_graph")
        return catalogue.run_baseline(plugin, np.zeros((5, 10)), seed=seed, options=options)

    for edges in (0, 7, 45):
        answer = drawn(0, edges=edges)
        assert answer.adjacency.sum() == edges and is_dag(answer.adjacency)
        assert (answer.adjacency <= complete_dag(answer.order)).all()
    with pytest.raises(InputError, match="at most 45 edges"):
        drawn(0, edges=46)
    truths = [
        score.simulate("ER1", 10, 10, seed=s, mechanism="linear").adjacency for s in range(100)
    ]
    hits = sum((drawn(seed).adjacency * truth).sum() for seed, truth in enumerate(truths))
    assert hits / np.sum(truths) == pytest.approx(10 / 90, abs=0.035)


def test_check_reads_none_as_each_option_means_it(capsys):
    file = str(catalogue.shipped("baselines") / "varsort.py")
    assert main(["check", file, "--set", "correction=none", "--set", "pruner=none"]) == 0
    assert "ok:" in capsys.readouterr().out
