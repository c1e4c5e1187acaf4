"""Circuits without their angles, and observables, as values that can be compared and hashed."""

import math
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from .. import Channel, Circuit, Expression, Modifiers, PauliSum
from .._arguments import Complexes

MOST_MATRIX_QUBITS = 6
MOST_UNITARITY_DEFECT = 2e-5

# Pairs such as ("X0 Z3", 0.5).
Terms: TypeAlias = tuple[tuple[str, float], ...]


class Step(NamedTuple):
    """A gate, or another of a Circuit's operations. `angles` are columns of the table of angles.

    `detail` is, by name: pauli_rotation and excitation, the letters; unitary, a frozen matrix; channel, a
    tuple of those; measure, the bit; if, (condition, steps, other steps); while, (condition, steps).
    """

    name: str
    qubits: tuple[int, ...] = ()
    angles: tuple[int, ...] = ()
    detail: Any = None
    controls: tuple[int, ...] = ()
    negative_controls: tuple[int, ...] = ()
    inverse: bool = False


class Recipe(NamedTuple):
    """The classical bits form one register, named c.

    `constants`, unless empty, has for each angle the number to build in, or None to take it from the table.
    """

    steps: tuple[Step, ...]
    qubits: int
    angles: int
    bits: int = 0
    constants: tuple[float | None, ...] = ()

    @property
    def is_noisy(self) -> bool:
        return any(step.name == "channel" for step in nested(self.steps))

    def to_circuit(self) -> Circuit:
        circuit = self._blank()
        names = [circuit.parameter(f"angle{k}") for k in range(self.angles)]
        constants = self.constants or (None,) * self.angles
        angles = [name if number is None else number for name, number in zip(names, constants, strict=True)]
        return self._filled(circuit, self.steps, angles)

    def with_angles(self, angles: Sequence[Expression | float]) -> Circuit:
        return self._filled(self._blank(), self.steps, angles)

    def _blank(self) -> Circuit:
        circuit = Circuit(self.qubits)
        if self.bits:
            circuit.add_register("c", self.bits)
        return circuit

    def _filled(
        self, circuit: Circuit, steps: Iterable[Step], angles: Sequence[Expression | float]
    ) -> Circuit:
        for step in steps:
            if step.name in ("if", "while"):
                condition, *blocks = step.detail
                add = circuit.if_else if step.name == "if" else circuit.while_loop
                add(condition, *(self._filled(self._blank(), block, angles) for block in blocks))
            else:
                _add(circuit, step, [angles[k] for k in step.angles])
        return circuit


def frozen(matrix: ArrayLike) -> bytes:
    """A square matrix whose first qubit is the lowest bit of its indices."""
    return np.asarray(matrix, np.complex128).tobytes()


def thawed(matrix: bytes) -> Complexes:
    entries = np.frombuffer(matrix, np.complex128)
    return entries.reshape(math.isqrt(entries.size), -1)


def unitarity_defect(matrix: Complexes) -> float:
    return float(np.abs(matrix.conj().swapaxes(-1, -2) @ matrix - np.identity(matrix.shape[-1])).max())


def inverted(steps: Sequence[Step]) -> list[Step]:
    return [step._replace(inverse=not step.inverse) for step in reversed(steps)]


def controlled(steps: Iterable[Step], qubits: Sequence[int], values: Sequence[bool]) -> list[Step]:
    ones = tuple(qubit for qubit, value in zip(qubits, values, strict=True) if value)
    zeros = tuple(qubit for qubit in qubits if qubit not in ones)
    return [
        step._replace(controls=step.controls + ones, negative_controls=step.negative_controls + zeros)
        for step in steps
    ]


def nested(steps: Iterable[Step]) -> Iterator[Step]:
    """The steps, and those in their branches and loops."""
    for step in steps:
        yield step
        if step.name in ("if", "while"):
            for block in step.detail[1:]:
                yield from nested(block)


def to_pauli_sum(terms: Terms) -> PauliSum:
    return PauliSum.from_terms(terms or [("", 0)])


def _add(circuit: Circuit, step: Step, angles: Sequence[Expression | float]) -> None:
    modifiers = Modifiers(
        controls=step.controls, negative_controls=step.negative_controls, inverse=step.inverse
    )
    match step.name:
        case "break":
            circuit.break_loop()
        case "continue":
            circuit.continue_loop()
        case "measure":
            circuit.measure(step.qubits[0], step.detail)
        case "reset":
            for qubit in step.qubits:
                circuit.reset(qubit)
        case "channel":
            circuit.channel(step.qubits, Channel(map(thawed, step.detail)))
        case "unitary":
            circuit.unitary(step.qubits, _made_unitary(thawed(step.detail)), **modifiers)
        case "pauli_rotation":
            circuit.pauli_rotation(step.detail, step.qubits, angles[0], **modifiers)
        case "excitation":
            circuit.ladder_rotation(step.detail, step.qubits, angles[0], **modifiers)
        case _:
            circuit.gate(step.name, step.qubits, angles, **modifiers)


def _made_unitary(matrix: Complexes) -> Complexes:
    """Both frameworks accept matrices that were rounded to single precision, and the engine does not."""
    defect = unitarity_defect(matrix)
    if defect <= 1e-10:
        return matrix
    if not defect <= MOST_UNITARITY_DEFECT:
        raise ValueError(
            f"a gate's matrix is not unitary: times its adjoint, it is {defect:.2g} off the identity"
        )
    left, _, right = np.linalg.svd(matrix)
    return np.asarray(left @ right)
