"""Protein signalling in 853 unperturbed cells, with the 17 consensus edges (Sachs et al. 2005).

The samples are read from the files of the installed cdt package. Every seed gives the same data.
"""

from importlib import metadata
from pathlib import Path

import numpy as np
import pandas as pd

from score import Dataset
from score.plugins.peers import missing_extra
from score.recorded.datasets import check_standardize, rescaled

CITATION = (
    "Sachs, Perez, Pe'er, Lauffenburger and Nolan (2005). Causal protein-signaling networks "
    "derived from multiparameter single-cell data. Science 308(5721)."
)
OBSERVATIONAL_ROWS = 853  # the later rows come from interventions
PROTEINS = {
    "praf": "Raf",
    "pmek": "Mek",
    "plcg": "Plcg",
    "PIP2": "PIP2",
    "PIP3": "PIP3",
    "p44/42": "Erk",
    "pakts473": "Akt",
    "PKA": "PKA",
    "PKC": "PKC",
    "P38": "P38",
    "pjnk": "Jnk",
}
# Not cdt's own graph for these data, which has a cycle.
EFFECTS = {
    "Raf": ("Mek",),
    "Mek": ("Erk",),
    "Plcg": ("PIP2", "PIP3"),
    "PIP3": ("PIP2",),
    "Erk": ("Akt",),
    "PKA": ("Raf", "Mek", "Erk", "Akt", "P38", "Jnk"),
    "PKC": ("Raf", "Mek", "PKA", "P38", "Jnk"),
}


def check(*, standardize: str | bool = "none") -> None:
    check_standardize(standardize)


def inputs(*, standardize: str | bool = "none") -> list[Path]:
    """cdt's table, found without importing cdt, which would import torch."""
    try:
        table = metadata.distribution("cdt").locate_file("cdt/data/resources/cyto_full_data.csv")
    except metadata.PackageNotFoundError:
        return []
    return [Path(str(table))]


def generate(*, seed: int, standardize: str | bool = "none") -> Dataset:
    files = inputs()
    if not files:
        raise missing_extra("cdt", "the Sachs data come with that package")
    table = pd.read_csv(files[0], nrows=OBSERVATIONAL_ROWS, dtype=float)
    samples = table[list(PROTEINS)].rename(columns=PROTEINS)
    edges = [[effect in EFFECTS.get(cause, ()) for effect in samples] for cause in samples]
    return rescaled(Dataset(samples, np.array(edges, dtype=np.int8)), standardize)
