"""Checks of option values, shared by the estimators and the simulator."""

import math
from collections.abc import Sequence
from numbers import Integral, Real

from score.core.errors import InputError, unknown


def check_choice(name: str, value: object, choices: Sequence[object]) -> None:
    if not any(type(value) is type(choice) and value == choice for choice in choices):
        raise InputError(unknown(name, value, choices))


def check_count(name: str, value: object, least: int = 1) -> None:
    if isinstance(value, bool) or not isinstance(value, Integral) or int(value) < least:
        raise InputError(f"{name} must be a whole number of at least {least}, not {value!r}")


def check_positive(name: str, value: object, most: float = math.inf) -> None:
    number = float(value) if isinstance(value, Real) and not isinstance(value, bool) else math.nan
    if not (0 < number <= most and math.isfinite(number)):
        limit = f" and at most {most:g}" if most < math.inf else ""
        raise InputError(f"{name} must be a number above 0{limit}, not {value!r}")
