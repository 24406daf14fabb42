"""Studies that build on stored results, and runs that must not lose any."""

import shutil
from pathlib import Path

import numpy as np
import pytest
import toys
from toys import calls

from score import InputError, study
from score.cli import main
from score.results import folder as files
from score.workflow import plan, records
from score.workflow.tasks.recognise import difference

BASE = "seeds: 2\ndata: [toy]\nmethods: [theirs]\nmetrics: [shd, own]\n"
MINE = "extends: results/base\nmethods: [{name: mine, k: 2}]\nmetrics: [shd, own]\n"


@pytest.fixture(scope="module")
def made(tmp_path_factory):
    return tmp_path_factory.mktemp("made") / "base"


@pytest.fixture
def base(project, bench, made):
    """Stored results, as a colleague would send them: without their jobs."""
    project.write("generators/toy.py", toys.GENERATOR)
    for name in ("theirs", "mine"):
        project.write(f"baselines/{name}.py", toys.method(top="import _helper"))
    project.write("baselines/_helper.py", "")
    project.write("metrics/own.py", "def measure(truth, e): return int(open('offset.txt').read())")
    project.write("offset.txt", "1")
    project.write("base.yaml", BASE)
    if not made.exists():
        assert bench("base.yaml", "--out", made)[0] == 0 and len(calls()) == 2
    shutil.copytree(made, "results/base", ignore=shutil.ignore_patterns("jobs"))
    return project


def test_only_the_new_fits_run_and_each_row_keeps_its_origin(base, bench, monkeypatch):
    Path("baselines/theirs.py").unlink()
    elsewhere = {"versions": {"score-causal": "9"}, "commit": "f00", "dirty": False}
    monkeypatch.setattr("score.workflow.provenance.software", lambda: elsewhere)
    status, said = bench(base.write("mine.yaml", MINE))
    assert status == 0 and "2 fits, 2 to run. 2 rows come from results/base" in said
    assert calls() == ["mine 0", "mine 1"]
    rows = base.rows("results/mine", timings=True)
    assert rows[::2] == base.rows("results/base", timings=True)
    assert [(r["shd"], r["commit"], float(r["weight"])) for r in rows[1::2]] == [
        *[("5", "f00", 1), ("5", "f00", 2)]
    ]
    assert rows[0]["commit"] != "f00"
    assert bench("mine.yaml", "--out", "results/base", "--force")[0] == 2


def test_a_new_or_changed_metric_needs_no_fit_and_no_generator(base, bench):
    shutil.rmtree("generators")
    base.write("metrics/top.py", "def measure(truth, e): return e.order[-1] + (e.scores > 0).any()")
    base.write("metrics/tested.py", "def measure(truth, e): return e.p_values is None")
    base.write("metrics/shd.py", "def measure(truth, e): return truth.sum() + e.adjacency.sum()")
    base.write("offset.txt", "2")
    assert bench(base.write("more.yaml", "extends: base"))[0] == 0 and calls() == []
    found = [
        (row["top"], row["tested"], row["shd"], row["own"]) for row in base.rows("results/more")
    ]
    assert found == [("3", "", "6", "2")] * 2, "p-values are not stored, and shd is defined anew"
    status, said = bench(base.write("mine.yaml", MINE))
    assert status == 2 and "extends: the stored data toy cannot be drawn here" in said


def test_stored_rows_must_be_about_the_same_data(base, bench):
    data = files.read("results/base").data_sets[1]
    X, A = np.random.default_rng(1).normal(size=(31, 4)) + 10 * np.arange(4), np.eye(4, k=1)
    assert difference(data, X * (1 + 1e-7), A) is None
    assert difference(data, X, A.T) == "the true graph differs"

    base.write("generators/toy.py", toys.GENERATOR.replace("X, np", "X + 0.1 * seed, np"))
    status, said = bench(base.write("mine.yaml", MINE))
    assert status == 2 and "toy, seed 1: the samples differ" in said and "seed 0" not in said
    assert calls() == ["mine 0"] and not Path("results/mine/runs.csv").exists()


def test_a_changed_label_is_refitted_where_it_is_listed_and_never_merged(base, bench, capsys):
    def planned(text):
        made = plan.make(study.load(base.write("s.yaml", f"extends: base\n{text}")), Path("out"))
        fits = records.jobs_of(made, "fit").values()
        return sorted((job["label"], seed) for job in fits for seed in job["seeds"])

    assert planned("seeds: [7]\nmethods: [theirs]") == [("theirs", 7)]
    base.write("baselines/_helper.py", "EDITED = True")
    assert planned("methods: [mine]") == [("mine", 0), ("mine", 1)]
    elsewhere = "data: [{generator: toy, d: 5, seeds: 1}]\nmethods: [{name: theirs, only: {d: 5}}]"
    assert planned(elsewhere) == [("theirs", 0), ("theirs", 0), ("theirs", 1)]

    status, said = bench(base.write("more.yaml", "extends: base\nseeds: [7]\nmethods: [theirs]"))
    assert status == 0 and "theirs is fitted again, since its source has changed" in said
    assert calls() == ["theirs 0", "theirs 1", "theirs 7"]
    (old,), (new,) = ({row["code"] for row in base.rows(f"results/{f}")} for f in ("base", "more"))
    assert old != new
    assert main(["merge", "results/base", "results/more", "--out", "both"]) == 2
    assert "'theirs' has other code" in capsys.readouterr().err


