"""The folder generator."""

import numpy as np
import pandas as pd
import pytest

from score import InputError
from score.plugins import catalogue

SAMPLES = pd.DataFrame(np.random.default_rng(0).normal(5, 3, (30, 3)), columns=["c", "a", "b"])


def data_set(folder, truth="cause,effect\na,c\n", samples=SAMPLES):
    folder.mkdir(exist_ok=True)
    samples.to_csv(folder / "data.csv", index=False)
    (folder / "truth.csv").write_text(truth)
    return folder


def generate(path, seed=0, **options):
    plugin, options = catalogue.find("generators", "folder"), {"path": str(path), **options}
    plugin.check_options(options)
    return catalogue.run_generator(plugin, seed=seed, options=options)


@pytest.mark.parametrize("truth", ["cause,effect\na,c\n", ",a,b,c\nb,0,0,0\na,0,0,1\nc,0,0,0\n"])
def test_variables_are_matched_by_name(tmp_path, truth):
    data = generate(data_set(tmp_path, truth), seed=7)
    pd.testing.assert_frame_equal(data.samples, SAMPLES)
    assert np.argwhere(data.adjacency).tolist() == [[1, 0]]


def test_confounded_pairs_are_read_where_they_are_given(tmp_path):
    assert generate(data_set(tmp_path)).confounded is None
    (file := tmp_path / "confounded.csv").write_text("from,to\n")
    assert generate(tmp_path).confounded.tolist() == [[0] * 3] * 3
    file.write_text("from,to\nb,c\n")
    assert np.argwhere(generate(tmp_path).confounded).tolist() == [[0, 2], [2, 0]]
    assert file in catalogue.find("generators", "folder").inputs({"path": str(tmp_path)})


def test_the_seed_picks_a_folder_in_sorted_order(tmp_path):
    for k in (2, 0, 1):
        data_set(tmp_path / f"set{k}", samples=SAMPLES + k)
    (tmp_path / "LICENSE").touch()
    for k in range(3):
        assert np.allclose(generate(tmp_path, seed=k).samples, SAMPLES + k)
    with pytest.raises(InputError, match="seed 3.*0 to 2"):
        generate(tmp_path, seed=3)
    inputs = catalogue.find("generators", "folder").inputs({"path": str(tmp_path)})
    assert sorted(inputs) == sorted(tmp_path.glob("*/*.csv"))
    (tmp_path / "set0/truth.csv").unlink()
    with pytest.raises(InputError, match="set0 has no truth.csv"):
        generate(tmp_path, seed=1)


@pytest.mark.parametrize("rule", ["after", True])
def test_standardize(tmp_path, rule):
    X = generate(data_set(tmp_path, samples=SAMPLES.assign(k=2.5)), standardize=rule).samples
    assert np.allclose(X.mean(), [0, 0, 0, 2.5]) and np.allclose(X.std(ddof=0), [1, 1, 1, 0])


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({"truth": "cause,effect\na,z\n"}, "unknown variable 'z'"),
        ({"truth": ",a,c\na,0,1\nc,0,0\n"}, "lacks 'b'"),
        ({"truth": "0,1,0\n0,0,1\n0,0,0\n"}, "truth.csv.*name"),
        ({"truth": "cause,effect\na,c\nc,a\n"}, "cycle through 'c', 'a'"),
        ({"samples": SAMPLES.assign(site="north")}, "'site'"),
        ({"samples": SAMPLES.assign(b=SAMPLES["b"].shift())}, "empty cells or inf in 'b'"),
    ],
)
def test_bad_files_are_refused(tmp_path, files, message):
    with pytest.raises(InputError, match=message):
        generate(data_set(tmp_path, **files))


def test_bad_options_are_refused(tmp_path):
    with pytest.raises(InputError, match="no folder"):
        generate(tmp_path / "absent")
    with pytest.raises(InputError, match="neither"):
        generate(tmp_path)
    with pytest.raises(InputError, match="unknown standardize 'during'"):
        generate(tmp_path, standardize="during")
