"""The default ``discover`` gives the right answer for each file in tests/data/untidy."""

import re
from functools import cache
from pathlib import Path

import pandas as pd
import pytest

import score

pytestmark = pytest.mark.filterwarnings("ignore::score.DataWarning")
FOLDER = Path(__file__).parents[1] / "data" / "untidy"
TEXTBOOK = "temp press > output; output > profit"
# These pairs and no others are joined, and no wrong arrow is settled.
EXACT = {
    "textbook": TEXTBOOK,
    "product": "a b > y",
    "pair": "load > strain",
    "hetero": "income > spend",
    "rare_label": "age income debt > default",
    "lognormal": "",
    "censored": "dose weight > conc",
    "counts": "spend > visits; visits > orders; orders > returns",
    "one_bad_row": "",
    "missing": TEXTBOOK,
    "sentinel": TEXTBOOK,
    "meanimputed": TEXTBOOK,
    "duplicates": "",
    "panel": "shop > sales staff rent debt margin churn",
    "site_id": "site_id > a b c d",
    "intcodes": "clinic > wait cost",
    "dummies": "arm_low arm_high weight > response",
    "walks": "",
}
# The data may not tell, so it is enough that no wrong edge is settled.
SAFE = {
    "stars": "workload support > stress; stress > sleep quit",
    "hidden": "",
    "total": "rent > food; rent food travel > total",
    "total_rounded": "rent > food; rent food travel > total",
    "derived": "distance minutes > speed; distance > fuel",
}
NOTED = {
    "missing": "'temp' (67)",
    "sentinel": "-999 in 'humid' (50 rows)",
    "meanimputed": "19.8245 in 'temp' (119 rows)",
    "duplicates": "400 of 600 rows repeat",
    "panel": "the 40 values of 'shop'",
    "site_id": "the 6 values of 'site_id'",
    "intcodes": "'clinic' (15 levels)",
    "dummies": "'arm_low', 'arm_high' are never 1 together",
    "walks": "conditioned on its own past",
    "total": "'total' = 'rent' + 'food' + 'travel'",
    "total_rounded": "'total' = 'rent' + 'food' + 'travel'",
    "derived": "'speed' = 'distance' / 'minutes'",
}


@cache
def answer(name):
    return score.discover(FOLDER / f"{name}.csv", n_jobs=1)


def arrows(text):
    sides = [[side.split() for side in part.split(">")] for part in text.split(";") if part]
    return {(a, b) for causes, effects in sides for a in causes for b in effects}


def settled(result):
    table = result.to_frame()
    table = table[~table.direction_doubtful]
    return set(zip(table.cause, table.effect, strict=True))


@pytest.mark.parametrize("name", EXACT | SAFE)
def test_the_graph_is_right_and_each_decision_has_one_note(name):
    result, truth = answer(name), arrows((EXACT | SAFE)[name])
    assert settled(result) <= truth
    if name in EXACT:
        assert set(map(frozenset, result.edges)) == set(map(frozenset, truth))
    decisions = [note for note in result.notes if "--" in note]
    assert [NOTED[name] in note for note in decisions] == [True] * (name in NOTED)


@pytest.mark.parametrize(
    "name", ["textbook", "product", "pair", "hetero", "rare_label", "censored"]
)
def test_plain_arrows_point_the_right_way(name):
    assert set(answer(name).edges) == arrows(EXACT[name])


def test_a_forbidden_arrow_gives_the_other():
    prior = {"forbidden": [("rain", "mud")]}
    assert score.discover(FOLDER / "forbid.csv", prior=prior, n_jobs=1).edges == [("mud", "rain")]


def test_reversed_rows_give_the_same_answer():
    pd.testing.assert_frame_equal(answer("roworder").to_frame(), answer("roworder_rev").to_frame())


def test_an_accent_makes_no_second_level():
    frame = pd.read_csv(FOLDER / "accents.csv")
    assert frame.site.nunique() == 3
    for table in (frame, FOLDER / "accents.csv"):
        assert "two levels was read as 0/1: 'site'" in score.discover(table, "empty").notes[0]


def test_a_covariance_file_is_refused_as_one():
    with pytest.raises(score.InputError, match="covariance"):
        score.discover(FOLDER / "covariance.txt")


def test_a_named_group_is_no_variable_under_any_method():
    for method in ("score_flex", "cam"):
        result = score.discover(FOLDER / "panel.csv", method, group="shop", n_jobs=1)
        assert result.edges == [] and "shop" not in result.order and len(result.order) == 6


def test_an_unknown_role_leaves_doubt_that_the_prior_removes():
    parts = arrows("rent food travel > total")
    assert parts <= set(answer("total").edges) and not settled(answer("total"))
    result = score.discover(FOLDER / "total.csv", prior={"leaves": ["total"]}, n_jobs=1)
    assert parts <= settled(result)
    assert arrows("distance minutes > speed") <= settled(answer("derived"))


def test_several_troubles_at_once_with_refits_a_prior_and_a_report(tmp_path):
    frame = pd.read_csv(FOLDER / "dummies.csv")[:300]
    frame = frame.assign(arm_none=1 - frame.arm_low - frame.arm_high, flat=1.0)
    frame.loc[::10, "weight"] = -99
    result = score.discover(
        pd.concat([frame, frame[:50]]), bootstrap=2, prior={"roots": ["arm_low"]}, n_jobs=1
    )
    assert set(result.edges) == arrows("arm_none arm_low arm_high weight > response")
    table = result.to_frame().set_index("cause")
    assert table.sign["arm_high"] == 1 and table.sign["arm_none"] == -1
    assert (table.stability == 1).all() and result.settings["rows"] == 300
    assert list(result.adjacency) == list(frame)
    result.save(tmp_path)
    page = (tmp_path / "report.html").read_text("utf-8")
    assert all(f"--as-is {step}" in page for step in ("repeats", "codes", "dummies"))


def test_the_manuals_example_has_the_notes_and_edges_that_it_shows():
    docs = Path(__file__).parents[2] / "docs"
    page = (docs / "discover.md").read_text("utf-8")
    result = score.discover(docs / "shops.csv", n_jobs=1)
    assert result.notes == re.findall(r"^score: note: (.*)", page, re.MULTILINE)
    assert set(result.edges) == set(re.findall(r"^([a-z]+),([a-z]+),0\.", page, re.MULTILINE))


def test_codes_are_numbers_to_a_method_whose_options_rule_out_categories():
    with pytest.warns(score.DataWarning, match="clinic"):
        result = score.discover(FOLDER / "intcodes.csv", "score_gp", n_jobs=1)
    assert result.edges and not any("categor" in note for note in result.notes)
