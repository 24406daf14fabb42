"""Two ways of laying out a collection in files, each of which several public collections use."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from io import BytesIO

import numpy as np
import pandas as pd

from score.core.contracts import Dataset
from score.recorded.datasets import check_rows, check_seed, shuffled
from score.recorded.sources import Part, Source


@dataclass(frozen=True)
class Pairs:
    """Cause-effect pairs in Tübingen's layout: ``pairmeta.txt``, and ``pair0001.txt`` onwards.

    Parameters
    ----------
    name : str
        The collection's name in messages.
    source : Source
    numbers : sequence of int
        The pairs that are used. Seed k gives the k-th of them, from 0.
    checksums : str
        That of ``pairmeta.txt`` and then each pair's, with white space between them.
    """

    name: str
    source: Source
    numbers: Sequence[int]
    checksums: str

    def fetch(self) -> None:
        """Download the files, unless they are there."""
        self.source.fetch(*self._parts())

    def seeds(self) -> list[int]:
        """One for each pair."""
        return list(range(len(self.numbers)))

    def dataset(self, seed: int, rows: int | str) -> Dataset:
        """One pair with its weight. The cause comes first at even seeds, and second at odd ones.

        Parameters
        ----------
        seed : int
        rows : int or "all"
            At most this many rows are kept, at random.

        Returns
        -------
        Dataset
        """
        check_rows(rows)
        check_seed(seed, len(self.numbers), self.name)
        meta_file, *tables = self._parts()
        meta, X = self.source.read(meta_file, tables[seed])
        cause, effect, weight = meta[seed]
        X, A = X[:, [int(cause) - 1, int(effect) - 1]], np.array([[0, 1], [0, 0]], np.int8)
        # In Tübingen's files the cause mostly comes first. Alternating evens that out.
        if seed % 2:
            X, A = X[:, ::-1], A.T
        if rows != "all":
            X = X[np.sort(np.random.default_rng(seed).permutation(len(X))[: int(rows)])]
        samples = pd.DataFrame(X, columns=[f"pair{self.numbers[seed]:04d}_{side}" for side in "ab"])
        return Dataset(samples, A, float(weight))

    def _parts(self) -> list[Part]:
        meta, *tables = self.checksums.split()
        # Tübingen's pairs 81 to 83 have a third column that is neither cause nor effect.
        parse = partial(np.loadtxt, usecols=(0, 1))
        return [Part("pairmeta.txt", self._parse_meta, meta)] + [
            Part(f"pair{number:04d}.txt", parse, checksum)
            for number, checksum in zip(self.numbers, tables, strict=True)
        ]

    def _parse_meta(self, file: BytesIO) -> np.ndarray:
        """For each pair: its cause's column, its effect's (both from 1), and its weight."""
        by_number = {row[0]: row[[1, 3, 5]] for row in np.loadtxt(file)}
        return np.array([by_number[number] for number in self.numbers])


@dataclass(frozen=True)
class NumberedSets:
    """Data sets in the layout of GraN-DAG's repository: ``data1.npy`` and ``DAG1.npy`` onwards.

    Parameters
    ----------
    name : str
        The collection's name in messages.
    source : Source
    prefix : str
        The variables are named by this and their position in the file.
    checksums : str
        For each set, that of its samples and then that of its graph, with white space between them.
    """

    name: str
    source: Source
    prefix: str
    checksums: str

    def fetch(self) -> None:
        """Download the files, unless they are there."""
        self.source.fetch(*(part for seed in self.seeds() for part in self._parts(seed)))

    def seeds(self) -> list[int]:
        """One for each data set."""
        return list(range(len(self.checksums.split()) // 2))

    def dataset(self, seed: int) -> Dataset:
        """The set numbered ``seed + 1``, with its columns shuffled."""
        check_seed(seed, len(self.seeds()), self.name)
        X, A = self.source.read(*self._parts(seed))
        samples = pd.DataFrame(X, columns=[f"{self.prefix}{j}" for j in range(len(A))])
        return shuffled(Dataset(samples, A.astype(np.int8)), seed)

    def _parts(self, seed: int) -> list[Part]:
        samples, graph = self.checksums.split()[2 * seed : 2 * seed + 2]
        k = seed + 1
        return [Part(f"data{k}.npy", np.load, samples), Part(f"DAG{k}.npy", np.load, graph)]
