"""The stored data sets of an extended study, as its jobs see them.

Each scenario's are copied under ``jobs/``, so a run does not mind if the other folder changes.
"""

from pathlib import Path
from typing import Any

from score.results.records import StoredData, StoredFit
from score.workflow import records
from score.workflow.records import Record


def packed(data: StoredData) -> Record:
    """Without the fits' logs, which stay in the other folder."""
    fits = {label: _plain(fit) | {"log": ""} for label, fit in data.fits.items()}
    return _plain(data) | {"fits": fits}


def facts(data: StoredData) -> list[Any]:
    """What a data set is recognised by."""
    plain = _plain(data)
    return [plain[fact] for fact in ("truth", "sketch", "shared", "confounded")]


def read(jobs: Path, scenario: Record) -> dict[int, StoredData]:
    found = {}
    for seed, data in (
        records.by_seed(jobs / scenario["stored"]).items() if scenario["stored"] else ()
    ):
        fits = {label: StoredFit(**fit) for label, fit in data.pop("fits").items()}
        found[seed] = StoredData(**data, fits=fits)
    return found


def _plain(record: Any) -> Record:
    return {k: v.tolist() if hasattr(v, "tolist") else v for k, v in vars(record).items()}
