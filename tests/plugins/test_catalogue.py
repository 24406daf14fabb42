import numpy as np
import pandas as pd
import pytest

from score import Estimate, InputError, Prior
from score.cli import main
from score.plugins import catalogue

X = np.arange(12.0).reshape(4, 3)
EMPTY = "import numpy as np\ndef fit(X, *, seed{}): return np.zeros((X.shape[1],) * 2)"


def baseline(project, text, name="mine"):
    project.write(f"baselines/{name}.py", text)
    return catalogue.find("baselines", name)


@pytest.mark.parametrize("kind", catalogue.CONTRACTS)
def test_every_shipped_plugin_loads_and_describes_itself(project, kind):
    assert catalogue.names(kind)
    for name in catalogue.names(kind):
        assert catalogue.find(kind, name).description, name


def test_a_local_folder_adds_to_the_shipped_one(project):
    project.write("baselines/_helper_of_mine.py", "EDGE = 1")
    text = '"""My\nmethod.\n\nMore."""\nfrom _helper_of_mine import EDGE\n' + EMPTY.format("")
    assert baseline(project, text).description == "My method."
    assert {"mine", "score"} <= set(catalogue.names("baselines"))
    assert "_helper_of_mine" not in catalogue.names("baselines")


def test_a_wrapper_named_after_a_missing_package_does_not_import_itself(project):
    with pytest.raises(InputError, match="No module named 'absent_package'.*line 1"):
        baseline(project, "import absent_package\n" + EMPTY.format(""), "absent_package")


def test_options_are_checked_against_the_signature(project):
    plugin = baseline(project, EMPTY.format(", depth, alpha=1, n_jobs=1"))
    plugin.check_options({"depth": 1})
    for options, message in [
        ({"depth": 1, "alhpa": 2}, "did you mean 'alpha'"),
        ({}, "needs the option 'depth'"),
        ({"depth": 1, "n_jobs": 2}, "not an option"),
    ]:
        with pytest.raises(InputError, match=message):
            plugin.check_options(options)
    baseline(project, EMPTY.format(", **options"), "open").check_options({"anything": 1})


def test_a_helper_that_is_called_check_is_not_taken_for_the_hook(project):
    text = "def check(matrix): raise ValueError\n" + EMPTY.format("")
    assert baseline(project, text).hook("check") is None


def test_only_an_oracle_sees_the_truth(project):
    text = "def fit(X, *, seed, truth=None, **options): return truth"
    truth = np.eye(3, k=1, dtype=np.int8)
    with pytest.raises(InputError, match="oracle"):
        baseline(project, text)
    oracle = baseline(project, text, "oracle_mine")
    found = catalogue.run_baseline(oracle, X, seed=0, options={}, truth=truth)
    assert (found.adjacency == truth).all()
    nosy = baseline(project, "def fit(X, *, seed, **options): return options.get('truth')")
    with pytest.raises(InputError, match="neither a graph nor an order"):
        catalogue.run_baseline(nosy, X, seed=0, options={}, truth=truth)


def test_a_method_gets_its_own_copy_and_no_prior_that_it_would_ignore(project):
    plugin = baseline(project, "def fit(X, *, seed, **options):\n X[:] = 0\n return X[:3]")
    catalogue.run_baseline(plugin, X, seed=0, options={})
    assert X.any()
    with pytest.raises(InputError, match="cannot honour prior"):
        catalogue.run_baseline(plugin, X, seed=0, options={}, prior=Prior())


@pytest.mark.parametrize(
    ("answer", "message"),
    [
        (None, "neither"),
        ("graph", "not a matrix"),
        (np.zeros((2, 2)), "2 variables"),
        (np.full((3, 3), np.nan), "NaN"),
        (np.eye(3, k=1) / 2, "weights"),
        (np.eye(3), "self-loop"),
        (Estimate(order=[0, 0, 1]), "exactly once"),
        (Estimate(np.zeros((3, 3)), p_values=[1]), "p-values"),
        (pd.DataFrame(np.zeros((3, 3)), columns=[2, 1, 0]), "labels"),
    ],
)
def test_rubbish_is_refused(answer, message):
    with pytest.raises(InputError, match=message):
        catalogue.check_estimate(answer, 3, "mine")


def test_a_labelled_truth_is_matched_by_name(project):
    text = """
        import pandas as pd, score
        def generate(*, seed):
            truth = pd.DataFrame([[0, 1], [0, 0]], index=["b", "a"], columns=["b", "a"])
            return score.Dataset(pd.DataFrame({"a": [1, 2], "b": [3, 5]}), truth)
        """
    project.write("generators/mine.py", text)
    data = catalogue.run_generator(catalogue.find("generators", "mine"), seed=0, options={})
    assert data.adjacency.tolist() == [[0, 0], [1, 0]]


def test_list_survives_a_broken_plugin(project, capsys):
    project.write("baselines/broken.py", "def fit(:")
    project.write("metrics/mine.py", '"""Counts edges."""\ndef measure(truth, estimate): return 1')
    assert main(["list", "--options"]) == 0
    text = capsys.readouterr().out
    for expected in ("UNUSABLE", "[local] Counts edges.", "grandag", "eta=0.001", "quick"):
        assert expected in text


UNSEEDED = """
import numpy as np, score
def generate(*, seed):
    return score.Dataset(np.random.default_rng().normal(size=(9, 2)), np.zeros((2, 2)))
"""


@pytest.mark.parametrize(
    ("file", "text", "status", "expected"),
    [
        ("baselines/a.py", EMPTY.format(""), 0, "shd 5"),
        ("a.py", EMPTY.format(""), 0, "move it to baselines/a.py"),
        ("baselines/a.py", "def run(X): pass", 2, "def fit(X, *, seed, **options)"),
        ("baselines/a.py", "def fit(X): pass", 2, "defines `fit(X)`"),
        ("baselines/a.py", "def fit(X, *, seed): return X", 2, "square matrix"),
        ("baselines/a.py", EMPTY.format(", k"), 2, "--set"),
        ("baselines/a.py", "def fit(X, *, seed):\n return 1 / 0", 1, 'a.py", line 2, in fit'),
        ("baselines/a.py", "import absent_package", 1, 'a.py", line 1, in <module>'),
        ("baselines/a.py", "def fit(:", 1, "SyntaxError"),
        ("generators/a.py", "def generate(*, seed): return 1, 2", 2, "score.Dataset"),
        ("generators/a.py", UNSEEDED, 2, "different data for one seed"),
        ("metrics/a.py", "def measure(t, e): return 'good'", 2, "a finite number or None"),
        ("metrics/a.py", "def measure(t, e): return e.adjacency.sum()", 0, "adjacency as None"),
        ("a.py", "x = 1", 2, "must define one of"),
    ],
)
def test_check(project, capsys, file, text, status, expected):
    project.write(file, text)
    assert main(["check", file]) == status
    assert expected in "".join(capsys.readouterr())
