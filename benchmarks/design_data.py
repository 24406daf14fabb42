"""The data on which ScoreFlex is measured. The recorded sets are found as docs/datasets.md says."""

from collections.abc import Callable, Iterable, Iterator
from typing import Any

import numpy as np
import pandas as pd

import score
from score.plugins import catalogue

Sets = Callable[[], Iterator[score.Dataset]]
FRESH = range(2000, 2005)  # ScoreFlex was designed on seeds 1000 to 1999.


def generated(generator: str, seeds: Iterable[int], **options: Any) -> Sets:
    def sets() -> Iterator[score.Dataset]:
        module = catalogue.find("generators", generator).module
        if hasattr(module, "prepare"):
            module.prepare(**options)
        return (module.generate(seed=seed, **options) for seed in seeds)

    return sets


def simulated(seeds: Iterable[int] = FRESH, graph: str = "ER1", d: int = 20, **more: Any) -> Sets:
    return lambda: (score.simulate(graph, d, seed=seed, **more) for seed in seeds)


def sim_pairs() -> Iterator[score.Dataset]:
    for variant in ("SIM", "SIM-c"):
        yield from generated("sim_pairs", range(100), variant=variant)()


def invented(draw: Callable[[np.random.Generator], np.ndarray], chain: bool = False) -> Sets:
    """Twenty tables, whose first three columns form a chain or are independent like the rest."""

    def sets() -> Iterator[score.Dataset]:
        for seed in range(2000, 2020):
            X = draw(np.random.default_rng(seed))
            A = np.zeros((X.shape[1], X.shape[1]), int)
            A[0, 1] = A[1, 2] = chain
            yield score.Dataset(pd.DataFrame(X), A)

    return sets


def _chain(rng: np.random.Generator, n: int = 1500) -> np.ndarray:
    X = rng.uniform(-1, 1, (n, 5))
    X[:, 1] += X[:, 0]
    X[:, 2] += X[:, 1]
    return X


def _with_floor(rng: np.random.Generator) -> np.ndarray:
    return np.maximum(_chain(rng), [-np.inf, -0.3, -np.inf, -np.inf, -np.inf])


def _with_wild_rows(rng: np.random.Generator) -> np.ndarray:
    X = rng.normal(size=(500, 6))
    X[:3] = 20 + 3 * X[:3]
    return X


def _lumpy(rng: np.random.Generator) -> np.ndarray:
    """Half of the columns are mostly rounded to fives, and half have a heap in the middle."""
    X, heaped = rng.normal(50, 10, (800, 8)), rng.random((800, 8)) < 0.6
    return np.where(heaped, np.where(np.arange(8) < 4, np.round(X / 5) * 5, 50), np.round(X, 1))


def _nearly_repeated(rng: np.random.Generator) -> np.ndarray:
    X = rng.normal(size=(500, 6))
    X[:120] = X[120:240] + 0.001 * X[:120]
    return X


def _skewed_chain(rng: np.random.Generator) -> np.ndarray:
    X = rng.normal(size=(800, 5))
    X[:, 1] += 1.5 * np.sin(2 * X[:, 0])
    X[:, 2] += 1.5 * np.cos(1.5 * X[:, 1])
    return np.exp(1.5 * X)


DATA: dict[str, Sets] = {
    "ER1, d = 20": simulated(),
    "`post_nonlinear: 0.5`": simulated(post_nonlinear=0.5),
    "`hidden: 0.1`": simulated(hidden=0.1),
    "Linear, Gaussian": simulated(graph="ER2", d=12, mechanism="linear"),
    "Linear, uniform": simulated(graph="ER2", d=12, mechanism="linear", noise="uniform"),
    "Light tunnel": generated("light_tunnel", range(10)),
    "Light tunnel, four blocks": generated("light_tunnel", range(4)),
    "SynTReN, four sets": generated("syntren", range(4)),
    "SIM and SIM-c": sim_pairs,
    "Tübingen": generated("tuebingen", range(99), rows=1000),
    "SynTReN": generated("syntren", range(10)),
    "Sachs": generated("sachs", [0]),
    "A chain with a floor": invented(_with_floor, chain=True),
    "A chain, exponentiated": invented(_skewed_chain, chain=True),
    "Three wild rows": invented(_with_wild_rows),
    "Lumpy columns": invented(_lumpy),
    "Nearly repeated rows": invented(_nearly_repeated),
}
