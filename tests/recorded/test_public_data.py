"""Finding, checking and downloading public data, on made-up files and a loopback server."""

import hashlib
import io
import json
import threading
import zipfile
from dataclasses import replace
from http.server import BaseHTTPRequestHandler, HTTPServer
from importlib import metadata
from unittest.mock import ANY

import numpy as np
import pandas as pd
import pytest

from score import Dataset, InputError
from score.plugins import catalogue
from score.recorded import sources
from score.recorded.datasets import observed
from score.recorded.layouts import Pairs
from score.recorded.sources import Part, Source, checksum

TEXT, VALUES = b"1 2\n3 4.5\n", np.array([[1, 2], [3, 4.5]])
PART = Part("a.txt", np.loadtxt, checksum(VALUES), alias="data.txt")


def zipped(files):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, content in files.items():
            # With a fixed date: the bytes are in tests' names, which all workers must agree on.
            archive.writestr(zipfile.ZipInfo(name), content, zipfile.ZIP_DEFLATED)
    return buffer.getvalue()


SOUND = zipped({"any/folder/a.txt": TEXT, "added_later.txt": b"0"})


@pytest.fixture(autouse=True)
def put(tmp_path, monkeypatch):
    """An empty cache, and an empty SCORE_DATA to put files in."""
    monkeypatch.setattr(sources, "cache", lambda: tmp_path / "cache")
    monkeypatch.setenv("SCORE_DATA", str(tmp_path / "given"))
    (tmp_path / "given").mkdir()

    def write(name, content):
        path = tmp_path / "given" / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content)

    return write


@pytest.fixture
def server(monkeypatch):
    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            site.asked += 1
            self.send_response(site.status)
            self.send_header("Content-Length", str(len(site.body) + site.withheld))
            self.end_headers()
            self.wfile.write(site.body)

        def log_message(self, *_):
            pass

    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with HTTPServer(("127.0.0.1", 0), Handler) as site:
        site.asked, site.status, site.body, site.withheld = 0, 200, SOUND, 0
        site.source = Source("the toy data", f"http://127.0.0.1:{site.server_port}/toy.zip")
        threading.Thread(target=site.serve_forever, args=[0.01]).start()
        yield site
        site.shutdown()


def test_one_download_with_a_progress_bar_serves_every_later_read(server, capsys):
    source = replace(server.source, known_hash=f"md5:{hashlib.md5(SOUND).hexdigest()}")
    with pytest.raises(InputError, match="a.txt, of the toy data, was not found"):
        source.read(PART)
    assert server.asked == 0
    source.fetch(PART)
    source.fetch(PART)
    assert np.array_equal(*source.read(PART), VALUES)
    assert server.asked == 1 and "100%" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("fault", "known_hash"),
    [
        ({"status": 404}, None),
        ({"withheld": 9}, None),
        ({"body": b"<html>Log in</html>"}, None),
        ({"body": zipped({"a.txt": b"1 2\n3 4.6\n"})}, None),
        ({"body": b"other"}, f"md5:{hashlib.md5(SOUND).hexdigest()}"),
    ],
)
def test_a_failed_download_says_what_to_put_where_and_can_be_retried(server, fault, known_hash):
    source = replace(server.source, known_hash=known_hash)
    vars(server).update(fault)
    with pytest.raises(InputError, match=r"Get http\S+ and put toy.zip in \S+given \(SCORE_DATA"):
        source.fetch(PART)
    server.status, server.body, server.withheld = 200, SOUND, 0
    source.fetch(PART)
    assert np.array_equal(*source.read(PART), VALUES)


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("toy.zip", SOUND),
        ("downloads/toy (1).zip", SOUND),
        ("a.txt", TEXT),
        ("toy/unpacked/a.txt", b"1.0\t2\r\n3\t4.50\r\n\r\n"),
        ("data.txt", TEXT),
    ],
)
def test_files_already_there_are_found_by_name(server, put, name, content):
    put(name, content)
    put("another/a.txt", b"5 6\n")
    put("unrelated.zip", b"not an archive")
    server.source.fetch(PART)
    assert np.array_equal(*server.source.read(PART), VALUES) and server.asked == 0


@pytest.mark.parametrize(
    ("name", "content"),
    [("a.txt", b"1 2\n3 4.6\n"), ("a.txt", b"1 2 3 4.5"), ("a.txt", b"?"), ("toy.zip", SOUND[:60])],
)
def test_a_wrong_file_is_never_used_and_is_named_if_the_download_fails(server, put, name, content):
    put(name, content)
    server.status = 404
    with pytest.raises(InputError, match=rf"damaged, or other data by that name: \S+given.{name}"):
        server.source.fetch(PART)
    server.status = 200
    server.source.fetch(PART)
    assert np.array_equal(*server.source.read(PART), VALUES)


def test_a_mistyped_folder_is_refused(server, monkeypatch):
    monkeypatch.setenv("SCORE_DATA", "nowhere")
    with pytest.raises(InputError, match="nowhere, which is not a folder"):
        server.source.fetch(PART)


# The generators below are never asked to prepare, which would go to the makers' addresses.


