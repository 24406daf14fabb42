"""Measure how far the warnings and marks of ``score discover`` can be trusted.

python benchmarks/trust.py [PART ...] [--seed N] [--methods a,b] [--out DIR]

The parts are warnings, marks, skew and extremes. Each writes results/benchmark/trust_PART.md,
a table of docs/discover.md. The part marks needs the recorded data (see docs/datasets.md), and has
seeds of its own.
"""

import argparse
import sys
import warnings
from collections.abc import Iterator, Sequence
from itertools import product
from pathlib import Path
from typing import Any

import design_data
import numpy as np
import pandas as pd
import stored
from scipy.special import ndtr, stdtrit

import score
from score.core.checks import inspect_samples
from score.core.prior import Constraints
from score.discovery.methods import MethodTraits
from score.discovery.review import review
from score.writing.files import write_file

D = 10
DATA: dict[str, dict[str, Any]] = {
    "The paper's": {},
    "200 rows": {"n": 200},
    "Twice the edges": {"graph": "ER2"},
    "Gumbel noise": {"noise": "gumbel"},
    "Linear, Gaussian": {"mechanism": "linear"},
    "Linear, Laplace": {"mechanism": "linear", "noise": "laplace"},
    "`heteroscedastic: 0.5`": {"heteroscedastic": 0.5},
}
JUDGED = [
    "ER1, d = 20",
    "`post_nonlinear: 0.5`",
    "`hidden: 0.1`",
    "Linear, Gaussian",
    "Light tunnel",
    "SIM and SIM-c",
    "Tübingen",
    "SynTReN",
    "Sachs",
]
# Each maps a standard normal draw to the named one.
SHAPES = {
    "Log-normal": np.exp,
    "80% zeros": lambda Z: np.exp(Z) * (Z > 0.84),
    "Student, 2 df": lambda Z: stdtrit(2, ndtr(Z)),
}
EXTREMES = {
    "95% zeros": lambda Z: np.exp(Z) * (ndtr(Z) > 0.95),
    "98% zeros": lambda Z: np.exp(Z) * (ndtr(Z) > 0.98),
    "Cauchy": lambda Z: stdtrit(1, ndtr(Z)),
}
Rows = Iterator[Sequence[str]]


def warning_rates(first: int, methods: list[str]) -> Rows:
    """On the true graph, for a method that declares nothing."""
    yield "Data", "Skew", "Opposite", "Linear", "Residuals", "Doubtful"
    for name, options in DATA.items():
        tables, edges = [], []
        for seed in range(first, first + 20):
            data = score.simulate(d=D, seed=seed, **({"n": 500} | options))
            samples, truth = inspect_samples(data.samples)[0], score.Estimate(data.adjacency)
            found = review(samples, truth, Constraints.none(D), MethodTraits())
            marks = found.directions
            tables.append([bool(found.skew())])
            edges += [
                [
                    marks.reverse_fits_better[e],
                    marks.linear[e],
                    e in found.diagnosis.dependent,
                    marks.doubtful[e],
                ]
                for e in found.diagnosis.effects
            ]
        yield name, *(f"{rate:.0%}" for rate in (*np.mean(tables, 0), *np.mean(edges, 0)))


def mark_errors(first: int, methods: list[str]) -> Rows:
    """The settled edges that are right, of all settled; and their share of the true edges."""
    yield "Data", *(f"`{method}`" for method in methods)
    for name in JUDGED:
        cells = []
        for method in methods:
            right = settled = true = 0
            for data in design_data.DATA[name]():
                frame = score.discover(data.samples, method, n_jobs=1).to_frame()
                frame = frame[~frame.direction_doubtful]
                ends = [data.samples.columns.get_indexer(frame[end]) for end in ("cause", "effect")]
                right += data.adjacency[tuple(ends)].sum()
                settled, true = settled + len(frame), true + data.adjacency.sum()
            cells.append(f"{right} of {settled}; {right / true:.0%}")
        print(name, cells, file=sys.stderr)
        yield name, *cells


def skew_joins(first: int, methods: list[str]) -> Rows:
    """Independent columns: the pairs joined, and the tables that get the warning."""
    yield "Columns", "Method", "Pairs joined", "Warned", "Pairs joined after ranking"
    for (name, shape), method in product(SHAPES.items(), methods):
        counts = []
        for seed in range(first, first + 6):
            frame = pd.DataFrame(shape(np.random.default_rng(seed).normal(size=(500, D))))
            raw, ranked = (score.discover(x, method, n_jobs=1) for x in (frame, frame.rank()))
            warned = any("skewed" in text for text in raw.warnings)
            counts.append([len(raw.edges), warned, len(ranked.edges)])
        joined, warned, mended = np.mean(counts, axis=0) / [D * (D - 1) / 2, 1, D * (D - 1) / 2]
        yield name, f"`{method}`", f"{joined:.1%}", f"{warned:.0%}", f"{mended:.1%}"


def extreme_joins(first: int, methods: list[str]) -> Rows:
    """The pairs of independent columns that ScoreFlex joins, whatever ``methods`` names."""
    shapes = SHAPES | EXTREMES
    seeds = range(first, first + 40)
    pairs = len(seeds) * D * (D - 1) / 2
    shares = []
    for shape in shapes.values():
        draws = (shape(np.random.default_rng(seed).normal(size=(1000, D))) for seed in seeds)
        joined = sum(score.ScoreGP(noise="learned").fit(X).adjacency_.sum() for X in draws)
        shares.append(f"{joined / pairs:.2%}")
    yield "Columns", *shapes
    yield "Pairs joined", *shares


PARTS = {
    "warnings": warning_rates,
    "marks": mark_errors,
    "skew": skew_joins,
    "extremes": extreme_joins,
}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", default=list(PARTS))
    parser.add_argument("--seed", type=int, default=2000, help="the first; tune on 1000 to 1999")
    parser.add_argument("--methods", default="score_flex,score_gp,score,cam")
    parser.add_argument("--out", type=Path, default=stored.OUT, metavar="DIR")
    args = parser.parse_args()
    warnings.simplefilter("ignore", score.DataWarning)
    for part in args.parts:
        head, *rows = PARTS[part](args.seed, args.methods.split(","))
        table = "".join(f"| {' | '.join(row)} |\n" for row in (head, ["---"] * len(head), *rows))
        origin = f"Written by benchmarks/trust.py, on seeds from {args.seed}."
        write_file(args.out / f"trust_{part}.md", f"{origin}\n\n{table}")
        print(table)
