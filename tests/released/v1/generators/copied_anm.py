"""Additive noise models on random graphs. The defaults follow Rolland et al. 2022."""

from typing import Any

import score
from score.simulation import check_simulation

OPTIONS = score.simulate


def check(**options: Any) -> None:
    check_simulation(**options)


def generate(*, seed: int, **options: Any) -> score.Dataset:
    return score.simulate(seed=seed, **options)
