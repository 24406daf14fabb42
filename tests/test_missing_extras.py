"""The peers' plug-ins load without their packages, and say how to install them."""

import re
import sys
from importlib import metadata

import numpy as np
import pytest

from score import InputError
from score.plugins import catalogue


def not_installed(name):
    raise metadata.PackageNotFoundError(name)


@pytest.mark.parametrize(
    ("kind", "name", "options", "extra"),
    [
        ("baselines", "cdt", {"algorithm": "SAM"}, "cdt"),
        ("baselines", "gcastle_grandag", {}, "gcastle"),
        ("baselines", "pc", {}, "causal-learn"),
        ("baselines", "ges", {}, "causal-learn"),
        ("baselines", "fci", {}, "causal-learn"),
        ("generators", "cdt", {}, "cdt"),
    ],
)
def test_the_message_gives_the_install_command(monkeypatch, kind, name, options, extra):
    for package in ("cdt", "castle", "causallearn", "torch"):
        monkeypatch.setitem(sys.modules, package, None)
    monkeypatch.setattr(metadata, "distribution", not_installed)
    plugin = catalogue.find(kind, name)
    plugin.check_options(options)  # the rest of a study must still start
    data = [np.zeros((50, 3))] if kind == "baselines" else []
    with pytest.raises(InputError, match=re.escape(f'pip install ".[{extra}]"')):
        plugin.function(*data, seed=0, **options)


@pytest.mark.parametrize(
    ("kind", "name", "options", "message"),
    [
        ("baselines", "cdt", {"algorithm": "glaso"}, "did you mean 'Glasso'"),
        ("baselines", "pc", {"alpha": 5}, "at most 1"),
        ("generators", "cdt", {"mechanism": "sigmoid_mix"}, "use sigmoid_add"),
        ("generators", "cdt", {"dag_type": "erdos", "expected_degree": 5}, "more edges than pairs"),
    ],
)
def test_options_are_checked_without_the_packages(kind, name, options, message):
    with pytest.raises(InputError, match=message):
        catalogue.find(kind, name).check_options(options)
