import zlib
from pathlib import Path

import numpy as np
import pytest
from scipy.linalg import expm
from sklearn.ensemble import ExtraTreesRegressor

import score
from score.estimators.grandag import networks as nets
from score.estimators.grandag import trees
from score.estimators.grandag.training import strongest_dag
from score.estimators.grandag.trees import importances, tree_neighbours
from score.numerics import simd

D, H = 6, nets.H


def naive(theta, inputs, counts, X):
    """In float64: the negative log-likelihoods (n, d), and the constraint h."""
    losses, C = np.empty(X.shape), np.zeros((D, D))
    for j, w in enumerate(theta.astype(float)):
        columns = inputs[j, : counts[j]]
        W1 = w[nets.FIRST :][: counts[j] * H].reshape(-1, H)
        W2, W3 = w[nets.W2 : nets.W3].reshape(H, H).T, w[nets.W3 : nets.B1]
        z = X[:, columns] @ W1 + w[nets.B1 : nets.B2]
        z = np.maximum(z, 0.01 * z) @ W2 + w[nets.B2 : nets.B3]
        mean, log_sd = np.maximum(z, 0.01 * z) @ W3 + w[nets.B3], w[nets.LOG_SD]
        losses[:, j] = log_sd + (np.log(2 * np.pi) + ((X[:, j] - mean) / np.exp(log_sd)) ** 2) / 2
        C[columns, j] = np.abs(W1) @ np.abs(W2) @ np.abs(W3) / H**2
    return losses, np.trace(expm(C)) - D


@pytest.fixture
def state():
    rng = np.random.default_rng(0)
    candidates = ~np.eye(D, dtype=bool)
    candidates[0, 2] = False
    theta, inputs, counts = nets.initial_networks(candidates, rng)
    theta[:, nets.B1 : nets.FIRST] = rng.normal(0, 0.3, (D, nets.FIRST - nets.B1))
    return theta, inputs, counts, rng.normal(size=(nets.B, D)).astype("f4")


def test_gradients_match_finite_differences(state):
    theta, inputs, counts, X = state
    of_loss, of_h = np.zeros_like(theta), np.zeros_like(theta)
    nets.loss_gradient(theta, inputs, counts, X.T.copy(), of_loss)
    C, v = nets.connectivity(theta, inputs, counts)
    nets.add_penalty_gradient(theta, inputs, counts, v, nets.expm1(C), 1.0, of_h)
    for index in np.ndindex(theta.shape):
        step = np.zeros(theta.shape)
        step[index] = 1e-7
        up, down = naive(theta + step, inputs, counts, X), naive(theta - step, inputs, counts, X)
        assert of_loss[index] == pytest.approx((up[0] - down[0]).mean() / 2e-7, abs=1e-5)
        assert of_h[index] == pytest.approx((up[1] - down[1]) / 2e-7, abs=1e-7)


def test_loss_and_jacobian_match_the_naive_networks(state):
    *weights, X = state
    X = np.vstack([X, X[:7] / 2])  # a last batch that is not full
    loss, J = nets.likelihood_and_jacobian(*weights, X, True)
    assert loss == pytest.approx(naive(*weights, X)[0].mean(), rel=1e-5)
    for i, step in enumerate(1e-7 * np.eye(D)):
        slopes = np.abs(naive(*weights, X + step)[0] - naive(*weights, X - step)[0]) / 2e-7
        np.testing.assert_allclose(np.delete(J[i], i), np.delete(slopes.mean(0), i), atol=1e-5)


def test_a_step_is_rmsprop_and_masks_faded_inputs(state):
    theta, inputs, counts, X = state
    theta[1, nets.FIRST : nets.FIRST + H] = 1e-5
    before, last = theta.copy(), inputs[1, 4]
    nets.train(theta, 0 * theta, inputs, counts, X, np.arange(nets.B)[None], 0.001, 0.0, 0.001)
    assert counts.tolist() == [5, 4, 4, 5, 5, 5] and inputs[1, 0] == last
    # From rest, RMSprop moves every weight by rate / sqrt(1 - decay).
    assert np.median(np.abs(theta - before)[0]) == pytest.approx(0.01, rel=1e-3)


@pytest.mark.parametrize("scale", [1e-3, 0.1, 2])
def test_matrix_exponential(scale):
    C = scale * np.random.default_rng(0).random((12, 12))
    np.testing.assert_allclose(nets.expm1(C), expm(C) - np.eye(12), rtol=1e-9)
    np.testing.assert_allclose(nets.expm1(C.astype("f4")), expm(C) - np.eye(12), rtol=2e-5)


def test_single_precision_sees_a_faint_cycle():
    C = np.zeros((12, 12), "f4")
    C[0, 1], C[1, 2], C[2, 0], C[3, 4] = 0.1, 1e-3, 1e-4, 3
    assert np.trace(nets.expm1(C)) == pytest.approx(1e-8 / 2, rel=1e-5)


