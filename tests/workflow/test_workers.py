"""Workers: what their jobs share, and what they must not."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

from score import study
from score.workflow import plan as planning
from score.workflow import queues, store, workflow

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="elsewhere no import is shared")

TOY = """
    import numpy as np, score
    def generate(*, seed):
        return score.Dataset(np.random.default_rng(seed).normal(size=(30, 4)), np.eye(4, k=1))
    """
LIBRARY = """
    import os, threading, time
    print(os.getpid(), file=open("imports.txt", "a"), flush=True)
    calls = []
    """
METHOD = """
    import os, time
    import numpy as np
    import _helper, heavy, score
    print("top level")

    def fit(X, *, seed, fates=""):
        heavy.calls.append(seed)
        fate = fates[seed : seed + 1]
        if fate == "k": os.kill(os.getpid(), 9)
        if fate == "h": time.sleep(60)
        if fate == "m": np.ones(20_000_000)
        return score.Estimate(np.eye(4, k=1), note=f"{len(heavy.calls)} {_helper.rng.random()}")
    """


@pytest.fixture
def toys(project, monkeypatch):
    project.write("generators/toy.py", TOY)
    project.write("baselines/mine.py", METHOD)
    project.write("baselines/_helper.py", "import numpy\nrng = numpy.random.default_rng()")
    library = project.write("site-packages/heavy.py", LIBRARY).parent
    monkeypatch.syspath_prepend(library)
    monkeypatch.delitem(sys.modules, "heavy", raising=False)
    monkeypatch.setenv("PYTHONPATH", str(library), prepend=os.pathsep)
    return project


def planned(project, seeds, *methods):
    text = json.dumps({"seeds": seeds, "metrics": ["shd"], "data": ["toy"], "methods": methods})
    plan = planning.make(study.load(project.write("s.json", text)), Path("out"))
    workflow.save(plan)
    Path("imports.txt").unlink(missing_ok=True)
    return plan


def work(plan, cores=1):
    """Start the workers that draw, then those that fit. Gives the fits' records."""
    command = [sys.executable, "-P", "-m", "score.workflow.worker", f"{plan['out']}/jobs"]
    workers = queues.workers(plan, queues.due(plan), cores)
    for rule in ("generate", "fit"):
        names = [name for name in workers if name.startswith(rule)]
        started = [subprocess.Popen([*command, name, str(os.getpid())]) for name in names]
        assert [process.wait() for process in started] == [0] * len(names)
    return [store.read(Path("out/jobs", name)) for name in plan["jobs"]["fit"]]


def imports():
    return len(Path("imports.txt").read_text().split())


@pytest.mark.parametrize("apart", [False, True])
def test_fits_share_imports_and_nothing_else(toys, numpy_only, apart):
    method = {"name": "mine", "fates": "m-h-", "timeout": 1}
    plan = planned(toys, 4, method | ({"python": str(numpy_only)} if apart else {}))
    large, *rest = fits = work(plan)
    assert [fit["status"] for fit in fits] == ["ok", "ok", "timeout", "ok"]
    assert imports() == 1
    calls, draws = zip(*(fit["note"].split() for fit in fits if fit["status"] == "ok"), strict=True)
    assert calls == ("1",) * 3 and len(set(draws)) == 3
    assert large["peak_mb"] > 150 > max(fit["peak_mb"] for fit in rest)
    for name in plan["jobs"]["fit"]:
        assert store.log_of(Path("out/jobs", name)).read_text().count("top level") == 1
    assert queues.due(plan) == {*plan["jobs"]["aggregate"], *plan["jobs"]["render"]}, "all scored"


@pytest.mark.parametrize(
    "held",
    ["threading.Thread(target=time.sleep, args=[9], daemon=True).start()", "f = open('s.json')"],
)
def test_a_library_that_cannot_be_forked_is_imported_by_each_fit(toys, held):
    plan = planned(toys, 2, "mine")
    toys.write("site-packages/heavy.py", LIBRARY + held)
    assert [fit["status"] for fit in work(plan)] == ["ok", "ok"]
    assert imports() == 1 + 2


def test_each_worker_waits_for_the_queues_that_its_jobs_need(toys):
    tuned = {"name": "mine", "label": "tuned", "grid": {"fates": ["a", "b"]}}
    tuned["select"] = {"metric": "shd", "seeds": [9]}
    plan = planned(toys, 5, "mine", tuned, {"name": "empty", "threads": 2})
    workers = queues.workers(plan, queues.due(plan), 4)
    members = queues.queues(plan)
    home = {name: queue for queue, names in members.items() for name in names}
    crews = {queue: {w for w in workers if w.startswith(f"{queue}-")} for queue in members}
    # Drawing; mine with the trials, the winners, and empty; the choice, and scoring.
    assert sorted(map(len, crews.values())) == [1, 2, 4, 4, 4, 4]
    for rule in queues.RULES:
        for name, job in plan["jobs"][rule].items():
            for worker in crews[home[name]]:
                assert all(
                    crews[home[need]] <= {*workers[worker]["needs"]} for need in job["needs"]
                )


def test_a_deleted_record_makes_all_that_rests_on_it_due(toys):
    plan = planned(toys, 2, "empty")
    for name in queues.due(plan):
        store.write(Path("out/jobs", name), {})
    assert not queues.due(plan)
    Path("out/jobs", next(iter(plan["jobs"]["fit"]))).unlink()
    rules = sorted(name.partition("/")[0] for name in queues.due(plan))
    assert rules == ["aggregate", "evaluate", "fit", "render"]
