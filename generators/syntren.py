"""Ten sets of simulated gene expression from SynTReN, each of 500 rows and 20 genes, one a seed.

They are standardised by default, to compare with the published figures.
"""

from score import Dataset
from score.recorded.datasets import check_standardize, rescaled
from score.recorded.layouts import NumberedSets
from score.recorded.sources import Source

CITATION = (
    "Van den Bulcke et al. (2006). SynTReN: a generator of synthetic gene expression data for "
    "design and analysis of structure learning algorithms. BMC Bioinformatics 7. These sets: "
    "Lachapelle, Brouillard, Deleu and Lacoste-Julien (2020), under the MIT licence."
)
SOURCE = Source(
    "the SynTReN data",
    "https://raw.githubusercontent.com/kurowasan/GraN-DAG/"
    "d86ab59325730d742d67b4a1c964bde5145a9b9c/data/syntren_p20.zip",
)
CHECKSUMS = """
    112b3df8dd61 065a10526cb2 38549e6ccff3 0f972a68fb0e 2f9437c4fc7b b7e3f499bded
    824ab0aeeb4e 7b4e734254f9 86b22ba9c4e2 b826b3f36750 f1990d3808e3 32886f097e03
    1086407a9cc9 f6999b4a5d54 921863926084 399e539c0f18 2c846fc6edfb e15ab75e5b05
    7d3f4de782c2 195002f6bda9
"""
COLLECTION = NumberedSets("syntren", SOURCE, "g", CHECKSUMS)


def check(*, standardize: str | bool = "after") -> None:
    check_standardize(standardize)


def prepare(**options: object) -> None:
    COLLECTION.fetch()


def seeds(**options: object) -> list[int]:
    return COLLECTION.seeds()


def generate(*, seed: int, standardize: str | bool = "after") -> Dataset:
    return rescaled(COLLECTION.dataset(seed), standardize)
