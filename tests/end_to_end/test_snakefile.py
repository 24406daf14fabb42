"""The Snakefile, as someone who knows Snakemake would use it."""

import re
import zipfile
from pathlib import Path

import pytest
import toys
from toys import calls

CONFIG = ("--config", "study=s.yaml", "out=out")


@pytest.fixture
def toy(project):
    project.write("generators/toy.py", toys.GENERATOR)
    project.write("baselines/mine.py", toys.method())
    project.write("s.yaml", "seeds: 1\nmetrics: [shd]\ndata: [toy]\nmethods: [mine]")
    return project


def test_the_dag_names_scenarios_and_methods_whatever_the_cores(project):
    one, eight = (project.snakemake("--dag", "--cores", cores) for cores in ("1", "8"))
    assert one.returncode == 0, one.stderr
    assert sorted(re.findall(r'label = "(.*?)"', one.stdout)) == sorted(
        re.findall(r'label = "(.*?)"', eight.stdout)
    )
    assert "scenario: anm-ER4-laplace-d50-n1000" in one.stdout and "method: cam" in one.stdout
    dry = project.snakemake("--cores", "2", "--dry-run")
    assert "results/paper/jobs/anm-ER4-gauss-d50-n1000/cam/seeds0-9." in dry.stdout
    counts = dict(re.findall(r"^(\w+) +(\d+)$", dry.stdout, re.MULTILINE))
    assert [counts[rule] for rule in ("generate", "fit", "evaluate")] == ["4", "16", "4"]
    assert not Path("results").exists()


def test_real_files_are_targets_and_fits_can_be_forced(toy, bench):
    def make(*arguments):
        done = toy.snakemake("--cores", "2", *arguments, *CONFIG)
        assert done.returncode == 0, done.stderr

    make("out/tables/full.md")
    assert calls() == ["mine 0"] and "mine" in Path("out/tables/full.md").read_text()
    assert not Path("out/figures").exists()
    then = Path("out/runs.csv").read_bytes()

    # A table that exists is made again once the method behind it has changed.
    toy.write("baselines/mine.py", toys.method("k = 2"))
    make("out/tables/full.md")
    assert calls() == ["mine 0"] and toy.rows("out")[0]["shd"] == "5"
    assert [path.read_bytes() for path in Path("out/replaced").glob("*/runs.csv")] == [then]

    make("--forcerun", "fit")
    assert calls() == ["mine 0"]
    make("--report", "report.zip")
    names = {Path(name).name for name in zipfile.ZipFile("report.zip").namelist()}
    assert {"full.md", "runs.csv", "study.json"} <= names
    assert any(name.endswith(".png") for name in names)

    status, said = bench("s.yaml", "--out", "out", "--", "--forceall", "--until", "aggregate")
    assert status == 0 and "1 to run" in said and calls() == ["mine 0"]


@pytest.mark.parametrize("position", [0, 1], ids=["module", "include"])
def test_a_users_rule_takes_the_runs_as_input(toy, position):
    page = (Path(__file__).parents[2] / "docs" / "workflow.md").read_text()
    text = re.findall(r"```python\n(.*?)```", page, re.DOTALL)[position]
    toy.write("Snakefile", text)
    Path("s.yaml").rename("mine.yaml")
    done = toy.snakemake("--cores", "2", snakefile="Snakefile")
    assert done.returncode == 0, done.stderr
    assert Path("summary/shd.csv").read_text().split() == ["method,shd", "mine,0.0"]
    assert calls() == ["mine 0"]

    # Snakemake deletes a failed job's outputs, and this Snakefile has no profile to stop that.
    then = Path("results/mine/runs.csv").read_bytes()
    toy.write("baselines/mine.py", toys.method("print('#', file=open(__file__, 'a'), flush=True)"))
    done = toy.snakemake("--cores", "2", snakefile="Snakefile")
    assert done.returncode == 1 and "edited during the run" in done.stderr, done.stderr
    assert Path("results/mine/runs.csv").read_bytes() == then
