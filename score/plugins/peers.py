"""What the wrappers of other causal discovery packages share."""

import random
from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np

from score.core.errors import InputError


def missing_extra(extra: str, cause: object) -> InputError:
    return InputError(
        f"this plug-in needs the {extra} extra ({cause}); in a clone of the project, run: "
        f'pip install ".[{extra}]"'
    )


@contextmanager
def importing(extra: str) -> Iterator[None]:
    """Turn a failed import into the command that installs ``extra``."""
    try:
        yield
    except ImportError as error:
        raise missing_extra(extra, error) from error


@contextmanager
def global_seed(seed: int) -> Iterator[None]:
    """Seed the global generators that the peers draw from, and put them back afterwards."""
    python_state, numpy_state = random.getstate(), np.random.get_state()
    random.seed(int(seed))
    np.random.seed(seed % 2**32)
    try:
        yield
    finally:
        random.setstate(python_state)
        np.random.set_state(numpy_state)


def from_marks(marks: np.ndarray) -> np.ndarray:
    """An adjacency matrix from causal-learn's, where [i, j] is the mark at i: 1 for an arrowhead.

    An edge with one arrowhead is directed. One with none or two is undirected.
    """
    head = marks == 1
    return ((marks != 0) & ~(head & ~head.T)).astype(np.int8)
