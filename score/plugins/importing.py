"""Import a plug-in from its file, with the user's own modules within its reach."""

from __future__ import annotations

import symtable
import sys
from contextlib import suppress
from functools import lru_cache
from importlib import machinery
from importlib.machinery import FileFinder, ModuleSpec, PathFinder
from importlib.util import decode_source, module_from_spec, spec_from_file_location
from pathlib import Path
from types import ModuleType

from score.plugins.kinds import CONTRACTS

_LOADERS = (
    (machinery.ExtensionFileLoader, machinery.EXTENSION_SUFFIXES),
    (machinery.SourceFileLoader, machinery.SOURCE_SUFFIXES),
)


@lru_cache(maxsize=None)
def import_file(path: Path, source: bytes) -> ModuleType:
    """Run ``source``, the text of ``path``: cached bytecode can miss an edit within one second."""
    _extend_path(path)
    name = f"_score_{path.parent.name}_{path.stem}".replace(".", "_")
    spec = spec_from_file_location(name, path, loader=machinery.SourceFileLoader(name, str(path)))
    assert spec is not None
    module = sys.modules[name] = module_from_spec(spec)
    try:
        exec(compile(source, str(path), "exec", dont_inherit=True), module.__dict__)
    except BaseException:
        del sys.modules[name]
        raise
    return module


def defines(path: Path, name: str, *, or_imports: bool = True) -> bool:
    """Whether the file may give ``name`` a value, judged without running it."""
    source = path.read_bytes()
    if or_imports and b" import *" in source:
        return True
    with suppress(SyntaxError, ValueError):
        symbols = symtable.symtable(decode_source(source), str(path), "exec").get_symbols()
        return any(
            symbol.get_name() == name
            and (symbol.is_assigned() or (or_imports and symbol.is_imported()))
            for symbol in symbols
        )
    return name.encode() in source


def find_module(name: str, importer: Path) -> ModuleSpec | None:
    """What a top-level ``import name`` would load for the plug-in at ``importer``."""
    installed = [entry for entry in sys.path if not _is_helper_folder(entry)]
    specs = [f.find_spec(name, installed if f is PathFinder else None) for f in sys.meta_path]
    specs += [_HelperFolder(f, *_LOADERS).find_spec(name) for f in _helper_folders(importer)]
    return next(filter(None, specs), None)


class _HelperFolder(FileFinder):
    """An entry of ``sys.path`` that stands in for no package.

    A wrapper is often named after what it wraps, and would otherwise import itself where that is
    missing. An editable install is found only after ``sys.path``, so it is asked first.
    """

    def find_spec(self, fullname: str, target: ModuleType | None = None) -> ModuleSpec | None:
        spec = super().find_spec(fullname, target)
        if spec is None or "." in fullname:
            return spec
        file, contract = Path(self.path, f"{fullname}.py"), CONTRACTS.get(Path(self.path).name)
        listed = spec.origin == str(file) and not fullname.startswith("_")
        if contract and listed and defines(file, contract.function, or_imports=False):
            return None
        later = sys.meta_path[sys.meta_path.index(PathFinder) + 1 :]
        return None if any(finder.find_spec(fullname, None) for finder in later) else spec


def _helper_folders(path: Path) -> list[str]:
    project = path.parent.parent if path.parent.name in CONTRACTS else Path.cwd()
    return [] if project.name == "_shipped" else [*dict.fromkeys(map(str, (path.parent, project)))]


def _is_helper_folder(entry: str) -> bool:
    return isinstance(sys.path_importer_cache.get(entry), _HelperFolder)


def _extend_path(path: Path) -> None:
    """Put the plug-in's folders after the installed packages, and before other plug-ins' own."""
    installed = [entry for entry in sys.path if not _is_helper_folder(entry)]
    own = [folder for folder in _helper_folders(path) if folder not in installed]
    sys.path[:] = installed + own + [entry for entry in sys.path if entry not in installed + own]
    sys.path_importer_cache.update({folder: _HelperFolder(folder, *_LOADERS) for folder in own})
    for helper in path.parent.glob("*.py"):
        # Two plug-in folders may each hold a helper of the same name.
        loaded = Path(getattr(sys.modules.get(helper.stem), "__file__", None) or helper)
        if loaded != helper and loaded.parent.name in CONTRACTS:
            del sys.modules[helper.stem]
