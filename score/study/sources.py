"""The digest of each method's code, as far as it can be known before the method runs."""

import os
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

from score.core.digests import digest
from score.plugins.fingerprint import Fingerprinter
from score.plugins.tracing import is_users
from score.study.model import Method


def with_sources(methods: Iterable[Method]) -> list[Method]:
    code = Fingerprinter()
    return [replace(method, source=_source(method, code)) for method in methods]


def _source(method: Method, code: Fingerprinter) -> str:
    """The same wherever the working directory lies, and wherever an interpreter is installed."""
    forms = method.selection.candidates if method.selection else [method]
    inputs = dict.fromkeys(path for form in forms for path in form.inputs)
    if method.plugin:
        return code.source(method.plugin.path, *inputs)
    program, *arguments = method.command or [""]
    words = [argument.replace(f"{Path.cwd()}{os.sep}", "") for argument in arguments]
    own = (path for path in inputs if is_users(path.absolute()))
    return digest(Path(program).name, words, code.source(*own))
