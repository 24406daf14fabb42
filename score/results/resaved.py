"""Undo what pandas, R and spreadsheets change when they save a runs.csv again.

They change the file's encoding and separator, add a column of row names, and respell cells: 1000
becomes 1000.0, ``true`` becomes TRUE, and "007" becomes 7. study.json still has the names and
options as they were, so a respelt cell is matched with those.
"""

import csv
import io
import math
import re
from collections.abc import Collection, Mapping
from typing import Any, NamedTuple

from score.core.errors import InputError
from score.results.columns import option_text
from score.writing.escaping import from_spreadsheet_cell

ADVICE = "If a spreadsheet changed it, restore the file, or import its columns as text"
# The headings that row names get, also after a second trip through pandas, R or readr.
_ROW_NAMES = re.compile(r"|Unnamed[:.][ .]0(\.\d+)?|X(\.\d+)?|\.\.\.\d+|V1|index|level_0")
_NUMBER = re.compile(r"[+-]?(\d+[.,]?\d*|[.,]\d+)([eE][+-]?\d+)?")
_DATE = re.compile(r"\d\d?[-.] ?[^\W\d]{3}|[^\W\d]{3}[- ]\d\d|\d\d?[./]\d\d?[./]\d{4}")
_BOOLEANS = {"true": "true", "T": "true", "false": "false", "F": "false"}
_READ_AS_MISSING = ("NA", "N/A", "n/a", "NaN", "nan", "None", "NULL", "null", "#N/A", "<NA>")


class Sheet(NamedTuple):
    """The headings, and each line's cells by its number.

    resaved: whether the file's form shows that another program saved it.
    """

    names: list[str]
    lines: dict[int, list[str]]
    resaved: bool


def parse(raw: bytes) -> Sheet:
    """The cells as text, without row names or empty columns, and with R's NA as a blank."""
    # The format is UTF-8. chardet would call it binary if a method's error holds colour codes.
    try:
        text, is_utf8 = raw.decode(), True
    except UnicodeDecodeError:
        from score.reading.sources import text_encoding

        text, is_utf8 = raw.decode(text_encoding(raw)), False
    first = text.partition("\n")[0]
    separator = max(",;\t", key=first.count)
    reader = csv.reader(io.StringIO(text.lstrip("\ufeff"), newline=""), delimiter=separator)
    names = next(reader, [])
    lines = {reader.line_num: row for row in filter(any, reader)}  # noqa: B035
    for line, row in lines.items():
        if len(row) != len(names):
            raise InputError(f"line {line}: {len(row)} cells under {len(names)} headings")

    start = next((j for j, name in enumerate(names) if not _ROW_NAMES.fullmatch(name)), 0)
    kept = [j for j in range(start, len(names)) if names[j] or any(r[j] for r in lines.values())]
    cells = {row[j] for row in lines.values() for j in kept}
    # R quotes the headings. readr does not, but it leaves no cell blank.
    from_r = first.lstrip("\ufeff").startswith('"') or ("NA" in cells and "" not in cells)
    is_ours = is_utf8 and first.startswith("generator,") and not first.endswith(("\r", ","))

    def cleaned(row: list[str], missing: str = "") -> list[str]:
        return ["" if row[j] == missing else from_spreadsheet_cell(row[j]) for j in kept]

    lines = {line: cleaned(row, "NA" if from_r else "") for line, row in lines.items()}
    return Sheet(cleaned(names), lines, from_r or not is_ours)


def use_decimal_points(lines: Mapping[int, dict[str, str]], numeric: Collection[str]) -> None:
    """Replace decimal commas in the ``numeric`` columns, in place."""
    examples: dict[bool, str] = {}
    for line, cells in lines.items():
        for name in numeric:
            cell = cells[name]
            if ("," in cell or "." in cell) and _NUMBER.fullmatch(cell):
                examples.setdefault("," in cell, f"{name} is {cell!r} on line {line}")
                cells[name] = cell.replace(",", ".")
    if len(examples) > 1:
        raise InputError(
            f"{' and '.join(examples.values())}, so one of the two marks may separate thousands. "
            "Save the file with one decimal mark and no such separators"
        )


def commit(cell: str) -> str:
    """A commit that was rounded as a number, as in 1.7848E+11, is no longer known."""
    cell = cell.removesuffix(".0")
    return "" if re.search(r"[.,+]|^[Ii]nf$", cell) else cell


