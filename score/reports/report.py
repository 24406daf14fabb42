"""report.html: one file that loads nothing. Its one script sorts and filters the tables."""

from base64 import b64encode
from collections import Counter
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import jinja2

from score.reports import drawings, formats
from score.reports.formats import Table
from score.reports.summary import Summary
from score.results.columns import option_text
from score.results.records import tag
from score.writing.templates import templates

_SCREEN = 1200  # pixels for a table in a window of 1300
_UPRIGHT = 10  # a heat map with more columns turns its headings


def page(summary: Summary, sections: Mapping[str, Sequence[object]]) -> str:
    rows = [
        (setting, data, method, data.fits[method.label])
        for setting in summary.settings
        for data in setting.data_sets
        for method in summary.methods
        if method.label in data.fits
    ]
    notes: dict[str, Counter[str]] = {method.label: Counter() for method in summary.methods}
    origins: dict[str, dict[str, Any]] = {}
    failures = []
    for setting, data, method, fit in rows:
        if fit.status != "ok" or fit.log:  # a finished fit has a log where a metric failed
            failures.append((method.display, setting.label, data.seed, fit))
        elif fit.note:
            notes[method.label][fit.note] += 1
        if any(fit.origin.values()):
            known = {"origin": fit.origin, "letter": summary.machines.get(fit.machine)}
            origin = origins.setdefault(tag("", fit.origin), known | {"methods": Counter()})
            origin["methods"][method.display] += 1
    credits = {s.generator: s.citation for s in summary.settings if s.citation}
    return _template("report.html.jinja").render(
        summary=summary,
        sections=sections,
        fits=len(rows),
        finished=sum(fit.status == "ok" for *_, fit in rows),
        galleries=drawings.galleries(summary),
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
    environment.tests["table"] = lambda exhibit: isinstance(exhibit, Table)
    environment.tests["turned"] = _is_turned
    environment.filters |= {
        "base64": lambda content: b64encode(content).decode(),
        "panels": _panels,
        "spans": formats.spans,
        "text": option_text,
    }
    return environment.get_template(name)


def _is_turned(table: Table) -> bool:
    return table.is_shaded and len(table.columns) > _UPRIGHT


def _panels(table: Table) -> list[list[int]]:
    """A cell may wrap at a space, so its longest word sets the least width of its column."""

    def pixels(text: str) -> float:
        longest = max(map(len, text.replace("± ", "±\N{NBSP}").replace(", ", ",_").split(" ")))
        return 8.5 * longest + 8 if _is_turned(table) else 9.5 * longest + 18

    if _is_turned(table):
        sizes = [max(pixels(row[i].text) for row in table.rows) for i in range(len(table.columns))]
    else:
        sizes = formats.widths(table, pixels)
    return formats.panels(table, [170, *sizes[1:]], _SCREEN)
