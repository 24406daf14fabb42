"""``score verify`` passes an honest folder, and names each thing that was altered."""

import csv
import os
import re
import shutil
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
import toys
from toys import calls

import score
from score.results import entries
from score.results import folder as files
from score.verification import data_sets, exhibits, refitting, rows
from score.verification.findings import FAILED, PASSED, UNCHECKED

# Its answer turns on the sixth digit of a sample, as a long optimisation's does.
JUMPY = toys.method("k = 1 + int(abs(X).sum() * 1e6) % 2")
FILES = {
    "generators/toy.py": toys.GENERATOR,
    "baselines/mine.py": toys.method(),
    "baselines/jumpy.py": JUMPY,
    "s.yaml": "seeds: 2\nmetrics: [shd, auroc]\ndata: [toy]\nmethods: [{name: mine, k: 2}, jumpy]",
}


@pytest.fixture(scope="module")
def made(tmp_path_factory):
    root = tmp_path_factory.mktemp("verified")
    for name, text in FILES.items():
        (root / name).parent.mkdir(exist_ok=True)
        (root / name).write_text(text)
    command = [sys.executable, "-P", "-m", "score", "bench", "s.yaml", "--out", "out"]
    subprocess.run(command, cwd=root, check=True, capture_output=True)
    return root


@pytest.fixture
def honest(project, made):
    ignored = shutil.ignore_patterns("jobs", ".snakemake", "calls.txt")
    shutil.copytree(made, project.root, dirs_exist_ok=True, ignore=ignored)
    return project


def edit_rows(change):
    with Path("out/runs.csv").open(newline="") as file:
        table = list(csv.DictReader(file))
    names = list(table[0])
    change(table)
    with Path("out/runs.csv").open("w", newline="") as file:
        writer = csv.DictWriter(file, names)
        writer.writeheader()
        writer.writerows(table)


def findings(folder=Path("out")):
    """Those of ``verify`` on the rows and the data, found in this process."""
    problems = []
    study = files.read(folder, problems.append)
    found = rows.check(study, files.read_graphs(folder, study.format_version)[1])
    for data in study.data_sets:
        scenario = entries.scenarios(study).get(data.scenario, {})
        found += data_sets.check(data, scenario, study.metadata["metrics"], [])
    lines = {FAILED: problems, UNCHECKED: [], PASSED: []}
    for finding in found:
        lines[finding.outcome].append(f"{finding.subject}: {finding.cause}")
    return lines


def contents():
    return {path: path.read_bytes() for path in Path("out").rglob("*") if path.is_file()}


def test_the_command_passes_an_honest_folder_and_finds_an_edited_number(honest):
    before = contents()
    done = honest.score("verify", "out", "--refit", "9")
    assert done.returncode == 0 and "0 unchecked, 0 failed" in done.stdout, done.stdout
    assert re.search(r"refits +4 +0 +0", done.stdout) and "steps done" in done.stderr
    assert contents() == before and len(calls()) == 4

    edit_rows(lambda table: table[0].update(shd="0"))
    done = honest.score("verify", "out")
    assert done.returncode == 1 and calls() == []
    assert "mine on toy, seed 0: shd is 0, but the stored graphs give 5" in done.stdout
    assert "failed: tables/full.md: line" in done.stdout


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda t: t[2].update(auroc=""), "mine on toy, seed 1: auroc is blank"),
        (lambda t: t.pop(2), "mine on toy, seed 1: the fit is missing"),
        (lambda t: t.append(t[2]), "repeats an earlier scenario, seed and method: mine on toy"),
        (lambda t: t.append(t[2] | {"seed": "7"}), "mine on toy, seed 7: study.json plans no"),
        (lambda t: t[2].update(code="c0"), "mine on toy, seed 1: its code is c0"),
        (lambda t: t[2].update(status="timeout"), "mine on toy, seed 1: its status is timeout"),
        (lambda t: t[2].update(answer="a0"), "they differ on 'mine' for toy, seed 1"),
        (lambda t: t[2].update(weight="9"), "toy, seed 1: its weight is 2, not 9"),
    ],
)
def test_each_kind_of_edit_to_the_rows_is_named(honest, change, cause):
    edit_rows(change)
    assert any(cause in line for line in findings()[FAILED]), findings()[FAILED]


def test_other_data_fail_and_data_that_are_not_at_hand_are_unchecked(honest):
    honest.write("generators/toy.py", toys.GENERATOR.replace("rng(seed)", "rng(0)"))
    (line,) = findings()[FAILED]
    assert line.startswith("toy, seed 1: generated again, the samples differ")
    shutil.rmtree("generators")
    found = findings()
    assert not found[FAILED] and len(found[UNCHECKED]) == 2 and "toy.py" in found[UNCHECKED][0]


def test_an_edited_table_or_report_fails_and_a_users_own_file_is_unchecked(honest):
    for name in ("tables/full.csv", "report.html"):
        path = Path("out", name)
        path.write_text(re.sub(r"(?<=[,>])5(?=[.,])", "4", path.read_text(), count=1))
    honest.write("out/tables/notes.md", "mine")
    found = exhibits.check(Path("out"), files.read("out"))
    assert {(f.subject, f.outcome) for f in found if f.outcome != PASSED} == {
        ("tables/full.csv", FAILED),
        ("report.html", FAILED),
        ("tables/notes.md", UNCHECKED),
    }


@pytest.mark.parametrize("release", ["v1", "v2"])
def test_earlier_formats_hold_with_their_code_unchecked(project, release):
    found = findings(Path(__file__).parents[1] / "released" / release / "results")
    assert found[PASSED] and not found[FAILED]
    assert any("its code is unknown" in line for line in found[UNCHECKED])


REFIT = """
import sys
from dataclasses import replace
import numpy as np
from score.results import entries, folder
from score.verification import data_sets

study = folder.read("out")
data, scenario = study.data_sets[0], study.metadata["scenarios"][0]
for label, machine in (("mine", "other"), ("jumpy", "other"), ("jumpy", "same")):
    fit = data.fits[label]
    k = 3 - int(np.diff(fit.edges)[0, 0])
    gap = np.arange(4) - np.arange(4)[:, None]
    origin = fit.origin | ({"hardware": {"processor": "another"}} if machine == "other" else {})
    forged = replace(fit, edges=np.argwhere(gap == k), scores=-abs(gap - k), origin=origin)
    moved = replace(data, fits={label: forged})
    print(data_sets.check(moved, scenario, [], [entries.methods(study)[label]])[-1].outcome)
"""


def test_a_refit_tells_a_false_row_from_one_that_rounding_moves(honest):
    single = os.environ | {"OPENBLAS_NUM_THREADS": "1"}
    done = subprocess.run([sys.executable, "-c", REFIT], capture_output=True, text=True, env=single)
    assert done.stdout.split() == [FAILED, UNCHECKED, FAILED], done.stderr


def test_distances_count_pairs_and_ranks():
    A, W = np.eye(4, k=1, dtype=np.int8), np.arange(16.0).reshape(4, 4)
    first = score.Estimate(A, np.arange(4), scores=W)
    assert refitting.distances(first, replace(first, scores=2 * W)).tolist() == [0] * 5
    second = score.Estimate(A.T, np.array([1, 0, 3, 2]), scores=-W)
    assert refitting.distances(first, second).tolist() == [3, 2, 12, 0, 0]
