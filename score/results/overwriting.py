"""The overwrite guard: no command loses a folder's stored rows, or a file of the user's."""

import time
from pathlib import Path

from score.core.digests import digest
from score.core.errors import InputError
from score.results import derived, format1
from score.results import folder as files
from score.results.records import StoredFit, StoredStudy
from score.writing.files import write_file, write_files

REPLACED = "replaced"


def stored(out: Path) -> StoredStudy | None:
    """The results in a folder. None if it has none, or they are damaged."""
    try:
        return files.read(out)
    except InputError:
        return None


def rows(study: StoredStudy) -> dict[object, StoredFit]:
    return {(data.key, label): fit for data in study.data_sets for label, fit in data.fits.items()}


def refuse_foreign(out: Path) -> None:
    """Refuse a folder in which results would take the place of the user's own files."""

    def is_stamped(name: str) -> bool:
        return (out / name).is_file() and b"format_version" in (out / name).read_bytes()

    # A damaged file of ours is known by the files beside it, and is copied before it is replaced.
    is_ours = is_stamped("runs.csv") or is_stamped("study.json") or stored(out) is not None
    names = [] if is_ours else [*files.FILES]
    names += {"report.html"} - set(derived.listed(out))
    if foreign := [str(out / name) for name in names if (out / name).exists()]:
        raise derived.overwriting(foreign)


def back_up(out: Path, new: StoredStudy) -> Path | None:
    """Copy the stored files to ``replaced/``, unless ``new`` has all that they hold.

    Returns the copy's folder, if one was made.
    """
    old, kept = stored(out), rows(new)
    if old and all(_is_kept(fit, kept.get(key)) for key, fit in rows(old).items()):
        return None
    names = (*files.FILES, format1.GRAPHS)
    contents = {name: (out / name).read_bytes() for name in names if (out / name).is_file()}
    if not contents:
        return None
    tag = digest(contents.get("runs.csv", b"").decode("latin-1"))[:6]
    copy = out / REPLACED / f"{time.strftime('%Y-%m-%d_%H-%M-%S')}_{tag}"
    write_file(out / REPLACED / ".gitignore", "*\n")
    write_files(copy, contents)
    return copy


def _is_kept(old: StoredFit, new: StoredFit | None) -> bool:
    if new is None:
        return False
    measured = {name: value for name, value in old.values.items() if value is not None}
    same_fit = (new.status, new.seconds) == (old.status, old.seconds)
    return same_fit and all(new.values.get(name) == value for name, value in measured.items())
