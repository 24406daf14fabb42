"""Rankings within families, and tests that count nothing twice."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from invented import FOUR, PAPER, board, data_sets, study, summary, texts, with_graphs
from scipy import stats

from score import DataWarning
from score.reports import answers, independence, published
from score.reports.figures import ranks
from score.reports.grouping import summarise
from score.reports.loading import Results
from score.reports.ranking import rankings
from score.reports.significance import units_needed
from score.reports.tables import literature, standings, tuning
from score.results.records import StoredData, StoredFit


def test_blind_data_lead_and_each_source_counts_once():
    found = list(rankings(summarise(board())))
    assert [r.family for r in found] == ["theirs, blind", "theirs", "ours"]
    # CAM wins the three scenarios of one source, and SCORE those of two other sources.
    assert found[0].scope == "5 scenarios from 3 sources (theirs, blind)"
    assert [m.label for m in found[0].methods] == ["score", "cam", "das"]
    assert found[0].mean_ranks == pytest.approx([4 / 3, 5 / 3, 3])
    assert texts(next(standings.leaders(summarise(board()))))[0] == [
        *("Theirs, blind", "5", "3", "3", "SCORE (1.3)", "CAM (1.7)", "DAS (3.0)")
    ]


def test_a_family_can_be_chosen_and_a_scenario_has_its_own_name():
    results = Results(Path(), board())
    frame = results.table(where={"family": "theirs", "blind": False})
    assert set(frame.index.get_level_values("scenario")) == {"Genes"}
    with pytest.warns(DataWarning, match="left out 9 of 14 scenarios"):
        results.plot("rank")


def test_a_method_that_ran_a_part_is_in_the_main_figure_on_that_part():
    found = summarise(board(mine=[10, 11]))
    first = next(ranks.pictures(found))
    assert first.name == "rank" and "2 scenarios from 1 source (ours)" in first.title
    assert ">mine<" in first.svg
    assert answers.answer(found, standings.contests(found)).headline.startswith(
        "mine takes place 1"
    )


@pytest.mark.parametrize(("tests", "needed"), [(1, 6), (3, 7), (6, 8), (190, 13)])
def test_the_units_needed_are_the_fewest_on_which_wilcoxons_test_can_reject(tests, needed):
    least = [stats.wilcoxon(np.arange(1, n + 1)).pvalue * tests for n in (needed - 1, needed)]
    assert units_needed(tests) == needed and least[1] < 0.05 <= least[0]


def test_a_test_that_could_not_reject_is_not_reported_as_no_difference():
    found = summary(*(data_sets(PAPER | {"d": d}, FOUR) for d in (10, 20, 30, 40)))
    ranking = next(rankings(found))
    assert ranking.verdict.startswith("Too few scenarios to test")
    assert ranking.friedman is None and not ranking.cliques


def test_scenarios_that_share_their_graphs_count_once():
    def units(*scenarios):
        return independence.units(summary(*scenarios).scenarios)

    noises = [data_sets(PAPER | {"n": 100 + k}, FOUR) for k in range(20)]
    assert len(units(*noises)) == 1 and next(rankings(summary(*noises))).friedman is None
    assert len(units(*noises, data_sets(PAPER | {"d": 20}, FOUR))) == 2
    # A user's generator is judged by the graphs that are stored.
    assert units(with_graphs(k=1), with_graphs(k=2), with_graphs(d=9)) == [[0, 1], [2]]


def contest(values, own="a"):
    """values: (scenarios, seeds, methods). The scenarios share their graphs."""
    rows = [
        StoredData(
            "anm",
            {"n": 100 + k},
            seed,
            {m: StoredFit("ok", 1.0, values={"shd": x}) for m, x in zip(names, row, strict=True)},
        )
        for names in [[own, "cam", "score"]]
        for k, scenario in enumerate(values)
        for seed, row in enumerate(scenario)
    ]
    return summary(rows)


def test_methods_that_tie_share_a_place():
    found = contest([[[2, 1, 2]]])
    assert [row["place"] for row in next(standings.ranks(found)).records] == [1, 2, 2]
    (card,) = answers.answer(found, standings.contests(found)).cards
    assert sorted(row[0].text for row in card.rows) == ["1. CAM", "2. SCORE", "2. a"]


def test_a_users_method_is_tested_against_each_other_one_over_the_graphs():
    values = np.random.default_rng(0).normal(size=(3, 12, 3)) + [5, 8, 4.9]
    records = {r["against"]: r for r in next(standings.against_each(contest(values))).records}
    means = values.mean(axis=0)
    raw = [stats.wilcoxon(means[:, 0], means[:, j]).pvalue for j in (1, 2)]
    assert [records[m]["p"] for m in ("cam", "score")] == pytest.approx([2 * raw[0], raw[1]])
    assert (records["cam"]["wins"], records["cam"]["verdict"]) == (12, "ahead")
    assert records["score"]["verdict"] == "no clear difference"
    few = next(standings.against_each(contest(values[:, :6]))).records
    assert {r["verdict"] for r in few} == {"too few to test"}


def test_the_seeds_of_one_table_are_one_data_set():
    (first,) = with_graphs(seeds=[0])
    (found,) = standings.contests(summary([replace(first, seed=seed) for seed in range(20)]))
    assert found.scope == "1 data set of toy"


def test_a_reproduction_says_which_cells_disagree_and_why():
    found = summary(data_sets(PAPER, {"score": 10, "cam": 2}, metrics=["shd"]))
    answer = answers.answer(found, [])
    assert answer.headline.startswith("1 of 2 cells agree") and "better in 1" in answer.headline
    (card,) = answer.cards
    assert card.rows[0][0].text == "CAM" and "800 of the 1,000 rows" in card.below[0]


def test_a_heading_names_only_what_all_scenarios_share():
    tunnel = {"generator": "light_tunnel", "standardize": "after"}
    two = [data_sets(tunnel | more, FOUR, 1) for more in ({}, {"rows": "all"})]
    assert summary(*two).context == "light_tunnel, standardize=after"
    assert summary(*two, data_sets({"generator": "sachs"}, FOUR, 1)).context == ""


def test_published_accuracies_stand_beside_all_hundred_simulated_pairs():
    pairs = data_sets(
        {"generator": "sim_pairs", "variant": "SIM-G"}, {"cam": 0}, 100, (), ["direction"]
    )
    assert ["RESIT (published)", "0.77"] in [
        r[:2] for r in texts(next(literature.recorded(summary(pairs))))
    ]
    assert published.protocol(summary(pairs[:50]).scenarios[0]) is None


def test_the_table_of_tuning_sets_the_choice_beside_the_default():
    tried = [{"options": {"cutoff": x}, "value": mean} for x, mean in ((0.001, 9.0), (0.01, 7.5))]
    entry = {"label": "cam", "defaults": {"cutoff": 0.001}, "grid": {"cutoff": [0.001, 0.01]}}
    entry["select"] = {"metric": "shd"}
    entry["choice"] = {"chosen": {"cutoff": 0.01}, "value": 7.5, "candidates": tried}
    (table,) = tuning.changes(summarise(study(data_sets(PAPER, {"cam": 5}), methods=[entry])))
    assert texts(table) == [["CAM", "cutoff: 0.001, 0.01", "0.001", "0.01", "9.0", "7.5", "SHD"]]
