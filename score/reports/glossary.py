"""Explain the terms that a part of a report uses."""

import re
from collections.abc import Iterable
from functools import cache
from pathlib import Path

import yaml


def terms(texts: Iterable[str], explained: set[str]) -> dict[str, str]:
    """The terms in ``texts`` that are not yet ``explained``, with their meanings. They join it."""
    text = "\n".join(dict.fromkeys(texts))
    found = {
        term: entry["meaning"]
        for term, entry in _glossary().items()
        if term not in explained and re.search(entry["pattern"], text)
    }
    explained.update(found)
    return found


@cache
def _glossary() -> dict[str, dict[str, str]]:
    return yaml.safe_load((Path(__file__).parent / "templates" / "terms.yaml").read_bytes())
