"""List the methods, generators, metrics and studies that can be used here."""

import argparse
import inspect
import shutil
import textwrap
from pathlib import Path
from typing import TYPE_CHECKING

from score.core.errors import InputError

if TYPE_CHECKING:
    from score.plugins.plugin import Plugin

_HEADINGS = {"baselines": "Methods", "generators": "Generators", "metrics": "Metrics"}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--options", action="store_true", help="show options and their defaults")
    parser.add_argument("--python", metavar="PATH", help="for methods that cannot be imported here")


def run(args: argparse.Namespace) -> int:
    from score.plugins import catalogue
    from score.reading import read_yaml
    from score.study import named_studies

    for kind, heading in _HEADINGS.items():
        print(f"{heading} ({kind}/)")
        for name, path in sorted(catalogue.files(kind).items()):
            local = path.parent.resolve() != catalogue.shipped(kind)
            origin = "[local] " * local
            if catalogue.replacement(path):
                origin = "[local, replaces the shipped one] "
            try:
                plugin = _load(kind, path, args.python)
            except InputError as error:
                _entry(name, f"{origin}UNUSABLE: {error}")
                continue
            shown = plugin.display != name and plugin.display not in plugin.description
            _entry(name, origin + plugin.description + f" Shown as {plugin.display}." * shown)
            if args.options and (options := plugin.options()):
                words = [
                    key if default is inspect.Parameter.empty else f"{key}={default}"
                    for key, default in options.items()
                ]
                _entry("", "options: " + ", ".join(words))
        print()
    print("Studies (studies/)")
    for name, path in sorted(named_studies().items()):
        try:
            content = read_yaml(path)
            _entry(name, str(content.get("title", "")) if isinstance(content, dict) else "")
        except InputError as error:
            _entry(name, f"UNUSABLE: {error}")
    return 0


def _load(kind: str, path: Path, python: str | None) -> "Plugin":
    """Under our own interpreter if that works, since another costs a start-up."""
    from score.plugins import catalogue, foreign

    if not catalogue.is_plugin(kind, path):
        raise InputError(f"it has no `{catalogue.CONTRACTS[kind]}`")
    try:
        return catalogue.load(kind, path)
    except catalogue.LoadError as error:
        if kind != "baselines":
            raise
        if python:
            return foreign.load(path, python)
        if isinstance(error.__cause__, ImportError):
            error.args = (f"{error}; if it has an environment of its own, give --python",)
        raise


def _entry(name: str, text: str) -> None:
    width = max(60, shutil.get_terminal_size((200, 24)).columns)
    lines = textwrap.wrap(text, width - 21, break_long_words=False, break_on_hyphens=False)
    print(f"  {name:<17} " + f"\n{'':20}".join(lines))
