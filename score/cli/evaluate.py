"""Compare an estimated graph with the true one, matching variables by name. Prints JSON."""

import argparse
import json
import sys
from typing import TYPE_CHECKING

from score.core.errors import InputError, unknown

if TYPE_CHECKING:
    import pandas as pd


def add_arguments(parser: argparse.ArgumentParser) -> None:
    form = "an edge list (cause,effect) or a labelled matrix; - for standard input"
    parser.add_argument("truth", metavar="TRUTH", help=f"the true graph: {form}")
    parser.add_argument("estimate", metavar="ESTIMATE", help="the estimate, in either form")


def run(args: argparse.Namespace) -> int:
    from score.evaluation import evaluate
    from score.reading import read_graph

    truth, estimate = read_graph(args.truth), read_graph(args.estimate)
    print(json.dumps(evaluate(*_on_the_same_variables(truth, estimate)), indent=2))
    return 0


def _on_the_same_variables(truth: "pd.DataFrame", estimate: "pd.DataFrame") -> list["pd.DataFrame"]:
    """A matrix names every variable. An edge list may leave out those that have no edge."""
    from score.core.checks import listing
    from score.reading.names import spelling

    respelt = {name: spelling(name, list(truth)) for name in estimate}
    respelt = {name: new for name, new in respelt.items() if new not in estimate}
    estimate = estimate.rename(index=respelt, columns=respelt)
    only_true = [name for name in truth if name not in estimate]
    only_estimated = [name for name in estimate if name not in truth]
    for graph, what, absent in (
        (truth, "true", only_estimated),
        (estimate, "estimated", only_true),
    ):
        if absent and graph.attrs["kind"] == "matrix":
            raise InputError(f"the {what} matrix: {unknown('variable', absent[0], graph)}")

    by_case = {name.casefold(): name for name in only_true}
    for name in only_estimated:
        if twin := by_case.get(name.casefold()):
            raise InputError(f"the estimate has {name!r} where the true graph has {twin!r}")
    if len(truth) and len(estimate) and len(only_true) == len(truth):
        raise InputError(
            f"the graphs share no variable: the true one has {listing(map(repr, truth), 4)}, "
            f"and the estimate has {listing(map(repr, estimate), 4)}. If that is intended, give "
            "the true graph as a labelled matrix"
        )
    if linked := [n for n in only_estimated if estimate[n].any() or estimate.loc[n].any()]:
        print(
            "score: warning: not in the true edge list, so taken to have no true edges: "
            + listing(map(repr, linked)),
            file=sys.stderr,
        )
    names = [*truth, *only_estimated] or [""]  # two empty lists still have a distance
    return [graph.reindex(index=names, columns=names, fill_value=0) for graph in (truth, estimate)]
