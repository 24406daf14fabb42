"""A program written against the first release. It prints what it finds, as JSON."""

import hashlib
import json
import warnings

import numpy as np

import score
from score.distances import shd
from score.errors import InputError
from score.graphs import causal_order, is_dag
from score.options import check_choice
from score.reading import read_table
from score.simulation import check_simulation

warnings.simplefilter("ignore", score.DataWarning)
check_simulation("ER1", 5, 300)
data = score.simulate("ER1", 5, 300, "laplace", 3, mechanism="sine", variance="unit")
data.samples.to_csv("table.csv", index=False)
table = read_table("table.csv")
prior = score.Prior(forbidden=[("x0", "x1")], tiers=[["x2"], ["x3"]])
fitted = score.SCORE(0.001, 0.001, "gam", prior=prior).fit(table)
found = score.discover(table, method="cam")
try:
    check_choice("pruner", "gum", ["gam"])
except InputError as error:
    refusal = str(error)

answers = {
    "samples": hashlib.sha256(table.to_numpy().round(6).tobytes()).hexdigest(),
    "order": causal_order(data.adjacency).tolist(),
    "score": np.argwhere(fitted.adjacency_).tolist(),
    "is_dag": is_dag(fitted.adjacency_),
    "shd": shd(data.adjacency, fitted.adjacency_),
    "metrics": score.evaluate(data.adjacency, score.Estimate(fitted.adjacency_, fitted.order_)),
    "edges": found.edges,
    "columns": list(found.to_frame())[:3],
    "refusal": refusal,
}
print(json.dumps(answers))
