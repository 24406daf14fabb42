"""Joining results folders."""

from dataclasses import replace

import pytest
from invented import study, with_graphs

from score import reports as render
from score.cli import main
from score.core.errors import InputError
from score.plugins.code import Code
from score.reports.loading import load
from score.results import folder
from score.results.merging import merge
from score.results.records import StoredFit, StoredStudy


def test_one_label_has_one_choice_for_all_scenarios():
    def part(seed, k):
        entry = {"label": "a", "choice": {"chosen": {"k": k}, "value": seed}}
        return study(with_graphs([seed], "a"), methods=[entry])

    merged = merge({"A": part(0, 1), "B": part(1, 1)})
    assert merged.metadata["methods"][0]["choice"] == {"chosen": {"k": 1}, "value": 0}
    with pytest.raises(InputError, match="chose {'k': 2} for all scenarios in B"):
        merge({"A": part(0, 1), "B": part(1, 2)})


def test_folders_are_joined_and_each_row_keeps_its_machine(tmp_path, monkeypatch, capsys):
    drawn = []
    monkeypatch.setattr(render, "render", lambda out, force: drawn.append(out))
    monkeypatch.chdir(tmp_path)
    folder.write(tmp_path / "A", study(with_graphs()))
    folder.write(tmp_path / "B", study(with_graphs((1, 2), "bc", processor="there")))
    assert main(["merge", "A", "B", "--out", "C"]) == 0 and drawn
    merged = load("C")
    rows = merged.runs["method"] + merged.runs["seed"].astype(str)
    assert rows.tolist() == ["a0", "b0", "a1", "b1", "c1", "b2", "c2"]
    assert (merged.graph("c", seed=2).scores == load("B").graph("c", seed=2).scores).all()
    assert merged.table("seconds")["seconds", "machines"].tolist() == ["A", "A+B", "B"]
    assert merged.study["scenarios"][0]["seeds"] == [0, 1, 2]

    assert main(["merge", "A", "B", "--out", "C"]) == 0
    assert main(["merge", "A", "--out", "C"]) == 2 and len(load("C").runs) == 7
    assert "holds 3 other rows" in capsys.readouterr().err
    assert main(["merge", "A", "--out", "C", "--force"]) == 0 and len(load("C").runs) == 4


@pytest.mark.parametrize(
    ("of_data", "of_fit", "message"),
    [
        ({"truth": [[3, 0]]}, {}, "the true graphs differ"),
        ({"sketch": [100.0, *[0.0, 2.0, 0.0, 0.0] * 4]}, {}, "the samples differ in 4 of 4"),
        ({"sketch": None, "shared": {"varsortability": 0.9}}, {}, "varsortability is 0.5 and 0.9"),
        ({"weight": 9}, {}, "weights are 1 and 9"),
        ({}, {"values": {"shd": 99}}, "'a' on toy, d=4, seed 0 differs in A and B: shd is"),
        ({}, {"edges": []}, "the graphs differ"),
        ({}, {"order": [9, 9, 9, 9]}, "the orders differ"),
    ],
)
def test_rows_that_conflict_are_refused_by_name(of_data, of_fit, message):
    (data,) = with_graphs(seeds=[0])
    other = replace(data, fits={"a": replace(data.fits["a"], **of_fit)}, **of_data)
    with pytest.raises(InputError, match=message):
        merge({"A": study([data]), "B": study([other])})


def test_one_label_cannot_mean_two_methods():
    studies = {
        name: study(with_graphs([seed]), methods=[{"label": "a", "options": {"ridge": seed}}])
        for seed, name in enumerate("AB")
    }
    with pytest.raises(InputError, match="'a' has the options {'ridge': 0} in A and {'ridge': 1}"):
        merge(studies)


def test_a_finished_fit_replaces_a_failed_one_and_that_is_said():
    (data,), said = with_graphs(seeds=[0]), []
    failed = replace(
        data, fits={"a": StoredFit("timeout", values=dict.fromkeys(data.fits["a"].values))}
    )
    merged = merge({"A": study([failed]), "B": study([data])}, said.append)
    assert [fit.status for fit in merged.fits] == ["ok", "ok"]
    assert said == ["'a' on toy, d=4, seed 0 failed in one folder; kept the fit in B"]


def test_a_default_that_is_spelled_out_is_the_same_scenario():
    entry = {"generator": "toy", "options": {"d": 4}, "defaults": {"n": 100}}
    first = study(with_graphs(labels="a"), scenarios=[entry])
    merged = merge({"A": first, "B": study(with_graphs(labels="b", n=100))})
    assert [list(data.fits) for data in merged.data_sets] == [["a", "b"]] * 2


def test_a_metric_from_other_code_is_refused():
    studies = {
        name: study(with_graphs([seed]), metrics=[{"name": "shd", "code": name}])
        for seed, name in enumerate("AB")
    }
    with pytest.raises(InputError, match="the metric 'shd' has other code in B"):
        merge(studies)


def test_a_shipped_metric_from_another_release_is_joined_and_loses_its_code():
    def studies(metric):
        return {
            name: study(
                with_graphs([seed]), metrics=[{"name": metric, "shipped": True, **Code(name).entry}]
            )
            for seed, name in enumerate("AB")
        }

    assert Code.of(merge(studies("shd")).metadata["metrics"][0]) is None
    with pytest.raises(InputError, match="the metric 'own' has other code in B"):
        merge(studies("own"))


def coded(seed, code, described=True):
    (data,) = with_graphs([seed], "a")
    data.fits["a"] = replace(data.fits["a"], code=code.digest if code else "")
    entry = {"label": "a"} | (code.entry if code else {})
    return StoredStudy({"methods": [entry]} if described else {}, [data])


@pytest.mark.parametrize("described", [True, False], ids=["whole", "runs.csv alone"])
@pytest.mark.parametrize("other", [Code("new"), Code("old", {"w.txt": "2"}), None])
def test_one_label_cannot_have_two_codes(other, described):
    first = coded(0, Code("old", {"w.txt": "1"}))
    assert len(merge({"A": first, "B": coded(1, Code("old", {"w.txt": "1"}), described)}).fits) == 2
    with pytest.raises(InputError, match="the method 'a' has"):
        merge({"A": first, "B": coded(1, other, described)})


def test_fits_that_read_different_files_of_one_version_get_one_code():
    merged = merge({n: coded(seed, Code("old", {n: "1"})) for seed, n in enumerate("AB")})
    assert {fit.code for fit in merged.fits} == {Code("old", {"A": "1", "B": "1"}).digest}
