"""What the user asks of the preparation, and what the methods allow it to do."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from score.core.errors import InputError, unknown
from score.core.prior import Prior
from score.discovery.methods import MethodList, MethodTraits
from score.reading.names import match_name

STEPS = ("repeats", "codes", "fills", "groups", "categories", "dummies", "computed", "series")


@dataclass(frozen=True)
class Abilities:
    """What every one of the chosen methods takes."""

    gaps: bool = True
    categories: bool = True
    prior: bool = True

    @classmethod
    def of(cls, methods: MethodList, options: Mapping[str, Any]) -> "Abilities":
        return cls(
            all(MethodTraits.of(plugin).gaps for plugin in methods.plugins),
            methods.take_categories(options),
            not methods.not_accepting("prior"),
        )


@dataclass(frozen=True)
class Request:
    """The arguments of ``discover`` that concern the table, with their names checked.

    skipped: pairs of a step and a column, where None stands for every column.
    """

    groups: Sequence[str] = ()
    categorical: Sequence[str] = ()
    missing: str = "use"
    skipped: Collection[tuple[str, str | None]] = ()
    prior: Prior = field(default_factory=Prior)
    standardize: bool = True
    can: Abilities = Abilities()

    @property
    def keeps_gaps(self) -> bool:
        return self.missing == "use" and self.can.gaps

    def skips(self, step: str, name: str | None = None) -> bool:
        return (step, None) in self.skipped or (step, name) in self.skipped


def skipped_steps(words: Iterable[str], names: Sequence[str]) -> set[tuple[str, str | None]]:
    """Read ``as_is``: words such as "repeats", "codes,fills", "codes:age" and "all"."""
    skipped: set[tuple[str, str | None]] = set()
    for word in words:
        first, _, rest = word.partition(":")
        whole = "," not in first and match_name(rest, names) in names  # a name may hold a comma
        for part in [word] if whole else word.split(","):
            step, colon, column = (text.strip() for text in part.partition(":"))
            if step not in (*STEPS, "all"):
                raise InputError(f"--as-is: {unknown('step', step, (*STEPS, 'all'))}")
            if colon and step == "repeats":
                raise InputError("--as-is: repeats concerns whole rows, and takes no column")
            name = match_name(column, names) if colon else None
            if colon and name not in names:
                raise InputError(f"--as-is: {unknown('column', column, names)}")
            skipped.update((each, name) for each in STEPS if step in (each, "all"))
    return skipped
