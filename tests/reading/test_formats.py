"""Other programs' graph and knowledge files, and the marks and headers of their tables."""

import io
import json
import re
from pathlib import Path

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from score import InputError, Prior
from score.cli import main
from score.reading import read_graph, read_prior, read_table
from score.reading.graphs import read_weighted_graph
from score.writing.graph_files import dot_text, graphml

CHAIN = nx.DiGraph([("rain", "mud"), ("mud", "delay")])
NUMBERED = nx.convert_node_labels_to_integers(CHAIN, label_attribute="name")
TETRAD = "Graph Nodes:\nrain;mud;delay\n\nGraph Edges:\n1. rain {} mud\n2. mud --> delay\n"
seeded = settings(derandomize=True, deadline=None, max_examples=100)


@pytest.fixture(scope="module")
def file(tmp_path_factory):
    def file(content, name="f"):
        path = folder / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    folder = tmp_path_factory.mktemp("formats")
    return file


def edges(graph):
    return {(graph.index[i], graph.columns[j]) for i, j in np.argwhere(graph.to_numpy())}


def npy(array):
    np.save(buffer := io.BytesIO(), array)
    return buffer.getvalue()


CHAINS = {
    "our GraphML": graphml(CHAIN),
    "igraph's GraphML": graphml(nx.relabel_nodes(NUMBERED, lambda k: f"n{k}")),
    "our DOT": dot_text(CHAIN),
    "DOT by hand": '/* a */ strict digraph "G" { // b\nrain:e -> mud -> {delay} [color=red]; }',
    "DOT with clusters": "digraph{rankdir=LR; subgraph cluster_0 {label=<a<b>c</b>>; rain->mud}\n"
    "delay -> mud [dir=back] rain -> delay [style=invis]}",
    "causal-learn's DOT": "digraph { 0 [label=rain]; 1 [label=mud]; 2 [label=delay];\n"
    "edge [dir=both]; 0 -> 1 [arrowtail=none]; 2 -> 1 [arrowhead=none, arrowtail=normal] }",
    "dagitty": 'dag {\nbb="0,0,1,1"\nrain [exposure,pos="-1,2"]\nrain -> mud\ndelay <- mud\n}\n',
    "GML": "\n".join(nx.generate_gml(CHAIN)),
    "igraph's GML": 'Creator "igraph"\nVersion 1\n' + "\n".join(nx.generate_gml(NUMBERED)),
    "Tetrad": TETRAD.format("-->"),
    "Tetrad with more": TETRAD.replace("mud\n2", "mud dd nl [no edge]:0.1;\n2").format("-->")
    + "\nGraph Attributes:\nBIC: -1.5\n",
    "Tetrad from Windows": TETRAD.format("-->").replace("\n", "\r\n").encode("utf-16"),
}


@pytest.mark.parametrize("form", CHAINS)
def test_every_form_of_the_chain_has_no_error(file, capsys, form):
    truth = file("cause,effect\nrain,mud\nmud,delay\n", "truth")
    assert main(["evaluate", str(truth), str(file(CHAINS[form]))]) == 0
    out, err = capsys.readouterr()
    assert (json.loads(out)["shd"], err) == (0, "")


@pytest.mark.parametrize(
    "text",
    [
        "cause,effect,directed,sign\na,b,False,0\n",
        "graph { a -- b }",
        "pdag { a -- b }",
        "digraph { a -> b [dir=none] }",
        "Graph Nodes:\na,b\n\nGraph Edges:\n1. a --- b\n",
        "\n".join(nx.generate_gml(nx.Graph(["ab"]))),
        "\n".join(nx.generate_graphml(nx.Graph(["ab"]))),
    ],
)
def test_an_undirected_edge_goes_both_ways(file, text):
    assert edges(read_graph(file(text))) == {("a", "b"), ("b", "a")}


@pytest.mark.parametrize(
    "content",
    [
        "0,1,0\n0,0,1\n0,0,0\n",
        "# truth\n0.0e+00 1.0e+00 0.0e+00\n0.0e+00 0.0e+00 1.0e+00\n0.0e+00 0.0e+00 0.0e+00\n",
        "FALSE;TRUE;FALSE\nFALSE;FALSE;TRUE\nFALSE;FALSE;FALSE\n",
        npy(np.eye(3, k=1, dtype=bool)),
    ],
    ids=range(4),
)
def test_a_bare_matrix_is_named_as_a_bare_table_is(file, capsys, content):
    truth = file("cause,effect\nx1,x2\nx0,x1\n", "truth")
    assert main(["evaluate", str(truth), str(file(content))]) == 0
    out, err = capsys.readouterr()
    assert json.loads(out)["shd"] == 0 and "note: the estimate: the matrix has no names" in err


