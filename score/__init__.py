"""Causal discovery for nonlinear additive noise models, and a benchmark of it.

Names load on first use, so that ``import score`` costs no NumPy, SciPy or Numba import.
"""

import sys
from importlib import import_module
from importlib.util import find_spec
from typing import TYPE_CHECKING, Any

from score import old_pickles
from score.core.version import __version__ as __version__

_EXPORTS = {
    "CAM": "score.estimators.cam",
    "DataWarning": "score.core.errors",
    "Dataset": "score.core.contracts",
    "Discovery": "score.discovery",
    "Estimate": "score.core.contracts",
    "GraNDAG": "score.estimators.grandag",
    "InputError": "score.core.errors",
    "NoGAM": "score.estimators.score.nogam",
    "Prior": "score.core.prior",
    "Results": "score.reports.loading",
    "SCORE": "score.estimators.score",
    "ScoreGP": "score.estimators.score_gp",
    "SortAndPrune": "score.estimators.sorting",
    "discover": "score.discovery",
    "evaluate": "score.evaluation",
    "load": "score.reports.loading",
    "run_study": "score.workflow.run_study",
    "simulate": "score.simulation",
}
__all__ = list(_EXPORTS)
sys.meta_path.append(old_pickles.Importer())

if TYPE_CHECKING:
    from score.core.contracts import Dataset as Dataset
    from score.core.contracts import Estimate as Estimate
    from score.core.errors import DataWarning as DataWarning
    from score.core.errors import InputError as InputError
    from score.core.prior import Prior as Prior
    from score.discovery import Discovery as Discovery
    from score.discovery import discover as discover
    from score.estimators.cam import CAM as CAM
    from score.estimators.grandag import GraNDAG as GraNDAG
    from score.estimators.score import SCORE as SCORE
    from score.estimators.score.nogam import NoGAM as NoGAM
    from score.estimators.score_gp import ScoreGP as ScoreGP
    from score.estimators.sorting import SortAndPrune as SortAndPrune
    from score.evaluation import evaluate as evaluate
    from score.reports.loading import Results as Results
    from score.reports.loading import load as load
    from score.simulation import simulate as simulate
    from score.workflow.run_study import run_study as run_study


def __getattr__(name: str) -> Any:
    if name in _EXPORTS:
        return getattr(import_module(_EXPORTS[name]), name)
    if name.isidentifier() and not name.startswith("_") and find_spec(f"score.{name}"):
        return import_module(f"score.{name}")
    raise AttributeError(f"module 'score' has no attribute {name!r}")


def __dir__() -> list[str]:
    return sorted([*globals(), *_EXPORTS])
