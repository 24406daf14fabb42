"""Write an equation among columns as its maker would have."""

from collections.abc import Sequence

import numpy as np

from score.discovery.preparation.identities import Identity


def formula(found: Identity, computed: int, X: np.ndarray, names: Sequence[str]) -> str:
    """Solved for the column ``computed`` of X (n, d), unless it has a product among sums."""
    members, words = found.members, [repr(names[j]) for j in found.members]
    V = X[:, members]
    V = V[np.isfinite(V).all(axis=1)]
    if found.inverted is not None:
        k = members.index(found.inverted)
        V, words[k] = V[V[:, k] != 0], f"1 / {words[k]}"
        V[:, k] = 1 / V[:, k]
    if found.product:
        a, b = (members.index(j) for j in found.product)
        left = f"{words[a]} × {words[b]}".replace(" × 1 / ", " / ", found.inverted is not None)
        return f"{left} = {_sum(found.weights, V, V[:, a] * V[:, b], words)}"
    k = members.index(computed)
    w, parts = np.delete(-found.weights / found.weights[k], k), words[:k] + words[k + 1 :]
    if not found.logarithmic:
        return f"{words[k]} = {_sum(w, np.delete(V, k, axis=1), V[:, k], parts)}"
    V, w = V[V.all(axis=1)], np.array([_tidy(power) for power in w])
    factor = np.exp(np.median(np.log(abs(V)) @ np.insert(-w, k, 1)))
    powers = [word + f"^{abs(p):g}" * int(abs(p) != 1) for word, p in zip(parts, w, strict=True)]
    above = [f"{_tidy(factor):g}"] * (_tidy(factor) != 1) + [
        powers[i] for i in np.flatnonzero(w > 0)
    ]
    below = [powers[i] for i in np.flatnonzero(w < 0)]
    return f"{words[k]} = {' / '.join([' × '.join(above) or '1', *below])}"


def _sum(weights: np.ndarray, V: np.ndarray, y: np.ndarray, words: Sequence[str]) -> str:
    """y (n,) as a weighted sum of the columns of V (n, k), with any constant that it needs."""
    shares = abs(weights) * V.std(axis=0) / y.std()
    w = np.array([_tidy(weight) for weight in weights]) * (shares > 0.002)
    plain = np.array([float(f"{weight:.1g}") for weight in weights]) * (shares > 0.05)
    if np.median(abs(_centred(y - V @ plain))) < 1.2 * np.median(abs(_centred(y - V @ w))):
        w = plain
    constant = np.median(y - V @ w)
    terms = [
        (c, f"{abs(c):g} × " * int(abs(c) != 1) + word)
        for c, word in zip(w, words, strict=True)
        if c
    ]
    if abs(constant) > 0.02 * y.std():
        terms.append((constant, f"{abs(_tidy(constant)):g}"))
    terms.sort(key=lambda term: term[0] < 0)
    return " ".join(f"{'-' if c < 0 else '+'} {text}" for c, text in terms).removeprefix("+ ")


def _centred(x: np.ndarray) -> np.ndarray:
    return x - np.median(x)


def _tidy(value: float) -> float:
    """``value`` to one digit if that is within 1% of it, and else to three."""
    short = float(f"{value:.1g}")
    return short if abs(short - value) <= 0.01 * abs(value) else float(f"{value:.3g}")
