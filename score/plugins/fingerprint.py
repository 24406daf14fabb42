"""What a job depends on, as a hash: the code that it can reach, and the files that it reads."""

import ast
import re
import site
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from importlib import metadata
from importlib.machinery import EXTENSION_SUFFIXES
from pathlib import Path
from typing import Any

from score.core.digests import digest, file_digest
from score.plugins.importing import find_module

_PACKAGE = Path(__file__).resolve().parents[1]
#: Containers, checks and storage, which all methods share. A release may change them freely.
_SHARED = re.compile(r"score\.(core|reading|writing|results|plugins(?!\.(peers|torch_state)))\b")
# Only in a file with one of these can an expression reach a module that no statement names.
_INDIRECT = re.compile(rb"import_module|__import__|\bimport\b(.|\\\n)*\bscore\b")


@dataclass(frozen=True)
class Fingerprint:
    """digest: the same wherever the files lie. files: each file's own digest, by path.

    versions: of the installed packages that the files import.
    """

    digest: str
    files: dict[str, str]
    versions: dict[str, str]


def fingerprint(paths: Iterable[Path]) -> Fingerprint:
    """Cover ``paths``, and what the Python files among them import, directly or not.

    Imports are followed through score and the user's own code. An installed package counts by
    its version. A file that is missing is an error.
    """
    return Fingerprinter()(*paths)


class Fingerprinter:
    """``fingerprint`` for many sets of paths at one moment, with each file read once."""

    def __init__(self) -> None:
        self._digest, self._imports = cache(file_digest), cache(_imports)
        self._root, self._sources = cache(_root), cache(lambda *what: list(_sources(*what)))
        self._known: dict[tuple[Path, ...], Fingerprint] = {}

    def __call__(self, *paths: Path) -> Fingerprint:
        if paths not in self._known:
            named, packages = self._reach(paths, follows=lambda module: True)
            parts = sorted((name, self._digest(file)) for name, file in named)
            self._known[paths] = Fingerprint(
                digest(parts, packages),
                {str(file): self._digest(file) for _, file in sorted(named)},
                {top: number for top, number in packages.items() if number not in ("", "missing")},
            )
        return self._known[paths]

    def source(self, *paths: Path) -> str:
        """A digest of what ``paths`` compute, which stored rows carry from machine to machine.

        It leaves out installed packages, and the shared parts of this one. The other modules of
        this one count by their statements, so that rewording a comment changes no method.
        """
        named, _ = self._reach(paths, follows=lambda module: not _SHARED.match(module))
        return digest(
            sorted(
                (name, _statements(_source(file)) if name[:6] == "score." else self._digest(file))
                for name, file in named
                if not _SHARED.match(name)
            )
        )

    def _reach(
        self, paths: Iterable[Path], follows: Callable[[str], bool]
    ) -> tuple[set[tuple[str, Path]], dict[str, str]]:
        """The files, each with a name that holds no path, and the installed packages' versions."""
        named: set[tuple[str, Path]] = set()
        packages: dict[str, str] = {}
        for position, path in enumerate(map(Path.absolute, paths)):
            if path.is_dir():
                named |= {(f"{position}/{f.relative_to(path).as_posix()}", f) for f in _files(path)}
                continue
            waiting = [(f"{position}", path)]
            while waiting:
                if (entry := waiting.pop()) in named:
                    continue
                named.add(entry)
                for module in self._imports(*entry) if follows(entry[0]) else ():
                    top = module.partition(".")[0]
                    root = (_PACKAGE,) if top == "score" else self._root(top, path)
                    if root:
                        waiting += self._sources(module, root)
                    else:
                        packages[top] = "missing" if root is None else _version(top)
        return named, packages


@cache
def _statements(source: bytes) -> str:
    """A digest of the syntax tree without its docstrings, the same under each version of Python."""

    def plain(node: Any) -> Any:
        if isinstance(node, list):
            return [plain(item) for item in node if not _is_text(item)]
        if not isinstance(node, ast.AST):
            return repr(node)
        fields = ((key, value) for key, value in ast.iter_fields(node) if value not in (None, []))
        return [type(node).__name__, {key: plain(value) for key, value in fields}]

    return digest(plain(_parse(source)))


