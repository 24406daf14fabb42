"""One label is one code: the user's files that a fit really used, and no others."""

import json
import shutil
import sys
from pathlib import Path

import pytest
import toys
from toys import calls

from score import study
from score.workflow import plan
from score.workflow.progress import Progress

HIDDEN = "sys.path.insert(0, os.path.abspath('../lib')); import {}"
FILES = {
    "generators/toy.py": toys.GENERATOR.replace("    X =", "    open('scale.txt').read()\n    X ="),
    "baselines/near.py": toys.method(HIDDEN.format("near_helper")),
    "baselines/apart.py": toys.method(HIDDEN.format("apart_helper")),
    "baselines/reader.py": toys.method(
        "open('weights.txt').read()",
        # Only a later seed reads this one, and the first fit writes a cache for the rest.
        "number and open('rare.txt').read()",
        "open('cache.txt').read() if number else open('cache.txt', 'w').write(str(time.time()))",
        # Another program writes this one, and it is gone when the fit ends.
        "os.system(f'echo > {seed}.tmp'); open(f'{seed}.tmp').read(); os.remove(f'{seed}.tmp')",
        options="k=1, table=None",
    ),
    "run.py": "import run_helper\nprint('cause,effect')",
    "run.sh": '. ./shell_helper.sh\necho x >> "$2"\necho cause,effect',
    "shell_helper.sh": "cat settings.ini > /dev/null",
    **dict.fromkeys(["../lib/near_helper.py", "../lib/apart_helper.py", "run_helper.py"], "A = 1"),
    **dict.fromkeys(["weights.txt", "rare.txt", "named.bin", "settings.ini", "scale.txt"], "1"),
    "unused.txt": "1",
}
EDITS = {
    "../lib/near_helper.py": {"near"},
    "../lib/apart_helper.py": {"apart"},
    "weights.txt": {"reader"},
    "rare.txt": {"reader"},
    "named.bin": {"reader"},
    "run.py": {"module"},
    "run_helper.py": {"module"},
    "settings.ini": {"shell"},
    "scale.txt": {"near", "apart", "reader", "module", "shell"},
    **dict.fromkeys(["cache.txt", "calls.txt", "tally.txt", "unused.txt"], set()),
}


def to_run(source):
    made = plan.make(study.load(source), Path("out"))
    return {fit.label for fit in Progress(made).waiting}


def test_code_covers_what_fits_read_but_not_what_they_write_or_where_they_lie(
    project, bench, numpy_only, monkeypatch
):
    project.root /= "home/project"
    for name, text in FILES.items():
        project.write(name, text)
    monkeypatch.chdir(project.root)
    methods = [
        {"name": "near"},
        {"name": "apart", "python": str(numpy_only)},
        {"name": "reader", "table": "named.bin"},
        {"label": "module", "command": [sys.executable, "-m", "run", "{data}"]},
        {"label": "shell", "command": ["sh", "run.sh", "{data}", "tally.txt"]},
    ]
    given = {"seeds": 2, "data": ["toy"], "metrics": ["shd"]}
    given["methods"] = [method | {"seeds_per_job": 2} for method in methods]
    source = project.write("s.json", json.dumps(given))
    status, said = bench(source, "--out", "out")
    assert status == 0, said
    assert to_run(source) == set()
    for name, expected in EDITS.items():
        then = Path(name).read_text()
        Path(name).write_text(then + "\n# edited")
        assert to_run(source) == expected, name
        Path(name).write_text(then)

    described = json.loads(Path("out/study.json").read_text())["methods"]
    assert list(described[2]["files"]) == ["named.bin", "rare.txt", "weights.txt"]
    codes = {(row["method"], row["code"]) for row in project.rows("out")}
    assert codes == {(entry["label"], entry["code"]) for entry in described}

    shutil.copytree("..", "../../elsewhere")
    monkeypatch.chdir("../../elsewhere/project")
    extended = given | {"extends": "out", "seeds": [5]}
    assert [len(m.outdated) for m in study.load(extended).methods] == [0] * 5
    Path("rare.txt").write_text("2")
    assert [len(m.outdated) for m in study.load(extended).methods] == [0, 0, 2, 0, 0]


@pytest.mark.parametrize("edited", ["baselines/mine.py", "baselines/_late.py"])
def test_code_that_is_edited_during_a_run_is_not_stored(project, bench, edited):
    project.write("generators/toy.py", toys.GENERATOR)
    project.write("baselines/_late.py", "")
    # Another process makes the edit, as an editor would.
    edit = f"number and os.system('echo \\\\# >> ' + '{edited}'.replace('/', '/./'))"
    project.write("baselines/mine.py", toys.method("__import__('_la' + 'te')", edit))
    project.write("s.yaml", "seeds: 2\ndata: [toy]\nmethods: [{name: mine, seeds_per_job: 2}]")
    status, said = bench("s.yaml", "--out", "out")
    assert status == 2 and "was edited during the run" in said
    assert not Path("out/runs.csv").exists() and len(calls()) == 2
    assert to_run(Path("s.yaml")) == {"mine"}
