"""The stored results. tests/data/results_v* are frozen: every later release has to read them."""

import os
import shutil
import tempfile
from dataclasses import replace
from itertools import count
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from invented import study, with_graphs
from scipy.stats import rankdata

import score
from score.cli import main
from score.core.errors import InputError
from score.reports.loading import load
from score.results import derived, folder, sketch
from score.results.precision import kept_scores
from score.results.records import StoredData, StoredFit

V1, V2, V3 = (Path(__file__).parents[1] / "data" / f"results_v{version}" for version in (1, 2, 3))
SEEDED = settings(derandomize=True, deadline=None, max_examples=30, database=None)


def edit(path, old, new):
    assert old in path.read_text()
    path.write_text(path.read_text().replace(old, new, 1))


def stored(path):
    return {name: (path / name).read_bytes() for name in folder.FILES}


@pytest.mark.parametrize("rewritten", [False, True])
def test_format_1_opens_whole_and_says_what_it_lacks(tmp_path, rewritten):
    if rewritten:
        folder.write(tmp_path, folder.read(V1))
    results = load(tmp_path if rewritten else V1)
    assert results.format_version == (3 if rewritten else 1)
    assert results.runs["method"].tolist() == ["first", "=second", "first", "=second", "first"]
    assert results.runs["d"].dropna().tolist() == [3] * 4
    assert results.runs["sid"].dropna().to_dict() == {0: 2, 2: 4}
    assert results.study["methods"][1]["options"] == {"alpha": 0.1}
    where = {"generator": "anm", "seed": 0}
    assert np.argwhere(results.graph("first", **where).adjacency).tolist() == [[0, 1], [0, 2]]
    assert results.truth(**where).sum() == 3
    assert results.origin("first", **where)["versions"] == {"numpy": "2.4.6"}
    assert "the estimated graph of 1 of 3 fits" in results.lacks
    with pytest.raises(InputError, match="does not hold the graph of 'first'.*Format 1"):
        results.graph("first", generator="anm", seed=1)


def test_format_2_opens_whole():
    results = load(V2)
    assert results.lacks == ["the code of 3 of 3 fits, which is unknown"]
    assert results.runs[["d", "tag", "weight"]].iloc[-1].tolist() == [4, "007", 2]
    estimate = results.graph("Ours", seed=0, n=100)
    assert np.argwhere(estimate.adjacency).tolist() == [[0, 1], [2, 3]]
    assert estimate.order.tolist() == [2, 0, 1, 3]
    assert estimate.scores[2, 1] == 9 / 8 and np.isnan(estimate.scores[1, 1])
    assert results.truth(seed=0).sum(axis=1).tolist() == [3, 1, 1, 0]
    assert [results.origin("a", seed=seed)["commit"][0] for seed in (0, 1)] == ["c", "d"]
    assert results.study["methods"][1]["choices"][0]["chosen"] == {"alpha": 0.2}
    assert "<td" in results._repr_html_() and "Ours" in results._repr_html_()


@pytest.mark.parametrize(
    ("method", "where", "message"),
    [
        ("a", {}, "2 data sets match; also give seed"),
        ("a", {"seed": 7}, "no seed 7; the seeds are 0, 1"),
        ("a", {"seed": 0, "d": 5}, r"unknown d '5' \(valid: 4\)"),
        ("a", {"seed": 0, "tagg": "007"}, "did you mean 'tag'"),
        ("c", {"seed": 0}, "unknown method 'c'"),
        ("b", {"seed": 1}, "no answer.*stopped, after 60 s"),
    ],
)
def test_asking_for_a_graph_that_is_not_there(method, where, message):
    with pytest.raises(InputError, match=message):
        load(V2).graph(method, **where)


def test_format_3_opens_whole_and_is_what_the_writer_writes(tmp_path):
    results = load(V3)
    assert results.lacks == [] and results.runs["cpu_seconds"].gt(0).all()
    assert set(results.runs["code"]) == {method["code"] for method in results.study["methods"]}
    folder.write(tmp_path, folder.read(V3))
    for name in ("runs.csv", "study.json"):
        assert (tmp_path / name).read_text() == (V3 / name).read_text()