@pytest.fixture
def generator(monkeypatch):
    """A shipped generator that takes made-up files for its own."""
    monkeypatch.setattr(sources, "checksum", lambda _: ANY)
    return lambda name: catalogue.find("generators", name).module


def edges(data, part="adjacency"):
    names = data.samples.columns
    return {(names[i], names[j]) for i, j in np.argwhere(getattr(data, part))}


def test_the_light_tunnel_gives_shuffled_blocks(generator, put):
    tunnel = generator("light_tunnel")
    table = pd.DataFrame(np.arange(10_000)[:, None] + np.arange(20), columns=sorted(tunnel.NAMES))
    put("uniform_reference.csv", table.assign(config="standard").to_csv().encode())
    block, whole = tunnel.generate(seed=3), tunnel.generate(seed=4, rows="all")
    assert np.array_equal(block.samples[table.columns], table[3000:4000])
    assert np.array_equal(whole.samples[table.columns], table)
    assert edges(block) == edges(whole) > {("red", "current"), ("l_21", "vis_2")}
    assert len(edges(block)) == 39 and np.tril(block.adjacency).any()
    assert (tunnel.seeds(), tunnel.seeds(rows="all")) == (list(range(10)), [0])


def test_syntren_is_shuffled_and_standardised(generator, put):
    X = np.random.default_rng(0).normal(50, 9, (30, 20))
    for name, array in (("data10.npy", X), ("DAG10.npy", np.eye(20, k=1))):
        np.save(buffer := io.BytesIO(), array)
        put(name, buffer.getvalue())
    data, genes = generator("syntren").generate(seed=9), [f"g{j}" for j in range(20)]
    np.testing.assert_allclose(data.samples[genes], (X - X.mean(axis=0)) / X.std(axis=0))
    assert edges(data) == set(zip(genes, genes[1:], strict=False))
    assert np.tril(data.adjacency).any()


def test_tuebingen_swaps_by_seed_and_keeps_the_cause_and_the_weight(generator, put):
    pairs = generator("tuebingen")
    assert pairs.seeds() == list(range(99)) and pairs.PAIRS[46] == 48
    columns = {k: "2 2 1 1" if k > 2 else "1 1 2 2" for k in range(1, 120)}
    put("pairmeta.txt", "\n".join(f"{k:04d} {c} {k / 100}" for k, c in columns.items()).encode())
    for seed in range(4):
        rows = [(t, -t) if seed < 2 else (-t, t) for t in range(40)]
        put(f"pair000{seed + 1}.txt", "".join(f"{a} {b} NaN\r\n" for a, b in rows).encode())
        data = pairs.generate(seed=seed)
        ((cause, effect),) = np.argwhere(data.adjacency)
        assert cause == seed % 2 and data.samples.iloc[:, cause].tolist() == list(range(40))
        assert data.weight == (seed + 1) / 100
    few = pairs.generate(seed=3, rows=20, standardize="after")
    assert len(few.samples.drop_duplicates()) == 20 and few.weight == 0.04
    np.testing.assert_allclose(few.samples.sum(axis=1), 0, atol=1e-12)
    assert len(pairs.generate(seed=3, rows=500).samples) == 40


def test_collections_whose_files_share_names_are_told_apart(server, put):
    def collection(shift):
        X = np.arange(40.0).reshape(20, 2) + shift
        table = "".join(f"{a} {b}\n" for a, b in X)
        files = {
            f"{shift}/pairmeta.txt": "1 2 2 1 1 1\n2 1 1 2 2 1",
            f"{shift}/pair0001.txt": table,
        }
        sums = f"{checksum(np.array([[2, 1, 1]]))} {checksum(X)}"
        return Pairs("toy", server.source, [1], sums), zipped(files), X[:, ::-1]

    (given, archive, X), (downloaded, server.body, Y) = collection(0), collection(100)
    put("given.zip", archive)
    for pairs, expected, asked in ((given, X, 0), (downloaded, Y, 1)):
        pairs.fetch()
        assert np.array_equal(pairs.dataset(0, "all").samples, expected) and server.asked == asked


def test_sim_pairs_follow_their_table_of_causes(generator, put):
    meta = "\n".join(f"{k:04d} 2 2 1 1 1" for k in range(1, 101))
    table = "".join(f"{-t} {t}\n" for t in range(30))
    put("SIM-c.zip", zipped({"SIM-c/pairmeta.txt": meta, "SIM-c/pair0100.txt": table}))
    pairs = generator("sim_pairs")
    data = pairs.generate(seed=99, variant="SIM-c")
    assert edges(data) == {("pair0100_b", "pair0100_a")} and data.weight == 1
    assert data.samples["pair0100_b"].tolist() == list(range(30))
    assert pairs.seeds(variant="SIM-ln") == list(range(100))


