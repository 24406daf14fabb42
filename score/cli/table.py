"""Print a table of a study's results, as LaTeX to \\input, Markdown or CSV."""

import argparse
import sys

from score.cli import _choosing


def add_arguments(parser: argparse.ArgumentParser) -> None:
    _choosing.add_arguments(parser)
    add = parser.add_argument
    add("--metrics", metavar="A,B", help="also seconds, cpu_seconds and peak_mb (default: shd)")
    add("--format", choices=("latex", "md", "csv"), default="md", help="default: md")
    add("--width", help="room for the LaTeX, such as 6.75in (default: one column of two)")
    add("--transpose", action="store_true", help="give each scenario a row, each method a column")


def run(args: argparse.Namespace) -> int:
    results, choice = _choosing.opened(args)
    metrics = args.metrics and [name.strip() for name in args.metrics.split(",")]
    given = {key: getattr(args, key) for key in ("format", "width", "transpose")}
    sys.stdout.write(results.table(metrics, **given, **choice))
    return 0
