"""Every table and figure of a study, in the report's order.

To add one, write a function that takes a ``Summary`` and yields tables or pictures, none where it
does not apply. Put it in the package ``tables`` or ``figures`` accordingly, and name it here.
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
    tradeoff,
)
from score.reports.figures.saving import Picture
from score.reports.formats import Table
from score.reports.summary import Summary
from score.reports.tables import (
    data,
    differences,
    literature,
    means,
    paper,
    protocols,
    standings,
    times,
    tuning,
)

Exhibit = Table | Picture
CONTENTS: dict[str, list[Callable[[Summary], Iterable[Exhibit]]]] = {
    "The paper's tables": [paper.layouts, times.table, paper.recorded],
    "Rankings": [standings.leaders, ranks.families, standings.ranks, ranks.pictures],
    "Differences between methods": [standings.against_each, differences.table],
    "Means in each scenario": [means.overview, means.full],
    "Accuracy against time": [tradeoff.pictures],
    "Plots": [curves.pictures, precision_recall.pictures, points.pictures],
    "Published figures": [
        agreement.pictures,
        protocols.noise_rules,
        protocols.cam_protocols,
        literature.comparison,
        literature.recorded,
    ],
    "Tuning": [tuning.changes, tuning.choices],
    "The data": [data.scenarios, data.sortability],
}
#: A function's place in ``CONTENTS``, its heading, and what it made.
Step = tuple[int, str, list[Exhibit]]


def exhibits(summary: Summary, tell: Callable[[str], object] = str) -> dict[str, list[Exhibit]]:
    """All of them, by heading. ``tell`` is given a line before each step."""
    return sections(steps(summary, tell))


def steps(summary: Summary, tell: Callable[[str], object], kind: str | None = None) -> list[Step]:
    """Call the functions of the package ``kind``, "tables" or "figures", or else all.

    A name that is taken, as by a metric called rank, gets an underscore.
    """
    listed = enumerate((heading, make) for heading, makers in CONTENTS.items() for make in makers)
    chosen = [(i, *step) for i, step in listed if kind in (None, step[1].__module__.split(".")[2])]
    found: list[Step] = []
    taken: set[str] = set()
    judged = times.judged(summary)
    with saving.styled():
        for done, (position, heading, make) in enumerate(chosen):
            tell(f"{kind or 'tables and figures'}: step {done + 1} of {len(chosen)} ({heading})")
            found.append((position, heading, made := []))
            for exhibit in make(summary if make is times.table else judged):
                while taken & {name.lower() for name in exhibit.paths}:
                    exhibit = replace(exhibit, name=f"{exhibit.name}_")
                taken |= {name.lower() for name in exhibit.paths}
                made.append(
                    exhibit.warned(summary.partial) if isinstance(exhibit, Table) else exhibit
                )
    return found


def sections(done: Iterable[Step]) -> dict[str, list[Exhibit]]:
    found: dict[str, list[Exhibit]] = {}
    for _, heading, made in sorted(done, key=lambda step: step[0]):
        if made:
            found.setdefault(heading, []).extend(made)
    return found


def files(found: dict[str, list[Exhibit]]) -> dict[str, str | bytes]:
    """The content of each exhibit's files, by their paths in a results folder."""
    return {
        path: content
        for exhibits in found.values()
        for exhibit in exhibits
        for path, content in zip(exhibit.paths, exhibit.contents(), strict=True)
    }
