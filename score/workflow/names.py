"""Readable names for the folders and files of jobs. Each is safe in a path and in a shell."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any

from score.core.digests import digest

_RESERVED = {"data", "written"}


def slug(name: str, options: Mapping[str, Any] | None = None) -> str:
    """Such as ``anm-ER4-gauss-d50``. Two things may have the same one."""
    pairs = sorted((options or {}).items(), key=lambda pair: (type(pair[1]) is not str, pair[0]))
    words = [name, *(v if isinstance(v, str) else f"{k}{v}" for k, v in pairs if v is not None)]
    return "-".join(re.sub(r"[^A-Za-z0-9]+", "_", word) for word in words)[:80]


def distinct(slugs: Sequence[str], identities: Sequence[Any]) -> list[str]:
    """The slugs, with a digest of the identity on those that a file system could confuse."""
    counts = Counter(name.lower() for name in [*slugs, *_RESERVED])
    return [
        name if counts[name.lower()] == 1 else f"{name}-{digest(identity)[:6]}"
        for name, identity in zip(slugs, identities, strict=True)
    ]


def batch(seeds: Sequence[int]) -> str:
    return f"seed{seeds[0]}" if len(seeds) == 1 else f"seeds{seeds[0]}-{seeds[-1]}"
