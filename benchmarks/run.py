"""Time our methods beside their peers, on one thread. Writes results/benchmark/speed.md.

With arguments, only the tasks whose names contain one are run, and the file's other rows are kept.
"""

import sys
from pathlib import Path
from typing import Any

import cases
import numpy as np
from isolation import Measurement, isolated, machine

OUT = Path(__file__).resolve().parent.parent / "results" / "benchmark" / "speed.md"
UNIT = "49 Cholesky factorisations"
TASKS: list[tuple[str, tuple[Any, ...], dict[str, Any]]] = [
    (UNIT, (cases.unit,), {}),
    ("SCORE's order", (cases.order,), {"literal n×n×d formulas": cases.literal_order}),
    ("Pruning", (cases.pruning,), {"mgcv": cases.mgcv_pruning, "pyGAM": cases.pygam_pruning}),
    ("SCORE in all", (cases.whole_fit, "SCORE"), {}),
    ("CAM in all", (cases.whole_fit, "CAM"), {}),
    ("GraN-DAG step, neighbours", (cases.grandag_step, True), {"gCastle": cases.gcastle_step}),
    ("GraN-DAG step, all inputs", (cases.grandag_step, False), {"gCastle": cases.gcastle_step}),
    ("500 extra-trees", (cases.trees,), {"scikit-learn": cases.sklearn_trees}),
    ("GraN-DAG in all", (cases.whole_fit, "GraNDAG"), {}),
    ("GraN-DAG, trees=auto", (cases.whole_fit, "GraNDAG", {"trees": "auto"}), {}),
    ("ScoreGP in all", (cases.whole_fit, "ScoreGP"), {}),
    ("`import score`", (cases.start_up, sys.executable, "-c", "import score"), {}),
    ("`score --help`", (cases.start_up, sys.executable, "-m", "score", "--help"), {}),
]


def measure(label: str, *case: Any) -> Measurement | None:
    print(f"{label} ...", file=sys.stderr, flush=True)
    try:
        return isolated(*case, threads=1)
    except ImportError:
        return None


def peer_cells(name: str, peer: Measurement | None, ours: Measurement) -> list[Any]:
    if peer is None:
        return [name, "not run", "", "", ""]
    agreement = ""
    if "answer" in peer:
        differ = int(np.sum(peer["answer"] != ours["answer"]))
        agreement = f"{differ} {'positions' if peer['answer'].ndim == 1 else 'edges'}"
    ratio = peer["seconds"] / ours["seconds"]
    name = f"{name} {peer.get('version', '')}".strip()
    return [name, f"{peer['seconds']:.3g}", peer["peak_mb"], f"{ratio:.3g}×", agreement]


def main(chosen: list[str]) -> None:
    heads = ["Task", "Seconds", "F", "MB", "Peer", "Its seconds", "Its MB", "Ratio", "Differences"]
    rows: list[list[Any]] = [heads, ["---", *["---:"] * 3, "---", *["---:"] * 4]]
    earlier = OUT.read_text(encoding="utf-8").splitlines() if OUT.exists() else []
    for task, case, peer_cases in TASKS:
        wanted = not chosen or any(word in task for word in chosen)
        kept = [line[2:-2].split(" | ") for line in earlier if line.startswith(f"| {task} |")]
        if not wanted and task != UNIT:
            rows += kept
            continue
        ours = measure(task, *case)
        assert ours is not None
        peers = {name: measure(f"{task}: {name}", peer) for name, peer in peer_cases.items()}
        if task == UNIT:
            F = ours["seconds"]
        peak = "" if case[0] is cases.start_up else ours["peak_mb"]
        left = [task, f"{ours['seconds']:.3g}", f"{ours['seconds'] / F:.2g}", peak]
        right = [peer_cells(name, peer, ours) for name, peer in peers.items()] or [[""] * 5]
        rows += kept if kept and not wanted else [left + cells for cells in right]
    table = "\n".join(f"| {' | '.join(map(str, row))} |" for row in rows)
    text = (
        "# Speed beside the peers\n\n"
        "Written by `make benchmark`. One thread; ER4, d = 50, n = 1000, Gaussian noise, "
        "seed 1000. MB is the whole process's peak. Ratio is the peer's time over ours.\n\n"
        f"{table}\n\n{machine()}\n"
    )
    OUT.parent.mkdir(parents=True, exist_ok=True)
    OUT.write_text(text, encoding="utf-8")
    print(text)


if __name__ == "__main__":
    main(sys.argv[1:])
