"""Compare an estimated graph with the true one, matching variables by name. Prints JSON."""

import argparse
import json
import sys
import warnings

from score.core.errors import DataWarning

_SLOW = ("sid", "parent_aid")
_ALWAYS_MEASURED = 2_000  # variables
_MAX_WORK = 200_000_000


def add_arguments(parser: argparse.ArgumentParser) -> None:
    forms = (
        "an edge list (cause,effect), a matrix, GraphML, GML, DOT, dagitty or Tetrad; - is stdin"
    )
    parser.add_argument("truth", metavar="TRUTH", help=f"the true graph: {forms}")
    parser.add_argument("estimate", metavar="ESTIMATE", help="the estimate, in any of these forms")
    parser.add_argument("--metrics", metavar="A,B", help="such as shd,shd_cpdag,skeleton_f1")
    parser.add_argument(
        "--confounded",
        nargs=2,
        metavar=("TRUE_PAIRS", "ESTIMATED_PAIRS"),
        help="the pairs with a hidden common cause, each as a list (from,to); adds confounded_f1",
    )


def run(args: argparse.Namespace) -> int:
    import numpy as np

    from score.evaluation import DEFAULT_METRICS, evaluate
    from score.evaluation.alignment import align, as_graph_input, with_confounded

    with warnings.catch_warnings():
        warnings.simplefilter("default", DataWarning)
        warnings.showwarning = lambda message, *_, **__: _say(f"warning: {message}")
        sides = (
            as_graph_input(args.truth, "the true graph"),
            as_graph_input(args.estimate, "the estimate"),
        )
        for note in [f"{side.what}: {note}" for side in sides for note in side.notes]:
            _say(f"note: {note}")
        sides = align(*map(with_confounded, sides, args.confounded or (None, None)))

    usual = [*DEFAULT_METRICS, *(["confounded_f1"] if args.confounded else [])]
    wanted = [name.strip() for name in args.metrics.split(",")] if args.metrics else usual
    d = len(sides[0].names or ())
    edges = max(int(np.count_nonzero(np.asarray(side.matrix))) for side in sides)
    # The graph is searched once for each variable, and more slowly where it is dense.
    too_large = d > _ALWAYS_MEASURED and edges * (d + edges / 25) > _MAX_WORK
    skipped = _SLOW if too_large and not args.metrics else ()
    if skipped:
        _say(
            f"warning: {d:,} variables with {edges:,} edges are past the limit for sid and "
            "parent_aid, so they are null; to wait for them, name them in --metrics"
        )
    result = evaluate(*sides, metrics=[name for name in wanted if name not in skipped])
    print(json.dumps({name: result.get(name) for name in wanted}, indent=2))
    return 0


def _say(message: str) -> None:
    print(f"score: {message}", file=sys.stderr)
