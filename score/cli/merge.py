"""Join results folders, as from several machines. Rows that conflict are refused."""

import argparse
import sys
from functools import partial
from pathlib import Path

from score.core.errors import InputError


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("folders", metavar="DIR", nargs="+", type=Path, help="the folders to join")
    parser.add_argument("--out", metavar="DIR", type=Path, required=True, help="where to write")
    parser.add_argument(
        "--force", action="store_true", help="replace other results and files in --out"
    )


def run(args: argparse.Namespace) -> int:
    from score.reports import render
    from score.results import folder, overwriting
    from score.results.merging import merge

    say = partial(print, file=sys.stderr)
    merged = merge({str(path): folder.read(path) for path in args.folders}, say)
    if not args.force:
        overwriting.refuse_foreign(args.out)
    if folder.holds_results(args.out) and not args.force:
        kept = {
            (data.key, label): fit for data in merged.data_sets for label, fit in data.fits.items()
        }
        there = folder.read(args.out)
        is_source = any(path.samefile(args.out) for path in args.folders)
        lost = sum(
            (new := kept.get((data.key, label))) is None
            or (fit.status == "ok" and new.seconds != fit.seconds)
            for data in there.data_sets
            for label, fit in data.fits.items()
        )
        if lost and not is_source:
            raise InputError(
                f"{args.out} holds {lost} other rows. Name it among the folders to keep them, "
                "or give --force to drop them"
            )
    if copy := overwriting.back_up(args.out, merged):
        say(f"Stored rows were dropped or replaced. The earlier ones are in {copy}")
    folder.write(args.out, merged)
    render(args.out, force=args.force)
    say(f"Merged {len(merged.fits)} rows. Open {args.out / 'report.html'}")
    return 0
