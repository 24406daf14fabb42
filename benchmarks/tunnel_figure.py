"""Draw the README's figure from results/real: the light tunnel's graph beside ScoreFlex's.

python benchmarks/tunnel_figure.py
"""

from pathlib import Path

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from score.reports.galleries import kinds
from score.results import folder

ROOT = Path(__file__).resolve().parents[1]
BLOCK = 2  # docs/findings.md says how the other blocks differ.
COLOURS = {"correct": "#0b5c94", "missing": "#c9ced4", "reversed": "#8e2a8e", "extra": "#d55e00"}
SETTINGS = [
    "l_11",
    "l_12",
    "l_21",
    "l_22",
    "red",
    "green",
    "blue",
    "l_31",
    "l_32",
    "pol_1",
    "pol_2",
]
SENSORS = ["ir_1", "vis_1", "ir_2", "vis_2", "current", "ir_3", "vis_3", "angle_1", "angle_2"]


def draw(ax: Axes, title: str, names: list[str], edges: dict[str, np.ndarray]) -> None:
    boxes = {}
    for x, column in enumerate((SETTINGS, SENSORS)):
        for name, y in zip(column, np.linspace(1, 0, len(column)), strict=True):
            ax.text(x + 0.04 * x - 0.02, y, name, ha=("right", "left")[x], va="center", size=9)
            boxes[name] = x, y
    for kind, A in sorted(edges.items(), reverse=True):
        for i, j in np.argwhere(A):
            tail, head = boxes[names[i]], boxes[names[j]]
            beside = 0.2 * (2 * tail[0] - 1) * (tail[0] == head[0])  # within a column: outside it
            bend = 0.8 * np.sign(beside * (head[1] - tail[1]))
            arrow = {"arrowstyle": "->", "color": COLOURS[kind], "lw": 1.0}
            arrow["connectionstyle"] = f"arc3,rad={bend}"
            ax.annotate(
                "", (head[0] + beside, head[1]), (tail[0] + beside, tail[1]), arrowprops=arrow
            )
        if len(edges) > 1 and A.any():
            ax.plot([], [], color=COLOURS[kind], label=f"{A.sum()} {kind}")
    ax.set(xlim=(-0.22, 1.32), ylim=(-0.04, 1.04), title=title)
    ax.set_axis_off()


if __name__ == "__main__":
    data = next(
        data
        for data in folder.read(ROOT / "results" / "real").data_sets
        if (data.generator, data.seed) == ("light_tunnel", BLOCK)
    )
    names, truth = list(data.names), np.asarray(data.adjacency, bool)
    found = data.fits["score_flex"].estimate(len(names)).adjacency.astype(bool)
    figure = Figure(figsize=(9, 4), layout="constrained")
    left, right = figure.subplots(1, 2)
    draw(left, f"The device: {truth.sum()} edges", names, {"correct": truth})
    edges = {kind: A for kind, A in kinds(truth, found).items() if kind in COLOURS}
    draw(right, "ScoreFlex, from 1,000 rows", names, edges)
    right.legend(loc="upper center", bbox_to_anchor=(0.5, 0), ncols=4, frameon=False)
    figure.savefig(ROOT / "docs" / "light_tunnel.png", dpi=110)
