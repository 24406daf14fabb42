"""Time, memory and SHD against d and n, on all cores. Writes results/benchmark/scaling.*."""

import sys
import time
from pathlib import Path

import pandas as pd
from isolation import Measurement, isolated, machine

import score
from score.core.parallel import core_count

OUT = Path(__file__).resolve().parent.parent / "results" / "benchmark"
MOST_ROWS = 100_000
METHODS = {"SCORE": ("#0072B2", "o"), "CAM": ("#D55E00", "s")}
# (method, graph, d, n, seed)
FITS = [
    *((m, "ER1", d, 1000, 0) for d in (20, 50, 100, 200, 500, 1000) for m in METHODS),
    *((m, "ER1", 20, n, 0) for n in (2000, 5000, 10_000, 30_000) for m in METHODS),
    ("CAM", "ER1", 20, MOST_ROWS, 0),
    *(("SCORE", graph, 20, MOST_ROWS, seed) for graph in ("ER1", "ER4") for seed in range(5)),
]


def fit(method: str, graph: str, d: int, n: int, seed: int) -> Measurement:
    data, model = score.simulate(graph, d, n, seed=seed), getattr(score, method)(n_jobs=-1)

    def shd(rows: int) -> float | None:
        return score.evaluate(data.adjacency, model.fit(data.samples[:rows]).adjacency_)["shd"]

    model.fit(data.samples.iloc[:200, :4])  # loads the compiled code
    start = time.perf_counter()
    result: Measurement = {"shd": shd(n), "seconds": round(time.perf_counter() - start, 2)}
    return result | {"shd_on_1000_rows": shd(1000) if n == MOST_ROWS else None}


def plot(table: pd.DataFrame) -> None:
    from matplotlib.figure import Figure
    from matplotlib.ticker import NullLocator

    figure = Figure(figsize=(8, 5.5), layout="constrained")
    axes = figure.subplots(2, 2, sharex="col", sharey="row")
    first = table.query("graph == 'ER1' and seed == 0")
    sweeps = [("d", "variables (n = 1000)", "n == 1000"), ("n", "rows (d = 20)", "d == 20")]
    for column, (x, label, fixed) in zip(axes.T, sweeps, strict=True):
        for ax, y in zip(column, ("seconds", "peak_mb"), strict=True):
            for method, (colour, marker) in METHODS.items():
                line = first.query(f"{fixed} and method == '{method}'")
                ax.plot(line[x], line[y], color=colour, marker=marker, label=method)
            ax.set_xscale("log")
            ax.set_xticks(line[x], [f"{value:,}" for value in line[x]])
            ax.xaxis.set_minor_locator(NullLocator())
            ax.grid(color="#e6e6e6")
        column[1].set_xlabel(label)
    axes[0, 0].set(ylabel="seconds", yscale="log")
    axes[1, 0].set(ylabel="peak memory (MB)", ylim=(0, 1.1 * first.peak_mb.max()))
    axes[0, 0].legend(frameon=False)
    figure.suptitle(
        f"One fit on {core_count(-1)} cores, ER1. Past 5,000 rows SCORE works in blocks."
    )
    figure.savefig(OUT / "scaling.png", dpi=140)
    figure.savefig(OUT / "scaling.pdf", metadata={"CreationDate": None})


def main() -> None:
    rows = []
    for case in FITS:
        row = dict(zip(("method", "graph", "d", "n", "seed"), case, strict=True))
        rows.append(row | isolated(fit, *case, threads=core_count(-1)))
        print(rows[-1], file=sys.stderr, flush=True)
    table = pd.DataFrame(rows).astype({"shd_on_1000_rows": "Int64"})
    OUT.mkdir(parents=True, exist_ok=True)
    table.to_csv(OUT / "scaling.csv", index=False)
    (OUT / "scaling.txt").write_text(f"Written by `make scaling`. {machine()}\n", encoding="utf-8")
    plot(table)


if __name__ == "__main__":
    main()
