"""A user's working directory, for tests that run the commands as a user does."""

import csv
import subprocess
import sys
import textwrap

import pytest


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
    monkeypatch.setattr(sys, "meta_path", list(sys.meta_path))  # plug-ins add finders to it
    return Project(tmp_path)
