"""The package as users get it: in a new environment, away from the checkout."""

import csv
import json
import re
import shutil
import subprocess
import sys
import venv
import zipfile
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from score import evaluate
from score.results import folder

ROOT = Path(__file__).resolve().parents[2]


def run(*command):
    done = subprocess.run(list(map(str, command)), capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout.strip()


@pytest.fixture(autouse=True)
def own_caches(monkeypatch):
    """Compiled code is kept inside the install, whatever the caller's settings."""
    for name in ("NUMBA_CACHE_DIR", "PYTHONDONTWRITEBYTECODE", "PYTHONPATH"):
        monkeypatch.delenv(name, raising=False)


@pytest.fixture(scope="module")
def wheel(tmp_path_factory):
    dist = tmp_path_factory.mktemp("dist")
    run(sys.executable, "-m", "pip", "wheel", "--no-deps", "--wheel-dir", dist, ROOT)
    return next(dist.glob("*.whl"))


def test_the_wheel_holds_one_package_and_no_caches(wheel):
    names = zipfile.ZipFile(wheel).namelist()
    assert {name.split("/")[0] for name in names if ".dist-info/" not in name} == {"score"}
    assert not [name for name in names if "__pycache__" in name]
    for name in (
        "Snakefile",
        "baselines/score.py",
        "studies/published.csv",
        "results/paper/runs.csv",
    ):
        assert f"score/_shipped/{name}" in names
    assert "score/_shipped/profiles/slurm/config.yaml" in names


def installed(environment, target):
    venv.create(environment, symlinks=True)
    # Compiling every module ahead takes most of an install's time, and few are ever imported.
    pip = [sys.executable, "-m", "pip", "--python", environment, "install", "--no-compile"]
    run(*pip, "--constraint", ROOT / "requirements.txt", target)
    return environment


@pytest.fixture(scope="module")
def environment(tmp_path_factory, wheel):
    return installed(tmp_path_factory.mktemp("environment"), wheel)


def test_quick_runs_outside_the_checkout(project, environment):
    python = environment / "bin" / "python"
    package = Path(run(python, "-c", "import score; print(score.__path__[0])"))
    assert package.is_relative_to(environment)

    project.write("score.py", "raise SystemExit('the user has a score.py, which must not run')")
    run(environment / "bin" / "score", "bench", "quick")
    rows = project.rows("results/quick")
    assert {row["method"] for row in rows} == {"score", "cam", "grandag", "varsort"}
    assert {row["status"] for row in rows} == {"ok"}
    assert Path("results/quick/report.html").stat().st_size
    assert list(package.rglob("*.nbi")), "Numba kept what it compiled for the next job"


def test_an_install_from_git_knows_its_commit_and_the_shipped_rows(project):
    environment = installed(project.root / "environment", f"git+{ROOT.as_uri()}")
    project.write("one.yaml", "{extends: paper, seeds: 1, methods: [empty]}")
    run(environment / "bin" / "score", "bench", "one.yaml")
    assert [row["status"] for row in project.rows("results/one")] == ["ok"] * 20
    study = json.loads(Path("results/one/study.json").read_text())
    assert study["commit"] == run("git", "-C", ROOT, "rev-parse", "HEAD")


def test_a_shipped_method_has_the_same_code_in_a_wheel(project, environment):
    script = (
        "from score import study; "
        "print([method.source for method in study.load(study.locate('paper')).methods])"
    )
    pythons = (environment / "bin" / "python", sys.executable)
    in_wheel, in_checkout = (run(python, "-P", "-c", script) for python in pythons)
    assert in_wheel == in_checkout and len(in_wheel) > 50


SUBMISSION = """
    extends: leaderboard
    methods:
      - name: mine
        only: {n: 200, d: 12}
"""


def test_an_honest_submission_joins_the_leaderboard_and_an_edited_one_does_not(
    project, environment, monkeypatch
):
    """The steps of docs/leaderboard.md, on one scenario, with no peer and no public data."""
    peers = ["causallearn", "flopsearch", "dagma", "lingam", "castle", "cdt", "torch"]
    finding = f"import importlib.util as u; print([name for name in {peers} if u.find_spec(name)])"
    assert run(environment / "bin" / "python", "-c", finding) == "[]"
    monkeypatch.setenv("SCORE_DATA", "nowhere")  # Any use of public data is then an error.

    def score(*words):
        return subprocess.run(
            [environment / "bin" / "score", *words], capture_output=True, text=True
        )

    plugin = (
        "import numpy\ndef fit(X, *, seed): return numpy.triu(abs(numpy.corrcoef(X.T)) > 0.5, 1)"
    )
    project.write("baselines/mine.py", plugin)
    project.write("mine.yaml", SUBMISSION)
    assert score("bench", "mine.yaml", "--", "--until", "aggregate").returncode == 0
    assert len(list(Path("results/mine/jobs").glob("*/mine/seed[0-9]*[0-9a-f].json"))) == 5
    board = Path("results/leaderboard")
    board.mkdir()
    for name in ("runs.csv", "study.json", "graphs.parquet"):
        shutil.copy(ROOT / board / name, board)

    def verify(path):
        return score("verify", path, "--methods", "mine", "--refit", "5")

    def edited(name, label, change):
        """A copy in which one fit is changed so that its files still agree with each other."""
        stored = folder.read(Path("results/mine"))
        data = next(data for data in stored.data_sets if "mine" in data.fits)
        found = change(data.adjacency)
        values = {**data.fits[label].values, **evaluate(data.adjacency, found)}
        data.fits[label] = replace(data.fits[label], edges=np.argwhere(found), values=values)
        folder.write(Path(name), stored)
        return name

    flattering = verify(edited("flattering", "mine", lambda truth: truth))
    assert flattering.returncode == 1 and "fitted again, it differs" in flattering.stdout
    refused = score("merge", board, edited("unfair", "cam", np.zeros_like), "--out", board)
    assert refused.returncode == 2 and "'cam' on anm" in refused.stderr

    honest = verify("results/mine")
    assert honest.returncode == 0 and re.search(r"refits +5 +0 +0", honest.stdout), honest.stdout
    assert score("merge", board, "results/mine", "--out", board).returncode == 0
    rows, stored = (project.rows(path, timings=True) for path in (board, ROOT / board))
    assert [row["status"] for row in rows if row["method"] == "mine"] == ["ok"] * 5
    kept = ["generator", "seed", "method", "status", "seconds", "shd", "shd_cpdag", "commit"]
    reused = [[row[key] for key in kept] for row in rows if row["method"] != "mine"]
    assert sorted(reused) == sorted([row[key] for key in kept] for row in stored)

    with (board / "tables/ranking.csv").open(encoding="utf-8") as file:
        ranks = [row for row in csv.DictReader(file) if row["metric"] == "SHD"]
    (place,) = [row["scenarios"] for row in ranks if row["method"] == "mine"]
    rivals = {row["method"] for row in ranks if row["scenarios"] == place}
    assert place.startswith("1 ") and {"score", "pc", "flop", "direct_lingam"} <= rivals
