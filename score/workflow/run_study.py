"""Run a study from Python."""

import os
import warnings
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from score import study as studies
from score.core.errors import InputError
from score.core.options import check_count
from score.reports.loading import Results, load
from score.workflow.launch import launch


def run_study(
    study: str | os.PathLike[str] | Mapping[str, Any],
    out: str | os.PathLike[str] | None = None,
    *,
    cores: int | None = None,
    retry_failed: bool = False,
    force: bool = False,
) -> Results:
    """Run a study, as ``score bench`` does, and open its results.

    Only the jobs that ``out`` does not hold yet are run. Progress goes to standard error.

    Parameters
    ----------
    study : str, path or dict
        A shipped study's name, a study file, or the mapping that such a file would hold.
    out : str or path, optional
        The results folder. By default ``results/NAME``, where a dict's name is ``study``.
    cores : int, optional
        The cores to use. By default, all.
    retry_failed : bool, default False
        Run the fits that failed or timed out again.
    force : bool, default False
        Replace the rows of another study in ``out``.

    Returns
    -------
    Results
        As from ``score.load(out)``. A fit that failed is a row with its status, and a warning.

    Raises
    ------
    InputError
        If the study has a mistake, or ``out`` cannot take it.
    RuntimeError
        If the run could not finish, as on a full disk. The same call resumes it.

    Examples
    --------
    >>> import score
    >>> data = {"generator": "anm", "graph": "ER1", "d": 5, "n": 100}
    >>> results = score.run_study({"seeds": 2, "data": [data], "methods": ["empty"]})
    >>> results.runs[["seed", "method", "status", "shd"]]
       seed method status  shd
    0     0  empty     ok  5.0
    1     1  empty     ok  5.0
    """
    if cores is not None:
        check_count("cores", cores)
    if not isinstance(study, str | os.PathLike | Mapping):
        raise InputError(f"a study is a name, a path or a dict, not a {type(study).__name__}")
    loaded = studies.load(study if isinstance(study, Mapping) else studies.locate(os.fspath(study)))
    folder = Path("results", loaded.name) if out is None else Path(out).expanduser()
    settings = ["--cores", str(cores)] if cores else []
    flags = ("retry_failed=True", "force=True")
    if launch(loaded, folder, retry_failed, settings=settings, force=force, flags=flags):
        warnings.warn("some fits failed: see `status` and `note` in the runs", stacklevel=2)
    return load(folder)
