"""Single values of a study, each checked at its place."""

import json
import math
import re
import reprlib
from collections.abc import Iterator, Mapping, Sequence
from difflib import get_close_matches
from pathlib import Path
from typing import Any

from score.core.errors import InputError, unknown
from score.study.places import Place

MAX_FITS = 100_000
_MEMORY = re.compile(r"([0-9]{1,9}(?:\.[0-9]+)?) *([MGT])(iB|B|)", re.IGNORECASE)


def expected(what: str, value: Any, place: Place, hint: str = "") -> InputError:
    return place.error(f"expected {what}, but found {reprlib.repr(value)}{hint}")


def entries(content: Mapping[str, Any], key: str, top: Place) -> Iterator[tuple[Any, Place]]:
    if key not in content:
        raise top.error(f"the key {key!r} is missing")
    if not content[key]:
        raise (top / key).error("list at least one entry")
    if isinstance(content[key], list):
        yield from ((entry, top / key / i) for i, entry in enumerate(content[key]))
    else:
        yield content[key], top / key


def mapping(entry: Any, key: str, place: Place) -> dict[str, Any]:
    """An entry as a mapping. A bare word stands for ``{key: word}``."""
    if isinstance(entry, str):
        return {key: entry}
    if not isinstance(entry, dict):
        raise expected(f"a name, or a mapping with {key!r}", entry, place)
    for name, value in entry.items():
        if not isinstance(name, str):
            raise place.error(f"the key {name!r} is not read as text; put it in quotes")
        if not _is_plain(value):
            shown = reprlib.repr(value)
            raise (place / name).error(f"{shown} is neither a number nor text; put it in quotes")
    return entry


def _is_plain(value: Any) -> bool:
    """Whether ``value`` reaches a job unchanged: it travels as JSON."""
    try:
        return bool(json.loads(json.dumps(value)) == value)
    except (TypeError, ValueError):
        return False


def known_keys(content: Mapping[Any, Any], keys: Sequence[str], place: Place) -> None:
    for key in content:
        if key not in keys:
            raise (place / key).error(unknown("key", key, keys))


def refuse_misspelling(key: str, entry: Mapping[str, Any], place: Place) -> None:
    """Refuse the word in ``entry`` that looks meant as ``key``, if there is one."""
    for word in get_close_matches(key, entry, n=1, cutoff=0.6):
        raise (place / word).error(unknown("key", word, [key]))


def require(key: str, entry: Mapping[str, Any], place: Place) -> Any:
    if key not in entry:
        refuse_misspelling(key, entry, place)
        raise place.error(f"the key {key!r} is missing")
    return entry[key]


def text(value: Any, place: Place) -> str:
    if not isinstance(value, str) or not value.strip() or "\0" in value:
        raise expected("text", value, place, "; put a number in quotes")
    return value


def listed(value: Any, place: Place) -> list[Any]:
    if value == []:
        raise place.error("the list is empty")
    return value if isinstance(value, list) else [value]


def seeds(value: Any, place: Place) -> list[int]:
    if type(value) is int and 0 < value <= MAX_FITS:
        return list(range(value))
    if not (isinstance(value, list) and value):
        raise expected(f"a count from 1 to {MAX_FITS}, or a list of seeds", value, place)
    seen = set()
    for i, seed in enumerate(value):
        if type(seed) is not int or not 0 <= seed < 2**32:
            raise expected("a whole number from 0 to 2^32 - 1", seed, place / i)
        if seed in seen:
            raise (place / i).error(f"the seed {seed} is listed twice")
        seen.add(seed)
    return value


def timeout(value: Any, place: Place) -> float | None:
    if value is not None and (type(value) not in (int, float) or not 0 < value < math.inf):
        raise expected("a positive number of seconds", value, place)
    return value


def count(value: Any, least: int, place: Place) -> int:
    if type(value) is not int or not least <= value <= 4096:
        raise expected(f"a whole number from {least} to 4096", value, place)
    return value


def megabytes(value: Any, place: Place) -> int:
    match = _MEMORY.fullmatch(value.strip()) if isinstance(value, str) else None
    if not match or not float(match[1]):
        raise expected("an amount with its unit, such as 8GB or 500MB", value, place)
    step = 1024 if match[3].lower() == "ib" else 1000
    return math.ceil(float(match[1]) * step ** ("MGT".index(match[2].upper()) + 2) / 1e6)


def existing(inputs: list[Path]) -> list[Path]:
    for path in inputs:
        if not path.exists():
            raise InputError(f"there is no file {path}, which is listed in `inputs`")
    return inputs


def check_total(fits: int, place: Place) -> None:
    if fits > MAX_FITS:
        raise place.error(
            f"the study multiplies out to {fits:,} fits or more, and the limit is {MAX_FITS:,}; "
            "split it, and join the results with `score merge`"
        )
