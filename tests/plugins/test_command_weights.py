"""A command's `weight` column is its edge scores."""

import numpy as np
import pytest

from score import InputError
from score.plugins import command
from score.plugins.clock import Clock


def answer(tmp_path, edges):
    template = ["sh", "-c", 'printf "$1"', "{data}", edges]
    return command.run(template, np.eye(3), seed=0, options={}, scratch=tmp_path, clock=Clock())


def test_weights_become_scores_and_unlisted_pairs_rank_last(tmp_path):
    assert answer(tmp_path, "cause,effect\nx0,x1\n").scores is None
    found = answer(tmp_path, "cause,effect,weight\nx0,x1,0.5\nx2,x1,3\n")
    assert found.scores.tolist() == [[0, 0.5, 0], [0, 0, 0], [0, 3, 0]] and found.note == ""
    found = answer(tmp_path, "cause,effect,weight\nx0,x1,-2\nx1,x2,0\n")
    assert np.argwhere(found.adjacency).tolist() == [[0, 1]] and "negative" in found.note
    assert found.scores[1, 2] > found.scores[0, 1] == -2 > found.scores[2, 0]


@pytest.mark.parametrize("weight", ["NA", "inf", "strong", ""])
def test_a_weight_that_is_no_number_is_refused(tmp_path, weight):
    with pytest.raises(InputError, match="line 3"):
        answer(tmp_path, f"cause,effect,weight\nx0,x1,1\nx1,x2,{weight}\n")
