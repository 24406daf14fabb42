"""The package as users get it: in a new environment, away from the checkout."""

import json
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]


def run(*command):
    done = subprocess.run(list(map(str, command)), capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout.strip()


@pytest.fixture(scope="module")
def wheel(tmp_path_factory):
    folder = tmp_path_factory.mktemp("dist")
    run(sys.executable, "-m", "pip", "wheel", "--no-deps", "--wheel-dir", folder, ROOT)
    return next(folder.glob("*.whl"))


def test_the_wheel_holds_one_package_and_no_caches(wheel):
    names = zipfile.ZipFile(wheel).namelist()
    assert {name.split("/")[0] for name in names if ".dist-info/" not in name} == {"score"}
    assert not [name for name in names if "__pycache__" in name]
    for name in ("Snakefile", "baselines/score.py", "studies/published.csv"):
        assert f"score/_shipped/{name}" in names
    assert "score/_shipped/profiles/slurm/config.yaml" in names


@pytest.mark.parametrize("source", ["wheel", "git"])
def test_quick_runs_outside_the_checkout(project, tmp_path_factory, wheel, source):
    environment = tmp_path_factory.mktemp("environment")
    python = environment / "bin" / "python"
    run(sys.executable, "-m", "venv", environment)
    target = wheel if source == "wheel" else f"git+{ROOT.as_uri()}"
    run(python, "-m", "pip", "install", "--constraint", ROOT / "requirements.txt", target)
    package = Path(run(python, "-c", "import score; print(score.__path__[0])"))
    assert package.is_relative_to(environment)

    project.write("score.py", "raise SystemExit('the user has a score.py, which must not run')")
    run(environment / "bin" / "score", "bench", "quick")
    rows = project.rows("results/quick")
    assert {row["method"] for row in rows} == {"score", "cam", "grandag", "varsort"}
    assert {row["status"] for row in rows} == {"ok"}
    assert Path("results/quick/report.html").stat().st_size
    assert list(package.rglob("*.nbi")), "Numba kept what it compiled for the next job"
    if source == "git":
        study = json.loads(Path("results/quick/study.json").read_text())
        assert study["commit"] == run("git", "-C", ROOT, "rev-parse", "HEAD")
