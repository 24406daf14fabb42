"""graphs.parquet: a row for each true graph, then one for each method's answer on those data."""

import hashlib
import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from score.core.errors import InputError
from score.results.precision import kept_scores
from score.results.records import StoredData, StoredFit, StoredStudy, pairs

#: A file may lack these columns, which are then null.
_OPTIONAL = {
    **dict.fromkeys(("confounded_from", "confounded_to"), pa.list_(pa.int32())),
    "settled": pa.list_(pa.bool_()),
}
_SCHEMA = pa.schema(
    {
        "generator": pa.string(),
        "options": pa.string(),
        "seed": pa.int64(),
        "method": pa.string(),
        "whole": pa.bool_(),
        "names": pa.list_(pa.string()),
        **dict.fromkeys(("causes", "effects", "order"), pa.list_(pa.int32())),
        **dict.fromkeys(("scores", "sketch"), pa.list_(pa.float64())),
        **_OPTIONAL,
    }
)
_ARRAYS = ("causes", "effects", "order", "scores", *_OPTIONAL)


def content(study: StoredStudy) -> bytes:
    sink = pa.BufferOutputStream()
    pq.write_table(
        pa.Table.from_pylist(list(_rows(study)), _SCHEMA),
        sink,
        compression="zstd",
        compression_level=9,
        use_dictionary=False,
        # Each byte of the numbers in a run of its own, where those rounded away vanish.
        use_byte_stream_split=["scores.list.element", "sketch.list.element"],
        write_statistics=False,
        write_page_checksum=True,
    )
    return bytes(sink.getvalue())


def answer_tag(fit: StoredFit) -> str:
    """Ties a row of runs.csv to its answer here. "" where none is stored."""
    arrays = {name: array for name, array in _answer(fit).items() if array is not None}
    found = hashlib.sha256()
    for name, array in arrays.items():
        found.update(name.encode() + array.astype("<f8").tobytes())
    return "a" + found.hexdigest()[:7] if arrays else ""


def read(path: Path) -> list[StoredData]:
    """The data sets, with fits that hold only their answers."""
    found: list[StoredData] = []
    try:
        table = pq.ParquetFile(path, page_checksum_verification=True).read()
        for name, kind in _OPTIONAL.items():
            if name not in table.column_names:
                table = table.append_column(name, pa.nulls(len(table), kind))
        table = table.cast(_SCHEMA)
        arrays = {name: _arrays(table[name]) for name in _ARRAYS}
        for i, row in enumerate(table.drop_columns(list(_ARRAYS)).to_pylist()):
            causes, effects, order, scores, *ends, settled = (arrays[name][i] for name in _ARRAYS)
            edges, confounded = _stacked(causes, effects), _stacked(*ends)
            if row["method"] is None:
                place = row["generator"], json.loads(row["options"]), row["seed"]
                kept = {"names": row["names"], "truth": edges, "sketch": row["sketch"]}
                found.append(StoredData(*place, **kept, confounded=confounded))
            else:
                answer: dict[str, Any] = {"edges": edges, "order": order, "scores": scores}
                found[-1].fits[row["method"]] = StoredFit(
                    "ok", **answer, confounded=confounded, settled=settled, whole=row["whole"]
                )
    except (pa.ArrowException, OSError, ValueError, IndexError, TypeError) as error:
        raise InputError(f"{path} cannot be read: {error}") from None
    return found


def _rows(study: StoredStudy) -> Iterator[dict[str, Any]]:
    for data in study.data_sets:
        options = json.dumps(dict(data.options))
        place = {"generator": data.generator, "options": options, "seed": data.seed}
        truth = _answer(StoredFit("ok", edges=data.truth, confounded=data.confounded))
        yield place | truth | {"names": data.names, "sketch": data.sketch}
        for label, fit in data.fits.items():
            yield place | _answer(fit) | {"method": label, "whole": fit.whole}


def _answer(fit: StoredFit) -> dict[str, Any]:
    def ends(listed: Any) -> Any:
        return (None, None) if listed is None else pairs(listed).T.astype(np.int32)

    (causes, effects), (first, second) = ends(fit.edges), ends(fit.confounded)
    return {
        "causes": causes,
        "effects": effects,
        "order": None if fit.order is None else np.asarray(fit.order, np.int32),
        "scores": None if fit.scores is None else kept_scores(fit.scores).ravel(),
        "confounded_from": first,
        "confounded_to": second,
        "settled": None if fit.settled is None else np.asarray(fit.settled, bool),
    }


def _stacked(first: np.ndarray | None, second: np.ndarray | None) -> np.ndarray | None:
    return None if first is None or second is None else np.column_stack([first, second])


def _arrays(column: pa.ChunkedArray) -> list[np.ndarray | None]:
    return list(column.to_numpy())
