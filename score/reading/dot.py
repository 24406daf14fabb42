"""The nodes and edges of Graphviz's DOT, and of dagitty's dialect of it.

Lark parses the text by the grammar in dot.lark. This module gives the statements their meaning.
"""

import html
import re
from collections import ChainMap
from dataclasses import dataclass, field
from functools import cache
from itertools import product
from typing import Any, NamedTuple

from lark import Lark, Token, Tree, UnexpectedInput

from score.core.errors import InputError
from score.reading.edges import Edge, arrow_edges, check_edges

Attributes = dict[str, str]
_ESCAPES = {"\\": "\\", '"': '"', "n": "\n", "\n": ""}


def dot_graph(text: str) -> tuple[dict[str, Attributes], list[Edge]]:
    """The nodes with their attributes, and the edges as Graphviz shows them."""
    try:
        strict, _, _, block = _parser().parse(text).children
    except UnexpectedInput as error:
        token = getattr(error, "token", None)
        if token is not None and token.type == "$END":
            problem = "the file ends too early"
        else:
            rest = text[error.pos_in_stream :].partition("\n")[0]
            problem = f"{rest[:40]!r} is out of place"
        raise InputError(f"line {error.line}: not valid DOT or dagitty: {problem}") from None
    graph = _Graph(strict is not None)
    graph.add_block(block, _Scope())
    edges = [
        edge
        for arrow, tail, head, style in graph.arrows
        if "invis" not in style.get("style", "")  # An invisible edge only shapes the layout.
        for edge in arrow_edges(arrow.line or 0, tail, _shown_mark(arrow, style), head)
    ]
    return graph.nodes, edges


@cache
def _parser() -> Lark:
    return Lark.open("dot.lark", rel_to=__file__, parser="lalr")


class _Arrow(NamedTuple):
    mark: Token
    tail: str
    head: str
    style: Attributes


@dataclass
class _Scope:
    """The graph or a subgraph. A named subgraph keeps all of this when it is opened again."""

    edge_defaults: ChainMap[str, str] = field(default_factory=ChainMap)
    members: dict[str, None] = field(default_factory=dict)
    subgraphs: dict[str, "_Scope"] = field(default_factory=dict)


class _Graph:
    def __init__(self, strict: bool) -> None:
        self.strict = strict
        self.nodes: dict[str, Attributes] = {}
        self.arrows: list[_Arrow] = []
        self._positions: dict[tuple[str, ...], int] = {}

    def add_block(self, block: Any, scope: _Scope) -> None:
        for statement in block.children:
            if statement.data == "chain":
                self._add_chain(statement, scope)

    def _add_chain(self, chain: Any, scope: _Scope) -> None:
        """A statement such as ``a [label=b]``, ``edge [dir=back]`` or ``a -> {b c} -> d``."""
        *parts, listed = chain.children
        attributes = {_text(pair.children[0]): _text(pair.children[1]) for pair in listed.children}
        if len(parts) == 1 and (keyword := _keyword(parts[0])):
            scope.edge_defaults.update(attributes if keyword == "edge" else {})
            return
        groups = [self._add_operand(operand, scope) for operand in parts[::2]]
        if len(parts) == 1 and parts[0].data == "nodes":
            for name in groups[0]:
                self.nodes[name] |= attributes
        style = {**scope.edge_defaults, **attributes}
        for tails, mark, heads in zip(groups, parts[1::2], groups[1:], strict=False):
            check_edges(len(self.arrows) + len(tails) * len(heads))
            for tail, head in product(tails, heads):
                self._add_arrow(_Arrow(mark, tail, head, style), attributes)

    def _add_operand(self, operand: Any, scope: _Scope) -> dict[str, None]:
        """Returns the names of the operand's nodes."""
        if operand.data == "nodes":
            names = dict.fromkeys(_text(node.children[0]) for node in operand.children)
            for name in names:
                self.nodes.setdefault(name, {})
        else:
            title, block = operand.children
            inner = _Scope(scope.edge_defaults.new_child())
            if title is not None:
                inner = scope.subgraphs.setdefault(_text(title), inner)
            self.add_block(block, inner)
            names = inner.members
        scope.members |= names
        return names

    def _add_arrow(self, arrow: _Arrow, attributes: Attributes) -> None:
        """In a strict graph, or under the same ``key``, a repeated edge restyles the first."""
        if self.strict or "key" in attributes:
            ends = sorted(arrow[1:3]) if arrow.mark == "--" else arrow[1:3]
            identity = (arrow.mark, *ends, "" if self.strict else attributes["key"])
            position = self._positions.setdefault(identity, len(self.arrows))
            if position < len(self.arrows):
                first = self.arrows[position]
                self.arrows[position] = first._replace(style=first.style | attributes)
                return
        self.arrows.append(arrow)


def _keyword(operand: Any) -> str:
    """The keyword of a statement of defaults, or "" if the operand is none."""
    if operand.data != "nodes" or len(operand.children) > 1:
        return ""
    name = operand.children[0].children[0]
    word = name.lower() if isinstance(name, Token) else ""
    return word if word in ("graph", "node", "edge") else ""


def _text(name: Tree[Any] | Token | None) -> str:
    """A name or a value as Graphviz shows it, with no quotation marks, escapes or entities."""
    if name is None:
        return ""
    if isinstance(name, Tree):
        text = "".join(str(part)[1:-1] for part in name.children)
        text = re.sub(r"(?s)\\.", lambda pair: _ESCAPES.get(pair[0][1], pair[0]), text)
    elif name.type == "HTML":
        text = name[1:-1]
    else:
        return str(name)
    return re.sub(r"&#?\w{1,8};", lambda entity: _character(entity[0]), text)


def _character(entity: str) -> str:
    """HTML drops or remaps the codes of control characters, which a name may hold."""
    code = re.fullmatch(r"&#([0-9]{1,5});", entity)
    return chr(int(code[1])) if code else html.unescape(entity)


def _shown_mark(mark: str, style: Attributes) -> str:
    """The arrow that Graphviz shows. Heads at both ends count as none, as a 1 both ways does."""
    if mark not in ("->", "--"):
        return mark
    way = style.get("dir")
    if way not in ("forward", "back", "both", "none"):
        way = "forward" if mark == "->" else "none"
    tail = style.get("arrowtail", "normal") if way in ("back", "both") else "none"
    head = style.get("arrowhead", "normal") if way in ("forward", "both") else "none"
    if "odot" in (tail, head):  # A partial ancestral graph marks an unknown end with a circle.
        return "o-o" if tail == head else "o->" if tail == "odot" else "<-o"
    return "--" if (tail == "none") == (head == "none") else "->" if tail == "none" else "<-"
