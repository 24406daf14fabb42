"""Measure ScoreFlex's accuracy, and what each of its rules brings.

python benchmarks/flex.py [PART ...] [--jobs N] [--out DIR]

The parts are accuracy and rules. Each writes results/benchmark/flex_PART.md, a table of
docs/methods.md. The recorded data are needed: see docs/datasets.md.
"""

import argparse
import warnings
from collections.abc import Iterator, Sequence
from contextlib import nullcontext
from pathlib import Path
from typing import Any
from unittest.mock import patch

import numpy as np
import stored
from design_data import DATA, generated, simulated
from joblib import Parallel, delayed

import score
from score.estimators.score_gp.start import starting_graph
from score.evaluation.ranking import direction
from score.writing.files import write_file

Rows = Iterator[Sequence[str]]
Change = tuple[str, Any]

ACCURACY = {
    "The paper's ER1": (simulated(range(10), "ER1", 50), ["shd"]),
    "The paper's ER4": (simulated(range(10), "ER4", 50), ["shd"]),
    "`hidden: 0.1`": (simulated(range(5), hidden=0.1), ["shd", "confounded_f1"]),
    "`levels: 5`": (simulated(range(5), levels=5), ["shd"]),
    "Light tunnel": (DATA["Light tunnel"], ["f1"]),
    "Tübingen, all rows": (generated("tuebingen", range(99)), ["direction"]),
    "SIM and SIM-c": (DATA["SIM and SIM-c"], ["direction"]),
    "SynTReN": (DATA["SynTReN"], ["f1"]),
    "Sachs": (DATA["Sachs"], ["f1"]),
}


def _unjudged(X: Any, order: Any, known: Any, categories: Any, judge: Any, n_jobs: int) -> Any:
    return starting_graph(X, order, known, categories, None, n_jobs)


TUNNEL, SYNTREN = "Light tunnel, four blocks", "SynTReN, four sets"
PAIRS = ["SIM and SIM-c", "Tübingen"]
# For each rule: the name to replace so as to switch it off, its value, and the data that it is for.
RULES: dict[str, tuple[Change, list[str]]] = {
    "The warp": (("regression_score.WARP_COST", np.inf), ["A chain, exponentiated"]),
    "Discounted noise": (("noise.GAIN_WEIGHT", 1.0), PAIRS),
    "Room for heaps": (("intervals.HEAP_ROOM", 0.0), ["Lumpy columns"]),
    "A plain gain": (
        ("regression_score.capped", lambda evidence, *others: evidence),
        ["Lumpy columns"],
    ),
    "No memorising": (("process_score.MEMORISING", np.inf), ["Nearly repeated rows"]),
    "Wild rows": (("intervals.MOST_WILD", -1), ["Three wild rows"]),
    "Exact rows": (
        ("check_on_exact_rows", lambda *arguments: None),
        ["A chain with a floor"],
    ),
    "Orders under learned noise": (("starting_graph", _unjudged), ["Linear, uniform"]),
    "Near copies": (("near_copies.SHARE", 0.0), [TUNNEL, SYNTREN]),
    "Sources": (("sources.DETERMINED", np.inf), [TUNNEL, SYNTREN]),
    "Close calls": (("confounding.COMMON", np.inf), ["`hidden: 0.1`", TUNNEL]),
    "Verdict: a share of the evidence": (("verdicts.EVIDENCE_SHARE", 0.0), PAIRS),
    "Verdict: near copies": (("verdicts.NEAR_COPY", np.inf), [SYNTREN]),
    "Verdict: misfit": (("verdicts.MISFIT_FACTOR", 0.0), [SYNTREN]),
}


def fitted(data: score.Dataset, change: Change | None = None) -> score.Estimate:
    name = change and f"score.estimators.score_gp.flex.{change[0]}"
    with patch(name, change[1]) if change else nullcontext(), warnings.catch_warnings():
        warnings.simplefilter("ignore", score.DataWarning)
        return score.ScoreGP(noise="learned").fit(data.samples).estimate_


def measure(metric: str, data: score.Dataset, found: score.Estimate) -> Any:
    if metric == "direction":
        return direction(data.adjacency, found)
    return score.evaluate(data, found, metrics=[metric])[metric]


def accuracy(pool: Parallel) -> Rows:
    yield "Data", "Sets", "Metric", "Mean"
    for name, (sets, metrics) in ACCURACY.items():
        data = list(sets())
        found = pool(map(delayed(fitted), data))
        for metric in metrics:
            values = [measure(metric, *pair) for pair in zip(data, found, strict=True)]
            mean = np.average(values, weights=[each.weight for each in data])
            yield name, str(len(data)), f"`{metric}`", f"{mean:.{1 if metric == 'shd' else 3}f}"


def rules(pool: Parallel) -> Rows:
    """Sums over each data set's tables."""

    def counts(name: str, change: Change | None) -> list[int]:
        data = list(DATA[name]())
        rows = [
            (
                score.evaluate(each.adjacency, found.adjacency)["shd"],
                np.sum(found.settled > each.adjacency),
                np.sum(found.settled * each.adjacency),
            )
            for each, found in zip(
                data, pool(delayed(fitted)(x, change) for x in data), strict=True
            )
        ]
        return np.sum(rows, axis=0).tolist()

    yield (
        "Rule",
        "Data",
        "SHD",
        "Without",
        "Settled wrongly",
        "Without",
        "Settled rightly",
        "Without",
    )
    whole: dict[str, list[int]] = {}
    for rule, (change, names) in RULES.items():
        for name in names:
            whole[name] = whole.get(name) or counts(name, None)
            pairs = zip(whole[name], counts(name, change), strict=True)
            yield rule, name, *(str(count) for pair in pairs for count in pair)


PARTS = {"accuracy": accuracy, "rules": rules}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", default=list(PARTS))
    parser.add_argument("--jobs", type=int, default=-1)
    parser.add_argument("--out", type=Path, default=stored.OUT, metavar="DIR")
    args = parser.parse_args()
    for part in args.parts:
        lines = []
        for row in PARTS[part](Parallel(args.jobs)):
            lines.append(f"| {' | '.join(row)} |\n")
            print(lines[-1], end="", flush=True)
        lines.insert(1, "|" + " --- |" * len(row) + "\n")
        write_file(
            args.out / f"flex_{part}.md", f"Written by benchmarks/flex.py.\n\n{''.join(lines)}"
        )