@SEEDED
@given(
    st.text("=+-@'\",; \t\r\nNA1é", min_size=1, max_size=6) | st.text(min_size=1, max_size=6),
    st.floats(allow_nan=False, allow_infinity=False),
)
def test_text_and_numbers_come_back_unchanged(text, number):
    fit = StoredFit("ok", values={"metric": number}, note=text)
    row = {"option": text, "method": text, "metric": number, "note": text}
    with tempfile.TemporaryDirectory() as path:
        folder.write(Path(path), study([StoredData("g", {"option": text}, 0, {text: fit})]))
        assert load(path).runs[list(row)].to_dict("records") == [row]


def test_a_users_column_keeps_a_name_that_format_2_also_has(tmp_path):
    fit = StoredFit("ok", values={"machine": 5, "weight_": 6})
    folder.write(tmp_path, study([StoredData("g", {"weight": 3}, 0, {"a": fit}, weight=0.5)]))
    (data,) = folder.read(tmp_path).data_sets
    assert (data.options, data.weight, data.fits["a"].values) == ({"weight": 3}, 0.5, fit.values)

    (tmp_path / "old").mkdir()
    (tmp_path / "old/runs.csv").write_text("generator,seed,method,status,weight\ng,0,a,ok,7\n")
    (data,) = folder.read(tmp_path / "old").data_sets
    assert (data.weight, data.fits["a"].values) == (1, {"weight": 7})


def test_rows_filtered_in_pandas_keep_their_graphs(tmp_path):
    folder.write(tmp_path, study(with_graphs(n=10), with_graphs()))
    before = load(tmp_path).graph("b", n=10, seed=1)
    runs = pd.read_csv(tmp_path / "runs.csv")  # in which n becomes 10.0
    runs[runs["method"] == "b"].to_csv(tmp_path / "runs.csv", index=False)
    assert np.array_equal(load(tmp_path).graph("b", n=10, seed=1).scores, before.scores)


@SEEDED
@given(st.integers(0, 99), st.sampled_from([1, 1e-9, 1e-15]), st.lists(st.floats(), max_size=9))
def test_stored_scores_keep_every_order_and_tie(seed, closeness, odd):
    rng = np.random.default_rng(seed)
    W = rng.choice([-1, 1], 400) * (1 + closeness * rng.integers(0, 300, 400) / 3)
    W[: len(odd)] = odd
    kept = kept_scores(W)
    np.testing.assert_array_equal(*(rankdata(x, nan_policy="omit") for x in (kept, W)))
    np.testing.assert_allclose(kept, W, rtol=1e-5, atol=1e-300)
    np.testing.assert_array_equal(kept_scores(kept), kept)


def test_a_fit_with_all_its_scores_takes_about_three_bytes_a_pair(tmp_path):
    data_sets = with_graphs(seeds=range(4), labels="abcde", d=50)
    folder.write(tmp_path, study(data_sets))
    assert (tmp_path / "graphs.parquet").stat().st_size < 20 * 50 * 49 * 3.6
    scores = load(tmp_path).graph("c", seed=2).scores
    assert np.array_equal(scores, kept_scores(data_sets[2].fits["c"].scores))


def test_a_sketch_forgives_last_digits_and_nothing_else():
    X = score.simulate(d=5, n=1000, mechanism="sine").samples.to_numpy()
    X = np.c_[X, np.full(1000, 0.1)]
    noise = np.random.default_rng(0).normal(size=X.shape) * X.std(axis=0)
    known = sketch.sketch(X)
    assert sketch.difference(known, sketch.sketch(X + 1e-6 * noise)) is None
    one_cell = X.copy()
    one_cell[17, 2] += 0.02 * X[:, 2].std()
    changes = [one_cell, X[::-1], X[:, [1, 0, 2, 3, 4, 5]], 1.001 * X, X + 0.01, X + 0.01 * noise]
    for changed in [*changes, X[1:], X[:, 1:]]:
        assert sketch.difference(known, sketch.sketch(changed))


class Killed(BaseException):
    pass


