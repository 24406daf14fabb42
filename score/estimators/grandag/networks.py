"""GraN-DAG's networks, their gradients written out, and the fused RMSprop step.

Row j of theta (d, FIRST + M·H) holds node j's network: see the offsets below. Its first-layer
weights come last, one run of H for each of its counts[j] inputs, the columns inputs[j, :counts[j]].
Masking an input moves the last run into its place, so masked inputs cost nothing.
Activations are (H, B), with the batch innermost, where the loops vectorise.

Naive twin: ``naive`` in tests/estimators/test_grandag.py. Its finite differences check every
gradient.
"""

import numpy as np

from score.numerics.compiling import compiled

H = 10  # units in each of the two hidden layers
B = 64  # rows in a batch
SLOPE = 0.01
DECAY = 0.99
MASK_BELOW = 1e-4
SERIES = 1 / np.cumprod(np.arange(1.0, 10))  # 1/1!, ..., 1/9!

# Offsets in a row of theta. W2[k, h] leads from unit h to unit k.
W2, W3, B1, B2, B3, LOG_SD = 0, H * H, H * H + H, H * H + 2 * H, H * H + 3 * H, H * H + 3 * H + 1
FIRST = LOG_SD + 1

# With fastmath, freshly compiled code and cached code round identically only if inlined.
inlined = compiled(fastmath=True, forceinline=True, error_model="numpy")


