"""Samples from a linear Gaussian network of the bnlearn repository: ecoli70 or magic-niab.

The networks' parameters are pgmpy's copy, installed or downloaded. Each seed draws new rows.
"""

import json
from functools import partial
from io import BytesIO

import numpy as np
import pandas as pd

from score import Dataset
from score.core.graphs import causal_order
from score.core.options import check_choice, check_count
from score.recorded.datasets import check_standardize, rescaled, shuffled
from score.recorded.sources import Part, Source, in_package

CITATION = (
    "Scutari (2010). Learning Bayesian networks with the bnlearn R package. Journal of Statistical "
    "Software 35(3). ecoli70: Schäfer and Strimmer (2005). A shrinkage approach to large-scale "
    "covariance matrix estimation and implications for functional genomics. Statistical "
    "Applications in Genetics and Molecular Biology 4(1). magic-niab: Scutari, Howell, Balding and "
    "Mackay (2014). Multiple quantitative trait analysis using Bayesian networks. Genetics 198(1)."
)
NODES = {
    "ecoli70": """
        aceB asnA atpD atpG b1191 b1583 b1963 cchB cspA cspG dnaG dnaJ dnaK eutG fixC flgD folK
        ftsJ gltA hupB ibpB icdA lacA lacY lacZ lpdA mopB nmpC nuoM pspA pspB sucA sucD tnaA yaeM
        yceP ycgX yecO yedE yfaD yfiA ygbD ygcE yhdM yheI yjbO
    """,
    "magic-niab": """
        YR.GLASS HT YR.FIELD MIL FT G418 G311 G1217 G800 G866 G795 G2570 G260 G2920 G832 G1896
        G2953 G266 G847 G942 G200 G257 G2208 G1373 G599 G261 G383 G1853 G1033 G1945 G1338 G1276
        G1263 G1789 G2318 G1294 G1800 YLD FUS G1750 G524 G775 G2835 G43
    """,
}
CHECKSUMS = {"ecoli70": "ed000f0237fc", "magic-niab": "dc4a0e3551bf"}


def _parse(file: BytesIO, names: list[str]) -> np.ndarray:
    """(d + 2, d): the coefficients with causes as rows, then the intercepts and the variances."""
    equations, terms = json.load(file)["cpds"], [*names, "(Intercept)"]
    parameters = np.zeros((len(names) + 2, len(names)))
    for j, name in enumerate(names):
        for term, (value,) in equations[name]["coefficients"].items():
            parameters[terms.index(term), j] = value
        (parameters[-1, j],) = equations[name]["variance"]
    return parameters


def _file(network: str) -> tuple[Source, Part]:
    path = f"pgmpy/utils/example_models/{network}.json"
    source = Source(
        f"the network {network}",
        f"https://raw.githubusercontent.com/pgmpy/pgmpy/v1.1.2/{path}",
        installed=partial(in_package, "pgmpy", path),
        remedy=". pgmpy's wheel there does as well: pip download --no-deps pgmpy==1.1.2",
    )
    parse = partial(_parse, names=NODES[network].split())
    return source, Part(source.name, parse, CHECKSUMS[network])


def check(*, network: str = "ecoli70", n: int = 1000, standardize: str | bool = "none") -> None:
    check_choice("network", network, list(NODES))
    check_count("n", n, least=2)
    check_standardize(standardize)


def prepare(*, network: str = "ecoli70", **options: object) -> None:
    source, part = _file(network)
    source.fetch(part)


def generate(
    *, seed: int, network: str = "ecoli70", n: int = 1000, standardize: str | bool = "none"
) -> Dataset:
    check(network=network, n=n, standardize=standardize)
    source, part = _file(network)
    (parameters,) = source.read(part)
    W, (intercepts, variances) = parameters[:-2], parameters[-2:]
    A = (W != 0).astype(np.int8)
    # Use a separate stream, or a method that draws with the seed would get this very noise.
    X = np.random.default_rng([seed, 0xB41EA]).normal(intercepts, np.sqrt(variances), (n, len(A)))
    for j in causal_order(A):
        X[:, j] += (X * W[:, j]).sum(axis=1)
    samples = pd.DataFrame(X, columns=NODES[network].split())
    return rescaled(shuffled(Dataset(samples, A), seed), standardize)
