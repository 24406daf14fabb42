"""What a table of samples is refused for, and warned of."""

import subprocess
import sys

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest

from score import SCORE, DataWarning, InputError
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
        (lambda f: pd.Categorical(list("uvwx") * (N // 4)), "'e' .*score_flex.*--exclude"),
        (lambda f: f.a * 1j, "'e' .*--exclude"),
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
    samples, (doubt,) = inspect_samples(frame, "drop")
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
        "import sys, numpy; from score.core.checks import check_samples; "
        "from score.reading import read_yaml; "
        "check_samples(numpy.random.default_rng(0).normal(size=(100, 3))); "
        "sys.exit('pandas' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


@pytest.mark.parametrize(
    "column", [5 * np.arange(N), np.random.default_rng(1).permutation(3 * N)[:N] + 5000]
)
def test_a_grid_is_a_warning_unless_named_like_an_id(frame, column):
    for name in ("dose", "lipid", "year"):
        (doubt,) = inspect_samples(frame.assign(**{name: column}))[1]
        assert f"never repeat in {name!r}" in doubt
    for name in ("ID", "row", "Sample No.", "subjectId"):
        with pytest.raises(InputError, match=f"an ID.*{name}.*--exclude"):
            check_samples(frame.assign(**{name: column}))


@pytest.mark.parametrize(
    "convert",
    [
        pa.table,
        pa.record_batch,
        lambda f: pa.table(f).to_reader(),
        lambda f: f.to_records(index=False),
        lambda f: f.to_dict("list"),
    ],
    ids=["table", "batch", "stream", "records", "dict"],
)
def test_other_tables_keep_their_names(frame, convert):
    samples = check_samples(convert(frame))
    assert samples.names == list("abcd") and np.array_equal(samples.values, frame)


def test_an_estimator_takes_an_arrow_tables_names(frame):
    assert list(SCORE().fit(pa.table(frame)).feature_names_in_) == list("abcd")


def test_two_levels_become_0_and_1(frame):
    high = frame.a > frame.a[0]
    with pytest.warns(DataWarning) as caught:
        samples = check_samples(frame.assign(e=np.where(high, "high", "low")))
    assert "'e' ('low' is 0, 'high' is 1)" in str(caught[0].message)
    assert np.array_equal(samples.values[:, 4], high)
    assert samples.levels == {} and samples.binary == {4: ["low", "high"]}


@pytest.mark.parametrize("count", [3, 20])
def test_codes_depend_on_neither_names_nor_declared_order(frame, count):
    codes = np.arange(N) % count
    names = [f"level {k}" for k in np.random.default_rng(0).permutation(count)]
    text = np.array(names)[codes]
    for column in (text, pd.Categorical(text, ["unused", *sorted(names)], ordered=True)):
        for table in (frame.assign(e=column), pa.table(frame.assign(e=column))):
            samples, doubts = inspect_samples(table, categories=True)
            assert np.array_equal(samples.values[:, 4], codes)
            assert samples.levels == {4: names} and doubts == []


def test_numbers_are_levels_only_if_marked_and_modelled(frame):
    gears = frame.assign(e=[8, 4, 6, 4] * (N // 4))
    marked = gears.astype({"e": "category"})
    assert inspect_samples(gears, categories=True)[0].levels == {}
    assert np.array_equal(inspect_samples(marked)[0].values, gears)
    for samples in (check_samples(marked, True), check_samples(gears.to_numpy(), [4])):
        assert samples.levels == {4: ["8", "4", "6"]}


def test_a_level_goes_with_its_dropped_rows(frame):
    frame = frame.assign(e=["gone", None, *["u", "v", "w"] * 66])
    frame.loc[0, "a"] = np.nan
    samples, _ = inspect_samples(frame, "drop", categories=True)
    assert samples.levels == {4: list("uvw")} and list(samples.values[:3, 4]) == [0, 1, 2]


@pytest.mark.parametrize(
    "cells, message",
    [
        ([f"remark {k % 21}" for k in range(N)], "free text.*21 values"),
        (["2020-01-01", "2020-02-01"] * (N // 2), "dates"),
        (["3 Mar 2021", "4 Mar 2021"] * (N // 2), "dates"),
        (pd.Categorical(pd.date_range("2020", periods=4).repeat(N // 4)), "dates"),
        ([1.0] * (N - 1) + ["oops"], "row 200 holds 'oops'"),
        (["4", "6", "8", "?"] * (N // 4), r"row 4 holds '\?'"),
        ([[1]] * N, "row 1"),
    ],
    ids=range(7),
)
def test_what_is_no_category_is_refused_by_name(frame, cells, message):
    with pytest.raises(InputError, match=f"'e' .*{message}"):
        check_samples(frame.assign(e=cells), categories=True)


def test_text_named_as_an_id_is_refused(frame):
    with pytest.raises(InputError, match="'site_id' .an ID"):
        check_samples(frame.assign(site_id=list("uvwx") * (N // 4)), categories=True)


def test_missing_cells_are_priced(frame):
    frame.loc[:29, ["a", "b"]] = np.nan  # the emptiest, but neither saves a row alone
    frame.loc[50:69, "c"] = np.nan
    with pytest.raises(
        InputError, match=r"50 of 200 rows \(25%\).*'c' would save the most rows, 20"
    ):
        check_samples(frame)


def test_gaps_pass_only_to_a_method_that_models_them(frame):
    frame = frame.assign(e=[None, *["u", "v", "w"] * 66, "u"], empty=np.nan)
    frame.loc[:9, "a"], frame.loc[10, "b"] = np.nan, np.inf
    samples, doubts = inspect_samples(frame, "use", categories=True)
    assert np.isnan(samples.values).sum(axis=0).tolist() == [10, 1, 0, 0, 1, 0]
    assert samples.levels == {4: list("uvw")} and samples.constant.tolist() == [False] * 5 + [True]
    assert "under 20 values, so taken as constant: 'empty'" in doubts
    with pytest.raises(InputError, match="'e' is a copy"):
        check_samples(frame.assign(e=2 * frame.c), gaps=True)
    with pytest.raises(InputError, match="score_flex.*--missing drop") as refusal:
        SCORE().fit(frame[list("abcd")])
    assert "fill" not in str(refusal.value)


def test_a_declared_category_may_have_any_number_of_levels(frame):
    shops = frame.assign(shop_id=np.arange(N) // 2)
    samples, doubts = inspect_samples(shops, categories=[4])
    assert len(samples.levels[4]) == N // 2 and doubts == []
    with pytest.raises(InputError, match="'a' .no level repeats"):
        check_samples(shops, [0, 4])


def test_accents_make_one_level_however_they_are_stored(frame):
    sites = ["Orl\u00e9ans", "Orle\u0301ans", "Metz", "Nice"] * (N // 4)
    assert check_samples(frame.assign(e=sites), True).levels == {4: ["Orléans", "Metz", "Nice"]}
