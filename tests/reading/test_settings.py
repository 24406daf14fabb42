"""--set KEY=VALUE."""

import pytest

from score import InputError
from score.plugins import catalogue
from score.reading.settings import parse_settings


def parse(*settings, kind="baselines", name="score"):
    return parse_settings(settings, catalogue.find(kind, name))


def test_none_is_whichever_the_option_takes():
    assert parse("correction=none", "pruner=None") == {"correction": "none", "pruner": None}
    assert parse("correction=none", "cutoff=7") == {"correction": "none", "cutoff": 7}
    assert parse("pruner='none'") == {"pruner": "none"}
    found = parse("standardize=none", "path=.", kind="generators", name="folder")
    assert found == {"standardize": "none", "path": "."}


def test_values_are_yaml_or_else_text():
    found = parse("a = 1e-3", "b=[1, x]", "c=true", "d=null", "e=a=b", "f=[open")
    assert found == {"a": 0.001, "b": [1, "x"], "c": True, "d": None, "e": "a=b", "f": "[open"}


@pytest.mark.parametrize("settings", [["a"], ["=1"], ["a="], ["a=1", "a=2"]])
def test_a_bad_setting_is_refused(settings):
    with pytest.raises(InputError, match="--set"):
        parse(*settings)
