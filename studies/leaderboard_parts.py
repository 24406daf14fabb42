"""Run the next scenarios that results/leaderboard lacks, and merge them into it."""

import argparse
import sys
from collections.abc import Collection
from dataclasses import replace
from pathlib import Path

from score import cli
from score import study as studies
from score.core.errors import InputError, unknown
from score.results import entries, folder
from score.study.model import Method, Scenario, Study
from score.workflow.launch import Unfinished, launch

_NO_REPORT = ("--until", "aggregate")  # The merged folder gets one.


def waiting(study: Study, out: Path) -> list[tuple[Scenario, list[Method]]]:
    """Each scenario that lacks rows, with the methods whose rows it lacks. A failure is a row."""
    stored = folder.read(out).data_sets if folder.holds_results(out) else []
    rows = {(data.scenario, data.seed, label) for data in stored for label in data.fits}

    def lacks(scenario: Scenario, method: Method) -> bool:
        fits = {(scenario.key, seed, method.label) for seed in scenario.seeds}
        return method.runs_on(scenario) and not fits <= rows

    found = [(s, [m for m in study.methods if lacks(s, m)]) for s in study.scenarios]
    return [(scenario, methods) for scenario, methods in found if methods]


def run_part(study: Study, out: Path, count: int | None, labels: Collection[str] = ()) -> int:
    """Run ``count`` scenarios, or all. ``labels`` limits the part to those methods."""
    known = [method.label for method in study.methods]
    for label in set(labels) - set(known):
        raise InputError(unknown("method", label, known))
    chosen = [method for method in study.methods if method.label in (labels or known)]
    part, status = waiting(replace(study, methods=chosen), out)[:count], 0
    if part:
        scenarios = [scenario for scenario, _ in part]
        due = {method.label for _, methods in part for method in methods}
        # What an earlier part chose for all scenarios holds for the later ones.
        stored = entries.methods(folder.read(out)) if folder.holds_results(out) else {}
        methods = [m.with_choice_of(stored.get(m.label, {})) for m in chosen if m.label in due]
        # Git ignores jobs/. Whatever the next count is, a part that was stopped resumes there.
        scratch = out / "jobs" / f"from-{study.scenarios.index(scenarios[0]) + 1}"
        next_part = replace(study, scenarios=scenarios, methods=methods)
        status = launch(next_part, scratch, extra=_NO_REPORT)
        folders = [out, scratch] if folder.holds_results(out) else [scratch]
        if refused := cli.main(["merge", *map(str, folders), "--out", str(out)]):
            return refused
    total = len(study.scenarios)
    print(f"{out} has {total - len(waiting(study, out))} of {total} scenarios", file=sys.stderr)
    return status


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("count", nargs="?", type=int, help="how many (default: all)")
    parser.add_argument("--methods", nargs="+", default=(), help="only these labels")
    parser.add_argument("--out", type=Path, default=Path("results/leaderboard"))
    args = parser.parse_args()
    try:
        whole = studies.load(studies.locate("leaderboard"))
        sys.exit(run_part(whole, args.out, args.count, args.methods))
    except (InputError, Unfinished) as error:
        sys.exit(f"error: {error}")
