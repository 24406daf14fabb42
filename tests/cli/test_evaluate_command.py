"""score evaluate."""

import json

import pytest

from score.cli import main

CHAIN = "cause,effect\nrain,wet\nwet,slip\n"
MATRIX = ",slip,idle,wet,rain\nrain,0,0,1,0\nwet,1,0,0,0\nslip,0,0,0,0\nidle,0,0,0,0\n"
EMPTY = "cause,effect\n"


@pytest.fixture
def evaluate(tmp_path, capsys):
    def run(truth, estimate):
        for name, text in (("truth.csv", truth), ("estimate.csv", estimate)):
            (tmp_path / name).write_text(text)
        code = main(["evaluate", str(tmp_path / "truth.csv"), str(tmp_path / "estimate.csv")])
        return code, *capsys.readouterr()

    return run


@pytest.mark.parametrize(
    ("truth", "estimate", "shd", "sid"),
    [
        (CHAIN, MATRIX, 0, 0),
        (MATRIX, CHAIN, 0, 0),
        (CHAIN, "effect,cause,p_value\nslip,wet,0.001\nwet,rain,0.0001\n", 0, 0),
        (CHAIN, "cause,effect\nwet,rain\nwet,slip\n", 1, 3),
        (CHAIN, CHAIN + "slip,wet\n", 1, None),
        (CHAIN, EMPTY, 2, 3),
        (EMPTY, EMPTY, 0, 0),
    ],
)
def test_variables_are_matched_by_name(evaluate, truth, estimate, shd, sid):
    code, out, err = evaluate(truth, estimate)
    assert (code, err) == (0, "")
    assert (json.loads(out)["shd"], json.loads(out)["sid"]) == (shd, sid)


def test_a_name_outside_the_true_edge_list_is_pointed_out(evaluate):
    code, out, err = evaluate(CHAIN, CHAIN + "idle,wet\n")
    assert code == 0 and json.loads(out)["shd"] == 1 and "'idle'" in err


@pytest.mark.parametrize(
    ("truth", "estimate", "message"),
    [
        (MATRIX, "cause,effect\nrian,wet\n", "did you mean 'rain'"),
        (CHAIN + "slip,fall\n", MATRIX, "'fall'"),
        (CHAIN, "cause,effect\nRain,wet\n", "'Rain' where the true graph has 'rain'"),
        (CHAIN, "cause,effect\nx0,x1\n", "share no variable"),
        (CHAIN, CHAIN + "wet,wet\n", "self-loop"),
        (CHAIN, MATRIX.replace("rain,0,0,1", "rain,0,0,0.3"), "threshold"),
    ],
)
def test_mismatches_are_refused(evaluate, truth, estimate, message):
    code, out, err = evaluate(truth, estimate)
    assert (code, out) == (2, "") and message in err
