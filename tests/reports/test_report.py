"""The files that `score figures` writes, from invented runs."""

import csv
import re
import shutil
import subprocess
from html.parser import HTMLParser
from pathlib import Path

import numpy as np
import pytest
from invented import FOUR, HOSTILE, METRICS, PAPER, data_sets, study, summary
from PIL import Image

from score.cli import main
from score.evaluation.distances import shd
from score.reports import contents, formats, galleries, page, render
from score.reports.figures import canvas, curves, points
from score.reports.figures.canvas import Canvas
from score.reports.grouping import summarise
from score.reports.summary import SECONDS
from score.reports.tables import means, tuning
from score.results import folder

DATA = Path(__file__).parents[1] / "data"


@pytest.fixture(scope="module")
def rendered(tmp_path_factory):
    """The paper's scenarios with a user's method that fails twice, from runs.csv alone."""
    path, groups = tmp_path_factory.mktemp("paper"), []
    for graph in ("ER1", "ER4"):
        for noise, extra in (("gauss", 0), ("laplace", 100)):
            levels = {method: level + extra for method, level in (FOUR | {HOSTILE: 20}).items()}
            scenario = PAPER | {"graph": graph, "noise": noise}
            groups.append(data_sets(scenario, levels, failing=[(HOSTILE, 0), (HOSTILE, 1)]))
    folder.write(path, study(*groups))
    (path / "study.json").unlink(), (path / "graphs.parquet").unlink()
    assert main(["figures", str(path)]) == 0
    return path


@pytest.fixture
def only(monkeypatch):
    """Make only these tables and figures, since drawing is slow."""
    return lambda *makers: monkeypatch.setattr(contents, "CONTENTS", {"Some": makers})


def test_the_papers_layout(rendered):
    lines = (rendered / "tables/table3.md").read_text().splitlines()
    assert lines[2] == "| Method | ER1 SHD | ER1 SID | ER1 D_top | ER4 SHD | ER4 SID | ER4 D_top |"
    assert lines[4].startswith("| SCORE | 10.0 ± 1.1 | 10.0 ± 1.1 (better) | 10.0 ± 1.1 (worse) |")
    assert lines[5].startswith("| SCORE (published) | 10.4 ± 3.9 | 50.9 ± 32.9 | 3.9 ± 2.4 |")
    assert [re.sub(r" \((better|worse)\)", "", line) for line in lines[4:12:2]] == [
        "| SCORE |" + " 10.0 ± 1.1 |" * 6,
        "| CAM |" + " **2.0 ± 1.1** | **2.0 ± 1.1** | – |" * 2,
        "| GraN-DAG |" + " 40.0 ± 1.1 | 40.0 ± 1.1 | – |" * 2,
        "| VarSort |" + " – | – | **1.0 ± 1.1** |" * 2,
    ]
    assert lines[12].endswith(" 20.0 ± 1.1 (8/10) |" * 6)
    assert "| SCORE | 110.0 ± 1.1 " in (rendered / "tables/table6.md").read_text()
    assert "–" not in (rendered / "tables/full.md").read_text()
    with (rendered / "tables/table3.csv").open() as file:
        *_, varsort, mine = csv.DictReader(file)
    assert (varsort["ER1 shd mean"], varsort["ER1 d_top mean"]) == ("", "1")
    assert (mine["method"], mine["ER4 sid n"], mine["ER4 sid seeds"]) == ("'" + HOSTILE, "8", "10")


def test_every_figure_comes_in_both_formats(rendered):
    for name in (*METRICS, "rank", "against_published", "accuracy_against_time"):
        assert (rendered / f"figures/{name}.png").read_bytes().startswith(b"\x89PNG")
        pdf = (rendered / f"figures/{name}.pdf").read_bytes()
        assert pdf.startswith(b"%PDF") and b"CreationDate" not in pdf


def test_a_png_keeps_its_grey_bands_grey_and_its_page_white(rendered):
    image = Image.open(rendered / "figures" / "shd.png").convert("RGB")
    (_, band), (_, page) = sorted(image.getcolors())[-2:]
    assert {band, page} == {(242, 242, 242), (255, 255, 255)}


def test_the_report_opens_with_the_answer_loads_nothing_and_keeps_text_as_text(rendered):
    texts, links = [], []
    parser = HTMLParser()
    parser.handle_data = texts.append
    parser.handle_starttag = lambda _, attributes: links.extend(
        value for key, value in attributes if key in ("src", "href", "xlink:href")
    )
    parser.feed((rendered / "report.html").read_text())
    assert HOSTILE in texts and "20.0 ± 1.1 (8/10)" in texts
    assert links and all(link.startswith(("#", "data:")) for link in links)
    assert f"{HOSTILE} takes place 5 of 5 by SHD, over 4 simulated scenarios." in texts


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs pdflatex")
def test_the_latex_compiles_within_the_page(rendered, tmp_path):
    levels = {f"a_method_with_a_long_name_{i}": 1000 + i for i in range(12)}
    wide = summary(*(data_sets({"generator": "g", "k": k}, levels, seeds=2) for k in range(13)))
    head, body = formats.document(next(means.overview(wide))).split(r"\begin{document}")
    bodies = [p.read_text().split(r"\begin{document}")[1] for p in rendered.glob("tables/*.tex")]
    joined = "".join(each.replace(r"\end{document}", r"\clearpage") for each in bodies)
    (tmp_path / "all.tex").write_text(head + r"\begin{document}" + joined + body)
    command = ["pdflatex", "-draftmode", "-interaction=nonstopmode", "all"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True)
    assert done.returncode == 0 and b"Overfull" not in done.stdout, done.stdout