def test_a_local_namesake_is_not_stored_as_the_shipped_method(project):
    project.write("baselines/varsort.py", toys.method())
    loaded = study.load({"extends": "paper", "seeds": [10], "methods": ["varsort"]})
    made = plan.make(loaded, Path("out"))
    assert sum(len(job["seeds"]) for job in records.jobs_of(made, "fit").values()) == 44
    assert [m["shipped"] for m in made["metadata"]["methods"]] == [True, True, True, False]


def test_overrides_may_not_change_what_a_stored_row_means(base):
    def load(only):
        method = {"name": "theirs", "overrides": [{"only": only, "k": 2}]}
        data = {"generator": "toy", "d": 5}
        return study.load({"extends": "base", "data": [data], "methods": [method]})

    loaded = load({"d": 5})
    assert [loaded.methods[0].on(s).options for s in loaded.scenarios] == [{}, {"k": 2}]
    with pytest.raises(InputError, match="with overrides"):
        load({"d": 4})


@pytest.mark.parametrize(
    ("more", "methods", "fits", "rows"),
    [
        ("seeds: [7]", "mine", 3, 5),
        ("seeds: 3", "mine, theirs", 4, 6),
        ("seeds: 1", "mine", 1, 2),
        ("data: [{generator: toy, d: 5}]", "mine", 4, 6),
        ("data: [{generator: toy, seeds: [1, 2]}]", "theirs", 1, 3),
    ],
)
def test_added_data_and_seeds(base, more, methods, fits, rows):
    loaded = study.load(base.write("s.yaml", f"extends: base\nmethods: [{methods}]\n{more}"))
    made = plan.make(loaded, Path("out"))
    planned = sum(len(job["seeds"]) for job in records.jobs_of(made, "fit").values())
    assert (planned, made["rows"]) == (fits, rows)


def test_the_paper_study_is_extended_by_40_fits(project, bench):
    status, said = bench(project.write("s.yaml", "extends: paper\nmethods: [empty]"), "--", "-n")
    assert status == 0 and "40 fits, 40 to run. 160 rows come from paper" in said
    assert len(said) < 1000 and not Path("results").exists()


def test_no_run_loses_stored_rows(base, bench):
    stored = Path("results/base/runs.csv")
    then = stored.read_bytes()

    def copies():
        return [path.read_bytes() for path in Path("results/base/replaced").glob("*/runs.csv")]

    base.write("other.yaml", BASE.replace("theirs", "mine"))
    status, said = bench("other.yaml", "--out", "results/base")
    assert status == 2 and "would drop 2 of its 2 rows" in said and "--force" in said
    done = base.snakemake("--cores", "1", "--config", "study=other.yaml", "out=results/base")
    assert done.returncode and "replace them with --config force=true" in done.stderr
    assert calls() == [] and stored.read_bytes() == then and not Path("results/base/jobs").exists()

    # The same study, as in a fresh clone, is fitted again, and may be edited.
    status, said = bench(base.write("base.yaml", BASE.replace("2", "1")))
    assert status == 0 and calls() == ["theirs 0"] and "results/base/replaced/" in said
    assert copies() == [then]

    then = stored.read_bytes()
    assert bench("other.yaml", "--out", "results/base", "--force")[0] == 0
    assert then in copies() and {row["method"] for row in base.rows("results/base")} == {"mine"}


@pytest.mark.parametrize("name", ["runs.csv", "study.json", "graphs.parquet", "report.html"])
def test_a_users_own_file_is_not_overwritten(base, bench, name):
    own = base.write(f"out/{name}", "my notes")
    status, said = bench("base.yaml", "--out", "out")
    assert status == 2 and name in said and "--force" in said
    assert main(["merge", "results/base", "--out", "out"]) == 2
    assert own.read_text() == "my notes" and calls() == []


def test_a_forced_merge_keeps_a_copy_and_figures_spare_a_users_table(base):
    then = "generator,seed,method,status\ntoy,0,other,ok\n"
    base.write("out/runs.csv", then)
    assert main(["merge", "results/base", "--out", "out"]) == 2
    assert main(["merge", "results/base", "--out", "out", "--force"]) == 0
    assert [path.read_text() for path in Path("out/replaced").glob("*/runs.csv")] == [then]

    own = base.write("results/base/tables/full.md", "my table")
    assert main(["figures", "results/base"]) == 2 and own.read_text() == "my table"
