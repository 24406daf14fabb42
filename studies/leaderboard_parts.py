"""Run the next scenarios that results/leaderboard lacks, and merge them into it."""

import argparse
import sys
from dataclasses import replace
from pathlib import Path

from score import cli
from score import study as studies
from score.core.errors import InputError
from score.results import entries, folder
from score.study.model import Scenario, Study
from score.workflow.launch import Unfinished, launch

_NO_REPORT = ("--until", "aggregate")  # The merged folder gets one.


def waiting(study: Study, out: Path) -> list[Scenario]:
    """The scenarios with a fit that has no row. A failure is a row."""
    stored = folder.read(out).data_sets if folder.holds_results(out) else []
    rows = {(data.scenario, data.seed, label) for data in stored for label in data.fits}
    return [
        scenario
        for scenario in study.scenarios
        if any(
            (scenario.key, seed, method.label) not in rows
            for method in study.methods
            if method.runs_on(scenario)
            for seed in scenario.seeds
        )
    ]


def run_part(study: Study, out: Path, count: int | None) -> int:
    left = waiting(study, out)
    part, status = left[:count], 0
    if part:
        # What the first part chose for all scenarios holds for the later ones.
        stored = entries.methods(folder.read(out)) if folder.holds_results(out) else {}
        methods = [
            method.with_choice_of(stored.get(method.label, {}))
            for method in study.methods
            if any(map(method.runs_on, part))
        ]
        # Git ignores jobs/. Whatever the next count is, a part that was stopped resumes there.
        scratch = out / "jobs" / f"from-{study.scenarios.index(part[0]) + 1}"
        status = launch(replace(study, scenarios=part, methods=methods), scratch, extra=_NO_REPORT)
        folders = [out, scratch] if folder.holds_results(out) else [scratch]
        if refused := cli.main(["merge", *map(str, folders), "--out", str(out)]):
            return refused
    total = len(study.scenarios)
    print(f"{out} has {total - len(left) + len(part)} of {total} scenarios", file=sys.stderr)
    return status


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("count", nargs="?", type=int, help="how many (default: all)")
    count = parser.parse_args().count
    try:
        whole = studies.load(studies.locate("leaderboard"))
        sys.exit(run_part(whole, Path("results/leaderboard"), count))
    except (InputError, Unfinished) as error:
        sys.exit(f"error: {error}")
