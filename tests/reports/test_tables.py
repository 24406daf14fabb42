"""What the tables hold, from invented runs."""

import re
from dataclasses import replace
from itertools import combinations

import numpy as np
import pytest
from invented import FOUR, PAPER, data_sets, summary, texts, with_graphs
from scipy import stats

from score.evaluation import distances
from score.reports import chance, paired, published
from score.reports.ranking import rankings
from score.reports.significance import holm
from score.reports.summary import Spread
from score.reports.tables import differences, literature, means, paper, protocols, standings


def paper_data(levels=FOUR, **options):
    return [
        data
        for graph in ("ER1", "ER4")
        for noise in ("gauss", "laplace")
        for data in data_sets(PAPER | {"graph": graph, "noise": noise} | options, levels)
    ]


def test_z_and_verdicts():
    comparisons = published.compare(summary(data_sets(PAPER, FOUR)))
    found = {(c.method.label, c.metric.name): c for c in comparisons}
    ours = np.array([9, 11] * 5)
    welch = stats.ttest_ind_from_stats(10, ours.std(ddof=1), 10, 10.4, 3.9, 10, equal_var=False)
    assert found["score", "shd"].z == pytest.approx(welch.statistic)
    verdicts = [found[method, "shd"].verdict for method in ("score", "cam", "grandag")]
    assert verdicts == ["agrees", "better", "worse"]
    assert ("varsort", "shd") not in found


def test_a_figure_published_with_no_sd_is_compared_as_it_stands():
    sachs = data_sets({"generator": "sachs"}, {"score": 13, "cam": 14}, 1, metrics=["shd", "sid"])
    found = [(c.z, c.verdict) for c in published.compare(summary(sachs))]
    assert found == [(None, "equal"), (None, "better"), (None, "worse"), (None, "better")]


@pytest.mark.parametrize(
    ("scenario", "matches"),
    [
        ({"generator": "anm", "d": 50}, True),
        (PAPER | {"mechanism": "gp", "variance": "uniform", "standardize": "none"}, True),
        (PAPER | {"n": 1000.0, "hidden": 0.0}, True),
        (PAPER | {"variance": "unit"}, True),
        (PAPER | {"variance": "roots"}, False),
        (PAPER | {"n": 500}, False),
        (PAPER | {"mechanism": "sine"}, False),
        (PAPER | {"standardize": "after"}, False),
        (PAPER | {"hidden": 0.1}, False),
        (PAPER | {"from_a_later_release": 1}, False),
        (PAPER | {"generator": "mine"}, False),
        ({"generator": "sachs", "standardize": False}, True),
        ({"generator": "sachs", "standardize": "after"}, False),
        ({"generator": "sachs", "standardize": True}, False),
        ({"generator": "syntren"}, True),
        ({"generator": "syntren", "standardize": "none"}, False),
        ({"generator": "folder", "path": "a", "name": "syntren", "standardize": "after"}, True),
        ({"generator": "folder", "path": "a", "name": "syntren"}, False),
        ({"generator": "folder", "path": "syntren"}, False),
    ],
)
def test_only_the_published_data_are_compared(scenario, matches):
    assert bool(published.compare(summary(data_sets(scenario, {"score": 5})))) == matches


@pytest.mark.parametrize(
    ("entry", "matches"),
    [
        ({"display": "Ours"}, True),
        ({"options": {"cutoff": 0.001}, "defaults": {"cutoff": 0.001}}, True),
        ({"options": {"cutoff": 0.01}, "defaults": {"cutoff": 0.001}}, False),
        ({"select": {"metric": "shd"}}, False),
        ({"shipped": False}, False),
        ({"description": ""}, False),  # a command, in format 1
        ({"name": "mine", "display": "CAM"}, False),
    ],
)
def test_only_the_published_method_is_compared_or_gets_its_dashes(entry, matches):
    found = summary(data_sets(PAPER, {"cam": 5}), methods=[{"label": "cam", "name": "cam"} | entry])
    (table,) = paper.layouts(found)
    assert bool(published.compare(found)) == matches == (texts(table)[0][3] == "–")


