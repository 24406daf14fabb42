"""Short digests of values and of files."""

import hashlib
import json
from pathlib import Path
from typing import Any

from score.core.errors import InputError


def digest(*values: Any) -> str:
    return hashlib.sha256(json.dumps(values, sort_keys=True).encode()).hexdigest()[:12]


def file_digest(path: Path) -> str:
    try:
        with path.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()[:12]
    except OSError as error:
        raise InputError(
            f"results depend on {path}, which cannot be read: {error.strerror}"
        ) from None
