"""A table gives the clean file's numbers, or a message that names the cause."""

import gzip
import io

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from score import InputError
from score.reading import read_table

CLEAN = pd.DataFrame(
    np.random.default_rng(0).normal(size=(30, 3)).round(4), columns=["é", "b c", "z"]
)
CSV = CLEAN.to_csv(index=False, lineterminator="\n")
HEADER, BODY = CSV.split("\n", 1)


@pytest.fixture
def read(tmp_path):
    def read(content, **options):
        (tmp_path / "t").write_bytes(content.encode() if isinstance(content, str) else content)
        return read_table(tmp_path / "t", **options)

    return read


def saved(write):
    buffer = io.BytesIO()
    write(buffer)
    return buffer.getvalue()


def workbook(buffer):
    with pd.ExcelWriter(buffer) as book:
        CLEAN.to_excel(book, sheet_name="old", index=False)
        (2 * CLEAN).to_excel(book, sheet_name="new", index=False)


SAME = {
    **{e: CSV.encode(e) for e in ("utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252")},
    "crlf": CSV.replace("\n", "\r\n"),
    "cr": CSV.replace("\n", "\r"),
    "tabs": CSV.replace(",", "\t"),
    "decimal commas": CLEAN.to_csv(index=False, sep=";", decimal=","),
    "quoted decimal commas": CLEAN.to_csv(index=False, decimal=","),
    "sep line": "sep=;\n" + CSV.replace(",", ";"),
    "spaces": CSV.replace(",", " , "),
    "titles": "Trial 7, spring\n\nRows,30\n\n" + CSV,
    "padded titles": "Trial 7,,\n,,\n" + CSV + ",,\n\n",
    "blank rows": CSV.replace("\n", "\n  \n"),
    "trailing separator": CSV.replace("\n", ",\n"),
    "trailing separator below the header": HEADER + "\n" + BODY.replace("\n", ",\n"),
    "pandas index": CLEAN.to_csv(),
    "index saved twice": pd.read_csv(io.StringIO(CLEAN.to_csv())).to_csv(),
    "R write.csv": CLEAN.set_axis([f"s{i}" for i in range(30)]).to_csv(quoting=2),
    "R write.table": CLEAN.to_csv(sep=" ", quoting=2, index_label=False),
    "savetxt": saved(lambda f: np.savetxt(f, CLEAN, "%.4f", ",", header=HEADER, encoding="utf-8")),
    "minus sign": CSV.replace("-", "−"),
    "fence": f"```csv\n{CSV}```\n",
    "gzip": gzip.compress(CSV.encode()),
    "xlsx": saved(lambda f: CLEAN.to_excel(f, startrow=3, startcol=2)),
    "parquet": saved(CLEAN.set_axis(np.arange(30) ** 2).to_parquet),
    "structured npy": saved(lambda f: np.save(f, CLEAN.to_records(index=False))),
}
NAMELESS = {
    "csv": BODY,
    "title": "Trial 7\n\n" + BODY,
    "decimal commas": CLEAN.to_csv(index=False, header=False, sep=";", decimal=","),
    "aligned": CLEAN.to_string(index=False, header=False),
    "npy": saved(lambda f: np.save(f, np.asfortranarray(CLEAN, dtype=">f8"))),
    "xlsx": saved(lambda f: CLEAN.to_excel(f, index=False, header=False)),
}
REFUSED = {
    "empty": ("", "empty"),
    "blank": ("\n \n,,\n", "empty"),
    "binary": (bytes(range(256)) * 9, "binary"),
    "prose": ("Dear all,\nsee the table\nattached.\n", "no column holds numbers"),
    "header only": (HEADER, "no rows"),
    "units": (f"{HEADER}\nkg,,m\n{BODY}", "lines 1 and 2"),
    "repeated name": ("a,b,a\n" + BODY, "'a'.*columns 1 and 3"),
    "bare decimal commas": (CSV.replace(".", ","), "line 2 has 6 cells.*decimal comma"),
    "cut short": (CSV + "0.5,0.2", "line 32 has 2 cells"),
    "totals": (CLEAN.to_csv() + "Total,1.5,2.5,3.5\n", "line 32 is a summary"),
    "thousands or decimals": ("a;b\n1.234;2.345\n12.345;7\n", "'1.234'.*--decimal"),
    "years or data": ("2019,2020,2021\n" + BODY, "--header"),
    "two sheets": (saved(workbook), "'old', 'new'.*--sheet"),
    "broken xlsx": (SAME["xlsx"][:900], "xlsx"),
    "broken parquet": (SAME["parquet"][:900], "Parquet"),
    "broken gzip": (SAME["gzip"][:100], "ended"),
    "pickle": (saved(lambda f: np.save(f, np.array([[{}, 1]]))), "pickled"),
    "cube": (saved(lambda f: np.save(f, np.zeros((2, 2, 2)))), "shape"),
    "wide": ((",".join(["0." + "5" * 70] * 2001) + "\n") * 3, "limit is 2,000"),
}


