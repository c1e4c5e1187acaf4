"""Linear algebra on the CPU or a GPU.

Operands are NumPy arrays with any strides, `Array`s, or GPU arrays with DLPack, all on one device. They are
read in place and never changed. Results are new NumPy arrays, or `Array`s if the first operand is one or lies
on a GPU. A matrix that has no such result raises `numpy.linalg.LinAlgError`.
"""

from collections.abc import Iterable
from typing import Any, Literal, TypeVar

from numpy.typing import NDArray

from . import _core
from ._arrays import Array, native_array

__all__ = [
    "Array",
    "add",
    "adjoint",
    "cholesky",
    "condition_number",
    "conjugate",
    "dct",
    "divide",
    "eig",
    "eigh",
    "eigh_batched",
    "eigvals",
    "eigvalsh",
    "expm",
    "fft",
    "gram",
    "hadamard_product",
    "inner_product",
    "inverse",
    "inverse_batched",
    "inverse_dct",
    "inverse_fft",
    "is_diagonal",
    "is_hermitian",
    "is_positive_semidefinite",
    "is_unitary",
    "kronecker_product",
    "logm",
    "lu",
    "matmul",
    "norm",
    "outer_product",
    "qr",
    "scale",
    "singular_values",
    "solve",
    "solve_batched",
    "spectral_norm",
    "sqrtm",
    "subtract",
    "svd",
    "svd_batched",
    "trace",
]

_A = TypeVar("_A", NDArray[Any], Array)
_Operand = NDArray[Any] | Array


def _like(operand: _A, result: _core.Array) -> _A:
    if isinstance(operand, Array) or result.gpu() is not None:
        return Array._of(result)  # type: ignore[return-value]  # NumPy's arrays are never on a GPU.
    return result.numpy()


def _basis(full: bool) -> _core.Basis:
    return _core.Basis.full if full else _core.Basis.thin


def _dct_type(number: int) -> _core.DctType:
    if number not in (2, 3):
        raise ValueError(f"the type must be 2 or 3, not {number!r}")
    return _core.DctType.two if number == 2 else _core.DctType.three


def _names(statuses: Iterable[_core.MatrixStatus]) -> list[str]:
    return [status.name for status in statuses]


def add(a: _A, b: _Operand) -> _A:
    """Element by element, on equal shapes."""
    return _like(a, _core.add(native_array(a), native_array(b)))


def subtract(a: _A, b: _Operand) -> _A:
    """Element by element, on equal shapes."""
    return _like(a, _core.subtract(native_array(a), native_array(b)))


def hadamard_product(a: _A, b: _Operand) -> _A:
    """Element by element, on equal shapes."""
    return _like(a, _core.hadamard_product(native_array(a), native_array(b)))


def divide(a: _A, b: _Operand) -> _A:
    """Element by element, on equal shapes."""
    return _like(a, _core.divide(native_array(a), native_array(b)))


def scale(a: _A, alpha: complex) -> _A:
    """Keeps the precision. A real array becomes complex only if `alpha` has an imaginary part."""
    return _like(a, _core.scale(native_array(a), alpha))


def conjugate(a: _A) -> _A:
    """Of each element."""
    return _like(a, _core.conjugate(native_array(a)))


def adjoint(a: _A) -> _A:
    """The conjugate transpose of each matrix. A matrix is the last two axes, and any others are a batch."""
    return _like(a, _core.adjoint(native_array(a)))


def matmul(a: _A, b: _Operand) -> _A:
    """As `a @ b`. Batches have equal shapes, or one operand has none."""
    return _like(a, _core.matmul(native_array(a), native_array(b)))


def gram(a: _A) -> _A:
    """Each matrix times its adjoint, at half the cost of `matmul`. The result is exactly Hermitian."""
    return _like(a, _core.gram(native_array(a)))


def inner_product(a: _Operand, b: _Operand) -> complex:
    """The sum of conj(a) b over all elements of equal shapes."""
    return _core.inner_product(native_array(a), native_array(b))


def outer_product(a: _A, b: _Operand) -> _A:
    """The matrix a[i] conj(b[j]) of two vectors."""
    return _like(a, _core.outer_product(native_array(a), native_array(b)))


def kronecker_product(a: _A, b: _Operand) -> _A:
    """Of two vectors or two matrices. The index of `a` is the more significant."""
    return _like(a, _core.kronecker_product(native_array(a), native_array(b)))


def trace(a: _Operand) -> complex:
    """Of one square matrix."""
    return _core.trace(native_array(a))


def norm(a: _Operand) -> float:
    """The Euclidean norm of all elements, which for a matrix is the Frobenius norm."""
    return _core.norm(native_array(a))


def is_hermitian(a: _Operand, tolerance: float | None = None) -> bool:
    """Whether no element of A - A^H exceeds `tolerance`: by default 1e-10, or 1e-4 in single precision."""
    return _core.is_hermitian(native_array(a), tolerance)


def is_diagonal(a: _Operand, tolerance: float | None = None) -> bool:
    """Whether no element off the diagonal exceeds `tolerance`, which is as for `is_hermitian`."""
    return _core.is_diagonal(native_array(a), tolerance)


def is_unitary(a: _Operand, tolerance: float | None = None) -> bool:
    """Whether no element of A A^H - I exceeds `tolerance`, which is as for `is_hermitian`."""
    return _core.is_unitary(native_array(a), tolerance)


