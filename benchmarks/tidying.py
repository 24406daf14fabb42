"""Measure how often the steps that prepare a table fire on clean data, and what they cost.

python benchmarks/tidying.py [PART ...] [--seed N] [--tables N] [--out DIR]

The parts are rates and cost. Each writes results/benchmark/tidying_PART.md, a table of
docs/discover.md. No method is fitted. The recorded data must be at hand; see docs/datasets.md.
"""

import argparse
import time
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import cycle, product
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import stored
from scipy.signal import lfilter

import score
from score.core.checks import inspect_samples
from score.core.parallel import blas_threads
from score.discovery.preparation.request import STEPS, Request
from score.discovery.preparation.steps import prepare
from score.plugins import catalogue
from score.simulation.mechanisms import MECHANISMS
from score.simulation.noises import NOISES
from score.workflow import provenance
from score.writing.files import write_file

Rows = Iterator[Sequence[str]]
Change = Callable[[pd.DataFrame], pd.DataFrame]


def ratings(frame: pd.DataFrame) -> pd.DataFrame:
    return (1 + 4 * (frame - frame.min()) / (frame.max() - frame.min())).round()


def counts(frame: pd.DataFrame) -> pd.DataFrame:
    rates = np.exp(1 + (frame - frame.mean()) / frame.std() / 2)
    return pd.DataFrame(np.random.default_rng(0).poisson(rates), columns=frame.columns)


DATA: dict[str, tuple[dict[str, Any], Change]] = {
    "Clean": ({}, pd.DataFrame),
    "100 rows": ({"n": 100}, pd.DataFrame),
    "ER4": ({"graph": "ER4"}, pd.DataFrame),
    "`heteroscedastic: 0.5`": ({"heteroscedastic": 0.5}, pd.DataFrame),
    "`post_nonlinear: 0.5`": ({"post_nonlinear": 0.5}, pd.DataFrame),
    "`hidden: 0.1`": ({"hidden": 0.1}, pd.DataFrame),
    "`levels: 5`": ({"levels": 5}, pd.DataFrame),
    "`levels: 15`": ({"levels": 15}, pd.DataFrame),
    "Ratings from 1 to 5": ({}, ratings),
    "Counts": ({}, counts),
    "Rounded to one decimal": ({}, lambda frame: frame.round(1)),
    "Rounded to whole numbers": ({}, pd.DataFrame.round),
    "A floor at 0": ({}, lambda frame: frame.clip(0).round(3)),
    "Sorted by a column": ({}, lambda frame: frame.sort_values("x0")),
    "Ratings, sorted by two": ({}, lambda frame: ratings(frame).sort_values(["x0", "x1"])),
    "`autocorrelation: 0.5`": ({"autocorrelation": 0.5}, pd.DataFrame),
}


def simulated(first: int, count: int, change: Change, **options: Any) -> Iterator[pd.DataFrame]:
    """Tables that take the mechanisms and the noises in turn."""
    options.setdefault("n", 500)
    kinds = cycle(product(MECHANISMS, NOISES))
    for seed, (mechanism, noise) in zip(range(first, first + count), kinds, strict=False):
        data = score.simulate(seed=seed, mechanism=mechanism, noise=noise, **options)
        yield change(data.samples)


def recorded(name: str, seeds: Iterable[int], **options: Any) -> Iterator[pd.DataFrame]:
    plugin = catalogue.find("generators", name)
    return (catalogue.run_generator(plugin, seed=seed, options=options).samples for seed in seeds)


def firing_rates(first: int, count: int) -> Rows:
    """The number of tables on which each step changes something."""
    yield "Data", "Tables", *(f"`{step}`" for step in STEPS)
    sources = {name: simulated(first, count, change, **own) for name, (own, change) in DATA.items()}
    sources["Light tunnel, 1,000 rows"] = recorded("light_tunnel", range(10))
    sources["Light tunnel, all rows"] = recorded("light_tunnel", [0], rows="all")
    sources["Sachs"] = recorded("sachs", [0])
    for name, frames in sources.items():
        fired = [prepare(frame, Request()).draft.fired for frame in frames]
        tally = Counter(step for steps in fired for step in steps)
        yield name, str(len(fired)), *(str(tally[step]) for step in STEPS)


def costs(first: int, count: int) -> Rows:
    """CPU seconds at 100,000 × 20, beside those of the checks that any fit makes."""
    yield "Table", "Steps that fire", "Steps and checks", "Checks alone"
    rng = np.random.default_rng(first)
    clean = score.simulate(d=20, n=100_000, seed=first, mechanism="sine").samples
    shops = rng.integers(5000, size=len(clean))
    untidy = (clean + rng.normal(size=(5000, 20))[shops]).round(3)
    untidy = untidy.assign(x0=shops, x1=untidy.x2 + untidy.x3, x4=untidy.x4.mask(shops < 500, -999))
    tables = {
        "Clean": clean,
        "Counts": counts(clean),
        "Untidy": pd.concat([untidy[:90_000], untidy[:10_000]]),
        "20 series": pd.DataFrame(lfilter([1], [1, -0.9], clean, axis=0)),
    }
    for name, frame in tables.items():
        start = time.process_time()
        fired = prepare(frame, Request()).draft.fired
        middle = time.process_time()
        inspect_samples(clean)
        seconds = (f"{t:.1f}" for t in (middle - start, time.process_time() - middle))
        yield name, ", ".join(f"`{step}`" for step in STEPS if step in fired) or "None", *seconds


PARTS = {"rates": firing_rates, "cost": costs}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", default=list(PARTS))
    parser.add_argument("--seed", type=int, default=2000, help="the first; tune on 1000 to 1999")
    parser.add_argument("--tables", type=int, default=48, help="of each simulated kind")
    parser.add_argument("--out", type=Path, default=stored.OUT, metavar="DIR")
    args = parser.parse_args()
    for part in args.parts:
        with blas_threads(1):
            head, *rows = PARTS[part](args.seed, args.tables)
        table = "".join(f"| {' | '.join(row)} |\n" for row in (head, ["---"] * len(head), *rows))
        origin = (
            f"Written by benchmarks/tidying.py, on seeds from {args.seed}, "
            f"and on {provenance.hardware()['processor']}."
        )
        write_file(args.out / f"tidying_{part}.md", f"{origin}\n\n{table}")
        print(table)
