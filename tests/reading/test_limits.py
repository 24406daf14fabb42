"""Small files that stand for huge ones are refused by a stated limit."""

import gzip
import io
import json
import zipfile

import numpy as np
import openpyxl
import pyarrow as pa
import pyarrow.parquet
import pytest
from openpyxl.xml.constants import SHARED_STRINGS, SHEET_MAIN_NS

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


def workbook(rows, shared=b""):
    """A workbook with these ``rows`` of XML, which may refer to one ``shared`` string."""
    openpyxl.Workbook().save(plain := io.BytesIO())
    parts = {name: zipfile.ZipFile(plain).read(name) for name in zipfile.ZipFile(plain).namelist()}
    sheet = f'<worksheet xmlns="{SHEET_MAIN_NS}"><sheetData>%s</sheetData></worksheet>'
    parts["xl/worksheets/sheet1.xml"] = sheet.encode() % rows
    parts["s.xml"] = f'<sst xmlns="{SHEET_MAIN_NS}"><si><t>%s</t></si></sst>'.encode() % shared
    entry = f'<Override PartName="/s.xml" ContentType="{SHARED_STRINGS}"/><Override'.encode()
    parts["[Content_Types].xml"] = parts["[Content_Types].xml"].replace(b"<Override", entry, 1)
    with zipfile.ZipFile(buffer := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as book:
        for name, content in parts.items():
            book.writestr(name, content)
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
    with pytest.raises(InputError, match="line 1 is past the limit of 100,000 cells"):
        read(file("1," * 100_001))


@pytest.mark.parametrize("read", READERS[:2])
def test_workbook_bombs(file, read, monkeypatch):
    monkeypatch.setattr(sources, "MAX_LINES", 1000)
    with pytest.raises(InputError, match="expands past the limit"):
        read(file(workbook(b" " * 11 * 10**6)))
    with pytest.raises(InputError, match="expands past the limit"):
        read(file(workbook(b'<row><c t="s"><v>0</v></c></row>' * 100, shared=b"a" * 10**6)))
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
    assert json.loads(capsys.readouterr().out)["sid"] == 0
    monkeypatch.setattr(evaluate, "_ALWAYS_MEASURED", 2)
    assert main(["evaluate", path, path]) == 0
    out, err = capsys.readouterr()
    assert (json.loads(out)["shd"], json.loads(out)["sid"]) == (0, None) and "--metrics" in err
    assert main(["evaluate", path, path, "--metrics", "sid"]) == 0
    assert json.loads(capsys.readouterr().out) == {"sid": 0}
