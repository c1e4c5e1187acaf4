"""Observables."""

import numbers
from collections.abc import Iterable
from typing import Any, Self, TypeAlias

from . import _core
from ._arguments import Path, checked, existing

_X_BITS = str.maketrans("IXYZ", "0110")
_Z_BITS = str.maketrans("IXYZ", "0011")


class PauliSum:
    """A Hermitian operator on qubits 0 to 63, as a real combination of Pauli strings. It never changes.

    `text` is Pauli text, such as "0.5 Z0 Z1 - X2 + 1.25", OpenFermion's printed form, a Qiskit list or an
    FCIDUMP. Every call that takes a PauliSum also takes such text. Sums add, subtract and scale.
    """

    __slots__ = ("_native",)

    def __init__(self, text: str) -> None:
        self._native = _core.parse_pauli_sum(text)

    @classmethod
    def _of(cls, native: _core.PauliSum) -> Self:
        observable = cls.__new__(cls)
        observable._native = native
        return observable

    @classmethod
    def read(cls, path: Path) -> Self:
        """From a file of such text."""
        return cls._of(_core.read_pauli_sum(existing(path)))

    @classmethod
    def from_terms(cls, terms: Iterable[tuple[str, complex]]) -> Self:
        """From pairs such as ("X0 Z3", 0.5). A term with no factors is a constant."""
        return cls._of(_core.sum_of_factors([(factors, _real(weight)) for factors, weight in terms]))

    @classmethod
    def from_labels(cls, terms: Iterable[tuple[str, complex]]) -> Self:
        """From pairs such as ("ZIIX", 0.5), with qubit 0 rightmost, as Qiskit's `to_list()` gives them."""
        return cls._of(_core.sum_of_masks([(*_masks(label), _real(weight)) for label, weight in terms]))

    @property
    def qubits(self) -> int:
        """The highest qubit that a term acts on, plus 1."""
        return self._native.qubits()

    @property
    def terms(self) -> list[tuple[str, float]]:
        """What `from_terms` takes: each string once, in order of first appearance."""
        return [(_factors(x, z), weight) for x, z, weight in self._native.terms()]

    def __add__(self, other: "PauliSum | float") -> Self:
        if isinstance(other, PauliSum):
            return self._of(_core.sum_of_masks(self._native.terms() + other._native.terms()))
        if not _is_number(other):
            return NotImplemented
        return self if other == 0 else self + self.from_terms([("", other)])

    def __radd__(self, other: float) -> Self:
        return self + other

    def __sub__(self, other: "PauliSum | float") -> Self:
        return self + -other

    def __rsub__(self, other: float) -> Self:
        return -self + other

    def __mul__(self, factor: float) -> Self:
        if not _is_number(factor):
            return NotImplemented
        scale = _real(factor)
        return self._of(_core.sum_of_masks([(x, z, scale * weight) for x, z, weight in self._native.terms()]))

    def __rmul__(self, factor: float) -> Self:
        return self * factor

    def __neg__(self) -> Self:
        return self * -1

    def __reduce__(self) -> tuple[Any, ...]:
        return self.from_terms, (self.terms,)

    def __repr__(self) -> str:
        return f"PauliSum.from_terms({self.terms})"


Observable: TypeAlias = PauliSum | str


def native_observable(observable: Observable) -> _core.PauliSum:
    if isinstance(observable, str):
        return _core.parse_pauli_sum(observable)
    return checked(observable, PauliSum)._native


def native_observables(observables: Iterable[Observable]) -> list[_core.PauliSum]:
    if isinstance(observables, Observable):
        raise TypeError("expected a list of observables, not a single one")
    return [native_observable(observable) for observable in observables]


def _is_number(value: object) -> bool:
    return isinstance(value, numbers.Complex)


def _real(coefficient: complex) -> float:
    if coefficient.imag != 0:
        raise ValueError(
            f"an observable is Hermitian, so its coefficients are real, but one is {coefficient}"
        )
    return float(coefficient.real)


def _masks(label: str) -> tuple[int, int]:
    if label.strip("IXYZ") or len(label.lstrip("I")) > 64:
        raise ValueError(f"a label has the letters I, X, Y and Z, on qubits 0 to 63, but one is {label!r}")
    return int("0" + label.translate(_X_BITS), 2), int("0" + label.translate(_Z_BITS), 2)


def _factors(x: int, z: int) -> str:
    letters = ("IXZY"[(x >> qubit & 1) + 2 * (z >> qubit & 1)] for qubit in range((x | z).bit_length()))
    return " ".join(f"{letter}{qubit}" for qubit, letter in enumerate(letters) if letter != "I")
