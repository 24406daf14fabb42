"""What the flags of ``score discover`` hand on, and what it says back."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import score
from score.cli import main
from score.discovery import analysis


@pytest.fixture
def command(tmp_path, monkeypatch, capfd):
    """Run ``score discover`` in a folder that holds data.csv."""
    monkeypatch.chdir(tmp_path)
    rain, e, wind = np.random.default_rng(0).normal(size=(3, 150))
    frame = pd.DataFrame({"rain": rain, "mud": rain + np.tanh(rain) + e / 3, "wind": wind})
    frame.to_csv("data.csv", index=False)
    return lambda words: (main(["discover", *words.split()]), *capfd.readouterr())


@pytest.fixture
def handed(monkeypatch):
    """The arguments that reach ``discover``, which then stops."""
    seen = {}

    def discover(table, method, **more):
        seen.update(more, columns=list(table), method=method)
        raise score.InputError("stopped")

    monkeypatch.setattr(analysis, "discover", discover)
    return seen


def test_the_tables_flags_reach_discover_even_before_the_file(command, handed):
    command("--columns rain,mud --group wind --categorical mud --as-is codes:rain series data.csv")
    assert handed["columns"] == ["rain", "mud", "wind"]
    assert (handed["method"], handed["missing"]) == ("score_flex", "use")
    assert (handed["group"], handed["categorical"]) == (["wind"], ["mud"])
    assert handed["as_is"] == ["codes:rain", "series"]


def test_roots_and_leaves_join_those_of_a_file_and_settle_the_edge(command):
    Path("known.yaml").write_text("roots: [wind]\n")
    status, out, _ = command("data.csv --method score --prior known.yaml --roots mud --leaves rain")
    (edge,) = out.splitlines()[1:]
    assert status == 0 and edge.startswith("mud,rain,") and edge.endswith(",False")


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("--roots rain,mud --require rain,mud", "'rain' → 'mud' points to a root"),
        ("--leaves rian", "did you mean 'rain'"),
        ("--roots rain --method empty", "cannot honour prior knowledge"),
        ("--set cutoff=0.01", 'add --method score (in Python, method="score")'),
        ("--set pruner=none", "'pruner' is an option of SCORE"),
        ("--set penatly=3", "did you mean 'penalty'"),
    ],
)
def test_a_mistake_is_refused_before_any_fit(command, monkeypatch, words, message):
    monkeypatch.delattr("score.plugins.catalogue.run_baseline")
    status, out, err = command(f"data.csv {words}")
    assert (status, out) == (2, "") and message in err


def test_a_confounded_pair_goes_to_stderr_and_its_own_file(command):
    Path("baselines").mkdir()
    Path("baselines/mine.py").write_text(
        "import numpy as np, score\n"
        "def fit(X, *, seed):\n"
        "    return score.Estimate(np.zeros((2, 2)), confounded=1 - np.eye(2))\n"
    )
    status, out, err = command("data.csv --exclude wind --method mine --out out")
    assert status == 0 and len(out.splitlines()) == 1
    assert "1 confounded pair" in err and "a hidden common cause, and no edge: '" in err
    assert set(pd.read_csv("out/confounded.csv").iloc[0]) == {"rain", "mud"}