class Originals:
    """The headings, labels and scenarios as the study.json in ``metadata`` spells them."""

    def __init__(self, metadata: Mapping[str, Any], resaved: bool) -> None:
        self._resaved = resaved
        self._labels = {str(entry["label"]) for entry in metadata.get("methods", [])}
        self._headings = {str(entry["name"]) for entry in metadata.get("metrics", [])}
        self._scenarios: list[tuple[dict[str, str], Any]] = []
        for entry in metadata.get("scenarios", []):
            if isinstance(options := entry.get("options", {}), dict):
                cells = {name: option_text(value) for name, value in options.items()}
                cells["generator"] = str(entry["generator"])
                self._scenarios.append((cells, entry.get("seeds")))
                self._headings |= set(options)
        self._matches: dict[tuple[str, ...], list[tuple[dict[str, str], Any]]] = {}

    def heading(self, name: str) -> str:
        """R turns a heading such as ``top-k`` into ``top.k``."""
        found = [old for old in self._headings if name in (_r_name(old), *_recoded(old))]
        return found[0] if len(found) == 1 and name not in self._headings else name

    def label(self, cell: str) -> str:
        if cell in self._labels:
            return cell
        found = sorted(label for label in self._labels if _can_become(label, cell))
        if len(found) > 1:
            raise InputError(f"the method {cell!r} may be {found[0]!r} or {found[1]!r}. {ADVICE}")
        return found[0] if found else cell

    def scenario(self, cells: dict[str, str], seed: int) -> dict[str, str]:
        """A row's cells for the generator and its options, as they were first written."""
        key = tuple(cells.values())
        if key not in self._matches:
            self._matches[key] = [
                ({name: old.get(name, "") for name in cells}, seeds)
                for old, seeds in self._scenarios
                if all(_can_become(old.get(name, ""), cells.get(name, "")) for name in old | cells)
            ]
        matches = self._matches[key]
        found = [old for old, seeds in matches if isinstance(seeds, list) and seed in seeds]
        found = found or [old for old, _ in matches]
        if cells in found:
            return cells
        if not found:
            return self._unlisted(cells) if self._resaved else cells
        for name, cell in cells.items():
            if len(options := sorted({old[name] for old in found})) > 1:
                raise InputError(
                    f"{name} is {cell!r}, which may be {options[0]!r} or {options[1]!r}. {ADVICE}"
                )
        return found[0]

    def _unlisted(self, cells: dict[str, str]) -> dict[str, str]:
        """A scenario that study.json lacks gets the usual spelling of each number and boolean."""
        for name, cell in cells.items():
            if _DATE.fullmatch(cell) and all(old.get(name) != cell for old, _ in self._scenarios):
                raise InputError(f"{name} is {cell!r}, which looks like a date. {ADVICE}")
        return {name: _usual_spelling(cell) for name, cell in cells.items()}


def _can_become(old: str, cell: str) -> bool:
    """Whether some program could read ``old`` and then write ``cell``."""
    if cell == old or cell in _recoded(old) or (not cell and old in _READ_AS_MISSING):
        return True
    if _NUMBER.fullmatch(old) and _NUMBER.fullmatch(cell):
        before, after = (float(text.replace(",", ".")) for text in (old, cell))
        # A spreadsheet rounds a long number, but to no fewer than six digits.
        is_rounded = len(cell) > 6 and not cell.isdecimal()
        return math.isclose(before, after, rel_tol=1e-5 if is_rounded else 0)
    return _BOOLEANS.get(old, _BOOLEANS.get(old.lower())) == cell.lower()


def _recoded(text: str) -> tuple[str, str]:
    """The text after it was saved as Windows-1252, and after its UTF-8 was read as that."""
    saved = text.encode("cp1252", "replace").decode("cp1252")
    return saved, text.encode(errors="replace").decode("cp1252", "replace")


def _r_name(name: str) -> str:
    return re.sub(r"[^\w.]", ".", name if re.match(r"[^\W\d_]|\.(?!\d)", name) else f"X{name}")


def _usual_spelling(cell: str) -> str:
    if cell in ("TRUE", "True", "FALSE", "False"):
        return cell.lower()
    if not _NUMBER.fullmatch(cell) or cell.lstrip("+-").isdecimal():
        return cell
    value = float(cell.replace(",", "."))
    return cell if math.isinf(value) else str(int(value) if value.is_integer() else value)
