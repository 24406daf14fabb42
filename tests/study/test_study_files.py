import re

import numpy as np
import pytest
import yaml

from score import InputError, study
from score.cli import main
from score.workflow import plan, records

GOOD = """\
seeds: 2
data:
  - generator: anm
    d: [10, 20]
    graph: [ER1, ER4]
methods:
  - empty
  - name: score
    eta: 1e-3
"""
GRID = "grid: {eta: [1, 2]}\n    select: "


def load(project, text):
    return study.load(project.write("s.yaml", text))


def test_lists_under_data_multiply_out(project):
    loaded = load(project, GOOD)
    expected = [(10, "ER1"), (10, "ER4"), (20, "ER1"), (20, "ER4")]
    assert [tuple(s.options.values()) for s in loaded.scenarios] == expected
    assert loaded.methods[1].options == {"eta": 0.001}


def test_only_and_seeds_choose_the_fits(project):
    text = GOOD.replace("methods:", "  - {generator: anm, d: 5, seeds: [7]}\nmethods:")
    made = plan.make(load(project, text + "    only: {d: [5, 10], graph: ER1}"), project.root)
    fits = [
        (job["label"], seed)
        for job in records.jobs_of(made, "fit").values()
        for seed in job["seeds"]
    ]
    assert [seed for label, seed in fits if label != "empty"] == [0, 1, 7]
    assert len(fits) == 9 + 3


def test_metrics(project):
    def names(line):
        return [metric.name for metric in load(project, GOOD + line).metrics]

    for name in ("mine", "other"):
        project.write(f"metrics/{name}.py", "def measure(truth, estimate): return 1")
    assert names("")[:3] == ["shd", "sid", "d_top"] and {"mine", "other"} <= set(names(""))
    assert set(names("metrics: [mine]")) == set(names("")) - {"other"}
    assert names("metrics: [mine, shd]") == ["mine", "shd"]


