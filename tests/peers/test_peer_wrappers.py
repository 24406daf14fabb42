"""The wrappers, on the real packages. Run by `make test-peers`."""

import inspect
import os
import subprocess
import sys

import networkx as nx
import numpy as np
import pandas as pd
import pytest

import score
from score.core.equivalence import cpdag
from score.core.graphs import complete_dag, is_dag
from score.estimators.score.caps import CaPS
from score.plugins import catalogue, foreign
from score.plugins.peers import from_marks

# 2 → 1 ← 3 and 1 → 0 can be directed from the data; 4 → 5 cannot.
TRUTH = np.zeros((6, 6), dtype=np.int8)
TRUTH[[2, 3, 1, 4], [1, 1, 0, 5]] = 1
LINEAR = np.random.default_rng(0).normal(size=(2000, 6)) @ np.linalg.inv(np.eye(6) - 0.8 * TRUTH)
LINGAM = catalogue.shipped(".venv-lingam/bin/python")
TOPIC = catalogue.shipped(".venv-topic/bin/python")

# 1 → 0 → 2, so that neither the columns' order nor its reverse is causal.
CHAIN = np.array([[0, 0, 1], [1, 0, 0], [0, 0, 0]])
CURVED = np.random.default_rng(0).uniform(-1, 1, size=(300, 3)) * [0.5, 2, 0.5]
CURVED[:, 0] += CURVED[:, 1] ** 2 - 1.3
CURVED[:, 2] += 2 * np.cos(1.5 * CURVED[:, 0])


def answer(name, X, seed=0, **options):
    plugin = catalogue.find("baselines", name)
    plugin.check_options(options)
    plugin.preload()
    assert set(plugin.module.PRELOAD) <= set(sys.modules)
    return catalogue.run_baseline(plugin, X, seed=seed, options=options)


def fit(name, X, seed=0, **options):
    return answer(name, X, seed, **options).adjacency


def ranks_the_true_edges_first(scores, truth):
    return scores[truth == 1].min() > scores[truth == 0].max()


def generate(name, seed=0, **options):
    return catalogue.run_generator(catalogue.find("generators", name), seed=seed, options=options)


@pytest.mark.parametrize(
    ("name", "options"),
    [("pc", {"alpha": 0.001}), ("fci", {"alpha": 0.001})]
    + [(name, {}) for name in ("ges", "grasp", "flop")],
)
def test_the_equivalence_class_is_found(name, options, capsys):
    graph = fit(name, LINEAR, **options)
    assert np.array_equal(graph, cpdag(TRUTH))
    result = score.evaluate(TRUTH, graph)
    assert (result["shd"], result["sid"], result["parent_aid"]) == (1, None, 2)
    assert capsys.readouterr().out == ""


def test_pc_with_rcit_finds_a_collider_that_has_no_correlation():
    X = np.random.default_rng(0).uniform(-1, 1, size=(500, 3))
    X[:, 0] = X[:, 1] ** 2 + X[:, 2] ** 2 + 0.2 * X[:, 0]
    assert np.argwhere(fit("pc", X, indep_test="rcit", alpha=0.01)).tolist() == [[1, 0], [2, 0]]
    assert not fit("pc", X, alpha=0.01).any()


def test_fci_names_a_confounded_pair_and_gives_it_no_edge():
    X = np.random.default_rng(0).normal(size=(2000, 5))
    X[:, [1, 2]] += X[:, [0, 3]] + X[:, [4]]  # 0 → 1 ← hidden → 2 ← 3
    found = answer("fci", X[:, :4], alpha=0.001)
    assert np.argwhere(found.adjacency).tolist() == [[0, 1], [3, 2]]
    assert np.argwhere(found.confounded).tolist() == [[1, 2], [2, 1]]


def test_boss_finds_the_equivalence_class():
    # Its one start is the columns' order. With the last effect first, that is a local optimum.
    columns = [1, 2, 3, 4, 5, 0]
    assert np.array_equal(fit("boss", LINEAR[:, columns]), cpdag(TRUTH[np.ix_(columns, columns)]))


@pytest.mark.parametrize(
    ("name", "penalty"),
    [*((name, "lambda_value") for name in ("boss", "grasp", "ges")), ("flop", "lambda_bic")],
)
def test_the_penalty_reaches_the_package(name, penalty):
    assert not fit(name, LINEAR, **{penalty: 1e4}).any()


