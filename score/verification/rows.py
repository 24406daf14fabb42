"""Checks of the stored files against each other: the plan, the graphs, and one code a label."""

from collections import defaultdict
from collections.abc import Iterator

from score.plugins.code import UNKNOWN, Code
from score.results import entries
from score.results.folder import loose_key
from score.results.records import ANSWER, StoredData, StoredFit, StoredStudy
from score.verification.findings import FAILED, PASSED, UNCHECKED, Finding


def check(study: StoredStudy, graphs: list[StoredData]) -> list[Finding]:
    """``graphs`` is the content of graphs.parquet. Reading the folder has found doubled rows."""
    return [*_rows(study, graphs), *_codes(study)]


def _rows(study: StoredStudy, graphs: list[StoredData]) -> Iterator[Finding]:
    planned: dict[object, str] = {}
    for entry in entries.scenarios(study).values():
        for seed, label in entries.planned(entry):
            data = StoredData(entry["generator"], entry.get("options", {}), seed)
            planned[_row(data, label)] = f"{label} on {data}"
    answered = {_row(data, label): f"{label} on {data}" for data in graphs for label in data.fits}
    has_plan = study.format_version >= 3 and bool(study.metadata)
    for data in study.data_sets:
        for label, fit in data.fits.items():
            row, subject = _row(data, label), f"{label} on {data}"
            cause = _contradiction(fit)
            if has_plan and row not in planned:
                cause = "study.json plans no such fit"
            elif graphs and study.format_version >= 2 and row not in answered:
                cause = "graphs.parquet has no such fit"
            for expected in (planned, answered):
                expected.pop(row, None)
            if cause:
                yield Finding("rows", FAILED, cause, subject)
            elif has_plan:
                yield Finding("rows", PASSED)
            else:
                yield Finding(
                    "rows", UNCHECKED, "the folder does not say what was planned", subject
                )
    for subject in (planned | answered).values():
        yield Finding("rows", FAILED, "the fit is missing from runs.csv", subject)


def _row(data: StoredData, label: str) -> object:
    return loose_key(data), label


def _contradiction(fit: StoredFit) -> str | None:
    has_answer = any(getattr(fit, part) is not None for part in ANSWER)
    if fit.status == "ok":
        return "its status is ok, but it gave no answer" if fit.whole and not has_answer else None
    if has_answer or any(value is not None for value in fit.values.values()):
        return f"its status is {fit.status}, but it has an answer or metrics"
    return None


def _codes(study: StoredStudy) -> Iterator[Finding]:
    codes: dict[str, dict[str, list[StoredData]]] = defaultdict(lambda: defaultdict(list))
    for data in study.data_sets:
        for label, fit in data.fits.items():
            codes[label][fit.code].append(data)
    described = entries.methods(study)
    for label, found in codes.items():
        code = Code.of(described.get(label, {}))
        own = code.digest if code else max(found, key=lambda digest: len(found[digest]))
        for digest in found.keys() - {own}:
            cause = f"its code is {digest or UNKNOWN}, and the label's is {own or UNKNOWN}"
            yield from (Finding("labels", FAILED, cause, f"{label} on {d}") for d in found[digest])
        if found.keys() == {own} and own:
            yield Finding("labels", PASSED)
        elif found.keys() == {own}:
            yield Finding("labels", UNCHECKED, "its code is unknown, as before format 3", label)
