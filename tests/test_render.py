"""Tables, figures and the report, from invented runs."""

import csv
import re
import shutil
import subprocess
from html.parser import HTMLParser

import numpy as np
import pytest
from scipy import stats

from score.bench import results
from score.bench.render import drawings, formats, paired, published, render, tables
from score.bench.render.summary import summarise
from score.cli import main
from score.evaluation.distances import shd

PAPER = {"generator": "anm", "graph": "ER1", "noise": "gauss", "d": 50, "n": 1000}
FOUR = {"score": 10, "cam": 2, "grandag": 40, "varsort": 1}
HOSTILE = r"=<b>$\nope_$ é&%|"
METRICS = ["shd", "sid", "d_top"]


def runs(scenario, levels, seeds=10, failing=()):
    """Each metric is the method's level, less 1 on even seeds and plus 1 on odd ones."""
    return [
        {**scenario, "seed": seed, "method": method, "seconds": level, "status": "error"}
        if (method, seed) in failing
        else {**scenario, "seed": seed, "method": method, "seconds": level, "status": "ok"}
        | dict.fromkeys(METRICS, level - (-1) ** seed)
        for seed in range(seeds)
        for method, level in levels.items()
    ]


def store(folder, rows, metrics=METRICS):
    keys = dict.fromkeys(key for row in rows for key in row)
    options = [key for key in keys if key not in (*results.RESERVED, *metrics)]
    results.write_runs(folder, rows, options, metrics)
    return summarise(results.read(folder))


def built(study):
    made = tables.build(study, published.compare(study), paired.differences(study))
    return {table.name: table for table in made}


@pytest.fixture(scope="module")
def rendered(tmp_path_factory):
    """The paper's scenarios with a user's method that fails twice, from runs.csv alone."""
    folder = tmp_path_factory.mktemp("paper")
    rows = []
    for graph in ("ER1", "ER4"):
        for noise, extra in (("gauss", 0), ("laplace", 100)):
            levels = {method: level + extra for method, level in (FOUR | {HOSTILE: 20}).items()}
            scenario = PAPER | {"graph": graph, "noise": noise}
            rows += runs(scenario, levels, failing=[(HOSTILE, 0), (HOSTILE, 1)])
    store(folder, rows)
    assert main(["figures", str(folder)]) == 0
    return folder


def test_the_papers_layout(rendered):
    lines = (rendered / "tables/table3.md").read_text().splitlines()
    assert lines[2] == "| Method | ER1 SHD | ER1 SID | ER1 D_top | ER4 SHD | ER4 SID | ER4 D_top |"
    assert lines[4:8] == [
        "| SCORE |" + " 10.0 ± 1.1 |" * 6,
        "| CAM |" + " **2.0 ± 1.1** | **2.0 ± 1.1** | – |" * 2,
        "| GraN-DAG |" + " 40.0 ± 1.1 | 40.0 ± 1.1 | – |" * 2,
        "| VarSort |" + " – | – | **1.0 ± 1.1** |" * 2,
    ]
    assert lines[8].endswith(" 20.0 ± 1.1 (8/10) |" * 6)
    assert "| SCORE | 110.0 ± 1.1 |" in (rendered / "tables/table6.md").read_text()
    assert "–" not in (rendered / "tables/full.md").read_text()
    with (rendered / "tables/table3.csv").open() as file:
        *_, varsort, mine = csv.DictReader(file)
    assert (varsort["ER1 shd mean"], varsort["ER1 d_top mean"]) == ("", "1")
    assert (mine["method"], mine["ER4 sid n"], mine["ER4 sid seeds"]) == ("'" + HOSTILE, "8", "10")


def test_every_figure_comes_in_both_formats(rendered):
    for name in (*METRICS, "against_published", "accuracy_against_time"):
        assert (rendered / f"figures/{name}.png").read_bytes().startswith(b"\x89PNG")
        pdf = (rendered / f"figures/{name}.pdf").read_bytes()
        assert pdf.startswith(b"%PDF") and b"CreationDate" not in pdf


def test_the_report_loads_nothing_and_keeps_text_as_text(rendered):
    texts, links = [], []
    parser = HTMLParser()
    parser.handle_data = texts.append
    parser.handle_starttag = lambda _, attributes: links.extend(
        value for key, value in attributes if key in ("src", "href")
    )
    parser.feed((rendered / "report.html").read_text())
    assert HOSTILE in texts and "20.0 ± 1.1 (8/10)" in texts
    assert links and all(link.startswith(("#", "data:")) for link in links)


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs pdflatex")
def test_the_latex_compiles_within_the_page(rendered, tmp_path):
    levels = {f"a_method_with_a_long_name_{i}": 1000 + i for i in range(12)}
    rows = [row for k in range(13) for row in runs({"generator": "g", "k": k}, levels, seeds=2)]
    (tmp_path / "wide.tex").write_text(formats.latex(built(store(tmp_path, rows))["overview"]))
    for path in [tmp_path / "wide.tex", *(rendered / "tables").glob("*.tex")]:
        command = ["pdflatex", "-draftmode", "-interaction=nonstopmode", path]
        done = subprocess.run(command, cwd=tmp_path, capture_output=True)
        assert done.returncode == 0 and b"Overfull" not in done.stdout, done.stdout