def test_the_paper_study_has_160_fits(project):
    made = plan.make(study.load(study.locate("paper")), project.root)
    assert made["rows"] == sum(len(job["seeds"]) for job in made["jobs"].values() if "label" in job)
    assert made["rows"] == 160


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("seeds:", "seed:", "line 1, seed: unknown key 'seed'; did you mean 'seeds'"),
        ("seeds: 2", "seeds: 0", "line 1, seeds: expected a count"),
        ("seeds: 2", "seeds: [1, 1]", "seeds[1]: the seed 1 is listed twice"),
        ("seeds: 2", "seeds: 2\ntimeout: soon", "line 2, timeout: expected a positive number"),
        ("seeds: 2", "seeds: 2\nmetrics: [sdh]", "line 2, metrics[0]: unknown metric 'sdh'"),
        ("seeds: 2", "title: No seeds", "give `seeds`"),
        ("generator:", "generater:", "did you mean 'generator'"),
        ("anm", "amn", "line 3, data[0].generator: unknown generator 'amn'; did you mean 'anm'"),
        ("graph:", "grap:", "line 5, data[0].grap: anm: unknown option 'grap'; did you mean 'gr"),
        ("[10, 20]", "[10, 5]", "pairs"),
        ("[10, 20]", "[10, 10]", "listed twice"),
        ("[10, 20]", "[]", "line 4, data[0].d: expected at least one entry"),
        ("- empty", "- emty", "line 7, methods[0]: unknown method 'emty'; did you mean 'empty'"),
        ("- empty", "- score", "line 8, methods[1]: two methods are called 'score'"),
        ("- empty", "- 3", "expected a name"),
        ("eta:", "etta:", "line 9, methods[1].etta: score: unknown option 'etta'; did you mean"),
        ("eta: 1e-3", "lable: x", "did you mean 'label'"),
        ("eta: 1e-3", "pruner: pygm", "did you mean 'pygam'"),
        ("eta: 1e-3", "only: {grap: ER1}", "did you mean 'graph'"),
        ("eta: 1e-3", "only: {graph: [ER1, ERR4]}", "did you mean 'ER4'"),
        ("- empty", "- {name: r, comand: x}", "did you mean 'command'"),
        ("- empty", "- {name: r, command: [sh, {data}]}", "quote it"),
        ("- empty", "- {name: r, command: 'sh {data} {outptu}'}", "did you mean 'output'"),
        ("- empty", "- {name: r, command: 'sh gone.sh {data}'}", "no script gone.sh"),
        ("- empty", "- {name: r, command: 'no-such-program {data}'}", "not installed"),
        ("- empty", "- {name: r, command: 'sh {data}', alpha: 1}", "has no {alpha}"),
        ("- empty", "- {name: r, command: 'sh {data}', python: sh}", "methods[0].python: a comm"),
        (
            "seeds: 2",
            "extends: papr",
            "line 1, extends: unknown study 'papr'; did you mean 'paper'",
        ),
        ("seeds: 2", "extends: no/such", "extends: no/such is not a folder with a runs.csv"),
        ("seeds: 2", "extends: [paper]", "extends: expected text"),
        ("seeds: 2", "extends: paper", "methods[1]: paper has rows labelled 'score' with options"),
        ("seeds: 2", "seeds: 20000", "methods[1]: the study multiplies out to 160,000 fits"),
        ("eta: 1e-3", "display: 3", "line 9, methods[1].display: expected text"),
        ("eta: 1e-3", "threads: 0", "methods[1].threads: expected a whole number from 1"),
        ("eta: 1e-3", "threads: true", "methods[1].threads: expected a whole number"),
        ("eta: 1e-3", "thread: 2", "did you mean 'threads'"),
        ("eta: 1e-3", "gpus: -1", "methods[1].gpus: expected a whole number from 0"),
        ("eta: 1e-3", "memory: 8", "methods[1].memory: expected an amount with its unit"),
        ("eta: 1e-3", "memory: 0GB", "methods[1].memory: expected an amount"),
        ("eta: 1e-3", "python: 3.11", "methods[1].python: expected text"),
        ("eta: 1e-3", "python: no/python", "methods[1].python: the interpreter 'no/python' is not"),
        ("eta: 1e-3", "grid: [1]", "methods[1].grid: expected a mapping"),
        ("eta: 1e-3", "grid: {eta: []}", "methods[1].grid.eta: expected at least one entry"),
        ("eta: 1e-3", "grid: {eta: [1, 1]}", "methods[1].grid.eta: a value is listed twice"),
        ("eta: 1e-3", "grid: {etta: [1]}", "methods[1].grid.etta: score: unknown option 'etta'"),
        ("eta: 1e-3", "grid: {eta: [1, -1]}", "methods[1].grid: eta must be a number above 0"),
        ("1e-3", "1\n    grid: {eta: [2]}", "line 10, methods[1].grid.eta: eta is also given"),
        ("eta: 1e-3", "select: {metric: shd, seeds: [9]}", "methods[1].select: there is no `grid`"),
        ("eta: 1e-3", GRID + "shd", "line 10, methods[1].select: expected a mapping"),
        ("eta: 1e-3", GRID + "{metric: shd, seeds: [9], only: {d: 10}}", "needs `across: true`"),
        ("eta: 1e-3", GRID + "{metric: shd, seeds: [9], across: 1}", "expected true or false"),
        (
            "eta: 1e-3",
            GRID + "{metric: shd, seeds: [9], across: true, only: {d: 7}}",
            "select.only.d: no data has it",
        ),
        ("eta: 1e-3", GRID + "{metric: shd}", "select: the key 'seeds' is missing"),
        ("eta: 1e-3", GRID + "{metric: shd, seed: [9]}", "select.seed: unknown key 'seed'"),
        ("eta: 1e-3", GRID + "{metric: sdh, seeds: [9]}", "select.metric: unknown metric 'sdh'"),
        ("eta: 1e-3", GRID + "{metric: shd, seeds: [9, 1]}", "select.seeds: these overlap"),
    ],
)
def test_a_mistake_is_refused_with_its_place(project, old, new, message):
    with pytest.raises(InputError, match=r"s\.yaml.*" + re.escape(message)):
        load(project, GOOD.replace(old, new))


def test_a_refused_study_starts_nothing(project, capsys):
    project.write("s.yaml", GOOD.replace("empty", "emty"))
    assert main(["bench", "s.yaml"]) == main(["bench", "papr"]) == 2
    assert "did you mean 'paper'" in capsys.readouterr().err
    assert not (project.root / "results").exists()


def test_the_limit_is_on_the_whole_study(project):
    data = [{"generator": "anm", "d": d, "seeds": 100_000} for d in (10, 20, 30)]
    with pytest.raises(InputError, match=r"the study, data\[1\]: .* limit is 100,000"):
        study.load({"data": data, "methods": ["empty"]})
    grid = {"eta": range(1, 1001), "cutoff": np.linspace(0.1, 0.9, 1000)}
    with pytest.raises(InputError, match=r"methods\[0\].grid: .* 1,000,000 fits"):
        study.load({"seeds": 1, "data": "anm", "methods": [{"name": "score", "grid": grid}]})


