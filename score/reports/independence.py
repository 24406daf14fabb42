"""Which scenarios and data sets count as independent in a test.

Two data sets with the same true graph are much alike in how hard they are, whatever their noise.
To count them as two would overstate the evidence.
"""

from collections.abc import Callable, Hashable, Iterable, Sequence
from typing import TypeVar

from score.reports.summary import Scenario
from score.results.records import StoredData, pairs

Item = TypeVar("Item")


def grouped(items: Iterable[Item], key: Callable[[Item], Hashable]) -> list[list[Item]]:
    found: dict[Hashable, list[Item]] = {}
    for item in items:
        found.setdefault(key(item), []).append(item)
    return list(found.values())


def graph_of(scenario: Scenario, data: StoredData) -> Hashable:
    """The same for data sets that have one true graph, in whatever order their columns come."""
    if scenario.generator == "anm" and scenario.is_shipped:
        return scenario.factors["graph"], scenario.factors["d"], data.seed
    if data.truth is None or not data.names or len(data.names) == 2:
        return data.key
    edges = frozenset((data.names[i], data.names[j]) for i, j in pairs(data.truth).tolist())
    return scenario.source, len(data.names), edges


def samples_of(data: StoredData) -> Hashable:
    """The same where a seed only shuffles the columns of one table."""
    return tuple(sorted(f"{x:.6g}" for x in data.sketch)) if data.sketch else data.key


def sources(scenarios: Sequence[Scenario]) -> list[list[int]]:
    """The scenarios that count once in a mean rank, by position.

    Within a family, or among recorded data, each source counts once however many scenarios it has.
    If there is only one source, each scenario counts.
    """
    found = grouped(range(len(scenarios)), lambda i: scenarios[i].source)
    is_mixed = len(found) > 1 and all(s.family or s.is_recorded for s in scenarios)
    return found if is_mixed else [[i] for i in range(len(scenarios))]


def units(scenarios: Sequence[Scenario]) -> list[list[int]]:
    """The scenarios that count once in a test: ``sources``, joined where they share a graph."""
    found: list[tuple[set[Hashable], list[int]]] = []
    for members in sources(scenarios):
        own = [scenarios[i] for i in members]
        graphs = {graph_of(s, data) for s in own for data in s.data_sets}
        graphs |= {s.source for s in own if s.is_recorded}
        for other in [each for each in found if each[0] & graphs]:
            found.remove(other)
            graphs, members = graphs | other[0], other[1] + members
        found.append((graphs, members))
    return [members for _, members in found]