@pytest.mark.parametrize("form", SAME)
def test_the_same_table(read, form):
    pd.testing.assert_frame_equal(read(SAME[form]), CLEAN, check_exact=True)


@pytest.mark.parametrize("form", NAMELESS)
def test_no_row_is_lost_without_a_header(read, form):
    expected = CLEAN.set_axis(["x0", "x1", "x2"], axis=1)
    pd.testing.assert_frame_equal(read(NAMELESS[form]), expected, check_exact=True)


@pytest.mark.parametrize("form", REFUSED)
def test_refusals_name_the_cause(read, form):
    with pytest.raises(InputError, match=REFUSED[form][1]):
        read(REFUSED[form][0])


@pytest.mark.parametrize("index", [True, False])
def test_pandas_numbered_header(read, index):
    table = read(pd.DataFrame(CLEAN.to_numpy()).to_csv(index=index))
    assert list(table) == ["0", "1", "2"] and np.array_equal(table, CLEAN)


def test_options_settle_ambiguity(read):
    numbers = REFUSED["thousands or decimals"][0]
    assert read(numbers, decimal=",").a.tolist() == [1234, 12345]
    assert read(numbers, decimal=".").a.tolist() == [1.234, 12.345]
    assert list(read(REFUSED["years or data"][0], header=True)) == ["2019", "2020", "2021"]
    assert len(read(REFUSED["years or data"][0], header=False)) == 31
    assert np.array_equal(read(REFUSED["two sheets"][0], sheet="new"), 2 * CLEAN)


def test_written_numbers(read):
    table = read("a;b;c;d;e\n1.234,5;12%;(3,5);TRUE;1.000\n2 000;7,5%;4-;false;25\n")
    assert table.to_numpy().tolist() == [[1234.5, 12, -3.5, 1, 1000], [2000, 7.5, -4, 0, 25]]


@pytest.mark.parametrize("header", ["", HEADER + "\n"])
@pytest.mark.parametrize("cell", ["", "NA", "n/a", "#DIV/0!", "about 3", "1_000", "10²"])
def test_a_bad_first_cell_is_kept_for_the_checks(read, header, cell):
    table = read(f"{header}{cell},0.5,0.25\n{BODY}")
    first = table.iloc[0, 0]
    assert len(table) == 31 and (first == cell if cell[-1:] in ("3", "0", "²") else np.isnan(first))


def test_a_stray_comma_is_not_a_thousand(read):
    assert read(CSV + '"1,234",0.5,0.5').iloc[-1, 0] == "1,234"
    assert read(CSV + '"1,234.5",0.5,0.5').iloc[-1, 0] == 1234.5


def test_choosing_columns(read):
    assert list(read(CSV, columns=["z,e\u0301"])) == ["é", "z"]
    assert list(read("a,b,a\n" + BODY, exclude=["a"])) == ["b"]
    with pytest.raises(InputError, match="did you mean 'b c'"):
        read(CSV, exclude=["b_c"])


def test_a_huge_array_is_refused_from_its_header(read):
    header = {"descr": "<f8", "fortran_order": False, "shape": (10**9, 100)}
    with pytest.raises(InputError, match="limit"):
        read(saved(lambda f: np.lib.format.write_array_header_1_0(f, header)))


def test_rows_past_the_first_block(read):
    long = pd.DataFrame(np.random.default_rng(0).normal(size=(3000, 80))).add_prefix("v")
    assert read(long.to_csv(sep=";", decimal=",")).equals(long)


NAMES = st.text("abé<>$=_,;\"' ", max_size=6).map(lambda name: f"n{name}x")


@settings(derandomize=True, deadline=None, max_examples=150)
@given(
    names=st.lists(NAMES, min_size=2, max_size=5, unique=True),
    style=st.sampled_from([(",", "."), (";", ","), (";", "."), ("\t", ","), ("|", ".")]),
    encoding=st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "cp1252"]),
    index=st.booleans(),
    scale=st.integers(-30, 12),
)
def test_round_trip(tmp_path_factory, names, style, encoding, index, scale):
    values = np.random.default_rng(0).normal(size=(8, len(names))) * 10.0**scale
    frame, path = pd.DataFrame(values, columns=names), tmp_path_factory.getbasetemp() / "trip.csv"
    frame.to_csv(path, sep=style[0], decimal=style[1], encoding=encoding, index=index)
    pd.testing.assert_frame_equal(read_table(path), frame, check_exact=True)


@settings(derandomize=True, deadline=None, max_examples=400)
@given(st.text('01.,;\t "a#-\n\n', max_size=40).map(str.encode) | st.binary(max_size=40))
def test_any_bytes_give_a_table_or_a_message(tmp_path_factory, content):
    path = tmp_path_factory.getbasetemp() / "any.csv"
    path.write_bytes(content)
    try:
        assert read_table(path).columns.is_unique
    except InputError as error:
        assert str(error).startswith(str(path))