def test_a_users_generator_called_anm_is_not_the_papers():
    options = {key: PAPER[key] for key in PAPER if key != "generator"}
    entry = {"generator": "anm", "options": options, "shipped": False}
    assert not published.compare(summary(data_sets(PAPER, FOUR), scenarios=[entry]))


def test_a_display_changes_only_the_name():
    levels = FOUR | {"mine": 0, "oracle_order": -5}
    shown = [{"label": m, "display": "oracle" if m == "mine" else "SCORE"} for m in levels]
    plain, renamed = (
        next(paper.layouts(summary(data_sets(PAPER, levels), methods=methods))).rows
        for methods in ([], shown)
    )
    plain, renamed = (
        [row for row in rows if "published" not in row[0].text] for rows in (plain, renamed)
    )
    assert [row[1:] for row in plain] == [row[1:] for row in renamed]
    assert [row[1].bold for row in renamed] == [False] * 4 + [True, False]
    assert [row[0].text for row in plain[:5]] == ["SCORE", "CAM", "GraN-DAG", "VarSort", "mine"]
    assert [row[0].text for row in renamed[:2]] == ["SCORE", "SCORE (cam)"]


def test_the_two_noise_rules_stay_apart_and_each_cell_is_accounted_for():
    both = summary(paper_data(), paper_data(FOUR | {"cam": 8, "score": 131}, variance="unit"))
    tables = {table.name: texts(table) for table in paper.layouts(both)}
    cams = {name: rows[2][1][:9] for name, rows in tables.items()}
    assert cams == {"table3": "2.0 ± 1.1", "table6": "2.0 ± 1.1"} | {
        "table3_unit": "8.0 ± 1.1",
        "table6_unit": "8.0 ± 1.1",
    }
    (rules,) = protocols.noise_rules(both)
    under = {
        (r["graph"], r["method"], r["metric"]): r["agrees_under"]
        for r in rules.records
        if r["noise"] == "gauss"
    }
    assert len(rules.records) == 32
    assert under["ER1", "score", "shd"] == "uniform" and under["ER1", "cam", "shd"] == "unit"
    assert under["ER4", "cam", "shd"] == "neither"
    assert not list(protocols.noise_rules(summary(paper_data())))


@pytest.mark.parametrize(("variance", "expected"), [("uniform", []), ("unit", ["17.3 ± 3.4"])])
def test_montagnas_cells_meet_unit_variance_only(variance, expected):
    found = summary(data_sets(PAPER | {"variance": variance}, {"das": 17}, metrics=["shd"]))
    assert [c.theirs.printed for c in published.compare(found)] == expected


def test_tuebingen_is_the_weighted_direction_beside_the_published():
    pairs = data_sets({"generator": "tuebingen"}, {"cam": 0}, 99, metrics=["shd"])
    for i, data in enumerate(pairs):
        fit = replace(data.fits["cam"], values={"shd": 1, "direction": float(i < 9)})
        pairs[i] = replace(data, fits={"cam": fit}, weight=30.0 if i < 9 else 1.0)
    (overview,), (beside,) = means.overview(summary(pairs)), literature.recorded(summary(pairs))
    assert texts(overview)[0][0] == "tuebingen (Direction accuracy)"
    assert overview.records[0]["mean"] == 0.75
    rows = {name: value.split()[0] for name, value, _ in texts(beside)}
    assert (rows["CAM"], rows["CAM (published)"], rows["GRCI (published)"]) == (
        "0.750",
        "0.578",
        "0.816",
    )
    assert not list(literature.recorded(summary(pairs[:20])))


@pytest.mark.parametrize(("rows", "beside"), [("all", True), (10000, True), (1000, False)])
def test_the_tunnels_published_figure_is_for_all_rows(rows, beside):
    found = summary(data_sets({"generator": "light_tunnel", "rows": rows}, {"cam": 30}, 1))
    assert bool(list(literature.recorded(found))) == beside


