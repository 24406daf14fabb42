import re

import pytest

from score import InputError
from score.bench import study
from score.bench.jobs import plan
from score.cli import main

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
    restricted = [job["seed"] for job in made["jobs"]["fit"].values() if job["method"] == 1]
    assert restricted == [0, 1, 7]
    assert len(made["jobs"]["fit"]) == 9 + 3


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
    assert len(made["jobs"]["fit"]) == 160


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
        ("[10, 20]", "[]", "line 4, data[0].d: the list is empty"),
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
