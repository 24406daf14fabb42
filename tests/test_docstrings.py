"""Every example in a docstring prints what it shows."""

import docstring_examples
import pytest

QUICK = [name for name in docstring_examples.MODULES if name not in docstring_examples.RUN_A_STUDY]


def test_the_examples_are_found():
    assert {"score.estimators.score", *docstring_examples.RUN_A_STUDY} <= {
        *docstring_examples.MODULES
    }


@pytest.mark.parametrize("module", QUICK)
def test_the_examples_of_a_module(module, project):
    docstring_examples.run(module)
