"""Which jobs an edit renames, and so reruns."""

import json
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from score import InputError, study
from score.plugins.catalogue import shipped
from score.workflow import plan, store
from score.plugins.fingerprint import file_digest, fingerprint

STUDY = """\
seeds: 2
timeout: 10
data: [{generator: toy}]
methods:
  - {name: mine, k: 1}
  - empty
  - {name: shell, command: "sh run.sh {data} calls.txt"}
"""
FILES = {
    "s.yaml": STUDY,
    "baselines/mine.py": '"""Old."""\ndef fit(X, *, seed, k):\n    import mylib.core\n',
    "baselines/_unused.py": "A = 1",
    "mylib/__init__.py": "",
    "mylib/core.py": "from . import deep",
    "mylib/deep.py": "A = 1",
    "mylib/plots.py": "A = 1",
    "generators/toy.py": "def inputs(): return ['toy.csv']\ndef generate(*, seed): return 1",
    "metrics/mine.py": "def measure(truth, estimate): return 1",
    "toy.csv": "1",
    "run.sh": "echo 1",
    "calls.txt": "1",
}


def planned(retry=False):
    return plan.make(study.load(Path("s.yaml")), Path("out"), retry)


@pytest.fixture
def before(project):
    for name, text in FILES.items():
        project.write(name, text)
    return planned()


def new_fits(before, after):
    fits = after["jobs"]["fit"]
    new = [fits[name] for name in fits if name not in before["jobs"]["fit"]]
    return sorted((after["methods"][job["method"]]["label"], job["seed"]) for job in new)


def both_seeds(*methods):
    return sorted((method, seed) for method in methods for seed in (0, 1))


@pytest.mark.parametrize(
    ("file", "old", "new", "expected"),
    [
        ("s.yaml", "seeds: 2", "seeds: 3", [("empty", 2), ("mine", 2), ("shell", 2)]),
        ("s.yaml", "- empty", "- empty\n  - varsort", both_seeds("varsort")),
        ("s.yaml", "k: 1", "k: 2", both_seeds("mine")),
        ("s.yaml", "k: 1", "k: true", both_seeds("mine")),
        ("s.yaml", "k: 1", "k: 1, label: renamed", []),
        ("s.yaml", "k: 1", "k: 1, display: Ours, memory: 1GB", []),
        ("s.yaml", "k: 1", "k: 1, threads: 2", both_seeds("mine")),
        ("s.yaml", "k: 1", "grid: {k: [1, 2]}", both_seeds("mine_k=2")),
        ("baselines/mine.py", "core", "core; k += 1", both_seeds("mine")),
        ("baselines/mine.py", '"""Old."""', '"""New."""\n# a comment', both_seeds("mine")),
        ("baselines/_unused.py", "1", "2", []),
        ("mylib/deep.py", "1", "2", both_seeds("mine")),
        ("mylib/plots.py", "1", "2", []),
        ("metrics/mine.py", "1", "2", []),
        ("run.sh", "1", "2", both_seeds("shell")),
        ("calls.txt", "1", "2", []),
        ("toy.csv", "1", "2", both_seeds("mine", "empty", "shell")),
    ],
)
def test_an_edit_reruns_only_its_fits(project, before, file, old, new, expected):
    project.write(file, FILES[file].replace(old, new))
    assert new_fits(before, planned()) == expected


def test_an_edited_metric_evaluates_again(project, before):
    project.write("metrics/mine.py", FILES["metrics/mine.py"].replace("1", "2"))
    assert not set(planned()["jobs"]["evaluate"]) & set(before["jobs"]["evaluate"])


@pytest.mark.parametrize(
    ("record", "timeout", "retry", "reruns"),
    [
        ({"status": "ok", "seconds": 5}, 20, True, False),
        ({"status": "ok", "seconds": 5}, 2, False, True),
        ({"status": "ok", "seconds": 5, "edited": True}, 10, False, True),
        ({"status": "error"}, 10, False, False),
        ({"status": "error"}, 10, True, True),
        ({"status": "timeout"}, 10, False, False),
        ({"status": "timeout"}, 20, False, True),
        (None, 10, False, True),
    ],
)
def test_when_a_record_stands(project, before, record, timeout, retry, reruns):
    path = Path("out/jobs", next(iter(before["jobs"]["fit"])))
    store.write(path, record and record | {"timeout": 10, "memory_mb": None})
    project.write("s.yaml", STUDY.replace("timeout: 10", f"timeout: {timeout}"))
    assert new_fits(before, planned(retry)) == [("mine", 0)] * reruns


