"""What the commands that show results share: the folder, and the choice of its rows."""

from __future__ import annotations

import argparse
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Any

from score.core.errors import InputError

if TYPE_CHECKING:
    from score.reports.loading import Results
    from score.results.records import StoredStudy


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("folder", metavar="DIR", type=Path, help="a results folder, or a shipped study's name")
    add("--methods", metavar="A,B", help="labels or shown names, in the order wanted")
    add(
        "--where",
        metavar="KEY=VALUE",
        action="append",
        default=[],
        help="the scenarios, such as graph=ER1 or d=10,20; may be repeated",
    )
    add(
        "--label",
        metavar="KEY=TEXT",
        action="append",
        default=[],
        help="other text for a method, metric, scenario, option or axis (x, y); may be repeated",
    )
    add("--math", action="store_true", help="read $...$ in shown names and labels as mathematics")


def opened(args: argparse.Namespace) -> tuple[Results, dict[str, Any]]:
    """The results, and the keywords that choose among them."""
    from score.reports.loading import Results, load

    partial = so_far(args.folder)
    results = Results(args.folder, partial) if partial else load(args.folder)
    entries = results.study.get("methods", [])
    known = {entry.get(key) for entry in entries for key in ("label", "display")}
    methods = None if args.methods is None else _names(args.methods, known)
    labels = dict(_label(text, results) for text in args.label)
    choice = {"methods": methods, "where": _where(args.where), "labels": labels}
    return results, choice | {"math": args.math}


def so_far(folder: Path) -> StoredStudy | None:
    """The finished rows of a run that is under way or was stopped, if the folder has one."""
    from score.workflow.aggregate import unfinished

    study = unfinished(folder)
    if study is None or not study.fits:
        return None
    print(
        f"This study is partial: {len(study.fits)} of {study.metadata['planned']} fits",
        file=sys.stderr,
    )
    return study


def _names(text: str, known: set[str]) -> list[str]:
    """Split at commas, but for those inside a name, as in a grid's labels."""
    pieces, names = text.split(","), []
    while pieces:
        runs = (n for n in range(len(pieces), 1, -1) if ",".join(pieces[:n]).strip() in known)
        count = next(runs, 1)
        names.append(",".join(pieces[:count]).strip())
        del pieces[:count]
    return names


def _label(text: str, results: Results) -> tuple[str, str]:
    """Split at the first equals sign, but for those inside a key, as in ``d=10=Ten nodes``."""
    signs = [i for i, char in enumerate(text) if char == "="]
    if not signs:
        raise InputError(f"--label takes KEY=TEXT, such as shd=Errors, not {text!r}")
    known = results._label_keys
    keys = (i for i in signs if text[:i] in known or {*text[:i].split(", ")} <= known)
    at = max(keys, default=signs[0])
    return text[:at].strip(), text[at + 1 :]


def _where(texts: list[str]) -> dict[str, list[str]]:
    where: dict[str, list[str]] = {}
    for text in texts:
        if "=" not in text.partition(",")[0]:
            raise InputError(f"--where takes KEY=VALUE, such as graph=ER1, not {text!r}")
        for piece in text.split(","):
            if "=" in piece:
                key, _, piece = piece.partition("=")
            where.setdefault(key.strip(), []).append(piece.strip())
    return where
