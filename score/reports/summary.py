"""A study's rows, arranged by scenario, method and metric."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np

from score.reports import shipped
from score.results import entries
from score.results.records import StoredData, StoredStudy, plain, tag

#: No difference is marked as significant on fewer seeds than this.
ENOUGH_SEEDS = 5
INSTANT = 1e-3  # A log axis has no place for 0, so shorter times are plotted as this many seconds.
_NEVER_REPEATS = ("shd", "sid", "d_top")  # The paper's metrics are equal only by chance.
_PAIRS = ("tuebingen", "sim_pairs")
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
CPU_SECONDS = Metric("cpu_seconds", "CPU seconds", spec=".2f")
MEMORY = Metric("peak_mb", "Peak MB", spec=".0f")
TIMES = (SECONDS.name, CPU_SECONDS.name)
COSTS = (*TIMES, MEMORY.name)


@dataclass(frozen=True, eq=False)
class Method:
    """A method as one study ran it. ``label`` is its identity, and ``display`` is only shown.

    entry: what study.json says of it. math: whether $...$ in ``display`` is mathematics.
    """

    label: str
    name: str
    display: str
    is_shipped: bool
    entry: Mapping[str, Any] = field(repr=False)
    math: bool = False

    @cached_property
    def key(self) -> str:
        """What marks the method's rows and points in a report, so that they can be hidden."""
        return tag("m", self.label)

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
class Scenario:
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
    def is_pairs(self) -> bool:
        """Whether each data set is one cause and its effect."""
        return self.generator in _PAIRS

    @property
    def family(self) -> str:
        return str(self.entry.get("family", ""))

    @property
    def is_blind(self) -> bool:
        return bool(self.entry.get("blind"))

    @property
    def source(self) -> str:
        """Where the data come from. Each folder of a user's data is a source of its own."""
        is_folder = self.generator == "folder"
        return str(
            is_folder and self.options.get("name", self.options.get("path")) or self.generator
        )

    @cached_property
    def key(self) -> str:
        """A short name for ``--where scenario=``, which also marks its rows in a report."""
        return tag("s", [self.generator, {k: plain(v) for k, v in self.options.items()}])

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

    @cached_property
    def filters(self) -> dict[str, str]:
        """All that ``--where`` can choose by, as text."""
        tags: dict[str, Any] = {"blind": False} if self.family else {}
        tags |= entries.tags(self.entry) | {"scenario": self.key}
        return {name: plain(value) for name, value in tags.items()} | self.factors

    def spread(self, method: Method, metric: Metric) -> Spread | None:
        return self.spreads.get(method.label, {}).get(metric.name)


@dataclass(frozen=True, eq=False)
class Summary:
    """context: what the scenarios share. metrics: without those that no fit defines.

    machines: a letter for each machine's tag, if there are several.
    renamed: the text that a user wants in place of a heading or an axis label, by its key.
    math: whether $...$ in those texts is mathematics.
    """

    stored: StoredStudy = field(repr=False)
    title: str
    context: str
    scenarios: list[Scenario]
    methods: list[Method]
    metrics: list[Metric]
    machines: dict[str, str]
    renamed: Mapping[str, str] = field(default_factory=dict)
    math: bool = False

    @cached_property
    def own(self) -> list[Method]:
        """The methods that the reader came for: a user's own, and those added to stored results."""
        name, added = (self.stored.metadata.get(key) or () for key in ("name", "added"))
        if name == "leaderboard":
            return []
        added = () if name in shipped.studies() else added
        return [
            m for m in self.methods if (m.label in added or not m.is_shipped) and not m.is_oracle
        ]

    @cached_property
    def cost(self) -> Metric:
        """CPU time, or wall time where some rows are of a format that did not store it."""
        finished = [fit for fit in self.stored.fits if fit.status == "ok"]
        has_all = all(fit.cpu_seconds is not None for fit in finished)
        return CPU_SECONDS if has_all and CPU_SECONDS.name not in self.stored.metrics else SECONDS

    @property
    def partial(self) -> str:
        """A warning if the run has not finished, or else ""."""
        done, planned = len(self.stored.fits), self.stored.metadata.get("planned")
        return f"Partial study: {done} of {planned} fits" if planned else ""

    @property
    def size(self) -> int:
        """The methods times the scenarios, to which the time for a figure is proportional."""
        return len(self.scenarios) * len(self.methods)

    @property
    def has_mixed_times(self) -> bool:
        """Whether any scenario's times come from more than one machine."""
        used = (
            {row["seconds"].machines for row in s.spreads.values()} - {""} for s in self.scenarios
        )
        return any("+" in "+".join(letters) for letters in used)

    @cached_property
    def distinct_metrics(self) -> list[Metric]:
        """Without those that only repeat an earlier one, as parent AID does SID on DAGs."""
        rows = [row for scenario in self.scenarios for row in scenario.spreads.values()]
        found: dict[Metric, list[dict[int, float]]] = {}
        for metric in self.metrics:
            values = [row[metric.name].values for row in rows]
            if metric.name in _NEVER_REPEATS or values not in found.values():
                found[metric] = values
        return list(found)

    @property
    def ranked_by(self) -> list[Metric | None]:
        """Each scenario's headline, then two metrics that treat other kinds of answer fairly."""
        fair = [metric for metric in self.metrics[1:] if metric.name in ("shd_cpdag", "f1")]
        return [None, *sorted(fair, key=lambda m: m.name == "f1")] if self.metrics else []

    def methods_in(self, scenario: Scenario) -> list[Method]:
        return [method for method in self.methods if method.label in scenario.spreads]

    def headline(self, *scenarios: Scenario) -> Metric:
        """The one metric that sums up scenarios: the first, but for cause-effect pairs."""
        are_pairs = all(scenario.is_pairs for scenario in scenarios)
        direction = [m for m in self.metrics if m.name == "direction"]
        return (direction if direction and are_pairs else self.metrics)[0]

    def word(self, key: str, usual: str) -> str:
        return self.renamed.get(key, self.renamed.get(usual, usual))

    def titled(self, title: str) -> str:
        return f"{title} ({self.context})" if self.context else title