def test_the_weakest_edges_go_until_no_cycle_is_left():
    J = np.array([[0, 3, 0.5], [0, 0, 2], [1, 0, 0]])
    assert np.argwhere(strongest_dag(J)).tolist() == [[0, 1], [1, 2]]


def naive_tree(X, y, uniforms):
    """Bounds (m,) on one tree's gains: without, and with, the splits where a column ties."""
    (least, most), stack = np.zeros((2, X.shape[1])), [(X, y)]
    while stack:
        x, t = stack.pop()
        sides = (x <= x.min(axis=0) + uniforms * np.ptp(x, axis=0)).T
        within = [b.sum() * t[b].var() + (~b).sum() * t[~b].var() for b in sides]
        gain = len(t) * t.var() - np.array(within)
        tied = np.isclose(gain, gain.max(), atol=0)
        most += gain * tied
        least += gain * tied * (tied.sum() == 1)
        below = sides[gain.argmax()]
        stack += [(x[side], t[side]) for side in (below, ~below) if side.sum() > 1]
    return least, most


@pytest.mark.parametrize("m", [2, 32, 49])
def test_a_tree_matches_the_naive_one(m):
    rng = np.random.default_rng(m)
    X, uniforms = rng.normal(size=(120, m)).astype("f4"), rng.random(71, "f4")
    y = (np.sin(2 * X[:, -1]) + X[:, 0] + 0.2 * rng.normal(size=120)).astype("f4")
    wide = simd.padded(X)
    total = np.zeros(wide.shape[1])
    # One offset for all nodes: a tie may swap two sides, and so the order in which they grow.
    trees._grow(wide, y, m, uniforms, np.full(120, 7), total)
    least, most = naive_tree(X, y.astype(float), uniforms[7 : 7 + m])
    assert (least - 1e-4 <= total[:m]).all() and (total[:m] <= most + 1e-4).all()
    assert least.sum() > 0.8 * total.sum()
    assert total[:m].sum() == pytest.approx(120 * y.var(), rel=1e-5)


def test_the_trees_draw_what_the_generator_would():
    bits, rng = np.random.default_rng(0).bit_generator.random_raw(50), np.random.default_rng(0)
    uniforms, offsets = trees._random_numbers(bits.view(np.uint32), 60)
    assert np.array_equal(uniforms, rng.random(60, np.float32))
    assert np.array_equal(offsets, rng.integers(0, trees.UNIFORMS, 40))


def test_cached_trees_are_renewed_when_the_simd_code_changes():
    source = Path(simd.__file__).read_text(encoding="utf-8")
    assert f"{zlib.crc32(source.encode()):08x}" == trees.SIMD_CRC


def test_tree_importances_match_scikit_learn():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(300, 7))
    y = np.sin(2 * X[:, 1]) + X[:, 4] * X[:, 5] + 0.5 * rng.normal(size=300)
    expected = ExtraTreesRegressor(400, random_state=0).fit(X, y).feature_importances_
    np.testing.assert_allclose(next(importances(X, y, [400], rng)), expected, atol=0.012)
    kept = tree_neighbours(np.column_stack([X, y]), 100, rng, 1)[:, -1]
    assert np.flatnonzero(kept).tolist() == [1, 4, 5]


def test_only_auto_stops_growing_early(monkeypatch):
    grown, grow = [], trees._grow
    monkeypatch.setattr(trees, "_grow", lambda *given: grown.append(grow(*given)))
    x, e, alone = np.random.default_rng(0).normal(size=(3, 100))
    X = np.column_stack([x, x + 0.1 * e, alone])
    full = tree_neighbours(X, 500, np.random.default_rng(0), 1)
    assert len(grown) == 3 * 500
    grown.clear()
    np.testing.assert_array_equal(tree_neighbours(X, "auto", np.random.default_rng(0), 1), full)
    assert len(grown) == 3 * 2 * trees.BATCH


def test_auto_goes_on_while_candidates_arrive(monkeypatch):
    shares = np.array([[1, 0, 0], [0.5, 0.5, 0], [0, 0.5, 0.5], [0, 0, 1], [1, 0, 0]])
    monkeypatch.setattr(trees, "importances", lambda *_: iter(shares))
    kept = tree_neighbours(np.eye(4), "auto", np.random.default_rng(0), 1)
    assert kept[:, 3].tolist() == [False, False, True, False]


def test_recovers_a_small_graph():
    x, e1, e2, alone = np.random.default_rng(0).normal(size=(4, 1000))
    y = 2 * np.cos(1.5 * x) + 0.5 * e1
    z = 1.5 * np.abs(y) + 0.5 * e2
    model = score.GraNDAG().fit(np.column_stack([z, alone, x, y]))
    assert np.argwhere(model.adjacency_).tolist() == [[2, 3], [3, 0]]
