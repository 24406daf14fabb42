"""The tool that fills the docs' tables from results/. `make check-results` runs it on the docs."""

import runpy
from pathlib import Path

import pytest

from score.core.errors import InputError

TOOL = runpy.run_path(str(Path(__file__).parents[1] / "docs" / "tables.py"))
refreshed = TOOL["refreshed"]


def marker(rows, columns, shared="from: paper, noise: gauss"):
    return f"<!-- table\nall: {{{shared}}}\nrows: {rows}\ncolumns: {columns}\n-->\n"


def test_a_stale_table_is_replaced_and_nothing_else():
    import score

    runs = score.load("paper").runs.query("method == 'cam' and noise == 'gauss'")
    dense = runs.query("graph == 'ER4'")["sid"]
    head = marker(
        "{CAM: {method: cam}}", "{A: {pool: mean}, B: {graph: ER4, metric: sid, sd: true}}"
    )
    row = f"| CAM | {runs['shd'].mean():.1f} | {dense.mean():.1f} ± {dense.std():.1f} |"
    rest = f"\nText\n\n| by | hand |\n\n```\n{head}```\n"
    fresh = f"{head}\n| Method | A | B |\n|:--|--:|--:|\n{row}\n{rest}"
    assert refreshed(f"{head}\n| CAM | 0 |\n{rest}") == refreshed(head + rest) == fresh


def test_the_check_fails_on_a_stale_page_and_leaves_it(tmp_path):
    page, stale = tmp_path / "page.md", marker("{CAM: {method: cam}}", "{A: {graph: ER1}}")
    page.write_text(stale)
    with pytest.raises(SystemExit, match="page.md is stale"):
        TOOL["main"]([page], check=True)
    assert page.read_text() == stale
    page.write_text(refreshed(stale))
    TOOL["main"]([page], check=True)


def test_a_sentence_gets_its_counts_and_leaves_the_next_line(tmp_path):
    (tmp_path / "a.csv").write_text("verdict\nagrees\nbetter\nagrees\n")
    head = (
        f"<!-- sentence\nall: {{from: '{tmp_path / 'a.csv'}', value: verdict, pool: count}}\n"
        "values: {n: {}, same: {verdict: agrees}, worse: {verdict: worse}}\n"
        "text: Of {n}, {same} agree and {worse} are worse.\n-->\n"
    )
    fresh = f"{head}Of 3, 2 agree and 0 are worse.\nMore text.\n"
    assert refreshed(f"{head}Stale.\nMore text.\n") == fresh == refreshed(fresh)
    with pytest.raises(InputError, match="line 1: unknown value 'wrose'"):
        refreshed(head.replace("{worse}", "{wrose}"))


@pytest.mark.parametrize(
    "name, text",
    [
        ("a.csv", "task,ours,peer\nx,1,3\nx,2,8\ny,4,\n"),
        (
            "a.json",
            '[{"task": "x", "ours": 1, "peer": 3}, {"task": "x", "ours": 2, "peer": 8},'
            ' {"task": "y", "ours": 4}]',
        ),
    ],
    ids=["csv", "json"],
)
def test_a_file_of_measurements_gives_a_table(tmp_path, name, text):
    (tmp_path / name).write_text(text)
    columns = "{A: {value: ours, pool: list, format: .0f}, B: {value: peer / ours, pool: max}}"
    page = refreshed(marker("task", columns, f"from: '{tmp_path / name}', blank: –"))
    assert page.endswith("| x | 1, 2 | 4.0 |\n| y | 4 | – |\n")


@pytest.mark.parametrize(
    "row, column, cause",
    [
        ("method: cam", "metric: shd", "2 records match"),
        ("method: kam", "graph: ER1", "unknown method 'kam'"),
        ("method: cam", "graph: ER9", "unknown graph 'ER9'"),
        ("method: cam", "graph: ER1, value: median", "unknown value 'median'"),
        ("from: studies/published.csv, method: kam", "graph: ER1", "nothing is stored"),
    ],
)
def test_a_marker_that_is_wrong_or_ambiguous_is_refused(row, column, cause):
    with pytest.raises(InputError, match=f"line 2: {cause}"):
        refreshed("\n" + marker(f"{{R: {{{row}}}}}", f"{{C: {{{column}}}}}"))
