"""Numbers as they are written in different countries."""

import re
import unicodedata
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from score.core.errors import InputError
from score.core.limits import composed

_MISSING = re.compile(
    r"|-{1,2}|[.?*–—]|n/?a|n\.a\.|<na>|nat|null|none|missing|#(n/a|div/0!|value!|num!|ref!|name\?)"
    r"|[+-]?(nan|inf|infinity|∞)",
    re.IGNORECASE,
)
_WORDS = {"true": 1.0, "false": 0.0}
_UNITS = "%$€£¥"
_NEGATIVE = re.compile(r"\(([^()+-]+)\)|([^()+-]+)-|[−–](.+)")  # as in (5), 5- and −5
_OTHER = {".": ",", ",": "."}
_NUMERAL = {
    mark: re.compile(
        rf"[+-]?((\d+|[1-9]\d{{0,2}}([{other} ']\d{{3}})+)([{mark}]\d*)?|[{mark}]\d+)"
        r"([eE][+-]?\d+)?"
    )
    for mark, other in _OTHER.items()
}


@dataclass(frozen=True)
class Style:
    """How one column writes its numbers: the decimal mark, and a sign such as % on each.

    fractional: nearly all cells have decimals, so a 1,234 among 1.233 and 1.235 is a typing error.
    That does not hold where other cells group their thousands, as 1,233.5 does.
    words: the column is text, so "none" is a level, as in none, low, high, and not a gap.
    """

    decimal: str = "."
    unit: str = ""
    fractional: bool = False
    words: bool = False

    def value(self, cell: str) -> float | str:
        """The number in a cell; NaN if it is marked missing; else its text, accents composed."""
        text = _plain(cell).replace(self.unit, "", 1).strip()
        stray = self.fractional and self.decimal not in text and _OTHER[self.decimal] in text
        if _NUMERAL[self.decimal].fullmatch(text) and not stray:
            return float(re.sub(f"[{_OTHER[self.decimal]} ']", "", text).replace(",", "."))
        if self.words and text.lower() == "none":
            return cell
        return np.nan if is_missing(text) else _WORDS.get(text.lower(), composed(cell))

    def values(self, cells: Sequence[str]) -> np.ndarray:
        """``value`` for a column: floats, or objects if any cell is text."""
        joined = "".join(cells)
        if "_" not in joined and _OTHER[self.decimal] not in joined:
            plain = cells if self.decimal == "." else [cell.replace(",", ".") for cell in cells]
            try:
                return np.array(plain, dtype=float)
            except ValueError:
                pass
        found = [self.value(cell) for cell in cells]
        return np.array(found, dtype=object if str in map(type, found) else float)


def parse_cell(cell: str) -> float | str:
    """``Style.value`` for a cell that has no column to show its style."""
    return Style("," if cell.rfind(",") > cell.rfind(".") else ".").value(cell)


def is_missing(cell: str) -> bool:
    return bool(_MISSING.fullmatch(cell))


def is_number(cell: str) -> bool:
    """Whether the cell is a number in any style."""
    return bool(_decimal_marks(cell)) or cell.lower() in _WORDS


def is_whole(cell: str) -> bool:
    return bool(re.fullmatch(r"[+-]?\d+", cell))


def find_styles(
    columns: dict[str, list[str]], decimal: str | None, usual: str | None
) -> list[Style]:
    """Each column's style, from its own cells or else from the other columns'.

    1.234 and 1,234 fit both decimal marks. With no better evidence they are refused, unless their
    mark is the ``usual`` one for this kind of file.
    """
    marks = {name: [_decimal_marks(cell) for cell in cells] for name, cells in columns.items()}
    votes = {name: Counter(m for m in found if len(m) == 1) for name, found in marks.items()}
    everywhere = {mark for count in votes.values() for mark in count}
    styles = []
    for name, cells in columns.items():
        mark = decimal or max(votes[name], key=votes[name].__getitem__, default=None)
        if mark is None and len(everywhere) == 1:
            (mark,) = everywhere
        numbers = [cell for cell, found in zip(cells, marks[name], strict=True) if found]
        for cell in numbers if mark is None else ():
            if any(sign in cell for sign in _OTHER if sign != usual):
                raise InputError(
                    f"{cell!r} in {name!r} is ambiguous: its mark may be a decimal or a thousands "
                    "separator; give the decimal mark with --decimal . or --decimal ,"
                )
        unit = next((u for u in _UNITS if numbers and all(u in cell for cell in numbers)), "")
        mark = mark or "."
        fractional = sum(mark in cell for cell in numbers) > 0.8 * len(numbers)
        fractional &= not any("." in cell and "," in cell for cell in numbers)
        words = not any(map(is_number, cells)) and not all(map(is_missing, cells))
        styles.append(Style(mark, unit, fractional and decimal is None, words))
    return styles


def _plain(cell: str) -> str:
    # Only wide forms and spaces are folded: 10² must not become 102.
    text = re.sub(r"[！-～\s]", lambda found: unicodedata.normalize("NFKC", found[0]), cell)
    if negative := _NEGATIVE.fullmatch(text):
        text = "-" + "".join(negative.groups(""))
    return text.replace("−", "-").replace("’", "'")


@lru_cache(256)
def _decimal_marks(cell: str) -> str:
    """The decimal marks under which the cell is a number."""
    text = re.sub(f"[{_UNITS}]", "", _plain(cell), count=1).strip()
    return "".join(mark for mark, numeral in _NUMERAL.items() if numeral.fullmatch(text))
