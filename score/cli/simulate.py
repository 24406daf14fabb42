"""Simulate samples from a random causal graph, as CSV."""

import argparse
import sys
from pathlib import Path

_OPTIONS = ("graph", "d", "n", "noise", "seed", "mechanism", "variance", "standardize")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--graph", default="ER1", help="ER or SF, then the edges per variable (default: ER1)")
    add("-d", "--d", type=int, default=10, help="number of variables (default: 10)")
    add("-n", "--n", type=int, default=1000, help="number of rows (default: 1000)")
    add("--noise", default="gauss", help="gauss, laplace or gumbel (default: gauss)")
    add("--seed", type=int, default=0, help="the same seed gives the same data (default: 0)")
    add("--mechanism", help="the kind of function from causes to effect (default: gp)")
    add("--variance", help="the rule for the noise variances (default: uniform)")
    add("--standardize", help="when to standardise the columns (default: none)")
    add("--out", type=Path, metavar="DIR", help="write DIR/data.csv and DIR/truth.csv, not stdout")


def run(args: argparse.Namespace) -> int:
    from score.simulation import simulate
    from score.writing.files import write_files
    from score.writing.tables import edge_list_csv

    data = simulate(**{key: vars(args)[key] for key in _OPTIONS if vars(args)[key] is not None})
    samples = data.samples.to_csv(index=False, lineterminator="\n")
    if args.out is None:
        sys.stdout.write(samples)
    else:
        truth = edge_list_csv(data.adjacency, list(data.samples.columns))
        write_files(args.out, {"data.csv": samples, "truth.csv": truth})
        print(f"Wrote {args.out / 'data.csv'} and {args.out / 'truth.csv'}", file=sys.stderr)
    return 0
