"""No run loses a folder's stored rows. It is refused, or it first copies them aside."""

import time
from pathlib import Path

from score.core.errors import InputError
from score.results import folder as files
from score.results.records import StoredFit, StoredStudy
from score.study.model import Study
from score.plugins.fingerprint import digest
from score.writing.files import check_folder, write_file, write_files

ASIDE = "replaced"


def check(study: Study, out: Path, force: bool, flag: str) -> None:
    """Refuse a run that would drop another study's rows. ``flag`` is how the user says force."""
    check_folder(out)
    if study.base and out.exists() and out.samefile(study.base.folder):
        raise InputError(f"the study extends {out}, so its results need another folder")
    stored = None if force else _stored(out)
    if stored is None or stored.metadata.get("name", study.name) == study.name:
        return
    options = {
        method["label"]: method.get("options") for method in stored.metadata.get("methods", [])
    }
    same = [m for m in study.methods if options.get(m.label, m.options) == m.options]
    kept = set()
    for scenario in study.scenarios:
        labels = [method.label for method in same if method.runs_on(scenario)]
        for seed in scenario.seeds:
            inherited = scenario.stored[seed].fits if seed in scenario.stored else ()
            kept |= {((scenario.key, seed), label) for label in (*labels, *inherited)}
    rows = _rows(stored)
    if dropped := len(rows.keys() - kept):
        raise InputError(
            f"{out} holds the study {stored.metadata['name']!r}, and {study.name!r} would drop "
            f"{dropped} of its {len(rows)} rows. Choose another folder, with `extends: {out}` to "
            f"build on them, or replace them with {flag}"
        )


def set_aside(out: Path, new: StoredStudy) -> Path | None:
    """Copy the stored files, if ``new`` does not carry on all that they hold. Says where to."""
    old, rows = _stored(out), _rows(new)
    if old and all(_carries_on(fit, rows.get(key)) for key, fit in _rows(old).items()):
        return None
    names = {*files.FILES, *files.FIRST_FILES}
    contents = {name: (out / name).read_bytes() for name in names if (out / name).is_file()}
    if not contents:
        return None
    tag = digest(contents.get("runs.csv", b"").decode("latin-1"))[:6]
    aside = out / ASIDE / f"{time.strftime('%Y-%m-%d_%H-%M-%S')}_{tag}"
    write_file(out / ASIDE / ".gitignore", "*\n")
    write_files(aside, contents)
    return aside


def _stored(out: Path) -> StoredStudy | None:
    try:
        return files.read(out)
    except InputError:  # nothing is there, or something damaged, which is set aside as it is
        return None


def _rows(study: StoredStudy) -> dict[object, StoredFit]:
    return {(data.key, label): fit for data in study.data_sets for label, fit in data.fits.items()}


def _carries_on(old: StoredFit, new: StoredFit | None) -> bool:
    if new is None or old.status != "ok":
        return new is not None
    measured = {name for name, value in old.values.items() if value is not None}
    return (new.status, new.seconds) == ("ok", old.seconds) and measured <= set(new.values)
