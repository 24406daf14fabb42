"""Checks of option values, for estimators, generators and plug-ins.

Each takes the option's name and its value, and returns nothing or raises. NumPy's scalars count as
Python's, so options may come straight from an array or a DataFrame.
"""

import math
from collections.abc import Callable, Sequence
from functools import partial
from numbers import Integral, Real

import numpy as np

from score.core.errors import InputError, unknown

#: A check of one option, called with its name and its value.
Check = Callable[[str, object], None]


def check_choice(name: str, value: object, choices: Sequence[object]) -> None:
    """Refuse a value that is not one of a few.

    Parameters
    ----------
    name : str
        What the message calls the option.
    value : object
        The value given. Its type counts too: 1 is not True, and "1" is not 1.
    choices : sequence
        The valid values.

    Raises
    ------
    InputError
        With the valid values, and the nearest of them.

    Examples
    --------
    >>> check_choice("pruner", "gam", ["gam", "pygam", None])
    >>> check_choice("pruner", "gma", ["gam", "pygam"])
    Traceback (most recent call last):
    score.core.errors.InputError: unknown pruner 'gma'; did you mean 'gam'? (valid: gam, pygam)
    """
    value, choices = _plain(value), [_plain(choice) for choice in choices]
    if not any(type(value) is type(choice) and value == choice for choice in choices):
        raise InputError(unknown(name, value, choices))


def check_count(name: str, value: object, least: int = 1) -> None:
    """Refuse a value that is not a whole number, or is too small.

    Parameters
    ----------
    name : str
        What the message calls the option.
    value : object
        The value given. Neither True nor 2.0 is a whole number.
    least : int, default 1
        The smallest valid value.

    Raises
    ------
    InputError
        With the bound and the value given.

    Examples
    --------
    >>> check_count("seed", 0, least=0)
    >>> check_count("seed", -1, least=0)
    Traceback (most recent call last):
    score.core.errors.InputError: seed must be a whole number of at least 0, not -1
    """
    if isinstance(value, bool) or not isinstance(value, Integral) or int(value) < least:
        raise InputError(f"{name} must be a whole number of at least {least}, not {value!r}")


def check_positive(name: str, value: object, most: float = math.inf) -> None:
    """Refuse a value that is not a finite number above 0, or is too large.

    Parameters
    ----------
    name : str
        What the message calls the option.
    value : object
        The value given. Neither True nor "0.1" is a number.
    most : float, default inf
        The largest valid value.

    Raises
    ------
    InputError
        With the bounds and the value given.

    Examples
    --------
    >>> check_positive("alpha", 0.05, most=1)
    >>> check_positive("alpha", 2, most=1)
    Traceback (most recent call last):
    score.core.errors.InputError: alpha must be a number above 0 and at most 1, not 2
    """
    number = float(value) if isinstance(value, Real) and not isinstance(value, bool) else math.nan
    if not (0 < number <= most and math.isfinite(number)):
        limit = f" and at most {most:g}" if most < math.inf else ""
        raise InputError(f"{name} must be a number above 0{limit}, not {value!r}")


def one_of(*choices: object) -> Check:
    """Make the check that a value is one of a few, for an estimator's table of constraints.

    Parameters
    ----------
    *choices : object
        The valid values.

    Returns
    -------
    callable
        ``check_choice``, with these choices.
    """
    return partial(check_choice, choices=choices)


def _plain(value: object) -> object:
    return value.item() if isinstance(value, np.generic) else value
