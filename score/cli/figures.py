"""Make a study's tables, figures and report from its runs.csv, with no fitting."""

import argparse
import gc
import sys
from pathlib import Path

from score.cli import _choosing


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("folder", metavar="DIR", type=Path, help="the folder that holds runs.csv")
    parser.add_argument(
        "--force", action="store_true", help="replace files that score did not write"
    )


def run(args: argparse.Namespace) -> int:
    from score.reports import render

    gc.set_threshold(200_000)  # as in a job: a large study is millions of lasting objects
    files = render(args.folder, _choosing.so_far(args.folder), args.force)
    print(f"Wrote {len(files)} files. Open {args.folder / 'report.html'}", file=sys.stderr)
    return 0
