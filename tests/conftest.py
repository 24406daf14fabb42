"""A user's working directory, for tests that run the commands as a user does."""

import csv
import subprocess
import sys
import sysconfig
import textwrap
import venv
from importlib import metadata
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

SNAKEFILE = Path(__file__).parents[1] / "Snakefile"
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

    def snakemake(self, *arguments, snakefile=None):
        command = [sys.executable, "-m", "snakemake", "--snakefile", snakefile or SNAKEFILE]
        return subprocess.run([*command, *arguments], cwd=self.root, capture_output=True, text=True)

    def rows(self, out, timings=False):
        with (self.root / out / "runs.csv").open(encoding="utf-8", newline="") as file:
            dropped = () if timings else ("seconds", "cpu_seconds", "peak_mb")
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


@pytest.fixture
def bench(project, capsys):
    """``score bench`` as far as the stored results. Gives its status and all that it printed."""
    from score.cli import main

    def run(*arguments):
        words = ["bench", *map(str, arguments)]
        if "--" not in words and "--dry-run" not in words:
            words += ["--", "--until", "aggregate"]
        return main(words), "".join(capsys.readouterr())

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
