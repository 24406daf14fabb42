"""Graphviz's DOT, and dagitty's dialect of it, as far as they say which edges there are."""

import html
import re
from collections.abc import Iterator
from itertools import product
from typing import NamedTuple

from score.core.errors import InputError
from score.reading.edges import Edge, arrow_edges, check_edges

_TOKEN = re.compile(
    r"""(?P<skip>\s+|//[^\n]*|\#[^\n]*|/\*.*?(?:\*/|\Z))
    |"(?P<quoted>(?:[^"\\]++|\\.)*+)"
    |(?P<arrow><->|<-@|@->|@-@|@--|--@|<-|->|--)
    |(?P<word>-?[\w.\x80-\U0010ffff]+|<(?:[^<>]++|<[^<>]*+>)*+>)
    |(?P<sign>.)""",
    re.VERBOSE | re.DOTALL,
)
_ESCAPES = {"\\": "\\", '"': '"', "n": "\n", "\n": ""}
Attributes = dict[str, str]


class _Token(NamedTuple):
    line: int
    kind: str  # quoted, arrow, word, end, or the sign itself
    text: str


class Dot:
    """After parsing: ``nodes`` with their attributes, and ``edges``."""

    def __init__(self, text: str) -> None:
        self.nodes: dict[str, Attributes] = {}
        self.edges: list[Edge] = []
        self._tokens = _tokens(text)
        self._next = next(self._tokens)
        while self._take("word", "quoted"):  # such as: strict digraph name
            pass
        self._need("{")
        self._block({})
        self._take(";")
        self._need("end")

    def _block(self, defaults: Attributes) -> list[str]:
        """Statements up to the closing brace. Returns the nodes that they name."""
        members: list[str] = []
        while not self._take("}"):
            word = self._next.text.lower() if self._next.kind == "word" else ""
            if self._take(";", ","):
                continue
            name = None if word == "subgraph" else self._take("word", "quoted")
            if name and self._take("="):
                self._need("word", "quoted")
            elif word in ("graph", "node", "edge") and self._next.kind == "[":
                found = self._attributes()
                defaults = defaults | found if word == "edge" else defaults
            else:
                members += self._chain(self._operand(name, defaults), defaults)
        return list(dict.fromkeys(members))

    def _chain(self, first: list[str], defaults: Attributes) -> list[str]:
        """A node's statement, or one such as a -> {b c} -> d."""
        groups, arrows = [first], []
        while arrow := self._take("arrow"):
            arrows.append(arrow)
            groups.append(self._operand(None, defaults))
        attributes = self._attributes()
        for name in () if arrows else first:
            self.nodes[name] |= attributes
        style = defaults | attributes
        for left, arrow, right in zip(groups, arrows, groups[1:], strict=False):
            check_edges(len(self.edges) + len(left) * len(right))
            # An invisible edge is there for the layout alone.
            for a, b in () if "invis" in style.get("style", "") else product(left, right):
                self.edges += arrow_edges(arrow.line, a, _as_drawn(arrow.text, style), b)
        return [name for group in groups for name in group]

    def _operand(self, name: _Token | None, defaults: Attributes) -> list[str]:
        if name is None and self._next[1:] == ("word", "subgraph"):
            self._take("word")
            self._take("word", "quoted")
        if name is None and self._take("{"):
            return self._block(defaults)
        name = name or self._need("word", "quoted")
        while self._take(":"):  # a port
            self._need("word", "quoted")
        self.nodes.setdefault(name.text, {})
        return [name.text]

    def _attributes(self) -> Attributes:
        found = {}
        while self._take("["):
            while not self._take("]"):
                key = self._need("word", "quoted").text
                found[key] = self._need("word", "quoted").text if self._take("=") else ""
                self._take(",", ";")
        return found

    def _take(self, *kinds: str) -> _Token | None:
        if self._next.kind not in kinds:
            return None
        token, self._next = self._next, next(self._tokens, self._next)
        return token

    def _need(self, *kinds: str) -> _Token:
        if token := self._take(*kinds):
            return token
        line, kind, text = self._next
        found = "the file ends too early" if kind == "end" else f"{text[:40]!r} is out of place"
        raise InputError(f"line {line}: not valid DOT or dagitty: {found}")


def _as_drawn(arrow: str, style: Attributes) -> str:
    """The arrow that Graphviz shows. Heads at both ends count as none, as a 1 both ways does."""
    if arrow not in ("->", "--"):
        return arrow
    way = style.get("dir", "forward" if arrow == "->" else "none")
    tail = style.get("arrowtail", "normal") if way in ("back", "both") else "none"
    head = style.get("arrowhead", "normal") if way in ("forward", "both") else "none"
    if "odot" in (tail, head):  # a circle of a partial ancestral graph
        return "o-o" if tail == head else "o->" if tail == "odot" else "<-o"
    return "--" if (tail == "none") == (head == "none") else "->" if tail == "none" else "<-"


def _character(entity: str) -> str:
    """HTML drops or remaps the codes of control characters, which a name may hold."""
    code = re.fullmatch(r"&#([0-9]{1,5});", entity)
    return chr(int(code[1])) if code else html.unescape(entity)


def _tokens(text: str) -> Iterator[_Token]:
    line = 1
    for found in _TOKEN.finditer(text):
        kind = str(found.lastgroup)
        word = found[kind]
        if kind == "quoted":
            word = re.sub(r"(?s)\\.", lambda pair: _ESCAPES.get(pair[0][1], pair[0]), word)
            word = re.sub(r"&#?\w{1,8};", lambda entity: _character(entity[0]), word)
        if kind != "skip":
            yield _Token(line, word if kind == "sign" else kind, word)
        line += found[0].count("\n")
    yield _Token(line, "end", "")
