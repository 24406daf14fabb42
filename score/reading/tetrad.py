"""Tetrad's text files: graphs, which causal-learn prints too, and knowledge."""

import re
from collections.abc import Sequence
from fnmatch import fnmatchcase
from itertools import product

from score.core.errors import InputError, unknown
from score.core.prior import Prior
from score.reading.edges import Edge, ParsedGraph, arrow_edges, check_edges

_SECTIONS = ("addtemporal", "forbiddirect", "requiredirect", "forbiddengroup", "requiredgroup")
_NUMBERED = re.compile(r"\d+\.\s+")
_MARK = re.compile(r"\s([<o-]-[>o-])\s")
_PROPERTIES = re.compile(r"\s(?:\[|(?:dd|pd|nl|pl)\b)")  # These may follow an edge.


def tetrad_graph(text: str) -> ParsedGraph:
    variables: list[str] = []
    edges: list[Edge] = []
    section = ""
    for number, line in enumerate(map(str.strip, text.split("\n")), 1):
        if line.endswith(":") or line.startswith(("Graph Attributes", "Graph Node Attributes")):
            section = line.lower()
        elif line and section == "graph nodes:":
            names = line.split(";" if ";" in line else ",")
            variables += [_unbracketed(name.strip()) for name in names if name.strip()]
        elif line and section == "graph edges:":
            parts = _MARK.split(
                line[found.end() :] if (found := _NUMBERED.match(line)) else line, 1
            )
            if len(parts) != 3:
                raise InputError(f"line {number} ({line[:40]!r}) is no edge such as '1. a --> b'")
            right = _PROPERTIES.split(parts[2].strip())[0]
            edges += arrow_edges(number, parts[0].strip(), parts[1], right.strip())
    known = set(variables)
    for number, cause, effect, _ in edges:
        for name in (name for name in (cause, effect) if name not in known):
            raise InputError(f"line {number}: {unknown('node', name, variables)}")
    return ParsedGraph(edges, variables, "matrix")


def _unbracketed(name: str) -> str:
    """Tetrad lists a latent variable as (L)."""
    return name[1:-1] if name[0] + name[-1] == "()" else name


def is_knowledge(text: str) -> bool:
    first = next((line for _, line in _statements(text)), [""])
    return first[0].lower() in ("/knowledge", *_SECTIONS)


def knowledge(text: str, names: Sequence[str]) -> Prior:
    """Tier ``2*`` has no edge within it, and tier ``2-`` causes only the next tier."""
    pairs: dict[str, list[tuple[str, str]]] = {"forbid": [], "requir": []}
    tiers: dict[int, list[str]] = {}
    flags: set[tuple[int, str]] = set()
    section, causes = "", None

    def meant(words: list[str]) -> list[str]:
        wild = {w: [n for n in names if fnmatchcase(n, w)] for w in words if "*" in w}
        return list(dict.fromkeys(name for word in words for name in wild.get(word) or [word]))

    def add(kind: str, left: list[str], right: list[str]) -> None:
        check_edges(len(pairs[kind]) + len(left) * len(right))
        pairs[kind] += [(a, b) for a, b in product(left, right) if a != b or left == right == [a]]

    for number, words in _statements(text):
        if len(words) == 1 and words[0].lower() in ("/knowledge", *_SECTIONS) and not causes:
            section = words[0].lower()
        elif section == "addtemporal" and (tier := re.fullmatch(r"(\d{1,9})([*-]*)", words[0])):
            tiers.setdefault(int(tier[1]), []).extend(meant(words[1:]))
            flags |= {(int(tier[1]), flag) for flag in tier[2]}
        elif section.endswith("direct") and len(words) == 2:
            add(section[:6], meant(words[:1]), meant(words[1:]))
        elif section.endswith("group"):  # a line of causes, then a line of effects
            add(section[:6], causes or [], meant(words))
            causes = None if causes else meant(words)
        else:
            raise InputError(
                f"line {number} ({' '.join(words)[:40]!r}) is neither a tier under addtemporal, "
                "such as '1 a b', nor two names under forbiddirect or requiredirect"
            )
    if causes:
        raise InputError(f"the last group under {section} has causes but no line of effects")
    for level, flag in sorted(flags):
        later = [name for k in tiers if k > level + 1 for name in tiers[k]]
        if flag == "-" or len(tiers[level]) > 1:
            add("forbid", tiers[level], later if flag == "-" else tiers[level])
    return Prior(pairs["requir"], pairs["forbid"], [tiers[k] for k in sorted(tiers) if tiers[k]])


def _statements(text: str) -> list[tuple[int, list[str]]]:
    """The words of each line that is neither blank nor a comment."""
    lines = enumerate(map(str.strip, text.split("\n")), 1)
    word = re.compile(r'"([^"]*)"|([^\s,]+)')
    found = [(k, word.findall(line)) for k, line in lines if not line.startswith(("//", "#"))]
    return [(k, [quoted or plain for quoted, plain in words]) for k, words in found if words]
