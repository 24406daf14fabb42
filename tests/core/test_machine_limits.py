"""Machines with a memory limit, or with nowhere to write."""

import os
import subprocess
import sys
from pathlib import Path

import psutil
import pytest

import score
from score.core import memory

V1, V2 = "memory/{}memory.limit_in_bytes".format, "{}memory.max".format


@pytest.mark.parametrize(
    ("own", "files", "expected"),
    [
        ("0::/job/step/task", {V2("job/"): 3000, V2("job/step/task/"): "max", V2("x/"): 1}, 3000),
        ("0::/job/step", {V2("job/"): 3000, V2("job/step/"): 2000}, 2000),
        ("0::/", {V2(""): 4000}, 4000),
        ("5:cpu:/x\n4:memory:/slurm/job\n0::/", {V1("slurm/job/"): 5000, V1("x/"): 1}, 5000),
        ("4:cpu,memory:/docker/a:b", {V1(""): 6000}, 6000),
        ("4:memory:/user", {V1("user/"): 2**63 - 4096}, None),
        (None, {}, None),
    ],
    ids=["slurm", "own", "container", "v1 slurm", "v1 container", "v1 unlimited", "not linux"],
)
def test_the_least_limit_on_the_way_to_the_root_counts(own, files, expected, tmp_path, monkeypatch):
    monkeypatch.setattr(memory, "OWN_GROUPS", tmp_path / "own")
    monkeypatch.setattr(memory, "CGROUPS", tmp_path)
    monkeypatch.delattr(psutil, "RLIMIT_AS", raising=False)
    for name, text in (files | ({"own": own} if own else {})).items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(f"{text}\n")
    assert memory.capacity() == (expected or psutil.virtual_memory().total)


def test_compiled_code_runs_with_nowhere_to_save_it(tmp_path):
    # Files stand where the caches' folders would go, since permissions do not stop root.
    (tmp_path / "__pycache__").touch()
    (tmp_path / "program.py").write_text(
        "from score.numerics.compiling import compiled\n"
        "print(compiled()(lambda x: x + 1)(1), compiled()(lambda x: x + 2)(1))\n"
    )
    places = dict.fromkeys(["HOME", "XDG_CACHE_HOME", "NUMBA_CACHE_DIR"], tmp_path / "__pycache__")
    command = [sys.executable, tmp_path / "program.py"]
    done = subprocess.run(command, env=os.environ | places, capture_output=True, text=True)
    assert done.stdout == "2 3\n"
    assert len(done.stderr.splitlines()) == 1 and "NUMBA_CACHE_DIR" in done.stderr


def test_nothing_else_asks_numba_for_a_cache():
    sources = Path(score.__file__).parent.rglob("*.py")
    asking = [path.name for path in sources if "cache=True" in path.read_text(encoding="utf-8")]
    assert asking == ["compiling.py"]
