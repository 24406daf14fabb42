"""Hand the Numba kernels that one task used to the process that forks the next.

Loading a method's kernels from Numba's cache can take longer than a short fit. Which of them a
method needs, and for which types, is known only once it has run. Only this package's are shared.
"""

import pickle
import sys
from collections.abc import Iterator
from typing import Any


def used() -> str:
    """The signatures that each kernel has in this process, as text for ``load``."""
    found = {place: kernel.signatures for place, kernel in _kernels() if kernel.signatures}
    return pickle.dumps(found).hex() if found else ""


def load(listed: str) -> None:
    """Load them here, without running any. A module that is not imported here is left alone."""
    if listed and (kernels := dict(_kernels())):
        for place, signatures in pickle.loads(bytes.fromhex(listed)).items():
            for signature in signatures if place in kernels else ():
                kernels[place].compile(signature)


def _kernels() -> Iterator[tuple[tuple[str, str], Any]]:
    """Each with its module and name."""
    if "numba" not in sys.modules:
        return
    from numba.core.registry import CPUDispatcher

    for module in [name for name in sys.modules if name.startswith("score.")]:
        for name, value in vars(sys.modules[module]).items():
            if type(value) is CPUDispatcher:
                yield (module, name), value
