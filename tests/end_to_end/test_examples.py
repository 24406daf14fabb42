"""Run the examples of the README and the tutorials, and the opening ones of the look-up pages.

A page's ``sh`` and ``python`` blocks run in order, in an empty folder with a copy of docs/*.csv.
The Python blocks share one namespace. A ``text`` block right after a block shows its output: each
of its lines must be a line of stdout or stderr, in the same order, where ``...`` stands for any
text. A block right after the comment ``<!-- not run: REASON -->`` is skipped.
"""

import json
import os
import re
import shutil
import subprocess
import sys
import sysconfig
import textwrap
from dataclasses import dataclass
from pathlib import Path

import docstring_examples
import pytest

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/tutorials/*.md"))]
# test_bench_runs.py follows the whole of baselines.md.
LOOK_UP_PAGES = [
    *("api", "architecture", "clusters", "datasets", "leaderboard", "methods", "metrics", "peers"),
    *("protocol", "reports", "results", "studies", "verify", "workflow"),
]
FENCE = re.compile(
    r"^(?P<skip> *<!-- not run: [^\n]+-->\s*?\n)?"
    r"(?P<indent> *)(?P<fence>```+)(?P<language>\w*)\n(?P<code>.*?)^(?P=indent)(?P=fence)$",
    re.MULTILINE | re.DOTALL,
)
BLOCK_ENDED = "-- the block has ended --"
INTERPRETER = f"""
import json, sys
namespace = {{"__name__": "__main__"}}
for line in sys.stdin:
    exec(json.loads(line), namespace)
    print("\\n{BLOCK_ENDED}")
"""


@dataclass
class Example:
    line: int
    language: str
    code: str
    shown: str = ""


def examples(page):
    found, end_of_example = [], None
    for block in FENCE.finditer(page):
        language, code = block["language"], textwrap.dedent(block["code"])
        follows = end_of_example is not None and not page[end_of_example : block.start()].strip()
        end_of_example = None
        if language == "text" and follows:
            found[-1].shown = code
        elif language in ("sh", "python") and not block["skip"]:
            found.append(Example(page.count("\n", 0, block.start()) + 1, language, code))
            end_of_example = block.end()
    return found


def first_missing_line(shown, printed):
    remaining = iter(printed.splitlines())
    for line in shown.splitlines():
        if line.strip() in ("", "..."):
            continue
        pattern = re.compile(".*".join(map(re.escape, line.rstrip().split("..."))))
        if not any(pattern.fullmatch(candidate.rstrip()) for candidate in remaining):
            return line
    return None


def run_python(interpreter, code):
    """Whether the block ran to its end, and what it printed."""
    print(json.dumps(code), file=interpreter.stdin, flush=True)
    printed = ""
    for line in interpreter.stdout:
        if line.rstrip() == BLOCK_ENDED:
            return True, printed
        printed += line
    return False, printed


def run_page(page, folder):
    found = examples(page)
    assert found, "the page has no example to run"
    (folder / "docs").mkdir()
    for table in ROOT.glob("docs/*.csv"):
        shutil.copy(table, folder / "docs")
    path = os.pathsep.join([sysconfig.get_path("scripts"), os.environ["PATH"]])
    options = {
        **{"cwd": folder, "env": os.environ | {"PATH": path, "PYTHONUNBUFFERED": "1"}},
        **{"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "encoding": "utf-8"},
    }
    command = [sys.executable, "-c", INTERPRETER]
    with subprocess.Popen(command, stdin=subprocess.PIPE, **options) as interpreter:
        for example in found:
            if example.language == "python":
                ended, printed = run_python(interpreter, example.code)
            else:
                shell = ["bash", "-e", "-c", example.code]
                done = subprocess.run(shell, stdin=subprocess.DEVNULL, **options)
                ended, printed = done.returncode == 0, done.stdout
            where = f"the example at line {example.line}"
            assert ended, f"{where} failed:\n{printed}"
            missing = first_missing_line(example.shown, printed)
            assert missing is None, f"{where} did not print {missing!r}, but:\n{printed}"


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
def test_the_examples_of_a_page(page, tmp_path):
    run_page(page.read_text("utf-8"), tmp_path)


@pytest.mark.parametrize("name", LOOK_UP_PAGES)
def test_the_opening_example_of_a_look_up_page(name, tmp_path):
    page = (ROOT / "docs" / f"{name}.md").read_text("utf-8")
    run_page(page.split("\n## ")[0], tmp_path)


@pytest.mark.parametrize("module", docstring_examples.RUN_A_STUDY)
def test_the_docstring_examples_that_run_a_study(module, project):
    docstring_examples.run(module)


def test_a_page_shares_files_and_names_and_skips_what_is_marked(tmp_path):
    page = """
        ```sh
        echo one > file; echo first; echo second 2.5 s >&2; echo third
        ```

        ```text
        ...
        second ... s
        third
        ```

        <!-- not run: it fails -->

        ```sh
        false
        ```

        ```text
        This belongs to the skipped block.
        ```

        ```python
        word = open("file").read().strip()
        ```

        ```python
        open("copy", "w").write(word)
        ```
        """
    run_page(textwrap.dedent(page), tmp_path)
    assert (tmp_path / "copy").read_text() == "one"


@pytest.mark.parametrize(
    "page, complaint",
    [
        ("```sh\nfalse\ntrue\n```", "line 1 failed"),
        ("```python\n1 / 0\n```", "ZeroDivisionError"),
        ("```sh\necho 12\n```\n\n```text\n1\n```", "did not print '1'"),
        ("```python\nprint('a\\nb')\n```\n```text\nb\na\n```", "did not print 'a'"),
        ("```yaml\nseeds: 1\n```", "no example"),
    ],
)
def test_a_wrong_page_fails(page, complaint, tmp_path):
    with pytest.raises(AssertionError, match=complaint):
        run_page(page, tmp_path)
