"""A plan's jobs in queues, so that Snakemake starts a few workers in place of thousands of jobs.

A queue holds the jobs that need the same imports and resources. It has up to one worker for each
core, and each takes the next job that no other has, so that none waits while there is work.
"""

from pathlib import Path

from score.workflow.store import Record

RULES = ("generate", "fit", "evaluate")
#: Within each rule's folder, the one for the files by which workers say that they have ended.
FOLDER = "workers"
_SHARED = ("path", "python", "threads", "memory_mb", "gpus")


def queues(plan: Record) -> dict[str, list[str]]:
    """The jobs by queue. A queue's name matches the Snakefile's patterns as its first job does."""
    found: dict[tuple[object, ...], list[str]] = {}
    for rule in RULES:
        for name, job in plan["jobs"][rule].items():
            found.setdefault((rule, *_kind(plan, rule, job)), []).append(name)
    return {
        f"{kind[0]}/{FOLDER}/{names[0].rpartition('/')[2].partition('.')[0]}.{number}": names
        for number, (kind, names) in enumerate(found.items())
    }


def queue_of(worker: str) -> str | None:
    """None for the name of a single job."""
    return worker.rpartition("-")[0] if worker.split("/")[1] == FOLDER else None


def due(plan: Record) -> set[str]:
    """The jobs that have no record, and those that need one of them."""
    folder, jobs = Path(plan["out"]) / "jobs", _jobs(plan)
    known: dict[str, bool] = {}

    def is_due(name: str) -> bool:
        if name not in known:
            known[name] = not (folder / name).exists() or any(map(is_due, jobs[name]["needs"]))
        return known[name]

    return set(filter(is_due, jobs))


def workers(plan: Record, wanted: set[str], cores: int) -> dict[str, Record]:
    """Snakemake's jobs by name: the workers for the ``wanted`` jobs, then aggregate and render."""
    jobs, run = _jobs(plan), f"{plan['time'] * 1e6:.0f}"
    work = {queue: [n for n in names if n in wanted] for queue, names in queues(plan).items()}
    home = {name: queue for queue, names in work.items() for name in names}
    crews = {}
    for queue, names in work.items():
        if names:
            job = jobs[names[0]]
            threads = plan["methods"][job["method"]]["threads"] if "method" in job else 1
            size = min(len(names), max(1, cores // threads))
            crews[queue] = [f"{queue}-{run}_{k}.json" for k in range(size)]

    def standing_for(names: list[str]) -> Record:
        before = {home[need] for name in names for need in jobs[name]["needs"] if need in home}
        return jobs[names[0]] | {"needs": [w for queue in sorted(before) for w in crews[queue]]}

    found: dict[str, Record] = {}
    for queue, crew in crews.items():
        found |= dict.fromkeys(crew, standing_for(work[queue]))
    found |= {name: standing_for([name]) for name in plan["jobs"]["aggregate"]}
    return found | plan["jobs"]["render"]


def _jobs(plan: Record) -> dict[str, Record]:
    return {name: job for jobs in plan["jobs"].values() for name, job in jobs.items()}


def _kind(plan: Record, rule: str, job: Record) -> list[object]:
    """What a queue's jobs share. Trials, choices and winners are apart, since each awaits one."""
    if rule == "generate":
        return [plan["scenarios"][job["scenario"]]["path"]]
    if rule == "evaluate":
        return ["trials" in job]
    method = plan["methods"][job["method"]]
    return ["candidates" in method, *(method[key] for key in _SHARED)]
