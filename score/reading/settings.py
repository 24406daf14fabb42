"""The ``--set KEY=VALUE`` of every command."""

from collections.abc import Iterable, Mapping
from contextlib import suppress
from inspect import Parameter
from typing import Any, Protocol

from score.core.errors import InputError
from score.reading.documents import parse_yaml


class Configurable(Protocol):
    def options(self) -> Mapping[str, Any]: ...

    def check_options(self, options: Mapping[str, Any]) -> None: ...


def parse_settings(settings: Iterable[str], plugin: Configurable) -> dict[str, Any]:
    """Parse options for ``plugin``, without checking them. A value is YAML, or else text.

    ``none`` means None, as in ``pruner=none``, except where the plug-in wants the word, as in
    ``correction=none``: the word is its default, or it accepts the word and refuses None.
    """
    options: dict[str, Any] = {}
    for setting in settings:
        key, _, text = (part.strip() for part in setting.partition("="))
        if not key or not text:
            raise InputError(f"--set takes KEY=VALUE, such as cutoff=0.01, not {setting!r}")
        if key in options:
            raise InputError(f"--set gives {key!r} twice")
        options[key] = "none" if text.lower() == "none" else text
    nones = [key for key, text in options.items() if text == "none"]
    for key, text in options.items():
        with suppress(InputError):
            options[key] = parse_yaml(text)
    defaults = plugin.options()
    needed = {key: value for key, value in options.items() if defaults.get(key) is Parameter.empty}
    for key in nones:
        if repr(defaults.get(key)) == "'none'":
            continue
        options[key] = None
        for value in (None, "none"):
            with suppress(InputError):
                plugin.check_options({**needed, key: value})
                options[key] = value
                break
    return options