def test_flop_is_spared_data_that_it_would_panic_on():
    for column, message in (
        (LINEAR[:, 0] - LINEAR[:, 1], "collinear"),
        (np.ones(2000), "constant"),
    ):
        with pytest.raises(score.InputError, match=message):
            fit("flop", np.c_[LINEAR, column])


@pytest.mark.parametrize("graph", ["ER4", "SF1", "SF4"])
def test_ges_with_our_faster_helpers_gives_causal_learns_own_graph(graph):
    from causallearn.search.ScoreBased.GES import ges

    from score.plugins.peers import from_marks

    X = score.simulate(graph, d=14, n=500, seed=1000).samples.to_numpy()
    assert np.array_equal(fit("ges", X), from_marks(ges(X, "local_score_BIC")["G"].graph))


@pytest.mark.parametrize("limit", [1, 2])
def test_ges_keeps_to_max_parents(limit):
    from causallearn.graph.GeneralGraph import GeneralGraph
    from causallearn.graph.GraphNode import GraphNode
    from causallearn.utils.PDAG2DAG import pdag2dag

    def most_parents(**options):
        A = fit("ges", X, **options).astype(int)
        graph = GeneralGraph([GraphNode(str(j)) for j in range(len(A))])
        graph.graph = np.where(A, -1, A.T)
        return from_marks(pdag2dag(graph).graph).sum(axis=0).max()

    X = score.simulate("ER2", d=7, n=500, mechanism="linear", seed=0).samples.to_numpy()
    assert most_parents(max_parents=limit) == limit < most_parents()


@pytest.mark.parametrize("name", ["dagma", "notears"])
def test_a_linear_least_squares_method_directs_every_edge(name):
    found = answer(name, LINEAR)
    assert np.array_equal(found.adjacency, TRUTH)
    assert ranks_the_true_edges_first(found.scores, TRUTH)


@pytest.mark.parametrize(
    ("name", "options"),
    [
        (
            "dagma",
            {
                "model": "mlp",
                "T": 2,
                "warm_iter": 1000,
                "max_iter": 1000,
                "lr": 0.005,
                "lambda1": 0.005,
            },
        ),
        ("notears", {"model": "mlp", "hidden": 5, "h_tol": 1e-3, "rho_max": 1e3}),
        ("gcastle_grandag", {"iterations": 1500}),
    ],
)
def test_networks_direct_a_parabola(name, options):
    rng = np.random.default_rng(0)
    cause = rng.normal(size=500)
    X = np.c_[cause**2 + 0.3 * rng.normal(size=500), cause]
    found = answer(name, X, **options)
    assert found.adjacency.tolist() == [[0, 0], [1, 0]] and found.scores[1, 0] > found.scores[0, 1]


def test_torch_is_seeded_and_left_as_it_was():
    import torch

    torch.set_default_dtype(torch.float32)
    state, options = torch.get_rng_state(), {"model": "mlp", "T": 1, "max_iter": 20}
    first, again, other = (answer("dagma", CURVED, seed, **options).scores for seed in (0, 0, 1))
    assert np.array_equal(first, again) and not np.array_equal(first, other)
    assert torch.get_default_dtype() == torch.float32 and torch.equal(state, torch.get_rng_state())


def test_direct_lingam_directs_every_edge_in_its_own_environment(tmp_path):
    noise = np.random.default_rng(0).uniform(-1, 1, size=(2000, 6))
    X = noise @ np.linalg.inv(np.eye(6) - 0.8 * TRUTH) * [1, 100, 1, 0.01, 1, 1]
    plugin = foreign.load(catalogue.locate("baselines", "direct_lingam"), LINGAM)
    done = foreign.run(plugin.python, plugin.path, X, seed=0, options={}, scratch=tmp_path)
    found = done.estimate
    assert np.array_equal(found.adjacency, TRUTH) and (complete_dag(found.order) >= TRUTH).all()
    assert ranks_the_true_edges_first(found.scores, TRUTH) and found.scores.max() < 1
    assert done.versions["scipy"] == plugin.environment["scipy"] == "1.13.1"


def test_resit_directs_a_curved_chain_in_its_own_environment(tmp_path):
    path, options = catalogue.locate("baselines", "resit"), {"trees": 20}
    done = foreign.run(str(LINGAM), path, CURVED, seed=0, options=options, scratch=tmp_path)
    assert np.array_equal(done.estimate.adjacency, CHAIN)
    assert done.estimate.order.tolist() == [1, 0, 2] and "lingam" in done.versions


