"""The peers' plug-ins load without their packages, and say how to install them."""

import re
import sys

import numpy as np
import pytest

from score import InputError
from score.plugins import catalogue


@pytest.mark.parametrize(
    ("kind", "name", "options", "extra"),
    [
        ("baselines", "cdt", {"algorithm": "SAM"}, "cdt"),
        ("baselines", "gcastle_grandag", {}, "gcastle"),
        ("baselines", "pc", {}, "causal-learn"),
        ("baselines", "ges", {}, "causal-learn"),
        ("baselines", "fci", {}, "causal-learn"),
        ("baselines", "boss", {}, "causal-learn"),
        ("baselines", "grasp", {}, "causal-learn"),
        ("baselines", "flop", {}, "flop"),
        ("baselines", "dagma", {}, "dagma"),
        ("baselines", "dagma", {"model": "mlp"}, "dagma"),
        ("baselines", "notears", {}, "gcastle"),
        ("baselines", "direct_lingam", {}, "lingam"),
        ("baselines", "resit", {}, "lingam"),
        ("baselines", "cam_uv", {}, "lingam"),
        ("generators", "cdt", {}, "cdt"),
    ],
)
def test_the_message_gives_the_install_command(monkeypatch, kind, name, options, extra):
    for package in ("cdt", "castle", "causallearn", "torch", "flopsearch", "dagma", "lingam"):
        monkeypatch.setitem(sys.modules, package, None)
    plugin = catalogue.find(kind, name)
    plugin.check_options(options)  # the rest of a study must still start
    data = [np.zeros((50, 3))] if kind == "baselines" else []
    with pytest.raises(InputError, match=re.escape(f'pip install ".[{extra}]"')):
        plugin.function(*data, seed=0, **options)


def test_topic_names_its_environment(monkeypatch):
    monkeypatch.setitem(sys.modules, "causalchange", None)
    with pytest.raises(InputError, match="make topic.*python: .venv-topic/bin/python"):
        catalogue.find("baselines", "topic").function(np.zeros((50, 3)), seed=0)


@pytest.mark.parametrize(
    ("kind", "name", "options", "message"),
    [
        ("baselines", "cdt", {"algorithm": "SAMv1"}, "needs a `min_weight`"),
        ("baselines", "cdt", {"algorithm": "PC", "method_indep": "rcit"}, "ignores its option"),
        ("baselines", "cdt", {"algorithm": "FSGNN", "l1": 1}, "ignores its option"),
        ("baselines", "cdt", {"algorithm": "GS", "optim": True}, "ignores its option"),
        ("baselines", "cdt", {"algorithm": "GS", "alpha": "low"}, "alpha must be"),
        ("baselines", "cdt", {"algorithm": "GS", "score": "bic"}, "unknown score"),
        ("baselines", "cdt", {"algorithm": "GS", "beta": 100}, "counts permutations"),
        ("baselines", "ges", {"score_func": "local_score_BDeu", "lambda_value": 1}, "needs"),
        ("baselines", "topic", {"score_type": "gp", "n_knots": 5}, "needs `score_type: gam`"),
        ("baselines", "cdt", {"algorithm": "glaso"}, "did you mean 'Glasso'"),
        ("baselines", "cdt", {"algorithm": "Glasso", "alhpa": 1}, "did you mean 'alpha'"),
        ("baselines", "gcastle_grandag", {"iteration": 5}, "did you mean 'iterations'"),
        ("baselines", "gcastle_grandag", {"optimizer": "adam"}, "unknown optimizer"),
        ("baselines", "dagma", {"hidden": 5}, "need `model: mlp`"),
        ("baselines", "dagma", {"w_threshold": None}, "at least 0"),
        ("baselines", "notears", {"lambda1": -1}, "at least 0"),
        ("baselines", "pc", {"alpha": 5}, "at most 1"),
        ("generators", "cdt", {"mechanism": "sigmoid_mix"}, "use sigmoid_add"),
        ("generators", "cdt", {"dag_type": "erdos", "expected_degree": 5}, "more edges than pairs"),
    ],
)
def test_options_are_checked_without_the_packages(kind, name, options, message):
    with pytest.raises(InputError, match=message):
        catalogue.find(kind, name).check_options(options)


@pytest.mark.parametrize("name", catalogue.names("baselines"))
def test_no_shipped_method_takes_an_unknown_option(name):
    required = {"algorithm": "SAM"} if name == "cdt" else {}
    with pytest.raises(InputError, match="unknown option 'no_such'"):
        catalogue.find("baselines", name).check_options({**required, "no_such": 1})
