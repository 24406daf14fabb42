"""What the package raises and warns with when the fault lies in the input."""

from collections.abc import Iterable
from difflib import get_close_matches

LEAVE_OUT = "with --exclude (in Python, drop it from the table)"


class InputError(ValueError):
    """Input that cannot be used.

    The message names the file, column or option at fault, and what to do about it. The command
    line prints it with no traceback, and exits with status 2.

    See Also
    --------
    DataWarning : For input that can be used, with doubts.

    Examples
    --------
    >>> import score
    >>> try:
    ...     score.discover({"rain": [1, 2, 3], "mud": [2, 1, 4]})
    ... except score.InputError as error:
    ...     print(error)
    too few rows: at least 20 are needed, but the table has 3
    """


class DataWarning(UserWarning):
    """Input that can be used, but that may make the answer unreliable.

    ``discover`` also keeps its warnings as text, in ``Discovery.warnings``.

    See Also
    --------
    InputError : For input that cannot be used.

    Examples
    --------
    >>> import warnings
    >>> import score
    >>> with warnings.catch_warnings(action="ignore", category=score.DataWarning):
    ...     result = score.discover(score.simulate(d=3, n=50).samples)
    >>> any("only 50 rows" in warning for warning in result.warnings)
    True
    """


def unknown(kind: str, word: object, valid: Iterable[object]) -> str:
    """Say that ``word`` is no valid ``kind``, and name the nearest one that is."""
    words = [str(choice) for choice in valid]
    by_lower = {choice.lower(): choice for choice in words}
    message = f"unknown {kind} {word!r}"
    for nearest in get_close_matches(str(word).lower(), by_lower, n=1, cutoff=0.5):
        message += f"; did you mean {by_lower[nearest]!r}?"
    listed = ", ".join(words[:25]) + (", ..." if len(words) > 25 else "")
    return f"{message} (valid: {listed or 'none'})"


def listing(items: Iterable[str], most: int = 12) -> str:
    """The items joined by commas, cut short where a message would become unreadable."""
    found = list(items)
    return ", ".join(found[:most]) + (f" and {len(found) - most} more" if found[most:] else "")
