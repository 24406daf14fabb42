import io

import pandas as pd
import pytest

import score
from score.cli import main
from score.simulation import violations

SMALL = ["simulate", "-d", "5", "-n", "30", "--graph", "ER2"]


@pytest.mark.parametrize("name", violations.NAMES)
def test_each_broken_assumption_has_a_flag(name, capsys):
    value = 3 if name == "levels" else 0.9
    assert main([*SMALL, f"--{name.replace('_', '-')}", str(value)]) == 0
    printed = pd.read_csv(io.StringIO(capsys.readouterr().out))
    pd.testing.assert_frame_equal(printed, score.simulate("ER2", 5, 30, **{name: value}).samples)


@pytest.mark.parametrize("name", ["data.csv", "truth.csv"])
@pytest.mark.parametrize("edited", [False, True])
def test_a_users_file_is_replaced_only_by_force(project, capsys, name, edited):
    if edited:
        main([*SMALL, "--out", "."])
    project.write(name, "x0,x1\n1,2\n")
    before = {path: path.read_bytes() for path in project.root.iterdir()}
    assert main([*SMALL, "--seed", "1", "--out", "."]) == 2
    assert f"overwrite {name}, " in capsys.readouterr().err
    assert {path: path.read_bytes() for path in project.root.iterdir()} == before
    assert main([*SMALL, "--out", ".", "--force"]) == 0
    assert pd.read_csv("data.csv").shape == (30, 5) and len(pd.read_csv("truth.csv")) == 10


def test_its_own_output_is_replaced(project):
    assert main([*SMALL, "--out", "set"]) == 0
    (project.root / "set" / ".score-simulate").unlink()  # as the first release left it
    assert main([*SMALL, "--out", "set"]) == 0
    assert main([*SMALL, "-d", "7", "--out", "set"]) == 0
    assert pd.read_csv("set/data.csv").shape == (30, 7)