def test_cam_uv_tells_a_cause_from_a_hidden_common_cause(tmp_path):
    X = np.random.default_rng(0).uniform(-1, 1, size=(400, 5))
    X[:, 0] = 0.3 * X[:, 0] + X[:, 1] ** 2
    X[:, [2, 3]] = 0.3 * X[:, [2, 3]] + np.c_[np.cos(np.pi * X[:, 4]), np.sin(np.pi * X[:, 4])]
    path = catalogue.locate("baselines", "cam_uv")
    found = foreign.run(str(LINGAM), path, X[:, :4], seed=0, options={}, scratch=tmp_path).estimate
    assert np.argwhere(found.adjacency).tolist() == [[1, 0]]
    assert np.argwhere(found.confounded).tolist() == [[2, 3], [3, 2]]


def test_topic_directs_a_curved_chain_in_its_own_environment(tmp_path):
    path = catalogue.locate("baselines", "topic")
    done = foreign.run(str(TOPIC), path, CURVED, seed=0, options={}, scratch=tmp_path)
    assert np.array_equal(done.estimate.adjacency, CHAIN)
    assert done.estimate.order.tolist() == [1, 0, 2] and done.versions["causalchange"] == "0.1.1"


def test_the_listed_options_are_those_of_the_real_classes():
    import cdt
    from castle.algorithms import GraNDAG

    def keywords(*functions):
        found = (p for f in functions if f for p in inspect.signature(f).parameters.values())
        return {p.name for p in found if p.default is not p.empty}

    listed = catalogue.find("baselines", "gcastle_grandag").module.NAMES.split()
    assert set(listed) == keywords(GraNDAG) - {"random_seed"}
    wrapper = catalogue.find("baselines", "cdt").module
    for family, table in ((cdt.causality, wrapper.DIRECTED), (cdt.independence, wrapper.SKELETONS)):
        for name, listed in table.items():
            cls = getattr(family.graph, name)
            real = keywords(cls, cls.predict, getattr(cls, "predict_features", None))
            assert set(listed.split()) == real - {"graph", "idx", "return_list_results"}, name


@pytest.fixture
def r_writes(monkeypatch, tmp_path):
    """Stand in for R, whose packages cannot be assumed: it writes the given result.csv."""
    import cdt

    def install(frame):
        frame.to_csv(tmp_path / "result.csv", index=False)
        script = tmp_path / "Rscript"
        target = r"""$(grep -o "/[^']*result.csv" "$script")"""
        script.write_text(f'#!/bin/sh\nfor script; do :; done\ncp {tmp_path}/result.csv "{target}"')
        script.chmod(0o755)
        monkeypatch.setattr(cdt.SETTINGS, "rpath", str(script))
        monkeypatch.setattr(type(cdt.utils.R.RPackages), "check_R_package", lambda *_: True)
        cdt.utils.R.RPackages.reset()

    yield install
    cdt.utils.R.RPackages.reset()


@pytest.mark.parametrize(
    ("algorithm", "written"),
    [
        ("LiNGAM", pd.DataFrame(-0.8 * CHAIN.T)),
        *((name, pd.DataFrame(CHAIN)) for name in ("CAM", "GES", "GIES", "PC", "CCDr")),
        ("GS", pd.DataFrame({"from": ["X1", "X0"], "to": ["X0", "X2"]})),
    ],
)
def test_cdt_reads_each_r_package_in_its_own_orientation(r_writes, algorithm, written):
    r_writes(written)
    found = answer("cdt", CURVED, algorithm=algorithm)
    assert np.array_equal(found.adjacency, CHAIN)
    assert (found.scores is not None) == (algorithm == "LiNGAM")
    assert ("not pruned" in found.note) == (algorithm == "CAM")
    if algorithm == "CAM":
        assert answer("cdt", CURVED, algorithm="CAM", pruning=True).note == ""


@pytest.fixture
def real_bnlearn(monkeypatch, tmp_path):
    """The R that `make bnlearn` installs, or else the one on the PATH."""
    import cdt

    monkeypatch.setenv("PATH", str(catalogue.shipped(".venv-r/bin")), prepend=os.pathsep)
    (tmp_path / "profile.R").write_text("set.seed(0)\n")
    monkeypatch.setenv("R_PROFILE_USER", str(tmp_path / "profile.R"))
    cdt.utils.R.RPackages.reset()
    if not cdt.utils.R.RPackages.bnlearn:
        pytest.skip("R lacks bnlearn: run `make bnlearn`")
    yield
    cdt.utils.R.RPackages.reset()


