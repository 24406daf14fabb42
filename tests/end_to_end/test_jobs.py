"""Selection, a generator's hooks, recovery, status and export, through the real jobs."""

import csv
import json
import os
import shutil
import sys
from pathlib import Path

import numpy as np
import psutil
import pytest
import toys
from toys import calls

import score
from score import study
from score.cli import main
from score.plugins import catalogue
from score.results import folder as files
from score.workflow import aggregate, logs, records
from score.workflow.progress import Progress

STUDY = "seeds: 2\nmetrics: [shd]\ndata: [toy]\nmethods: [{name: mine, seeds_per_job: 9}]"
linux = pytest.mark.skipif(sys.platform != "linux", reason="only Linux shares imports and adopts")


@pytest.fixture
def toy(project):
    project.write("generators/toy.py", toys.GENERATOR)
    project.write("baselines/mine.py", toys.method())
    project.write("s.yaml", STUDY)
    return project


def test_select_picks_for_each_scenario_on_other_seeds(toy, bench):
    toy.write("baselines/mine.py", toys.method("assert k < 3"))
    # With k = 3, every seed gives the same data.
    toy.write("generators/toy.py", toys.GENERATOR.replace("    X =", "    seed *= k < 3\n    X ="))
    text = """
        seeds: 1
        metrics: [shd]
        data: [{generator: toy, k: [2, 3]}]
        methods: [{name: mine, grid: {k: [3, 1, 2]}, select: {metric: f1, seeds: [9]}}]
        """
    status, said = bench(toy.write("s.yaml", text))
    assert status == 1 and "2 of the 6 trials" in said
    chosen, leaked = toy.rows("results/s")
    assert (chosen["method"], chosen["seed"], chosen["shd"]) == ("mine", "0", "0")
    assert "these very data" in leaked["note"]
    choice = files.read("results/s").metadata["methods"][0]["choices"][0]
    assert (choice["options"], choice["chosen"], choice["value"]) == ({"k": 2}, {"k": 2}, 1)
    assert calls() == ["mine 0"] * 4 + ["mine 9"] * 3


def test_a_generator_prepares_once_and_lists_its_seeds(toy, bench):
    hooks = "def prepare(**options): open('fetched.txt', 'a').write('x')\n"
    toy.write("generators/toy.py", toys.GENERATOR + hooks + "def seeds(**options): return [3, 5]")
    assert bench("s.yaml", "--dry-run")[0] == 0 and not Path("fetched.txt").exists()
    assert bench("s.yaml")[0] == bench("s.yaml")[0] == 0
    assert Path("fetched.txt").read_text() == "x"
    assert [row["seed"] for row in toy.rows("results/s")] == ["3", "5"]

    Path("fetched.txt").unlink()
    listing = "def seeds(**options): return [len(open('fetched.txt').read())]"
    toy.write("generators/toy.py", toys.GENERATOR + hooks + listing)
    (scenario,) = study.load(toy.write("s.yaml", STUDY.replace("seeds: 2", ""))).scenarios
    assert scenario.seeds == [1] and scenario.prepared


def test_a_full_disk_is_nobodys_failure_and_damaged_data_are_generated_again(toy, bench):
    full = "if number and os.path.exists('full'): raise OSError(28, 'Full')"
    toy.write("baselines/mine.py", toys.method(full))
    toy.write("s.yaml", STUDY.replace("seeds: 2", "seeds: 3").replace("9", "1"))
    Path("full").touch()
    status, said = bench("s.yaml")
    assert status == 1 and "the disk is full" in said and "Traceback" not in said
    assert not Path("results/s/runs.csv").exists()
    partial = aggregate.unfinished("results/s")
    assert ([fit.values["shd"] for fit in partial.fits], partial.metadata["planned"]) == ([0], 3)

    plan = records.read_plan(Path("results/s"))
    for done in Path("results/s/jobs").glob("*/mine/*.fits.json"):
        records.write(done, {"seeds": [records.by_seed(done)[0] | {"elapsed": 600}]})
    assert Progress(plan, active=False).time_left() == "about 20 min left"
    assert "stopped" in toy.score("status", "results/s").stdout

    Path("full").unlink()
    _, emptied, zeroed = sorted(Path("results/s/jobs").rglob("*.npz"))
    emptied.write_bytes(b"")
    zeroed.write_bytes(zeroed.read_bytes()[:300].ljust(600, b"\0") + zeroed.read_bytes()[600:])
    status, said = bench("s.yaml")
    assert status == 0 and "2 to run" in said and aggregate.unfinished("results/s") is None
    assert [row["shd"] for row in toy.rows("results/s")] == ["0"] * 3


