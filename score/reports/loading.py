"""A study's stored results, for use from Python."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from score.core.contracts import Estimate
from score.core.errors import InputError, listing
from score.reports import requests
from score.reports.summarising import find_methods, matching, narrowed, summarise
from score.reports.summary import Summary
from score.results import columns, folder, runs_file
from score.results.columns import COSTS, SORTABILITY
from score.results.records import StoredData, StoredStudy

if TYPE_CHECKING:
    from matplotlib.figure import Figure


def load(path: str | Path) -> Results:
    """Open a study's results, in any format version.

    Parameters
    ----------
    path : str or Path
        A results folder, or the name of a shipped study such as ``"paper"``.

    Returns
    -------
    Results

    Raises
    ------
    InputError
        If there are no results, or they are damaged or of a newer format.

    Examples
    --------
    >>> results = score.load("paper")
    >>> results.runs.groupby(["graph", "method"])["shd"].mean()
    """
    place = folder.locate(str(path))
    return Results(place, folder.read(place))


@dataclass(frozen=True, eq=False, repr=False)
class Results:
    """A study's fits, with their graphs. ``load`` and ``run_study`` return one.

    Attributes
    ----------
    path : Path
        The folder.
    runs : DataFrame
        A row a fit, with the columns of runs.csv. Numbers are numbers, and a blank is missing.
    study : dict
        The content of study.json: the methods with their options, the scenarios and the metrics.
    format_version : int
    lacks : list of str
        What is not stored, as in format 1, which kept the graphs of one seed.

    Examples
    --------
    >>> results = score.load("paper")
    >>> where = {"graph": "ER4", "noise": "gauss", "seed": 3}
    >>> score.evaluate(results.truth(**where), results.graph("cam", **where))
    """

    path: Path
    _stored: StoredStudy

    @cached_property
    def runs(self) -> pd.DataFrame:
        stored = self._stored
        runs = pd.DataFrame(runs_file.rows(stored), columns=runs_file.header(stored))
        cpu_seconds = columns.longest("cpu_seconds", runs.columns)
        numbers = [*COSTS, cpu_seconds, *stored.metrics, *SORTABILITY]
        return runs.astype(dict.fromkeys(numbers, float))

    @property
    def study(self) -> dict[str, Any]:
        return folder.described(self._stored)

    @property
    def format_version(self) -> int:
        return self._stored.format_version

    @property
    def lacks(self) -> list[str]:
        return self._stored.lacks

    def graph(self, method: str, **where: Any) -> Estimate:
        """A method's answer on one data set.

        Parameters
        ----------
        method : str
            Its label, or the name shown for it.
        **where
            ``seed``, ``generator`` and the generator's options: enough to leave one data set.

        Returns
        -------
        Estimate
            With all that the method gave, but for its p-values.

        Raises
        ------
        InputError
            If no fit or several match, the fit failed, or its graph was not stored.
        """
        data, label = self._fit(method, where)
        fit = data.fits[label]
        if fit.status != "ok":
            raise InputError(f"{label!r} gave no answer on {data} ({fit.status}: {fit.note})")
        if (estimate := fit.estimate(len(data.names or ()))) is None:
            raise self._not_stored(f"the graph of {label!r} on {data}")
        return estimate

    def truth(self, **where: Any) -> np.ndarray:
        """The true graph of one data set.

        Parameters
        ----------
        **where
            As for ``graph``.

        Returns
        -------
        ndarray of shape (d, d)
            A 1 at [i, j] means i → j.
        """
        data = self._data(where)
        if (A := data.adjacency) is None:
            raise self._not_stored(f"the true graph of {data}")
        return A

    def confounded(self, **where: Any) -> np.ndarray | None:
        """The pairs of one data set that truly have a hidden common cause.

        Parameters
        ----------
        **where
            As for ``graph``.

        Returns
        -------
        ndarray of shape (d, d) or None
            Symmetric. None if the generator did not say, or the folder does not hold them.
        """
        return self._data(where).true_pairs

    def origin(self, method: str, **where: Any) -> dict[str, Any]:
        """What made one fit.

        Parameters
        ----------
        method, **where
            As for ``graph``.

        Returns
        -------
        dict
            Its ``commit``, ``dirty``, ``versions`` and ``hardware``, as far as they are stored.
        """
        data, label = self._fit(method, where)
        return dict(data.fits[label].origin)

    def table(
        self,
        metrics: Sequence[str] | str | None = None,
        *,
        methods: Sequence[str] | str | None = None,
        where: Mapping[str, Any] | None = None,
        format: str | None = None,
        width: str | float | None = None,
        math: bool = False,
    ) -> pd.DataFrame | str:
        """Means and standard deviations over the seeds.

        Parameters
        ----------
        metrics : list of str, optional
            Also ``"seconds"`` and ``"peak_mb"``. By default, SHD or else the study's first.
        methods : list of str, optional
            Labels or shown names, in the order wanted. By default, all.
        where : dict, optional
            The scenarios, such as ``{"graph": "ER1", "d": [10, 20]}``.
        format : {"latex", "md", "csv"}, optional
            Return text. LaTeX is a fragment to ``\\input``, which needs booktabs.
        width : str or float, optional
            The room for the LaTeX, such as ``"6.75in"``. By default, one column of two.
        math : bool, default False
            Read ``$...$`` in a method's shown name as mathematics.

        Returns
        -------
        DataFrame or str
            Without ``format``, a row for each scenario and method, and the columns ``mean``, ``sd``
            and ``n`` under each metric.
        """
        summary = narrowed(self._summary, _listed(methods), where, math)
        table = requests.table(summary, _listed(metrics))
        if format is not None:
            return requests.table_text(table, format, width)
        rows: dict[tuple[str, str], dict[tuple[str, str], Any]] = {}
        for record in table.records:
            row = rows.setdefault((record["scenario"], record["display"]), {})
            for key in ("mean", "sd", "n", *["machines"] * ("machines" in record)):
                row[record["metric"], key] = np.nan if record[key] is None else record[key]
        return pd.DataFrame.from_dict(rows, orient="index").rename_axis(["scenario", "method"])

    def plot(
        self,
        kind: str = "points",
        *,
        x: str | None = None,
        y: str | None = None,
        methods: Sequence[str] | str | None = None,
        where: Mapping[str, Any] | None = None,
        width: str | float | None = None,
        style: str | Path | None = None,
        title: str = "",
        math: bool = False,
        out: str | Path | None = None,
    ) -> Figure:
        """Draw one figure.

        Parameters
        ----------
        kind : {"points", "curve", "rank", "pr"}, default "points"
            Each seed as a point; ``y`` against ``x``; mean ranks as a critical-difference diagram;
            precision against recall.
        x : str, optional
            For a curve, a number that the study varies, such as ``"n"``. Needed if there are two.
        y : str, optional
            A metric, ``"seconds"`` or ``"peak_mb"``. By default, SHD or else the study's first.
        methods, where, math
            As for ``table``.
        width : str or float, optional
            The exact width: inches, or text such as ``"3.25in"``, ``"8cm"`` or ``"229pt"``.
        style : str or Path, optional
            A Matplotlib style file, or the name of one of its styles.
        title : str, optional
            By default there is none.
        out : str or Path, optional
            A file to write, ending in .pdf, .svg or .png.

        Returns
        -------
        matplotlib.figure.Figure
        """
        return requests.plot(
            narrowed(self._summary, _listed(methods), where, math),
            kind,
            x=x,
            y=y,
            methods_chosen=methods is not None,
            width=width,
            style=style,
            title=title,
            out=None if out is None else Path(out),
        )

    def __setstate__(self, state: dict[str, Any]) -> None:
        """What a pickle has cached is computed again, by today's code."""
        vars(self).update(path=state["path"], _stored=state["_stored"])

    def __repr__(self) -> str:
        summary = self._summary
        counts = f"{len(summary.settings)} scenarios, {len(summary.methods)} methods"
        lacks = f"; lacks {'; '.join(self.lacks)}" if self.lacks else ""
        size = f"{len(self._stored.fits)} fits, format {self.format_version}"
        return f"<Results in {self.path}: {counts}, {size}{lacks}>"

    def _repr_html_(self) -> str:
        from score.reports import report
        from score.reports.tables import means

        return report.notebook(self._summary, list(means.overview(self._summary)))

    @cached_property
    def _summary(self) -> Summary:
        return summarise(self._stored)

    def _fit(self, method: str, where: dict[str, Any]) -> tuple[StoredData, str]:
        labels = [each.label for each in find_methods(self._summary, method)]
        if labels[1:]:
            raise InputError(f"{method!r} is a grid; name one of {listing(map(repr, labels))}")
        data = self._data(where)
        if labels[0] not in data.fits:
            raise InputError(f"the study did not run {labels[0]!r} on {data}")
        return data, labels[0]

    def _data(self, where: dict[str, Any]) -> StoredData:
        seed = where.pop("seed", None)
        settings = matching(self._summary.settings, where)
        every = [data for setting in settings for data in setting.data_sets]
        found = [data for data in every if seed in (None, data.seed)]
        if not found:
            seeds = listing(map(str, sorted({data.seed for data in every})))
            raise InputError(f"there is no seed {seed!r}; the seeds are {seeds}")
        if found[1:]:
            keys = {k: None for s in settings for k in s.factors}
            open_ = [k for k in keys if len({s.factors.get(k) for s in settings}) > 1]
            open_ += ["seed"] * (len({data.seed for data in found}) > 1)
            raise InputError(f"{len(found)} data sets match; also give {listing(open_)}")
        return found[0]

    def _not_stored(self, what: str) -> InputError:
        return InputError(
            f"{self.path} does not hold {what}. Format 1 kept only the first seed's graphs, and "
            "runs.csv alone has none; running the study again stores them all"
        )


def _listed(words: Sequence[str] | str | None) -> Sequence[str] | None:
    return [words] if isinstance(words, str) else words
