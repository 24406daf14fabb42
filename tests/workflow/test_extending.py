"""Studies that build on stored results, and runs that must not lose any."""

import shutil
from pathlib import Path

import pytest

from score import study
from score.results import folder as files
from score.workflow import plan
from score.workflow.workflow import Run

V1 = Path(__file__).parents[1] / "released" / "v1"
TOY = """
    import numpy as np, score
    def generate(*, seed, d=4):
        X = np.random.default_rng(seed).normal(size=(30, d))
        return score.Dataset(X, np.eye(d, k=1), weight=seed + 1)
    """
COUNTED = """
    import numpy as np, score
    def fit(X, *, seed, k=1):
        with open("calls.txt", "a") as file:
            print(__name__.split("_")[-1], seed, file=file)
        d = X.shape[1]
        return score.Estimate(np.eye(d, k=k), np.arange(d), scores=np.cov(X.T))
    """
BASE = "seeds: 2\ndata: [toy]\nmethods: [theirs]\nmetrics: [shd]\n"
MINE = "extends: results/base\nmethods: [{name: mine, k: 2}]\nmetrics: [shd]\n"


def calls():
    path = Path("calls.txt")
    lines = path.read_text().splitlines() if path.exists() else []
    path.unlink(missing_ok=True)
    return sorted(lines)


@pytest.fixture(scope="module")
def made(tmp_path_factory):
    return tmp_path_factory.mktemp("made") / "base"


@pytest.fixture
def base(project, bench, made):
    """Stored results, as a colleague would send them: without their jobs."""
    project.write("generators/toy.py", TOY)
    for name in ("theirs", "mine"):
        project.write(f"baselines/{name}.py", COUNTED)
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

    status, said = bench(base.write("mine.yaml", MINE.replace("k: 2", "k: 2, display: Ours")))
    assert status == 0 and calls() == [] and "replaced" not in said
    assert files.read("results/mine").metadata["methods"][1]["display"] == "Ours"
    assert bench("mine.yaml", "--out", "results/base", "--force")[0] == 2


def test_a_new_metric_needs_no_fit_and_no_generator(base, bench):
    shutil.rmtree("generators")
    base.write("metrics/top.py", "def measure(truth, e): return e.order[-1] + (e.scores > 0).all()")
    base.write("metrics/tested.py", "def measure(truth, e): return e.p_values is None")
    base.write("metrics/shd.py", "def measure(truth, e): return truth.sum() + e.adjacency.sum()")
    assert bench(base.write("more.yaml", "extends: base"))[0] == 0 and calls() == []
    found = [(row["top"], row["tested"], row["shd"]) for row in base.rows("results/more")]
    assert found == [("3", "", "6")] * 2, "p-values are not stored, and shd is defined anew"
    status, said = bench(base.write("mine.yaml", MINE))
    assert status == 2 and "extends: the stored data toy cannot be drawn here" in said


@pytest.mark.parametrize(
    ("old", "new", "refusal"),
    [
        ("X, np", "X * (1 + 1e-7), np", None),
        ("X, np", "X + 0.1 * seed, np", "toy, seed 1: the samples differ"),
        ("k=1", "k=1 + seed", "toy, seed 1: the true graph differs"),
    ],
)
def test_stored_rows_must_be_about_the_same_data(base, bench, old, new, refusal):
    base.write("generators/toy.py", TOY.replace(old, new))
    status, said = bench(base.write("mine.yaml", MINE))
    if refusal:
        assert status == 2 and refusal in said and "seed 0" not in said
        assert calls() == ["mine 0"] and not Path("results/mine/runs.csv").exists()
    else:
        assert status == 0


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
    assert (len(made["jobs"]["fit"]), made["rows"]) == (fits, rows)


def test_the_paper_study_is_extended_by_40_fits(project, bench):
    status, said = bench(project.write("s.yaml", "extends: paper\nmethods: [empty]"), "--", "-n")
    assert status == 0 and "40 fits, 40 to run. 160 rows come from paper" in said
    assert len(said) < 1000 and not Path("results").exists()


def test_format_1_is_extended_as_far_as_it_goes(project, bench):
    shutil.copytree(V1, project.root, dirs_exist_ok=True)
    project.write("metrics/edges.py", "def measure(truth, e): return 1 + e.adjacency.sum()")
    project.write("metrics/ordered.py", "def measure(truth, e): return e.order is not None")
    project.write("s.yaml", "extends: results\nmethods: [empty]\nmetrics: [shd, edges, ordered]")
    status, said = bench("s.yaml", "--out", "out")
    assert status == 0 and "results lacks" in said
    rows = project.rows("out", timings=True)
    then = project.rows("results", timings=True)
    for new, old in zip([row for row in rows if row["method"] != "empty"], then, strict=True):
        assert all(new[k] == old[k] for k in old if k != "format_version")
        assert (bool(new["edges"]), new["ordered"]) == (new["seed"] == "0", "")
        assert new["commit"].startswith("8b9d784")

    generator = Path("generators/copied_anm.py")
    rescaled = """
    data = score.simulate(seed=seed, **options)
    return score.Dataset(data.samples / data.samples.std() ** (2 * seed), data.adjacency)
    """
    generator.write_text(generator.read_text().rpartition("    return")[0] + rescaled)
    status, said = bench("s.yaml", "--out", "other")
    assert status == 2 and "seed 1: the data differ" in said


def test_no_run_loses_stored_rows(base, bench):
    stored = Path("results/base/runs.csv")
    then = stored.read_bytes()

    def aside():
        return [path.read_bytes() for path in Path("results/base/replaced").glob("*/runs.csv")]

    base.write("other.yaml", BASE.replace("theirs", "mine"))
    status, said = bench("other.yaml", "--out", "results/base")
    assert status == 2 and "would drop 2 of its 2 rows" in said and "--force" in said
    with pytest.raises(SystemExit, match="would drop 2 .* --config force=true"):
        Run({"study": "other.yaml", "out": "results/base"}, remote=False)
    assert calls() == [] and stored.read_bytes() == then and not Path("results/base/jobs").exists()

    # The same study, as in a fresh clone, is fitted again, and may be edited.
    status, said = bench(base.write("base.yaml", BASE.replace("2", "1")))
    assert status == 0 and calls() == ["theirs 0"] and "results/base/replaced/" in said
    assert aside() == [then]
    assert bench(base.write("base.yaml", BASE))[0] == 0 and aside() == [then]

    then = stored.read_bytes()
    assert bench("other.yaml", "--out", "results/base", "--force")[0] == 0
    assert then in aside() and {row["method"] for row in base.rows("results/base")} == {"mine"}
