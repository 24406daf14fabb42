"""Selection, a generator's hooks, recovery, status and export, through the real jobs."""

import json
import os
import sys
import time
from pathlib import Path

import numpy as np
import psutil
import pytest

import score
from score.cli import main
from score.plugins import catalogue
from score.results import folder as files
from score.workflow import aggregate, locking, logs, store

TOY = """
    import numpy as np, os, score
    def generate(*, seed, k=1):
        return score.Dataset(np.random.default_rng(seed).normal(size=(30, 4)), np.eye(4, k=k))
    """
STUDY = "seeds: 2\nmetrics: [shd]\ndata: [toy]\nmethods: [mine]"


@pytest.fixture
def toys(project):
    def method(*body):
        lines = ["import os, subprocess, time", "import numpy as np", "def fit(X, *, seed, k=1):"]
        body = [*body, "return np.eye(4, k=k)"]
        project.write("baselines/mine.py", "\n".join(lines + [f"    {line}" for line in body]))

    project.write("generators/toy.py", TOY)
    project.write("s.yaml", STUDY)
    project.method = method
    method()
    return project


def test_select_picks_for_each_scenario_on_other_seeds(toys, bench):
    toys.method("assert k < 3", "open('calls.txt', 'a').write(f'{k}:{seed} ')")
    text = """
        seeds: 1
        metrics: [shd]
        data: [{generator: toy, k: [1, 2]}]
        methods: [{name: mine, grid: {k: [3, 2, 1]}, select: {metric: f1, seeds: [9]}}]
        """
    status, said = bench(toys.write("s.yaml", text))
    assert status == 0 and "2 of the 6 trials" in said
    rows = toys.rows("results/s")
    assert [(row["method"], row["seed"], row["shd"]) for row in rows] == [("mine", "0", "0")] * 2
    choices = files.read("results/s").metadata["methods"][0]["choices"]
    assert [(c["options"], c["chosen"], c["value"]) for c in choices] == [
        ({"k": k}, {"k": k}, 1) for k in (1, 2)
    ]
    made = Path("calls.txt").read_text()
    assert sorted(made.split()) == ["1:0", "1:9", "1:9", "2:0", "2:9", "2:9"]
    assert bench(toys.write("s.yaml", text.replace("f1", "shd")))[0] == 0
    assert Path("calls.txt").read_text() == made, "the same winners are not fitted again"

    toys.write("generators/toy.py", TOY.replace("rng(seed)", "rng(0)"))
    status, said = bench(toys.write("s.yaml", text.replace("k: [1, 2]", "k: 1")))
    assert status == 1 and "these very data" in said


def test_a_generator_prepares_once_and_lists_its_seeds(toys, bench):
    hooks = """
    def prepare(**options): open("fetched.txt", "a").write("x")
    def seeds(**options): return [3, 5]
    """
    toys.write("generators/toy.py", TOY + hooks)
    assert bench("s.yaml", "--dry-run")[0] == 0 and not Path("fetched.txt").exists()
    assert bench("s.yaml")[0] == bench("s.yaml")[0] == 0
    assert Path("fetched.txt").read_text() == "x"
    assert [row["seed"] for row in toys.rows("results/s")] == ["3", "5"]

    Path("fetched.txt").unlink()
    toys.write(
        "generators/toy.py", TOY + hooks.replace("[3, 5]", "[len(open('fetched.txt').read())]")
    )
    assert bench(toys.write("s.yaml", STUDY.replace("seeds: 2", "")))[0] == 0
    assert [row["seed"] for row in toys.rows("results/s")] == ["1"]
    assert Path("fetched.txt").read_text() == "x"


def test_damaged_data_are_drawn_again(toys, bench):
    assert bench("s.yaml")[0] == 0
    emptied, zeroed = Path("results/s/jobs/generate").rglob("*.npz")
    emptied.write_bytes(b"")
    zeroed.write_bytes(zeroed.read_bytes()[:300].ljust(600, b"\0") + zeroed.read_bytes()[600:])
    toys.method("k = 1")
    status, said = bench("s.yaml")
    assert status == 0 and "2 to run" in said
    assert [row["shd"] for row in toys.rows("results/s")] == ["0", "0"]


def test_a_full_disk_is_nobodys_failure(toys, bench):
    full = "if seed and os.path.exists('full'): raise OSError(28, 'Full')\n        return"
    toys.write("generators/toy.py", TOY.replace("return", full))
    Path("full").touch()
    status, said = bench("s.yaml")
    assert status == 1 and "same command resumes" in said
    assert not Path("results/s/runs.csv").exists()

    partial = aggregate.unfinished("results/s")
    assert (len(partial.fits), partial.metadata["planned"]) == (1, 2)
    Path("full").unlink()
    status, said = bench("s.yaml")
    assert status == 0 and "1 to run" in said and aggregate.unfinished("results/s") is None


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux lets a process adopt daemons")
def test_a_fit_leaves_no_process_and_no_huge_log(toys, bench):
    toys.method(
        "os.system('sleep 200 & echo $! >> pids; setsid sleep 200 & echo $! >> pids')",
        "popen, fork = subprocess.Popen(['sleep', '200']).pid, os.fork()",
        "fork or time.sleep(200)",
        "open('pids', 'a').write(f'{popen} {fork}')",
        "print('first words', 'x' * 5_000_000, 'last words')",
    )
    assert bench(toys.write("s.yaml", STUDY.replace("2", "1")))[0] == 0
    pids = list(map(int, Path("pids").read_text().split()))
    alive = [p for p in psutil.process_iter(["status"]) if p.pid in pids]
    assert len(pids) == 4 and all(p.info["status"] == psutil.STATUS_ZOMBIE for p in alive)
    log = next(Path("results/s/jobs/fit").rglob("*.log")).read_text()
    assert log.startswith("first words") and log.endswith("last words\n") and "left out" in log
    assert len(log) < 2 * logs.KEPT_BYTES + 100


