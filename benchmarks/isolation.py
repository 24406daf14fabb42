"""Run one measurement in a process of its own, so that its peak memory is its own."""

import os
import resource
import sys
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from typing import Any

from score.workflow import provenance

Measurement = dict[str, Any]


def isolated(case: Callable[..., Measurement], *arguments: Any, threads: int) -> Measurement:
    """What ``case`` returns, with ``peak_mb``: that of the whole process, imports included."""
    for library in ("OMP", "OPENBLAS", "MKL", "RAYON"):
        os.environ[f"{library}_NUM_THREADS"] = str(threads)
    return in_new_process(_with_peak, case, *arguments)


def in_new_process(case: Callable[..., Measurement], *arguments: Any) -> Measurement:
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        return pool.submit(case, *arguments).result()


def _with_peak(case: Callable[..., Measurement], *arguments: Any) -> Measurement:
    result = case(*arguments)
    who = resource.RUSAGE_CHILDREN if result.pop("external", False) else resource.RUSAGE_SELF
    return {"peak_mb": megabytes(resource.getrusage(who))} | result


def megabytes(usage: resource.struct_rusage) -> int:
    return round(usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024) / 1e6)


def machine() -> str:
    """A sentence on the hardware and software."""
    hardware, software = provenance.hardware(), provenance.software()
    versions = ", ".join(f"{name} {version}" for name, version in software["versions"].items())
    commit = (software["commit"] or "unknown")[:10] + (", edited" if software["dirty"] else "")
    return (
        f"{hardware['processor']}, {hardware['cores']} cores, {hardware['system']}. "
        f"Commit {commit}. {versions}."
    )
