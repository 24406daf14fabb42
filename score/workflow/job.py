"""One job of the Snakefile:

    python -m score.workflow.job SNAKEMAKE_PID OUT OUTPUT [THREADS]

The job finds what to do in the plan under ``OUT``. It logs to standard output, and only what stops
it goes to standard error. A task that fails is no such thing: it becomes a record.
"""

import gc
import os
import signal
import sys
from contextlib import chdir, suppress
from pathlib import Path

from score.core.errors import InputError
from score.workflow import records
from score.workflow.outcomes import disk_full, is_out_of_room
from score.workflow.rules import Job

_LIBRARIES = ("OMP", "OPENBLAS", "GOTO", "MKL", "BLIS", "NUMEXPR", "NUMBA", "RAYON")


def main(owner: str, out: str, output: str, threads: str = "1") -> int:
    signal.signal(signal.SIGINT, signal.SIG_DFL)  # Ctrl-C ends the job, and records no failure.
    gc.set_threshold(200_000)  # Most of a short job is imports, which leave no garbage.
    os.environ["MPLBACKEND"] = "agg"
    os.environ.pop(records.PLAN_VARIABLE, None)
    os.environ.update({f"{library}_NUM_THREADS": threads for library in _LIBRARIES})
    os.environ["VECLIB_MAXIMUM_THREADS"] = threads
    plan = records.read_plan(Path(out).resolve())
    name = Path(output).relative_to(Path(out, "jobs")).as_posix()
    try:
        with chdir(plan["cwd"]):
            Job(plan, name, int(threads), int(owner)).run()
    except (InputError, OSError) as error:
        reason = disk_full(Path(plan["out_as_given"])) if is_out_of_room(error) else error
        for stream in (sys.stderr, sys.stdout):
            with suppress(OSError):
                print(f"score: error: {reason}\n", file=stream, flush=True)
        return 1
    return 0


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
