"""The ``metrics`` of a study."""

from collections.abc import Mapping, Sequence
from typing import Any

from score.plugins import catalogue
from score.plugins.catalogue import Plugin
from score.results.columns import RESERVED
from score.study import values
from score.study.model import Scenario
from score.study.places import Place

_FIRST = ("shd", "sid", "d_top", "precision", "recall", "f1", "parent_aid")


def named(content: Mapping[str, Any], top: Place) -> dict[str, Place]:
    return dict(values.entries(content, "metrics", top))


def read(
    named: dict[str, Place], stored: Sequence[str], scenarios: list[Scenario], top: Place
) -> list[Plugin]:
    """The ``stored`` metrics, of the results extended, are measured too where their files are."""
    standard = list(catalogue.METRICS)
    here = catalogue.usable("metrics") if not named or set(stored) - set(standard) else standard
    # A list of only the user's own metrics is added to the shipped ones.
    implied = here if not named else [] if set(named) & set(standard) else standard
    # Options and metrics share the columns of runs.csv, so an unlisted namesake is left out.
    options = {option for scenario in scenarios for option in scenario.options}
    unnamed = [name for name in (*stored, *sorted(implied, key=_rank)) if name in here]
    chosen = {name: top for name in unnamed if name not in options} | named
    metrics = []
    for name, place in chosen.items():
        with place.blamed():
            metrics.append(catalogue.find("metrics", name))
        if name in RESERVED or name in options:
            raise place.error(f"runs.csv already has a column {name!r}; rename the metric")
    return metrics


def _rank(name: str) -> tuple[int, str]:
    return (*_FIRST, name).index(name), name
