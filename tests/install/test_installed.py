"""The package as users get it: in a new environment, away from the checkout."""

import csv
import json
import os
import re
import subprocess
import sys
import venv
import zipfile
from pathlib import Path

import pytest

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
    folder = tmp_path_factory.mktemp("dist")
    run(sys.executable, "-m", "pip", "wheel", "--no-deps", "--wheel-dir", folder, ROOT)
    return next(folder.glob("*.whl"))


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


def test_the_readme_puts_a_new_row_in_table_3(project, environment):
    section = (ROOT / "README.md").read_text().split("## Your own method")[1].split("\n## ")[0]
    (lines,) = re.findall(r"```sh\n(.*?)```", section, re.DOTALL)
    path = f"{environment / 'bin'}{os.pathsep}{os.environ['PATH']}"
    done = subprocess.run(
        ["sh", "-ec", lines], env=os.environ | {"PATH": path}, capture_output=True, text=True
    )
    assert done.returncode == 0 and "40 fits, 40 to run" in done.stderr, done.stderr
    assert len(list(Path("results/mine/jobs").glob("*/mine/seed[0-9]*[0-9a-f].json"))) == 40

    rows, stored = (project.rows(f, timings=True) for f in ("results/mine", ROOT / "results/paper"))
    kept = ["graph", "noise", "seed", "method", "status", "seconds", "shd", "sid", "d_top"]
    reused = [[row[key] for key in kept] for row in rows if row["method"] != "mine"]
    assert len(rows) == 200 and reused == [[row[key] for key in kept] for row in stored]
    for table in ("table3", "table6", "paired"):
        assert "Ours" in Path(f"results/mine/tables/{table}.md").read_text()
    assert all(name in done.stdout for name in ("| SCORE", "| CAM", "| GraN-DAG", "| Ours"))
    assert Path("results/mine/figures/shd.png").stat().st_size


def test_a_method_joins_part_of_the_leaderboard_with_no_peer_and_no_recorded_data(
    project, environment, monkeypatch
):
    peers = ["causallearn", "flopsearch", "dagma", "lingam", "castle", "cdt", "torch"]
    finding = f"import importlib.util as u; print([name for name in {peers} if u.find_spec(name)])"
    assert run(environment / "bin" / "python", "-c", finding) == "[]"
    monkeypatch.setenv("SCORE_DATA", "nowhere")  # so any use of recorded data is an error
    project.write(
        "baselines/mine.py", "import numpy\ndef fit(X, *, seed): return numpy.eye(20, k=1)"
    )
    project.write("mine.yaml", "{extends: leaderboard, methods: [{name: mine, only: {n: 200}}]}")
    run(environment / "bin" / "score", "bench", "mine.yaml")
    assert len(list(Path("results/mine/jobs").glob("*/mine/seed[0-9]*[0-9a-f].json"))) == 5

    folders = ("results/mine", ROOT / "results/leaderboard")
    rows, stored = (project.rows(folder, timings=True) for folder in folders)
    assert [row["status"] for row in rows if row["method"] == "mine"] == ["ok"] * 5
    kept = ["generator", "seed", "method", "status", "seconds", "shd", "shd_cpdag", "commit"]
    reused = [[row[key] for key in kept] for row in rows if row["method"] != "mine"]
    assert sorted(reused) == sorted([row[key] for key in kept] for row in stored)

    with Path("results/mine/tables/ranking.csv").open(encoding="utf-8") as file:
        ranks = list(csv.DictReader(file))
    places = [(row["metric"], row["scenarios"]) for row in ranks if row["method"] == "mine"]
    assert places == [(metric, "1 simulated scenario") for metric in ("SHD", "SHD (CPDAG)")]
    rivals = {row["method"] for row in ranks if (row["metric"], row["scenarios"]) in places}
    assert {"score", "pc", "flop", "direct_lingam"} <= rivals
