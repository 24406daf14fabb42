"""What the package raises and warns with when the fault lies in the input."""

from collections.abc import Iterable
from difflib import get_close_matches


class InputError(ValueError):
    """Input that cannot be used. The command line prints the message, with no traceback."""


class DataWarning(UserWarning):
    """Input that can be used, but that may make the answer unreliable."""


def unknown(kind: str, word: object, valid: Iterable[object]) -> str:
    """Say that ``word`` is no valid ``kind``, and name the nearest one that is."""
    words = [str(choice) for choice in valid]
    by_lower = {choice.lower(): choice for choice in words}
    message = f"unknown {kind} {word!r}"
    for nearest in get_close_matches(str(word).lower(), by_lower, n=1, cutoff=0.5):
        message += f"; did you mean {by_lower[nearest]!r}?"
    listed = ", ".join(words[:25]) + (", ..." if len(words) > 25 else "")
    return f"{message} (valid: {listed or 'none'})"
