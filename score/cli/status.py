"""Say what is done, running and failed in a results folder, and the time left."""

import argparse
from pathlib import Path


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("folder", type=Path, metavar="DIR", help="the --out of score bench")


def run(args: argparse.Namespace) -> int:
    from score.workflow.messages import status

    print(status(args.folder))
    return 0
