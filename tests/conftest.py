"""A user's working directory, for tests that run the commands as a user does."""

import csv
import gc
import multiprocessing
import os
import subprocess
import sys
import sysconfig
import textwrap
import venv
from importlib import metadata
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

# On a busy machine, drawing examples slowly is no fault.
settings.register_profile("any machine", suppress_health_check=[HealthCheck.too_slow])
settings.load_profile("any machine")


class Project:
    def __init__(self, root):
        self.root = root

    def write(self, name, text):
        path = self.root / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(textwrap.dedent(text).lstrip("\n"), encoding="utf-8")
        return path

    def command(self, *arguments, python=sys.executable):
        return [str(python), "-P", "-m", "score", *map(str, arguments)]

    def score(self, *arguments, python=sys.executable, **options):
        command = self.command(*arguments, python=python)
        return subprocess.run(command, cwd=self.root, capture_output=True, text=True, **options)

    def rows(self, out, timings=False):
        with (self.root / out / "runs.csv").open(encoding="utf-8", newline="") as file:
            dropped = () if timings else ("seconds", "peak_mb")
            return [
                {name: cell for name, cell in row.items() if name not in dropped}
                for row in csv.DictReader(file)
            ]


@pytest.fixture
def project(tmp_path, monkeypatch):
    """An empty working directory."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", list(sys.path))  # plug-ins add their folders to it
    return Project(tmp_path)


def _job(folder, name, environment):
    from score.workflow import job

    gc.freeze()  # or a collection copies the whole of this process
    os.environ.clear()
    os.environ.update({k: v for k, v in environment.items() if k != "OMP_NUM_THREADS"})
    job.main(folder, name, str(os.getppid()))


@pytest.fixture
def bench(project, monkeypatch, capsys):
    """``score bench`` with the real jobs, but forked from a server in turn, and with no drawing.

    That saves the seconds that Snakemake and each job's imports take. Gives the exit status and
    all that was printed.
    """
    from score.cli import main
    from score.workflow import launch, store

    # A fork of this process would hang in gadjid, once any test here had started its threads.
    server = multiprocessing.get_context("forkserver")
    tasks = ("job", "aggregate", "tasks.generate", "tasks.fit", "tasks.evaluate", "tasks.recognise")
    shared = ("pytest", "pandas", "gadjid", "pyarrow.pandas_compat", "score.core.graphs")
    server.set_forkserver_preload([*shared, *(f"score.workflow.{task}" for task in tasks)])

    def run_job(folder, name):
        child = server.Process(target=_job, args=(str(folder), name, dict(os.environ)))
        child.start()
        child.join()

    def in_turn(progress, log, extra):
        folder, rules = progress.folder, progress.plan["jobs"]
        jobs = {name: spec for rule in rules.values() for name, spec in rule.items()}
        log.touch()

        def make(name):
            if not (folder / name).exists() and all([make(need) for need in jobs[name]["needs"]]):
                if name in rules["render"]:
                    store.write(folder / name, {"status": "ok", "wrote": {}})
                else:
                    run_job(folder, name)
            return (folder / name).exists()

        return int(not all(map(make, reversed(jobs))))

    def run(*arguments):
        status = main(["bench", *map(str, arguments)])
        return status, "".join(capsys.readouterr())

    monkeypatch.setattr(launch, "_snakemake", in_turn)
    return run


@pytest.fixture(scope="session")
def numpy_only(tmp_path_factory):
    """The interpreter of a second virtual environment, which has NumPy and nothing else."""
    root = tmp_path_factory.mktemp("second environment")
    venv.create(root, symlinks=True)
    packages = Path(sysconfig.get_path("purelib", "venv", {"base": root}))
    numpy = metadata.distribution("numpy")
    for top in {file.parts[0] for file in numpy.files} - {".."}:
        (packages / top).symlink_to(numpy.locate_file(top))
    return root / "bin" / "python"
