"""Which jobs an edit renames, and so reruns."""

import json
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from score import InputError, study
from score.core.digests import file_digest
from score.plugins.catalogue import shipped
from score.plugins.fingerprint import Fingerprinter, fingerprint
from score.workflow import plan, records
from score.workflow.cache import Cache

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
    return plan.make(study.load(Path("s.yaml")), Path("out"), retry_failed=retry)


@pytest.fixture
def before(project):
    for name, text in FILES.items():
        project.write(name, text)
    return planned()


def new_fits(before, after):
    """The fits for which no record of the earlier plan would do."""

    def fits(made):
        return {
            (made["methods"][job["methods"][0]]["key"], seed): job["label"]
            for job in records.jobs_of(made, "fit").values()
            for seed in job["seeds"]
        }

    def data(made):
        return [scenario["key"] for scenario in made["scenarios"].values()]

    kept = fits(before) if data(before) == data(after) else {}
    return sorted((label, key[-1]) for key, label in fits(after).items() if key not in kept)


def renamed(before, after):
    """The rules with a job that the earlier plan did not have."""
    new = {job["rule"] for name, job in after["jobs"].items() if name not in before["jobs"]}
    return [rule for rule in records.ENDINGS if rule in new]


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
        ("s.yaml", "k: 1", "k: 1, seeds_per_job: 2", []),
        ("s.yaml", "k: 1", "k: 1, overrides: [{only: {generator: toy}, k: 2}]", both_seeds("mine")),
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
    after = planned()
    assert new_fits(before, after) == expected
    assert "fit" in renamed(before, after) or not expected


def test_an_edited_metric_evaluates_again(project, before):
    project.write("metrics/mine.py", FILES["metrics/mine.py"].replace("1", "2"))
    assert renamed(before, planned()) == ["evaluate", "aggregate", "tables", "figures", "report"]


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
        ({"status": "error", "memory_mb": 1}, 10, False, True),
        ({"status": "ok", "read": {"mylib/plots.py": "other"}}, 10, False, True),
    ],
)
def test_when_a_record_stands(project, before, record, timeout, retry, reruns):
    project.write("s.yaml", STUDY.replace("timeout: 10", f"timeout: {timeout}"))
    made, record = planned(retry), {"timeout": 10, "memory_mb": None} | record
    assert Cache(made).stands(record, next(iter(made["methods"].values()))) != reruns


@pytest.mark.parametrize("content", [b"", b'{"seeds": [{"seed": 0, "status": "error"}]}'])
def test_an_output_that_will_not_do_gets_a_new_name_and_is_not_deleted(before, content):
    path = Path("out/jobs", next(iter(records.jobs_of(before, "fit"))))
    path.parent.mkdir(parents=True)
    path.write_bytes(content)
    name = next(iter(records.jobs_of(planned(retry=True), "fit")))
    assert name.endswith("-try2.fits.json") and path.read_bytes() == content


def reached(plugin):
    files = fingerprint([shipped(plugin)]).files
    return {Path(file).relative_to(shipped("")).as_posix() for file in files}


def test_a_shipped_method_depends_on_its_own_library_code_alone():
    files = reached("baselines/score.py")
    assert {"score/estimators/score/__init__.py", "score/core/checks.py"} <= files
    assert any(file.startswith("score/numerics/additive/") for file in files)
    foreign = ("estimators/score_gp", "estimators/grandag", "estimators/cam.py", "workflow", "cli")
    foreign += ("evaluation", "plugins/catalogue.py", "discovery", "writing")
    assert all(shipped(f"score/{part}").exists() for part in foreign)
    assert not [file for file in files if file.removeprefix("score/").startswith(foreign)]


def test_names_that_a_package_loads_lazily_are_followed():
    assert {"score/reading/tables.py", "score/reading/graphs.py"} <= reached("generators/folder.py")


def test_a_missing_file_is_an_error(project):
    with pytest.raises(InputError, match="gone.py"):
        fingerprint([Path("gone.py")])


@pytest.mark.parametrize(
    ("file", "first"),
    [
        ("score/workflow/aggregate.py", "aggregate"),
        ("score/results/runs_file.py", "aggregate"),
        ("score/reports/__init__.py", "tables"),
        ("studies/published.csv", "tables"),
        ("score/results/sketch.py", "evaluate"),
        ("score/workflow/tasks/evaluate.py", "evaluate"),
        ("score/evaluation/distances.py", "evaluate"),
        ("score/workflow/tasks/fit.py", "fit"),
        ("score/plugins/blinding.py", "fit"),
        ("score/plugins/catalogue.py", "generate"),
        ("score/workflow/messages.py", None),
    ],
)
def test_an_edit_to_the_engine_reruns_the_jobs_that_use_it(before, monkeypatch, file, first):
    edited = shipped(file)
    assert edited.is_file()
    for module in ("plugins.fingerprint", "workflow.keys"):
        monkeypatch.setattr(
            f"score.{module}.file_digest",
            lambda path: "edited" if path == edited else file_digest(path),
        )
    rules = [rule for rule in records.ENDINGS if rule != "select"]
    assert renamed(before, planned()) == (rules[rules.index(first) :] if first else [])


def test_a_shipped_methods_code_is_its_own_statements_wherever_they_lie(tmp_path):
    for folder in ("score", "baselines"):
        shutil.copytree(shipped(folder), tmp_path / folder, ignore=lambda *_: ["__pycache__"])
    edits = {
        "estimators/cam.py": "EDITED = True",
        "estimators/score/__init__.py": '# A comment.\n"""And a text."""',
        "core/contracts.py": "EDITED = True",
        "core/checks.py": "EDITED = True",
        "numerics/kernel.py": "",
    }
    for name, line in edits.items():
        with (tmp_path / "score" / name).open("a") as file:
            print(line, file=file)
    script = (
        "import json; from pathlib import Path;"
        "from score.plugins.fingerprint import Fingerprinter;"
        "files = [Path('baselines/cam.py'), Path('baselines/score.py')];"
        "print(json.dumps([Fingerprinter().source(file) for file in files]))"
    )

    def unchanged():
        copy = json.loads(subprocess.check_output([sys.executable, "-c", script], cwd=tmp_path))
        ours = [Fingerprinter().source(shipped(f"baselines/{m}.py")) for m in ("cam", "score")]
        return [a == b for a, b in zip(copy, ours, strict=True)]

    assert unchanged() == [False, True]
    (tmp_path / "score/numerics/kernel.py").write_text("EDITED = True")
    assert unchanged() == [False, False]
