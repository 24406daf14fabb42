"""The paper's fourteen tables and the figure of all its cells, from invented runs."""

import csv
import io
from dataclasses import replace

import pytest
from invented import FOUR, PAPER, data_sets, summary, texts
from matplotlib.text import Text

from score.plugins import catalogue
from score.reports import contents, formats, page, published
from score.reports.figures import agreement
from score.reports.figures.canvas import Canvas
from score.reports.tables import means, paper, protocols, times

with (catalogue.shipped("studies") / "published.csv").open() as file:
    CELLS = list(csv.DictReader(file))
SCENARIOS = list(dict.fromkeys((c["graph"], c["noise"], c["d"]) for c in CELLS if c["graph"]))
MEANS = {(c["graph"], c["noise"], c["d"], c["method"], c["metric"]): c["mean"] for c in CELLS}


def override(sizes, **options):
    return [{"only": {"d": sizes}, "options": options}]


METHODS = [
    {"label": "score"},
    {"label": "cam", "overrides": override([10, 20], neighbours=False)},
    {"label": "grandag", "overrides": override([20], neighbours=True)},
    {"label": "other_form", "name": "grandag", "options": {"neighbours": False}},
    {"label": "varsort"},
    {"label": "ges"},
    {"label": "score_order", "name": "score", "options": {"pruner": None}},
    {"label": "score_gp"},
]
METHODS = [{"shipped": True} | entry for entry in METHODS]


def as_published(labels, shifts=(), **options):
    """The 24 scenarios, where each mean is the published one plus its shift, or else 7."""
    found = []
    for graph, noise, d in SCENARIOS:
        scenario = PAPER | {"graph": graph, "noise": noise, "d": int(d)} | options
        for data in data_sets(scenario, dict.fromkeys(labels, 7)):
            for label, fit in data.fits.items():
                keys = {name: (graph, noise, d, label, name) for name in fit.values}
                values = {
                    name: float(MEANS.get(key, 7)) + dict(shifts).get(key, 0) + (-1) ** data.seed
                    for name, key in keys.items()
                }
                if label == "ges":
                    values = {"shd": values["shd"], "parent_aid": 33}
                data.fits[label] = replace(fit, values=values)
            found.append(data)
    return found


@pytest.fixture(scope="module")
def whole():
    shifts = {
        ("SF4", "gauss", "20", "grandag", "shd"): 10,
        ("ER4", "gauss", "10", "cam", "sid"): -30,
    }
    return summary(as_published([entry["label"] for entry in METHODS], shifts), methods=METHODS)


@pytest.fixture(scope="module")
def tables(whole):
    return {table.name: table for table in paper.layouts(times.judged(whole))}


def test_every_published_cell_stands_in_the_table_of_its_number(tables):
    levels = {"score": 12, "cam": 12, "grandag": 12}
    both = summary(*(data_sets({"generator": name}, levels) for name in ("sachs", "syntren")))
    tables = tables | {table.name: table for table in paper.recorded(both)}
    assert len(CELLS) == 316 and set(tables) == {f"table{k}" for k in range(1, 15) if k != 7}
    for cell in CELLS:
        table = tables[f"table{cell['source'].split()[-1]}"]
        columns = [(column.group.lower(), column.label.lower()) for column in table.columns]
        column = columns.index(((cell["graph"] or cell["data"]).lower(), cell["metric"]))
        rows = {row[0].lower().replace("-", ""): row for row in texts(table)}
        printed = " ± ".join(filter(None, (cell["mean"], cell["sd"])))
        assert rows[f"{cell['method']} (published)"][column] == printed


def test_rows_follow_the_paper_with_the_other_form_beside_grandag(tables):
    assert [row[0] for row in texts(tables["table2"])] == [
        *("SCORE", "SCORE (published)", "CAM", "CAM (published)"),
        *("GraN-DAG", "GraN-DAG (published)", "other_form", "SELF (published)"),
        *("GES", "GES (published)", "VarSort", "VarSort (published)", "ScoreGP"),
    ]
    has_d_top = [texts(tables[f"table{k}"])[2][3] != "–" for k in (1, 2, 3)]
    assert has_d_top == [True, True, False]


