"""Estimate the causal graph of a table. The edges go to stdout as CSV, all else to stderr."""

from __future__ import annotations

import argparse
import io
import os
import shlex
import sys
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

from score.core.errors import DataWarning, InputError

if TYPE_CHECKING:
    from score.core.prior import Prior


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.usage = "%(prog)s DATA [options]"
    words: dict[str, Any] = {"action": "extend", "nargs": "+", "default": []}
    add = parser.add_argument
    add("data", nargs="?", metavar="DATA", help="a CSV, TSV, xlsx, Parquet or npy file; - is stdin")
    add("--out", type=Path, metavar="DIR", help="also write the report, pictures and graph files")
    add("--force", action="store_true", help="replace those files even if they are your own")

    add = parser.add_argument_group("the method").add_argument
    several = "see `score list` (default: score_flex); a,b,c gives a's edges, and how far all agree"
    add("--method", metavar="NAME", help=several)
    add("--set", **words, metavar="KEY=VALUE", help="an option of the method")
    add("--no-standardize", action="store_true", help="keep the columns' units, as the paper does")
    add("--bootstrap", type=int, default=0, metavar="B", help="stability over B half-samples")
    add("--seed", type=int, default=0, metavar="N", help="for all that is random (default: 0)")
    add("-j", "--jobs", type=int, default=-1, metavar="N", help="cores to use (default: all)")

    add = parser.add_argument_group("the table").add_argument
    add("--columns", **words, metavar="NAME", help="use only these, such as a,b,c")
    add("--exclude", **words, metavar="NAME", help="leave these out")
    add("--group", **words, metavar="NAME", help="says whose rows these are, such as a shop's")
    add("--categorical", **words, metavar="NAME", help="numbers that are codes for categories")
    gaps = "use every value that is there, drop rows with gaps, or refuse (default: use)"
    add("--missing", choices=("use", "drop", "refuse"), default="use", help=gaps)
    skip = "skip a step that a note names, such as codes or codes:age; all skips every one"
    add("--as-is", **words, metavar="STEP[:COLUMN]", help=skip)
    add("--header", action=argparse.BooleanOptionalAction, help="if the first row is ambiguous")
    add("--decimal", metavar="MARK", help="'.' or ',', if numbers such as 1,234 are ambiguous")
    add("--sheet", metavar="NAME", help="if a workbook holds several tables")

    each: dict[str, Any] = {"action": "append", "default": []}
    add = parser.add_argument_group("prior knowledge (each may be repeated)").add_argument
    add("--prior", **each, metavar="FILE", help="YAML, or a Tetrad knowledge file")
    add("--require", **each, metavar="CAUSE,EFFECT", help="an edge that the graph must have")
    add("--forbid", **each, metavar="CAUSE,EFFECT", help="an edge that it must not have")
    add("--tier", **each, metavar="A,B", help="a group that later tiers cannot cause")
    add("--roots", **each, metavar="A,B", help="variables that nothing in the table causes")
    add("--leaves", **each, metavar="A,B", help="variables that cause nothing in the table")


