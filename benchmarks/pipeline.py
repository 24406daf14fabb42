"""Time the commands around the fits, as a user runs them. Writes results/benchmark/pipeline.*.

Times are the CPU time of a command and of all that it starts.
"""

import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from contextlib import chdir, suppress
from functools import partial
from itertools import product
from pathlib import Path
from typing import Any

import numpy as np
import psutil
import stored
from isolation import in_new_process, megabytes
from stored import Row
from threadpoolctl import threadpool_limits
from unit import unit

import score
from score.plugins import catalogue
from score.results import folder
from score.results.records import StoredData, StoredFit, StoredStudy

SCORE = [sys.executable, "-P", "-m", "score"]
SNAKEMAKE = [sys.executable, "-m", "snakemake", "--snakefile", str(catalogue.shipped("Snakefile"))]
FOUR = ["score", "cam", "grandag", "varsort"]


def command(*words: str, **variables: str) -> Row:
    """``variables`` are set in its environment. ``peak_mb`` is that of its largest process."""
    began = time.perf_counter()
    with Path("said.txt").open("w") as said:
        process = subprocess.Popen(words, stdout=said, stderr=said, env=os.environ | variables)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise SystemExit(Path("said.txt").read_text())
    costs = {"seconds": usage.ru_utime + usage.ru_stime, "peak_mb": megabytes(usage)}
    return costs | {"wall_seconds": time.perf_counter() - began}


def study(seeds: int, methods: list[Any], **data: Any) -> str:
    text = {"seeds": seeds, "data": [{"generator": "anm", **data}], "methods": methods}
    Path("s.json").write_text(json.dumps(text))
    return "s.json"


def large_study(tiny: bool) -> str:
    """20,000 fits."""
    return study(2 if tiny else 1250, FOUR, graph=["ER1", "ER4"], noise=["gauss", "laplace"])


def dry_run(tiny: bool) -> Row:
    return command(*SCORE, "bench", large_study(tiny), "--dry-run")


def snakemake_dry_run(tiny: bool) -> Row:
    return command(*SNAKEMAKE, "--cores", "all", "-n", "--config", f"study={large_study(tiny)}")


def first_job(tiny: bool) -> Row:
    """From the command to the first job's log. ``peak_mb`` is what all processes then hold."""
    began = time.perf_counter()
    run = psutil.Popen([*SCORE, "bench", large_study(tiny)], stderr=subprocess.DEVNULL)
    while not any(Path("results/s/jobs").glob("*/data/*.log")):
        if run.poll() is not None:
            raise SystemExit("the study ended before any job")
        time.sleep(0.05)
    row = {"wall_seconds": time.perf_counter() - began, "seconds": 0.0, "peak_mb": 0}
    for process in (family := [run, *run.children(recursive=True)]):
        with suppress(psutil.NoSuchProcess):
            row["seconds"] += sum(process.cpu_times()[:4])
            row["peak_mb"] += round(process.memory_info().rss / 1e6)
    run.kill()  # the others end with it
    psutil.wait_procs(family, timeout=10)
    return row


def rerun(program: str, tiny: bool) -> Row:
    """As many jobs and as much code as the paper's study, on small data."""
    methods = [{"name": m, "max_steps": 100} if m == "grandag" else m for m in FOUR]
    data = {"graph": ["ER1", "ER2"], "noise": ["gauss", "laplace"], "d": 5, "n": 100}
    words = [*SCORE, "bench", study(1 if tiny else 10, methods, **data)]
    command(*words)
    if program == "snakemake":
        words = [*SNAKEMAKE, "--cores", "all", "--config", "study=s.json"]
    return sorted((command(*words) for _ in range(3)), key=lambda row: row["seconds"])[1]


def short_fits(tiny: bool) -> Row:
    """``start_share``: of the time until the rows are stored, that outside the fits themselves.

    So it also counts planning, Snakemake, and drawing and scoring the data. ``overhead`` leaves
    out what the drawing takes in a plain loop.
    """
    seeds = 2 if tiny else 50
    file = study(seeds, ["score", "cam", "varsort", "r2sort"], d=10, n=1000)
    row = command(*SCORE, "bench", file, "--cores", "1", "--", "--until", "aggregate")
    fits = score.load("results/s").runs["seconds"]
    share = 1 - float(fits.sum()) / row["wall_seconds"]
    score.simulate(d=10, n=100)  # loads the code
    with threadpool_limits(1):
        began = time.perf_counter()
        for seed in range(seeds):
            score.simulate(d=10, n=1000, seed=seed)
    row["overhead"] = share - (time.perf_counter() - began) / row["wall_seconds"]
    return row | {"fits": len(fits), "fit_seconds": float(fits.sum()), "start_share": share}


