"""A discovery's tables as the report shows them, with a sort key for each cell."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import pandas as pd

from score.discovery.report.content import Content
from score.writing.tables import readable

# An arrow that is not in the graph is listed if at least this share of the refits have it.
FREQUENT_SHARE = 0.25


@dataclass(frozen=True)
class Cell:
    """The text that is shown, and for a number the value that it is sorted by."""

    text: str
    number: float | None = None


@dataclass(frozen=True)
class Row:
    """A pair of variables, and its cells by the name of their column."""

    cause: str
    effect: str
    cells: dict[str, Cell]


@dataclass(frozen=True)
class Table:
    """The headings by the name of their column, without the cause and the effect, and the rows."""

    headings: dict[str, str]
    rows: list[Row]


def edge_table(content: Content) -> Table:
    """The edges, strongest first. The column ``Verdict`` says settled, doubtful or undirected."""
    edges = content.edges
    if "strength" in edges:
        edges = edges.sort_values("strength", ascending=False, kind="stable")
    if "direction_doubtful" in edges:
        verdicts = [
            "undirected" if content.graph.has_edge(b, a) else "doubtful" if doubt else "settled"
            for a, b, doubt in zip(edges.cause, edges.effect, edges.direction_doubtful, strict=True)
        ]
        first = ["cause", "effect", "strength", "sign"]
        rest = edges.drop(columns=[*first, "direction_doubtful", "directed"], errors="ignore")
        edges = pd.concat([edges[first].assign(Verdict=verdicts), rest], axis=1)
    return _table(edges, content.graph)


def frequent_in_refits(content: Content) -> Table | None:
    """The arrows that the refits often have but the graph lacks, or None if there are none."""
    if content.stability is None:
        return None
    often = content.stability[content.stability["direction_stability"] >= FREQUENT_SHARE]
    absent = [not content.graph.has_edge(*e) for e in zip(often.cause, often.effect, strict=True)]
    return _table(often[absent], content.graph) if any(absent) else None


def disagreements(content: Content) -> Table | None:
    """The pairs that not all methods direct alike, or None if only one method was run."""
    if content.comparison is None:
        return None
    differs = (content.comparison.iloc[:, 3:] != "yes").any(axis=1)
    return _table(content.comparison[differs], content.graph)


def _table(frame: pd.DataFrame, names: Iterable[str]) -> Table:
    headings, texts = readable(frame, names)
    columns = list(frame.columns[2:])
    rows = [
        Row(cause, effect, dict(zip(columns, map(_cell, text[2:], values), strict=True)))
        for (cause, effect, *values), text in zip(frame.itertuples(index=False), texts, strict=True)
    ]
    return Table(dict(zip(columns, headings[2:], strict=True)), rows)


def _cell(text: str, value: Any) -> Cell:
    return Cell(text, None if isinstance(value, str) or pd.isna(value) else float(value))
