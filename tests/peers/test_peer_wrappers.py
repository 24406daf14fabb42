"""The wrappers, on the real packages. Run by `make test-peers`."""

import subprocess
import sys

import networkx as nx
import numpy as np
import pandas as pd
import pytest

import score
from score.core.equivalence import cpdag
from score.core.graphs import is_dag
from score.plugins import catalogue

# 2 → 1 ← 3 and 1 → 0 can be directed from the data; 4 → 5 cannot.
TRUTH = np.zeros((6, 6), dtype=np.int8)
TRUTH[[2, 3, 1, 4], [1, 1, 0, 5]] = 1
LINEAR = np.random.default_rng(0).normal(size=(2000, 6)) @ np.linalg.inv(np.eye(6) - 0.8 * TRUTH)


def fit(name, X, seed=0, **options):
    plugin = catalogue.find("baselines", name)
    plugin.check_options(options)
    return catalogue.run_baseline(plugin, X, seed=seed, options=options).adjacency


def generate(name, seed=0, **options):
    return catalogue.run_generator(catalogue.find("generators", name), seed=seed, options=options)


@pytest.mark.parametrize(
    ("name", "options"), [("pc", {"alpha": 0.001}), ("fci", {"alpha": 0.001}), ("ges", {})]
)
def test_causal_learn_finds_the_equivalence_class(name, options, capsys):
    graph = fit(name, LINEAR, **options)
    assert np.array_equal(graph, cpdag(TRUTH))
    result = score.evaluate(TRUTH, graph)
    assert (result["shd"], result["sid"], result["parent_aid"]) == (1, None, 2)
    assert capsys.readouterr().out == ""


def test_cdt_glasso_finds_the_moral_graph():
    moral = TRUTH + TRUTH.T
    moral[2, 3] = moral[3, 2] = 1
    assert np.array_equal(fit("cdt", LINEAR, algorithm="Glasso", min_weight=0.2), moral)


def test_cdt_sam_runs_without_r_and_follows_its_seed():
    import torch
    from cdt.causality.graph import SAM

    X, options = LINEAR[:100], {"nruns": 1, "train_epochs": 5, "test_epochs": 5}
    torch.manual_seed(0)
    weights = nx.to_numpy_array(SAM(**options).predict(pd.DataFrame(X)))
    middle = float(np.median(weights))
    same, other = (
        fit("cdt", X, seed, algorithm="SAM", min_weight=middle, **options) for seed in (0, 1)
    )
    assert np.array_equal(same, weights > middle) and not np.array_equal(same, other)


def test_cdt_cam_names_the_r_package_that_it_lacks(monkeypatch, tmp_path):
    import cdt

    if cdt.utils.R.RPackages.CAM:
        pytest.skip("R's CAM package is installed")
    with pytest.raises(score.InputError, match="lacks the R package CAM"):
        fit("cdt", LINEAR, algorithm="CAM")
    cdt.utils.R.RPackages.reset()
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(score.InputError, match="Rscript is not on the PATH.*package CAM"):
        fit("cdt", LINEAR, algorithm="CAM")


def test_misspelt_options_are_refused():
    with pytest.raises(score.InputError, match="did you mean 'alpha'"):
        fit("cdt", LINEAR, algorithm="Glasso", alhpa=0.1)
    with pytest.raises(score.InputError, match="did you mean 'iterations'"):
        fit("gcastle_grandag", LINEAR, iteration=5)


def test_gcastle_directs_a_nonlinear_edge():
    rng = np.random.default_rng(0)
    cause = rng.normal(size=500)
    X = np.c_[cause**2 + 0.3 * rng.normal(size=500), cause]
    assert fit("gcastle_grandag", X, iterations=1500).tolist() == [[0, 0], [1, 0]]


@pytest.mark.parametrize(
    "mechanism", ["linear", "polynomial", "sigmoid_add", "gp_add", "gp_mix", "nn"]
)
def test_cdt_generators_follow_their_seed(mechanism):
    first, again, other = (generate("cdt", seed, mechanism=mechanism, n=50) for seed in (0, 0, 1))
    assert first.samples.shape == (50, 10) and first.samples.equals(again.samples)
    assert not first.samples.equals(other.samples)
    assert np.tril(first.adjacency).any() and np.triu(first.adjacency).any()


def test_cdt_shuffles_the_graph_with_the_columns():
    data = generate("cdt", mechanism="linear", n=5000, d=8)
    X = data.samples.to_numpy()
    for j in np.flatnonzero(data.adjacency.any(axis=0)):
        parents = X[:, data.adjacency[:, j] == 1]
        residual = X[:, j] - parents @ np.linalg.lstsq(parents, X[:, j])[0]
        assert residual.var() < 0.95
    roots = X[:, ~data.adjacency.any(axis=0)]
    assert np.allclose(np.corrcoef(roots.T), np.eye(roots.shape[1]), atol=0.06)


def test_sachs_gives_the_published_figures():
    data = generate("sachs")
    assert data.samples.shape == (853, 11) and data.adjacency.sum() == 17 and is_dag(data.adjacency)
    result = score.evaluate(data.adjacency, score.SCORE().fit(data.samples).adjacency_)
    assert (result["shd"], result["sid"]) == (12, 45)
    assert np.allclose(generate("sachs", standardize="after").samples.std(ddof=0), 1)


def test_sachs_imports_neither_cdt_nor_torch():
    program = (
        "import sys; from score import catalogue;"
        "catalogue.find('generators', 'sachs').function(seed=0);"
        "print(sorted({'cdt', 'torch'} & set(sys.modules)))"
    )
    assert subprocess.check_output([sys.executable, "-c", program], text=True) == "[]\n"
