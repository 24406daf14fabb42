"""DOT files give the edges that Graphviz finds in them."""

import random
import shutil
import subprocess

import numpy as np
import pytest

from score import InputError
from score.reading import read_graph
from score.reading.dot import dot_graph

# Each edge is two letters, the cause first.
CASES = {
    "digraph { a, b -> c; c -> d, e }": "ac bc cd ce",
    "digraph { a:p:n, b:s -> c:q -> {d, e f} }": "ac bc cd ce cf",
    "digraph { {a -> b} -> subgraph s { c {d} } }": "ab ac ad bc bd",
    "digraph { subgraph s {a b} c -> SubGraph s {d} }": "ca cb cd",
    "digraph { subgraph s {a} subgraph t { b -> subgraph s {c} } }": "bc",
    "digraph { a -> b {Edge [dir=back] c -> d {e -> f}} g -> h }": "ab dc fe gh",
    "digraph { subgraph s {edge [dir=back]} a -> b subgraph s {c -> d} }": "ab dc",
    'digraph { edge [dir=back] a -> b [dir=""] c -> d [color=red; x=1][dir=none] }': "ab cd dc",
    "graph { a -- b [dir=forward] c -- d [dir=back] e -- f }": "ab dc ef fe",
    "digraph { a -> b; a -> b [dir=back] }": "ab ba",
    "strict digraph { a -> b; a -> b [dir=back] }": "ba",
    "strict graph { a -- b; b -- a [dir=forward] }": "ab",
    "digraph { a -> b [key=k]; a -> b [key=k, style=invis]; b -> c }": "bc",
    'digraph { "" + "a" -> <b>; b -> "\\\nc" }': "ab bc",
    'digraph { a [label=<<b>x -- y</b><!-- <i> -->>] a -> b [label="\\" c -> d"] }': "ab",
    "# 1\nSTRICT /* c -> d */ DiGraph // e -> f\n -1.5 /**/ { a /* ; */ -> b # g -> h\n}": "ab",
    'digraph "say \\"{\\"" { a -> b }': "ab",
    "digraph <G> { size=-.5 node [shape=box] a->b }": "ab",
}
needs_graphviz = pytest.mark.skipif(not shutil.which("gvpr"), reason="needs Graphviz")


def read(tmp_path, text):
    (tmp_path / "graph.dot").write_text(text, encoding="utf-8")
    return read_graph(tmp_path / "graph.dot")


def graphviz(texts):
    """The nodes and the edges of each graph, by Graphviz's own parser."""
    program = r"""
        BEG_G { printf("@ %d\n", isDirect($G)) }
        N { printf("%s\n", $.name) }
        E { printf("%s,%s,%s,%s\n", $.tail.name, $.head.name, aget($, "dir"), aget($, "style")) }
    """
    run = subprocess.run(
        ["gvpr", "-q", program], input="\n".join(texts), capture_output=True, text=True, check=True
    )
    for graph in run.stdout.split("@ ")[1:]:
        directed, *lines = graph.splitlines()
        edges = set()
        for tail, head, way, style in (line.split(",") for line in lines if "," in line):
            way = way or ("forward" if directed == "1" else "none")
            if style != "invis":
                edges |= {"forward": {tail + head}, "back": {head + tail}}.get(
                    way, {tail + head, head + tail}
                )
        yield {line for line in lines if "," not in line}, edges


@pytest.mark.parametrize("text", CASES)
def test_the_edges_of_each_construct(tmp_path, text):
    graph = read(tmp_path, text)
    found = [graph.index[i] + graph.columns[j] for i, j in np.argwhere(graph.to_numpy())]
    assert sorted(found) == sorted(CASES[text].split())


@needs_graphviz
def test_graphviz_finds_those_edges_too():
    assert [edges for _, edges in graphviz(CASES)] == [set(e.split()) for e in CASES.values()]


def random_dot(rng):
    directed = rng.random() < 0.7

    def node():
        form = rng.choice(["{}", "{}", '"{}"', '""+"{}"', "{}:p", "{}:p:ne", "/* z -> */ {}"])
        return form.format(rng.choice("abcdefgh"))

    def operand(depth):
        if depth < 3 and rng.random() < 0.25:
            return rng.choice(["", "subgraph", "subgraph s", 'subgraph "t"']) + block(depth + 1)
        return ", ".join(node() for _ in range(rng.choice([1, 1, 2])))

    def attributes():
        return rng.choice(["[dir=back]", "[dir=forward]", "[style=invis;]", '[][dir="none"]'])

    def statement(depth):
        if rng.random() < 0.25:
            return rng.choice(["rank=same", "node [dir=back]", "edge " + attributes()])
        chain = [operand(depth) for _ in range(rng.randint(1, 3))]
        return (" -> " if directed else "--").join(chain) + attributes() * (rng.random() < 0.3)

    def block(depth):
        ends = [" ", ";", "\n", " // z\n"]
        statements = [statement(depth) + rng.choice(ends) for _ in range(rng.randint(0, 3))]
        return "{" + "".join(statements) + "}"

    return rng.choice(["", "strict "]) + ("digraph" if directed else "graph") + block(0)


@needs_graphviz
def test_random_files_are_read_as_graphviz_reads_them():
    rng = random.Random(0)
    texts = [random_dot(rng) for _ in range(300)]
    for text, expected in zip(texts, graphviz(texts), strict=True):
        nodes, edges = dot_graph(text)
        # In {a b} -- {b a}, either edge may be the first. Its self-loops are refused anyway.
        if not (text.startswith("strict graph") and any(a == b for a, b in expected[1])):
            assert (set(nodes), {edge.cause + edge.effect for edge in edges}) == expected, text


def test_keywords_are_names_where_they_cannot_be_keywords(tmp_path):
    graph = read(tmp_path, 'dag { "node" [latent] edge -> subgraphs -> Sepal.Length -> größe }')
    assert list(graph) == ["node", "edge", "subgraphs", "Sepal.Length", "größe"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("digraph {\na -> b,\n}", "line 3: not valid DOT or dagitty: '}' is out of place"),
        ("digraph {\na -> -> b }", "line 2.*'-> b }' is out of place"),
        ('digraph {\n\na -> "b }', "line 3.*out of place"),
        ("digraph { a -> b /* c -> d }", "line 1.*out of place"),
        ("digraph " + "{" * 5000 + "}" * 5000, "cannot be read as DOT"),
    ],
    ids=range(5),
)
def test_what_is_not_dot_is_refused(tmp_path, text, message):
    with pytest.raises(InputError, match=message):
        read(tmp_path, text)