@linux
def test_a_fit_leaves_no_process_and_no_huge_log_and_its_cpu_time_is_counted(toy, bench):
    method = toys.method(
        "os.system('sleep 200 & echo $! >> pids; setsid sleep 200 & echo $! >> pids')",
        "popen, fork = subprocess.Popen(['sleep', '200']).pid, os.fork()",
        "fork or time.sleep(200)",
        "open('pids', 'a').write(f'{popen} {fork}')",
        "subprocess.run([sys.executable, '-c', 'import time\\nwhile time.process_time()<.5: 0'])",
        "time.sleep(1)",
        "print('first words', 'x' * 5_000_000, 'last words')",
    )
    toy.write("baselines/mine.py", method)
    assert bench(toy.write("s.yaml", STUDY.replace("2", "1")))[0] == 0
    pids = list(map(int, Path("pids").read_text().split()))
    alive = [p for p in psutil.process_iter(["status"]) if p.pid in pids]
    assert len(pids) == 4 and all(p.info["status"] == psutil.STATUS_ZOMBIE for p in alive)
    log = max((p.read_text() for p in Path("results/s/jobs/toy/mine").glob("*.log")), key=len)
    assert log.startswith("first words") and log.endswith("last words\n") and "left out" in log
    assert len(log) < 2 * logs.KEPT_BYTES + 100
    (fit,) = files.read("results/s").fits
    assert 0.45 < fit.cpu_seconds < fit.seconds, "a child's work counts, and sleep does not"


@linux
def test_fits_share_installed_imports_and_nothing_else(toy, bench, monkeypatch):
    library = "import threading, time\nprint(__name__, file=open('imports.txt', 'a'), flush=True)\n"
    thread = "threading.Thread(target=time.sleep, args=[60], daemon=True).start()\n"
    toy.write("baselines/_helper.py", "import numpy\nrng = numpy.random.default_rng()")
    for name, more in (("plain", ""), ("threaded", thread)):
        toy.write(f"site-packages/{name}.py", f"{library}{more}seen = []")
        lines = (
            f"import {name}; {name}.seen.append(seed)",
            "number or np.ones(25_000_000)",
            f"note = f'{{len({name}.seen)}} {{_helper.rng.random()}}'",
        )
        top = f"import _helper\nPRELOAD = ['{name}']"
        toy.write(f"baselines/with_{name}.py", toys.method(*lines, top=top))
    monkeypatch.setenv("PYTHONPATH", str(toy.root / "site-packages"), prepend=os.pathsep)
    methods = [{"name": f"with_{name}", "seeds_per_job": 2} for name in ("plain", "threaded")]
    toy.write("s.yaml", f"seeds: 2\nmetrics: [shd]\ndata: [toy]\nmethods: {methods}")
    assert bench("s.yaml")[0] == 0
    imports = sorted(Path("imports.txt").read_text().split())
    assert imports == ["plain"] + ["threaded"] * 3, "a fork would lose the thread"
    fits = files.read("results/s").fits
    counts, draws = zip(*(fit.note.split() for fit in fits), strict=True)
    assert set(counts) == {"1"} and len(set(draws)) == 4
    assert fits[0].peak_mb > 190 > fits[2].peak_mb


@linux
def test_later_fits_find_the_kernels_loaded_and_other_processes_are_not_traced(toy, bench):
    lines = (
        "open('/proc/self/stat').close()",
        "note = f\"{bool(kernels.used())} {b'/proc/' in open(os.environ[EVENTS], 'rb').read()}\"",
        "SortAndPrune().fit(np.tile(X, (5, 1)) + np.random.normal(size=(5 * len(X), 4)))",
    )
    top = (
        "from score import SortAndPrune\nfrom score.workflow import kernels\n"
        "from score.plugins.tracing.sitecustomize import EVENTS"
    )
    toy.write("baselines/mine.py", toys.method(*lines, top=top))
    assert bench(toy.write("s.yaml", STUDY))[0] == 0
    assert [fit.note for fit in files.read("results/s").fits] == ["False False", "True False"]


