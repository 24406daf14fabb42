"""What a results folder holds, in memory: the study, its data sets and their fits."""

import hashlib
import json
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from score.core.contracts import Estimate
from score.results.columns import option_text, option_value

FORMAT_VERSION = 3
#: The fields of a ``StoredFit`` that hold the method's answer.
ANSWER = ("edges", "order", "scores", "confounded", "settled")
#: A generator, and its options as the cells of runs.csv spell them.
ScenarioKey = tuple[str, frozenset[tuple[str, str]]]


@dataclass(frozen=True, eq=False)
class StoredFit:
    """One method on one data set: a row of runs.csv, and the answer behind it.

    values: by metric; None or absent where it is not defined.
    origin: {commit, dirty, versions, hardware} of this very fit.
    edges: (m, 2), cause then effect. order: (d,). scores: (d, d).
    confounded: (k, 2), each pair once. settled: (m,), a flag for each edge.
    whole: whether those are all that the method gave. Format 1 kept only some edges.
    code: the digest of what the method ran, or "" where that is unknown, as before format 3.
    """

    status: str
    seconds: float | None = None
    peak_mb: float | None = None
    values: Mapping[str, float | None] = field(default_factory=dict)
    note: str = ""
    log: str = ""
    origin: Mapping[str, Any] = field(default_factory=dict)
    edges: ArrayLike | None = None
    order: ArrayLike | None = None
    scores: ArrayLike | None = None
    whole: bool = True
    code: str = ""
    cpu_seconds: float | None = None
    confounded: ArrayLike | None = None
    settled: ArrayLike | None = None

    @property
    def machine(self) -> str:
        """A tag shared by fits whose times compare, or "" if the hardware is not known."""
        # The cores that a job may use differ within one cluster, and a fit is given its own.
        hardware = {k: v for k, v in (self.origin.get("hardware") or {}).items() if k != "cores"}
        return tag("m", hardware) if hardware else str(self.origin.get("machine") or "")

    @property
    def settled_edges(self) -> np.ndarray | None:
        """(s, 2): those that the method vouches for, or None if it does not say."""
        if self.edges is None or self.settled is None:
            return None
        return pairs(self.edges)[np.asarray(self.settled, bool)]

    def estimate(self, d: int) -> Estimate | None:
        """What is stored of the answer, or None if nothing is."""
        if self.edges is None and self.order is None and self.scores is None:
            return None
        return Estimate(
            adjacency=None if self.edges is None else matrix(self.edges, d),
            order=None if self.order is None else np.array(self.order, np.intp),
            note=self.note,
            scores=None if self.scores is None else np.array(self.scores, float).reshape(d, d),
            confounded=symmetric(self.confounded, d),
            settled=None if (kept := self.settled_edges) is None else matrix(kept, d),
        )


@dataclass(frozen=True, eq=False)
class StoredData:
    """One data set, with its fits by the method's label.

    shared: the sortabilities. truth: (m, 2), cause then effect. sketch: of the samples.
    names, truth and sketch are None where the generator failed, or format 1 did not keep them.
    confounded: (k, 2), each true pair once, or None where they are not known.
    """

    generator: str
    options: Mapping[str, Any]
    seed: int
    fits: dict[str, StoredFit] = field(default_factory=dict)
    shared: Mapping[str, float | None] = field(default_factory=dict)
    weight: float = 1.0
    names: list[str] | None = None
    truth: ArrayLike | None = None
    sketch: list[float] | None = None
    confounded: ArrayLike | None = None

    @property
    def scenario(self) -> ScenarioKey:
        return scenario_key(self.generator, self.options)

    @property
    def key(self) -> tuple[ScenarioKey, int]:
        return self.scenario, self.seed

    @property
    def adjacency(self) -> np.ndarray | None:
        return None if self.truth is None else matrix(self.truth, len(self.names or ()))

    @property
    def true_pairs(self) -> np.ndarray | None:
        """``confounded`` as a symmetric matrix (d, d)."""
        return symmetric(self.confounded, len(self.names or ()))

    def __str__(self) -> str:
        options = (f"{k}={text}" for k, v in self.options.items() if (text := option_text(v)))
        return ", ".join([self.generator, *options, f"seed {self.seed}"])


@dataclass(frozen=True, eq=False)
class StoredStudy:
    """``metadata`` is study.json, which docs/results.md describes. Each of its keys is optional."""

    metadata: dict[str, Any]
    data_sets: list[StoredData]
    format_version: int = FORMAT_VERSION

    def __setstate__(self, state: dict[str, Any]) -> None:
        """Pickles of format 2 call the metadata ``about``."""
        vars(self).update({"metadata" if k == "about" else k: v for k, v in state.items()})

    @property
    def options(self) -> list[str]:
        return list({name: None for data in self.data_sets for name in data.options})

    @property
    def fits(self) -> list[StoredFit]:
        return [fit for data in self.data_sets for fit in data.fits.values()]

    @property
    def metrics(self) -> list[str]:
        listed = [metric["name"] for metric in self.metadata.get("metrics", [])]
        return list(dict.fromkeys([*listed, *(name for fit in self.fits for name in fit.values)]))

    @property
    def lacks(self) -> list[str]:
        """What is not stored, each as a phrase."""
        done = [fit for fit in self.fits if fit.status == "ok"]
        used = [d for d in self.data_sets if any(f.status == "ok" for f in d.fits.values())]
        partial = [fit for fit in done if not fit.whole]
        counts = [
            ("the estimated graph", sum(f.edges is None for f in partial), len(done), "fits"),
            ("the order and edge scores", len(partial), len(done), "fits"),
            ("the true graph", sum(d.truth is None for d in used), len(used), "data sets"),
            ("a sketch of the samples", sum(not d.sketch for d in used), len(used), "data sets"),
            ("the versions", sum(not f.origin.get("versions") for f in done), len(done), "fits"),
        ]
        phrases = [f"{what} of {n} of {total} {unit}" for what, n, total, unit in counts if n]
        if unknown := sum(not fit.code for fit in done):
            phrases.append(f"the code of {unknown} of {len(done)} fits, which is unknown")
        return phrases


def scenario_key(generator: str, options: Mapping[str, Any]) -> ScenarioKey:
    cells = ((name, option_text(value)) for name, value in options.items())
    return generator, frozenset(cell for cell in cells if cell[1])


def plain(value: Any) -> str:
    """An option's text, the same for 1000, 1000.0 and "1000": pandas turns one into another."""
    value = option_value(value) if isinstance(value, str) else value
    return option_text(int(value) if isinstance(value, float) and value.is_integer() else value)


def pairs(edges: ArrayLike) -> np.ndarray:
    """(m, 2), even when m is 0."""
    return np.asarray(edges, np.intp).reshape(-1, 2)


def matrix(edges: ArrayLike, d: int) -> np.ndarray:
    A = np.zeros((d, d), np.int8)
    A[tuple(pairs(edges).T)] = 1
    return A


def symmetric(listed: ArrayLike | None, d: int) -> np.ndarray | None:
    """(d, d), from a list (k, 2) that has each pair once."""
    return None if listed is None else matrix(listed, d) | matrix(listed, d).T


def tag(letter: str, content: Any) -> str:
    """A short digest. The letter keeps spreadsheets from reading it as a number."""
    text = json.dumps(content, sort_keys=True, default=str)
    return letter + hashlib.sha256(text.encode()).hexdigest()[:7]