def whole_study(tiny: bool) -> Row:
    row = command(*SCORE, "bench", "quick" if tiny else "paper", "--out", "out")
    fits = score.load("out").runs["seconds"]
    return row | {"fits": len(fits), "fit_seconds": float(fits.sum())}


def figures(tiny: bool) -> Row:
    """Invented rows, with graphs and edge scores: 30 methods × 100 scenarios × 10 seeds."""
    methods, sizes, seeds = (3, 1, 2) if tiny else (30, 5, 10)
    rng, d, data_sets = np.random.default_rng(0), 10, []
    metrics = catalogue.names("metrics")

    def edges() -> np.ndarray:
        return np.argwhere(np.triu(rng.random((d, d)) < 0.3, 1))

    def fit(m: int) -> StoredFit:
        values = dict(zip(metrics, (rng.random(len(metrics)) + m / 30).tolist(), strict=True))
        answer = {"edges": edges(), "order": rng.permutation(d), "scores": rng.random((d, d))}
        return StoredFit("ok", 1 + m * rng.random(), 100.0, values, **answer)

    graphs, noises = ("ER1", "ER2", "ER4", "SF1", "SF4"), ("gauss", "laplace", "gumbel", "uniform")
    for graph, noise, size, seed in product(graphs, noises, range(sizes), range(seeds)):
        options = {"graph": graph, "noise": noise, "d": d, "n": 100 * 2**size}
        fits = {f"method_{m}": fit(m) for m in range(methods)}
        names = [f"x{j}" for j in range(d)]
        data_sets.append(StoredData("anm", options, seed, fits, names=names, truth=edges()))
    folder.write(Path("out"), StoredStudy({"name": "large"}, data_sets))
    return command(*SCORE, "figures", "out")


def discover(earlier_runs: int, tiny: bool) -> Row:
    """ScoreFlex on one core, from an empty cache of compiled code, as after installing."""
    d, n = (3, 100) if tiny else (12, 1000)
    score.simulate("ER1", d, n, seed=1000).samples.to_csv("t.csv", index=False)
    words = [*SCORE, "discover", "t.csv", "--method", "score_flex", "--jobs", "1", "--out"]
    cache = str(Path("compiled").resolve())
    runs = [command(*words, f"out{k}", NUMBA_CACHE_DIR=cache) for k in range(earlier_runs + 1)]
    return runs[-1]


CASES: dict[str, Callable[[bool], Row]] = {
    "dry_run": dry_run,
    "snakemake_dry_run": snakemake_dry_run,
    "first_job": first_job,
    "rerun": partial(rerun, "score"),
    "snakemake_rerun": partial(rerun, "snakemake"),
    "figures": figures,
    "short_fits": short_fits,
    "paper": whole_study,
    "first_discover": partial(discover, 0),
    "second_discover": partial(discover, 1),
}


def write_page(out: Path) -> None:
    columns = {"CPU seconds": "seconds", "F": "F", "Wall seconds": "wall_seconds", "MB": "peak_mb"}
    shares = {"Not in fits": "start_share", "Nor in draws": "overhead"}
    table = stored.table(out / "pipeline.csv", CASES, columns | shares)
    head = "Written by benchmarks/pipeline.py, and explained in docs/performance.md."
    (out / "pipeline.md").write_text(f"# The pipeline\n\n{head}\n\n{table}", encoding="utf-8")


def main() -> None:
    args = stored.choose(__doc__, list(CASES))
    for name in args.cases:
        before = unit()
        with tempfile.TemporaryDirectory() as scratch, chdir(scratch):
            # On Linux a command inherits its parent's peak memory, so each case has a new parent.
            row = in_new_process(CASES[name], args.tiny)
        F = (before + unit()) / 2
        row = {"F": row["seconds"] / F, "unit_seconds": F} | row
        stored.keep(args.out / "pipeline.csv", name, [row])
        write_page(args.out)


if __name__ == "__main__":
    main()