def test_post_nonlinear_sets_are_shuffled_with_their_graphs(generator, put):
    X = np.random.default_rng(0).normal(50, 9, (30, 10))
    for name, array in (("data50.npy", X), ("DAG50.npy", np.eye(10, k=1))):
        np.save(buffer := io.BytesIO(), array)
        put(name, buffer.getvalue())
    data = generator("post_nonlinear").generate(seed=49, graph="ER4")
    names = [f"x{j}" for j in range(10)]
    assert np.array_equal(data.samples[names], X) and list(data.samples) != names
    assert edges(data) == set(zip(names, names[1:], strict=False))


def test_hiding_variables_keeps_paths_through_them_and_marks_what_they_confound():
    names = list("HGabcd")
    A = np.zeros((6, 6), np.int8)
    for cause, effect in ("Ha", "HG", "Gb", "ac", "dG"):
        A[names.index(cause), names.index(effect)] = 1
    whole = Dataset(pd.DataFrame(np.eye(6), columns=names), A)
    data = observed(whole, np.array([name.islower() for name in names]))
    assert edges(data) == {("a", "c"), ("d", "b")}
    assert edges(data, "confounded") == {("a", "b"), ("b", "a")}


def test_a_station_is_cut_from_the_line_with_its_confounded_pairs(generator, put):
    line = generator("causal_assembly")
    names, effects = line.NAMES, {0: [6, 40, 41], 41: [42]}
    graph = {
        "nodes": [{"id": name} for name in names[::-1]],
        "adjacency": [[{"id": names[k]} for k in effects.get(j, [])] for j in range(98)][::-1],
    }
    table = pd.DataFrame(np.arange(20)[:, None] + np.arange(98), columns=names)
    put("ground_truth.json", json.dumps(graph).encode())
    put("assembly_line_500.csv", table.to_csv(index=False).encode())
    whole, third = line.generate(seed=0), line.generate(seed=1, station=3, standardize="after")
    assert np.array_equal(whole.samples[names], table) and list(whole.samples) != names
    assert len(edges(whole)) == 4 and not whole.confounded.any()
    assert sorted(third.samples) == names[40:56] and edges(third) == {(names[41], names[42])}
    assert edges(third, "confounded") == {(names[40], names[41]), (names[41], names[40])}


def test_a_bnlearn_network_is_sampled_from_a_wheel(generator, put):
    networks = generator("bnlearn")
    a, b, c, *_ = names = networks.NODES["magic-niab"].split()
    equations = {name: {"coefficients": {"(Intercept)": [1]}, "variance": [4]} for name in names}
    equations[b]["coefficients"][c], equations[a]["coefficients"][b] = [2], [-0.5]
    put("pgmpy.whl", zipped({"models/magic-niab.json": json.dumps({"cpds": equations})}))
    data, again, other = (
        networks.generate(seed=seed, network="magic-niab", n=5000) for seed in (0, 0, 1)
    )
    X = data.samples
    assert edges(data) == {(c, b), (b, a)} and X.equals(again.samples)
    assert not X[a].equals(other.samples[a])
    noise = np.array([X[c], X[b] - 2 * X[c], X[a] + 0.5 * X[b]])
    np.testing.assert_allclose(noise.mean(axis=1), 1, atol=0.1)
    np.testing.assert_allclose(np.cov(noise), 4 * np.eye(3), atol=0.3)


@pytest.mark.parametrize("name", ["cyto_full_data.csv", "sachs/data.csv"])
def test_sachs_needs_no_cdt_and_keeps_its_columns(generator, put, monkeypatch, name):
    sachs = generator("sachs")
    monkeypatch.setattr(metadata, "distributions", lambda name: [])
    with pytest.raises(InputError, match=r"put cyto_full_data.csv in .* comes with cdt"):
        sachs.generate(seed=0)
    table = pd.DataFrame(np.arange(9900.0).reshape(900, 11), columns=list(sachs.PROTEINS))
    renamed = table.rename(columns=sachs.PROTEINS)
    put(name, (table if "cyto" in name else renamed).to_csv(index=False).encode())
    data = sachs.generate(seed=5)
    assert data.samples.equals(renamed[:853]) and len(edges(data)) == 17


@pytest.mark.parametrize(
    ("name", "options", "message"),
    [
        ("light_tunnel", {"seed": 10}, "seeds 0 to 9"),
        ("light_tunnel", {"seed": 0, "rows": 20_000}, "has 10,000"),
        ("tuebingen", {"seed": 99}, "seeds 0 to 98"),
        ("tuebingen", {"seed": 0, "rows": "every"}, "unless it is 'all'"),
        ("syntren", {"seed": 1000}, "seeds 0 to 9"),
        ("sim_pairs", {"seed": 100}, "seeds 0 to 99"),
        ("sim_pairs", {"seed": 0, "variant": "SIM-x"}, "SIM-ln"),
        ("post_nonlinear", {"seed": 50}, "seeds 0 to 49"),
        ("post_nonlinear", {"seed": 0, "graph": "ER2"}, "ER4"),
        ("causal_assembly", {"seed": 0, "station": 6}, "unknown station"),
        ("bnlearn", {"seed": 0, "network": "ecoli"}, "ecoli70"),
    ],
)
def test_what_the_data_do_not_hold_is_refused(generator, name, options, message):
    with pytest.raises(InputError, match=message):
        generator(name).generate(**options)
