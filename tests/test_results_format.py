"""The stored results. tests/data/results_v1 is frozen: every later release has to read it."""

import shutil
import tempfile
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from score.bench import results
from score.bench.render import render
from score.core.errors import InputError

FROZEN = Path(__file__).parent / "data" / "results_v1"


@pytest.fixture
def folder(tmp_path):
    return shutil.copytree(FROZEN, tmp_path / "study")


def edit(path, old, new):
    assert old in path.read_text()
    path.write_text(path.read_text().replace(old, new, 1))


def test_version_1_is_read():
    stored = results.read(FROZEN)
    assert stored.options == ["graph", "noise", "d", "n"]
    assert stored.metrics == ["shd", "sid", "d_top"]
    assert stored.runs["method"].tolist() == ["first", "=second", "first", "=second", "first"]
    assert stored.runs["d"].tolist() == ["3", "3", "3", "3", ""]
    assert stored.runs["sid"].dropna().to_dict() == {0: 2, 2: 4}


def test_version_1_is_rendered(folder):
    render(folder)
    page = (folder / "report.html").read_text()
    for text in (
        "2.0 ± 1.4",
        "2.0 (1/2)",
        "failed (0/1)",
        "stopped, after 60 s",
        "jobs/second/1.log",
        "A citation for first.",
        "2.4.6",
        "0123456789abcdef",
        "1\N{NBSP}missing, 1\N{NBSP}correct, 1\N{NBSP}undirected",
    ):
        assert text in page


def test_the_writer_still_writes_version_1(tmp_path):
    stored = results.read(FROZEN)
    runs = stored.runs.astype(dict.fromkeys(stored.metrics, "Int64"))
    results.write_runs(tmp_path, runs.to_dict("records"), stored.options, stored.metrics)
    results.write_graphs(tmp_path, stored.graphs)
    for name in ("runs.csv", "graphs.json"):
        assert (tmp_path / name).read_text() == (FROZEN / name).read_text()


@settings(derandomize=True, deadline=None, max_examples=60, database=None)
@given(
    st.text("=+-@'\",; \t\r\nNA1é", max_size=6) | st.text(max_size=6),
    st.floats(allow_nan=False, allow_infinity=False),
)
def test_text_and_numbers_come_back_unchanged(text, number):
    row = {"generator": "g", "option": text, "seed": 0, "method": text, "status": "ok"}
    row |= {"metric": number, "note": text}
    with tempfile.TemporaryDirectory() as folder:
        results.write_runs(folder, [row], ["option"], ["metric"])
        assert results.read(folder).runs[list(row)].to_dict("records") == [row]


@pytest.mark.parametrize(
    ("name", "old", "new", "message"),
    [
        ("runs.csv", ",,,1\n", ",,,3\n", "version 3, newer.*upgrade"),
        ("study.json", '"format_version": 1', '"format_version": 3', "version 3, newer"),
        ("graphs.json", '"format_version":1', '"format_version":3', "version 3, newer"),
        ("study.json", "{", "", "not valid JSON"),
        ("study.json", '"label": "first", ', "", "methods.*label"),
        ("graphs.json", '"truth"', '"true"', "scenarios.*truth"),
        ("runs.csv", "status", "state", "no column 'status'"),
        ("runs.csv", "sid", "shd", "two columns named 'shd'"),
        ("runs.csv", "ok,0.7", "okay,0.7", "line 4.*did you mean 'ok'"),
        ("runs.csv", "0.7,100.0,3", "0.7,100.0,three", "line 4: shd is 'three'"),
        ("runs.csv", "0.7,100.0,3", "0.7,100.0,inf", "line 4: shd is 'inf'"),
        ("runs.csv", "0.7,100.0,3", "0.7,100.0", "line 4: 17 cells"),
        ("runs.csv", "1,first,ok", "0,first,ok", "line 4: repeats"),
    ],
)
def test_a_newer_or_damaged_file_is_refused_before_anything_is_written(
    folder, name, old, new, message
):
    edit(folder / name, old, new)
    with pytest.raises(InputError, match=message):
        render(folder)
    assert len(list(folder.iterdir())) == 3
