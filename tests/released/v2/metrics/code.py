"""The number of edges. Format 3 has a column of its own with this name."""


def measure(truth, estimate):
    return int(estimate.adjacency.sum())
