"""The report of ``discover``: what it says, and how it behaves in a browser."""

import html
import json
import re
import shutil
import subprocess
from itertools import product
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from invented_results import HOSTILE, LONG_NAMES, invented
from matplotlib.figure import Figure
from matplotlib.patches import PathPatch

from score.discovery.report.line_breaks import words, wrapped

WIDTHS = (1300, 1000)
COMMAND = "score discover 'my <data>.csv' --out found"
RESULTS = {
    "few": invented(list("abcd"), 4),
    "none": invented(list("abc"), 0),
    "crowded": invented(LONG_NAMES, 32, crowded=True),
}
each_width = pytest.mark.parametrize("width", WIDTHS)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    path = tmp_path_factory.mktemp("reports")
    for name, result in RESULTS.items():
        result.save(path / name, command=COMMAND if name == "crowded" else None)
    return path


@pytest.fixture(scope="module")
def seen(folder):
    """What report_probe.js sees of each report at each width, in one start of the browser."""
    if not shutil.which("chromium"):
        pytest.skip("needs Chromium")
    frames = "".join(
        f'<iframe id="{name}{width}" src="{name}/report.html" width={width} height=800></iframe>'
        for name, width in product(RESULTS, WIDTHS)
    )
    probe = Path(__file__).with_name("report_probe.js").read_text()
    (folder / "frames.html").write_text(f"<script>{probe}</script><body>{frames}</body>")
    command = ["chromium", "--headless", "--no-sandbox", "--allow-file-access-from-files"]
    command += ["--disable-background-networking", f"--user-data-dir={folder / 'profile'}"]
    page = subprocess.check_output([*command, "--dump-dom", (folder / "frames.html").as_uri()])
    found = json.loads(html.unescape(re.search("<body>(.*)</body>", page.decode(), re.S)[1]))
    return {(name, width): found[f"{name}{width}"] for name, width in product(RESULTS, WIDTHS)}


@each_width
@pytest.mark.parametrize("name", RESULTS)
def test_the_first_screen_holds_the_answer_and_nothing_is_cut_or_split(seen, name, width):
    page, result = seen[name, width], RESULTS[name]
    assert page["size"] == [width, 800] and page["title"].startswith("Causal graph")
    assert page["panels"] == ["settled", "doubts", "preparation"]
    edges = result.to_frame().dropna(subset="strength").sort_values("strength", ascending=False)
    pairs, doubtful = edges[["cause", "effect"]].to_numpy(), edges.direction_doubtful
    assert page["settled"] == pairs[~doubtful][:6].tolist()
    assert page["doubts"] == [*pairs[doubtful][:3].tolist(), *map(list, result.confounded[:2])]
    assert ("found no edges" in page["text"]) == (name == "none")
    assert (page["tooWide"], page["deadLinks"], page["brokenWords"]) == (0, 0, [])


@each_width
def test_detail_opens_on_demand(seen, width):
    page = seen["crowded", width]
    assert page["shownCurves"] == 0 and "--as-is" not in page["text"]
    assert page["openText"].count("--as-is codes") == 8 and HOSTILE in page["openText"]


@each_width
def test_the_edges_start_with_the_strongest_and_sort_by_any_heading(seen, width):
    page = seen["crowded", width]
    first, up, down = page["strengths"]
    shares = [float(text.strip("<%")) - ("<" in text) for text in first[:-2]]
    assert len(shares) == 31 and shares == sorted(shares, reverse=True)
    # The two rows of the undirected edge have no strength, and stay last.
    assert down == first and up == [*first[-3::-1], "", ""]
    p_values = [float(text.strip("<")) for text in page["pValues"]]
    assert p_values == sorted(p_values, reverse=True)
    assert page["verdicts"] == ["doubtful"] * 10 + ["settled"] * 21 + ["undirected"] * 2


@each_width
def test_rows_and_curves_lead_to_each_other_under_headings_that_stay(seen, width):
    assert (seen["few", width]["linked"], seen["crowded", width]["linked"]) == (4, 31)
    assert seen["crowded", width]["headingsInView"]


def test_every_figure_and_table_names_its_file_and_command_and_nothing_is_loaded(folder):
    page = (folder / "crowded/report.html").read_text("utf-8")
    parts = [part for part in page.split('class="part"') if re.search("<(table|img|svg)", part)]
    assert len(parts) == 5
    for part in parts:
        (source,) = re.findall('class="source">(.*?)</p>', part, re.S)
        file, *others = map(html.unescape, re.findall("<code>(.*?)</code>", source))
        assert (folder / "crowded" / file).exists() and COMMAND in others
    assert all(link.startswith(("#", "data:")) for link in re.findall('(?:src|href)="(.*?)"', page))
    assert HOSTILE not in page and "<data>" not in page
    assert "score discover DATA --out few" in (folder / "few/report.html").read_text("utf-8")


def test_the_curves_file_holds_the_plotted_values(folder):
    curves = pd.read_csv(folder / "few/curves.csv").groupby(["cause", "effect"])
    edges = RESULTS["few"].to_frame().set_index(["cause", "effect"])
    assert set(curves.groups) == set(edges.index)
    for edge, curve in curves:
        assert np.allclose(curve.y, edges.sign[edge] * np.tanh(curve.x))


def test_a_stronger_arrow_is_wider():
    ax = Figure().add_subplot()
    RESULTS["few"].plot(ax)
    widths = {}
    for line in (patch for patch in ax.patches if type(patch) is PathPatch):
        ends = line.get_path().vertices[[0, -1]]
        nearest = [min(ax.texts, key=lambda t: np.hypot(*(t.get_position() - p))) for p in ends]
        widths[tuple(text.get_text() for text in nearest)] = line.get_linewidth()
    strengths = RESULTS["few"].to_frame().set_index(["cause", "effect"]).strength
    assert sorted(widths, key=widths.get) == list(strengths.sort_values().index)
    assert max(widths.values()) > 2 * min(widths.values())


@pytest.mark.parametrize(
    ("name", "lines"),
    [
        ("systolic_blood_pressure_at_admission", ["systolic_blood_", "pressure_at_admission"]),
        ("Kraftfahrzeughaftpflichtversicherung", ["Kraftfahrzeughaftpflichtversicherung"]),
        ("averageSessionDurationInSeconds", ["averageSessionDuration", "InSeconds"]),
        ("particles smaller PM2.5 mean", ["particles smaller", "PM2.5 mean"]),
        ("a" * 50 + "z", ["a" * 19 + "…" + "a" * 19 + "z"]),
        ("温" * 30, ["温" * 22, "温" * 8]),
    ],
)
def test_a_long_name_breaks_only_between_words(name, lines):
    assert wrapped(name).splitlines() == lines and "".join(words(name)) == name
