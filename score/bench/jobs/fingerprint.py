"""What a job depends on, as a hash: the code that it can reach, and the files that it reads."""

import ast
import hashlib
import json
import site
import sys
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cache
from importlib import metadata
from pathlib import Path
from typing import Any

import score
from score import _moved
from score.plugins import catalogue

_PACKAGE = Path(score.__file__).resolve().parent


@dataclass(frozen=True)
class Fingerprint:
    """digest: the same wherever the files lie. files: each file's own digest, by path."""

    digest: str
    files: dict[str, str]


def digest(*values: Any) -> str:
    return hashlib.sha256(json.dumps(values, sort_keys=True).encode()).hexdigest()[:12]


def file_digest(path: Path) -> str:
    try:
        with path.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()[:12]
    except OSError:
        return "unreadable"


def fingerprint(paths: Iterable[Path]) -> Fingerprint:
    """Cover ``paths``, and what the Python files among them import, directly or not.

    Imports are followed through score and the user's own code. An installed package counts by
    its version.
    """
    files: dict[Path, str] = {}
    parts: set[tuple[str, str]] = set()
    for position, path in enumerate(paths):
        path = path.absolute()
        if path.is_dir():
            for file in path.rglob("*"):
                inside = file.relative_to(path)
                if file.is_file() and not any(p.startswith((".", "__pyc")) for p in inside.parts):
                    files[file] = file_digest(file)
                    parts.add((f"{position}/{inside.as_posix()}", files[file]))
            continue
        waiting = [(f"{position}", path)]
        while waiting:
            name, file = waiting.pop()
            known = file in files
            files[file] = files[file] if known else file_digest(file)
            parts.add((name, files[file]))
            for module in () if known else _imports(file, name):
                top = module.partition(".")[0]
                if top in sys.stdlib_module_names:
                    continue
                root = _root(top, path)
                if root is None or any(_is_installed(place) for place in root if top != "score"):
                    parts.add((top, _version(top) if root else "missing"))
                else:
                    waiting += _sources(module, root)
    return Fingerprint(digest(sorted(parts)), {str(file): files[file] for file in files})


def _syntax(path: Path) -> ast.Module | None:
    try:
        return _parse(path.read_bytes()) if path.suffix == ".py" else None
    except (OSError, SyntaxError, ValueError):
        return None


@cache
def _parse(source: bytes) -> ast.Module:
    tree = ast.parse(source)
    for node in ast.walk(tree):
        if isinstance(node, ast.If) and ast.unparse(node.test).split(".")[-1] == "TYPE_CHECKING":
            node.body = []
    return tree


def _imports(path: Path, module: str) -> Iterator[str]:
    """Dotted names that the file uses. The end of one may be an attribute, and not a module."""
    tree = _syntax(path)
    if tree is None:
        return
    nodes = list(ast.walk(tree))
    package = module.split(".") if path.stem == "__init__" else module.split(".")[:-1]
    used, aliases = [], set()
    for node in nodes:
        if isinstance(node, ast.Import):
            used += [alias.name for alias in node.names]
            for alias in node.names:
                if (alias.name if alias.asname else alias.name.partition(".")[0]) == "score":
                    aliases.add(alias.asname or "score")
        elif isinstance(node, ast.ImportFrom):
            base = package[: len(package) - node.level + 1] if node.level else []
            if base or not node.level:
                base += [node.module] if node.module else []
                used += [".".join([*base, alias.name]) for alias in node.names]
        elif isinstance(node, ast.Call) and node.args and isinstance(node.args[0], ast.Constant):
            called = getattr(node.func, "attr", getattr(node.func, "id", None))
            if called in ("import_module", "__import__"):
                used.append(str(node.args[0].value))
    attributes = {id(node.value): node.attr for node in nodes if isinstance(node, ast.Attribute)}
    for node in nodes:
        if isinstance(node, ast.Name) and node.id in aliases:
            # The package as a whole, as in getattr(score, name), may reach any of its names.
            used.append(f"score.{attributes.get(id(node), '*')}")
    for name in used:
        top, _, rest = name.partition(".")
        if top == "score" and rest == "*":
            yield from score._EXPORTS.values()
        elif top:
            yield score._EXPORTS.get(rest, _moved.current(name)) if top == "score" else name


def _root(top: str, importer: Path) -> list[Path] | None:
    """The file or the folders of a top-level module, without importing it."""
    if top == "score":
        return [_PACKAGE]
    spec = catalogue.find_module(top, importer)
    if spec is None:
        return None
    return [Path(place) for place in spec.submodule_search_locations or [spec.origin or top]]


def _sources(module: str, root: list[Path]) -> Iterator[tuple[str, Path]]:
    """The files that importing ``module`` runs: its own, and its packages' __init__.py."""
    parts = module.split(".")
    for place in root:
        for depth in range(1, len(parts) + 1):
            name = ".".join(parts[:depth])
            if depth > 1:
                place = place / parts[depth - 1]
            if place.is_dir() and (place / "__init__.py").is_file():
                if name != "score":  # which names everything, and loads none of it
                    yield name, place / "__init__.py"
                    for export, source in _lazy_exports(place / "__init__.py", name):
                        if parts[depth : depth + 1] in ([], ["*"], [export]):
                            yield from _sources(source, root)
                continue
            files = [place] if depth == 1 else place.parent.glob(f"{place.name}.*")
            for file in files:
                if file.suffix in (".py", ".so", ".pyd") and file.is_file():
                    yield name, file


def _lazy_exports(init: Path, package: str) -> Iterator[tuple[str, str]]:
    """(name, module) for what a package loads on first use, and shows only to type checkers."""
    tree = _syntax(init)
    if tree is None or not any(getattr(node, "name", "") == "__getattr__" for node in tree.body):
        return
    for node in ast.walk(ast.parse(init.read_bytes())):
        if isinstance(node, ast.ImportFrom) and node.module:
            module = f"{package}.{node.module}" if node.level == 1 else node.module
            if module.startswith(f"{package}."):
                yield from ((alias.asname or alias.name, module) for alias in node.names)


def _is_installed(path: Path) -> bool:
    folders = [*site.getsitepackages(), site.getusersitepackages()]
    return "site-packages" in path.parts or any(path.is_relative_to(f) for f in folders)


@cache
def _version(top: str) -> str:
    try:
        return metadata.version(top)
    except metadata.PackageNotFoundError:
        return " ".join(sorted({metadata.version(name) for name in _distributions().get(top, [])}))


_distributions = cache(metadata.packages_distributions)
