"""An effect curve's geometry for a small inline SVG, so that a report can hold a thousand."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from matplotlib.ticker import MaxNLocator

from score.discovery.effects import Effect
from score.writing.escaping import distinct_labels

LEFT, RIGHT, TOP, BOTTOM = 54, 284, 8, 168


@dataclass(frozen=True)
class Curve:
    """SVG path data, and ticks as (position, label). Labels that need the room are ``slanted``."""

    line: str
    band: str
    dots: str
    x_ticks: list[tuple[float, str]]
    y_ticks: list[tuple[float, str]]
    slanted: bool = False


def curve(effect: Effect) -> Curve:
    """A line in its band; for a cause with levels, a short one at each level."""
    y, y_ticks = _axis([effect.y, effect.points[1]], BOTTOM - 4, TOP + 4)
    with np.errstate(over="ignore"):
        error = 2 * (BOTTOM - TOP - 8) * (effect.error / _span([effect.y, effect.points[1]])[1])
    heights = np.clip([y[0], y[0] - error, y[0] + error], TOP, BOTTOM)
    if effect.levels:
        step = (RIGHT - LEFT) / len(effect.levels)
        centres = LEFT + step * (effect.x + 0.5)
        jitter = np.random.default_rng(0).uniform(-0.25, 0.25, len(y[1])) * (effect.level is None)
        dots = LEFT + step * (effect.points[0] + 0.5 + jitter)
        slanted = 6.5 * max(map(len, effect.levels)) > step
        x_ticks = list(zip(centres.round(1).tolist(), _short(effect.levels, slanted), strict=True))
        pieces = [
            (centre + step * np.array([-0.35, 0.35]), heights[:, [k, k]])
            for k, centre in enumerate(centres)
        ]
    else:
        (grid, dots), x_ticks = _axis([effect.x, effect.points[0]], LEFT + 4, RIGHT - 4)
        pieces, slanted = [(grid, heights)], False
    return Curve(
        "".join(_polyline(x, h[0]) for x, h in pieces),
        "".join(
            _polyline(np.append(x, x[::-1]), np.append(h[1], h[2, ::-1])) + "Z" for x, h in pieces
        ),
        "".join(f"M{a:.0f} {b:.0f}h0" for a, b in zip(dots, y[1], strict=True)),
        x_ticks,
        y_ticks,
        slanted,
    )


def _short(levels: Sequence[str], slanted: bool) -> list[str]:
    def cut(label: str) -> str:
        return f"{label[:7]}…{label[-4:]}" if slanted and len(label) > 12 else label

    labels = distinct_labels(levels, cut)
    return [labels[level] for level in levels]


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
