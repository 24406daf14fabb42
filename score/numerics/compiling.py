"""The decorators with which the package compiles every Numba function.

A user's first fit waits for the compiler. It spends most on array expressions, matrix products and
allocations, once for each type and set of options. So kernels are plain loops, and where they can
they fill arrays that NumPy has made.
"""

import logging
from collections.abc import Callable
from functools import cache
from typing import Any

from numba import njit
from numba.core import event
from numba.extending import register_jitable


def compiled(**options: Any) -> Callable[[Callable[..., Any]], Any]:
    """Numba's ``njit`` with these options, without the GIL, and cached on disk if possible."""
    options |= {"nogil": True, "no_cfunc_wrapper": True}

    def decorate(function: Callable[..., Any]) -> Any:
        try:
            return njit(cache=True, **options)(function)
        except RuntimeError:  # neither the install nor the home folder can be written to
            _warn_of_no_cache()
            return njit(**options)(function)

    return decorate


def subroutine(**options: Any) -> Callable[[Callable[..., Any]], Any]:
    """For a function that only compiled code calls. Called from Python, it runs as plain Python.

    It is quicker to compile, as it needs no entry from Python and no copy for a constant argument.
    """
    return register_jitable(no_cfunc_wrapper=True, **options)


@cache
def _warn_of_no_cache() -> None:
    logging.getLogger(__name__).warning(
        "Compiled code cannot be saved, so every run compiles it anew. "
        "Set NUMBA_CACHE_DIR to a folder that you can write to."
    )


@cache
def _explain_the_wait() -> None:
    logging.getLogger(__name__).warning(
        "score: compiling numerical code, which makes this first run slow. Later runs reuse it."
    )


class _Compilations(event.Listener):
    """Numba sends these events only when it compiles, and not when it loads from its cache."""

    def on_start(self, compilation: event.Event) -> None:
        if compilation.data["dispatcher"].py_func.__module__.startswith("score."):
            _explain_the_wait()

    def on_end(self, compilation: event.Event) -> None:
        pass


event.register("numba:compile", _Compilations())
