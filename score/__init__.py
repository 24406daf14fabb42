"""Causal discovery for nonlinear additive noise models, and a benchmark of it.

Names load on first use, so that ``import score`` costs no NumPy, SciPy or Numba import.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

__version__ = "1.0.0"

_EXPORTS = {
    "CAM": "score.estimators.cam",
    "DataWarning": "score.errors",
    "Dataset": "score.contracts",
    "Discovery": "score.discovery",
    "Estimate": "score.contracts",
    "GraNDAG": "score.estimators.grandag",
    "InputError": "score.errors",
    "NoGAM": "score.estimators.nogam",
    "Prior": "score.prior",
    "SCORE": "score.estimators.score",
    "ScoreGP": "score.estimators.score_gp",
    "SortAndPrune": "score.estimators.sorting",
    "discover": "score.discovery",
    "evaluate": "score.evaluation",
    "simulate": "score.simulation",
}
__all__ = list(_EXPORTS)

if TYPE_CHECKING:
    from score.contracts import Dataset as Dataset
    from score.contracts import Estimate as Estimate
    from score.discovery import Discovery as Discovery
    from score.discovery import discover as discover
    from score.errors import DataWarning as DataWarning
    from score.errors import InputError as InputError
    from score.estimators.cam import CAM as CAM
    from score.estimators.grandag import GraNDAG as GraNDAG
    from score.estimators.nogam import NoGAM as NoGAM
    from score.estimators.score import SCORE as SCORE
    from score.estimators.score_gp import ScoreGP as ScoreGP
    from score.estimators.sorting import SortAndPrune as SortAndPrune
    from score.evaluation import evaluate as evaluate
    from score.prior import Prior as Prior
    from score.simulation import simulate as simulate


def __getattr__(name: str) -> Any:
    if name not in _EXPORTS:
        raise AttributeError(f"module 'score' has no attribute {name!r}")
    return getattr(import_module(_EXPORTS[name]), name)


def __dir__() -> list[str]:
    return sorted([*globals(), *_EXPORTS])
