"""Failing never improves a rank, a bold mark or a test."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from invented import PAPER, summary, texts
from matplotlib.text import Text

from score.reports import published
from score.reports.figures import ranks
from score.reports.figures.canvas import Canvas
from score.reports.ranking import rankings
from score.reports.tables import differences, means, standings
from score.results.records import StoredData, StoredFit

TIMEOUT = StoredFit("timeout", 60.0)
NO_GRAPH = StoredFit("ok", 1.0, values={})


def contest(values, labels, metric="shd", options=None):
    """values: (scenarios, seeds, methods), with NaN for a timeout."""

    def fit(value):
        return TIMEOUT if np.isnan(value) else StoredFit("ok", 1.0, values={metric: float(value)})

    return [
        StoredData(
            "anm", options or {"d": 10 + k}, seed, dict(zip(labels, map(fit, row), strict=True))
        )
        for k, scenario in enumerate(values)
        for seed, row in enumerate(scenario)
    ]


def standing(found, label):
    """All that is said of a method, by kind, as numbers where higher is better for it."""
    ranking = next(rankings(found))
    labels = [method.label for method in ranking.methods]
    i, sign = labels.index(label), -1 if found.metrics[0].higher_is_better else 1
    row = next(r for r in next(standings.ranks(found)).records if r["method"] == label)
    said = {"place": -i, "mean rank": -row["mean_rank"], "best in": row["best_in"]}
    for k, rank in enumerate(ranking.ranks[:, i]):
        said["rank", k] = -rank
    for each in standings.contests(found):
        for j in set(range(len(labels))) - {i}:
            verdict = each.outcome(i, j).verdict
            said["head to head", labels[j]] = (verdict == "ahead") - (verdict == "behind")
    full = next(means.full(found))
    for heading, rows in full.sections.items():
        said["bold", heading] = next(row[1].bold for row in rows if row[0].text == label)
    for record in next(differences.table(found)).records:
        if label in (record["method"], record["minus"]):
            low, high = (
                (-np.inf, np.inf) if record["low"] is None else (record["low"], record["high"])
            )
            lead = sign * (-1 if record["method"] == label else 1) * np.array([low, high])
            pair = record["scenario"], record["method"], record["minus"]
            said["paired win", pair] = lead.min() > 1e-9
            said["paired defeat", pair] = -int(lead.max() < -1e-9)
    return said


@settings(max_examples=120, derandomize=True, deadline=None, database=None)
@given(
    seed=st.integers(0, 10**6),
    shape=st.tuples(st.integers(1, 4), st.integers(1, 6), st.integers(2, 4)),
    share=st.sampled_from([0, 0.1, 0.6]),
    metric=st.sampled_from(["shd", "f1"]),
)
def test_turning_any_fit_into_a_failure_never_moves_that_method_up(seed, shape, share, metric):
    rng, labels = np.random.default_rng(seed), "abcd"[: shape[2]]
    values = rng.integers(0, 4, shape) + rng.integers(0, 4, shape[2]) * 1.0
    values[rng.random(shape) < share] = np.nan
    values[0, 0] = 1  # so that the metric is defined for some fit
    fit = tuple(rng.integers(0, size) for size in shape)
    before = standing(summary(contest(values, labels, metric)), labels[fit[2]])
    values[fit] = np.nan
    after = standing(summary(contest(values, labels, metric)), labels[fit[2]])
    assert not [key for key in before if after[key] > before[key]]


@settings(max_examples=120, derandomize=True, deadline=None, database=None)
@given(seed=st.integers(0, 10**6), scenarios=st.integers(6, 12), earlier=st.integers(0, 2))
def test_a_failure_wins_no_test_and_weakens_no_defeat(seed, scenarios, earlier):
    rng = np.random.default_rng(seed)
    values = rng.normal(size=(scenarios, 5, 3)) + rng.normal(size=3)
    values[rng.integers(0, scenarios, earlier), 0, 0] = np.nan

    def tests():
        ranking = next(rankings(summary(contest(values, "abc"))))
        a, b, c = np.argsort([method.label for method in ranking.methods])
        return ranking.pairs[a, [b, c]], ranking.differ[a, [b, c]]

    gaps = np.nan_to_num(values.mean(axis=1)[:, :1] - values.mean(axis=1)[:, 1:], nan=99)
    is_behind = (np.sign(gaps) * (abs(gaps).argsort(axis=0).argsort(axis=0) + 1)).sum(axis=0) > 0
    p, differ = tests()
    values[rng.integers(scenarios), rng.integers(5), 0] = np.nan
    p_after, differ_after = tests()
    assert (p_after <= p + 1e-12)[is_behind].all() and (differ_after >= differ)[is_behind].all()
    is_ahead = (np.nan_to_num(values.mean(axis=1), nan=99)[:, :1] < values.mean(1)[:, 1:]).mean(0)
    assert (p_after[is_ahead > 0.8] == 1).all()


@pytest.mark.parametrize("dodge", [TIMEOUT, NO_GRAPH], ids=["timeout", "no graph"])
def test_a_copy_of_cam_that_dodges_its_two_worst_seeds_of_five_comes_last(dodge):
    cam = np.sort(np.random.default_rng(0).integers(1, 30, (18, 5, 1)), axis=1)
    rows = contest(np.repeat(cam, 2, axis=2), ["copy", "cam"])
    found = summary([replace(d, fits=d.fits | {"copy": dodge}) if d.seed > 2 else d for d in rows])
    ranking = next(standings.ranks(found))
    assert texts(ranking) == [
        ["CAM", "1.00", "18", "1.00", "0/90", ""],
        ["copy", "2.00", "0", "1.00", "36/90", "7.6e-06"],
    ]
    assert "fewer failures" in ranking.note and ranking.records[1]["failures"] == 36
    assert [(row[1].bold, row[2].bold) for row in next(means.overview(found)).rows] == [
        (False, True)
    ] * 18
    assert {row[1] for row in texts(next(differences.table(found)))} == {"at most 0.0 (3/5)"}
    figure = ranks.draw(Canvas(found), next(rankings(found)))
    assert "2.0, 36 failed" in [text.get_text() for text in figure.findobj(Text)]


def test_a_failure_earns_no_verdict_against_a_published_cell():
    options = {key: PAPER[key] for key in PAPER if key != "generator"}
    values = np.array([8.0, 9] * 4 + [90, 90]).reshape(1, 10, 1)
    found = summary(contest(np.where(values < 90, values, np.nan), ["cam"], options=options))
    assert [(c.z, c.verdict) for c in published.compare(found)] == [(None, "failed runs")]


def test_one_failure_of_an_order_alone_does_not_rank_it_by_shd():
    rows = contest(np.ones((1, 5, 2)), "ab")
    for data in rows:
        data.fits["order"] = NO_GRAPH if data.seed else TIMEOUT
    assert [method.label for method in next(rankings(summary(rows))).methods] == ["a", "b"]
    assert [row[0] for row in texts(next(differences.table(summary(rows))))] == ["b − a"]
