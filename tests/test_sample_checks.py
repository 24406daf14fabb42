"""What a table of samples is refused for, and warned of."""

import subprocess
import sys

import numpy as np
import pandas as pd
import pytest

from score import DataWarning, InputError
from score.core.checks import check_samples, inspect_samples

N = 200


@pytest.fixture
def frame():
    return pd.DataFrame(np.random.default_rng(0).normal(size=(N, 4)), columns=list("abcd"))


def test_clean_data_pass_in_silence_as_a_copy(frame):
    X = frame.to_numpy()
    samples, doubts = inspect_samples(X)
    assert doubts == [] and samples.names == ["x0", "x1", "x2", "x3"]
    assert np.array_equal(samples.values, X) and not np.shares_memory(samples.values, X)


@pytest.mark.parametrize(
    "column, message",
    [
        (lambda f: f.a, "'e' is a copy.* of 'a'"),
        (lambda f: [float(f"{3 - 1000 * v:.6g}") for v in f.b], "'e' is a copy.* of 'b'"),
        (lambda f: f.a - 2 * f.c, "'e' is a linear combination of 'a', 'c':"),
        (lambda f: "word", "'e' .*'word'.*--exclude"),
        (lambda f: pd.date_range("2020", periods=N), "'e' .*--exclude"),
        (lambda f: pd.Categorical(["u", "v"] * (N // 2)), "'e' .*--exclude"),
        (lambda f: f.a * 1j, "'e' .*--exclude"),
        (lambda f: np.arange(N), "ID.*'e'.*--exclude"),
        (lambda f: np.random.default_rng(1).permutation(3 * N)[:N] + 5000, "ID.*'e'"),
        (lambda f: [np.nan, np.inf, -np.inf, *f.a[3:] ** 2], r"'e' \(3\).*--missing drop"),
        (lambda f: pd.array([None, *range(N - 1)], dtype="Int64"), r"'e' \(1\)"),
        (lambda f: np.nan, rf"'e' \({N}\).*--exclude"),
    ],
)
def test_a_bad_column_is_refused_by_name(frame, column, message):
    with pytest.raises(InputError, match=message):
        check_samples(frame.assign(e=column(frame)))


@pytest.mark.parametrize("scale", [1e-200, 1, 1e200])
@pytest.mark.parametrize(
    "column, message",
    [
        (lambda f: 0.1, "constant.*'e'"),
        (lambda f: f.a > 0, r"few distinct values in 'e' \(2\)"),
        (lambda f: [1e9, *f.a[1:] ** 2], "outliers in 'e'"),
        (lambda f: (f.a + f.b).round(3), "'e' is almost collinear with 'a', 'b'"),
    ],
)
def test_a_doubtful_column_warns_once_in_any_units(frame, column, message, scale):
    with pytest.warns(DataWarning, match=message) as caught:
        check_samples(frame.assign(e=column(frame)) * scale)
    assert len(caught) == 1


def test_an_id_is_known_by_its_name_too(frame):
    numbers = np.random.default_rng(1).integers(10**8, size=N)
    assert inspect_samples(frame.assign(lipid=numbers))[1] == []
    with pytest.raises(InputError, match="patient_id"):
        check_samples(frame.assign(patient_id=numbers))


def test_ranks_are_not_ids(frame):
    assert inspect_samples(frame.rank())[1] == []


def test_one_wild_row_is_not_collinearity(frame):
    frame.iloc[0] = 1e12
    (doubt,) = inspect_samples(frame)[1]
    assert "outliers" in doubt


def test_rows(frame):
    assert "repeated rows: 7 of 207" in inspect_samples(pd.concat([frame, frame[:7]]))[1][0]
    assert "only 20 rows" in inspect_samples(frame[:20])[1][0]
    frame.iloc[:3, 1] = np.nan
    samples, (doubt,) = inspect_samples(frame, drop_missing=True)
    assert np.array_equal(samples.values, frame[3:]) and "dropped 3 of 200" in doubt


def test_as_many_columns_as_rows_pass_but_a_copy_does_not():
    X = np.random.default_rng(0).normal(size=(150, 150))
    assert inspect_samples(X)[1] == []
    X[:, 90] = -7 * X[:, 4]
    with pytest.raises(InputError, match="'x90' is a copy.*'x4'"):
        check_samples(X)


@pytest.mark.parametrize(
    "X, message",
    [
        (np.arange(50.0), "shape"),
        (np.ones((50, 1)), "at least 2 columns"),
        (np.ones((50, 3)), "must vary"),
        (np.ones((19, 3)), "too few rows"),
        ([[1, 2], [3]], "differ in length"),
        (np.ma.masked_greater(np.arange(100.0).reshape(50, 2), 98), r"'x1' \(1\)"),
        (pd.DataFrame(np.ones((50, 3)), columns=list("aba")), "'a'.*columns 1 and 3"),
        # Views of one number: a copy of any would take terabytes.
        (np.broadcast_to(0.0, (10**6, 10**6)), "limit is 2,000"),
        (np.broadcast_to(0.0, (10**12, 2)), "1,000,000 rows"),
    ],
    ids=range(9),
)
def test_a_bad_table_is_refused(X, message):
    with pytest.raises(InputError, match=message):
        check_samples(X)


def test_arrays_and_yaml_need_no_pandas():
    code = (
        "import sys, numpy; from score.checks import check_samples; "
        "from score.reading import read_yaml; "
        "check_samples(numpy.random.default_rng(0).normal(size=(100, 3))); "
        "sys.exit('pandas' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0
