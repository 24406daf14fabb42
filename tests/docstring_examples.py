"""Find and run the examples in the package's docstrings."""

import doctest
import importlib
from pathlib import Path

import score

PACKAGE = Path(score.__file__).parent
MODULES = [
    ".".join(path.relative_to(PACKAGE.parent).with_suffix("").parts).removesuffix(".__init__")
    for path in sorted(PACKAGE.rglob("*.py"))
    if ">>> " in path.read_text("utf-8")
]
# These are too slow for `make test`, so tests/end_to_end runs them.
RUN_A_STUDY = ["score.workflow.run_study"]


def run(name):
    """Run a module's examples, which may use its own names and ``score``."""
    module, report = importlib.import_module(name), []
    runner = doctest.DocTestRunner(
        verbose=False, optionflags=doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE
    )
    for docstring in doctest.DocTestFinder().find(module, extraglobs={"score": score}):
        runner.run(docstring, out=report.append)
    assert not runner.failures, "".join(report)
    written = Path(module.__file__).read_text("utf-8").count(">>> ")
    assert runner.tries == written, f"only {runner.tries} of the {written} examples ran"
