"""Keep what a wrapped package does to PyTorch's global state inside the call."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np

from score.plugins.peers import global_seed, importing


@contextmanager
def torch_seed(seed: int, extra: str, dtype: str) -> Iterator[None]:
    """Seed every global generator and set PyTorch's default type, then put all of it back.

    Import the package inside the block: gCastle changes that type, and how NumPy prints, on import.

    Parameters
    ----------
    seed : int
    extra : str
        The extra to name if PyTorch is missing.
    dtype : {"float32", "float64"}
        The default type that the package expects.
    """
    with importing(extra):
        import torch

    before = torch.get_default_dtype()
    torch.set_default_dtype(getattr(torch, dtype))
    try:
        with global_seed(seed), torch.random.fork_rng(devices=[]), np.printoptions():
            torch.manual_seed(seed)
            yield
    finally:
        torch.set_default_dtype(before)
