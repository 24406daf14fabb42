"""Fresh untidy tables of each kind. Each function draws its variant at random.

Each table hides the same graph, EDGES, and comes with what the steps should find in it.
"""

import numpy as np
import pandas as pd
from scipy.signal import lfilter

EDGES = {("a", "y"), ("b", "y")}


def pick(rng, *options):
    return options[rng.integers(len(options))]


def clean(rng, n=None, noise=None):
    """a and b cause y, and u and v are unrelated. ``noise`` (5, n) may carry groups or series."""
    a, b, e, u, v = rng.normal(size=(5, n or pick(rng, 300, 700, 2000))) if noise is None else noise
    y = np.tanh(1.5 * a / a.std()) + (b / b.std()) ** 2 / 2 + e / e.std() / 2
    columns = {"a": 50 + 6 * a, "b": 30 + 3 * b, "y": 40 + 5 * y, "u": 60 + 4 * u, "v": 20 + 2 * v}
    return pd.DataFrame(columns).round(pick(rng, 2, 4))


def _holes(rng, n):
    return rng.random(n) < pick(rng, 0.04, 0.1, 0.25)


def coded(rng):
    """The table, and where its gaps are."""
    frame = clean(rng)
    n = len(frame)
    frame["u"] = pick(
        rng,
        frame.u,
        frame.u.round(),
        rng.poisson(2, n),
        rng.integers(1, 6, n),
        rng.exponential(8, n).clip(max=45).round(2),
        rng.uniform(18, 80, n).round(),
    )
    codes = pick(rng, [-999], [-99], [-9], [-1], [999], [9999], [99], [-200], [-9, -8], [998, 999])
    holes = _holes(rng, n)
    gaps = pd.DataFrame({"u": holes, "a": pick(rng, holes, _holes(rng, n))})
    frame["u"] = frame.u.mask(gaps.u, rng.choice(codes, n))
    frame["v"] = frame.v.mask(holes, pick(rng, 0, codes[0]))
    frame["a"] = frame.a.mask(gaps.a, rng.choice(codes, n))
    return frame, gaps.assign(v=holes).reindex(columns=frame.columns, fill_value=False)


def filled(rng):
    """The table, and where its gaps were."""
    frame, how, digits = clean(rng), pick(rng, "mean", "median"), pick(rng, 0, 1, 2, 15)
    holes = _holes(rng, len(frame))
    gaps = pd.DataFrame({"a": _holes(rng, len(frame)), "u": holes, "v": holes})
    for name in gaps:
        known = frame[name].mask(gaps[name])
        frame[name] = known.fillna(round(pick(rng, known, frame[name]).agg(how), digits))
    return frame, gaps.reindex(columns=frame.columns, fill_value=False)


def repeated(rng):
    """The table, and its number of true rows."""
    frame = clean(rng, 250).assign(coin=rng.integers(2, size=250))
    copies = pick(rng, np.full(250, 3), 1 + rng.poisson(1, 250), 1 + (rng.random(250) < 0.1))
    table = frame.loc[frame.index.repeat(copies)]
    return pick(rng, table, table.sample(frac=1, random_state=rng)), 250


def grouped(rng, count=None):
    """The table, whose column ``unit`` shifts all of the others."""
    count = count or pick(rng, 8, 15, 40, 200, 1000)
    size = max(3, 600 // count)
    unit = np.repeat(np.arange(count), pick(rng, size, rng.integers(2, 2 * size, count)))
    shifts = pick(rng, 0.7, 2) * rng.normal(size=(5, count))
    frame = clean(rng, noise=shifts[:, unit] + rng.normal(size=(5, len(unit))))
    numbers = pick(rng, np.arange(1, count + 1), rng.choice(90_000, count, replace=False))
    frame["unit"] = pick(rng, numbers, np.char.add("S", numbers.astype(str)))[unit]
    return pick(rng, frame, frame.sample(frac=1, random_state=rng))


def series(rng, kind=None):
    """The table, in which every column's noise is a time series of its own."""
    n = pick(rng, 300, 600)
    t, e = np.arange(n), rng.normal(size=(5, n))
    size, phase = rng.uniform(1, 2, (5, 1)) * rng.choice([-1, 1], (5, 1)), rng.uniform(0, 7, (5, 1))
    noise = {
        "walk": e.cumsum(axis=1),
        "drift": (e + size / 3).cumsum(axis=1),
        "memory": lfilter([1], [1, -pick(rng, 0.5, 0.9)], e),
        "noisy walk": e + rng.normal(size=(5, n)).cumsum(axis=1) / 5,
        "trend": e + 3 * size * (t / n) ** pick(rng, 1, 2),
        "season": e + size * np.sin(2 * np.pi * t / pick(rng, 4, 7, 12, 24, 52.2) + phase),
    }
    frame = clean(rng, noise=noise[kind or pick(rng, *noise)])
    days = pd.date_range("2021-03-01", periods=n)
    clock = pick(rng, {}, {"when": days}, {"when": days.strftime("%Y-%m-%d")}, {"row": t + 1})
    frame = frame.assign(**clock)
    return pick(rng, frame, frame.sample(frac=1, random_state=rng)) if "when" in clock else frame


def panel_of_series(rng):
    count, length = pick(rng, (5, 120), (30, 20), (100, 6))
    frame = clean(rng, noise=rng.normal(size=(5, count, length)).cumsum(axis=2).reshape(5, -1))
    unit, year = np.divmod(np.arange(count * length), length)
    frame = frame.assign(unit=pick(rng, unit, np.char.add("S", unit.astype(str))), year=1900 + year)
    return pick(
        rng, frame, frame.sort_values(["year", "unit"]), frame.sample(frac=1, random_state=rng)
    )


def with_dummies(rng, n=None):
    """The table, in which one factor shifts u and v, and the factor's columns."""
    frame, count = clean(rng, n), pick(rng, 3, 4, 8)
    level, shifts = rng.integers(count, size=len(frame)), 1.5 * np.arange(count)
    frame = frame.assign(u=frame.u + 4 * shifts[level], v=frame.v - 2 * shifts[level])
    dummies = pd.get_dummies(level, prefix="arm", drop_first=pick(rng, True, False))
    dummies = pick(rng, dummies, dummies.astype(int), dummies.map(["no", "yes"].__getitem__))
    return frame.join(dummies).assign(coin=rng.integers(2, size=len(frame))), list(dummies)


FORMULAS = {
    "a + u + v": "auv",
    "u - v": "uv",
    "(a + u) / 2": "au",
    "a * v": "av",
    "100 * v / u": "uv",
    "u / (a / 100) ** 2": "au",
    "(a - 50) * (u - 60)": "au",
    "100 * (u - v) / u": "uv",
    "100 * a / (a + u)": "au",
    "a * v + 10 * u": "auv",
}


def with_computed(rng, n=None):
    """The table, whose column z is computed, and the columns that it is computed from."""
    frame, formula = clean(rng, n), pick(rng, *FORMULAS)
    frame["z"] = frame.eval(formula)
    return pick(rng, frame, frame.round({"z": 2}), frame.round(1)), set(FORMULAS[formula])
