"""List the methods, generators, metrics and studies that can be used here."""

import argparse
import inspect
import shutil
import textwrap

_HEADINGS = {"baselines": "Methods", "generators": "Generators", "metrics": "Metrics"}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--options", action="store_true", help="show options and their defaults")


def run(args: argparse.Namespace) -> int:
    from score.bench.study import named_studies
    from score.core.errors import InputError
    from score.plugins import catalogue
    from score.reading import read_yaml

    for kind, heading in _HEADINGS.items():
        print(f"{heading} ({kind}/)")
        for name, path in sorted(catalogue.files(kind).items()):
            origin = "" if path.parent.resolve() == catalogue.shipped(kind) else "[local] "
            try:
                plugin = catalogue.load(kind, path)
            except InputError as error:
                _entry(name, f"{origin}UNUSABLE: {error}")
                continue
            _entry(name, origin + plugin.description)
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


def _entry(name: str, text: str) -> None:
    width = max(60, shutil.get_terminal_size((200, 24)).columns)
    lines = textwrap.wrap(text, width - 21, break_long_words=False, break_on_hyphens=False)
    print(f"  {name:<17} " + f"\n{'':20}".join(lines))
