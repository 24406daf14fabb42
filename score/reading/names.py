"""Match the names that a user gives to a table's columns."""

from collections.abc import Callable, Iterable, Sequence

from score.core.errors import InputError, unknown
from score.core.limits import check_names, composed
from score.writing.escaping import from_spreadsheet_cell


def match_name(word: str, names: Sequence[str]) -> str:
    """``word`` as ``names`` has it, where they differ only in how accents or spaces are stored."""
    return word if word in names else name_matcher(names)(word)


def name_matcher(names: Iterable[str]) -> Callable[[str], str]:
    """Index ``names`` once, and return a function that does what ``match_name`` does."""
    alike: dict[str, list[str]] = {}
    for name in names:
        alike.setdefault(_normalized(name), []).append(name)
    return lambda word: found[0] if len(found := alike.get(_normalized(word), [])) == 1 else word


def split_names(words: Iterable[object], names: Sequence[str]) -> list[str]:
    """The names meant by ``words``. A word is a list with commas unless it is a name itself."""
    found = []
    for word in [words] if isinstance(words, str) else map(str, words):
        whole = match_name(word, names) in names
        parts = [word] if whole else [part.strip() for part in word.split(",") if part.strip()]
        found += [match_name(part, names) for part in parts]
    return found


def choose_columns(
    names: Sequence[str], columns: Iterable[object] | None, exclude: Iterable[object]
) -> list[int]:
    """The positions of ``columns`` (or of all) less ``exclude``, in the table's order."""
    wanted = list(names) if columns is None else split_names(columns, names)
    unwanted = split_names(exclude, names)
    known = set(names)
    for name in wanted + unwanted:
        if name not in known:
            raise InputError(unknown("column", name, names))
    kept = set(wanted) - set(unwanted)
    # Placeholders for the other columns keep the column numbers in the error message right.
    check_names(name if name in kept else f"\0{j}" for j, name in enumerate(names))
    return [j for j, name in enumerate(names) if name in kept]


def _normalized(name: str) -> str:
    return " ".join(composed(from_spreadsheet_cell(name)).split())
