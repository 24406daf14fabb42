"""Run a plug-in file on a tiny case, and say what is wrong with it."""

import argparse
from pathlib import Path


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", type=Path, metavar="FILE", help="a baseline, generator or metric")
    parser.add_argument(
        "--set", action="append", default=[], metavar="KEY=VALUE", help="an option; may be repeated"
    )


def run(args: argparse.Namespace) -> int:
    from score.core.errors import InputError
    from score.plugins.trial import trial
    from score.reading.documents import parse_yaml

    options = {}
    for setting in args.set:
        key, equals, value = setting.partition("=")
        if not equals:
            raise InputError(f"--set takes KEY=VALUE, not {setting!r}")
        options[key] = parse_yaml(value)
    return 0 if trial(args.file, options) else 1
