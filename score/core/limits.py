"""What a table's shape and names must satisfy. These are checked before any cell is read."""

import unicodedata
from collections.abc import Iterable

from score.core.errors import InputError

MIN_ROWS = 20
MAX_ROWS = 1_000_000
MAX_COLUMNS = 2_000
MAX_CELLS = 100_000_000


def check_size(n: int, d: int) -> None:
    """Refuse a table past the limits. It takes the shape alone, so that no memory is spent."""
    if d > MAX_COLUMNS:
        raise InputError(
            f"the table has {d:,} columns, and the limit is {MAX_COLUMNS:,}; choose some with "
            "--columns, or transpose it if its rows are the variables"
        )
    if n > MAX_ROWS:
        raise InputError(f"the table is past the limit of {MAX_ROWS:,} rows; take a sample of them")
    if n * d > MAX_CELLS:
        raise InputError(
            f"the table is past the limit of {MAX_CELLS:,} cells; take a sample of its rows, "
            "or choose some of its columns with --columns"
        )


def composed(text: str) -> str:
    """The text with each accent joined to its letter, so that both ways of storing é are one."""
    return unicodedata.normalize("NFC", text)


def check_names(names: Iterable[str]) -> None:
    """Refuse a name that two columns share."""
    first: dict[str, int] = {}
    for j, name in enumerate(names):
        if (earlier := first.setdefault(composed(name), j)) != j:
            raise InputError(
                f"the name {name!r} is repeated, in columns {earlier + 1} and {j + 1}; "
                "rename one of them"
            )