def reached(plugin):
    files = fingerprint([shipped(plugin)]).files
    return {Path(file).relative_to(shipped("")).as_posix() for file in files}


def test_a_shipped_method_depends_on_its_own_library_code_alone():
    files = reached("baselines/score.py")
    assert {"score/estimators/score/__init__.py", "score/core/checks.py"} <= files
    assert any(file.startswith("score/numerics/additive/") for file in files)
    foreign = ("estimators/score_gp", "estimators/grandag", "estimators/cam.py", "bench", "cli")
    foreign += ("evaluation", "plugins/catalogue.py", "discovery", "writing")
    assert all(shipped(f"score/{part}").exists() for part in foreign)
    assert not [file for file in files if file.removeprefix("score/").startswith(foreign)]


def test_names_that_a_package_loads_lazily_are_followed():
    assert {"score/reading/tables.py", "score/reading/graphs.py"} <= reached("generators/folder.py")


def test_a_missing_file_is_an_error(project):
    with pytest.raises(InputError, match="gone.py"):
        fingerprint([Path("gone.py")])


@pytest.mark.parametrize(
    ("file", "expected"),
    [
        ("score/bench/jobs/aggregate.py", "aggregate render"),
        ("score/bench/results/runs_file.py", "aggregate render"),
        ("score/bench/render/__init__.py", "render"),
        ("studies/published.csv", "render"),
        ("score/bench/results/sketch.py", "evaluate aggregate render"),
        ("score/bench/results/records.py", "evaluate aggregate render"),
        ("score/bench/jobs/tasks/evaluate.py", "evaluate aggregate render"),
        ("score/evaluation/sortability.py", "evaluate aggregate render"),
        ("score/evaluation/distances.py", "evaluate aggregate render"),
        ("score/bench/jobs/tasks/fit.py", "fit evaluate aggregate render"),
        ("score/plugins/command.py", "fit evaluate aggregate render"),
        ("score/plugins/catalogue.py", "generate fit evaluate aggregate render"),
        ("score/bench/jobs/supervisor.py", "generate fit evaluate aggregate render"),
        ("score/bench/jobs/summary.py", ""),
    ],
)
def test_an_edit_to_the_engine_reruns_the_jobs_that_use_it(before, monkeypatch, file, expected):
    edited = shipped(file)
    assert edited.is_file()
    for module in ("fingerprint", "keys"):
        monkeypatch.setattr(
            f"score.workflow.{module}.file_digest",
            lambda path: "edited" if path == edited else file_digest(path),
        )
    renamed = [
        rule for rule, jobs in planned()["jobs"].items() if jobs.keys() - before["jobs"][rule]
    ]
    assert renamed == expected.split()


def test_an_edit_to_the_library_is_seen_and_a_move_of_it_is_not(tmp_path):
    for folder in ("score", "baselines"):
        shutil.copytree(shipped(folder), tmp_path / folder, ignore=lambda *_: ["__pycache__"])
    with (tmp_path / "score/estimators/cam.py").open("a") as file:
        file.write("EDITED = True\n")
    script = (
        "import json; from pathlib import Path;"
        "from score.plugins.fingerprint import fingerprint;"
        "files = [Path('baselines/cam.py'), Path('baselines/score.py')];"
        "print(json.dumps([fingerprint([file]).digest for file in files]))"
    )
    copy = json.loads(subprocess.check_output([sys.executable, "-c", script], cwd=tmp_path))
    original = [fingerprint([shipped(f"baselines/{m}.py")]).digest for m in ("cam", "score")]
    assert [a == b for a, b in zip(copy, original, strict=True)] == [False, True]