def test_rendering_repeats_exactly_and_clears_only_its_own_stale_files(tmp_path):
    store(tmp_path, [{**PAPER, "d": 5, "seed": 0, "method": "a", "status": "ok", "f1": 1}], ["f1"])
    first = {path: path.read_bytes() for path in render(tmp_path)}
    stale, users = tmp_path / "tables/table3.md", tmp_path / "tables/notes.md"
    stale.touch(), users.touch()
    assert {path: path.read_bytes() for path in render(tmp_path)} == first
    assert users.exists() and not stale.exists()


def test_a_study_in_which_everything_failed_still_has_a_report(tmp_path):
    store(tmp_path, runs(PAPER, {"score": 1}, seeds=1, failing=[("score", 0)]))
    render(tmp_path)
    assert "failed (0/1)" in (tmp_path / "report.html").read_text()


def test_z_and_verdicts(tmp_path):
    found = {
        (c.method, c.metric.name): c for c in published.compare(store(tmp_path, runs(PAPER, FOUR)))
    }
    ours = np.array([9, 11] * 5)
    welch = stats.ttest_ind_from_stats(10, ours.std(ddof=1), 10, 10.4, 3.9, 10, equal_var=False)
    assert found["score", "shd"].z == pytest.approx(welch.statistic)
    verdicts = [found[method, "shd"].verdict for method in ("score", "cam", "grandag")]
    assert verdicts == ["agrees", "better", "worse"]
    assert ("varsort", "shd") not in found


def test_a_figure_published_with_no_sd_is_compared_as_it_stands(tmp_path):
    study = store(tmp_path, runs({"generator": "sachs"}, {"score": 13, "cam": 14}, seeds=1))
    found = [(c.z, c.verdict) for c in published.compare(study)]
    assert found == [(None, "equal"), (None, "better"), (None, "worse"), (None, "better")]


@pytest.mark.parametrize(
    ("scenario", "matches"),
    [
        ({"generator": "anm", "d": 50}, True),
        (PAPER | {"mechanism": "gp", "variance": "uniform", "standardize": "none"}, True),
        (PAPER | {"n": 500}, False),
        (PAPER | {"mechanism": "sine"}, False),
        (PAPER | {"variance": "unit"}, False),
        (PAPER | {"standardize": "after"}, False),
        (PAPER | {"generator": "mine"}, False),
        ({"generator": "folder", "path": "a", "name": "syntren"}, True),
        ({"generator": "folder", "path": "syntren"}, False),
    ],
)
def test_only_the_papers_protocol_is_compared(tmp_path, scenario, matches):
    assert bool(published.compare(store(tmp_path, runs(scenario, {"score": 5})))) == matches


def test_other_methods_on_the_papers_data_are_not_table_3(tmp_path):
    made = built(store(tmp_path, runs(PAPER, {"score": 5, "score_gp": 3, "oracle_order": 1})))
    assert "table3" not in made and "comparison" in made
    (rows,) = made["full"].sections.values()
    assert [row[1].bold for row in rows] == [False, True, False]


def test_a_missing_row_or_value_is_counted(tmp_path):
    rows = runs(PAPER, {"a": 5, "b": 3})[:-1]
    rows[0]["sid"] = None
    ((a, b),) = built(store(tmp_path, rows))["full"].sections.values()
    shown = [re.findall(r"\d+/10", cell.text) for cell in (a[1], a[2], b[1])]
    assert shown == [[], ["9/10"], ["9/10"]]


def test_differences_are_paired_by_seed(tmp_path):
    rows = runs(PAPER, {"a": 5, "b": 8}, failing=[("a", 0), ("b", 3)])
    gap = paired.differences(store(tmp_path, rows))[0]
    assert (gap.method, gap.reference, gap.mean, gap.interval, gap.n) == ("b", "a", 3, (3, 3), 8)


def test_the_interval_agrees_with_scipys_bootstrap():
    gaps = np.random.default_rng(1).exponential(size=10)
    theirs = stats.bootstrap((gaps,), np.mean, method="percentile", rng=0).confidence_interval
    assert paired.interval(gaps) == pytest.approx(tuple(theirs), rel=0.03)


def test_the_drawn_errors_add_up_to_the_shd():
    rng = np.random.default_rng(0)
    truth = np.triu(rng.random((30, 30)) < 0.3, 1)
    graph = (rng.random((30, 30)) < 0.3) & ~np.eye(30, dtype=bool)
    wrong = [A.sum() for kind, A in drawings.kinds(truth, graph).items() if kind != "correct"]
    assert all(wrong) and sum(wrong) == shd(truth.astype(int), graph.astype(int))


def test_a_folder_without_runs_is_refused(tmp_path, capsys):
    assert main(["figures", str(tmp_path)]) == 2
    assert "no runs.csv" in capsys.readouterr().err
