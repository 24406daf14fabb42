"""A real light tunnel: 20 settings and sensors, with 39 edges known from how it is built.

The 10,000 rows are cut into blocks of ``rows``, one a seed. ``rows: all`` is one block.
"""

from functools import partial

import pandas as pd

from score import Dataset, InputError
from score.recorded.datasets import (
    check_rows,
    check_seed,
    check_standardize,
    rescaled,
    shuffled,
    with_effects,
)
from score.recorded.sources import Part, Source, csv_columns

CITATION = (
    "Gamella, Peters and Bühlmann (2025). Causal chambers as a real-world physical testbed for AI "
    "methodology. Data under CC BY 4.0."
)
ROWS = 10_000
# The graph of the makers' case study. Each pair of sensors has two LEDs beside it.
LIGHT_SENSORS = ("ir_1", "vis_1", "ir_2", "vis_2", "ir_3", "vis_3")
EFFECTS = {
    **{colour: ("current", *LIGHT_SENSORS) for colour in ("red", "green", "blue")},
    **{f"pol_{k}": (f"angle_{k}", "ir_3", "vis_3") for k in (1, 2)},
    **{f"l_{k}{led}": (f"ir_{k}", f"vis_{k}") for k in (1, 2, 3) for led in (1, 2)},
}
NAMES = [*EFFECTS, "current", "angle_1", "angle_2", *LIGHT_SENSORS]

SOURCE = Source(
    "the light tunnel data",
    "https://causalchamber.s3.eu-central-1.amazonaws.com/downloadables/"
    "lt_interventions_standard_v1.zip",
    "md5:476664d024f88e8b7640998bb5e9ee33",
)
TABLE = Part("uniform_reference.csv", partial(csv_columns, names=NAMES), "5c4116189d24")


def check(*, rows: int | str = 1000, standardize: str | bool = "none") -> None:
    _block_size(rows)
    check_standardize(standardize)


def prepare(**options: object) -> None:
    SOURCE.fetch(TABLE)


def seeds(*, rows: int | str = 1000, **options: object) -> list[int]:
    return list(range(ROWS // _block_size(rows)))


def generate(*, seed: int, rows: int | str = 1000, standardize: str | bool = "none") -> Dataset:
    n = _block_size(rows)
    block = seed if ROWS // n > 1 else 0  # with only one block, every seed uses it
    check_seed(block, ROWS // n, f"light_tunnel with rows: {rows}")
    (X,) = SOURCE.read(TABLE)
    samples = pd.DataFrame(X[block * n : (block + 1) * n], columns=NAMES)
    return rescaled(shuffled(with_effects(samples, EFFECTS), seed), standardize)


def _block_size(rows: int | str) -> int:
    check_rows(rows)
    if rows != "all" and int(rows) > ROWS:
        raise InputError(f"rows is {rows}, but the light tunnel has {ROWS:,}; use `rows: all`")
    return ROWS if rows == "all" else int(rows)
