"""The three kinds of plug-in, by folder, and the function that each defines."""

from __future__ import annotations

from dataclasses import dataclass


@dataclass(frozen=True)
class Contract:
    """The function of one kind of plug-in, and the arguments that its caller supplies."""

    noun: str
    function: str
    signature: str
    positional: int
    keywords: tuple[str, ...]

    def __str__(self) -> str:
        return f"def {self.function}{self.signature}"


CONTRACTS = {
    "baselines": Contract(
        "method", "fit", "(X, *, seed, **options)", 1, ("seed", "prior", "n_jobs")
    ),
    "generators": Contract("generator", "generate", "(*, seed, **options)", 0, ("seed",)),
    "metrics": Contract("metric", "measure", "(truth, estimate)", 2, ()),
}
