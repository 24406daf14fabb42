"""Small files that stand for huge ones are refused by a stated limit."""

import gzip
import io
import json
import zipfile

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet
import pytest

from score import InputError
from score.cli import evaluate, main
from score.reading import read_graph, read_prior, read_table, read_yaml, sources

READERS = [read_table, read_graph, read_prior, read_yaml]


@pytest.fixture
def file(tmp_path):
    def file(content):
        (tmp_path / "f").write_bytes(content.encode() if isinstance(content, str) else content)
        return tmp_path / "f"

    return file


def workbook(rows):
    pd.DataFrame({"a": [1.5, 2.5], "b": [0.5, 3.5]}).to_excel(plain := io.BytesIO(), index=False)
    old, buffer = zipfile.ZipFile(plain), io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as new:
        for name in old.namelist():
            new.writestr(name, old.read(name).replace(b"</sheetData>", rows + b"</sheetData>"))
    return buffer.getvalue()


@pytest.mark.parametrize("read", READERS)
def test_gzip_bombs(file, read):
    with pytest.raises(InputError, match="expands past the limit of 64 MB"):
        read(file(gzip.compress(b"1" * 10**6) * 600))
    with pytest.raises(InputError, match="limit of 3,000,000 lines"):
        read(file(gzip.compress(b"\n" * 10**6) * 4))


@pytest.mark.parametrize("read", READERS[:2])
def test_long_lines(file, read):
    with pytest.raises(InputError, match="a line is past the limit of 20 MB"):
        read(file(gzip.compress(b"1" * 10**6) * 22))
    with pytest.raises(InputError, match="line 1 is past the limit of 1,000,000 cells"):
        read(file("1," * 1_000_001))


@pytest.mark.parametrize("read", READERS[:2])
def test_workbook_bombs(file, read, monkeypatch):
    monkeypatch.setattr(sources, "EXPANDED_BYTES", 10**6)
    monkeypatch.setattr(sources, "MAX_LINES", 1000)
    with pytest.raises(InputError, match="expands past the limit"):
        read(file(workbook(b" " * 10**7)))
    with pytest.raises(InputError, match="limit of 1,000 lines"):
        read(file(workbook(b'<row r="2000000000"><c r="A2000000000"><v>1</v></c></row>')))


@pytest.mark.parametrize("read", READERS[:2])
def test_one_long_value_repeated_in_parquet(file, read):
    text = pa.DictionaryArray.from_arrays(np.zeros(50_000, np.int32), ["x" * 10_000])
    table = pa.table({"cause": text, "effect": text})
    pyarrow.parquet.write_table(table, buffer := io.BytesIO(), store_schema=False)
    with pytest.raises(InputError, match="expands past the limit"):
        read(file(buffer.getvalue()))


@pytest.mark.parametrize("read", READERS[:2])
def test_an_array_larger_than_its_file(file, read):
    header = {"descr": "<U100000", "fortran_order": False, "shape": (1000, 1000)}
    np.lib.format.write_array_header_1_0(buffer := io.BytesIO(), header)
    with pytest.raises(InputError, match="too short"):
        read(file(buffer.getvalue()))


@pytest.mark.parametrize("read", READERS[2:])
@pytest.mark.parametrize("form", ["[{0}, {0}, {0}, {0}]", "{{<<: [{0}, {0}, {0}, {0}]}}"])
def test_nested_aliases(file, read, form):
    levels = [f"a{k + 1}: &a{k + 1} " + form.format(f"*a{k}") for k in range(20)]
    for text in ("\n".join(["a0: &a0 {x: y}", *levels]), "tiers: &t [*t]"):
        with pytest.raises(InputError, match="aliases expand the text past the limit") as caught:
            read(path := file(text))
        assert len(str(caught.value)) < len(str(path)) + 100


def test_ordinary_aliases_pass(file):
    text = "a: &a {n: 1, seeds: [1, 2]}\nb: {<<: *a, n: 2}\nc: [" + "*a, " * 200 + "]"
    assert read_yaml(file(text))["b"] == {"n": 2, "seeds": [1, 2]}


def test_groups_that_multiply(file):
    names = " ".join(f"v{k}" for k in range(2100))
    with pytest.raises(InputError, match="limit of 4,000,000"):
        read_graph(file(f"digraph {{ {{{names}}} -> {{{names}}} }}"))
    with pytest.raises(InputError, match="limit of 4,000,000"):
        read_prior(file(f"/knowledge\naddtemporal\n1* {names}\n"))


def test_the_slow_metrics_have_a_limit_that_can_be_lifted(file, capsys, monkeypatch):
    monkeypatch.setattr(evaluate, "_MAX_WORK", 5)
    path = str(file("cause,effect\na,b\nb,c\n"))
    assert main(["evaluate", path, path]) == 0
    out, err = capsys.readouterr()
    assert (json.loads(out)["shd"], json.loads(out)["sid"]) == (0, None) and "--metrics" in err
    assert main(["evaluate", path, path, "--metrics", "sid"]) == 0
    assert json.loads(capsys.readouterr().out) == {"sid": 0}
