"""The decorator with which the package compiles every Numba function."""

import logging
from collections.abc import Callable
from functools import cache
from typing import Any

from numba import njit


def compiled(**options: Any) -> Callable[[Callable[..., Any]], Any]:
    """Numba's ``njit`` with these options, without the GIL, and cached on disk if possible."""

    def decorate(function: Callable[..., Any]) -> Any:
        try:
            return njit(cache=True, nogil=True, **options)(function)
        except RuntimeError:  # neither the install nor the home folder can be written to
            _warn_of_no_cache()
            return njit(nogil=True, **options)(function)

    return decorate


@cache
def _warn_of_no_cache() -> None:
    logging.getLogger(__name__).warning(
        "Compiled code cannot be saved, so every run compiles it anew. "
        "Set NUMBA_CACHE_DIR to a folder that you can write to."
    )
