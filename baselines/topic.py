"""TOPIC: take sources one at a time, and keep the edges that shorten the data's description.

From causalchange, which `make topic` installs in an environment of its own.
"""

import numpy as np

import score
from score.core.options import check_choice, check_count
from score.plugins.peers import global_seed

DISPLAY = "TOPIC"
CITATION = (
    "Xu, Mameche and Vreeken (2025). Information-theoretic causal discovery in topological order. "
    "AISTATS."
)
PRELOAD = ["causalchange"]


def check(*, score_type: str = "gam", n_knots: int | None = None) -> None:
    check_choice("score_type", score_type, ["gam", "gp", "lin"])
    if n_knots is not None:
        check_count("n_knots", n_knots, least=2)
        if score_type != "gam":
            raise score.InputError("n_knots needs `score_type: gam`")


def fit(
    X: np.ndarray, *, seed: int, score_type: str = "gam", n_knots: int | None = None
) -> score.Estimate:
    try:
        import networkx as nx
        import pandas as pd
        from causalchange import Topic
    except ImportError as error:
        # It can be no extra of this package, since it needs NumPy 1.
        raise score.InputError(
            f"topic needs causalchange ({error}); in a clone of the project, run: make topic, and "
            "give the method `python: .venv-topic/bin/python` in a study"
        ) from error

    names = [f"x{j}" for j in range(X.shape[1])]
    given = {} if n_knots is None else {"n_knots": n_knots}
    with global_seed(seed):
        model = Topic(score_type=score_type, score_kwargs=given, seed=seed)
        model.fit(pd.DataFrame(X, columns=names))
    order = np.array([names.index(name) for name in model.topological_order_])
    return score.Estimate(nx.to_numpy_array(model.graph_, nodelist=names, weight=None), order)
