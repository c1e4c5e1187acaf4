"""Observables."""

import numbers
from collections.abc import Iterable
from typing import Any, Literal, NamedTuple, Self, TypeAlias

from . import _core
from ._arguments import Path, checked, chosen, existing

FirstQubit: TypeAlias = Literal["left", "right"]
SpinOrder: TypeAlias = Literal["interleaved", "blocked"]
_Parts: TypeAlias = "_core.PauliSum | tuple[_Parts, _Parts]"


class _Addition(NamedTuple):
    """Sums that are yet to be merged. Merging at every `+` would make a loop quadratic in the terms."""

    parts: _Parts
    terms: int  # In all parts.
    largest: int  # In one part.

    def plus(self, other: "_Addition") -> "_Addition":
        both = _Addition(
            (self.parts, other.parts), self.terms + other.terms, max(self.largest, other.largest)
        )
        # Merging whenever the terms have doubled takes linear time in all, and bounds the memory.
        return both if both.terms <= 2 * both.largest + 64 else _alone(both.merged())

    def merged(self) -> _core.PauliSum:
        sums, waiting = [], [self.parts]
        while waiting:
            part = waiting.pop()
            if isinstance(part, tuple):
                waiting += reversed(part)
            else:
                sums.append(part)
        return _core.scaled_sum(sums, 1.0)


def _alone(native: _core.PauliSum) -> _Addition:
    terms = native.size() + 1  # So that empty sums cannot pile up.
    return _Addition(native, terms, terms)


class PauliSum:
    """A Hermitian operator, as a real combination of Pauli strings. It never changes.

    `text` is Pauli text, such as "0.5 Z0 Z1 - X2 + 1.25", or another of the formats that the command reads.
    Every call that takes a PauliSum also takes such text. Sums add, subtract and scale.

    first_qubit: the end of a label such as XZI that is qubit 0, where the format does not say.
    spin_order: orbital p of n in an FCIDUMP is on qubits 2p and 2p + 1, or if "blocked" on p and n + p.
    """

    __slots__ = ("_addition",)

    def __init__(
        self, text: str, *, first_qubit: FirstQubit | None = None, spin_order: SpinOrder = "interleaved"
    ) -> None:
        self._addition = _alone(_core.parse_pauli_sum(text, _conventions(first_qubit, spin_order)))

    @classmethod
    def _of(cls, content: _core.PauliSum | _Addition) -> Self:
        observable = cls.__new__(cls)
        observable._addition = content if isinstance(content, _Addition) else _alone(content)
        return observable

    @property
    def _native(self) -> _core.PauliSum:
        addition = self._addition
        if not isinstance(addition.parts, tuple):
            return addition.parts
        native = addition.merged()
        self._addition = _alone(native)
        return native

    @classmethod
    def read(
        cls, path: Path, *, first_qubit: FirstQubit | None = None, spin_order: SpinOrder = "interleaved"
    ) -> Self:
        """From a file of such text."""
        return cls._of(_core.read_pauli_sum(existing(path), _conventions(first_qubit, spin_order)))

    @classmethod
    def from_terms(cls, terms: Iterable[tuple[str, complex]]) -> Self:
        """From pairs such as ("X0 Z3", 0.5). A term with no factors is a constant."""
        return cls._of(_core.sum_of_factors([(factors, _real(weight)) for factors, weight in terms]))

    @classmethod
    def from_labels(cls, terms: Iterable[tuple[str, complex]], *, first_qubit: FirstQubit = "right") -> Self:
        """From pairs such as ("ZIIX", 0.5). Qubit 0 is on the right in those of Qiskit's `to_list()`."""
        step = chosen(first_qubit, {"left": 1, "right": -1}, "first_qubit")
        return cls._of(
            _core.sum_of_labels([(_label(label)[::step], _real(weight)) for label, weight in terms])
        )

    @property
    def qubits(self) -> int:
        """The highest qubit that a term acts on, plus 1."""
        return self._native.qubits()

    @property
    def terms(self) -> list[tuple[str, float]]:
        """What `from_terms` takes: each string once, in order of first appearance."""
        return self._native.terms()

    def __add__(self, other: "PauliSum | float") -> Self:
        if isinstance(other, PauliSum):
            return self._of(self._addition.plus(other._addition))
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
        return self._of(_core.scaled_sum([self._native], _real(factor)))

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
        return PauliSum(observable)._native
    return checked(observable, PauliSum)._native


def native_observables(observables: Iterable[Observable]) -> list[_core.PauliSum]:
    if isinstance(observables, Observable):
        raise TypeError("expected a list of observables, not a single one")
    return [native_observable(observable) for observable in observables]


def _conventions(first_qubit: FirstQubit | None, spin_order: SpinOrder) -> _core.Conventions:
    end = None if first_qubit is None else chosen(first_qubit, _core.FirstQubit.__members__, "first_qubit")
    return _core.Conventions(end, chosen(spin_order, _core.SpinOrder.__members__, "spin_order"))


def _is_number(value: object) -> bool:
    return isinstance(value, numbers.Complex)


def _real(coefficient: complex) -> float:
    if coefficient.imag != 0:
        raise ValueError(
            f"an observable is Hermitian, so its coefficients are real, but one is {coefficient}"
        )
    return float(coefficient.real)


def _label(label: str) -> str:
    if label.strip("IXYZ"):
        raise ValueError(f"a label has the letters I, X, Y and Z, but one is {label!r}")
    return label