def test_rendering_repeats_exactly_and_a_removed_metric_leaves_no_figure(tmp_path, only):
    only(means.full, points.pictures)
    scenario = {"generator": "g"}
    folder.write(tmp_path, study(data_sets(scenario, {"a": 1}, 1, metrics=["mine", "a_repeat"])))
    first = {path: path.read_bytes() for path in render(tmp_path)}
    assert [path.name for path in first if path.suffix == ".png"] == ["mine.png"]
    assert {path: path.read_bytes() for path in render(tmp_path)} == first
    (tmp_path / "figures/users.png").touch()
    render(tmp_path, study(data_sets(scenario, {"a": 1}, 1, metrics=[])))
    assert [path.name for path in (tmp_path / "figures").iterdir()] == ["users.png"]


def test_format_1s_figures_go_with_its_rows(tmp_path):
    path = shutil.copytree(DATA / "results_v1", tmp_path / "old")
    (path / "figures").mkdir()
    for name in ("sid.pdf", "against_published.png", "note.png"):
        (path / "figures" / name).touch()
    folder.write(path, study(data_sets(PAPER, FOUR)))
    assert [each.name for each in (path / "figures").iterdir()] == ["note.png"]


def test_a_study_that_varies_a_number_draws_its_curve(tmp_path, only):
    only(curves.pictures)
    varied = study(*(data_sets(PAPER | {"hidden": h}, {"a": 5}, 2) for h in (0, 0.5)))
    assert tmp_path / "figures/curve_hidden.png" in render(tmp_path, varied)


@pytest.mark.parametrize(
    ("frozen", "texts"),
    [
        ("results_v1", ["2.0 ± 1.4", "2.0 (1/2)", "failed (0/1)", "stopped, after 60 s"]),
        ("results_v1", ["jobs/second/1.log", "A citation for first.", "2.4.6", "0123456789abcdef"]),
        ("results_v1", ["1\N{NBSP}missing, 1\N{NBSP}correct", "do not hold the estimated graph"]),
        ("results_v2", ["Ours", "alpha=0.2", "[A+B]", "Machine B", "d" * 40]),
    ],
)
def test_frozen_folders_are_reported(frozen, texts):
    found = summarise(folder.read(DATA / frozen))
    text = page.html(found, {"Tables": [*means.full(found), *tuning.choices(found)]})
    assert all(each in text for each in texts)


def test_a_partial_study_says_so_everywhere(tmp_path, only):
    only(means.full)
    entry = {"generator": "g", "options": {}, "seeds": list(range(10))}
    partial = study(data_sets({"generator": "g"}, {"a": 5}, 2), planned=10, scenarios=[entry])
    for path in render(tmp_path, partial):
        assert "Partial study: 2 of 10 fits" in path.read_text()
    figure = points.draw(Canvas(summarise(partial)), SECONDS)
    assert figure.get_suptitle() == "Partial study: 2 of 10 fits"
    assert "(2/10)" in (tmp_path / "tables/full.md").read_text()


def test_a_study_in_which_everything_failed_still_has_a_report(tmp_path):
    failed = data_sets({"generator": "g"}, {"a": 1, "b": 1}, 1, failing=[("a", 0), ("b", 0)])
    render(tmp_path, study(failed, metrics=[{"name": "shd", "higher_is_better": False}]))
    assert "failed (0/1)" in (tmp_path / "report.html").read_text()


def test_the_drawn_errors_add_up_to_the_shd():
    rng = np.random.default_rng(0)
    truth = np.triu(rng.random((30, 30)) < 0.3, 1)
    graph = (rng.random((30, 30)) < 0.3) & ~np.eye(30, dtype=bool)
    wrong = [A.sum() for kind, A in galleries.kinds(truth, graph).items() if kind != "correct"]
    assert all(wrong) and sum(wrong) == shd(truth.astype(int), graph.astype(int))


def test_a_folder_without_runs_is_refused(tmp_path, capsys):
    assert main(["figures", str(tmp_path)]) == 2
    assert "no runs.csv" in capsys.readouterr().err


def test_a_huge_study_draws_fewer_figures_and_says_so(monkeypatch):
    monkeypatch.setattr(canvas, "HUGE", 4)
    groups = [data_sets({"generator": "toy", "k": k}, {"a": k + 2}, 2) for k in range(5)]
    found = summary(*groups)
    (picture,) = points.pictures(found)
    assert picture.name == "shd" and "score plot" in picture.caption
