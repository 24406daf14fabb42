"""Parquet and npy files, whose size is known before their cells are read."""

import math
from collections.abc import Callable
from typing import IO, Any

import numpy as np
import pandas as pd

from score.core.errors import InputError
from score.core.limits import MAX_CELLS, MAX_ROWS, check_names, check_size
from score.reading.layout import INDEX_NAME
from score.reading.sources import check_expansion, parsing, size_of

Choose = Callable[[list[str]], list[int]]


def read_parquet(file: IO[bytes], choose: Choose) -> pd.DataFrame:
    import pyarrow.parquet

    with parsing("Parquet"):
        table = pyarrow.parquet.ParquetFile(file)
        index = (table.schema_arrow.pandas_metadata or {}).get("index_columns", [])
        stored = table.schema_arrow.names
        check_names(stored)
        names = [name for name in stored if name not in index and not INDEX_NAME.fullmatch(name)]
        chosen = [names[j] for j in choose(names)]
        check_size(table.metadata.num_rows, len(chosen))
        check_parquet(file, chosen, MAX_CELLS)
        frame = table.read(chosen, use_threads=False).to_pandas(ignore_metadata=True)[chosen]
    frame.attrs["notes"] = [f"left out the index {name!r}" for name in stored if name not in names]
    return frame


def check_parquet(file: IO[bytes], names: list[str] | None, most_cells: int) -> None:
    """Refuse columns that expand too far: by compression, or by repeating one long value."""
    import pyarrow.compute
    import pyarrow.parquet

    table, packed = pyarrow.parquet.ParquetFile(file), size_of(file)
    wanted = set(table.schema_arrow.names if names is None else names)
    groups = [table.metadata.row_group(k) for k in range(table.num_row_groups)]
    cells, size, texts = 0, 0, []
    for j in range(table.metadata.num_columns):
        column = table.schema.column(j)
        if wanted & {column.path, column.path.partition(".")[0]}:
            count = sum(group.column(j).num_values for group in groups)
            cells += count
            size += sum(group.column(j).total_uncompressed_size for group in groups)
            size += count * (column.length or 0)
            texts += [column.path] * (column.physical_type == "BYTE_ARRAY")
    if cells > most_cells:
        raise InputError(f"the table is past the limit of {most_cells:,} cells")
    check_expansion(size, packed)
    coded = pyarrow.parquet.ParquetFile(file, read_dictionary=texts).read(texts, use_threads=False)
    parts: list[Any] = [chunk for column in coded.columns for chunk in column.chunks]
    for part in parts:
        if isinstance(part, pyarrow.DictionaryArray):
            lengths = pyarrow.compute.binary_length(part.dictionary).take(part.indices)
            size += pyarrow.compute.sum(lengths).as_py() or 0
        elif part.type.num_fields:
            raise InputError("a column holds lists or records of text; leave it out")
    check_expansion(size, packed)


def read_npy(file: IO[bytes], choose: Choose) -> pd.DataFrame:
    array = load_npy(file)
    fields = array.dtype.names
    names = list(fields or (f"x{j}" for j in range(array.shape[1])))
    chosen = choose(names)
    check_size(len(array), len(chosen))
    with parsing("a NumPy array"):
        return pd.DataFrame({names[j]: array[names[j]] if fields else array[:, j] for j in chosen})


def load_npy(file: IO[bytes]) -> np.ndarray:
    """A two-dimensional array, or one of records."""
    npy = np.lib.format
    with parsing("a NumPy array"):
        old = npy.read_magic(file) == (1, 0)
        shape, _, dtype = (npy.read_array_header_1_0 if old else npy.read_array_header_2_0)(file)
        if dtype.hasobject:
            raise InputError("the array holds pickled objects, which are unsafe; save it as floats")
        if len(shape) != (1 if dtype.names else 2):
            raise InputError(f"the array has shape {shape}, not rows and at least 2 columns")
        d = len(dtype.names) if dtype.names else shape[1]
        if shape[0] * d > MAX_CELLS or max(shape[0], d) > MAX_ROWS:  # all of it is loaded
            check_size(shape[0], d)
        if math.prod(shape) * dtype.itemsize > size_of(file):
            raise InputError(f"the file is too short for its array of shape {shape}")
        return npy.read_array(file, allow_pickle=False).astype(dtype.newbyteorder("="), copy=False)
