"""Check an estimate against the data, and word the warnings, the most serious first."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass

import numpy as np
from scipy import stats

from score.core.checks import Samples
from score.core.contracts import Estimate
from score.core.errors import listing
from score.core.graphs import reachable
from score.core.parallel import blas_threads
from score.core.prior import Constraints
from score.discovery.diagnostics import Diagnosis, diagnose
from score.discovery.directions import Directions, assess_directions
from score.discovery.methods import DEFAULT_METHOD, MethodTraits
from score.discovery.regression import Regressions, observed
from score.discovery.stability import Stability
from score.discovery.table import with_sorted_levels
from score.estimators.forbidden import missing_edge_warnings

# A column is skewed if both it and its residuals exceed this, after clipping 0.5% at each end.
# By this measure, a Gumbel variable has a skewness of 1.0, and a log-normal one about 3.
SKEW = 1.5
TIED_SHARE = 0.5  # the share of rows at one value
_DEFAULT = f"the default method, {DEFAULT_METHOD}"


@dataclass(frozen=True, eq=False)
class Review:
    """An answer A (d, d) on the varying columns, with all that has been measured of it.

    The ``auxiliary`` columns are not the user's variables, and no warning names them.
    """

    samples: Samples
    A: np.ndarray
    known: Constraints
    traits: MethodTraits
    models: Regressions
    diagnosis: Diagnosis
    directions: Directions
    confounded: np.ndarray | None = None
    auxiliary: Collection[int] = ()

    def notes(self) -> list[str]:
        undirected = "an undirected edge is listed in both directions, with directed = False"
        return [undirected] * bool((self.A & self.A.T).any())

    def warnings(self, cautions: list[str]) -> list[str]:
        """All warnings, from those that invalidate the graph down to those on unproven edges.

        ``cautions`` are the warnings about the table itself, which come in the middle.
        """
        return [
            *self.cycle(),
            *self.forbidden_arrows(),
            *self.reverse_fits_better(),
            *self.skew(),
            *(
                caution + self._edges_at(self.samples.affected_columns.get(caution, ()))
                for caution in cautions
            ),
            *self.linear(),
            *self.residuals(),
        ]

    def cycle(self) -> list[str]:
        arrows = self.A & ~self.A.T
        edges = self._describe_edges(np.argwhere(arrows & reachable(arrows).T))
        said = "the method's graph has a cycle, so no order agrees with all of its edges"
        return [f"{said}: {edges}"] if edges else []

    def forbidden_arrows(self) -> list[str]:
        def added(child: int, parents: tuple[int, ...], other: int) -> tuple[float, int]:
            ours = {child, other} & {*self.auxiliary}
            models = None if ours else self.models.among([child, *parents, other])
            if models is None or len(parents) >= models.most_parents:
                return 0.0, 0
            before, after = models.fit(child, parents), models.fit(child, (*parents, other))
            return 1 - after.share / before.share, len(models.Z)

        X, names = self.samples.values, self.samples.names
        return missing_edge_warnings(X, self.A, self.known, names, added, self.confounded)

    def reverse_fits_better(self) -> list[str]:
        edges = self._describe_edges(np.argwhere(self.directions.reverse_fits_better))
        said = f"the opposite direction fits the data better than {edges}"
        # A method that models the noise as the default does has nothing to gain from it.
        flexible = self.traits.varying_noise and self.traits.any_noise
        return [said + f"; compare with {_DEFAULT}" * (not flexible)] if edges else []

    def skew(self) -> list[str]:
        if self.traits.any_noise:
            return []
        skewed, tied, columns = [], [], map(observed, self.models.Z.T)
        for j, (name, z) in enumerate(zip(self.samples.names, columns, strict=True)):
            counts = np.unique(z, return_counts=True)[1]
            parents = np.flatnonzero(self.A[:, j] & ~self.A[j]).tolist()[: self.models.most_parents]
            if j in self.models.levels or j in self.auxiliary or len(counts) == 2:
                continue
            if counts.max() > TIED_SHARE * len(z):
                tied.append(name)
            elif _is_skewed(z) and _is_skewed(self.models.fit(j, parents).values):
                skewed.append(name)
        found = [
            (skewed, "strongly skewed", "take logarithms or ranks"),
            (tied, "skewed, with most rows at one value such as zero", "take ranks"),
        ]
        return [
            f"{kind}: {listing(map(repr, names))}; the method may join such columns where they "
            f"are independent, so {remedy}, or use {_DEFAULT}{self._edges_at(names)}"
            for names, kind, remedy in found
            if names
        ]

    def linear(self) -> list[str]:
        edges = self._describe_edges(np.argwhere(self.directions.linear))
        said = "nearly linear with Gaussian residuals, so the direction is not identifiable"
        return [f"{said}: {edges}"] if edges else []

    def residuals(self) -> list[str]:
        if self.traits.varying_noise or not self.diagnosis.dependent:
            return []
        edges = self._describe_edges(self.diagnosis.dependent, ranked=True)
        return [
            f"the effect's residuals depend on the cause in {edges}: the noise may not be "
            f"additive, a cause may be missing, or the edge may be reversed; {_DEFAULT}, models "
            "noise that varies"
        ]

    def _edges_at(self, names: Iterable[str]) -> str:
        chosen = np.isin(self.samples.names, list(names))
        edges = self._describe_edges(np.argwhere(self.A & (chosen[:, None] | chosen)))
        return f"; this concerns {edges}" if edges else ""

    def _describe_edges(self, edges: Iterable[Iterable[int]], ranked: bool = False) -> str:
        """List the edges by name, the strongest first unless they are ``ranked`` already."""
        names, effects = self.samples.names, self.diagnosis.effects
        pairs = [(i, j) for i, j in edges if i < j or not self.A[j, i]]
        pairs = [edge for edge in pairs if not {*edge} & {*self.auxiliary}]
        if not ranked:
            pairs.sort(key=lambda edge: -effects[edge].strength if edge in effects else 0)
        marks = [(names[i], "—" if self.A[j, i] else "→", names[j]) for i, j in pairs]
        return listing(f"{cause!r} {mark} {effect!r}" for cause, mark, effect in marks)


def review(
    samples: Samples,
    found: Estimate,
    known: Constraints,
    traits: MethodTraits,
    stability: Stability | None = None,
    n_jobs: int = 1,
    auxiliary: Collection[int] = (),
) -> Review:
    """Measure an answer on ``samples``, whose columns all vary."""
    A, shown = np.asarray(found.adjacency) != 0, with_sorted_levels(samples)
    with blas_threads(1):
        models = Regressions(shown.values, shown.levels)
        diagnosis = diagnose(models, A & ~A.T, shown.binary, n_jobs, auxiliary)
        directions = assess_directions(models, found, diagnosis, known, traits, stability, n_jobs)
    return Review(
        samples, A, known, traits, models, diagnosis, directions, found.confounded, auxiliary
    )


def _is_skewed(x: np.ndarray) -> bool:
    ends = np.sort(x)[[1 + len(x) // 200, -2 - len(x) // 200]]
    return bool(ends[1] - ends[0] > 1e-6 and abs(stats.skew(x.clip(*ends))) > SKEW)
