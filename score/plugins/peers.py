"""What the wrappers of other causal discovery packages share."""

from __future__ import annotations

import math
import random
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from numbers import Real
from typing import Any

import numpy as np

from score.core.contracts import Estimate
from score.core.errors import InputError

_INSTALL = {
    "lingam": "make lingam, and give the method `python: .venv-lingam/bin/python` in a study; "
    'or, in an environment that can do with an older SciPy: pip install ".[lingam]"'
}


def missing_extra(extra: str, cause: object) -> InputError:
    """The error that says how to install an optional extra.

    Parameters
    ----------
    extra : str
        Its name in ``pyproject.toml``.
    cause : object
        What showed that it is missing.

    Returns
    -------
    InputError
    """
    command = _INSTALL.get(extra, f'pip install ".[{extra}]"')
    return InputError(
        f"this plug-in needs the {extra} extra ({cause}); in a clone of the project, run: {command}"
    )


@contextmanager
def importing(extra: str) -> Iterator[None]:
    """Turn a failed import into the command that installs an extra.

    Parameters
    ----------
    extra : str
        Its name in ``pyproject.toml``.

    Raises
    ------
    InputError
        In place of an ImportError.
    """
    try:
        yield
    except ImportError as error:
        raise missing_extra(extra, error) from error


@contextmanager
def global_seed(seed: int) -> Iterator[None]:
    """Seed Python's and NumPy's global generators, and put them back afterwards.

    Parameters
    ----------
    seed : int
    """
    python_state, numpy_state = random.getstate(), np.random.get_state()
    random.seed(int(seed))
    np.random.seed(seed % 2**32)
    try:
        yield
    finally:
        random.setstate(python_state)
        np.random.set_state(numpy_state)


def from_marks(marks: np.ndarray) -> np.ndarray:
    """An adjacency matrix from causal-learn's marks.

    Parameters
    ----------
    marks : ndarray of shape (d, d)
        [i, j] is the mark at i of the edge between i and j: 1 for an arrowhead, 0 for no edge.

    Returns
    -------
    ndarray of shape (d, d)
        An edge with one arrowhead is directed. One with none or two is undirected.
    """
    head = marks == 1
    return ((marks != 0) & ~(head & ~head.T)).astype(np.int8)


def from_weights(weights: np.ndarray, threshold: float) -> Estimate:
    """An answer from a weighted graph.

    Parameters
    ----------
    weights : ndarray of shape (d, d)
        [i, j] is the weight of i → j, of either sign. The diagonal is ignored.
    threshold : float
        An edge is kept if its absolute weight exceeds this.

    Returns
    -------
    Estimate
        With the absolute weights, kept or not, as its scores.
    """
    scores = np.abs(np.asarray(weights, dtype=float))
    np.fill_diagonal(scores, 0)
    return Estimate(scores > threshold, scores=scores)


def check_not_negative(name: str, value: object) -> None:
    """Refuse a penalty or a threshold that is no finite number from 0.

    Parameters
    ----------
    name : str
        The option, for the message.
    value : object

    Raises
    ------
    InputError
    """
    if isinstance(value, bool) or not (isinstance(value, Real) and 0 <= float(value) < math.inf):
        raise InputError(f"{name} must be a number of at least 0, not {value!r}")


def check_given(rule: Callable[[str, Any], None], **options: object) -> None:
    """Check the options that are not None, which stands for the wrapped package's default.

    Parameters
    ----------
    rule : callable
        ``rule(name, value)``, such as ``check_not_negative``.
    **options
        The values by name.
    """
    for name, value in options.items():
        if value is not None:
            rule(name, value)