@pytest.mark.parametrize("old", [V1, V2])
def test_a_kill_at_any_step_leaves_the_old_rows_or_the_new(tmp_path, monkeypatch, old):
    new = study(with_graphs(seeds=[5], labels="z"), title="new")
    folder.write(tmp_path / "clean", new)
    outcomes = set()
    for last in count():
        path, steps = shutil.copytree(old, tmp_path / str(last)), count()
        derived.replace(path, {"report.html": "old", "tables/full.md": "old"})

        def dying(function, last=last, steps=steps):
            def step(*args, **options):
                if next(steps) >= last:  # nothing happens after a kill, not even clearing up
                    raise Killed
                return function(*args, **options)

            return step

        with monkeypatch.context() as patch:
            for name in ("rename", "replace", "unlink", "mkdir", "rmdir", "fsync"):
                patch.setattr(os, name, dying(getattr(os, name)))
            try:
                folder.write(path, new)
                break
            except Killed:
                pass
        found = load(path)
        is_new = found.study["title"] == "new"
        outcomes.add(is_new)
        assert found.runs.equals(load(tmp_path / "clean" if is_new else old).runs)
        if is_new:
            assert not (path / "report.html").exists() and not (path / "tables/full.md").exists()
        if (path / "runs.csv").exists():
            has_new = [b"new" in (path / "study.json").read_bytes()]
            assert has_new == [b",z," in (path / "runs.csv").read_bytes()]
        folder.write(path, new)
        assert stored(path) == stored(tmp_path / "clean") and not (path / "graphs.json").exists()
    assert outcomes == {False, True}


def test_graphs_from_another_run_are_refused(tmp_path):
    (data,) = with_graphs(seeds=[0])
    other = replace(data, fits={"a": data.fits["b"]})
    for name, content in (("one", data), ("two", other)):
        folder.write(tmp_path / name, study([content]))
    shutil.copy(tmp_path / "two/graphs.parquet", tmp_path / "one")
    with pytest.raises(InputError, match="from another run.*'a'"):
        load(tmp_path / "one")


@pytest.mark.parametrize(
    ("frozen", "name", "old", "new", "message"),
    [
        (V1, "runs.csv", ",,,1\n", ",,,4\n", "version 4, newer.*upgrade"),
        (V1, "study.json", '"format_version": 1', '"format_version": 4', "version 4, newer"),
        (V1, "graphs.json", '"format_version":1', '"format_version":4', "version 4, newer"),
        (V1, "study.json", "{", "", "not valid JSON"),
        (V1, "study.json", '"label": "first", ', "", "methods.*label"),
        (V1, "graphs.json", '"truth"', '"true"', "scenarios.*truth"),
        (V1, "graphs.json", "[1,2]", "[1,3]", "do not fit its variables"),
        (V1, "graphs.json", "[1,2]", "[1]", "cannot be read"),
        (V1, "runs.csv", "status", "state", "no column 'status'"),
        (V1, "runs.csv", "sid", "shd", "two columns named 'shd'"),
        (V1, "runs.csv", "ok,0.7", "okay,0.7", "line 4.*did you mean 'ok'"),
        (V1, "runs.csv", "0.7,100.0,3", "0.7,100.0,three", "line 4: shd is 'three'"),
        (V1, "runs.csv", "0.7,100.0,3", "0.7,100.0,inf", "line 4: shd is 'inf'"),
        (V1, "runs.csv", "0.7,100.0,3", "0.7,100.0", "line 4: 17 cells"),
        (V1, "runs.csv", "1,first,ok", "0,first,ok", "line 4: repeats"),
        (V2, "graphs.parquet", None, None, "graphs.parquet cannot be read"),
    ],
)
def test_a_newer_or_damaged_file_is_refused_before_anything_is_written(
    tmp_path, capsys, frozen, name, old, new, message
):
    path = shutil.copytree(frozen, tmp_path / "study")
    if old:
        edit(path / name, old, new)
    else:
        os.truncate(path / name, 900)
    with pytest.raises(InputError, match=message):
        load(path)
    assert main(["figures", str(path)]) == 2 and len(list(path.iterdir())) == 3
