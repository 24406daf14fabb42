"""Results of ``discover`` that are made up, so that the report can be tested with no fit."""

from itertools import combinations

import numpy as np
import pandas as pd

import score
from score.discovery.agreement import compare
from score.discovery.effects import Effect
from score.discovery.stability import Stability

HOSTILE = '</script><img src=x onerror="document.title=1">'
LONG_NAMES = [
    "systolic_blood_pressure_at_admission_mmHg",
    "Household income after tax in the last twelve months",
    "Kraftfahrzeughaftpflichtversicherung",
    HOSTILE,
    "x" * 150,
    "=SUM(A1) $a$ {{ 1 }}",
    "averageSessionDurationInSeconds",
    *(f"concentration_of_metabolite_{k}" for k in range(9)),
]
NOTE = (
    "values that stand apart, as codes for a missing value do, so taken as missing: -999 in "
    f"{LONG_NAMES[0]!r} (36 rows), -999 in {HOSTILE!r} (9 rows); "
    "--as-is codes keeps them as numbers"
)


def invented(names, edges, *, crowded=False):
    """Random edges, of which every third is doubtful.

    A ``crowded`` result also has an undirected edge, confounded pairs, p-values, refits, three
    methods, and more notes and warnings than the first screen can hold.
    """
    rng, d = np.random.default_rng(0), len(names)
    pairs = [(names[i], names[j]) for i, j in rng.permutation([*combinations(range(d), 2)])]
    A = pd.DataFrame(0, names, names)
    x, effects = np.linspace(-2, 2, 20), {}
    for pair in pairs[:edges]:
        A.loc[pair] = 1
        sign = rng.choice([-1, 1])
        points = np.array([x, sign * np.tanh(x) + rng.normal(0, 0.3, len(x))])
        error = np.full(len(x), 0.05)
        effects[pair] = Effect(x, sign * np.tanh(x), error, points, False, rng.random() ** 2, sign)
    doubtful, extras = set(pairs[2:edges:3]), {"p_values": None, "stability": None}
    if crowded:
        undirected = pairs[0]
        A.loc[undirected[::-1]] = 1
        del effects[undirected]
        doubtful |= {undirected, undirected[::-1]}
        shares = 0.9 * A.to_numpy() + 0.3 * np.eye(d, k=1) * (A.to_numpy() == 0)
        refits = Stability(np.maximum(shares, shares.T), shares, 20, [])
        extras = {
            "p_values": pd.DataFrame(10 ** rng.uniform(-20, -3, (d, d)), names, names),
            "stability": refits.table(names, np.arange(d)),
            "comparison": compare({"mine": A, "cam": A.T, "score": A}, names, np.arange(d)),
            "_confounded": pairs[edges : edges + 4],
        }
    settings = {"options": {}, "standardize": True, "prior": None, "seed": 0}
    return score.Discovery(
        adjacency=A,
        order=names,
        warnings=[f"strongly skewed: {', '.join(map(repr, names))}"] * 3 * crowded,
        notes=[NOTE] * 8 * crowded,
        method="mine",
        settings=settings | {"rows": 1000, "bootstrap": 20 * crowded},
        _effects=effects,
        _doubtful=doubtful,
        **extras,
    )