@seeded
@given(st.integers(2, 5), st.integers(0, 9999))
def test_any_bare_matrix_reads_back(file, d, seed):
    A = np.random.default_rng(seed).integers(2, size=(d, d)) * (1 - np.eye(d, dtype=int))
    text = "".join(",".join(map(str, row)) + "\n" for row in A)
    assert np.array_equal(read_graph(file(text)), A)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (TETRAD.format("o->"), "line 5: rain o-> mud allows a hidden common cause"),
        (TETRAD.format("to"), "line 5.*is no edge"),
        (TETRAD.format("-->").replace("1. rain", "1. rian"), "did you mean 'rain'"),
        ("dag {\na <-> b }", "line 2: a <-> b allows a hidden common cause"),
        ("digraph { a -> b [dir=both, arrowtail=odot] }", "hidden common cause"),
        ("digraph {\na -> b\n", "ends too early"),
        ("digraph { a -> b }\ndigraph { b -> c }", "line 2.*out of place"),
        ("digraph " + "{" * 5000, "ends too early"),
        ("digraph { a -> a }", "self-loop"),
        ("graph [ node [ id 0 ] edge [ source 0 target 1 ] ]", "cannot be read as GML"),
        ("<graphml><graph>", "cannot be read as GraphML"),
        ('<!DOCTYPE g [<!ENTITY a "b">]><graphml>&a;</graphml>', "entities"),
        ("0,-1,0\n1,0,-1\n0,1,0\n", "causal-learn"),
        ("0,0,0\n0.7,0,0\n0,-1,0\n", "lingam"),
        (npy(np.zeros((5, 3))), "square"),
    ],
    ids=range(15),
)
def test_a_bad_graph_is_refused(file, content, message):
    with pytest.raises(InputError, match=message):
        read_graph(file(content))


@seeded
@given(
    st.lists(st.text('an1é→<&;#"\\{}-> \t', min_size=1, max_size=5), min_size=2, unique=True),
    st.integers(0, 99),
)
def test_our_dot_and_graphml_read_back(file, names, seed):
    A = np.random.default_rng(seed).integers(2, size=(len(names),) * 2)
    np.fill_diagonal(A, 0)
    graph = nx.from_numpy_array(A, create_using=nx.DiGraph, nodelist=names)
    for write in (dot_text, graphml):
        assert np.array_equal(read_graph(file(write(graph)), names), A)


def test_near_duplicate_names_take_one_line(file, capsys):
    path = str(file("cause,effect\na,pay\nPay,c\nC,d\n"))
    assert main(["evaluate", path, path]) == 0
    (line,) = capsys.readouterr().err.splitlines()
    assert line.startswith("score: warning: 'pay' and 'Pay', 'c' and 'C'")


def test_weights(file):
    text = "from,to,weight,directed\na,b,0.5,1\na,b,0.25,1\nb,c,2,no\nc,a,0,1\na,a,0,1\n"
    graph, W = read_weighted_graph(file(text), list("abc"))
    assert edges(graph) == {("a", "b"), ("b", "c"), ("c", "b")}
    np.testing.assert_equal(W, [[0, 0.5, np.nan], [np.nan, np.nan, 2], [0, 2, np.nan]])
    assert read_weighted_graph(file("from,to\na,b\n"), list("ab"))[1] is None
    for cell in ("", "NA", "inf", "high"):
        with pytest.raises(InputError, match="line 2: the weight"):
            read_weighted_graph(file(f"from,to,weight\na,b,{cell}\n"), list("ab"))


def test_tetrad_knowledge(file):
    plain = "/knowledge\naddtemporal\n\n1 rain\n2 mud delay\n\nforbiddirect\n\nrequiredirect\n"
    assert read_prior(file(plain)) == Prior([], [], [["rain"], ["mud", "delay"]])
    full = (
        "// mine\n/knowledge\naddtemporal\n2* x*\n1- a\n3 b\n4\nforbiddirect\nx1 b\n"
        "requiredirect\na x1\nrequiredgroup\nx2\nb c\n"
    )
    prior = read_prior(file(full), ["a", "b", "c", "x1", "x2"])
    assert prior.tiers == [["a"], ["x1", "x2"], ["b"]]
    assert prior.required == [("a", "x1"), ("x2", "b"), ("x2", "c")]
    assert set(prior.forbidden) == {("x1", "b"), ("a", "b"), ("x1", "x2"), ("x2", "x1")}
    with pytest.raises(InputError, match="line 3"):
        read_prior(file("/knowledge\nforbiddirect\na b c\n"))


