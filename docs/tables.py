"""Write the docs' tables from results/. ``make docs`` runs this; CONTRIBUTING.md has the syntax."""

import io
import json
import re
import sys
from functools import cache
from pathlib import Path
from typing import Any

import pandas as pd

import score
from score.core.errors import InputError, unknown
from score.reading.documents import parse_yaml
from score.results.records import plain

ROOT = Path(__file__).resolve().parents[1]
_TABLE = r"(?:^\|.*\n)+"
# A fenced block is matched only so that a marker inside it is left alone.
_MARKED = re.compile(
    rf"^```(?s:.*?)^```|^(<!-- table\b((?s:.*?))-->\n)(?:\n*{_TABLE})?"
    r"|^(<!-- sentence\b((?s:.*?))-->\n)(?:^.+\n)?",
    re.MULTILINE,
)
_KEYS = ("corner", "all", "rows", "columns")
_SENTENCE_KEYS = ("all", "values", "text")
_DEFAULTS = {"from": None, "value": "mean", "format": None, "pool": None, "sd": False, "blank": ""}
_POOLS = ("mean", "min", "max", "count", "list")

Spec = dict[str, Any]


def pages() -> list[Path]:
    return sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/**/*.md")])


def refreshed(page: str) -> str:
    """The page, with the table or the sentence under each marker made anew."""

    def replacement(found: re.Match[str]) -> str:
        if not (found[1] or found[3]):
            return found[0]
        try:
            if found[3]:
                return f"{found[3]}{sentence(parse_yaml(found[4]))}\n"
            return f"{found[1]}\n{table(parse_yaml(found[2]))}"
        except InputError as error:
            line = page.count("\n", 0, found.start()) + 1
            raise InputError(f"line {line}: {error}") from None

    return _MARKED.sub(replacement, page)


def sentence(spec: Spec) -> str:
    """``text`` on one line, with each ``{name}`` filled as a table's cell is, from ``values``."""
    for key in sorted(spec.keys() - _SENTENCE_KEYS):
        raise InputError(unknown("key", key, _SENTENCE_KEYS))
    shared, values = _DEFAULTS | spec.get("all", {}), spec["values"]

    def filled(found: re.Match[str]) -> str:
        if found[1] not in values:
            raise InputError(unknown("value", found[1], values))
        if (text := _cell(shared | values[found[1]])) is None:
            raise InputError(f"nothing is stored for {found[1]!r}")
        return text

    return re.sub(r"\{(\w+)\}", filled, " ".join(spec["text"].split()))


def table(spec: Spec) -> str:
    if "copy" in spec:
        return re.findall(_TABLE, _text(spec["copy"]), re.MULTILINE)[spec.get("number", 1) - 1]
    for key in sorted(spec.keys() - _KEYS):
        raise InputError(unknown("key", key, ["copy", *_KEYS]))
    shared, rows, columns = _DEFAULTS | spec.get("all", {}), spec["rows"], spec["columns"]
    if isinstance(rows, str):
        rows = {name: {rows: name} for name in _records(shared)[rows]}

    cells = pd.DataFrame(None, list(rows), list(columns), object)
    for heading, row in rows.items():
        own = row.get("cells", {})
        for title in sorted(own.keys() - columns.keys()):
            raise InputError(unknown("column", title, columns))
        for title, column in columns.items():
            asked = own.get(title, {})
            if not isinstance(asked, str):
                asked = _cell(shared | column | row | asked | {"cells": None})
            cells.at[heading, title] = asked
    for axis in (0, 1):
        empty = cells.isna().all(axis=axis)
        if empty.any():
            raise InputError(f"nothing is stored for {empty.idxmax()!r}")

    corner = spec.get("corner", "Method")
    lines = [(corner, *columns), *cells.fillna(shared["blank"]).itertuples()]
    head, *body = ("| " + " | ".join(map(str, line)) + " |\n" for line in lines)
    rule = "|" + ":--|" * (1 + corner.count("|")) + "--:|" * len(columns) + "\n"
    return "".join([head, rule, *body])


def _cell(spec: Spec) -> str | None:
    records = _records(spec)
    try:
        values = records[spec["value"]] if spec["value"] in records else records.eval(spec["value"])
    except NameError:
        raise InputError(unknown("value", spec["value"], records.columns)) from None
    values, pool = values.dropna(), spec["pool"]
    if pool == "count":
        return str(len(values))
    if values.empty:
        return None
    if pool not in _POOLS and (pool or len(values) > 1):
        raise InputError(f"{len(values)} records match {_filters(spec)}; `pool` is one of {_POOLS}")

    def text(value: Any) -> str:
        return value if isinstance(value, str) else format(value, spec["format"] or "z.1f")

    words = ", ".join(map(text, [values.agg(pool)] if pool in ("mean", "min", "max") else values))
    used = records.loc[values.index]
    if spec["sd"] and not pool and used["sd"].notna().all():
        words += f" ± {text(used['sd'].item())}"
    if {"n", "seeds"} <= set(used) and used["n"].sum() < used["seeds"].sum():
        words += f" ({used['n'].sum():.0f}/{used['seeds'].sum():.0f})"
    return words


def _filters(spec: Spec) -> Spec:
    return {key: x for key, x in spec.items() if key not in _DEFAULTS and x is not None}


def _records(spec: Spec) -> pd.DataFrame:
    """The lines of a file, or of ``score table --format csv``, that pass the filters."""
    source, filters = spec["from"], _filters(spec)
    if source is None:
        raise InputError("`from` is missing")
    if source.endswith((".csv", ".json")):
        records = _file(source)
    else:
        methods = _listed(filters.pop("method", []))
        records = _means(source, filters.pop("metric", "shd"), json.dumps(filters))
        labels = _study(source).runs["method"].unique()
        for method in sorted(set(methods) - set(labels)):
            raise InputError(unknown("method", method, labels))
        filters = {"method": methods} if methods else {}
    for key, wanted in filters.items():
        if key not in records:
            raise InputError(unknown("filter", key, records.columns))
        records = records[records[key].map(plain).isin(map(plain, _listed(wanted)))]
    return records


def _listed(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value]


@cache
def _study(name: str) -> "score.Results":
    return score.load(ROOT / "results" / name)


@cache
def _means(name: str, metric: str, where: str) -> pd.DataFrame:
    text = _study(name).table(metric, where=json.loads(where), format="csv")
    return pd.read_csv(io.StringIO(text))


@cache
def _file(name: str) -> pd.DataFrame:
    text = _text(name)
    is_csv = name.endswith(".csv")
    return pd.read_csv(io.StringIO(text)) if is_csv else pd.json_normalize(json.loads(text))


def _text(name: str) -> str:
    if not (ROOT / name).is_file():
        raise InputError(f"there is no file {name}")
    return (ROOT / name).read_text("utf-8")


def main(paths: list[Path], check: bool) -> None:
    """With ``check``, nothing is written, and a stale page is an error."""
    for path in paths:
        page = path.read_text("utf-8")
        try:
            fresh = refreshed(page)
        except InputError as error:
            sys.exit(f"{path.relative_to(ROOT)}, {error}")
        if fresh != page and check:
            sys.exit(
                f"{path.name} is stale: run `make docs`, and reread the text around its tables"
            )
        if fresh != page:
            path.write_text(fresh, "utf-8")
            print("rewrote", path.relative_to(ROOT))


if __name__ == "__main__":
    main(pages(), check=sys.argv[1:] == ["--check"])
