"""An effect curve's geometry for a small inline SVG, so that a report can hold a thousand."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
from matplotlib.ticker import MaxNLocator

if TYPE_CHECKING:
    from score.discovery.diagnostics import Effect

LEFT, RIGHT, TOP, BOTTOM = 54, 284, 8, 168


@dataclass(frozen=True)
class Curve:
    """SVG path data, and ticks as (position, label)."""

    line: str
    band: str
    dots: str
    x_ticks: list[tuple[float, str]]
    y_ticks: list[tuple[float, str]]


def curve(effect: Effect) -> Curve:
    x, x_ticks = _axis([effect.x, effect.points[0]], LEFT + 4, RIGHT - 4)
    y, y_ticks = _axis([effect.y, effect.points[1]], BOTTOM - 4, TOP + 4)
    with np.errstate(over="ignore"):
        error = 2 * (BOTTOM - TOP - 8) * (effect.error / _span([effect.y, effect.points[1]])[1])
    band = np.clip(np.append(y[0] - error, (y[0] + error)[::-1]), TOP, BOTTOM)
    return Curve(
        _polyline(x[0], y[0]),
        _polyline(np.append(x[0], x[0][::-1]), band) + "Z",
        "".join(f"M{a:.0f} {b:.0f}h0" for a, b in zip(x[1], y[1], strict=True)),
        x_ticks,
        y_ticks,
    )


def _span(series: list[np.ndarray]) -> tuple[float, float]:
    values = np.concatenate(series)
    return values.min(), np.ptp(values) or 1.0


def _axis(
    series: list[np.ndarray], start: float, end: float
) -> tuple[list[np.ndarray], list[tuple[float, str]]]:
    low, span = _span(series)
    locator = MaxNLocator(5, steps=[1, 2, 5, 10])
    ticks = np.array([t for t in locator.tick_values(low, low + span) if low <= t <= low + span])
    for digits in range(5, 17):  # as many as tell the ticks apart
        labels = [f"{tick + 0.0:.{digits}g}".replace("e+0", "e") for tick in ticks]
        if len(set(labels)) == len(labels):
            break
    *scaled, places = (start + (end - start) * ((v - low) / span) for v in (*series, ticks))
    return scaled, list(zip(places.round(1).tolist(), labels, strict=True))


def _polyline(x: np.ndarray, y: np.ndarray) -> str:
    return "M" + " ".join(f"{a:.1f} {b:.1f}" for a, b in zip(x, y, strict=True))