def test_tetrad_knowledge_with_commas_keeps_the_spaces_in_names(file):
    text = (
        '/knowledge comma\naddtemporal\n0* rain fall, "wind, max"\n1 mud depth,\n2\n'
        "forbiddengroup\nmud depth\n2 pm, delay\nrequiredirect\nrain fall , mud depth\n"
    )
    prior = read_prior(file(text))
    assert prior.tiers == [["rain fall", "wind, max"], ["mud depth"]]
    assert prior.required == [("rain fall", "mud depth")]
    assert {("mud depth", "2 pm"), ("wind, max", "rain fall")} < set(prior.forbidden)
    dotted = read_prior(
        file("/knowledge\nrequireddirect\nrain.fall a*b\n"), ["rain fall", "a*b", "ab"]
    )
    assert dotted.required == [("rain fall", "a*b")]


def test_tetrad_tier_structures_do_not_constrain_each_other(file):
    exams = "tierstructure Spring exams\n0 a\n1* b c\n"
    assert read_prior(file(f"/knowledge\naddtemporal\n{exams}")).tiers == [["a"], ["b", "c"]]
    prior = read_prior(file(f"addtemporal\n1 d\n2 a\n{exams}TierStructure\n0 e\n1 c\n"))
    assert prior.tiers == [["d"], ["a"]]
    assert sorted(map("".join, prior.forbidden)) == ["ba", "bc", "ca", "cb", "ce"]
    with pytest.raises(InputError, match="'a' is in two tiers"):
        read_prior(file(f"addtemporal\n1 d\n{exams}2 a\n"))


def test_a_required_edge_is_an_exception_to_tetrads_general_rules_only(file):
    rules = "addtemporal\n1* a b\nforbiddengroup\na b\nc\nrequiredirect\na b\na c\n"
    assert sorted(read_prior(file(rules)).forbidden) == [("b", "a"), ("b", "c")]
    with pytest.raises(InputError, match="'a' → 'c' is also forbidden"):
        read_prior(file(rules + "forbiddirect\na c\n")).constraints(list("abc"))


TRIANGLE = "300\nv0\tv1\tv2\n1.000\n0.737\t1.000\n-.595\t0.806\t1.000\n"
SAMPLES = pd.DataFrame(np.random.default_rng(0).normal(size=(50, 25))).add_prefix("v")


@pytest.mark.parametrize(
    "text",
    [
        (Path(__file__).parents[1] / "data/untidy/covariance.txt").read_text(),
        "// from a paper\n/Covariance\n" + TRIANGLE.replace("\t", "  ") + "\n/knowledge\n",
        TRIANGLE.replace("\t", ","),
        TRIANGLE.replace("\t", ";").replace(".", ","),
        "164\nx y\n2.5\n.62 1\n",
        "name,a b,c,d\na b,1,,\nc,0.5,1,\nd,0.2,0.1,1\n",
        SAMPLES.cov().to_csv(),
        "50\n" + SAMPLES.corr().to_csv(index=False, sep="\t"),
    ],
    ids=range(8),
)
def test_a_covariance_matrix_is_refused_as_one(file, text):
    with pytest.raises(InputError, match="covariance or correlation matrix"):
        read_table(file(text))


def test_a_covariance_matrix_in_a_workbook_is_refused_too(file):
    SAMPLES.iloc[:, :3].cov().to_excel(book := io.BytesIO())
    with pytest.raises(InputError, match="covariance or correlation matrix"):
        read_table(file(book.getvalue()))


def test_a_square_table_and_a_table_of_lags_are_samples(file):
    lags = pd.DataFrame({f"lag{k}": SAMPLES.v0.abs().shift(k) for k in range(4)})
    for frame in (SAMPLES[:25].abs(), lags):
        assert read_table(file(frame.to_csv(index=False))).shape == frame.shape


def test_both_ways_of_storing_an_accent_are_one_level_and_one_name(file):
    assert read_table(Path(__file__).parents[1] / "data/untidy/accents.csv").site.nunique() == 2
    graph = read_graph(file("cause,effect\nrain,caf\u00e9\ncafe\u0301,queue\n"))
    assert graph.to_numpy().tolist() == [[0, 1, 0], [0, 0, 1], [0, 0, 0]]
    with pytest.raises(InputError, match="repeated, in columns 1 and 2"):
        read_table(file("caf\u00e9,cafe\u0301\n0.5,1.5\n2.5,0.1\n"))


def test_a_whole_number_among_grouped_thousands_is_a_number(file):
    text = "a\tb\n" + "1,797.5\t0.5\n" * 9 + "1,636\t0.25\n"
    assert read_table(file(text)).a.tolist() == [1797.5] * 9 + [1636]


def test_a_row_of_dashes_under_the_header_is_no_sample(file):
    frame = read_table(file("a,b\n-,-\n0.5,1.5\n2.5,\n"))
    assert frame.a.tolist() == [0.5, 2.5] and "skipped line 2" in frame.attrs["notes"][0]


def table(header, rows):
    return "".join(",".join(map(str, row)) + "\n" for row in [header, *rows])


