"""Find the lines in a series' spectrum."""

import numpy as np
from scipy import fft, signal

MIN_CYCLES = 5
MIN_SHARE = 0.02  # of the variance
HEIGHT = 35  # times the median of the frequencies around
_PADDING = 4
_AROUND = 20


def season(x: np.ndarray) -> float | None:
    """The frequency, in cycles a row, of the strongest line in x (n,), if it has one.

    A trend or a random walk has much power too, but spread over neighbouring frequencies.
    """
    n, x = len(x), signal.detrend(x)
    size = fft.next_fast_len(_PADDING * n, real=True)
    power = abs(fft.rfft(x, size)) ** 2 + 1e-300
    power = np.append(power, power[-2::-1])  # the spectrum mirrors at two rows a cycle
    places = np.arange(_PADDING * MIN_CYCLES, size // 2 + 1)
    places = places[2 * power[places] > MIN_SHARE * n * (x @ x)]
    places = places[(power[places] >= power[places - 1]) & (power[places] >= power[places + 1])]
    for k in places[np.argsort(-power[places])]:
        around = power[max(0, k - _PADDING * _AROUND) : k + _PADDING * _AROUND]
        flanks = max(power[k + _PADDING * step] for step in (-3, -2, 2, 3))
        if power[k] > max(HEIGHT * np.median(around), 6 * flanks):
            left, top, right = np.log(power[k - 1 : k + 2])
            return float(k + (left - right) / (2 * (left - 2 * top + right) or 1)) / size
    return None