def test_status(toys, bench, capsys):
    def status():
        assert main(["status", "results/s"]) == 0
        return capsys.readouterr().out

    assert main(["status", "results/s"]) == 2
    toys.method("assert seed != 1, 'unlucky'")
    assert bench(toys.write("s.yaml", STUDY.replace("2", "4")))[0] == 1
    assert "finished" in (said := status()) and "4 of 4 fits done, 0 running, 1 failed" in said
    assert "failed: mine on toy, seed 1: AssertionError: unlucky" in said

    *done, running, waiting = sorted(Path("results/s/jobs/fit").rglob("*.json"))
    for record in done:
        store.write(record, store.read(record) | {"elapsed": 600})
    running.unlink()
    waiting.unlink()
    assert "stopped" in (said := status()) and "2 of 4 fits done, 0 running" in said
    store.log_of(running).touch()
    os.utime(store.log_of(running), (time.time() + 1,) * 2)
    claim = locking.lock(Path("results/s"))
    said = status()
    claim.release()
    assert "running, about 20 min left" in said and "running: mine on toy, seed 2" in said
    Path("results/s/jobs/plan.json").unlink()
    assert "1 of 4 fits failed" in status()


def test_export_writes_what_the_folder_generator_reads(toys, bench, capsys):
    assert bench(toys.write("s.yaml", STUDY.replace("2", "[2, 10]")))[0] == 0
    command = ["export", "results/s", "--out", "sets"]
    toys.write("generators/toy.py", TOY.replace("rng(seed)", "rng(2)"))
    assert main(command) == main(command) == 0, "from the jobs' own files"
    folder = catalogue.find("generators", "folder")
    for position, seed in enumerate([2, 10]):
        data = catalogue.run_generator(folder, seed=position, options={"path": "sets/toy"})
        assert np.array_equal(data.samples, np.random.default_rng(seed).normal(size=(30, 4)))
        assert np.array_equal(data.adjacency, np.eye(4, k=1))

    Path("results/s/jobs/plan.json").unlink()
    toys.write("sets/toy/seed02/data.csv", "mine")
    assert main(command) == 2 and Path("sets/toy/seed02/data.csv").read_text() == "mine"
    assert main([*command, "--force"]) == 2
    assert "seed 10: drawn again here, the samples differ" in capsys.readouterr().err
    assert Path("sets/toy/seed02/data.csv").read_text().startswith("x0,x1")


def test_run_study_takes_a_dict_and_a_path(toys, bench):
    toys.method("assert seed == 0")
    study = {"seeds": range(2), "data": ["toy"], "methods": ({"name": "mine", "k": np.int8(1)},)}
    with pytest.warns(UserWarning, match="some fits failed"):
        results = score.run_study(study, out=Path("out"), cores=1)
    assert results.runs["status"].tolist() == ["ok", "error"]
    assert np.array_equal(results.graph("mine", seed=0).adjacency, results.truth(seed=0))
    with pytest.raises(score.InputError, match="force=True"):
        score.run_study(Path("s.yaml"), "out")
    with pytest.raises(score.InputError, match=r"the study, methods\[0\]: unknown method"):
        score.run_study(study | {"methods": ["mien"]})


def test_on_slurm_cores_are_jobs_at_a_time(toys, monkeypatch):
    given = []
    monkeypatch.setattr("shutil.which", lambda name: name)
    monkeypatch.setattr(
        "score.workflow.launch.launch", lambda *_, **kw: given.extend(kw["settings"])
    )
    main(["bench", "s.yaml", "--slurm", "--cores", "8"])
    assert given[:2] == ["--jobs", "8"] and "--cores" not in given


def test_snakemake_gives_a_method_its_interpreter_and_resources(toys, numpy_only):
    text = """
        import importlib.util, json, os, numpy as np
        def fit(X, *, seed, n_jobs, k):
            assert not importlib.util.find_spec("pandas")
            json.dump([n_jobs, os.environ["RAYON_NUM_THREADS"]], open("threads.json", "w"))
            return dict(adjacency=np.eye(4, k=k), order=[0, 1, 2, 3], scores=np.eye(4, k=1))
        """
    toys.write(
        "baselines/apart.py",
        text.replace("dict(", "score.Estimate(").replace("os, ", "os, score, "),
    )
    method = {"name": "apart", "python": str(numpy_only), "threads": 2, "memory": "1GB", "gpus": 1}
    method |= {"grid": {"k": [1]}, "select": {"metric": "shd", "seeds": [9]}}
    toys.write("s.yaml", STUDY.replace("2", "1").replace("mine", json.dumps(method)))
    done = toys.score("bench", "s.yaml", "--cores", "2", "--", "--until", "aggregate")
    assert done.returncode == 0, done.stderr
    (fit,) = files.read("results/s").fits
    assert (fit.status, fit.values["shd"], list(fit.order)) == ("ok", 0, [0, 1, 2, 3])
    assert fit.scores is not None and "pandas" not in fit.origin["versions"]
    assert json.loads(Path("threads.json").read_text()) == [2, "2"]
    log = Path("results/s/jobs/snakemake.log").read_text()
    assert all(words in log for words in ("threads: 2", "mem_mb=1000", "gpu=1", "rule select"))
