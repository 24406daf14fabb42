"""A baseline under the interpreter of a real second virtual environment, which has only NumPy."""

import sys
import sysconfig
import venv
from importlib import metadata
from pathlib import Path

import numpy as np
import pytest

from score import InputError
from score.cli import main
from score.plugins import foreign
from score.plugins.exits import Killed
from score.plugins.plugin import REQUIRED, MissingOption, UnknownOption

X = np.random.default_rng(0).normal(size=(20, 3))
MINE = '''
    """Mine, elsewhere."""
    import importlib.util, os, signal
    import numpy as np, only_there, score
    from _beside import STEP

    DISPLAY, CITATION = "Ours", "Us (2026)"

    def check(*, mode, depth=1):
        if depth < 1: raise score.InputError("too shallow")

    def inputs(**options): return ["table.txt"]

    def fit(X, *, seed, mode, depth=1, n_jobs=None):
        if mode == "raise": 1 / 0
        if mode == "die": os.kill(os.getpid(), signal.SIGKILL)
        if mode == "quit": os._exit(0)
        if mode == "text": return "graph"
        note = f"{seed} {n_jobs} {importlib.util.find_spec('pandas')}"
        p_values = np.full((3, 3), np.nan)
        return score.Estimate(np.eye(3, k=STEP) > 0, range(3), p_values, note, scores=X[:3])
    '''


@pytest.fixture(scope="module")
def python(tmp_path_factory):
    root = tmp_path_factory.mktemp("an environment")
    venv.create(root, symlinks=True)
    packages = Path(sysconfig.get_path("purelib", "venv", {"base": root}))
    numpy = metadata.distribution("numpy")
    for top in {file.parts[0] for file in numpy.files} - {".."}:
        (packages / top).symlink_to(numpy.locate_file(top))
    (packages / "only_there.py").write_text("")
    return str(root / "bin" / "python")


@pytest.fixture
def mine(project):
    project.write("baselines/_beside.py", "STEP = 1")
    return project.write("baselines/mine.py", MINE)


def test_options_are_checked_there_and_nothing_is_imported_here(mine, python):
    plugin = foreign.load(mine, python)
    assert (plugin.description, plugin.display) == ("Mine, elsewhere.", "Ours")
    assert plugin.citation == "Us (2026)" and plugin.options() == {"mode": REQUIRED, "depth": 1}
    assert plugin.environment.keys() == {"python", "numpy"} and plugin.python == python
    assert plugin.inputs({"mode": "a"}) == [Path("table.txt")]
    with pytest.raises(UnknownOption, match="did you mean 'depth'"):
        plugin.check_options({"mode": "a", "dept": 2})
    with pytest.raises(MissingOption):
        plugin.check_options({})
    with pytest.raises(InputError, match="too shallow"):
        plugin.check_options({"mode": "a", "depth": 0})
    assert "only_there" not in sys.modules
    mine.with_name("_beside.py").write_text("raise ImportError('edited')")
    with pytest.raises(foreign.Raised, match="edited"):  # no answer outlives its plug-in
        foreign.load(mine, python)


def test_the_whole_answer_comes_back(mine, python, tmp_path):
    class Clock(list):
        set = list.append

    clock = Clock()
    done = foreign.run(
        python, mine, X, seed=7, options={"mode": "a"}, scratch=tmp_path, n_jobs=2, clock=clock
    )
    found = done.estimate
    assert (found.adjacency == np.eye(3, k=1)).all() and found.order.tolist() == [0, 1, 2]
    assert (found.scores == X[:3]).all() and np.isnan(found.p_values).all()
    assert found.note == "7 2 None" and clock == [True, False] and done.seconds > 0
    assert done.versions["numpy"] == np.__version__


@pytest.mark.parametrize(
    ("mode", "kind", "message"),
    [
        ("raise", foreign.Raised, r"ZeroDivisionError.*mine.py, line 14"),
        ("die", Killed, "signal 9"),
        ("quit", InputError, "before the method answered"),
        ("text", InputError, "graph that mine returned"),
    ],
)
def test_a_failure_there_is_named_here(mine, python, tmp_path, mode, kind, message):
    with pytest.raises(kind, match=message):
        foreign.run(python, mine, X, seed=0, options={"mode": mode}, scratch=tmp_path)


def test_an_interpreter_that_cannot_serve_is_refused(mine, python, tmp_path):
    venv.create(tmp_path / "bare", symlinks=True)
    for given, message in [
        ("bare/bin/python", "with NumPy installed.*No module named 'numpy'"),
        ("bare", "did you mean bare/bin/python"),
        ("true", "must be Python 3.8"),
        (".venv-lingam/bin/python", "make lingam"),
    ]:
        with pytest.raises(InputError, match=message):
            foreign.load(mine, given)


def test_check_and_list_take_the_interpreter(mine, python, capsys):
    check = ["check", str(mine), "--python", python, "--set"]
    assert main([*check, "mode=a"]) == 2  # its answer is for three variables
    assert main([*check, "mode=raise"]) == 1
    assert 'mine.py", line 14, in fit' in capsys.readouterr().err
    assert main(["list"]) == 0 and "--python" in capsys.readouterr().out
    assert main(["list", "--python", python]) == 0
    assert "[local] Mine, elsewhere. Shown as Ours." in capsys.readouterr().out
