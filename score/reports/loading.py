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
from score.reports import naming, on_request
from score.reports.grouping import summarise
from score.reports.naming import relabelled
from score.reports.selection import find_methods, matching, narrowed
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
    >>> import score
    >>> runs = score.load("paper").runs
    >>> len(runs), sorted(set(runs["method"]))
    (160, ['cam', 'grandag', 'score', 'varsort'])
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
    >>> import score
    >>> results = score.load("paper")
    >>> where = {"graph": "ER4", "noise": "gauss", "seed": 3}
    >>> int(results.truth(**where).sum()), results.graph("cam", **where).adjacency.shape
    (200, (50, 50))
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
        transpose: bool = False,
        labels: Mapping[str, str] | None = None,
    ) -> pd.DataFrame | str:
        """Means and standard deviations over the seeds.

        Parameters
        ----------
        metrics : list of str, optional
            Also ``"seconds"``, ``"cpu_seconds"`` and ``"peak_mb"``. By default, SHD or else the
            study's first.
        methods : list of str, optional
            Labels or shown names, in the order wanted. By default, all.
        where : dict, optional
            The scenarios, such as ``{"graph": "ER1", "d": [10, 20]}``.
        format : {"latex", "md", "csv"}, optional
            Return text. LaTeX is a fragment to ``\\input``, which needs booktabs.
        width : str or float, optional
            The room for the LaTeX, such as ``"6.75in"``. By default, one column of two.
        math : bool, default False
            Read ``$...$`` in a method's shown name, and in ``labels``, as mathematics.
        transpose : bool, default False
            Give each scenario a row, and each method a column.
        labels : dict, optional
            Other text for a method, a metric, a scenario or an option, such as
            ``{"cam": "CAM (ours)", "shd": "Errors"}``. A figure's axes are ``"x"`` and ``"y"``.

        Returns
        -------
        DataFrame or str
            Without ``format``, a row for each scenario and method, and the columns ``mean``, ``sd``
            and ``n`` under each metric. With ``transpose``, those stand under each method.
        """
        summary = relabelled(narrowed(self._summary, _listed(methods), where, math), labels or {})
        if format is not None:
            return on_request.table_text(summary, _listed(metrics), transpose, format, width)
        rows: dict[Any, dict[tuple[str, ...], Any]] = {}
        for record in on_request.table(summary, _listed(metrics)).records:
            scenario, method = record["scenario"], record["display"]
            row = rows.setdefault(scenario if transpose else (scenario, method), {})
            for key in ("mean", "sd", "n", *["machines"] * ("machines" in record)):
                column = *[method] * transpose, summary.word(*[record["metric"]] * 2), key
                row[column] = np.nan if record[key] is None else record[key]
        names = ["scenario"] if transpose else ["scenario", "method"]
        return pd.DataFrame.from_dict(rows, orient="index").rename_axis(names)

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
        labels: Mapping[str, str] | None = None,
        out: str | Path | None = None,
    ) -> Figure:
        """Draw one figure.

        Parameters
        ----------
        kind : {"points", "curve", "rank", "pr", "time", "edges"}, default "points"
            Each seed as a point; ``y`` against ``x``; mean ranks; precision against recall; ``y``
            against the CPU time of a fit; how often each named edge is found, reversed or missed.
        x : str, optional
            For a curve, a number that the scenarios vary, such as ``"n"``, or an option in a
            method's grid. It is needed if there are two.
        y : str, optional
            A metric, ``"seconds"``, ``"cpu_seconds"`` or ``"peak_mb"``. By default, SHD or else the
            study's first.
        methods, where, math, labels
            As for ``table``. For ``"edges"``, ``where`` may also name a ``seed``.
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
        where = dict(where or {})
        seeds = where.pop("seed", None) if kind == "edges" else None
        return on_request.plot(
            relabelled(narrowed(self._summary, _listed(methods), where, math), labels or {}),
            kind,
            x=x,
            y=y,
            methods_chosen=methods is not None,
            seeds=None if seeds is None else [*map(str, np.atleast_1d(seeds))],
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
        counts = f"{len(summary.scenarios)} scenarios, {len(summary.methods)} methods"
        lacks = f"; lacks {'; '.join(self.lacks)}" if self.lacks else ""
        size = f"{len(self._stored.fits)} fits, format {self.format_version}"
        return f"<Results in {self.path}: {counts}, {size}{lacks}>"

    def _repr_html_(self) -> str:
        from score.reports import page
        from score.reports.tables import means

        return page.notebook(self._summary, list(means.overview(self._summary)))

    @cached_property
    def _summary(self) -> Summary:
        return summarise(self._stored)

    @cached_property
    def _label_keys(self) -> set[str]:
        return set(naming.keys(self._summary))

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
        scenarios = matching(self._summary.scenarios, where)
        every = [data for scenario in scenarios for data in scenario.data_sets]
        found = [data for data in every if seed in (None, data.seed)]
        if not found:
            seeds = listing(map(str, sorted({data.seed for data in every})))
            raise InputError(f"there is no seed {seed!r}; the seeds are {seeds}")
        if found[1:]:
            keys = {k: None for s in scenarios for k in s.factors}
            open_ = [k for k in keys if len({s.factors.get(k) for s in scenarios}) > 1]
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
