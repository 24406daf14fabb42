"""Prior knowledge from a YAML or JSON file, or from a knowledge file of Tetrad."""

import re
from collections.abc import Sequence
from typing import Any

from score.core.errors import InputError, unknown
from score.core.prior import Prior
from score.reading.documents import document_in, document_text
from score.reading.sources import Source, opened
from score.reading.tetrad_knowledge import is_knowledge, knowledge

_KEYS = ("required", "forbidden", "tiers", "roots", "leaves")
_NOTHING = ("", "~", "null")


def read_prior(path: Source, names: Sequence[str] = ()) -> Prior:
    """Every variable in the file is a name. Tetrad's wildcards are matched against ``names``."""
    with opened(path) as file:
        text = document_text(file)
        if is_knowledge(text):
            return knowledge(text, names)
        return prior_from(document_in(text, as_text=True))


def prior_from(document: Any) -> Prior:
    """A Prior from a mapping laid out as the file is."""
    if not isinstance(document, dict):
        raise InputError(
            "prior knowledge is YAML with the keys required, forbidden, tiers, roots and leaves, "
            "such as 'required: [[rain, mud]]'"
        )
    parts: dict[str, list[Any]] = {}
    for key, entries in document.items():
        name = str(key).lower()
        if name not in _KEYS:
            raise InputError(unknown("key", key, _KEYS))
        if name in parts:
            raise InputError(f"duplicate key {key!r}")
        if entries is None or (isinstance(entries, str) and entries in _NOTHING):
            continue
        if name in ("roots", "leaves"):
            parts[name] = _variables(entries, key)
        elif isinstance(entries, list | tuple):
            parts[name] = [(_tier if name == "tiers" else _edge)(entry, key) for entry in entries]
        else:
            raise InputError(f"{key} must be a list, with '- ' before each entry")
    return Prior(**parts)


def split_edge(text: str) -> list[str]:
    """The two sides of ``a -> b``; another number of parts if the text is not of that form."""
    return [part.strip() for part in re.split("-{1,2}>|→", text)]


def _edge(entry: Any, key: str) -> tuple[Any, Any]:
    pair = split_edge(entry) if isinstance(entry, str) else entry
    if isinstance(pair, dict) and set(pair) == {"cause", "effect"}:
        pair = [pair["cause"], pair["effect"]]
    if not _is_names(pair) or len(pair) != 2:
        raise InputError(
            f"{key}: {entry!r:.80} is not an edge; write [cause, effect] or cause -> effect"
        )
    return pair[0], pair[1]


def _tier(entry: Any, key: str) -> list[Any]:
    if not _is_names(entry):
        raise InputError(
            f"{key}: {entry!r:.80} is not a tier; write each as a list, such as [age, sex]"
        )
    return list(entry)


def _variables(entry: Any, key: str) -> list[Any]:
    names = [entry] if isinstance(entry, str | int) else entry
    if not _is_names(names):
        raise InputError(f"{key}: {entry!r:.80} is not a list of names, such as [age, sex]")
    return list(names)


def _is_names(entry: Any) -> bool:
    return isinstance(entry, list | tuple) and all(isinstance(name, str | int) for name in entry)
