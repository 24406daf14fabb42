"""Our results beside the published ones, where the data and the method are the same."""

import csv
import math
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any

from score.plugins import catalogue
from score.reports import shipped
from score.reports.summary import Method, Metric, Scenario, Spread, Summary
from score.results.records import plain

PUBLISHED_RUNS = 10
AGREEMENT = 3  # This is the largest |z| that counts as agreeing.
PAPER = "published.csv"
#: GES returns an equivalence class, which has no SID, and no source says how it came by one.
UNDEFINED = {("ges", "sid")}
#: The method and the d at which ``neighbours`` may have this value in place of its default. The
#: paper's CAM selects only at d = 50, and it does not say whether GraN-DAG does at d = 20.
_NEIGHBOURS = {("cam", "10"): False, ("cam", "20"): False, ("grandag", "20"): True}
#: The files that we compare with, and for each the noise variances under which we do.
_COMPARED = {PAPER: ("uniform", "unit", ""), "published_montagna.csv": ("unit", "")}
_ANM = {"mechanism": "gp", "standardize": "none"}
#: For recorded data, the options that the published figures call for. Others keep their defaults.
_RECORDED = {
    "sachs": {"standardize": "none"},
    "syntren": {"standardize": "after"},
    "light_tunnel": {"rows": "all"},
    "tuebingen": {},
}
#: Figures for these data only stand beside ours, with no verdict, so the scale may differ.
_ANY_SCALE = ("light_tunnel", "tuebingen", "sim_pairs")
_SYNONYMS = {("standardize", "false"): "none", ("standardize", "true"): "after"}
_PAIRS = 99


@dataclass(frozen=True)
class PublishedData:
    """A scenario in the terms of the published files. Recorded data have only ``data``."""

    data: str
    graph: str = ""
    noise: str = ""
    d: str = ""
    variance: str = ""


@dataclass(frozen=True)
class Published:
    """One published figure. ``printed`` has the digits that were published."""

    method: str
    metric: str
    mean: float
    sd: float | None
    printed: str
    source: str


@dataclass(frozen=True, eq=False)
class Comparison:
    scenario: Scenario
    method: Method
    metric: Metric
    ours: Spread
    theirs: Published

    @property
    def z(self) -> float | None:
        if self.ours.failures:
            return None
        if self.ours.mean is None or self.ours.error is None or self.theirs.sd is None:
            return None
        error = math.hypot(self.ours.error, self.theirs.sd / math.sqrt(PUBLISHED_RUNS))
        return (self.ours.mean - self.theirs.mean) / error if error else None

    @property
    def verdict(self) -> str:
        if self.ours.mean is None:
            return "no result"
        if self.ours.failures:
            return "failed runs"
        if self.theirs.sd is not None and self.ours.sd is None:
            return "too few runs"
        if self.z is not None and abs(self.z) <= AGREEMENT:
            return "agrees"
        if self.ours.mean == self.theirs.mean:
            return "equal"
        higher = self.ours.mean > self.theirs.mean
        return "better" if higher == bool(self.metric.higher_is_better) else "worse"

    @property
    def disagrees(self) -> bool:
        return self.verdict in ("better", "worse", "failed runs")


def protocol(scenario: Scenario, rows: int = 1000) -> PublishedData | None:
    """None if the generator is a user's, or any option makes other data than were published.

    ``rows`` is the sample size that simulated data must have.
    """
    if not scenario.is_shipped:
        return None
    factors = {k: _SYNONYMS.get((k, v), v) for k, v in scenario.factors.items()}
    data = factors.pop("generator")
    if data == "folder" and factors.pop("name", "").lower() == "syntren":
        data = "syntren"
        factors.pop("path", None)
    if data == "light_tunnel" and factors.get("rows") == "10000":
        factors["rows"] = "all"
    if data in _ANY_SCALE:
        factors.pop("standardize", None)
    if scenario.is_pairs and len(scenario.data_sets) < _PAIRS:
        return None
    if data == "anm":
        graph, *rest = (factors.pop(key, "") for key in ("graph", "noise", "d", "variance"))
        found, needed = PublishedData(data, graph.upper(), *rest), _ANM | {"n": str(rows)}
    elif data == "sim_pairs":
        found, needed = PublishedData(factors.pop("variant", "SIM")), {}
    elif data in _RECORDED:
        found, needed = PublishedData(data), _RECORDED[data]
    else:
        return None
    usual = {k: _SYNONYMS.get((k, plain(v)), plain(v)) for k, v in scenario.defaults.items()}
    expected = usual | needed
    return found if all(expected.get(k) == v for k, v in factors.items()) else None


