"""Run a study: generate, fit, evaluate, then tables, figures and a report."""

import argparse
import gc
import sys
from pathlib import Path


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("study", metavar="STUDY", help="a shipped study's name, or a YAML file")
    parser.add_argument("--out", type=Path, metavar="DIR", help="default: results/STUDY")
    parser.add_argument("--cores", type=_count, metavar="N", help="jobs at a time (default: all)")
    parser.add_argument(
        "--retry-failed", action="store_true", help="rerun the fits that failed or timed out"
    )
    parser.add_argument(
        "--force", action="store_true", help="replace other rows and files in the folder"
    )
    parser.add_argument("--dry-run", action="store_true", help="say what would run, and stop")
    parser.add_argument("--slurm", action="store_true", help="submit the jobs to SLURM")
    parser.epilog = "Arguments after -- go to Snakemake, as in: score bench quick -- --until fit"


def run(args: argparse.Namespace) -> int:
    from importlib.util import find_spec
    from shutil import which

    from score import study
    from score.core.errors import InputError
    from score.plugins import catalogue
    from score.workflow.preparing import require_posix

    require_posix()
    gc.set_threshold(200_000)  # Most of planning is imports and syntax trees, which all last.
    from score.workflow.launch import Unfinished, launch

    path = study.locate(args.study)
    loaded = study.load(path)
    settings = ["--cores", args.cores] if args.cores else []
    if args.slurm:
        if not find_spec("snakemake_executor_plugin_slurm"):
            raise InputError('--slurm needs an extra: run `pip install ".[slurm]"` in a clone')
        if not which("sbatch"):
            raise InputError("--slurm needs sbatch: run this on the cluster's login node")
        settings = ["--jobs", args.cores] if args.cores not in (None, "all") else []
        settings += ["--profile", str(catalogue.shipped("profiles") / "slurm")]
    out = args.out or Path("results") / path.stem
    extra = [*args.passed_on, *(["--dry-run"] if args.dry_run else [])]
    try:
        return launch(loaded, out, args.retry_failed, extra, settings=settings, force=args.force)
    except Unfinished as error:
        print(f"score: error: {error}", file=sys.stderr)
        return 1


def _count(text: str) -> str:
    if text != "all" and not (text.isdecimal() and int(text) > 0):
        raise argparse.ArgumentTypeError(f"expected a positive number or 'all', not {text!r}")
    return text
