"""What the shipped plug-ins say of themselves, for results that did not store it.

A user's files are never read here, so making figures runs none of their code.
"""

import ast
import inspect
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

from score.plugins import catalogue


@cache
def facts(kind: str, name: str) -> dict[str, Any]:
    """The file's constants and its ``description``, read without importing it. {} if none ships."""
    if (path := _path(kind, name)) is None:
        return {}
    tree = ast.parse(path.read_bytes())
    found = {"description": " ".join((ast.get_docstring(tree) or "").split("\n\n")[0].split())}
    for node in tree.body:
        if isinstance(node, ast.Assign):
            with suppress(ValueError):
                found[ast.unparse(node.targets[0])] = ast.literal_eval(node.value)
    return found


@cache
def defaults(kind: str, name: str) -> dict[str, Any]:
    if path := _path(kind, name):
        with suppress(catalogue.LoadError):  # then every option that is given counts as changed
            options = catalogue.load(kind, path).options()
            return {k: v for k, v in options.items() if v is not inspect.Parameter.empty}
    return {}


def studies() -> list[str]:
    return [path.stem for path in catalogue.shipped("studies").glob("*.yaml")]


def _path(kind: str, name: str) -> Path | None:
    return {path.stem: path for path in catalogue.shipped(kind).glob("[!_]*.py")}.get(name)