def test_run_study_status_and_export(toy, capsys):
    assert main(["status", "out"]) == 2
    named = (
        "import pandas as pd\n    X = pd.DataFrame(X, columns=['=2+2', 'b', 'c', 'd'])\n    return"
    )
    toy.write("generators/toy.py", toys.GENERATOR.replace("return", named))
    toy.write("baselines/mine.py", toys.method("assert number == 2, 'unlucky'"))
    given = {"seeds": (2, 10), "data": ["toy"], "methods": ({"name": "mine", "k": np.int8(1)},)}
    with pytest.warns(UserWarning, match="some fits failed"):
        results = score.run_study(given, out=Path("out"), cores=2)
    assert results.runs["status"].tolist() == ["ok", "error"] and results.study["origins"]
    assert np.array_equal(results.graph("mine", seed=2).adjacency, results.truth(seed=2))
    with pytest.raises(score.InputError, match="force=True"):
        score.run_study(Path("s.yaml"), "out")
    with pytest.raises(score.InputError, match=r"the study, methods\[0\]: unknown method"):
        score.run_study(given | {"methods": ["mien"]})

    assert main(["status", "out"]) == 0
    assert "finished" in (said := capsys.readouterr().out) and "2 of 2 fits done, 0 running" in said
    assert "failed: mine on toy, seed 10: AssertionError: unlucky" in said

    command, generator = ["export", "out", "--out", "sets"], Path("generators/toy.py")
    generator.write_text(generator.read_text().replace("rng(seed)", "rng(2)"))
    assert main(command) == main(command) == 0, "from the jobs' own files"
    folder = catalogue.find("generators", "folder")
    for position, seed in enumerate([2, 10]):
        data = catalogue.run_generator(folder, seed=position, options={"path": "sets/toy"})
        X = np.random.default_rng(seed).normal(size=(30 + seed, 4)) + 10 * np.arange(4)
        assert np.array_equal(data.samples, X) and data.samples.columns[0] == "=2+2"
        assert np.array_equal(data.adjacency, np.eye(4, k=1))
    for table in Path("sets").rglob("*.csv"):
        cells = [cell for row in csv.reader(table.read_text().splitlines()) for cell in row]
        assert "=2+2" not in cells, "a spreadsheet would run it"

    shutil.rmtree("out/jobs")
    assert main(["status", "out"]) == 0 and "1 of 2 fits failed" in capsys.readouterr().out
    toy.write("sets/toy/seed02/data.csv", "mine")
    assert main(command) == 2 and Path("sets/toy/seed02/data.csv").read_text() == "mine"
    assert main([*command, "--force"]) == 2
    assert "seed 10: generated again here, the samples differ" in capsys.readouterr().err


def test_on_slurm_cores_are_jobs_at_a_time(toy, monkeypatch):
    given = []
    monkeypatch.setattr("shutil.which", lambda name: name)
    monkeypatch.setattr(
        "score.workflow.launch.launch", lambda *_, **kw: given.extend(kw["settings"])
    )
    main(["bench", "s.yaml", "--slurm", "--cores", "8"])
    assert given[:2] == ["--jobs", "8"] and "--cores" not in given


def test_snakemake_gives_a_method_its_interpreter_and_resources(toy, bench, numpy_only):
    method = toys.method(
        "import importlib.util; assert not importlib.util.find_spec('pandas')",
        "note = f'{n_jobs} {os.environ[\"RAYON_NUM_THREADS\"]}'",
        options="n_jobs, k",
    )
    toy.write("baselines/apart.py", method)
    entry = {"name": "apart", "python": str(numpy_only), "threads": 2, "memory": "1GB", "gpus": 1}
    entry |= {"grid": {"k": [1]}, "select": {"metric": "shd", "seeds": [9]}}
    toy.write("s.yaml", f"seeds: 1\nmetrics: [shd]\ndata: [toy]\nmethods: [{json.dumps(entry)}]")
    assert bench("s.yaml", "--cores", "2")[0] == 0
    (fit,) = files.read("results/s").fits
    assert (fit.note, fit.values["shd"], list(fit.order)) == ("2 2", 0, [0, 1, 2, 3])
    assert fit.cpu_seconds > 0 and "pandas" not in fit.origin["versions"]
    log = Path("results/s/jobs/snakemake.log").read_text()
    assert all(words in log for words in ("threads: 2", "mem_mb=1000", "gpu=1", "rule select"))
