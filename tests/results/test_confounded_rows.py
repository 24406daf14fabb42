"""Confounded pairs and settled arrows in stored results."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from invented import study, with_graphs

from score.core.errors import InputError
from score.plugins.code import Code
from score.reports.loading import load
from score.results import folder
from score.results.merging import merge

V3 = Path(__file__).parents[1] / "data" / "results_v3"
ANSWER = {"edges": [[2, 1], [0, 3]], "confounded": [[1, 3]], "settled": [True, False]}


def data_set(true_pairs=((0, 2),), **answer):
    (data,) = with_graphs([0])
    data.fits["a"] = replace(data.fits["a"], **ANSWER | answer)
    return replace(data, confounded=true_pairs)


@pytest.mark.parametrize("pairs", [[[0, 2], [1, 2]], [], None])
def test_no_pairs_and_unknown_pairs_stay_apart(tmp_path, pairs):
    folder.write(tmp_path, study([data_set(pairs, confounded=pairs)]))
    results = load(tmp_path)
    for B in (results.confounded(seed=0), results.graph("a", seed=0).confounded):
        assert B is None if pairs is None else np.argwhere(np.triu(B & B.T)).tolist() == pairs
    assert np.argwhere(results.graph("a", seed=0).settled).tolist() == [[2, 1]]
    assert results.graph("b", seed=0).settled is None


def test_a_folder_without_the_columns_keeps_its_rows_when_it_is_written_again(tmp_path):
    stored = folder.read(V3)
    assert all(each.confounded is None for each in (*stored.data_sets, *stored.fits))
    folder.write(tmp_path, stored)
    assert (tmp_path / "runs.csv").read_text() == (V3 / "runs.csv").read_text()


@pytest.mark.parametrize("change", [{"confounded": []}, {"settled": [True, True]}])
def test_other_claims_are_another_answer(tmp_path, change):
    studies = {"A": study([data_set()]), "B": study([data_set(**change)])}
    with pytest.raises(InputError, match=f"the {next(iter(change))} \\w+ differ"):
        merge(studies)
    for name, each in studies.items():
        folder.write(tmp_path / name, each)
    (tmp_path / "B" / "graphs.parquet").replace(tmp_path / "A" / "graphs.parquet")
    with pytest.raises(InputError, match="from another run"):
        folder.read(tmp_path / "A")


@pytest.mark.parametrize(
    "change", [{"confounded": [[1, 1]]}, {"true_pairs": [[0, 4]]}, {"settled": [True]}]
)
def test_pairs_that_do_not_fit_the_variables_are_refused(tmp_path, change):
    folder.write(tmp_path, study([data_set(**change)]))
    with pytest.raises(InputError, match="do not fit its variables"):
        folder.read(tmp_path)


def test_a_merge_takes_the_true_pairs_from_the_folder_that_has_them():
    metrics = [{"name": "recall", "takes_true_pairs": True, **Code("same").entry}]
    old, new = (study([data_set(pairs)], metrics=metrics) for pairs in (None, [[0, 2]]))
    said = []
    merged = merge({"A": old, "B": new}, said.append)
    assert merged.data_sets[0].confounded == [[0, 2]]
    assert "measured without the true confounded pairs" in said[0]
    assert Code.of(merged.metadata["metrics"][0]) is None
    assert Code.of(merge({"A": new, "B": new}).metadata["metrics"][0]) == Code("same")
    with pytest.raises(InputError, match="the true confounded pairs differ"):
        merge({"A": new, "B": study([data_set([])])})
