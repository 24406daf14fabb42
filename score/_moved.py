"""Module names of earlier releases. Programs, copied plug-ins and pickles still use them."""

import sys
from importlib import import_module
from importlib.machinery import ModuleSpec
from types import ModuleType

#: A package's modules moved with it.
MOVED = {
    "score.additive": "score.numerics.additive",
    "score.bench.aggregate": "score.bench.jobs.aggregate",
    "score.bench.command": "score.plugins.command",
    "score.bench.fingerprint": "score.bench.jobs.fingerprint",
    "score.bench.job": "score.bench.jobs.job",
    "score.bench.launch": "score.bench.jobs.launch",
    "score.bench.plan": "score.bench.jobs.plan",
    "score.bench.provenance": "score.bench.jobs.provenance",
    "score.bench.store": "score.bench.jobs.store",
    "score.bench.summary": "score.bench.jobs.summary",
    "score.bench.supervisor": "score.bench.jobs.supervisor",
    "score.bench.tasks": "score.bench.jobs.tasks",
    "score.bench.trial": "score.plugins.trial",
    "score.bench.workflow": "score.bench.jobs.workflow",
    "score.cam": "score.estimators.cam",
    "score.catalogue": "score.plugins.catalogue",
    "score.checks": "score.core.checks",
    "score.contracts": "score.core.contracts",
    "score.das": "score.estimators.score.das",
    "score.datasets": "score.recorded.datasets",
    "score.diagnostics": "score.discovery.diagnostics",
    "score.distances": "score.evaluation.distances",
    "score.equivalence": "score.core.equivalence",
    "score.errors": "score.core.errors",
    "score.escaping": "score.writing.escaping",
    "score.estimators.nogam": "score.estimators.score.nogam",
    "score.gp": "score.estimators.score_gp",
    "score.grandag": "score.estimators.grandag",
    "score.graphs": "score.core.graphs",
    "score.kernel": "score.numerics.kernel",
    "score.lapack": "score.numerics.lapack",
    "score.memory": "score.core.memory",
    "score.nogam": "score.estimators.score.nogam",
    "score.options": "score.core.options",
    "score.ordering": "score.estimators.ordering",
    "score.parallel": "score.core.parallel",
    "score.peers": "score.plugins.peers",
    "score.prior": "score.core.prior",
    "score.progress": "score.core.progress",
    "score.pruning": "score.estimators.pruning",
    "score.sortability": "score.evaluation.sortability",
    "score.stein": "score.numerics.stein",
    "score.writing.curves": "score.discovery.report.curves",
    "score.writing.folder": "score.discovery.report.folder",
    "score.writing.layers": "score.discovery.report.layers",
    "score.writing.picture": "score.discovery.report.picture",
    "score.writing.report": "score.discovery.report.page",
}


def current(name: str) -> str:
    """Today's spelling of a dotted name that may start with a moved module."""
    for old, new in MOVED.items():
        if f"{name}.".startswith(f"{old}."):
            return new + name.removeprefix(old)
    return name


class Importer:
    """Makes an old name the very module that it became, so that classes stay identical."""

    def find_spec(self, name: str, path: object = None, target: object = None) -> ModuleSpec | None:
        return None if current(name) == name else ModuleSpec(name, self)  # type: ignore[arg-type]

    def create_module(self, spec: ModuleSpec) -> None:
        return None

    def exec_module(self, module: ModuleType) -> None:
        sys.modules[module.__name__] = import_module(current(module.__name__))
