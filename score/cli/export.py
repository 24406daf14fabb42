"""Write a study's data sets as CSV files, for other programs."""

import argparse
import sys
from pathlib import Path

_LISTED = 10


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("folder", metavar="DIR", help="a results folder, or a shipped study's name")
    parser.add_argument(
        "--out", type=Path, metavar="DIR2", required=True, help="gets a folder for each scenario"
    )
    parser.add_argument("--force", action="store_true", help="replace files that differ")


def run(args: argparse.Namespace) -> int:
    from score.core import progress
    from score.core.errors import InputError
    from score.results.folder import locate
    from score.workflow.export import INDEX, export

    with progress.shown():
        written, left_out = export(locate(args.folder), args.out, args.force)
    if written:
        print(f"Wrote {written} data sets, listed in {args.out / INDEX}", file=sys.stderr)
    if left_out:
        head = f"{len(left_out)} data sets could not be had as the study had them:"
        more = ["..."] if len(left_out) > _LISTED else []
        raise InputError("\n  ".join([head, *left_out[:_LISTED], *more]))
    return 0