def _is_text(node: Any) -> bool:
    return isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)


def _files(folder: Path) -> Iterator[Path]:
    for file in folder.rglob("*"):
        hidden = any(part.startswith((".", "__pyc")) for part in file.relative_to(folder).parts)
        if file.is_file() and not hidden:
            yield file


def _source(path: Path) -> bytes:
    with suppress(OSError):  # `file_digest` refuses it
        return path.read_bytes() if path.suffix == ".py" else b""
    return b""


@cache
def _parse(source: bytes) -> ast.Module:
    try:
        return ast.parse(source)
    except (SyntaxError, ValueError):  # whatever imports it says so
        return ast.Module([], [])


def _imports(module: str, path: Path) -> list[str]:
    """Dotted names that the file uses. The end of one may be an attribute, and not a module."""
    package = module.split(".") if path.stem == "__init__" else module.split(".")[:-1]
    return _names_used(_source(path), tuple(package))


def _nodes(source: bytes, expressions: bool) -> Iterator[ast.AST]:
    """What may run, which leaves out imports for type checkers. Most nodes are ``expressions``."""
    waiting: list[ast.AST] = [_parse(source)]
    while waiting:
        yield (node := waiting.pop())
        if isinstance(node, ast.If) and "TYPE_CHECKING" in (
            getattr(node.test, "id", None),
            getattr(node.test, "attr", None),
        ):
            waiting += node.orelse
        else:
            children = ast.iter_child_nodes(node)
            waiting += (c for c in children if expressions or not isinstance(c, ast.expr))


@cache
def _names_used(source: bytes, package: tuple[str, ...]) -> list[str]:
    nodes = list(_nodes(source, expressions=bool(_INDIRECT.search(source))))
    used, aliases = [], set()
    for node in nodes:
        if isinstance(node, ast.Import):
            used += [alias.name for alias in node.names]
            for alias in node.names:
                if (alias.name if alias.asname else alias.name.partition(".")[0]) == "score":
                    aliases.add(alias.asname or "score")
        elif isinstance(node, ast.ImportFrom):
            base = list(package[: len(package) - node.level + 1]) if node.level else []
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
            # The package as a whole, as in getattr(score, name), may reach any of its methods.
            used.append(f"score.{attributes.get(id(node), '*')}")
    found: list[str] = []
    for name in used:
        top, _, rest = name.partition(".")
        if top == "score" and rest == "*":
            found += [
                home
                for home in _exports().values()
                if not home.startswith(("score.workflow", "score.reports"))
            ]
        elif top == "score":
            found.append(_exports().get(rest, name))
        elif top and top not in sys.stdlib_module_names:
            found.append(name)
    return list(dict.fromkeys(found))


@cache
def _exports() -> dict[str, str]:
    """The module behind each name that ``import score`` offers."""
    return dict(_lazy_exports(_PACKAGE / "__init__.py", "score"))


def _root(top: str, importer: Path) -> tuple[Path, ...] | None:
    """The file or folders of a user's top-level module: none if it is installed, None if absent."""
    spec = find_module(top, importer)
    if spec is None:
        return None
    places = tuple(map(Path, spec.submodule_search_locations or [spec.origin or top]))
    return () if any(_is_installed(place) or not place.exists() for place in places) else places


def _sources(module: str, root: tuple[Path, ...]) -> Iterator[tuple[str, Path]]:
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
            endings = [""] if depth == 1 else [".py", *EXTENSION_SUFFIXES]
            files = [Path(f"{place}{ending}") for ending in endings]
            yield from ((name, file) for file in files if file.is_file())
            if not place.is_dir():
                break


def _lazy_exports(init: Path, package: str) -> Iterator[tuple[str, str]]:
    """(name, module) for what a package loads on first use, and shows only to type checkers."""
    source = _source(init)
    tree = _parse(source if re.search(rb"(?m)^def __getattr__", source) else b"")
    for node in ast.walk(tree):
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
        # This takes a tenth of the time of `metadata.packages_distributions`.
        owners = (
            each
            for each in metadata.distributions()
            if f"\n{top}/" in f"\n{each.read_text('RECORD')}"
            or top in (each.read_text("top_level.txt") or "").split()
        )
        return " ".join(sorted({each.version for each in owners}))
