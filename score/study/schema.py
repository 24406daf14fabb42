"""Check a study's structure against schema.yaml, and say where the first mistake lies."""

import math
import reprlib
from collections.abc import Iterable
from difflib import get_close_matches
from functools import cache
from pathlib import Path
from typing import Any

import yaml
from jsonschema import Draft202012Validator, validators

from score.core.errors import unknown
from score.study.places import Place


def check(value: Any, place: Place, part: str | None = None) -> None:
    """``part`` names one of the schema's ``$defs``. By default ``value`` is a whole study."""
    validator = (
        _validator().evolve(schema=_validator().schema["$defs"][part]) if part else _validator()
    )
    for error in validator.iter_errors(value):
        at, found = Place(place.file, (*place.steps, *error.absolute_path)), error.instance
        if error.validator == "additionalProperties":
            keys = error.schema["properties"]
            key = next(key for key in found if key not in keys)
            raise (at / key).error(unknown("key", key, list(keys)))
        if error.validator == "required":
            key = next(key for key in error.validator_value if key not in found)
            refuse_misspelling(key, found.keys() - error.schema.get("properties", {}), at)
            raise at.error(f"the key {key!r} is missing")
        raise at.error(f"expected {error.schema['description']}, but found {reprlib.repr(found)}")


def refuse_misspelling(key: str, words: Iterable[Any], place: Place) -> None:
    """Refuse the one of ``words`` that looks meant as ``key``, if there is one."""
    for word in get_close_matches(key, list(map(str, words)), n=1, cutoff=0.6):
        raise (place / word).error(unknown("key", word, [key]))


@cache
def _validator() -> Any:
    """Unlike JSON, YAML has infinity and NaN, and tells 1.0 from 1."""
    types = Draft202012Validator.TYPE_CHECKER.redefine_many(
        {
            "integer": lambda _, value: type(value) is int,
            "number": lambda _, value: (
                type(value) is int or (type(value) is float and math.isfinite(value))
            ),
        }
    )
    schema = yaml.safe_load(Path(__file__).with_name("schema.yaml").read_bytes())
    return validators.extend(Draft202012Validator, type_checker=types)(schema)