def test_a_grid_multiplies_out(project):
    entry = "display: Ours\n    memory: 1.5GiB\n    grid: {eta: [0.1, 1], pruner: [gam, null]}"
    _, *grid = load(project, GOOD.replace("eta: 1e-3", entry)).methods
    assert [tuple(method.options.values()) for method in grid] == [
        *[(0.1, "gam"), (0.1, None), (1, "gam"), (1, None)]
    ]
    assert (grid[1].label, grid[1].display) == (
        "score_eta=0.1_pruner=null",
        "Ours (eta=0.1, pruner=null)",
    )
    assert {method.resources.memory_mb for method in grid} == {1611}


@pytest.mark.parametrize(
    ("source", "given", "threads"),
    [
        ("def fit(X, *, seed, grid, select, memory): 0", "grid: {a: 1}, select: bic, memory: 5", 1),
        ("def fit(X, *, seed, python, display): 0", "python: snake, display: all", 1),
        ("def fit(X, *, seed, threads=1): 0", "threads: 3", 3),
        ("def fit(X, *, seed, **kw): kw.get('threads'), kw['python']", "threads: 2, python: x", 2),
        ("def fit(X, *, seed, **kw): dict(**kw)", "grid: 10, display: false", 1),
    ],
)
def test_an_option_named_like_a_key_stays_the_methods_own(project, source, given, threads):
    project.write("baselines/old.py", source)
    method = load(project, GOOD.replace("- empty", f"- {{name: old, {given}}}")).methods[0]
    assert method.options == yaml.safe_load(f"{{{given}}}")
    assert (method.resources.threads, method.python, method.display) == (threads, None, None)


def test_a_method_that_takes_any_option_is_not_given_the_studys_keys(project):
    project.write("baselines/any.py", "def fit(X, *, seed, **options): dict(**options)")
    entry = "- {name: any, threads: 2, display: Any, grid: {k: [1]}}"
    assert load(project, GOOD.replace("- empty", entry)).methods[0].options == {"k": 1}
    entry = "- {name: r, command: 'sh {data} {threads} {grid}', threads: 2, grid: 5, gpus: 1}"
    method = load(project, GOOD.replace("- empty", entry)).methods[0]
    assert method.options == {"threads": 2, "grid": 5}
    assert (method.resources.threads, method.resources.gpus) == (2, 1)


def test_other_files_among_the_metrics_matter_only_if_named(project, capsys):
    project.write("metrics/utils.py", "import not_installed")
    assert "utils" not in [metric.name for metric in load(project, GOOD).metrics]
    assert "utils.py" in capsys.readouterr().err
    with pytest.raises(InputError, match=r"metrics\[0\].*utils.py"):
        load(project, GOOD + "metrics: [utils]")


def test_a_local_namesake_is_announced(project, capsys):
    project.write("baselines/empty.py", "def fit(X, *, seed): 0")
    assert not load(project, GOOD).methods[0].metadata["shipped"]
    assert "replaces the shipped empty" in capsys.readouterr().err


def test_a_metric_that_is_not_named_gives_way_to_an_option(project):
    project.write("generators/old.py", "def generate(*, seed, direction): 0")
    text = "seeds: 1\ndata: [{generator: old, direction: up}]\nmethods: [empty]\n"
    assert "direction" not in [metric.name for metric in load(project, text).metrics]
    with pytest.raises(InputError, match="already has a column 'direction'"):
        load(project, text + "metrics: [direction]")


@pytest.mark.parametrize(
    ("entry", "shown"),
    [
        ({"name": "pc"}, "PC (linear)"),
        ({"name": "pc", "indep_test": "rcit"}, "PC (RCIT)"),
        ({"name": "pc", "grid": {"indep_test": ["rcit"]}}, "PC (indep_test=rcit)"),
        ({"name": "dagma"}, "DAGMA (linear)"),
        ({"name": "dagma", "overrides": [{"only": {"d": 3}, "model": "mlp"}]}, "DAGMA"),
        ({"name": "dagma", "display": "Mine"}, "Mine"),
    ],
)
def test_a_linear_form_is_shown_as_linear(entry, shown):
    data = {"generator": "anm", "graph": "ER1", "d": 3, "n": 50}
    (method,) = study.load({"seeds": 1, "data": data, "methods": entry}).methods
    assert method.display == shown and method.label.startswith(entry["name"])