def is_positive_semidefinite(a: _Operand, tolerance: float | None = None) -> bool:
    """Whether A is Hermitian with no negative eigenvalue, to within `tolerance` times its norm."""
    return _core.is_positive_semidefinite(native_array(a), tolerance)


def solve(a: _A, b: _Operand) -> _A:
    """X with A X = B, for a square A and a vector or matrix B of the same type."""
    return _like(a, _core.solve(native_array(a), native_array(b)))


def inverse(a: _A) -> _A:
    """Refuses, as `solve` does, a matrix that is singular to working precision."""
    return _like(a, _core.inverse(native_array(a)))


def lu(a: _A) -> tuple[_A, _A, _A]:
    """P, L and U with A = P L U. A singular matrix is no error."""
    permutation, lower, upper = _core.lu(native_array(a))
    return _like(a, permutation), _like(a, lower), _like(a, upper)


def qr(a: _A, full: bool = False) -> tuple[_A, _A]:
    """Q and R with A = Q R. With `full`, Q is square."""
    q, r = _core.qr(native_array(a), _basis(full))
    return _like(a, q), _like(a, r)


def cholesky(a: _A) -> _A:
    """The lower triangular L with A = L L^H. It uses the lower triangle of A."""
    return _like(a, _core.cholesky(native_array(a)))


def eigh(a: _A) -> tuple[_A, _A]:
    """The ascending eigenvalues of a Hermitian matrix, and its eigenvectors as columns."""
    values, vectors = _core.eigh(native_array(a))
    return _like(a, values), _like(a, vectors)


def eigvalsh(a: _A) -> _A:
    """The ascending eigenvalues of a Hermitian matrix. Like `eigh`, it uses the lower triangle."""
    return _like(a, _core.eigvalsh(native_array(a)))


def eig(a: _A) -> tuple[_A, _A]:
    """The complex eigenvalues of any square matrix, in no order, and its right eigenvectors as columns."""
    values, vectors = _core.eig(native_array(a))
    return _like(a, values), _like(a, vectors)


def eigvals(a: _A) -> _A:
    """The complex eigenvalues of any square matrix, in no order."""
    return _like(a, _core.eigvals(native_array(a)))


def svd(a: _A, full: bool = False) -> tuple[_A, _A, _A]:
    """U, a descending s, and V^H with A = U diag(s) V^H. With `full`, U and V are square."""
    u, s, vh = _core.svd(native_array(a), _basis(full))
    return _like(a, u), _like(a, s), _like(a, vh)


def singular_values(a: _A) -> _A:
    """In descending order."""
    return _like(a, _core.singular_values(native_array(a)))


def solve_batched(a: _A, b: _Operand) -> tuple[_A, list[str]]:
    """`solve` for arrays of shape (count, rows, columns), and a status for each matrix.

    It is "ok", or else "not_finite", "singular" or "not_converged", and then that matrix's results are NaN.
    """
    x, statuses = _core.solve_batched(native_array(a), native_array(b))
    return _like(a, x), _names(statuses)


def inverse_batched(a: _A) -> tuple[_A, list[str]]:
    """`inverse` for each matrix, with statuses as from `solve_batched`."""
    x, statuses = _core.inverse_batched(native_array(a))
    return _like(a, x), _names(statuses)


def eigh_batched(a: _A) -> tuple[_A, _A, list[str]]:
    """`eigh` for each matrix, with statuses as from `solve_batched`."""
    values, vectors, statuses = _core.eigh_batched(native_array(a))
    return _like(a, values), _like(a, vectors), _names(statuses)


def svd_batched(a: _A, full: bool = False) -> tuple[_A, _A, _A, list[str]]:
    """`svd` for each matrix, with statuses as from `solve_batched`."""
    u, s, vh, statuses = _core.svd_batched(native_array(a), _basis(full))
    return _like(a, u), _like(a, s), _like(a, vh), _names(statuses)


def expm(a: _A) -> _A:
    """The matrix exponential."""
    return _like(a, _core.expm(native_array(a)))


def logm(a: _A) -> _A:
    """The principal logarithm, which is complex even for a real matrix."""
    return _like(a, _core.logm(native_array(a)))


def sqrtm(a: _A) -> _A:
    """The principal square root, which is complex even for a real matrix."""
    return _like(a, _core.sqrtm(native_array(a)))


def spectral_norm(a: _Operand) -> float:
    """The largest singular value."""
    return _core.spectral_norm(native_array(a))


def condition_number(a: _Operand) -> float:
    """The largest singular value over the smallest."""
    return _core.condition_number(native_array(a))


def fft(a: _A, axis: int = -1) -> _A:
    """As `numpy.fft.fft`, at any length."""
    return _like(a, _core.fft(native_array(a), axis))


def inverse_fft(a: _A, axis: int = -1) -> _A:
    """As `numpy.fft.ifft`."""
    return _like(a, _core.inverse_fft(native_array(a), axis))


def dct(a: _A, type: Literal[2, 3] = 2, axis: int = -1) -> _A:
    """As `scipy.fft.dct`."""
    return _like(a, _core.dct(native_array(a), _dct_type(type), axis))


def inverse_dct(a: _A, type: Literal[2, 3] = 2, axis: int = -1) -> _A:
    """As `scipy.fft.idct`."""
    return _like(a, _core.inverse_dct(native_array(a), _dct_type(type), axis))