def test_other_methods_on_the_papers_data_are_not_table_3():
    found = summary(data_sets(PAPER, {"score": 5, "score_gp": 3, "oracle_order": 1}))
    assert not list(paper.layouts(found)) and list(literature.comparison(found))
    assert [row[1].bold for row in next(means.full(found)).rows] == [False, True, False]


def test_a_missing_row_or_value_is_counted():
    rows = data_sets(PAPER, {"a": 5, "b": 3})
    del rows[-1].fits["b"], rows[0].fits["a"].values["sid"]
    a, b = texts(next(means.full(summary(rows))))
    assert [re.findall(r"\d+/10", cell) for cell in (a[1], a[2], b[1])] == [[], ["9/10"], ["9/10"]]


@pytest.mark.parametrize(("true", "found", "undirected"), [(5, 9, 0), (20, 3, 0), (12, 12, 4)])
def test_chance_is_the_mean_of_random_dags(true, found, undirected):
    rng, d = np.random.default_rng(0), 8

    def random_dag(edges):
        A, order = np.zeros((d, d), int), rng.permutation(d)
        A[np.triu_indices(d, 1)] = rng.permutation(28) < edges
        return A[np.ix_(order, order)]

    truth = random_dag(true)
    truth[tuple(np.argwhere(truth.T)[:undirected].T)] = 1
    graphs = [random_dag(found) for _ in range(500)]
    for name, expected in chance.expected(truth, graphs[0]).items():
        values = [getattr(distances, name)(truth, graph) for graph in graphs]
        assert abs(np.mean(values) - expected) < 3 * stats.sem(values)


def test_the_full_table_gives_chance_where_the_graphs_are_stored():
    (data,) = with_graphs(seeds=[0], labels="a")
    data.fits["a"] = replace(data.fits["a"], edges=[[0, 1], [3, 2]])
    table = next(means.full(summary([data])))  # 5 true edges, 2 found, 6 pairs
    assert (table.columns[-1].label, texts(table)[0][-1]) == ("Chance SHD", "4.5")
    assert next(means.full(summary(data_sets(PAPER, FOUR)))).columns[-1].label == "Peak MB"


def test_times_from_several_machines_are_marked_and_never_bold():
    for elsewhere, marks in (([], ["", ""]), (["b"], [" [A]", " [B]"])):
        table = next(means.full(summary(data_sets(PAPER, {"a": 5, "b": 3}, elsewhere=elsewhere))))
        times = [row[-2] for row in table.rows]
        assert [cell.text for cell in times] == [f"5.00 ± 0.00{marks[0]}", f"3.00 ± 0.00{marks[1]}"]
        assert not any(cell.bold for cell in times)


def test_differences_are_paired_by_seed():
    rows = data_sets(PAPER, {"a": 5, "b": 8})
    del rows[2].fits["a"], rows[3].fits["b"]
    assert texts(next(differences.table(summary(rows))))[0][:2] == [
        "b − a",
        "3.0 (3.0, 3.0) (8/10)",
    ]


def test_a_users_method_is_set_against_each_shipped_one():
    levels = FOUR | {"das": 3, "mine": 7}
    pairs = [row[0] for row in texts(next(differences.table(summary(data_sets(PAPER, levels)))))]
    assert sum(pair.startswith("mine − ") for pair in pairs) == 5 and "DAS − CAM" not in pairs


@pytest.mark.parametrize("seeds", [4, 5])
def test_nothing_is_significant_on_under_five_seeds(seeds):
    levels = {"score": 50, "cam": 99}
    found = summary(*(data_sets(PAPER | {"d": 50 + k}, levels, seeds) for k in range(8)))
    for make in (differences.table, standings.ranks, literature.comparison):
        assert any(cell.bold for row in next(make(found)).rows for cell in row) == (seeds == 5)