def compare(summary: Summary) -> list[Comparison]:
    """Every published cell that the study has run, in the study's order."""
    found = []
    for scenario in summary.scenarios:
        if key := protocol(scenario):
            files = [name for name, variances in _COMPARED.items() if key.variance in variances]
            cells = [cell for name in files for cell in figures(name, key)]
            found += beside(summary, scenario, cells)
    return found


def beside(summary: Summary, scenario: Scenario, cells: Sequence[Published]) -> list[Comparison]:
    """Those of these published cells that the scenario has a run for."""
    names = {method: name_of(method, scenario) for method in summary.methods_in(scenario)}
    return [
        Comparison(scenario, method, metric, scenario.spreads[method.label][metric.name], cell)
        for method, name in names.items()
        for metric in summary.metrics
        for cell in cells
        if (cell.method, cell.metric) == (name, metric.name)
        and (name, cell.metric) not in UNDEFINED
    ]


def name_of(method: Method, scenario: Scenario) -> str | None:
    """The published method that this is in the scenario, unless an override makes it another."""
    options: dict[str, Any] = {}
    for override in method.entry.get("overrides") or []:
        only = override["only"].items()
        if all(scenario.factors.get(key, "") in map(plain, values) for key, values in only):
            options |= override["options"]
    if not options or not method.published_as:
        return method.published_as
    usual = method.entry.get("defaults") or shipped.defaults("baselines", method.name)
    changed = {k: v for k, v in options.items() if k not in usual or plain(v) != plain(usual[k])}
    place = method.name, scenario.factors.get("d", "")
    allowed = {"neighbours": _NEIGHBOURS[place]} if place in _NEIGHBOURS else {}
    return method.name if changed in ({}, allowed) else None


def tally(comparisons: Iterable[Comparison]) -> str:
    """Such as "agrees 28, better 4"."""
    counts = Counter(c.verdict for c in comparisons).most_common()
    return ", ".join(f"{verdict} {count}" for verdict, count in counts)


def figures(file: str, key: PublishedData) -> list[Published]:
    """The file's figures for these data, whatever the noise variance."""
    return _read(file).get(PublishedData(key.data, key.graph, key.noise, key.d), [])


def explanation(c: Comparison) -> str:
    """What is known of why a cell disagrees."""
    if c.verdict == "failed runs":
        return "Some of our fits failed, so their mean is not compared."
    if c.theirs.sd is None:
        return "The figure is for one data set and has no spread, so any difference is marked."
    if (c.theirs.method, c.verdict, c.scenario.generator) == ("cam", "better", "anm"):
        return (
            "Our CAM is better than the published one. Two explanations fit: that the paper ran it "
            "on data with unit noise variance, or on 800 of the 1,000 rows. The study paper_unit "
            "tries both, and cannot tell which is true."
        )
    return "We know of no cause. The data sets and the programs are not those of the paper."


@cache
def _read(file: str) -> dict[PublishedData, list[Published]]:
    found: dict[PublishedData, list[Published]] = {}
    with (catalogue.shipped("studies") / file).open(encoding="utf-8") as lines:
        for row in csv.DictReader(lines):
            drawn = (row["graph"], row["noise"], row["d"]) if row["data"] == "anm" else ()
            mean, sd = row["mean"], row["sd"]
            numbers = float(mean), float(sd) if sd else None, f"{mean} ± {sd}" if sd else mean
            cell = Published(row["method"], row["metric"], *numbers, row["source"])
            found.setdefault(PublishedData(row["data"], *drawn), []).append(cell)
    return found
