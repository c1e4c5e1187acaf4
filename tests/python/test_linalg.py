import numpy as np
import pytest
from numpy.testing import assert_allclose

from ketwarp import linalg

N = 5


def adjoint(a):
    return np.swapaxes(a, -1, -2).conj()


def in_wider_records(a):
    records = np.zeros(a.shape, [("value", a.dtype), ("other", np.int8)])
    records["value"] = a
    return records["value"]


def read_only(a):
    return np.broadcast_to(a, a.shape)


# Each gives the same elements in another arrangement.
LAYOUTS = {
    "packed": np.copy,
    "columns": np.asfortranarray,
    "backwards": lambda a: np.flip(np.flip(a).copy()),
    "gaps": lambda a: np.repeat(a, 3, -1)[..., ::3],
    "records": in_wider_records,
    "swapped": lambda a: a.astype(a.dtype.newbyteorder()),
    "read_only": read_only,
    "array": linalg.Array,
    "gpu": lambda a: linalg.Array(a).to("gpu"),
}


@pytest.fixture(params=LAYOUTS)
def arrange(request):
    if request.param == "gpu":
        request.getfixturevalue("gpu")
    return LAYOUTS[request.param]


@pytest.fixture
def draw(rng):
    return lambda *shape: rng.normal(size=shape) + 1j * rng.normal(size=shape)


def close(found, expected):
    assert_allclose(np.asarray(found), expected, rtol=1e-10, atol=1e-11, strict=np.ndim(expected) > 0)


def dct_matrix():
    k, j = np.ogrid[:N, :N]
    return 2 * np.cos(np.pi * k * (2 * j + 1) / (2 * N))


def test_functions_of_two_arrays_agree_with_numpy(arrange, draw):
    a, b = draw(N, N), draw(N, N)
    for ours, theirs in {
        linalg.add: np.add,
        linalg.subtract: np.subtract,
        linalg.hadamard_product: np.multiply,
        linalg.divide: np.divide,
        linalg.matmul: np.matmul,
        linalg.inner_product: np.vdot,
        linalg.kronecker_product: np.kron,
        linalg.solve: np.linalg.solve,
    }.items():
        close(ours(arrange(a), arrange(b)), theirs(a, b))
    close(linalg.outer_product(arrange(a[0]), arrange(b[0])), np.outer(a[0], b[0].conj()))


def test_functions_of_one_array_agree_with_numpy(arrange, draw):
    a = draw(N, N)
    operand = arrange(a)
    for ours, theirs in {
        linalg.conjugate: np.conj,
        linalg.adjoint: adjoint,
        linalg.gram: lambda a: a @ adjoint(a),
        linalg.trace: np.trace,
        linalg.norm: np.linalg.norm,
        linalg.inverse: np.linalg.inv,
        linalg.singular_values: np.linalg.svdvals,
        linalg.spectral_norm: lambda a: np.linalg.norm(a, 2),
        linalg.condition_number: np.linalg.cond,
        linalg.fft: np.fft.fft,
        linalg.inverse_fft: np.fft.ifft,
        linalg.dct: lambda a: a @ dct_matrix().T,
    }.items():
        close(ours(operand), theirs(a))
    close(linalg.scale(operand, 2j), 2j * a)
    close(linalg.fft(operand, axis=0), np.fft.fft(a, axis=0))
    close(linalg.inverse_dct(operand, type=3, axis=0), dct_matrix() @ a / (2 * N))
    close(operand, np.asarray(a, np.asarray(operand).dtype))


