"""Run a plug-in file on a tiny case, and say what is wrong with it."""

import argparse
from pathlib import Path


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", type=Path, metavar="FILE", help="a baseline, generator or metric")
    parser.add_argument(
        "--set", action="append", default=[], metavar="KEY=VALUE", help="an option; may be repeated"
    )
    parser.add_argument("--python", metavar="PATH", help="run a baseline under this interpreter")


def run(args: argparse.Namespace) -> int:
    from score.plugins.trial import trial

    return 0 if trial(args.file, args.set, args.python) else 1
