"""How a mean is written, and which is bold."""

from collections.abc import Sequence
from typing import Any

from score.reports.formats import Cell
from score.reports.summary import Method, Metric, Scenario, Spread, Summary


def name(method: Method) -> Cell:
    return Cell(method.display, math=method.math, keys=(method.key,))


def place(scenario: Scenario, label: str = "", math: bool = False) -> Cell:
    return Cell(label or scenario.label, math=math, keys=(scenario.key,))


def column(
    scenario: Scenario, metric: Metric, methods: Sequence[Method], undefined: str = "n/a"
) -> dict[Method, Cell]:
    """One metric for these methods. Neither an oracle nor a method that failed can be the best."""
    spreads = {m: spread for m in methods if (spread := scenario.spread(m, metric))}
    losses = {
        method: float(metric.text(spread.mean)) * (-1 if metric.higher_is_better else 1)
        for method, spread in spreads.items()
        if spread.mean is not None
        and spread.is_representative
        and not (spread.failures or method.is_oracle)
    }
    cells = {method: Cell("not run") for method in methods}
    cells |= {method: Cell(text(spread, metric, undefined)) for method, spread in spreads.items()}
    if losses and metric.higher_is_better is not None:
        best, worst = min(losses.values()), max(losses.values())
        for method, loss in losses.items():
            cells[method] = Cell(
                cells[method].text, loss == best, (loss - best) / (worst - best or 1)
            )
    return cells


def text(spread: Spread, metric: Metric, undefined: str = "n/a") -> str:
    if spread.mean is None:
        words = undefined if spread.finished else "failed"
    else:
        words = " ± ".join(metric.text(x) for x in (spread.mean, spread.sd) if x is not None)
    return f"{words} {spread.marks}".strip()


def numbers(spread: Spread | None) -> dict[str, Any]:
    found = {key: getattr(spread, key, None) for key in ("mean", "sd", "n", "seeds")}
    return found | ({"machines": spread.machines} if spread and spread.machines else {})


def record(scenario: Scenario, method: Method, metric: str) -> dict[str, Any]:
    """The cells that say what a line of a CSV file is about."""
    place = {"scenario": scenario.label, "method": method.label}
    return place | {"display": method.display, "metric": metric}


def legend(summary: Summary, times: bool = False) -> str:
    words = "Mean ± sample sd over the seeds; the best is in bold"
    words += ", oracles aside." if any(method.is_oracle for method in summary.methods) else "."
    spreads = [x for s in summary.scenarios for row in s.spreads.values() for x in row.values()]
    if any(spread.shortfall for spread in spreads):
        words += (
            " A fraction in brackets counts the seeds that gave a value: on the others the fit "
            f"{'is still to come, ' if summary.partial else ''}failed or the metric is not "
            "defined. A cell with a failure, or with half of the seeds or fewer, is never bold."
        )
    if any(len({data.weight for data in s.data_sets}) > 1 for s in summary.scenarios):
        words += " Data sets count by their weights."
    if times and summary.machines:
        words += " A letter marks a time's machine: times from different machines do not compare."
    return words
