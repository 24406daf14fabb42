"""The files that are made from the rows: tables, figures and the report.

A list of them is kept, so that none outlives the rows that it shows, and a user's own files in
the same folders are left alone.
"""

import re
from collections.abc import Mapping
from pathlib import Path

from score.core.errors import InputError, listing
from score.results import format1
from score.writing.files import write_file, write_files

_LIST = ".drawn"
_OURS = re.compile(r"report\.html|(tables|figures)/[\w-]+\.\w+")


def listed(folder: Path) -> list[str]:
    """The paths, from ``folder``, of the files that this package has drawn there."""
    path = folder / _LIST
    names = path.read_text("utf-8", "replace").split() if path.exists() else format1.drawn(folder)
    return list(filter(_OURS.fullmatch, names))


def replace(
    folder: Path, files: Mapping[str, str | bytes], *, part: str = "", force: bool = False
) -> None:
    """Put ``files`` in the place of the earlier ones whose paths start with ``part``.

    At no moment do old and new stand together.
    """
    if not force:
        refuse_foreign(folder, files)
    others = [name for name in listed(folder) if not name.startswith(part)]
    clear(folder, part)
    write_file(folder / _LIST, "".join(f"{name}\n" for name in sorted([*others, *files])))
    write_files(folder, files)


def refuse_foreign(folder: Path, files: Mapping[str, str | bytes]) -> None:
    """Refuse to put ``files`` over any that were not drawn here, unless they are the same."""
    ours = set(listed(folder))

    def is_foreign(name: str, content: str | bytes) -> bool:
        raw = content.encode(errors="replace") if isinstance(content, str) else content
        path = folder / name
        return name not in ours and path.exists() and (path.is_dir() or path.read_bytes() != raw)

    if foreign := [str(folder / name) for name in files if is_foreign(name, files[name])]:
        raise overwriting(foreign)


def overwriting(paths: list[str]) -> InputError:
    return InputError(
        f"this would overwrite {listing(paths)}, which score did not write. Choose another "
        "folder, move the files, or replace them with --force (in Python or a config: force)"
    )


def clear(folder: Path, part: str = "") -> None:
    names = listed(folder)
    for name in names:
        if name.startswith(part):
            (folder / name).unlink(missing_ok=True)
    if names:  # A file that the user puts there later is not ours.
        write_file(folder / _LIST, "".join(f"{n}\n" for n in names if not n.startswith(part)))


def file_stem(name: str) -> str:
    return re.sub(r"[^\w-]", "_", name)
