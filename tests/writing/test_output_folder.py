"""Neither ``discover`` nor ``simulate`` overwrites a file of the user's without --force."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import score
from score.cli import main
from score.writing.output_folder import OutputFolder

DISCOVER = ["discover", "data.csv", "--method", "empty", "-j", "1", "--out", "out"]


def contents(folder="out"):
    return {path.name: path.read_bytes() for path in Path(folder).iterdir()}


@pytest.fixture
def data(project):
    frame = pd.DataFrame(np.random.default_rng(0).normal(size=(100, 2)), columns=["a", "b"])
    frame.to_csv("data.csv", index=False)
    return frame


@pytest.mark.parametrize(
    ("name", "words"),
    [
        ("edges.csv", []),
        ("report.html", []),
        ("stability.csv", ["--bootstrap", "5"]),
        ("agreement.csv", ["--method", "cam,score"]),
    ],
)
def test_discover_refuses_before_it_reads_the_data(project, capsys, name, words):
    project.write(f"out/{name}", "mine")
    assert main([*DISCOVER, *words]) == 2
    assert f"overwrite out/{name}, which score discover did not" in capsys.readouterr().err
    assert contents() == {name: b"mine"}


def test_simulate_refuses_before_it_simulates(project, capsys, monkeypatch):
    monkeypatch.setattr("score.simulation.simulate", lambda **_: pytest.fail("it simulated"))
    project.write("out/data.csv", "age,pay\n")
    assert main(["simulate", "--out", "out"]) == 2
    assert "overwrite out/data.csv, which score simulate did not" in capsys.readouterr().err


def test_discover_replaces_its_own_files_until_one_is_edited(project, data, capsys):
    project.write("out/stability.csv", "cause,effect,stability,direction_stability\n")
    assert main(DISCOVER) == 0
    data.rename(columns={"a": "c"}).to_csv("data.csv", index=False)
    assert main(DISCOVER) == 0
    assert "c" in Path("out/order.csv").read_text()
    project.write("out/edges.csv", "cause,effect\nc,b\n")
    before = contents()
    assert main(DISCOVER) == 2
    assert "overwrite out/edges.csv, which" in capsys.readouterr().err and contents() == before
    assert main([*DISCOVER, "--force"]) == 0
    assert pd.read_csv("out/edges.csv").empty and "stability.csv" in contents()


def test_save_takes_force(project, data):
    project.write("out/report.html", "mine")
    result = score.discover(data, "empty")
    with pytest.raises(score.InputError, match="report.html.*force=True"):
        result.save("out")
    assert contents() == {"report.html": b"mine"}
    result.save("out", force=True)
    assert b"<html" in contents()["report.html"]


def test_force_spares_the_input(project, data, capsys):
    data.to_csv("edges.csv", index=False)
    assert main(["discover", "edges.csv", "--out", ".", "--force"]) == 2
    assert "overwrite the input" in capsys.readouterr().err


def test_a_file_that_appears_during_the_work_is_kept(tmp_path):
    folder = OutputFolder(tmp_path, "test")
    folder.check(["a", "b"])
    (tmp_path / "b").write_text("mine")
    with pytest.raises(score.InputError, match="would overwrite"):
        folder.write({"a": "1", "b": "2"})
    assert contents(tmp_path) == {"b": b"mine"}


def test_only_unedited_obsolete_files_are_deleted(tmp_path):
    folder = OutputFolder(tmp_path, "test", force=True)
    folder.write({"a": "1", "b": "2"})
    (tmp_path / "b").write_text("mine")
    folder.write({"c": "3"}, obsolete=["a", "b"])
    assert set(contents(tmp_path)) == {".score-test", "b", "c"}


def test_a_stopped_run_can_be_redone(tmp_path, monkeypatch):
    folder, rename = OutputFolder(tmp_path, "test"), Path.replace
    folder.write({"a": "1", "b": "1"})

    def stop_at_a(draft, path):
        if path.name == "a":
            raise KeyboardInterrupt
        return rename(draft, path)

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(Path, "replace", stop_at_a)
        folder.write({"a": "2", "b": "2"})
    assert [contents(tmp_path)[name] for name in "ab"] == [b"1", b"2"]
    folder.write({"a": "3", "b": "3"})
    assert [contents(tmp_path)[name] for name in "ab"] == [b"3", b"3"]


def test_a_link_or_a_folder_in_a_files_place_is_refused(tmp_path):
    (tmp_path / "link").symlink_to("nowhere")
    (tmp_path / "folder").mkdir()
    with pytest.raises(score.InputError, match="would overwrite"):
        OutputFolder(tmp_path, "test").check(["link"])
    with pytest.raises(score.InputError, match="it is a folder"):
        OutputFolder(tmp_path, "test", force=True).check(["folder"])
