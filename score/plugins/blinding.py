"""Keep a method's seed and the columns' positions from telling it anything about the truth.

A generator may list its columns in causal order, or shuffle them by the data set's seed. So a
study gives a method the columns in a new order and a seed of its own, and maps the answer back.
"""

import hashlib
import json
import re
from collections.abc import Collection, Mapping
from typing import Any

import numpy as np

from score.core.contracts import Estimate

# An option such as "x3" or "x0,x2", in the names that a command's data file has.
_NAMES = re.compile(r"x\d+([ ,;:<>-]+x\d+)*")


class Blinding:
    """The seed and the order of the columns that every method gets for one data set.

    Both are hashes of the data set's seed and its true graph (d, d), which no method knows. The
    samples are left out, since their last digits differ between processors.

    shown: (d,), the stored column at each position that the method sees.
    """

    def __init__(self, seed: int, truth: np.ndarray) -> None:
        secret = json.dumps([seed, len(truth), np.argwhere(truth).tolist()])

        def hashed(purpose: object) -> bytes:
            return hashlib.sha256(f"{purpose} {secret}".encode()).digest()

        self.seed = int.from_bytes(hashed("seed")[:4], "big") >> 2  # It fits R's integers.
        self.shown = np.array(sorted(range(len(truth)), key=hashed))
        self._position = np.argsort(self.shown)

    def samples(self, X: np.ndarray) -> np.ndarray:
        return np.ascontiguousarray(X[:, self.shown])

    def graph(self, A: np.ndarray) -> np.ndarray:
        return A[np.ix_(self.shown, self.shown)]

    def options(self, options: Mapping[str, Any], positional: Collection[str]) -> dict[str, Any]:
        """The options, naming the same variables as before. Some hold ``positional`` numbers."""
        return {key: self._renamed(value, key in positional) for key, value in options.items()}

    def restored(self, estimate: Estimate) -> Estimate:
        """An answer about the shown columns, as one about the stored columns."""

        def back(matrix: np.ndarray | None) -> np.ndarray | None:
            return None if matrix is None else matrix[np.ix_(self._position, self._position)]

        return Estimate(
            adjacency=back(estimate.adjacency),
            order=None if estimate.order is None else self.shown[estimate.order],
            p_values=back(estimate.p_values),
            note=estimate.note,
            scores=back(estimate.scores),
            confounded=back(estimate.confounded),
            settled=back(estimate.settled),
        )

    def _renamed(self, value: Any, positional: bool) -> Any:
        d = len(self.shown)
        if isinstance(value, str) and _NAMES.fullmatch(value):
            return re.sub(r"\d+", lambda number: str(self._renamed(int(number[0]), True)), value)
        if isinstance(value, dict):
            return {self._renamed(k, False): self._renamed(v, positional) for k, v in value.items()}
        if isinstance(value, list):
            if positional and len(value) == d and all(type(item) is bool for item in value):
                return [value[column] for column in self.shown]
            return [self._renamed(item, positional) for item in value]
        if positional and type(value) is int and -d <= value < d:
            return int(self._position[value])
        return value
