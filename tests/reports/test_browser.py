"""The report in headless Chromium, through its own controls."""

import html
import json
import re
import shlex
import shutil
import subprocess
from pathlib import Path
from unittest.mock import patch

import pytest
from invented import board

from score.cli import main
from score.reports import contents, render
from score.reports.figures import ranks, tradeoff
from score.reports.tables import means, standings
from score.results import folder

pytestmark = pytest.mark.skipif(not shutil.which("chromium"), reason="needs Chromium")

PROBE = """<script>
const seen = {width: innerWidth, height: document.body.offsetHeight};
const one = (selector) => document.querySelector(selector);
const shown = (selector) => all(selector).filter((e) => e.offsetHeight).map((e) => e.textContent);
const click = (root, text) =>
  all("label", one(root)).find((label) => label.textContent.trim() === text).click();
seen.answer = one("#answer").getBoundingClientRect().bottom;
seen.overflows = document.documentElement.scrollWidth > innerWidth;
seen.exhibits = all(".exhibit").length;
seen.origins = all(".exhibit > .origin").length;
all(".part, .exhibit").forEach((each) => (each.open = true));
const heat = one(".heat");
heat.querySelectorAll("thead button")[1].click();
seen.sorted = shown(".heat td:nth-child(2)").map(parseFloat);
const full = all("#means .scroll")[1];
full.scrollTop = 500;
const edge = (element) => element.getBoundingClientRect().top;
seen.head = [full.scrollTop, edge(full.querySelector("thead")) - edge(full)];
one("#choose-methods summary").click();
one("#choose-methods [data-check=none]").click();
click("#choose-methods", "SCORE");
seen.alone = [...new Set(shown("#rankings .exhibit:nth-of-type(3) td:first-child"))];
click("#choose-methods", "CAM");
seen.columns = shown(".heat th");
seen.duel = [one("#duel h2").textContent, ...shown("#duel td:last-child")];
seen.faded = [...new Set(all("#accuracy .faded text").map((text) => text.textContent))];
one("#choose-scenarios summary").click();
one("#choose-scenarios [data-check=none]").click();
click("#choose-scenarios", "Genes");
seen.rows = shown(".heat td:first-child");
seen.cards = shown(".card h3");
seen.command = one("#means .command").textContent;
document.body.textContent = JSON.stringify(seen);
</script>"""


@pytest.fixture(scope="module")
def rendered(tmp_path_factory):
    path = tmp_path_factory.mktemp("board")
    folder.write(path, board())
    makers = {
        "Rankings": [standings.leaders, ranks.families, standings.ranks],
        "Means in each scenario": [means.overview, means.full],
        "Accuracy against time": [tradeoff.pictures],
    }
    with patch.object(contents, "CONTENTS", makers):
        render(path)
    return path


@pytest.mark.parametrize("width", [1300, 1000])
def test_a_choice_of_methods_and_scenarios_holds_for_the_whole_page(
    rendered, width, tmp_path, monkeypatch, capsys
):
    (tmp_path / "page.html").write_text((rendered / "report.html").read_text() + PROBE)
    command = ["chromium", "--headless", "--no-sandbox", f"--window-size={width},800", "--dump-dom"]
    command += ["--disable-background-networking", f"--user-data-dir={tmp_path / 'profile'}"]
    page = subprocess.check_output([*command, (tmp_path / "page.html").as_uri()], text=True)
    seen = json.loads(html.unescape(re.search("<body[^>]*>(.*)</body>", page, re.S)[1]))

    assert seen["width"] == width and not seen["overflows"]
    assert seen["answer"] < 600 and seen["height"] < 1200
    assert seen["origins"] == seen["exhibits"] > 5
    assert seen["sorted"] == [3] * 10 + [6] * 4 and seen["head"] == [500, 0]
    assert seen["alone"] == ["SCORE"] and seen["columns"] == ["Scenario", "SCORE", "CAM"]
    assert set(seen["duel"][0].split(" against ")) == {"SCORE", "CAM"}
    assert seen["duel"][1:] == [f"{m} is ahead" for m in ("CAM", "SCORE", "SCORE", "CAM", "SCORE")]
    assert seen["faded"] == ["DAS"]
    assert (seen["rows"], seen["cards"]) == (["Genes"], ["Theirs"])

    monkeypatch.chdir(rendered)
    assert main(shlex.split(seen["command"])[1:]) == 0
    table = capsys.readouterr().out
    assert "(Genes)" in table and "CAM &" in table and "DAS" not in table


def test_each_command_on_the_page_makes_its_figure(rendered, tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(rendered, tmp_path / "copy"))
    commands = re.findall('class="command">(score plot.*?)<', Path("report.html").read_text())
    assert len(commands) == 3
    for words in map(shlex.split, map(html.unescape, commands)):
        assert main(words[1:]) == 0 and Path(words[-1]).read_bytes().startswith(b"%PDF")
