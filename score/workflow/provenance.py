"""What made a study's results: versions, commit and hardware."""

import json
import os
import platform
import subprocess
from contextlib import suppress
from importlib import metadata
from pathlib import Path
from typing import Any

from score.core.version import __version__
from score.plugins import catalogue

_PACKAGES = (
    *("numpy", "scipy", "numba", "pandas", "gadjid", "pygam", "matplotlib", "snakemake"),
    *("cdt", "gcastle", "causal-learn", "torch", "flopsearch", "dagma", "lingam"),
)
_CODE = ("score", "baselines", "generators", "metrics", "studies", "Snakefile")


def software() -> dict[str, Any]:
    versions = {"score-causal": __version__, "python": platform.python_version()}
    for package in _PACKAGES:
        with suppress(metadata.PackageNotFoundError):
            versions[package] = metadata.version(package)
    commit, dirty = _commit()
    return {"versions": versions, "commit": commit, "dirty": dirty}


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


def _commit() -> tuple[str | None, bool]:
    root = catalogue.shipped("")

    def git(*arguments: str) -> str:
        command = ["git", "--no-optional-locks", "-C", str(root), *arguments]
        return subprocess.run(command, capture_output=True, text=True, check=True).stdout.strip()

    if (root / ".git").exists():
        with suppress(OSError, subprocess.CalledProcessError):
            return git("rev-parse", "HEAD"), bool(git("status", "--porcelain", "--", *_CODE))
    with suppress(metadata.PackageNotFoundError, KeyError):
        # pip notes the commit when it installs from a git URL.
        origin = metadata.distribution("score-causal").read_text("direct_url.json")
        return json.loads(origin or "{}")["vcs_info"]["commit_id"], False
    return None, False
