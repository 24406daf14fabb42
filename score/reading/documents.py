"""YAML, for study and prior files."""

import math
import re
from typing import IO, Any, cast

import yaml

from score.core.errors import InputError
from score.reading.sources import Source, opened, text_lines

_TAG = "tag:yaml.org,2002:"
_MAX_BYTES = 5_000_000
_MAX_VALUES = 500_000
_ALIAS_GROWTH = 100  # times the length of the text
# YAML 1.1 reads 1e-3 as text, 010 as 8 and 1:30 as 90. These are the numbers that people mean.
_NUMBERS = {
    "int": r"[-+]?[0-9]+(_[0-9]+)*$",
    "float": r"[-+]?([0-9]+\.?[0-9]*|\.[0-9]+)([eE][-+]?[0-9]+)?$|[-+]?\.(inf|Inf|INF)$",
}


class _TextLoader(yaml.SafeLoader):
    """Refuses a repeated key and runaway aliases, and leaves every scalar as text."""

    yaml_implicit_resolvers: dict[Any, Any] = {}

    def __init__(self, text: str) -> None:
        super().__init__(text)
        self.room: float = min(_ALIAS_GROWTH * (len(text) + 10), 4 * _MAX_BYTES)
        self.sizes: dict[yaml.Node, float] = {}

    def compose_node(self, parent: Any, index: Any) -> yaml.Node:
        """Counts the characters that the document would have with its aliases written out."""
        event, before = self.peek_event(), self.room
        node = super().compose_node(parent, index)
        if isinstance(event, yaml.AliasEvent):
            self.room -= self.sizes.get(node, math.inf)  # A node with no size contains itself.
        else:
            self.room -= 1 + len(getattr(event, "value", ""))
            self.sizes[node] = before - self.room
        if len(self.sizes) > _MAX_VALUES:
            raise InputError(f"the text is past the limit of {_MAX_VALUES:,} values")
        if self.room < 0:
            raise InputError(
                f"line {event.start_mark.line + 1}: aliases expand the text past the limit of "
                f"{_ALIAS_GROWTH} times its length"
            )
        return node

    def compose_mapping_node(self, anchor: Any) -> yaml.MappingNode:
        node = super().compose_mapping_node(anchor)
        seen: dict[str, int] = {}
        for key, _ in node.value:
            if isinstance(key, yaml.ScalarNode):
                line = key.start_mark.line + 1
                if key.value in seen:
                    raise InputError(
                        f"line {line}: duplicate key {key.value!r}, "
                        f"first given on line {seen[key.value]}"
                    )
                seen[key.value] = line
        return node


class _Loader(_TextLoader):
    yaml_implicit_resolvers = {
        first: [(tag, rule) for tag, rule in rules if tag.endswith(("bool", "null", "merge"))]
        for first, rules in yaml.SafeLoader.yaml_implicit_resolvers.items()
    }


for _kind, _rule in _NUMBERS.items():
    _Loader.add_implicit_resolver(_TAG + _kind, re.compile(_rule), list("+-.0123456789"))
_Loader.add_constructor(_TAG + "int", lambda _, node: int(node.value))


def read_yaml(path: Source, *, as_text: bool = False) -> Any:
    """The one document in a YAML or JSON file."""
    with opened(path) as file:
        return document_in(document_text(file), as_text=as_text)


def compose_yaml(path: Source) -> yaml.Node:
    """The nodes of a file that ``read_yaml`` has read. They know their lines."""
    with opened(path) as file:
        return cast(yaml.Node, yaml.compose(document_text(file), _Loader))


def document_in(text: str, *, as_text: bool = False) -> Any:
    """``parse_yaml`` for a file's text, which must not be empty."""
    document = parse_yaml(text, as_text=as_text)
    if document is None or document == "":
        raise InputError("the file is empty, or holds only comments")
    return document


def parse_yaml(text: str, *, as_text: bool = False) -> Any:
    """The value of YAML text. ``as_text`` keeps ``no`` and ``1.10`` as typed."""
    try:
        return yaml.load(text, _TextLoader if as_text else _Loader)
    except yaml.MarkedYAMLError as error:
        mark, opening = error.problem_mark, error.context_mark
        line = mark.line if mark else 0
        problem = error.problem
        if "'\\t'" in str(problem):
            problem = "a tab, where YAML allows only spaces"
        elif error.context and opening:
            problem = f"{problem} ({error.context} from line {opening.line + 1})"
        raise InputError(f"line {line + 1}: not valid YAML: {problem}") from None
    except InputError:
        raise
    except (yaml.YAMLError, ValueError, KeyError, RecursionError) as error:
        raise InputError(f"not valid YAML: {str(error).splitlines()[0]}") from None


def document_text(file: IO[bytes]) -> str:
    lines, _ = text_lines(file, _MAX_BYTES)
    # Text pasted from a web page has no-break spaces, which YAML does not take as spaces.
    text = "".join(line.replace("\xa0", " ").rstrip() + "\n" for line in lines)
    # JSON, as editors leave it, may have tabs and comment lines.
    plain = re.sub(r"(?m)^ *//.*", "", text.replace("\t", " "))
    return plain if plain.lstrip().startswith("{") else text
