"""This machine. Every fit notes it, so nothing slow is imported."""

import os
import platform
from contextlib import suppress
from pathlib import Path
from typing import Any


def hardware() -> dict[str, Any]:
    processor = ""
    with suppress(OSError, StopIteration), Path("/proc/cpuinfo").open() as lines:
        processor = next(l for l in lines if l.startswith("model name")).partition(":")[2].strip()
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return {
        "processor": processor or platform.processor() or platform.machine(),
        "cores": cores,
        "memory_gb": round(os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES") / 2**30, 1),
        "system": f"{platform.system()} {platform.machine()}",
    }
