"""Pseudo-random 64-bit keys, whose sums identify a set whatever its order."""

import numpy as np


def scrambled(keys: np.ndarray) -> np.ndarray:
    """Whole numbers as uint64, with each bit of the input spread over all bits of the output."""
    keys = keys.astype(np.uint64) + np.uint64(0x9E3779B97F4A7C15)
    for _ in range(2):
        keys = (keys ^ keys >> np.uint64(32)) * np.uint64(0xD6E8FEB86659FD93)
    return keys ^ keys >> np.uint64(32)
