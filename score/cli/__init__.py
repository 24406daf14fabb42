"""The ``score`` command.

Every module here is a subcommand, with ``add_arguments(parser)`` and ``run(args) -> int``. It
imports what it needs inside ``run``, so that ``--help`` stays quick.
"""

import argparse
import os
import pkgutil
import sys
import warnings
from collections.abc import Sequence
from importlib import import_module

from score import __version__
from score.core.errors import InputError

COMMANDS = [each.name for each in pkgutil.iter_modules(__path__) if not each.name.startswith("_")]


def main(argv: Sequence[str] | None = None) -> int:
    parser = argparse.ArgumentParser(
        prog="score", description="Causal discovery for nonlinear additive noise models."
    )
    parser.add_argument("--version", action="version", version=f"score {__version__}")
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")
    for name in COMMANDS:
        module = import_module(f"score.cli.{name}")
        command = commands.add_parser(name, help=module.__doc__, description=module.__doc__)
        module.add_arguments(command)
        command.set_defaults(run=module.run)
    words = [*(sys.argv[1:] if argv is None else argv)]
    # argparse cannot take a second list of arguments after its options.
    split = words.index("--") if words[:1] == ["bench"] and "--" in words else len(words)
    args = parser.parse_args(words[:split])
    args.words, args.passed_on = words, words[split + 1 :]
    try:
        with warnings.catch_warnings():
            warnings.showwarning = _show_warning
            return args.run(args)
    except BrokenPipeError:  # the reader, such as `head`, has seen enough
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 141
    except (InputError, OSError) as error:
        print(f"score: error: {error}", file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        return 130


def _show_warning(message: Warning | str, *_where: object, **_more: object) -> None:
    print("score: warning:", *str(message).split(), file=sys.stderr)