def initial_networks(
    candidates: np.ndarray, rng: np.random.Generator
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """theta, inputs and counts, with Xavier weights and the leaky ReLU's gain."""
    d, counts = len(candidates), candidates.sum(axis=0)
    M = counts.max()
    inputs = np.ascontiguousarray(np.argsort(~candidates.T, axis=1, kind="stable")[:, :M])
    theta = np.zeros((d, FIRST + M * H), np.float32)
    for start, end, fans in ((FIRST, FIRST + M * H, d + H), (W2, W3, 2 * H), (W3, B1, H + 1)):
        bound = np.sqrt(2 / (1 + SLOPE**2) * 6 / fans)
        theta[:, start:end] = rng.uniform(-bound, bound, (d, end - start))
    return theta, inputs, counts


@inlined
def _forward(
    w: np.ndarray, inputs: np.ndarray, x: np.ndarray, a1: np.ndarray, a2: np.ndarray, r: np.ndarray
) -> None:
    """One network w on the batch x (d, B). Fills the activations, and r with the means."""
    slope = np.float32(SLOPE)
    for h in range(H):
        for b in range(B):
            a1[h * B + b] = w[B1 + h]
    fours = len(inputs) // 4 * 4
    for i in range(0, fours, 4):  # four inputs to each load and store of a1
        x0, x1, x2, x3 = x[inputs[i]], x[inputs[i + 1]], x[inputs[i + 2]], x[inputs[i + 3]]
        w_i = w[FIRST + i * H :]
        for h in range(0, H, 2):  # and two units to each load of x
            u0, u1, u2, u3 = w_i[h], w_i[H + h], w_i[2 * H + h], w_i[3 * H + h]
            v0, v1, v2, v3 = w_i[h + 1], w_i[H + h + 1], w_i[2 * H + h + 1], w_i[3 * H + h + 1]
            a = a1[h * B :]
            for b in range(B):
                y0, y1, y2, y3 = x0[b], x1[b], x2[b], x3[b]
                a[b] += u0 * y0 + u1 * y1 + u2 * y2 + u3 * y3
                a[B + b] += v0 * y0 + v1 * y1 + v2 * y2 + v3 * y3
    for i in range(fours, len(inputs)):
        x_i, w_i = x[inputs[i]], w[FIRST + i * H :]
        for h in range(H):
            weight = w_i[h]
            for b in range(B):
                a1[h * B + b] += weight * x_i[b]
    for b in range(H * B):
        a1[b] = max(a1[b], slope * a1[b])
    for k in range(H):
        for b in range(B):
            z = w[B2 + k]
            for h in range(H):
                z += w[W2 + k * H + h] * a1[h * B + b]
            a2[k * B + b] = max(z, slope * z)
    for b in range(B):
        z = w[B3]
        for k in range(H):
            z += w[W3 + k] * a2[k * B + b]
        r[b] = z


@inlined
def _backward(
    w: np.ndarray, a1: np.ndarray, a2: np.ndarray, r: np.ndarray, e1: np.ndarray, e2: np.ndarray
) -> None:
    """Carry r, a derivative in the means, back to e2 and e1, those in the layers' inputs."""
    slope, one = np.float32(SLOPE), np.float32(1)
    for k in range(H):
        for b in range(B):
            e2[k * B + b] = w[W3 + k] * r[b] * (one if a2[k * B + b] > 0 else slope)
    for h in range(H):
        for b in range(B):
            z = np.float32(0)
            for k in range(H):
                z += w[W2 + k * H + h] * e2[k * B + b]
            e1[h * B + b] = z * (one if a1[h * B + b] > 0 else slope)


@inlined
def _products(u: np.ndarray, layer: np.ndarray, out: np.ndarray) -> None:
    """out[h] = Σ_b u[b] layer[h, b]. Five sums at a time share each load of u."""
    for h in range(0, H, 5):
        rows = layer[h * B :]
        s0 = s1 = s2 = s3 = s4 = np.float32(0)
        for b in range(B):
            s0 += u[b] * rows[b]
            s1 += u[b] * rows[B + b]
            s2 += u[b] * rows[2 * B + b]
            s3 += u[b] * rows[3 * B + b]
            s4 += u[b] * rows[4 * B + b]
        out[h], out[h + 1], out[h + 2], out[h + 3], out[h + 4] = s0, s1, s2, s3, s4


@inlined
def _two_products(u: np.ndarray, v: np.ndarray, layer: np.ndarray, out: np.ndarray) -> None:
    """The products of u, then those of v, sharing each load of the layer."""
    for h in range(0, H, 5):
        rows = layer[h * B :]
        s0 = s1 = s2 = s3 = s4 = t0 = t1 = t2 = t3 = t4 = np.float32(0)
        for b in range(B):
            s0, t0 = s0 + u[b] * rows[b], t0 + v[b] * rows[b]
            s1, t1 = s1 + u[b] * rows[B + b], t1 + v[b] * rows[B + b]
            s2, t2 = s2 + u[b] * rows[2 * B + b], t2 + v[b] * rows[2 * B + b]
            s3, t3 = s3 + u[b] * rows[3 * B + b], t3 + v[b] * rows[3 * B + b]
            s4, t4 = s4 + u[b] * rows[4 * B + b], t4 + v[b] * rows[4 * B + b]
        out[h], out[h + 1], out[h + 2], out[h + 3], out[h + 4] = s0, s1, s2, s3, s4
        k = H + h
        out[k], out[k + 1], out[k + 2], out[k + 3], out[k + 4] = t0, t1, t2, t3, t4


@inlined
def loss_gradient(
    theta: np.ndarray, inputs: np.ndarray, counts: np.ndarray, x: np.ndarray, grad: np.ndarray
) -> None:
    """Write to grad the gradient of the mean negative log-likelihood of the batch x (d, B)."""
    d = len(theta)
    a1, a2 = np.empty(H * B, "f4"), np.empty(H * B, "f4")
    e1, e2 = np.empty(H * B, "f4"), np.empty(H * B, "f4")
    r, ones = np.empty(B, "f4"), np.ones(B, "f4")
    for j in range(d):
        w, g = theta[j], grad[j]
        _forward(w, inputs[j, : counts[j]], x, a1, a2, r)
        weight = np.float32(np.exp(-2 * w[LOG_SD]) / (B * d))
        squares = total = np.float32(0)
        for b in range(B):
            residual = r[b] - x[j, b]
            r[b] = weight * residual
            squares += r[b] * residual
            total += r[b]
        g[LOG_SD], g[B3] = 1 / d - squares, total
        _backward(w, a1, a2, r, e1, e2)
        _products(r, a2, g[W3:])
        _products(ones, e2, g[B2:])
        _products(ones, e1, g[B1:])
        for k in range(H):
            _products(e2[k * B :], a1, g[W2 + k * H :])
        for i in range(0, counts[j] - 1, 2):
            _two_products(x[inputs[j, i]], x[inputs[j, i + 1]], e1, g[FIRST + i * H :])
        if counts[j] % 2:
            _products(x[inputs[j, counts[j] - 1]], e1, g[FIRST + (counts[j] - 1) * H :])


@inlined
def likelihood_and_jacobian(
    theta: np.ndarray, inputs: np.ndarray, counts: np.ndarray, X: np.ndarray, jacobian: bool
) -> tuple[float, np.ndarray]:
    """On X (n, d): the loss, and if asked, J[i, j] = the mean of |∂ log p_j / ∂x_i|."""
    n, d = X.shape
    a1, a2 = np.empty(H * B, "f4"), np.empty(H * B, "f4")
    e1, e2 = np.empty(H * B, "f4"), np.empty(H * B, "f4")
    r, x = np.empty(B, "f4"), np.zeros((d, B), "f4")
    loss, J = 0.0, np.zeros((d, d))
    for start in range(0, n, B):
        size = min(B, n - start)
        x[:, :size] = X[start : start + size].T
        for j in range(d):
            w, precision = theta[j], np.exp(-2 * theta[j, LOG_SD])
            _forward(w, inputs[j, : counts[j]], x, a1, a2, r)
            for b in range(size):
                residual = r[b] - x[j, b]
                loss += w[LOG_SD] + (np.log(2 * np.pi) + precision * residual**2) / 2
                r[b] = precision * residual
            if jacobian:
                _backward(w, a1, a2, r, e1, e2)
                for i in range(counts[j]):
                    for b in range(size):
                        z = 0.0
                        for h in range(H):
                            z += w[FIRST + i * H + h] * e1[h * B + b]
                        J[inputs[j, i], j] += abs(z) / n
    return loss / (n * d), J


@inlined
def connectivity(
    theta: np.ndarray, inputs: np.ndarray, counts: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """C (d, d), the mean over paths of the product of absolute weights, from input i to output j.

    Also v (d, H), the part of it that lies beyond each first-layer unit.
    """
    d = len(theta)
    C, v = np.zeros((d, d), "f4"), np.zeros((d, H), "f4")
    for j in range(d):
        w = theta[j]
        for k in range(H):
            scale = abs(w[W3 + k]) / np.float32(H * H)
            for h in range(H):
                v[j, h] += scale * abs(w[W2 + k * H + h])
        for i in range(counts[j]):
            w_i, total = w[FIRST + i * H :], np.float32(0)
            for h in range(H):
                total += abs(w_i[h]) * v[j, h]
            C[inputs[j, i], j] = total
    return C, v


@inlined
def expm1(C: np.ndarray) -> np.ndarray:
    """exp(C) - I for C ≥ 0. No term is negative, so a trace of 1e-8 keeps its digits."""
    d = len(C)
    norm = (np.ones(d, C.dtype) @ C).max()
    squarings = int(np.ceil(np.log2(min(max(4 * norm, 1.0), 1e9))))
    A = C * C.dtype.type(0.5**squarings)
    A2 = A @ A
    A3 = A2 @ A
    c, E = SERIES.astype(C.dtype), np.zeros_like(C)
    for k in (6, 3, 0):  # nine terms of the series, three at a time
        if k < 6:
            E = A3 @ E
        for i in range(d):
            for j in range(d):
                E[i, j] += c[k] * A[i, j] + c[k + 1] * A2[i, j] + c[k + 2] * A3[i, j]
    for _ in range(squarings):
        E = E + E + E @ E
    return E


@inlined
def add_penalty_gradient(
    theta: np.ndarray,
    inputs: np.ndarray,
    counts: np.ndarray,
    v: np.ndarray,
    E: np.ndarray,
    scale: float,
    grad: np.ndarray,
) -> None:
    """Add scale · ∂h/∂theta, where h = tr(E), E = exp(C) - I, and so ∂h/∂C_ij = E_ji."""
    u, c, zero = np.empty(H, "f4"), np.empty(inputs.shape[1], "f4"), np.float32(0)
    for j in range(len(theta)):
        w, g = theta[j], grad[j]
        for i in range(counts[j]):
            c[i] = min(scale * E[j, inputs[j, i]], 1e15)  # its square must fit a float32
        for h in range(H):
            w_h, g_h, v_h, total = w[FIRST + h :], g[FIRST + h :], v[j, h], zero
            for i in range(counts[j]):
                signed = c[i] if w_h[i * H] > zero else -c[i]
                total += signed * w_h[i * H]
                g_h[i * H] += signed * v_h
            u[h] = total / np.float32(H * H)  # the derivative in v[j, h]
        for k in range(H):
            w3, total = abs(w[W3 + k]), zero
            for h in range(H):
                w2 = w[W2 + k * H + h]
                g[W2 + k * H + h] += u[h] * (w3 if w2 > zero else -w3)
                total += u[h] * abs(w2)
            g[W3 + k] += total if w[W3 + k] > zero else -total


@inlined
def _rmsprop(w: np.ndarray, g: np.ndarray, squares: np.ndarray, rate: float) -> None:
    decay, fresh = np.float32(DECAY), np.float32(1 - DECAY)
    step, eps, tiny = np.float32(rate), np.float32(1e-8), np.float32(1e-30)
    for k in range(len(w)):
        s = max(decay * squares[k] + fresh * g[k] * g[k], tiny)  # denormals are slow
        squares[k] = s
        w[k] -= step * g[k] / (np.sqrt(s) + eps)


@inlined
def train(
    theta: np.ndarray,
    squares: np.ndarray,
    inputs: np.ndarray,
    counts: np.ndarray,
    X: np.ndarray,
    batches: np.ndarray,
    rate: float,
    lambda_: float,
    mu: float,
) -> float:
    """An RMSprop step on loss + lambda·h + mu·h²/2 for each row of batches (steps, B). Gives h.

    ``squares`` is the optimiser's running mean of squared gradients.
    """
    d = len(theta)
    x, grad, h = np.empty((d, B), "f4"), np.zeros_like(theta), 0.0
    for rows in batches:
        C, v = connectivity(theta, inputs, counts)
        for j in range(d):
            for i in range(counts[j] - 1, -1, -1):
                if C[inputs[j, i], j] <= MASK_BELOW:
                    C[inputs[j, i], j] = 0
                    counts[j] -= 1
                    inputs[j, i] = inputs[j, counts[j]]
                    for k in range(FIRST + i * H, FIRST + (i + 1) * H):
                        last = k + (counts[j] - i) * H
                        theta[j, k], squares[j, k] = theta[j, last], squares[j, last]
        E = expm1(C)
        h = np.trace(E)
        for b in range(B):
            for j in range(d):
                x[j, b] = X[rows[b], j]
        loss_gradient(theta, inputs, counts, x, grad)
        add_penalty_gradient(theta, inputs, counts, v, E, lambda_ + mu * h, grad)
        for j in range(d):
            _rmsprop(theta[j, : FIRST + counts[j] * H], grad[j], squares[j], rate)
    return h