def test_the_interval_agrees_with_scipys_bootstrap():
    x, w = np.random.default_rng(1).exponential(size=(2, 20))

    def mean(x, w, axis):
        return np.average(x, axis, w)

    theirs = stats.bootstrap((x, w), mean, paired=True, method="percentile", random_state=0)
    ours = paired.interval(Spread(dict(enumerate(x)), dict(enumerate(w)), 20, 20))
    assert ours == pytest.approx(tuple(theirs.confidence_interval), rel=0.03)


def ranked(levels):
    rows = [dict(zip("abcdef", row, strict=False)) for row in levels]
    groups = (data_sets({"generator": "g", "k": k}, row, 6) for k, row in enumerate(rows))
    return next(rankings(summary(*groups)))


@pytest.mark.parametrize("tied", [False, True])
def test_the_rank_tests_agree_with_scipy(tied):
    levels = np.random.default_rng(3).normal(size=(7 if tied else 14, 3)) + [1.5, 0, 1]
    levels = levels.round() if tied else levels
    ranking = ranked(levels)
    columns = levels[:, ["abc".index(method.label) for method in ranking.methods]].T
    assert ranking.methods[0].label == "b"
    assert pytest.approx(stats.rankdata(columns, axis=0)) == ranking.ranks.T
    assert ranking.friedman == pytest.approx(stats.friedmanchisquare(*columns).pvalue)
    exact = stats.PermutationMethod() if tied else "exact"  # by default, older ones approximate
    raw = [stats.wilcoxon(a, b, method=exact).pvalue for a, b in combinations(columns, 2)]
    assert ranking.pairs[np.triu_indices(3, 1)] == pytest.approx(holm(np.array(raw)))


def test_holm_agrees_with_statsmodels():
    # From multipletests(p, method="holm").
    p = np.array([0.04, 0.001, 0.03, 0.6, 0.012, 0.55])
    assert holm(p) == pytest.approx([0.12, 0.006, 0.12, 1, 0.06, 1])


def test_a_bar_joins_only_methods_that_do_not_differ():
    assert ranked([[k % 2, 1 - k % 2, 5 + k % 2, 6 - k % 2] for k in range(12)]).cliques == [
        (0, 1),
        (2, 3),
    ]


def test_methods_are_ranked_only_where_they_ran_and_recorded_data_apart():
    everywhere = {"a": 1, "b": 2, "oracle_order": 0}
    found = summary(
        *(data_sets(PAPER | {"d": d}, everywhere) for d in (20, 30, 40)),
        data_sets(
            PAPER | {"d": 10}, everywhere | {"slow": 0}, failing=[("a", s) for s in range(5)]
        ),
        data_sets({"generator": "sachs"}, {"a": 2, "b": 1}),
    )
    blocks = [([m.label for m in r.methods], r.scope) for r in rankings(found)]
    assert blocks == [
        (["a", "b"], "4 simulated scenarios"),
        (["slow", "b", "a"], "1 simulated scenario"),
        (["b", "a"], "1 recorded scenario"),
    ]


def test_cause_effect_pairs_and_other_uncovered_scenarios_get_a_ranking():
    metrics, three = ("shd", "shd_cpdag", "direction"), {"a": 1, "b": 2, "c": 3}
    found = summary(
        data_sets({"generator": "sachs"}, three, metrics=metrics),
        data_sets({"generator": "syntren"}, three, metrics=metrics),
        data_sets({"generator": "tuebingen"}, {"a": 1, "b": 2}, metrics=metrics),
    )
    headline, fair, shd = (
        [(r.label, len(r.scenarios), r.methods[0].label) for r in rankings(found, metric)]
        for metric in [*found.ranked_by, found.metrics[0]]
    )
    assert [block[1:] for block in headline] == [(2, "a"), (1, "b")]
    assert [block[1] for block in fair] == [2] and [block[1] for block in shd] == [2, 3]
