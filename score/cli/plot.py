"""Draw one figure of a study's results, as PDF, SVG or PNG."""

import argparse
import sys
from pathlib import Path

from score.cli import _choosing


def add_arguments(parser: argparse.ArgumentParser) -> None:
    _choosing.add_arguments(parser)
    add = parser.add_argument
    kinds = ("points", "curve", "rank", "pr", "time", "edges")
    add("--kind", choices=kinds, default="points", help="default: points")
    add(
        "--x",
        metavar="OPTION",
        help="for a curve: a number that the data vary, or an option in a grid",
    )
    add("--y", metavar="METRIC", help="a metric, seconds, cpu_seconds or peak_mb (default: shd)")
    add("--width", help="the exact width, such as 3.25in, 8cm or 229pt")
    add("--style", metavar="FILE", help="a Matplotlib style file, or the name of one of its styles")
    add("--title", default="", help="a title inside the figure (default: none)")
    add("-o", "--out", metavar="FILE", type=Path, required=True, help="ends in .pdf, .svg or .png")


def run(args: argparse.Namespace) -> int:
    results, choice = _choosing.opened(args)
    given = {key: getattr(args, key) for key in ("x", "y", "width", "style", "title", "out")}
    results.plot(args.kind, **given, **choice)
    print(f"Wrote {args.out}", file=sys.stderr)
    return 0
