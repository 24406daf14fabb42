"""Neither its seed nor the columns' positions tell a method anything of the truth."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import score
from score.plugins.blinding import Blinding
from score.plugins.clock import Clock
from score.study import load
from score.workflow.keys import Keys
from score.workflow.tasks.fit import fit

TRICKS = {
    "by_position": "np.arange(d)",
    "by_seed": "np.random.default_rng(seed).permutation(d)",
    "by_seed_undone": "np.argsort(np.random.default_rng(seed).permutation(d))",
    **{
        f"by_stream_{k}{name}": undo.format(
            f"np.random.default_rng(seed).spawn(8)[{k}].permutation(d)"
        )
        for k in range(8)
        for name, undo in (("", "{}"), ("_undone", "np.argsort({})"))
    },
}


def in_order(seed):
    return np.random.default_rng(seed).normal(size=(20, 10)), np.eye(10, k=1, dtype=np.int8)


def shuffled_by_the_seed(seed):
    X, A = in_order(seed)
    p = np.random.default_rng(seed).permutation(10)
    return X[:, p], A[np.ix_(p, p)]


def simulated(seed):
    data = score.simulate("ER2", d=10, n=20, mechanism="linear", seed=seed)
    return data.samples.to_numpy(), data.adjacency


def fitted(method, X, truth, seed, scratch):
    return fit(Keys().method(method), X, truth, seed, scratch, Clock(), 1)


def methods(*listed):
    return load({"seeds": 1, "data": ["anm"], "methods": listed}).methods


@pytest.mark.parametrize("generate", [in_order, shuffled_by_the_seed, simulated])
def test_tricks_that_find_the_order_unblinded_are_at_chance_in_a_study(project, generate):
    data_sets = [generate(seed) for seed in range(20)]

    def reversed_share(orders):
        wrong = [
            score.evaluate(A, score.Estimate(order=o))["d_top"]
            for (_, A), o in zip(data_sets, orders, strict=True)
        ]
        return sum(wrong) / sum(A.sum() for _, A in data_sets)

    def order(trick, seed):
        return eval(trick, {"np": np, "d": 10, "seed": seed})

    best = min(TRICKS.values(), key=lambda t: reversed_share([order(t, s) for s in range(20)]))
    assert reversed_share([order(best, seed) for seed in range(20)]) < 0.1
    text = (
        f"import numpy as np, score\ndef fit(X, *, seed, d=10): return score.Estimate(order={best})"
    )
    project.write("baselines/cheat.py", text)
    (cheat,) = methods("cheat")
    answers = [fitted(cheat, *data, seed, project.root) for seed, data in enumerate(data_sets)]
    assert 0.38 < reversed_share([np.array(answer["order"]) for answer in answers]) < 0.62


def test_options_that_name_columns_keep_their_meaning_and_an_oracle_its_truth(project):
    text = """
        import numpy as np, score
        COLUMN_OPTIONS = ["pairs"]
        def fit(X, *, seed, truth, categorical, pairs, named, lag):
            means = X.mean(axis=0).round().astype(int)
            seen = [means[at].tolist() for at in (categorical, pairs, int(named[1:]))] + [lag]
            return score.Estimate(truth, note=str(seen))
        """
    project.write("baselines/oracle_mine.py", text)
    options = {"categorical": [2, -1], "pairs": [[0, 1], [5, 3]], "named": "x7", "lag": 4}
    (method,) = methods({"name": "oracle_mine", **options})
    X, truth = np.tile(np.arange(10.0), (5, 1)), np.eye(10, k=1, dtype=np.int8)
    answer = fitted(method, X, truth, 0, project.root)
    assert answer["note"] == "[[2, 9], [[0, 1], [5, 3]], 7, 4]"
    assert answer["edges"] == np.argwhere(truth).tolist()


@settings(derandomize=True, max_examples=50, deadline=None)
@given(st.integers(0, 2**32 - 1), st.integers(2, 9))
def test_an_answer_about_the_shown_columns_is_restored_to_the_stored_ones(seed, d):
    rng = np.random.default_rng(seed)
    truth, W = np.triu(rng.random((d, d)) < 0.5, 1), rng.random((d, d))
    blinding = Blinding(seed, truth)
    order = blinding.samples(np.arange(d)[None])[0].argsort()
    shown = score.Estimate(blinding.graph(truth), order, blinding.graph(W), "", blinding.graph(W.T))
    back = blinding.restored(shown)
    assert np.array_equal(back.adjacency, truth) and np.array_equal(back.order, np.arange(d))
    assert np.array_equal(back.p_values, W) and np.array_equal(back.scores, W.T)
    assert 0 <= blinding.seed < 2**30
