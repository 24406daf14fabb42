"""Open pickles that name a class by a module which has since moved.

A pickle stores each class's module, and Python imports that module to open it. Each name here
imports as a stand-in that holds those classes and nothing else. It is not an interface.
"""

from __future__ import annotations

from importlib import import_module
from importlib.machinery import ModuleSpec
from types import ModuleType

#: The name in a pickle, then the module that has its classes today, then those classes.
_MOVED: dict[str, tuple[str | None, str]] = {
    # Written by 8b9d784.
    "score.contracts": ("score.core.contracts", "Dataset Estimate"),
    "score.diagnostics": ("score.discovery.effects", "Effect"),
    "score.estimators.nogam": ("score.estimators.score.nogam", "NoGAM"),
    "score.prior": ("score.core.prior", "Prior"),
    # Written by 3014874, for a `Results`.
    "score.bench.loading": ("score.reports.loading", "Results"),
    "score.bench.results.records": ("score.results.records", "StoredData StoredFit StoredStudy"),
    # Its cached summary, which opens as plain objects and is then dropped.
    "score.bench.render.summary": (None, "Entrant Metric Setting Spread Summary"),
}


class Importer:
    """An entry of ``sys.meta_path`` that makes the stand-ins, and their empty parent packages."""

    def find_spec(self, name: str, path: object = None, target: object = None) -> ModuleSpec | None:
        if name.startswith("score.") and any(f"{old}.".startswith(f"{name}.") for old in _MOVED):
            return ModuleSpec(name, self, is_package=name not in _MOVED)  # type: ignore[arg-type]
        return None

    def create_module(self, spec: ModuleSpec) -> None:
        return None

    def exec_module(self, module: ModuleType) -> None:
        home, classes = _MOVED.get(module.__name__, ("", ""))
        for name in classes.split():
            setattr(
                module, name, getattr(import_module(home), name) if home else type(name, (), {})
            )
