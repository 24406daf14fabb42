"""report.html: one file that loads nothing. Its script chooses methods and scenarios, and sorts."""

import re
import shlex
from collections import Counter
from collections.abc import Mapping, Sequence
from itertools import permutations
from pathlib import Path
from typing import Any

import jinja2

from score.reports import answers, formats, galleries, glossary
from score.reports.formats import Table
from score.reports.head_to_head import Contest
from score.reports.independence import grouped
from score.reports.naming import counted
from score.reports.summary import Summary
from score.reports.tables import standings, times
from score.results.columns import option_text
from score.results.records import tag
from score.writing.templates import templates

_UPRIGHT = 10  # A heat map with more columns turns its headings.


def html(summary: Summary, sections: Mapping[str, Sequence[Any]]) -> str:
    rows = [
        (scenario, data, method, data.fits[method.label])
        for scenario in summary.scenarios
        for data in scenario.data_sets
        for method in summary.methods
        if method.label in data.fits
    ]
    notes: dict[str, Counter[str]] = {method.label: Counter() for method in summary.methods}
    origins: dict[str, dict[str, Any]] = {}
    failures = []
    for scenario, data, method, fit in rows:
        if fit.status != "ok" or fit.log:  # A finished fit has a log if a metric failed.
            failures.append((method, scenario, data.seed, fit))
        elif fit.note:
            notes[method.label][fit.note] += 1
        if any(fit.origin.values()):
            known = {"origin": fit.origin, "letter": summary.machines.get(fit.machine)}
            origin = origins.setdefault(tag("", fit.origin), known | {"methods": Counter()})
            origin["methods"][method.display] += 1
    credits = {s.generator: s.citation for s in summary.scenarios if s.citation}
    judged = times.judged(summary)
    contests = standings.contests(judged)
    answer = answers.answer(judged, contests)
    # Each section opens by itself, so it explains its terms again, but for those of the answer.
    in_answer: set[str] = set()
    first = glossary.terms([summary.context, *answer.texts], in_answer)
    terms: dict[int, dict[str, str]] = {}
    for exhibits in sections.values():
        explained = set(in_answer)
        terms |= {id(each): glossary.terms(_texts(each), explained) for each in exhibits}
    return _template("report.html.jinja").render(
        summary=summary,
        answer=answer,
        first_terms=first,
        terms=lambda exhibit: terms[id(exhibit)],
        families=grouped(summary.scenarios, lambda s: (s.family, s.is_blind)),
        scenario_keys=_scenario_keys(summary),
        duels=[_outcomes(contest) for contest in contests],
        sections=sections,
        fits=len(rows),
        finished=sum(fit.status == "ok" for *_, fit in rows),
        galleries=galleries.galleries(summary),
        failures=failures,
        notes=notes,
        origins=origins.values(),
        credits=credits,
    )


def notebook(summary: Summary, tables: Sequence[Table]) -> str:
    """A fragment with no script, and no style that could reach the page around it."""
    return _template("notebook.html.jinja").render(summary=summary, tables=tables)


def _template(name: str) -> jinja2.Template:
    environment = templates(Path(__file__).parent / "templates")
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":")}
    environment.tests["table"] = lambda exhibit: isinstance(exhibit, Table)
    environment.tests["turned"] = _is_turned
    environment.filters |= {
        "abridged": lambda name: name if len(name) <= 12 else f"{name[:5]}…{name[-6:]}",
        "command": _command,
        "counted": counted,
        "spans": formats.spans,
        "text": option_text,
    }
    return environment.get_template(name)


def _is_turned(table: Table) -> bool:
    return table.is_shaded and len(table.columns) > _UPRIGHT


def _command(exhibit: Any) -> str:
    """What makes a table or a figure, when it is run in the results folder."""
    if not exhibit.command:
        return "score figures ./"
    if isinstance(exhibit, Table):
        return shlex.join(["score", "table", "./", *exhibit.command, "--format", "latex"])
    return shlex.join(["score", "plot", "./", *exhibit.command, "-o", f"{exhibit.name}.pdf"])


def _texts(exhibit: Any) -> list[str]:
    if not isinstance(exhibit, Table):
        return [exhibit.title, exhibit.caption, *re.findall(r">([^<]+)</text>", exhibit.svg)]
    headings = [text for column in exhibit.columns for text in (column.group, column.label)]
    words = [cell.text for row in exhibit.rows for cell in row if not cell.text[:1].isdigit()]
    return [exhibit.title, exhibit.note, *headings, *exhibit.sections, *words]


def _scenario_keys(summary: Summary) -> dict[str, str]:
    """For the heading of a table's section, the key of the scenario that it names."""
    metrics = ["", *(f": {metric.label}" for metric in summary.metrics)]
    return {s.label + metric: s.key for s in summary.scenarios for metric in metrics}


def _outcomes(contest: Contest) -> dict[str, Any]:
    """Every pair's test, for the script to show once two methods are chosen."""
    methods, found = contest.ranking.methods, {}
    for i, j in permutations(range(len(methods)), 2):
        if methods[i].key < methods[j].key:
            x = contest.outcome(i, j)
            p = "" if x.p is None else f"{x.p:.2g}"
            found[methods[i].key + methods[j].key] = [x.wins, x.ties, x.losses, p, x.verdict]
    scenarios = [s.key for s in contest.ranking.scenarios if s.source == contest.source]
    about = {"data": contest.scope, "metric": contest.ranking.label, "scenarios": scenarios}
    return about | {"pairs": found}
