"""Observables."""

import numbers
import operator
import os
from collections.abc import Iterable
from typing import Any, Literal, NamedTuple, Self, TypeAlias, TypeGuard

from . import _core
from ._arguments import Path, chosen, existing, is_foreign
from ._foreign import Terms, fermion_text, foreign_terms

FirstQubit: TypeAlias = Literal["left", "right"]
SpinOrder: TypeAlias = Literal["interleaved", "blocked"]
_Parts: TypeAlias = "_core.PauliSum | tuple[_Parts, _Parts]"

_MOST_SHOWN = 20
# Of an imaginary part, beside the largest coefficient.
_ROUNDING = 1e-12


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
    """A combination of Pauli strings. It never changes.

    `source` is Pauli text, such as "0.5 Z0 Z1 - X2 + 1.25", or another of the formats that the command reads;
    or an operator of Qiskit, OpenFermion or PennyLane. Every call that takes a PauliSum also takes those.

    Sums have + - * / ** and ==, and @ is *. On the way they may have complex coefficients, but only a
    Hermitian sum is an observable.

    first_qubit: the end of a label such as XZI that is qubit 0, where the format does not say.
    spin_order: orbital p of n in an FCIDUMP is on qubits 2p and 2p + 1, or if "blocked" on p and n + p.
    """

    __slots__ = ("_addition", "_imaginary", "_source")
    _addition: _Addition
    _imaginary: "PauliSum | None"
    _source: _core.Hamiltonian | None  # With what else its file says.

    def __init__(
        self,
        source: "Observable",
        *,
        first_qubit: FirstQubit | None = None,
        spin_order: SpinOrder = "interleaved",
    ) -> None:
        text = source if isinstance(source, str) else fermion_text(source)
        if text is not None:
            self._keep(_core.parse_hamiltonian(text, _conventions(first_qubit, spin_order)))
            return
        other = source if isinstance(source, PauliSum) else _of_foreign(source, spin_order)
        self._addition, self._imaginary, self._source = other._addition, other._imaginary, other._source

    def _keep(self, source: _core.Hamiltonian) -> Self:
        self._addition, self._imaginary, self._source = _alone(source.sum()), None, source
        return self

    @staticmethod
    def _of(content: _core.PauliSum | _Addition, imaginary: "PauliSum | None" = None) -> "PauliSum":
        observable = PauliSum.__new__(PauliSum)
        observable._addition = content if isinstance(content, _Addition) else _alone(content)
        observable._imaginary, observable._source = imaginary, None
        return observable

    @property
    def _native(self) -> _core.PauliSum:
        """Of the real parts."""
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
        return cls.__new__(cls)._keep(
            _core.read_hamiltonian(existing(path), _conventions(first_qubit, spin_order))
        )

    @classmethod
    def from_terms(cls, terms: Iterable[tuple[str, complex]]) -> "PauliSum":
        """From pairs such as ("X0 Z3", 0.5). A term with no factors is a constant."""
        return cls._of(_core.sum_of_factors([(factors, _real(weight)) for factors, weight in terms]))

    @classmethod
    def from_labels(
        cls, terms: Iterable[tuple[str, complex]], *, first_qubit: FirstQubit = "right"
    ) -> "PauliSum":
        """From pairs such as ("ZIIX", 0.5). Qubit 0 is on the right in those of Qiskit's `to_list()`."""
        step = chosen(first_qubit, {"left": 1, "right": -1}, "first_qubit")
        return cls._of(
            _core.sum_of_labels([(_label(label)[::step], _real(weight)) for label, weight in terms])
        )

    @property
    def qubits(self) -> int:
        """The highest qubit that a term acts on, plus 1."""
        return max(self._native.qubits(), 0 if self._imaginary is None else self._imaginary.qubits)

    @property
    def terms(self) -> list[tuple[str, float]]:
        """What `from_terms` takes: each string once, in order of first appearance.

        The sum must be Hermitian.
        """
        return native_observable(self).terms()

    def adjoint(self) -> "PauliSum":
        """With the conjugate coefficients."""
        return self if self._imaginary is None else self._of(self._addition, -self._imaginary)

    def simplified(self, tolerance: float = 1e-12) -> "PauliSum":
        """Without the terms whose coefficients are within `tolerance` of 0."""
        return _of_terms([term for term in self._weights().items() if abs(term[1]) > tolerance])

    def _weights(self) -> dict[str, complex]:
        weights: dict[str, complex] = {factors: weight for factors, weight in self._native.terms() if weight}
        for factors, weight in [] if self._imaginary is None else self._imaginary._weights().items():
            weights[factors] = weights.get(factors, 0) + 1j * weight
        return weights

    def _turned(self) -> "PauliSum":
        """Times i."""
        real = _core.sum_of_factors([]) if self._imaginary is None else (-self._imaginary)._addition
        return self._of(real, self._of(self._addition))

    def __add__(self, other: "PauliSum | complex") -> "PauliSum":
        if _is_number(other):
            return self if other == 0 else self + _of_terms([("", other)])
        if not isinstance(other, PauliSum):
            return NotImplemented
        left, right = self._imaginary, other._imaginary
        imaginary = left if right is None else right if left is None else left + right
        return self._of(self._addition.plus(other._addition), imaginary)

    def __radd__(self, other: complex) -> "PauliSum":
        return self + other

    def __sub__(self, other: "PauliSum | complex") -> "PauliSum":
        return self + -other

    def __rsub__(self, other: complex) -> "PauliSum":
        return -self + other

    def __mul__(self, other: "PauliSum | complex") -> "PauliSum":
        if not _is_number(other):
            return self.__matmul__(other)
        if other.imag != 0:
            turned = (self * other.imag)._turned()
            return turned if other.real == 0 else self * other.real + turned
        factor = float(other.real)
        return self._of(
            _core.scaled_sum([self._native], factor),
            None if self._imaginary is None else self._imaginary * factor,
        )

    def __rmul__(self, factor: complex) -> "PauliSum":
        return self * factor if _is_number(factor) else NotImplemented

    def __matmul__(self, other: object) -> "PauliSum":
        if not isinstance(other, PauliSum):
            return NotImplemented
        real, imaginary = _core.multiply(self._native, other._native)
        product = self._of(real, self._of(imaginary) if imaginary.size() else None)
        if self._imaginary is not None:
            product += (self._imaginary @ other)._turned()
        if other._imaginary is not None:
            product += (self._of(self._addition) @ other._imaginary)._turned()
        return product

    def __truediv__(self, divisor: complex) -> "PauliSum":
        return self * (1 / complex(divisor)) if _is_number(divisor) else NotImplemented

    def __pow__(self, exponent: int) -> "PauliSum":
        if operator.index(exponent) < 0:
            raise ValueError(f"a PauliSum has only powers from 0 up, not {exponent}")
        if exponent < 2:
            return self if exponent == 1 else _of_terms([("", 1)])
        root = self ** (exponent // 2)
        return root @ root if exponent % 2 == 0 else root @ root @ self

    def __neg__(self) -> "PauliSum":
        return self * -1

    def __pos__(self) -> Self:
        return self

    def __eq__(self, other: object) -> bool:
        return self._weights() == other._weights() if isinstance(other, PauliSum) else NotImplemented

    def __hash__(self) -> int:
        return hash(frozenset(self._weights().items()))

    def __reduce__(self) -> tuple[Any, ...]:
        source = self._source
        if source is not None and source.is_molecule():
            return _unpickled_molecule, (type(self), source.molecule(), source.spin_order().name)
        terms = self._native.terms() if self._imaginary is None else list(self._weights().items())
        return _of_terms, (terms, 0 if source is None else source.qubits())

    def __repr__(self) -> str:
        if (count := self._native.size()) > _MOST_SHOWN:
            return f"<ketwarp.PauliSum of {count:,} terms on {self.qubits} qubits>"
        shown = f"PauliSum.from_terms({self._native.terms()})"
        return shown if self._imaginary is None else f"{shown} + 1j * {self._imaginary!r}"


# A PauliSum, or what one can be made from.
Observable: TypeAlias = PauliSum | str | Any


def _of_terms(terms: Terms, qubits: int = 0) -> PauliSum:
    real = _core.sum_of_factors([(factors, float(weight.real)) for factors, weight in terms])
    imaginary = [(factors, weight.imag) for factors, weight in terms if weight.imag != 0]
    made = PauliSum._of(real, PauliSum.from_terms(imaginary) if imaginary else None)
    if qubits:
        made._source = _core.Hamiltonian(real, qubits)
    return made


def _of_foreign(source: object, spin_order: SpinOrder) -> PauliSum:
    if (found := foreign_terms(source)) is not None:
        return _of_terms(*found)
    if isinstance(source, os.PathLike):
        return PauliSum.read(source, spin_order=spin_order)
    if is_foreign(source, "pyscf.lib", "StreamObject"):
        from ._molecules import Molecule

        return Molecule.from_pyscf(source, spin_order=spin_order)
    raise TypeError(
        "expected a ketwarp.PauliSum or Molecule, Pauli text, or an operator of Qiskit, OpenFermion or "
        f"PennyLane, not {type(source).__module__}.{type(source).__name__}"
    )


def _unpickled_molecule(kind: type[PauliSum], fields: dict[str, Any], spin_order: str) -> PauliSum:
    return kind.__new__(kind)._keep(_core.jordan_wigner(*fields.values(), _core.SpinOrder[spin_order]))  # type: ignore[call-arg]


def as_pauli_sum(observable: Observable) -> PauliSum:
    return observable if isinstance(observable, PauliSum) else PauliSum(observable)


def native_observable(observable: Observable) -> _core.PauliSum:
    observable = as_pauli_sum(observable)
    if observable._imaginary is not None:
        largest = max((abs(weight) for _, weight in observable._native.terms()), default=0)
        for factors, weight in observable._imaginary.terms:
            if abs(weight) > _ROUNDING * largest:
                raise ValueError(
                    f"an observable is Hermitian, but [{factors}] has the imaginary weight {weight}"
                )
    return observable._native


def native_observables(observables: Iterable[Observable]) -> list[_core.PauliSum]:
    return [native_observable(observable) for observable in listed(observables)]


def listed(observables: Iterable[Observable]) -> list[Observable]:
    # Other libraries' sums can be iterated, over their terms.
    if isinstance(observables, PauliSum | str) or foreign_terms(observables) is not None:
        raise TypeError("expected a list of observables, not a single one")
    return list(observables)


def native_hamiltonian(observable: Observable) -> _core.Hamiltonian:
    observable = as_pauli_sum(observable)
    native = native_observable(observable)
    return _core.Hamiltonian(native, 0) if observable._source is None else observable._source


def check_spin_order(circuit: _core.Circuit, observable: Observable, options: _core.Options) -> None:
    """Warns if the circuit conserves spin only in the other order than a molecule's."""
    if (
        isinstance(observable, PauliSum)
        and observable._source is not None
        and observable._source.is_molecule()
    ):
        _core.check_spin_order(circuit, observable._source, options)


def _conventions(first_qubit: FirstQubit | None, spin_order: SpinOrder) -> _core.Conventions:
    end = None if first_qubit is None else chosen(first_qubit, _core.FirstQubit.__members__, "first_qubit")
    return _core.Conventions(end, chosen(spin_order, _core.SpinOrder.__members__, "spin_order"))


def _is_number(value: object) -> TypeGuard[complex]:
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
