"""Our results beside the published ones, where the protocol is the same."""

import csv
import math
from dataclasses import dataclass

from score.bench.render.summary import Metric, Sample, Scenario, Study
from score.plugins import catalogue

PUBLISHED_RUNS = 10
AGREEMENT = 3  # the largest |z| that counts as agreeing
_PROTOCOL = {"n": "1000", "mechanism": "gp", "variance": "uniform", "standardize": "none"}
_ANM_DEFAULTS = {"graph": "ER1", "noise": "gauss", "d": "10", **_PROTOCOL}

Setting = tuple[str, str, str, str]  # data, graph, noise and d, as in published.csv


@dataclass(frozen=True, eq=False)
class Comparison:
    scenario: Scenario
    method: str
    metric: Metric
    ours: Sample
    mean: float
    sd: float | None
    printed: str  # with the digits that were published
    source: str

    @property
    def z(self) -> float | None:
        if self.ours.mean is None or self.ours.sd is None or self.sd is None:
            return None
        error = math.sqrt(self.ours.sd**2 / self.ours.n + self.sd**2 / PUBLISHED_RUNS)
        return (self.ours.mean - self.mean) / error if error else None

    @property
    def verdict(self) -> str:
        if self.ours.mean is None:
            return "no result"
        if self.sd is not None and self.ours.sd is None:
            return "too few runs"
        if self.z is not None and abs(self.z) <= AGREEMENT:
            return "agrees"
        if self.ours.mean == self.mean:
            return "equal"
        higher = self.ours.mean > self.mean
        return "better" if higher == bool(self.metric.higher_is_better) else "worse"


def setting(scenario: Scenario) -> Setting | None:
    """The scenario in the terms of published.csv, or None if it departs from the protocol."""
    if scenario.generator == "sachs":
        return "sachs", "", "", "11"
    if scenario.generator == "folder" and scenario.options.get("name", "").lower() == "syntren":
        return "syntren", "", "", "20"
    # A file that went through pandas has 1000.0 for 1000.
    given = {key: value.removesuffix(".0") for key, value in scenario.options.items()}
    options = _ANM_DEFAULTS | given
    graph, noise, d = (options.pop(key) for key in ("graph", "noise", "d"))
    if scenario.generator != "anm" or options != _PROTOCOL:
        return None
    return "anm", graph.upper(), noise, d


def compare(study: Study) -> list[Comparison]:
    """Every published cell that the study has run, in the study's order."""
    with (catalogue.shipped("studies") / "published.csv").open(encoding="utf-8") as file:
        cells = {
            ((row["data"], row["graph"], row["noise"], row["d"]), row["method"], row["metric"]): row
            for row in csv.DictReader(file)
        }
    found = []
    for scenario in study.scenarios:
        key = setting(scenario)
        for method in study.methods_in(scenario):
            for metric in study.metrics:
                if key and (row := cells.get((key, method.label, metric.name))):
                    ours = scenario.samples[method.label][metric.name]
                    mean, sd = float(row["mean"]), float(row["sd"]) if row["sd"] else None
                    printed = " ± ".join(filter(None, (row["mean"], row["sd"])))
                    theirs = mean, sd, printed, row["source"]
                    found.append(Comparison(scenario, method.label, metric, ours, *theirs))
    return found
