"""Check that a results folder is what it claims to be. Exits with 1 if it is not."""

import argparse


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("folder", metavar="DIR", help="a results folder, or a shipped study's name")
    parser.add_argument(
        "--refit",
        metavar="N",
        type=int,
        default=0,
        help="also rerun N fits chosen at random; this runs the code that the folder names",
    )
    parser.add_argument(
        "--methods",
        metavar="A,B",
        help="check the data, metrics and refits of these labels only",
    )


def run(args: argparse.Namespace) -> int:
    from collections import Counter

    from score.core.errors import InputError
    from score.results.folder import locate
    from score.verification import verify
    from score.verification.findings import FAILED, PASSED, UNCHECKED, report
    from score.workflow.preparing import require_posix

    if args.refit < 0:
        raise InputError(f"--refit takes a number of fits, not {args.refit}")
    if args.refit:
        require_posix()
    labels = [label.strip() for label in args.methods.split(",")] if args.methods else []
    findings = verify(locate(args.folder), args.refit, labels)
    counts = Counter(finding.outcome for finding in findings)
    verdict = "is NOT what it claims to be" if counts[FAILED] else "holds, as far as it was checked"
    tally = ", ".join(f"{counts[outcome]} {outcome}" for outcome in (PASSED, UNCHECKED, FAILED))
    verdict += f" (rows of {', '.join(labels)} only)" if labels else ""
    print(report(findings), f"{args.folder} {verdict}: {tally}.", sep="\n")
    return 1 if counts[FAILED] else 0
