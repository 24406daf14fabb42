"""A study's rows, arranged by scenario, method and metric."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np

from score.reports import shipped
from score.results.records import StoredData, StoredStudy, plain

#: Nothing is marked as significant on fewer.
ENOUGH_SEEDS = 5
INSTANT = 1e-3  # seconds; a log axis has no place for 0
_NEVER_REPEATS = ("shd", "sid", "d_top")  # the paper's own, which agree only by chance
_RECORDED = (
    *("sachs", "light_tunnel", "syntren", "tuebingen", "folder"),
    *("sim_pairs", "post_nonlinear", "causal_assembly"),
)


@dataclass(frozen=True)
class Metric:
    name: str
    label: str
    higher_is_better: bool | None = None
    spec: str = ".1f"

    def text(self, value: float) -> str:
        return format(value, "z" + self.spec)


SECONDS = Metric("seconds", "Seconds", spec=".2f")
MEMORY = Metric("peak_mb", "Peak MB", spec=".0f")


@dataclass(frozen=True, eq=False)
class Entrant:
    """A method as one study ran it. ``label`` is its identity, and ``display`` is only shown.

    entry: what study.json says of it. math: whether $...$ in ``display`` is mathematics.
    """

    label: str
    name: str
    display: str
    is_shipped: bool
    entry: Mapping[str, Any] = field(repr=False)
    math: bool = False

    @property
    def is_oracle(self) -> bool:
        return self.name.startswith("oracle")

    @cached_property
    def published_as(self) -> str | None:
        """The shipped method that this is, unless an option or tuning makes it another."""
        options = self.entry.get("options") or {}
        if not self.is_shipped or self.entry.get("select") or self.entry.get("choices"):
            return None
        if options:
            usual = self.entry.get("defaults") or shipped.defaults("baselines", self.name)
            if any(k not in usual or plain(v) != plain(usual[k]) for k, v in options.items()):
                return None
        return self.name


@dataclass(frozen=True, eq=False)
class Spread:
    """One metric of one method in one scenario.

    values: by seed, for the fits that finished and on which the metric is defined.
    weights: by seed. finished: how many fits finished. seeds: how many seeds the scenario has.
    machines: for a time in a study of several machines, their letters, such as "A+B".
    failed: the seeds whose fit raised or timed out.
    blank: the seeds whose fit finished with no value, though another method's has one.
    """

    values: dict[int, float]
    weights: Mapping[int, float]
    finished: int
    seeds: int
    machines: str = ""
    failed: frozenset[int] = frozenset()
    blank: frozenset[int] = frozenset()

    @property
    def n(self) -> int:
        return len(self.values)

    @property
    def failures(self) -> frozenset[int]:
        """The seeds that count against the method. To withhold an answer is also to fail."""
        return self.failed | self.blank

    @property
    def applies(self) -> bool:
        """False if most fits finished with no value, as with the SID of equivalence classes."""
        return 2 * (self.n + len(self.failed)) > self.finished + len(self.failed)

    @cached_property
    def arrays(self) -> tuple[np.ndarray, np.ndarray]:
        """The values, and their weights."""
        weights = [self.weights[seed] for seed in self.values]
        return np.array(list(self.values.values()), float), np.array(weights, float)

    @cached_property
    def mean(self) -> float | None:
        x, w = self.arrays
        return float((x * w).sum() / w.sum()) if self.n else None

    @cached_property
    def sd(self) -> float | None:
        """As from ``np.cov`` with ``aweights``, in a tenth of its time."""
        if self.mean is None or self.n < 2:
            return None
        x, w = self.arrays
        total = w.sum()
        return float(np.sqrt(w @ (x - self.mean) ** 2 / (total - w @ w / total)))

    @property
    def error(self) -> float | None:
        """The standard error of the mean."""
        w = self.arrays[1]
        return None if self.sd is None else self.sd * float(np.linalg.norm(w) / w.sum())

    @property
    def is_representative(self) -> bool:
        """Whether most seeds gave a value or failed. Failing is no way out of a ranking."""
        return 2 * (self.n + len(self.failed)) > self.seeds

    @property
    def shortfall(self) -> str:
        """Such as "8/10", or "" if no seed is missing."""
        counted = self.n or self.finished
        return f"{counted}/{self.seeds}" if counted < self.seeds else ""

    @property
    def marks(self) -> str:
        """What has to stand beside the mean, such as "(8/10) [B]"."""
        marks = (
            f"({self.shortfall})" if self.shortfall else "",
            self.machines and f"[{self.machines}]",
        )
        return " ".join(filter(None, marks))


@dataclass(frozen=True, eq=False)
class Setting:
    """The rows of one scenario. ``spreads`` maps a method's label, then a metric's name.

    options: those that the study gives. entry: what study.json says of the scenario.
    """

    generator: str
    options: dict[str, Any]
    label: str
    data_sets: list[StoredData] = field(repr=False)
    spreads: dict[str, dict[str, Spread]] = field(repr=False)
    entry: Mapping[str, Any] = field(repr=False)

    @property
    def is_recorded(self) -> bool:
        return self.generator in _RECORDED

    @property
    def is_shipped(self) -> bool:
        return bool(self.entry.get("shipped", True) and shipped.facts("generators", self.generator))

    @property
    def citation(self) -> str:
        facts = shipped.facts("generators", self.generator) if self.is_shipped else {}
        return str(self.entry.get("citation") or facts.get("CITATION", ""))

    @cached_property
    def defaults(self) -> Mapping[str, Any]:
        if "defaults" in self.entry or not self.is_shipped:
            return self.entry.get("defaults") or {}
        return shipped.defaults("generators", self.generator)

    @cached_property
    def factors(self) -> dict[str, str]:
        """The generator and all its options, given or not, as text."""
        every = {"generator": self.generator, **self.defaults, **self.options}
        return {name: plain(value) for name, value in every.items()}

    def spread(self, method: Entrant, metric: Metric) -> Spread | None:
        return self.spreads.get(method.label, {}).get(metric.name)


@dataclass(frozen=True, eq=False)
class Summary:
    """context: what the scenarios share. metrics: without those that no fit defines.

    machines: a letter for each machine's tag, if there are several.
    """

    stored: StoredStudy = field(repr=False)
    title: str
    context: str
    settings: list[Setting]
    methods: list[Entrant]
    metrics: list[Metric]
    machines: dict[str, str]

    @property
    def partial(self) -> str:
        """A warning if the run has not finished, or else ""."""
        done, planned = len(self.stored.fits), self.stored.metadata.get("planned")
        return f"Partial study: {done} of {planned} fits" if planned else ""

    @property
    def size(self) -> int:
        """The methods times the scenarios, to which the time for a figure is proportional."""
        return len(self.settings) * len(self.methods)

    @property
    def has_mixed_times(self) -> bool:
        """Whether any scenario's times come from more than one machine."""
        used = (
            {row["seconds"].machines for row in s.spreads.values()} - {""} for s in self.settings
        )
        return any("+" in "+".join(letters) for letters in used)

    @cached_property
    def distinct_metrics(self) -> list[Metric]:
        """Without those that only repeat an earlier one, as parent AID does SID on DAGs."""
        rows = [row for setting in self.settings for row in setting.spreads.values()]
        found: dict[Metric, list[dict[int, float]]] = {}
        for metric in self.metrics:
            values = [row[metric.name].values for row in rows]
            if metric.name in _NEVER_REPEATS or values not in found.values():
                found[metric] = values
        return list(found)

    @property
    def ranked_by(self) -> list[Metric | None]:
        """The headline, then a metric that is fair to equivalence classes."""
        fair = [metric for metric in self.metrics[1:] if metric.name == "shd_cpdag"]
        return [None, *fair] if self.metrics else []

    def methods_in(self, setting: Setting) -> list[Entrant]:
        return [method for method in self.methods if method.label in setting.spreads]

    def headline(self, *settings: Setting) -> Metric:
        """The one metric that sums up scenarios: the first, but for cause-effect pairs."""
        are_pairs = all(setting.generator == "tuebingen" for setting in settings)
        direction = [m for m in self.metrics if m.name == "direction"]
        return (direction if direction and are_pairs else self.metrics)[0]

    def titled(self, title: str) -> str:
        return f"{title} ({self.context})" if self.context else title
