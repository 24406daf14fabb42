"""Where in a study a mistake lies."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import yaml

from score.core.errors import InputError
from score.reading.documents import compose_yaml


@dataclass(frozen=True)
class Place:
    """The way to a value, by keys and list positions. A study given as a dict has no file."""

    file: Path | None
    steps: tuple[Any, ...] = ()

    def __truediv__(self, step: Any) -> "Place":
        return Place(self.file, (*self.steps, step))

    def error(self, message: str) -> InputError:
        way = "".join(f"[{s}]" if isinstance(s, int) else f".{s}" for s in self.steps)
        parts = [str(self.file or "the study"), self._line(), way.removeprefix(".")]
        return InputError(f"{', '.join(filter(None, parts))}: {message}")

    @contextmanager
    def blamed(self) -> Iterator[None]:
        try:
            yield
        except InputError as error:
            raise self.error(str(error)) from None

    def _line(self) -> str:
        node, line = self.file and compose_yaml(self.file), ""
        for step in self.steps:
            children: dict[Any, tuple[yaml.Node, yaml.Node]] = {}
            if isinstance(node, yaml.MappingNode):
                children = {str(key.value): (key, value) for key, value in node.value}
            elif isinstance(node, yaml.SequenceNode):
                children = {i: (item, item) for i, item in enumerate(node.value)}
            if step not in children:
                break
            start, node = children[step]
            line = f"line {start.start_mark.line + 1}"
        return line
