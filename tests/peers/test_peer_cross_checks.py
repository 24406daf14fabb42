"""Our SHD against cdt's, and our pruning against R's mgcv. Run by `make test-peers`."""

import shutil
import subprocess

import numpy as np
import pytest
from cdt.metrics import SHD

import score

CUTOFF = 0.001
# Reads columns in causal order, and prints each one's p-values on all the earlier ones.
MGCV = """
samples <- read.csv(file("stdin"))
for (j in 2:ncol(samples)) {
  terms <- sprintf("s(%s, k = 10)", names(samples)[1:(j - 1)])
  model <- mgcv::gam(reformulate(terms, names(samples)[j]), data = samples)
  cat(summary(model)$s.pv, "\\n")
}
"""


def test_shd_equals_cdts_with_a_reversal_counted_once():
    rng = np.random.default_rng(0)
    for d in rng.integers(2, 30, 200):
        truth, graph = (rng.random((2, d, d)) < rng.random()) * (1 - np.eye(d, dtype=int))
        truth = np.triu(truth)
        assert score.evaluate(truth, graph)["shd"] == SHD(truth, graph, double_for_anticausal=False)


@pytest.mark.parametrize(("graph", "noise"), [("ER1", "gauss"), ("ER3", "laplace")])
def test_pruning_agrees_with_live_mgcv(graph, noise, tmp_path):
    assert shutil.which("Rscript"), "needs R with mgcv (Debian: r-base-core and r-cran-mgcv)"
    samples = score.simulate(graph, d=8, n=500, noise=noise, seed=1000).samples
    model = score.SCORE(cutoff=CUTOFF).fit(samples)
    (tmp_path / "prune.R").write_text(MGCV)
    printed = subprocess.check_output(
        ["Rscript", tmp_path / "prune.R"],
        input=samples.iloc[:, model.order_].to_csv(index=False),
        text=True,
    )
    theirs = np.array(printed.split(), dtype=float)
    effects, causes = (model.order_[k] for k in np.tril_indices(8, -1))
    kept = model.adjacency_[causes, effects] == 1
    assert 2 < kept.sum() < len(kept) - 2
    assert (kept != (theirs < CUTOFF)).sum() <= 2
    telling = theirs > 1e-5  # mgcv rounds smaller ones to 0
    ratios = model.p_values_[causes, effects][telling] / theirs[telling]
    assert np.median(abs(np.log(ratios))) < 0.05
