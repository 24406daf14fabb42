"""What all subcommands share."""

import warnings

import pytest

from score import cli


@pytest.mark.filterwarnings("default")
def test_a_python_warning_is_one_line_without_code(monkeypatch, capsys):
    monkeypatch.setattr(
        "score.cli.list.run", lambda args: warnings.warn("two\n lines", stacklevel=1)
    )
    cli.main(["list"])
    assert capsys.readouterr().err == "score: warning: two lines\n"