def run(args: argparse.Namespace) -> int:
    path = args.data or _swallowed_path(args)

    from score.discovery.analysis import discover
    from score.discovery.methods import DEFAULT_METHOD, MethodList
    from score.reading import read_table
    from score.reading.settings import parse_settings
    from score.writing.escaping import spreadsheet_cell
    from score.writing.tables import table_csv

    with _stdout_to_stderr(), warnings.catch_warnings():
        warnings.simplefilter("always", DataWarning)
        warnings.showwarning = lambda message, *_, **__: _say(f"warning: {message}")
        method = DEFAULT_METHOD if args.method is None else args.method
        methods = MethodList(method)  # a typo should not wait for a large file
        options = parse_settings(args.set, methods)
        methods.check_options(options)
        if args.out:
            _check_out(args, [path, *args.prior], several_methods=len(methods.plugins) > 1)
        table = read_table(
            path,
            columns=[*args.columns, *args.group] if args.columns else None,
            exclude=args.exclude,
            header=args.header,
            decimal=args.decimal,
            sheet=args.sheet,
        )
        told = table.attrs["notes"]
        for note in told:
            _say(f"note: {note}")
        result = discover(
            table,
            method,
            group=args.group,
            categorical=args.categorical,
            missing=args.missing,
            as_is=args.as_is,
            standardize=not args.no_standardize,
            prior=_prior(args, [*table.columns, *table.attrs["left_out"]]),
            bootstrap=args.bootstrap,
            seed=args.seed,
            n_jobs=args.jobs,
            options=options,
        )
    for note in result.notes[len(told) :]:
        _say(f"note: {note}")
    if any(spreadsheet_cell(name) != name for edge in result.edges for name in edge):
        _say("note: a name starts like a formula; for a spreadsheet, use the CSV files of --out")
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8")
    sys.stdout.write(table_csv(result.to_frame(), inert=False))
    sys.stdout.flush()
    _say(result._summary())
    if result.confounded:
        _say(result._confounded_line())
    if args.out:
        result.save(args.out, force=args.force, command=shlex.join(["score", *args.words]))
        _say(f"wrote {args.out / 'report.html'} and the graph's files beside it")
    return 0


def _say(message: str) -> None:
    print(f"score: {message}", file=sys.stderr)


@contextmanager
def _stdout_to_stderr() -> Iterator[None]:
    """Keep what a method's compiled code or child processes print out of the CSV."""
    sys.stdout.flush()
    saved = os.dup(1)
    os.dup2(2, 1)
    try:
        yield
    finally:
        sys.stdout.flush()
        os.dup2(saved, 1)
        os.close(saved)


def _swallowed_path(args: argparse.Namespace) -> str:
    """In ``--exclude id data.csv``, argparse gives the file to the option."""
    for words in (args.set, args.columns, args.exclude, args.group, args.categorical, args.as_is):
        for word in words[:0:-1]:
            if word == "-" or os.path.isfile(word):  # noqa: PTH113 (never raises on an odd word)
                words.remove(word)
                return word
    raise InputError("discover needs DATA: a table's file, or - for standard input")


def _prior(args: argparse.Namespace, names: list[str]) -> Prior:
    from score.core.prior import Prior
    from score.reading.names import split_names
    from score.reading.priors import read_prior, split_edge

    def edge(text: str) -> tuple[str, str]:
        ends = split_edge(text)
        if len(ends) != 2:
            ends = split_names(text, names)
        if len(ends) != 2:
            raise InputError(f"{text!r} is not an edge; write CAUSE,EFFECT or 'CAUSE -> EFFECT'")
        return ends[0], ends[1]

    tiers = [split_names(tier, names) for tier in args.tier]
    if len(tiers) == 1:
        raise InputError("one tier says nothing; give --tier once for each, earliest first")
    parts = [read_prior(path, names) for path in args.prior]
    required, forbidden = list(map(edge, args.require)), list(map(edge, args.forbid))
    roots, leaves = split_names(args.roots, names), split_names(args.leaves, names)
    parts.append(Prior(required, forbidden, tiers, roots, leaves))
    if sum(bool(part.tiers) for part in parts) > 1:
        raise InputError("tiers are given in two places, so their order is unclear; keep one")
    return Prior(
        [pair for part in parts for pair in part.required],
        [pair for part in parts for pair in part.forbidden],
        [tier for part in parts for tier in part.tiers],
        [name for part in parts for name in part.roots],
        [name for part in parts for name in part.leaves],
    )


def _check_out(args: argparse.Namespace, inputs: list[str], several_methods: bool) -> None:
    from score.discovery.report.folder import FILES, checked_folder

    outputs = {(args.out / name).resolve() for name in FILES}
    for path in inputs:
        if Path(path).resolve() in outputs:
            raise InputError(f"--out would overwrite the input {path}; choose another folder")
    checked_folder(
        args.out,
        stability=args.bootstrap > 0,
        agreement=several_methods,
        confounded=True,  # only the fit can tell
        force=args.force,
    )
