"""Values of a study whose structure has been checked: their short forms, and further limits."""

import json
import math
import re
import reprlib
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from score.core.errors import InputError, unknown
from score.study.model import Scenario
from score.study.places import Place

MAX_FITS = 100_000


def entries(content: Mapping[str, Any], key: str, top: Place) -> Iterator[tuple[Any, Place]]:
    """Each item under ``key`` with its place. A single item need not be in a list."""
    if isinstance(items := content.get(key, []), list):
        yield from ((entry, top / key / i) for i, entry in enumerate(items))
    else:
        yield items, top / key


def listed(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value]


def mapping(entry: Any, key: str, place: Place) -> dict[str, Any]:
    """An entry as a mapping. A bare word stands for ``{key: word}``."""
    if isinstance(entry, str):
        return {key: entry}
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


def seeds(value: int | list[int], place: Place) -> list[int]:
    if isinstance(value, int):
        return list(range(value))
    first: dict[int, int] = {}
    for i, seed in enumerate(value):
        if first.setdefault(seed, i) != i:
            raise (place / i).error(f"the seed {seed} is listed twice")
    return value


def only(value: Any, scenarios: list[Scenario], place: Place) -> dict[str, list[Any]]:
    """An ``only`` with a list for each key. It has to match one of the ``scenarios``."""
    data = [scenario.values for scenario in scenarios] if value else [{}]
    keys = list({key: None for options in data for key in options})
    found = {}
    for key, wanted in value.items():
        if key not in keys:
            raise (place / key).error(unknown("data option", key, keys))
        found[key] = listed(wanted)
        present = [options.get(key) for options in data]
        for one in found[key]:
            if one not in present:
                valid = dict.fromkeys(str(v) for v in present if v is not None)
                raise (place / key).error(f"no data has it: {unknown(key, one, valid)}")
    if not any(all(options.get(key) in found[key] for key in found) for options in data):
        raise place.error("no data matches all of these, so it would never apply")
    return found


def megabytes(amount: str) -> int:
    number, letter, rest = re.split("([MGT])", amount.upper())
    step = 1024 if rest.startswith("I") else 1000
    return math.ceil(float(number) * step ** ("MGT".index(letter) + 2) / 1e6)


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
