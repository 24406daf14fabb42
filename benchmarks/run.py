"""Time our methods beside their peers. Writes results/benchmark/speed.csv and speed.md."""

import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import cases
import fits
import numpy as np
import stored
from fits import Data
from isolation import Measurement, isolated
from stored import Row
from unit import unit

from score.plugins import catalogue

DENSE, SMALL, SMALLEST = Data("ER4", 50), Data("ER1", 20), Data("ER1", 10)
WIDE, LONG = Data("ER1", 1000, seed=0), Data("ER1", 20, 100_000, seed=0)
OURS = ("score", "cam", "score_gp", "score_flex")


def measure(*case: Any, threads: int = 1) -> Measurement:
    before = unit()
    result = isolated(*case, threads=threads)
    F = (before + unit()) / 2
    return result | {"F": result["seconds"] / F, "unit_seconds": F}


def beside(task: str, ours: tuple[Any, ...], peers: dict[str, Any], _tiny: bool) -> list[Row]:
    mine, rows = measure(*ours), []
    for name, case in peers.items():
        try:
            peer = measure(case)
        except ImportError:
            rows.append({"peer": f"{name} (not run)"})
            continue
        row = {"peer": f"{name} {peer.get('version', '')}".strip(), "peer_mb": peer["peak_mb"]}
        row |= {"peer_seconds": peer["seconds"], "ratio": peer["seconds"] / mine["seconds"]}
        if "answer" in peer:
            differ = np.sum(peer["answer"] != mine["answer"])
            row["note"] = f"{differ} {'positions' if peer['answer'].ndim == 1 else 'edges'}"
        rows.append(row)
    return [{"task": task} | mine | row for row in rows or [{}]]


def fit(name: str, data: Data, tiny: bool, cores: int = 1, env: str = "", **options: Any) -> Row:
    data = data._replace(d=10, n=200, rows=data.rows and 100) if tiny else data
    case = (fits.peer, name, env, data) if env else (fits.ours, name, options, data, cores)
    words = [catalogue.find("baselines", name).display, *(f"{k}={v}" for k, v in options.items())]
    return {"task": ", ".join(words), "data": str(data)} | measure(*case, threads=cores)


def each(names: tuple[str, ...], *data: Data, **how: Any) -> Callable[[bool], list[Row]]:
    return lambda tiny: [fit(name, one, tiny, **how) for name in names for one in data]


def two_cores(tiny: bool) -> list[Row]:
    """The median of three pairs of fits, since a ratio doubles the noise of a time."""
    pairs = [[fit("score_gp", DENSE, tiny, cores) for cores in (1, 2)] for _ in range(3)]
    one, two = sorted(pairs, key=lambda pair: pair[0]["seconds"] / pair[1]["seconds"])[1]
    graph = "the same graph" if np.array_equal(one["answer"], two["answer"]) else "ANOTHER graph"
    return [one, two | {"note": f"2 cores: {one['seconds'] / two['seconds']:.2f}×, {graph}"}]


_GCASTLE = {"gCastle": cases.gcastle_step}
_STEPS: dict[str, tuple[str, tuple[Any, ...], dict[str, Any]]] = {
    "order": ("SCORE's order", (cases.order,), {"literal n×n×d formulas": cases.literal_order}),
    "pruning": ("Pruning", (cases.pruning,), {"mgcv": cases.mgcv_pruning, "pyGAM": cases.pygam}),
    "step": ("GraN-DAG step, neighbours", (cases.grandag_step, True), _GCASTLE),
    "dense_step": ("GraN-DAG step, all inputs", (cases.grandag_step, False), _GCASTLE),
    "trees": ("500 extra-trees", (cases.trees,), {"scikit-learn": cases.sklearn_trees}),
    "import": ("`import score`", (cases.start_up, sys.executable, "-c", "import score"), {}),
    "help": ("`score --help`", (cases.start_up, sys.executable, "-m", "score", "--help"), {}),
}
STEPS = {name: partial(beside, *step) for name, step in _STEPS.items()}
FITS = {
    **{name: each((name,), DENSE) for name in (*OURS, "grandag")},
    "grandag_auto": each(("grandag",), DENSE, trees="auto"),
    "two_cores": two_cores,
    "wide": each(("score_gp",), WIDE),
    "long": each(("score_flex",), LONG, LONG._replace(rows=2000)),
}
PEERS = {
    "ours_20": each(OURS, SMALL),
    **{
        name: each((name,), SMALL, env=".venv-peers")
        for name in ("flop", "boss", "grasp", "dagma", "notears")
    },
    "direct_lingam": each(("direct_lingam",), SMALL, env=".venv-lingam"),
    "ours_10": each(OURS, SMALLEST),
    "resit": each(("resit",), SMALLEST, env=".venv-lingam"),
}


def write_page(folder: Path) -> None:
    costs = {"Seconds": "seconds", "F": "F", "MB": "peak_mb"}
    whole = {"Method": "task", "Data": "data", **costs, "SHD": "shd"}
    peer = {"Peer": "peer", "Its seconds": "peer_seconds", "Its MB": "peer_mb", "Ratio": "ratio"}
    tables = [
        stored.table(folder / "speed.csv", *what)
        for what in (
            (FITS, whole | {"Note": "note"}),
            (PEERS, whole | {"SHD of classes": "shd_cpdag"}),
            (STEPS, {"Task": "task", **costs, **peer, "Differences": "note"}),
        )
    ]
    head = "# Speed\n\nWritten by `make benchmark`, and explained in docs/performance.md.\n"
    (folder / "speed.md").write_text("\n".join([head, *tables]), encoding="utf-8")


def main() -> None:
    every = FITS | PEERS | STEPS
    args = stored.choose(__doc__, list(every))
    for name in args.cases:
        try:
            rows = every[name](args.tiny)
        except ImportError as missing:
            print(f"{name} is not run: it needs {missing}", file=sys.stderr)
            continue
        kept = [{k: v for k, v in row.items() if k not in ("answer", "version")} for row in rows]
        stored.keep(args.out / "speed.csv", name, kept)
        write_page(args.out)


if __name__ == "__main__":
    main()
