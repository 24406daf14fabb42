"""Where a variable's name may be broken across lines: between its words, and never inside one."""

import re

_LINE_LENGTH = 22
_MAX_LINES = 5
_MAX_WORD_LENGTH = 40
# A word ends at a space, at a separator that no digit follows, and where camelCase starts a new
# one. Chinese and Japanese have no spaces, and may be broken after any character.
_BREAK = re.compile(
    r"(?<=[ _])(?![ _])|(?<=\w[-./])(?=[^\W\d])|(?<=[a-z]{2})(?=[A-Z][a-z])"
    r"|(?<=[\u3041-\u30ff\u3400-\u9fff])(?=\w)"
)


def words(label: str) -> list[str]:
    """The label in pieces that join to give it back. A short label stays in one piece."""
    return _BREAK.split(label) if len(label) > _LINE_LENGTH else [label]


def wrapped(label: str) -> str:
    """The label on a few short lines. An ellipsis stands for what does not fit."""
    lines = [""]
    for word in map(_shortened, words(label)):
        if lines[-1] and len(lines[-1] + word.rstrip()) > _LINE_LENGTH:
            lines.append("")
        lines[-1] += word
    return "\n".join(map(str.rstrip, lines[:_MAX_LINES])) + "…" * (len(lines) > _MAX_LINES)


def _shortened(word: str) -> str:
    half = _MAX_WORD_LENGTH // 2
    return word if len(word) <= _MAX_WORD_LENGTH else f"{word[: half - 1]}…{word[-half:]}"
