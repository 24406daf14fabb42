"""Whole studies, run as a user runs them."""

import os
import re
import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path

import psutil
import pytest

from score import study
from score.plugins.catalogue import shipped

# Drawing is the slowest step, and most of these tests look only at runs.csv.
NO_REPORT = ("--", "--until", "aggregate")
TOY = """
    import numpy as np, score
    def generate(*, seed, broken=False):
        assert not broken, "no data today"
        return score.Dataset(np.random.default_rng(seed).normal(size=(30, 4)), np.eye(4, k=1))
    """
MOODY = """
    import os, subprocess, sys, time
    from pathlib import Path
    import numpy as np

    def fit(X, *, seed, how="well"):
        with open("calls.txt", "a") as file:
            print(how, seed, os.getpid(), file=file)
        while seed == 1 and Path("hold").exists():
            time.sleep(0.05)
        if not Path("mended").exists():
            print("last words")
            if how == "raise": raise RuntimeError("<b>no</b>")
            if how == "exit": os._exit(0)
            if how == "kill": os.kill(os.getpid(), 9)
            if how == "kill job": os.kill(os.getppid(), 9); time.sleep(60)
            if how == "rubbish": return np.full((4, 4), np.nan)
            if how == "hang": subprocess.run(["sh", "-c", "echo $$ > child.txt; exec sleep 60"])
        return np.triu(np.random.rand(4, 4) < 0.5, 1)
    """
SMALL = "seeds: 3\ndata: [toy]\nmethods: [moody]"


@pytest.fixture
def toys(project):
    project.write("generators/toy.py", TOY)
    project.write("baselines/moody.py", MOODY)
    project.write("s.yaml", SMALL)
    return project


def calls():
    """(how, seed, pid) of each call of moody since this was last asked."""
    path = Path("calls.txt")
    lines = path.read_text().splitlines() if path.exists() else []
    path.unlink(missing_ok=True)
    return [tuple(line.rsplit(" ", 2)) for line in lines]