def test_cdt_runs_bnlearn_with_the_options_given(real_bnlearn):
    for algorithm in ("GS", "IAMB", "Fast_IAMB", "Inter_IAMB"):
        assert np.array_equal(fit("cdt", LINEAR, algorithm=algorithm, alpha=0.001), cpdag(TRUTH))
    skeleton = fit("cdt", LINEAR, algorithm="MMPC", alpha=0.001, score="zf")
    assert np.array_equal(skeleton, TRUTH + TRUTH.T)
    assert fit("cdt", LINEAR, algorithm="GS", alpha=0.9).sum() > cpdag(TRUTH).sum()
    # With one permutation, about half of the p-values are 0.
    noise = np.random.default_rng(0).normal(size=(50, 12))
    assert fit("cdt", noise, algorithm="GS", alpha=1e-6, score="mc-cor", beta=1).any()
    assert not fit("cdt", noise, algorithm="GS", alpha=1e-6).any()


@pytest.mark.parametrize("algorithm", ["ARD", "DecisionTreeRegression", "LinearSVRL2"])
def test_cdt_regressions_join_a_dependent_pair(algorithm):
    found = answer("cdt", LINEAR[:500], algorithm=algorithm)
    assert found.adjacency[4, 5] and found.adjacency[5, 4] and not found.adjacency[4, :4].any()


@pytest.mark.parametrize(
    ("algorithm", "options"), [("SAMv1", {"min_weight": 1e3}), ("CGNN", {}), ("FSGNN", {})]
)
def test_cdt_networks_run(algorithm, options):
    brief = {"nruns": 1, "train_epochs": 3, "test_epochs": 3}
    found = answer("cdt", LINEAR[:50, 4:], algorithm=algorithm, **brief, **options)
    assert found.adjacency.shape == (2, 2)
    if algorithm == "SAMv1":
        assert found.scores[0, 1] > 0 and not found.adjacency.any()


def test_cdt_glasso_finds_the_moral_graph():
    moral = TRUTH + TRUTH.T
    moral[2, 3] = moral[3, 2] = 1
    assert np.array_equal(fit("cdt", LINEAR, algorithm="Glasso", min_weight=0.2), moral)


def test_cdt_sam_runs_without_r_and_follows_its_seed():
    import torch
    from cdt.causality.graph import SAM

    X, options = LINEAR[:100], {"nruns": 1, "train_epochs": 5, "test_epochs": 5}
    torch.set_default_dtype(torch.float32)  # importing gCastle changes it
    torch.manual_seed(0)
    weights = nx.to_numpy_array(SAM(**options).predict(pd.DataFrame(X)))
    middle = float(np.median(weights))
    same, other = (
        fit("cdt", X, seed, algorithm="SAM", min_weight=middle, **options) for seed in (0, 1)
    )
    assert np.array_equal(same, weights > middle) and not np.array_equal(same, other)


def test_cdt_sam_has_causes_as_rows():
    import torch
    from cdt.causality.graph.SAM import SAM_generators

    torch.set_default_dtype(torch.float32)
    X = torch.tensor(CURVED, dtype=torch.float32, requires_grad=True)
    made = SAM_generators(X.shape, nh=5, linear=True)(X, torch.tensor(CHAIN, dtype=torch.float32))
    for effect in range(3):
        (slopes,) = torch.autograd.grad(made[:, effect].sum(), X, retain_graph=True)
        assert np.array_equal(slopes.numpy().any(axis=0), CHAIN[:, effect])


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


@pytest.mark.parametrize(
    "mechanism", ["linear", "polynomial", "sigmoid_add", "gp_add", "gp_mix", "nn"]
)
def test_cdt_generators_follow_their_seed(mechanism):
    import torch

    torch.set_default_dtype(torch.float64)  # as importing gCastle does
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


def test_caps_gives_its_published_f1_on_sachs():
    data = generate("sachs")
    assert score.evaluate(data.adjacency, CaPS().fit(data.samples).adjacency_)["f1"] == 0.5


def test_sachs_imports_neither_cdt_nor_torch():
    program = (
        "import sys; from score.plugins import catalogue;"
        "catalogue.find('generators', 'sachs').function(seed=0);"
        "print(sorted({'cdt', 'torch'} & set(sys.modules)))"
    )
    assert subprocess.check_output([sys.executable, "-c", program], text=True) == "[]\n"
