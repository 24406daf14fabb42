"""The names under which scenarios are shown, and the names that a user puts in their place."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import replace

from score.core.errors import InputError, unknown
from score.reports.summary import COSTS, Metric, Scenario, Summary
from score.results.columns import option_text

_SELF_EXPLAINING = ("generator", "name", "graph", "noise")  # Their values need no key beside them.
_HEADINGS = ("x", "y", "method", "scenario", *COSTS)


def labelled(scenarios: list[Scenario], without: str = "") -> tuple[str, list[Scenario]]:
    """What all the scenarios share, and each with its ``display`` or a name made of the rest.

    ``without`` is an option to leave out, as when it is the axis of a curve.
    """
    cells = [{k: v for k, v in _cells(s).items() if k != without} for s in scenarios]
    shared = {k: v for each in cells[1:2] for k, v in each.items()}
    shared = {k: v for k, v in shared.items() if all(each.get(k) == v for each in cells)}
    own = [{k: v for k, v in each.items() if k not in shared} for each in cells]
    labels = [_words(each) or "defaults" for each in own]
    if len(set(labels)) < len(labels):
        labels = [_words(each, short=False) or "defaults" for each in own]
    given = ["" if without else str(s.entry.get("display", "")) for s in scenarios]
    uses = Counter(given)
    labels = [
        label if not display else display if uses[display] == 1 else f"{display} ({label})"
        for display, label in zip(given, labels, strict=True)
    ]
    return _words(shared), [
        replace(scenario, label=label) for scenario, label in zip(scenarios, labels, strict=True)
    ]


def described(scenario: Scenario) -> str:
    """The generator and all the options that the study gives it."""
    return _words(_cells(scenario), short=False)


def relabelled(summary: Summary, labels: Mapping[str, str]) -> Summary:
    """With the user's text in place of each method, metric, scenario, option or axis named."""
    known = keys(summary)
    for key in labels:
        if key not in known:
            raise InputError(unknown("label", key, known))
    summary = replace(summary, renamed={key: str(text) for key, text in labels.items()})
    word = summary.word

    def part(text: str) -> str:
        option, sign, value = text.partition("=")
        return word(text, word(option, option) + sign + value)

    def name(label: str) -> str:
        return word(label, ", ".join(map(part, label.split(", "))))

    scenarios = [replace(s, label=name(s.label)) for s in summary.scenarios]
    return replace(
        summary,
        context=name(summary.context),
        scenarios=scenarios,
        methods=[replace(m, display=word(m.label, m.display)) for m in summary.methods],
        metrics=[renamed(summary, metric) for metric in summary.metrics],
    )


def renamed(summary: Summary, metric: Metric) -> Metric:
    return replace(metric, label=summary.word(metric.name, metric.label))


def keys(summary: Summary) -> list[str]:
    """All that ``relabelled`` can rename."""
    found = [text for m in summary.methods for text in (m.label, m.display)]
    found += [text for metric in summary.metrics for text in (metric.name, metric.label)]
    for scenario in summary.scenarios:
        found += [scenario.label, *scenario.label.split(", "), *scenario.options]
    found += [option for m in summary.methods for option in m.entry.get("options") or {}]
    return list(dict.fromkeys([*found, *_HEADINGS]))


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"


def _cells(scenario: Scenario) -> dict[str, str]:
    options = {key: option_text(value) for key, value in scenario.options.items()}
    return {"generator": scenario.generator, **options}


def _words(cells: Mapping[str, str], short: bool = True) -> str:
    hidden = ("generator", "path") if short and "name" in cells else ()
    bare = _SELF_EXPLAINING if short else ("generator",)
    shown = sorted((key for key in cells if key not in hidden), key=lambda key: key not in bare)
    return ", ".join(cells[key] if key in bare else f"{key}={cells[key]}" for key in shown)