SPECTRA = np.random.default_rng(0).random((40, 4)).round(4)


@pytest.mark.parametrize("header", [[400.5, 410.5, 420.5, 430.5], [4000.2, 3100, 1650.7, 900.1]])
def test_a_header_of_wavelengths_is_questioned(file, header):
    path = file(table(header, SPECTRA))
    with pytest.raises(InputError, match="line 1.*--header"):
        read_table(path)
    assert list(read_table(path, header=True)) == list(map(str, header))
    assert len(read_table(path, header=False)) == 41
    indexed = table(["", *header], [[f"s{k}", *row] for k, row in enumerate(SPECTRA)])
    assert np.array_equal(read_table(file(indexed)), SPECTRA)


@pytest.mark.parametrize("header", [[400.5, 410.5, 420.5, 430.5], [9e4, 7e4, 8e4, 5e4]])
def test_a_weaker_doubt_is_a_note(file, header):
    (note,) = read_table(file(table(header, 1000 * SPECTRA))).attrs["notes"]
    assert "line 1 is unlike the rest" in note and "--header" in note


def test_ordinary_first_rows_are_not_questioned(file):
    for seed in range(30):
        rows = np.random.default_rng(seed).normal(np.arange(5), size=(40, 5)).round(3)
        assert "--header" not in read_table(file(table(rows[0], rows[1:]))).attrs["notes"][0]


@pytest.mark.parametrize("row", [0, 5])
def test_a_star_is_a_missing_cell(file, row):
    rows = (1000 * SPECTRA).astype(int).tolist()
    rows[row][1] = "*"
    found = read_table(file(table("abcd", rows)))
    assert len(found) == 40 and np.argwhere(found.isna()).tolist() == [[row, 1]]


def test_none_is_a_level_among_words(file):
    found = read_table(file("x,y,dose\n1.5,None,none\n2.5,3.5,low\n0.5,1.5,NA\n0.1,0.2,low\n"))
    assert found.dose.dropna().tolist() == ["none", "low", "low"] and np.isnan(found.y[0])


def test_constant_columns_do_not_make_a_first_row_a_header(file):
    assert len(read_table(file(table([1, 2, 3], [[5, 1, 2]] * 11)))) == 12


@pytest.mark.parametrize("names", [["dgesª:", "0"], ["aµ", "bc"]])
def test_windows_text_that_would_pass_for_utf_16(file, names):
    assert list(read_graph(file(",".join(names).encode("cp1252") + b"\n"))) == names


def test_a_title_that_names_an_encoding_does_not_choose_it(file):
    assert list(read_graph(file("# encoding: cp1252\ncause,effect\né,b\n".encode()))) == ["é", "b"]


def test_an_accent_late_in_a_large_file_decides_its_encoding(file):
    text = "x,town\n" + "1.5,Paris\n" * 30_000 + "2.5,Orléans\n"
    for encoding in ("utf-8", "cp1252"):
        assert read_table(file(text.encode(encoding))).town.iloc[-1] == "Orléans"


def test_only_text_with_accents_is_said_to_be_windows_1252(file):
    assert read_table(file(b"a,b\n1,2\n")).attrs["notes"] == []
    assert "Windows-1252" in read_table(file(b"\xe9,b\n1,2\n")).attrs["notes"][0]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_a_file_cut_within_a_character_is_refused(file, encoding):
    with pytest.raises(InputError, match="damaged"):
        read_table(file("é,b\n1,é".encode(encoding)[:-1]))


WORDS = ["Δt", "ÂGE", "µg/m³", "coût€", "x²", "温度", "Доза", "½", "“q”", "rain", "Ø", "±σ", "‰"]


@settings(seeded, max_examples=200)
@given(
    st.sampled_from(
        ["digraph {", "dag {", "Graph Nodes:\na;b\nGraph Edges:\n", "graph [", "/knowledge\n"]
    ),
    st.lists(st.sampled_from([*'ab1{}[]=;"*<\\\n', "->", "-->", "addtemporal", "forbiddengroup"])),
)
def test_any_words_give_an_answer_or_a_message(file, start, words):
    path = file(start + " ".join(words))
    try:
        (read_prior if "knowledge" in start else read_graph)(path)
    except InputError as error:
        assert str(error).startswith(str(path))
        assert not re.search("cannot be read as (DOT|Tetrad)", str(error))  # our own exception


@seeded
@given(
    st.lists(st.sampled_from(WORDS), min_size=2, max_size=5, unique=True),
    st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252"]),
)
def test_short_files_of_unusual_names_keep_them(file, names, encoding):
    raw = table(["cause", "effect"], zip(names, names[1:], strict=False)).encode(encoding, "ignore")
    if all(name.encode(encoding, "ignore").decode(encoding) == name for name in names):
        assert list(read_graph(file(raw))) == names