def test_decompositions_rebuild_their_matrix(arrange, draw):
    tall, square = draw(N + 2, N), draw(N, N)
    positive = adjoint(tall) @ tall

    def factors(function, a, **keywords):
        return map(np.asarray, function(arrange(a), **keywords))

    close(np.linalg.multi_dot(list(factors(linalg.lu, tall))), tall)
    q, r = factors(linalg.qr, tall, full=True)
    close(q @ adjoint(q), np.eye(N + 2, dtype=complex))
    close(q @ r, tall)
    u, s, vh = factors(linalg.svd, tall)
    close(u * s @ vh, tall)
    close(linalg.cholesky(arrange(positive)), np.linalg.cholesky(positive))
    close(linalg.eigvalsh(arrange(positive)), np.linalg.eigvalsh(positive))
    for function, a in ((linalg.eigh, positive), (linalg.eig, square)):
        values, vectors = factors(function, a)
        close(vectors * values @ np.linalg.inv(vectors), a)
    close(np.sort(linalg.eigvals(arrange(square))), np.sort(np.linalg.eigvals(square)))
    values, vectors = np.linalg.eigh(positive / 10)
    for ours, theirs in ((linalg.expm, np.exp), (linalg.logm, np.log), (linalg.sqrtm, np.sqrt)):
        close(ours(arrange(positive / 10)), vectors * theirs(values) @ adjoint(vectors))


def test_batches_report_each_matrix(arrange, draw):
    a, b = draw(3, N, N), draw(3, N, 2)
    a += adjoint(a)
    values, vectors, statuses = linalg.eigh_batched(arrange(a))
    close(np.asarray(vectors) * np.asarray(values)[:, None] @ adjoint(np.asarray(vectors)), a)
    u, s, vh, more_statuses = linalg.svd_batched(arrange(a))
    close(np.asarray(u) * np.asarray(s)[:, None] @ np.asarray(vh), a)
    assert statuses == more_statuses == ["ok"] * 3
    a[1], a[2, 0, 0] = 0, np.nan
    x, statuses = linalg.solve_batched(arrange(a), arrange(b))
    inverses, more_statuses = linalg.inverse_batched(arrange(a))
    close(np.asarray(x)[0], np.linalg.solve(a[0], b[0]))
    close(np.asarray(inverses)[0], np.linalg.inv(a[0]))
    assert statuses == more_statuses == ["ok", "singular", "not_finite"]


@pytest.mark.parametrize(
    ("matrix", "answers"),
    [
        ([[1, 0], [0, -1]], [True, True, True, False]),
        ([[2, 1], [1, 2]], [True, False, False, True]),
        ([[0, 1], [-1, 0]], [False, False, True, False]),
    ],
)
def test_predicates(matrix, answers):
    tests = (linalg.is_hermitian, linalg.is_diagonal, linalg.is_unitary, linalg.is_positive_semidefinite)
    assert [test(matrix) for test in tests] == answers
    assert linalg.is_diagonal(matrix, tolerance=2)


@pytest.mark.parametrize("dtype", [np.float32, np.float64, np.complex64, np.complex128])
@pytest.mark.parametrize("shape", [(), (0,), (2, 0), (2, 3, 1)])
def test_results_are_new_and_keep_shape_and_type(dtype, shape):
    a = np.full(shape, 2, dtype)
    result = linalg.conjugate(a)
    assert type(result) is np.ndarray
    assert result.flags.writeable
    assert not np.shares_memory(result, a)
    assert_allclose(result, a, strict=True)
    assert isinstance(linalg.conjugate(linalg.Array(a)), linalg.Array)


def test_broadcast_views_are_read(draw):
    row = draw(N)
    close(linalg.matmul(np.broadcast_to(row, (3, N)), row), np.full(3, row @ row))


@pytest.mark.parametrize(
    ("mistake", "error"),
    [
        (lambda: linalg.inverse(np.ones((2, 2))), np.linalg.LinAlgError),
        (lambda: linalg.matmul(np.ones((2, 3)), np.ones((2, 3))), ValueError),
        (lambda: linalg.norm(np.ones(2, np.float16)), TypeError),
        (lambda: linalg.norm(None), TypeError),
        (lambda: linalg.dct(np.ones(2), type=4), ValueError),
        (lambda: linalg.Array([1.0]).to("cuda"), ValueError),
    ],
)
def test_mistakes_raise_fitting_exceptions(mistake, error):
    with pytest.raises(error):
        mistake()
