"""How finely a column's numbers were recorded."""

import numpy as np

_MOST_DIGITS = 12
_SAMPLE = 500


def resolution(values: np.ndarray) -> float:
    """The coarsest decimal step, such as 0.01 or 5, that divides all ``values``; 0 if none does."""
    x = values[:: 1 + len(values) // _SAMPLE]
    if not (top := abs(x).max(initial=0)) or not 1e-100 < top < 1e100:
        return 0.0
    for digits in range(_MOST_DIGITS):
        unit = 10.0 ** (np.floor(np.log10(top)) - digits)
        if is_multiple(x, unit).all():
            return unit * float(np.gcd.reduce(np.round(x / unit).astype(np.int64)))
    return 0.0


def is_multiple(x: np.ndarray, unit: float | np.ndarray) -> np.ndarray:
    return abs(x - unit * np.round(x / unit)) <= 1e-14 * abs(x)


def rounding_steps(x: np.ndarray) -> np.ndarray:
    """(n,) the step that each value was rounded to, by decimals or by significant digits."""
    step = np.full(len(x), resolution(np.unique(x)))
    magnitude = 10.0 ** np.floor(np.log10(abs(x).clip(1e-100)))
    for digits in range(1, _MOST_DIGITS):
        if is_multiple(x, magnitude / 10**digits).all():
            return np.maximum(step, magnitude / 10**digits)
    return step
