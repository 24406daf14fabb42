"""report.html: one file that loads nothing and runs no script."""

from base64 import b64encode
from pathlib import Path

import pandas as pd

from score.bench.render import drawings, formats
from score.bench.render.figures import Picture
from score.bench.render.formats import Table
from score.bench.render.summary import Study
from score.bench.results import option_text
from score.writing.templates import templates


def page(study: Study, tables: list[Table], pictures: list[Picture]) -> str:
    environment = templates(Path(__file__).parent)
    environment.filters |= {
        "base64": lambda content: b64encode(content).decode(),
        "spans": formats.spans,
        "text": option_text,
    }
    runs = study.results.runs
    noted = runs[~_failed(runs) & (runs["note"] != "")]
    return environment.get_template("report.html.jinja").render(
        study=study,
        about=study.results.study,
        fits=len(runs),
        finished=(runs["status"] == "ok").sum(),
        tables={table.name: table for table in tables},
        pictures=pictures,
        galleries=drawings.galleries(study),
        failures=[
            (scenario.label, run)
            for scenario in study.scenarios
            for run in scenario.runs[_failed(scenario.runs)].to_dict("records")
        ],
        notes={
            label: rows["note"].value_counts(sort=False).to_dict()
            for label, rows in noted.groupby("method")
        },
    )


def _failed(runs: pd.DataFrame) -> pd.Series:
    """A finished fit has a log where one of its metrics failed."""
    return (runs["status"] != "ok") | (runs["log"] != "")
