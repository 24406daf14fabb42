"""Whole studies, run as a user runs them."""

import os
import re
import shutil
import signal
import subprocess
import time
from pathlib import Path

import psutil
import pytest
import toys
from toys import calls

from score import study

# Drawing is the slowest step, and most of these tests look only at runs.csv.
NO_REPORT = ("--", "--until", "aggregate")
MOODY = toys.method(
    """
    print(os.getpid(), file=open("pids.txt", "a"), flush=True)
    while number == 1 and os.path.exists("hold"):
        time.sleep(0.05)
    if not os.path.exists("mended") and number < len(fates):
        print("last words")
        how = fates[number]
        if how == "raise": raise RuntimeError("<b>no</b>")
        if how == "exit": os._exit(0)
        if how == "kill": os.kill(os.getpid(), 9)
        if how == "kill runner": os.kill(os.getppid(), 9); time.sleep(60)
        if how == "rubbish": return np.full((4, 4), np.nan)
        if how == "hang": subprocess.run(["sh", "-c", "echo $$ >> pids.txt; exec sleep 60"])
    k = np.random.randint(1, 4)
    """,
    options="fates=()",
)


@pytest.fixture
def moody(project):
    project.write("generators/toy.py", toys.GENERATOR)
    project.write("baselines/moody.py", MOODY)
    project.write("s.yaml", "seeds: 3\ndata: [toy]\nmethods: [{name: moody, seeds_per_job: 3}]")
    return project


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


def test_each_failure_costs_one_fit_of_its_batch_and_can_be_retried(moody):
    causes = {
        "raise": "RuntimeError: <b>no</b>",
        "exit": "exit status 0",
        "kill": "signal 9",
        "kill runner": "killed from outside",
        "rubbish": "NaN",
        "hang": "timed out",
    }
    method = {"name": "moody", "fates": [*causes], "timeout": 3, "seeds_per_job": 7}
    moody.write("s.yaml", f"seeds: 7\ndata: [toy]\nmethods: [{method}]")
    out = Path("odd {name} $(x) it's")
    done = moody.score("bench", "s.yaml", "--out", out)
    assert done.returncode == 1 and "6 of 7 fits failed" in done.stderr, done.stderr
    assert "--retry-failed" in done.stderr and "Traceback" not in done.stderr
    *failed, well = moody.rows(out)
    assert [row["status"] for row in failed] == ["error"] * 5 + ["timeout"]
    for row, cause in zip(failed, causes.values(), strict=True):
        assert cause in row["note"] and row["shd"] == ""
        assert "last words" in (out / row["log"]).read_text()
    assert well["status"] == "ok" and well["shd"].isdecimal() and not well["log"]
    assert (out / "report.html").exists() and len(calls()) == 7
    assert all(map(has_ended, Path("pids.txt").read_text().split()))

    Path("mended").touch()
    again = moody.snakemake("--cores", "1", "--config", "study=s.yaml", f"out={out}")
    assert again.returncode == 1 and "6 of 7 fits failed" in again.stderr, again.stderr
    assert calls() == []
    done = moody.score("bench", "s.yaml", "--out", out, "--retry-failed", *NO_REPORT)
    assert done.returncode == 0 and calls() == [f"moody {seed}" for seed in range(6)]
    assert [row["status"] for row in moody.rows(out)] == ["ok"] * 7


def test_a_failing_generator_metric_or_command_costs_only_its_own_cells(moody, bench):
    moody.write("metrics/fragile.py", "def measure(truth, estimate): return 1 / 0")
    moody.write(
        "generators/toy.py", toys.GENERATOR.replace("    X =", "    assert seed, 'no'\n    X =")
    )
    moody.write("echo.sh", 'printf %s "$2" > argument.txt; echo cause,effect; echo "$3,$4"')
    text = """
        seeds: 2
        data: [toy]
        metrics: [shd, fragile]
        methods:
          - label: good
            command: [sh, echo.sh, "{data}", "{text}", "{a}", "{b}"]
            text: "$(touch owned); *"
            a: x0
            b: x1
          - {label: stranger, command: [sh, echo.sh, "{data}", "$(touch owned); *", x0, y9]}
          - {label: quitter, command: [sh, -c, "exit 3", "{data}"]}
        """
    assert bench(moody.write("s.yaml", text))[0] == 1
    *dataless, good, stranger, quitter = moody.rows("results/s")
    for row in dataless:
        assert row["status"] == "error" and "AssertionError: no" in row["note"]
        assert "toy.py" in Path("results/s", row["log"]).read_text()
    assert (good["status"], good["shd"], good["fragile"]) == ("ok", "2", "")
    assert "ZeroDivisionError" in good["note"]
    assert stranger["status"] == "error" and "y9" in stranger["note"]
    assert quitter["status"] == "error" and "exit status 3" in quitter["note"]
    assert Path("argument.txt").read_text() == "$(touch owned); *" and not Path("owned").exists()


def test_kill_9_a_rival_run_and_a_resume_leave_the_same_results(moody, bench):
    assert bench("s.yaml", "--out", "clean")[0] == 0
    calls()
    Path("hold").touch()
    for kill in (os.kill, os.killpg):
        command = moody.command("bench", "s.yaml", "--out", "out", "--cores", "2")
        with subprocess.Popen(command, start_new_session=True) as run:
            try:
                wait_for(lambda: Path("calls.txt").exists())
                wait_for(lambda: "moody 1" in Path("calls.txt").read_text())
                status, said = bench("s.yaml", "--out", "out")
                assert status == 2 and "another run" in said
                said = moody.score("status", "out").stdout
                assert "running, about" in said and "1 of 3 fits done, 1 running" in said
                assert "running: moody on toy, seed 1" in said
                family = [child.pid for child in psutil.Process(run.pid).children(recursive=True)]
            finally:
                kill(run.pid, signal.SIGKILL)
        wait_for(lambda family=family: all(map(has_ended, family)))
        calls()

    Path("hold").unlink()
    status, said = bench("s.yaml", "--out", "out")
    assert status == 0 and "3 fits, 2 to run" in said and calls() == ["moody 1", "moody 2"]
    assert moody.rows("out") == moody.rows("clean")


def test_reruns_fit_only_what_is_new(moody, bench):
    def rerun():
        status, said = bench("s.yaml")
        assert status == 0, said
        return [int(call.split()[1]) for call in calls()]

    # As in a fresh clone: results without their jobs.
    moody.write("results/s/runs.csv", "generator,seed,method,status\ntoy,0,committed,ok\n")
    moody.write("s.yaml", "seeds: 2\ndata: [toy]\nmethods: [moody]")
    assert rerun() == [0, 1]
    moody.write("s.yaml", "seeds: 3\ndata: [toy]\nmethods: [{name: moody, label: renamed}]")
    moody.write("metrics/seven.py", "def measure(truth, estimate): return 7")
    moody.write("generators/toy.py", toys.GENERATOR.replace("rng(seed)", "rng(seed or 99)"))
    assert rerun() == [0, 2], "seed 1 has the same data as before"
    assert [row["seven"] for row in moody.rows("results/s")] == ["7"] * 3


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


def test_imports_and_compilation_do_not_count_towards_the_timeout(moody):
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
    moody.write("baselines/compiled.py", text)
    moody.write("s.yaml", "seeds: 1\ntimeout: 1\ndata: [toy]\nmethods: [compiled]")
    moody.score("bench", "s.yaml", *NO_REPORT)
    assert [row["status"] for row in moody.rows("results/s")] == ["ok"]
