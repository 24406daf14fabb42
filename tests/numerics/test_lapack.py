"""The LAPACK bindings against NumPy, and on arrays that LAPACK itself would misread."""

import numpy as np
import pytest

from score.numerics import lapack


@pytest.mark.parametrize("n", [1, 16, 17, 64, 101])
def test_lapack_bindings_match_numpy(n):
    Z, B = np.split(np.random.default_rng(0).standard_normal((n, 203)), [200], axis=1)
    A = Z @ Z.T
    upper = np.where(np.tri(n, k=-1), np.nan, A)
    product = np.full(n, np.nan)
    lapack.unchecked_apply(A, B[:, 0].copy(), product)
    np.testing.assert_allclose(product, A @ B[:, 0])
    np.testing.assert_allclose(np.triu(lapack.gram(Z)), np.triu(A))
    np.testing.assert_allclose(lapack.multiply(upper, B), A @ B)
    lapack.factorise(upper)
    np.testing.assert_allclose(lapack.solve(upper, B), np.linalg.solve(A, B))
    lapack.invert(upper)
    np.testing.assert_allclose(upper, np.linalg.inv(A))
    with pytest.raises(np.linalg.LinAlgError):
        lapack.factorise(-A)


@pytest.mark.parametrize(("dtype", "tolerance"), [("f4", 1e-4), ("f8", 1e-12)])
@pytest.mark.parametrize("shape", [(1,), (70,), (70, 3)])
def test_triangular_solves_match_numpy(dtype, tolerance, shape):
    rng = np.random.default_rng(0)
    Z, B = rng.standard_normal((shape[0], 200)), rng.standard_normal(shape)
    L, factor = np.linalg.cholesky(Z @ Z.T), np.triu(Z @ Z.T).astype(dtype)
    lapack.factorise(factor)
    np.testing.assert_allclose(L @ lapack.half_solve(factor, B), B, atol=tolerance)
    np.testing.assert_allclose(L.T @ lapack.half_solve(factor, B, True), B, atol=tolerance)


FORMS = {
    "float32": lambda A: A.astype("f4"),
    "int64": lambda A: A.astype("i8"),
    "strided": lambda A: A.repeat(2, axis=1)[:, ::2],
}
L = np.array([[2.0, 0, 0], [1, 3, 0], [4, 5, 6]])
B = np.arange(6.0).reshape(3, 2)


@pytest.mark.parametrize("form", FORMS.values(), ids=FORMS)
def test_inputs_of_any_type_and_layout_are_converted(form):
    A = L @ L.T
    np.testing.assert_array_equal(np.triu(lapack.gram(form(B))), np.triu(B @ B.T))
    np.testing.assert_array_equal(lapack.multiply(form(np.triu(A)), form(B)), A @ B)
    np.testing.assert_allclose(A @ lapack.solve(form(L.T), form(B)), B, atol=1e-5)


@pytest.mark.parametrize(
    ("binding", "form"),
    [
        (lapack.factorise, "int64"),
        (lapack.factorise, "strided"),
        (lapack.half_invert, "float32"),
        (lapack.invert, "float32"),
    ],
)
def test_a_matrix_that_cannot_be_overwritten_is_refused_untouched(binding, form):
    A = FORMS[form](L @ L.T)
    with pytest.raises((TypeError, ValueError), match="overwritten"):
        binding(A)
    np.testing.assert_array_equal(A, L @ L.T)


def test_a_read_only_matrix_is_refused():
    A = L @ L.T
    A.flags.writeable = False
    with pytest.raises(ValueError, match="writeable"):
        lapack.factorise(A)


def test_shapes_that_do_not_match_are_refused():
    for binding in (lapack.factorise, lapack.half_invert, lapack.invert):
        with pytest.raises(ValueError, match="square"):
            binding(B.copy())
    for binding in (lapack.multiply, lapack.half_solve, lapack.solve):
        with pytest.raises(ValueError, match="as long as"):
            binding(L, np.ones((2, 2)))
    with pytest.raises(ValueError, match="empty"):
        lapack.gram(np.ones((3, 0)))
