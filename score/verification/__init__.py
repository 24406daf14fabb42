"""``score verify``: check that a results folder is what it claims to be. Nothing is written."""

import os
import random
import sys
import time
import warnings
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from joblib import Parallel, cpu_count, delayed, parallel_config
from tqdm import tqdm

from score.core.errors import InputError, unknown
from score.results import entries
from score.results import folder as files
from score.verification import data_sets, exhibits, rows
from score.verification.findings import FAILED, Finding

_LINE_SECONDS = 10


def verify(folder: Path, refit: int = 0, labels: Sequence[str] = ()) -> list[Finding]:
    """Every check's outcome.

    ``labels`` limits the checks of data sets and metrics to the rows of those methods. ``refit`` is
    the number of fits to run again, chosen at random. They are of ``labels``, or else of the
    methods that the study added to the results that it extends, or else of any.
    """
    problems: list[str] = []
    try:
        study = files.read(folder, problems.append)
        graphs = files.read_graphs(folder, study.format_version)[1]
    except InputError as error:
        problems.append(str(error))
        return [Finding("rows", FAILED, problem) for problem in problems]
    found = [Finding("rows", FAILED, problem) for problem in problems]
    found += rows.check(study, graphs)

    present = {label: None for data in study.data_sets for label in data.fits}
    for label in labels:
        if label not in present:
            raise InputError(unknown("method", label, present))
    wanted = labels or [x for x in study.metadata.get("added", []) if x in present] or present
    fits = [
        (data.key, label)
        for data in study.data_sets
        for label, fit in data.fits.items()
        if fit.status == "ok" and label in wanted
    ]
    chosen = set(random.sample(fits, min(refit, len(fits))))
    scenarios, methods = entries.scenarios(study), entries.methods(study)
    metrics = [*entries.metrics(study).values()]
    tasks = [delayed(exhibits.check)(folder, study)]
    for data in study.data_sets:
        if labels:
            data = replace(data, fits={k: fit for k, fit in data.fits.items() if k in labels})
            if not data.fits:
                continue
        again = [label for label in data.fits if (data.key, label) in chosen]
        refits = [methods.get(label, {"label": label}) for label in again]
        scenario = scenarios.get(data.scenario, {})
        tasks.append(delayed(data_sets.check)(data, scenario, metrics, refits))
    # As in a study's jobs, so that the same machine gives the same digits.
    os.environ.setdefault("PYTHONHASHSEED", "0")
    with parallel_config("loky", inner_max_num_threads=1), warnings.catch_warnings():
        # Loky replaces a worker that has grown, as on importing PyTorch. No task is lost by that.
        warnings.filterwarnings("ignore", "A worker stopped while some jobs")
        # With one worker, joblib would do the work in this process, under no limit on threads.
        workers = max(2, min(cpu_count(), len(tasks)))
        parts = Parallel(workers, return_as="generator_unordered", batch_size=1)(tasks)
        return found + [finding for part in _tracked(parts, len(tasks)) for finding in part]


def _tracked(parts: Iterable[list[Finding]], total: int) -> Iterator[list[Finding]]:
    """A bar on a terminal, and a line now and then in a log."""
    bar, told = tqdm(parts, "verify", total, leave=False, disable=None), 0.0
    for done, part in enumerate(bar, 1):
        if bar.disable and (time.monotonic() - told > _LINE_SECONDS or done == total):
            told = time.monotonic()
            print(f"verify: {done}/{total} steps done", file=sys.stderr, flush=True)
        yield part