def test_ges_shows_its_aid_which_is_not_counted(whole, tables):
    assert texts(tables["table1"])[8][:4] == ["GES", "7.8 ± 1.1", "33.0 ± 0.0 (AID)", "–"]
    record = next(r for r in tables["table1"].records if r["method"] == "ges")
    assert (record["ER1 sid mean"], record["ER1 parent_aid mean"]) == (None, 33)
    assert published.tally(published.compare(whole)) == "agrees 230, better 1, worse 1"


def test_only_the_cells_that_disagree_are_marked_and_named(whole, tables):
    marked = [
        (name, row[0], text.split()[-1])
        for name, table in tables.items()
        for row in texts(table)
        for text in row
        if text.endswith(("(better)", "(worse)"))
    ]
    assert marked == [("table1", "CAM", "(better)"), ("table13", "GraN-DAG", "(worse)")]
    figure = agreement.draw(Canvas(whole), published.compare(whole))
    assert [text.get_text() for text in figure.findobj(Text) if "against" in text.get_text()] == [
        "1. GraN-DAG, SF4, gauss, d=20: SHD 24.7 against 14.7, worse",
        "2. CAM, ER4, gauss, d=10: SID 15.2 against 45.2, better",
    ]


@pytest.mark.parametrize(
    ("overrides", "sizes"),
    [
        (override([10, 20], neighbours=False), {"10", "20", "50"}),
        (override([50], neighbours=False), {"10", "20"}),
        (override([10], neighbours=False, cutoff=0.1), {"20", "50"}),
        (override([10], cutoff=0.001), {"10", "20", "50"}),
    ],
)
def test_an_override_is_compared_only_where_it_follows_the_paper(overrides, sizes):
    entry = {"label": "cam", "shipped": True, "overrides": overrides}
    found = summary(
        *(data_sets(PAPER | {"d": d}, {"cam": 5}) for d in (10, 20, 50)), methods=[entry]
    )
    assert {c.scenario.factors["d"] for c in published.compare(found)} == sizes
    assert "it has <code>" in page.html(found, {})


def test_table_7_has_scores_order_which_no_other_table_has(whole, monkeypatch):
    monkeypatch.setattr(contents, "CONTENTS", {"Some": [times.table, means.overview]})
    seconds, overview = contents.exhibits(whole)["Some"]
    assert texts(seconds)[:2] == [
        ["score_order", *["7.00 ± 0.00"] * 3],
        ["SCORE's order (published)", "3.3 ± 0.1", "8.5 ± 0.8", "31 ± 2.9"],
    ]
    assert len(seconds.rows) == 8 and "hardware differs" in seconds.note
    assert "score_order" not in {record["method"] for record in overview.records}


def test_the_study_paper_keeps_to_tables_3_and_6_and_their_csv_to_our_rows():
    keys = [{"graph": g, "noise": noise} for g in ("ER1", "ER4") for noise in ("gauss", "laplace")]
    found = summary(*(data_sets(PAPER | key, FOUR) for key in keys))
    made = [*paper.layouts(found), *paper.recorded(found), *times.table(found)]
    assert [table.name for table in made] == ["table3", "table6"]
    header, *rows = csv.reader(io.StringIO(formats.spreadsheet(made[0])))
    assert [row[0] for row in rows] == list(FOUR) and len(header) == 2 + 2 * 3 * 4


def test_a_study_with_other_scenarios_too_gets_no_small_table():
    small = data_sets(PAPER | {"d": 20}, FOUR)
    assert [table.name for table in paper.layouts(summary(small))] == ["table2"]
    assert not list(paper.layouts(summary(small, data_sets(PAPER | {"hidden": 0.1}, FOUR))))


def test_cams_cells_are_counted_under_each_protocol():
    off = {("ER4", noise, "50", "cam", "shd"): -20 for noise in ("gauss", "laplace", "gumbel")}
    stated, fewer = as_published(["cam"], off), as_published(["cam"], n=800)
    unit = as_published(["cam"], list(off.items())[:1], variance="unit")
    (table,) = protocols.cam_protocols(summary(stated, unit, fewer))
    assert table.note.startswith(
        "Of 64 cells, 61 agree under the stated protocol, 63 with unit noise variance and 64 on 800"
    )
    assert not list(protocols.cam_protocols(summary(stated, unit)))