def wait_for(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


def has_ended(pid):
    try:
        return psutil.Process(int(pid)).status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def snakemake(*arguments):
    command = [sys.executable, "-m", "snakemake", "--snakefile", shipped("Snakefile"), *arguments]
    return subprocess.run(command, capture_output=True, text=True)


def test_failures_become_rows_and_can_be_retried(toys):
    causes = {
        "raise": "RuntimeError: <b>no</b>",
        "exit": "exit status 0",
        "kill": "signal 9",
        "kill job": "killed from outside",
        "rubbish": "NaN",
        "hang": "timed out",
    }
    methods = [{"name": "moody", "label": how, "how": how} for how in (*causes, "well")]
    methods[5]["timeout"] = 2
    toys.write("s.yaml", f"seeds: 1\ndata: [toy]\nmethods: {methods}")
    out = Path("odd {name} $(x) it's")
    done = toys.score("bench", "s.yaml", "--out", out)
    assert done.returncode == 1 and "6 of 7 fits failed" in done.stderr, done.stderr
    assert "--retry-failed" in done.stderr and "Traceback" not in done.stderr
    *failed, well = toys.rows(out)
    assert [row["status"] for row in failed] == ["error"] * 5 + ["timeout"]
    for row in failed:
        assert causes[row["method"]] in row["note"] and row["shd"] == ""
        assert "last words" in (out / row["log"]).read_text()
    assert well["status"] == "ok" and well["shd"].isdecimal() and not well["log"]
    assert (out / "report.html").exists()
    assert has_ended(Path("child.txt").read_text())
    assert all(has_ended(pid) for _, _, pid in calls())

    Path("mended").touch()
    again = snakemake("--cores", "1", "--config", "study=s.yaml", f"out={out}")
    assert again.returncode == 1 and "6 of 7 fits failed" in again.stderr, again.stderr
    assert calls() == []
    assert toys.score("bench", "s.yaml", "--out", out, "--retry-failed").returncode == 0
    assert sorted(how for how, _, _ in calls()) == sorted(causes)
    assert [row["status"] for row in toys.rows(out)] == ["ok"] * 7


def test_a_failing_generator_metric_or_command_costs_only_its_own_cells(toys, bench):
    toys.write("metrics/fragile.py", "def measure(truth, estimate): return 1 / 0")
    toys.write("echo.sh", 'printf %s "$2" > argument.txt; echo cause,effect; echo "x0,$3"')
    text = """
        seeds: 1
        data: [{generator: toy, broken: [true, false]}]
        methods:
          - {name: good, command: [sh, echo.sh, "{data}", "{text}", x1], text: "$(touch owned); *"}
          - {name: stranger, command: [sh, echo.sh, "{data}", "$(touch owned); *", y9]}
          - {name: quitter, command: [sh, -c, "exit 3", "{data}"]}
        """
    toys.write("s.yaml", text)
    assert bench("s.yaml")[0] == 1
    *dataless, good, stranger, quitter = toys.rows("results/s")
    for row in dataless:
        assert row["status"] == "error" and "no data today" in row["note"]
        assert "toy.py" in Path("results/s", row["log"]).read_text()
    assert (good["status"], good["shd"], good["fragile"]) == ("ok", "2", "")
    assert "ZeroDivisionError" in good["note"]
    assert stranger["status"] == "error" and "y9" in stranger["note"]
    assert quitter["status"] == "error" and "exit status 3" in quitter["note"]
    assert Path("argument.txt").read_text() == "$(touch owned); *" and not Path("owned").exists()


def test_kill_9_a_rival_run_and_a_resume_leave_the_same_results(toys):
    assert toys.score("bench", "s.yaml", "--out", "clean", *NO_REPORT).returncode == 0
    calls()
    Path("hold").touch()
    for kill in (os.kill, os.killpg):
        command = toys.command("bench", "s.yaml", "--out", "out", "--cores", "2")
        with subprocess.Popen(command, start_new_session=True) as run:
            try:
                wait_for(lambda: len(list(Path("out/jobs/fit").glob("*/seed*/*.json"))) == 2)
                wait_for(lambda: Path("calls.txt").exists())
                wait_for(lambda: "well 1" in Path("calls.txt").read_text())
                rival = toys.score("bench", "s.yaml", "--out", "out")
                assert rival.returncode == 2 and "another run" in rival.stderr
                family = [child.pid for child in psutil.Process(run.pid).children(recursive=True)]
            finally:
                kill(run.pid, signal.SIGKILL)
        wait_for(lambda family=family: all(map(has_ended, family)))
        calls()

    Path("hold").unlink()
    assert toys.score("bench", "s.yaml", "--out", "out", *NO_REPORT).returncode == 0
    assert [seed for _, seed, _ in calls()] == ["1"]
    assert toys.rows("out") == toys.rows("clean")


def test_reruns_fit_only_what_is_new(toys, bench):
    def rerun():
        status, said = bench("s.yaml")
        assert status == 0, said
        return sorted(int(seed) for _, seed, _ in calls())

    # As in a fresh clone: results without their jobs.
    toys.write("results/s/runs.csv", "generator,seed,method,status\ntoy,0,committed,ok\n")
    toys.write("s.yaml", SMALL.replace("3", "2"))
    assert rerun() == [0, 1]
    toys.write("s.yaml", SMALL)
    toys.write("metrics/seven.py", "def measure(truth, estimate): return 7")
    toys.write("generators/toy.py", TOY.replace("rng(seed)", "rng(seed or 99)"))
    assert rerun() == [0, 2], "seed 1 has the same data as before"
    assert [row["seven"] for row in toys.rows("results/s")] == ["7"] * 3


def test_one_core_and_two_give_the_same_graphs(project):
    project.write(
        "s.yaml", "seeds: 1\ndata: [{generator: anm, d: 6, n: 200}]\nmethods: [score, cam]"
    )
    for cores in (1, 2):
        done = project.score("bench", "s.yaml", "--cores", cores, "--out", cores, *NO_REPORT)
        assert done.returncode == 0, done.stderr
    assert [row["status"] for row in project.rows("1")] == ["ok", "ok"]
    assert project.rows("1") == project.rows("2")
    assert Path("1/graphs.parquet").read_bytes() == Path("2/graphs.parquet").read_bytes()


def test_bare_snakemake_plans_the_paper_study(project):
    done = snakemake("--cores", "2", "--dry-run", "--quiet", "rules")
    assert "paper: 160 fits, 160 to run" in done.stderr, done.stderr
    assert re.search(r"^fit +8$", done.stdout, re.MULTILINE), "two workers for each method"
    assert not Path("results/paper/runs.csv").exists()


def test_the_page_on_adding_a_baseline(project):
    page = (Path(__file__).parents[2] / "docs" / "baselines.md").read_text()
    block = r":\n\n```\w+\n(.*?)```"
    for name, text in re.findall(r"Save this as `(\S+)`" + block, page, re.DOTALL):
        project.write(name, text)
    has_r = shutil.which("Rscript") is not None
    for key, text in re.findall(r"Add this to the `(\w+)` of `mine.yaml`" + block, page, re.DOTALL):
        if has_r or "Rscript" not in text:
            file = Path("mine.yaml")
            file.write_text(file.read_text().replace(f"{key}:\n", f"{key}:\n{text}"))
    for line in re.findall(r"^score (.*)$", page, re.MULTILINE):
        done = project.score(*line.split())
        assert done.returncode == 0, done.stderr

    rows = project.rows("results/mine")
    assert {row["generator"] for row in rows} == {"anm", "chain"}
    assert all(row["status"] == "ok" and row["surplus"] for row in rows)
    report = Path("results/mine/report.html").read_text()
    assert "mine_strict" in report and "Surplus edges" in report
    if not has_r:
        pytest.skip("the Python part passed; the R part needs Rscript")
    in_python, in_r = (
        [(row["shd"], row["sid"], row["surplus"]) for row in rows if row["method"] == method]
        for method in ("mine", "mine_r")
    )
    assert in_python == in_r and len(in_r) == 4


def test_the_example_on_the_page_on_studies_is_valid(project):
    page = (Path(__file__).parents[2] / "docs" / "studies.md").read_text()
    loaded = study.load(project.write("my.yaml", re.findall(r"```yaml\n(.*?)```", page, re.S)[0]))
    assert [sum(map(method.runs_on, loaded.scenarios)) for method in loaded.methods] == [5, 2, 4]


def test_imports_and_compilation_do_not_count_towards_the_timeout(toys):
    text = """
        import time
        import numba, numpy as np

        time.sleep(1.2)

        def step(): pass

        @numba.extending.overload(step)
        def slow_to_compile():
            time.sleep(1.2)
            return lambda: None

        def fit(X, *, seed):
            numba.njit(lambda: step())()
            return np.zeros((4, 4))
        """
    toys.write("baselines/compiled.py", text)
    toys.write("s.yaml", "seeds: 1\ntimeout: 1\ndata: [toy]\nmethods: [compiled]")
    toys.score("bench", "s.yaml", *NO_REPORT)
    assert [row["status"] for row in toys.rows("results/s")] == ["ok"]
