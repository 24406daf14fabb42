"""Invented results, for the tests of what is made from them."""

import numpy as np

from score.reports.grouping import summarise
from score.results.records import StoredData, StoredFit, StoredStudy

PAPER = {"generator": "anm", "graph": "ER1", "noise": "gauss", "d": 50, "n": 1000}
FOUR = {"score": 10, "cam": 2, "grandag": 40, "varsort": 1}
HOSTILE = r"=<b>$\nope_$ é&%|"
METRICS = ("shd", "sid", "d_top")


def data_sets(scenario, levels, seeds=10, failing=(), metrics=METRICS, elsewhere=()):
    """Each metric is the method's level, less 1 on even seeds and plus 1 on odd ones."""

    def fit(method, seed):
        if (method, seed) in failing:
            return StoredFit("error", note="boom")
        values = dict.fromkeys(metrics, levels[method] - (-1) ** seed)
        origin = {"hardware": {"processor": "there" if method in elsewhere else "here"}}
        return StoredFit("ok", levels[method], 100.0, values, origin=origin, whole=False)

    options = {key: value for key, value in scenario.items() if key != "generator"}
    return [
        StoredData(scenario["generator"], options, seed, {m: fit(m, seed) for m in levels})
        for seed in range(seeds)
    ]


def study(*groups, **metadata):
    return StoredStudy(metadata, [data for group in groups for data in group])


def summary(*groups, **metadata):
    return summarise(study(*groups, **metadata))


def texts(table):
    return [[cell.text for cell in row] for row in table.rows]


def with_graphs(seeds=(0, 1), labels=("a", "b"), d=4, processor="here", **options):
    """Whole fits. A seed fixes the data set, and a seed and a label fix the answer."""
    found = []
    for seed in seeds:
        rng = np.random.default_rng(seed)
        truth = np.argwhere(np.triu(rng.random((d, d)) < 0.7, 1))
        fits = {}
        for label in labels:
            rng = np.random.default_rng([seed, ord(label[0])])
            W = rng.normal(size=(d, d)) * (1 - np.eye(d))
            edges = np.argwhere((W > 0) & (W > W.T))
            origin = {"commit": "c" * 40, "versions": {"numpy": "2"}}
            origin["hardware"] = {"processor": processor}
            values = {"shd": len(edges), "recall": rng.random(), "precision": rng.random()}
            answer = {"edges": edges, "order": rng.permutation(d), "scores": W}
            fits[label] = StoredFit("ok", 0.5, 90.0, values, origin=origin, **answer)
        names, sketch = [f"x{j}" for j in range(d)], [100.0, *[seed, 1.0, 0.0, 0.0] * d]
        shared = {"varsortability": 0.5, "r2_sortability": 0.25}
        given = {"d": d, **options}
        found.append(StoredData("toy", given, seed, fits, shared, 1 + seed, names, truth, sketch))
    return found


def board(mine=()):
    """A leaderboard of three families. ``mine`` has the sizes at which a user's method ran."""
    cam, score = {"score": 6, "cam": 3, "das": 9}, {"score": 3, "cam": 6, "das": 9}
    blind = {"family": "theirs", "blind": True}
    parts = [({"generator": "anm", "d": d}, {"family": "ours"}, score) for d in range(10, 18)]
    parts += [({"generator": "syntren"}, {"family": "theirs", "display": "Genes"}, cam)]
    parts += [({"generator": "cdt", "d": d}, blind, cam) for d in (5, 6, 7)]
    parts += [({"generator": name}, blind, score) for name in ("bnlearn", "post_nonlinear")]
    groups = [
        data_sets(scenario, levels | ({"mine": 1} if scenario.get("d") in mine else {}))
        for scenario, _, levels in parts
    ]
    entries = [
        {"generator": group[0].generator, "options": group[0].options} | tags
        for group, (_, tags, _) in zip(groups, parts, strict=True)
    ]
    return study(*groups, scenarios=entries, name="mine" if mine else "leaderboard")
