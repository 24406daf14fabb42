"""Edge lists, labelled matrices, YAML and prior files."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from score import DataWarning, InputError, Prior
from score.reading import read_graph, read_prior, read_yaml
from score.writing.tables import edge_list_csv, matrix_csv


@pytest.fixture
def file(tmp_path):
    def file(text, encoding="utf-8"):
        (tmp_path / "f").write_bytes(text.encode(encoding))
        return tmp_path / "f"

    return file


def edges(graph):
    return {(graph.index[i], graph.columns[j]) for i, j in np.argwhere(graph.to_numpy())}


@pytest.mark.parametrize(
    "text",
    [
        "cause,effect\na,b\nb,c\n",
        "Effect ; Cause\r\nb ; a\r\n\r\nc ; b",
        "My graph\n\n,source,target,weight\n0,a,b,0.5\n1,b,c,2\n",
        '"from" "to"\n"1" "a" "b"\n"2" "b" "c"\n',
        "cause,effect,p_value,stability\na,b,0,1\nb,c,0.001,1\na,b,0,1\na,b,0,1\n",
        "a,b\nb,c\n",
        "a -> b\nb -> c\n",
        ",a,b,c\na,0,1,0\nb,0,0,1\nc,0,0,0\n",
        "Truth\n\nname;c;a;b\nb;1,0;0,0;0,0\na;0;0;1\nc;0;0;0\n",
        "c,b,a,\n0,1,0,a\n1,0,0,b\n0,0,0,c\n",
        "a b c\na 0 1 0\nb 0 0 1\nc 0 0 0\n",
        "a,b,c\nFALSE,TRUE,FALSE\nFALSE,FALSE,TRUE\nFALSE,FALSE,FALSE\n",
    ],
)
@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_the_same_graph(file, text, encoding):
    assert edges(read_graph(file(text, encoding))) == {("a", "b"), ("b", "c")}
    aligned = read_graph(file(text, encoding), names=["c", "b", "a"])
    assert aligned.to_numpy().tolist() == [[0, 0, 0], [1, 0, 0], [0, 1, 0]]


def test_nearly_equal_names(file):
    assert len(read_graph(file("cause,effect\na,net pay\nnet\xa0pay,c\n"))) == 3
    with pytest.warns(DataWarning, match="'pay' and 'Pay' are taken as two"):
        read_graph(file("cause,effect\na,pay\nPay,c\n"))


def test_special_graphs(file):
    assert read_graph(file("cause,effect\n"), ["a", "b"]).to_numpy().tolist() == [[0, 0], [0, 0]]
    assert edges(read_graph(file("from,to,directed\na,b,False\n"))) == {("a", "b"), ("b", "a")}
    assert edges(read_graph(file("0,1\n1,2\n0,2\n"))) == {("0", "1"), ("1", "2"), ("0", "2")}
    assert edges(read_graph(file(",from,to\nfrom,0,0\nto,1,0\n"))) == {("to", "from")}


@pytest.mark.parametrize(
    "text, message",
    [
        ("", "empty"),
        ("cause,effect\na,\n", "line 2 needs both"),
        ("cause,effect\na,a\n", "line 2: 'a' has a self-loop"),
        ("cause,effect\na,bb\n", "unknown variable 'bb'; did you mean 'b'"),
        ("cause,effect,weight\na,b,0\n", "weight 0"),
        ("upstream,downstream\na,b\n", "may be a header or an edge"),
        ("0,1,0\n0,0,1\n0,0,0\n", "no names.*unknown variable 'x0'"),
        ("0,1,0\n0,0,1\n", "fits neither"),
        ("cause,p_value\na,0.1\n", "needs both 'cause' and 'effect'"),
        (",a,b\na,0,0.4\nb,0,0\n", "'a' → 'b' is '0.4'"),
        (",a,b\na,0,NaN\nb,0,0\n", "'a' → 'b' is 'NaN'"),
        (",a,b\na,0,1\nc,0,0\n", "different names: 'b', 'c'"),
    ],
)
def test_a_bad_graph_is_refused(file, text, message):
    with pytest.raises(InputError, match=message):
        read_graph(file(text), names=["a", "b", "c"])


NAMES = st.text("ab1é<$=+-_,;\"' ", min_size=1, max_size=5).filter(lambda s: s == s.strip())


@settings(derandomize=True, deadline=None, max_examples=200)
@given(st.lists(NAMES, min_size=2, max_size=6, unique=True), st.integers(0, 99))
def test_written_graphs_read_back(tmp_path_factory, names, seed):
    A = np.random.default_rng(seed).integers(2, size=(len(names),) * 2)
    np.fill_diagonal(A, 0)
    path = tmp_path_factory.getbasetemp() / "graph.csv"
    for write in (edge_list_csv, matrix_csv):
        path.write_text(write(A, names), encoding="utf-8")
        assert np.array_equal(read_graph(path, names[::-1]), A[::-1, ::-1])


@settings(derandomize=True, deadline=None, max_examples=300)
@given(st.lists(st.sampled_from([*'01ab,,;#\n\n" ', "cause", "effect"]), max_size=20).map("".join))
def test_any_text_gives_a_graph_or_a_message(tmp_path_factory, text):
    path = tmp_path_factory.getbasetemp() / "any_graph.csv"
    path.write_text(text)
    try:
        assert not read_graph(path).to_numpy().diagonal().any()
    except InputError as error:
        assert str(error).startswith(str(path))


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_yaml_means_what_people_mean(file, encoding):
    text = "```yaml\r\né:\xa01e-3\r\nb: [010, true, null, 2024-01-01, 1:30]\t\r\n```\r\n"
    assert read_yaml(file(text, encoding)) == {
        "é": 0.001,
        "b": [10, True, None, "2024-01-01", "1:30"],
    }


@pytest.mark.parametrize(
    "text, message",
    [
        ("# nothing\n", "empty"),
        ("a: 1\nb: 2\na: 3\n", "line 3: duplicate key 'a'.*line 1"),
        ("a:\n\t- 1\n", "line 2.*tab"),
        ("a: [1, 2\nb: 3\n", "line 2.*from line 1"),
        ("a: !!python/name:os.getcwd\n", "line 1"),
    ],
)
def test_bad_yaml_names_its_line(file, text, message):
    with pytest.raises(InputError, match=message):
        read_yaml(file(text))


def test_json_with_tabs_and_comments(file):
    assert read_yaml(file('// mine\n{\n\t"a": [1e-3]\n}')) == {"a": [0.001]}


def test_a_prior_keeps_names_as_typed(file):
    text = (
        "Required:\n- [NO, 1.10]\n- on -> b c\n- {effect: y, cause: x}\n"
        "forbidden:\ntiers: [[1], [y]]"
    )
    required = [("NO", "1.10"), ("on", "b c"), ("x", "y")]
    assert read_prior(file(text)) == Prior(required, tiers=[["1"], ["y"]])


@pytest.mark.parametrize(
    "text, message",
    [
        ("requried: []", "did you mean 'required'"),
        ("required: [a, b]", "'a' is not an edge"),
        ("tiers: [a, b]", "'a' is not a tier"),
        ("a,b\nb,c", "keys required, forbidden, tiers"),
    ],
)
def test_a_bad_prior_is_refused(file, text, message):
    with pytest.raises(InputError, match=message):
        read_prior(file(text))
