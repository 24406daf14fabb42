"""Every table and figure of a study, in the report's order.

To add one, write a function that takes a ``Summary`` and yields tables or pictures, none where it
does not apply, and name it here.
"""

from collections.abc import Callable, Iterable
from dataclasses import replace

from score.reports.figures import (
    agreement,
    curves,
    points,
    precision_recall,
    ranks,
    saving,
    scatters,
)
from score.reports.figures.saving import Picture
from score.reports.formats import Table
from score.reports.summary import Summary
from score.reports.tables import contrasts, literature, means, paper, protocols, times

Exhibit = Table | Picture
CONTENTS: dict[str, list[Callable[[Summary], Iterable[Exhibit]]]] = {
    "Ranking": [ranks.pictures, contrasts.ranks],
    "Heat map": [means.overview],
    "Tables": [
        paper.layouts,
        times.table,
        paper.recorded,
        means.full,
        means.choices,
        means.sortability,
    ],
    "Published figures": [
        agreement.pictures,
        protocols.noise_rules,
        protocols.cam_protocols,
        literature.comparison,
        literature.recorded,
    ],
    "Plots": [curves.pictures, precision_recall.pictures, scatters.against_time, points.pictures],
    "Paired differences": [contrasts.differences],
}


def exhibits(summary: Summary, tell: Callable[[str], object] = str) -> dict[str, list[Exhibit]]:
    """By heading. A name that is taken, as by a metric called rank, gets an underscore.

    ``tell`` is given a line before each step.
    """
    found: dict[str, list[Exhibit]] = {}
    taken: set[str] = set()
    judged = times.judged(summary)
    with saving.styled():
        steps = [(heading, make) for heading, makers in CONTENTS.items() for make in makers]
        for done, (heading, make) in enumerate(steps):
            tell(f"tables and figures: step {done + 1} of {len(steps)} ({heading})")
            for exhibit in make(summary if make is times.table else judged):
                while taken & {name.lower() for name in exhibit.paths}:
                    exhibit = replace(exhibit, name=f"{exhibit.name}_")
                taken |= {name.lower() for name in exhibit.paths}
                if isinstance(exhibit, Table):
                    exhibit = exhibit.warned(summary.partial)
                found.setdefault(heading, []).append(exhibit)
    return found
