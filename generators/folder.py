"""Your own data: a folder with data.csv and truth.csv, or a folder of such folders, one a seed.

A confounded.csv beside them lists the pairs that have a hidden common cause.
``name`` only labels the scenario in tables and figures.
"""

from pathlib import Path

from score import Dataset, InputError
from score.recorded.datasets import check_seed, check_standardize, read_dataset, rescaled

FILES = ("data.csv", "truth.csv")
NO_TRUTH = (
    ", and a study needs the true graph. To see where methods agree on a table without one, "
    "run `score discover DATA --method a,b,c`"
)


def check(*, path: str, name: str = "", standardize: str | bool = "none") -> None:
    check_standardize(standardize)
    _data_sets(path)


def inputs(*, path: str, name: str = "", standardize: str | bool = "none") -> list[Path]:
    return [file for folder in _data_sets(path) for file in _files(folder)]


def generate(*, seed: int, path: str, name: str = "", standardize: str | bool = "none") -> Dataset:
    folders = _data_sets(path)
    if folders == [_root(path)]:  # with only one data set, every seed uses it
        seed = 0
    check_seed(seed, len(folders), path)
    return rescaled(read_dataset(*_files(folders[seed])), standardize)


def _files(folder: Path) -> list[Path]:
    return [*(folder / file for file in FILES), *folder.glob("confounded.csv")]


def _root(path: str) -> Path:
    if not isinstance(path, str | Path) or not path:
        raise InputError(f"path must be a folder's name, not {path!r}; put it in quotation marks")
    return Path(path).expanduser()


def _data_sets(path: str) -> list[Path]:
    root = _root(path)
    if not root.is_dir():
        raise InputError(f"there is no folder {path} (a path starts from the working directory)")
    inside = sorted(child for child in root.iterdir() if not child.name.startswith("."))
    found = [f for f in [root, *inside] if any((f / file).is_file() for file in FILES)]
    if not found:
        raise InputError(f"{path} holds neither data.csv and truth.csv nor folders that do")
    if root in found:
        found = [root]
    # Skipping a half-filled folder would silently shift every later seed.
    for folder in found:
        for file in FILES:
            if not (folder / file).is_file():
                raise InputError(f"{folder} has no {file}{NO_TRUTH if file == 'truth.csv' else ''}")
    return found
