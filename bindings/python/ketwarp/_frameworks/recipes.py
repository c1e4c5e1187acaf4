"""Circuits without their angles, and observables, as values that can be compared and hashed."""

import json
import math
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from .. import Circuit, PauliSum
from .._arguments import Complexes

MOST_MATRIX_QUBITS = 6

# Pairs such as ("X0 Z3", 0.5).
Terms: TypeAlias = tuple[tuple[str, float], ...]


class Step(NamedTuple):
    """An operation of ketwarp's JSON. `angles` are columns of the table of angles.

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

    def to_circuit(self) -> Circuit:
        names = [f"angle{k}" for k in range(self.angles)]
        constants = self.constants or (None,) * self.angles
        angles = [name if number is None else number for name, number in zip(names, constants, strict=True)]
        # Only the readers make channels and loops, so this goes by way of text.
        document = {
            "format": 1,
            "qubits": self.qubits,
            "parameters": names,
            "registers": [{"name": "c", "size": self.bits}] if self.bits else [],
            "operations": _written(self.steps, angles),
        }
        return Circuit.parse(json.dumps(document))


def frozen(matrix: ArrayLike) -> bytes:
    """A square matrix whose first qubit is the lowest bit of its indices."""
    return np.asarray(matrix, np.complex128).tobytes()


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


def _written(steps: Iterable[Step], angles: Sequence[str | float]) -> list[dict[str, Any]]:
    return [{"gate": step.name, **_fields(step, angles)} for step in steps]


def _fields(step: Step, angles: Sequence[str | float]) -> dict[str, Any]:
    match step.name:
        case "break" | "continue":
            return {}
        case "if":
            condition, then, otherwise = step.detail
            return {
                "condition": condition,
                "then": _written(then, angles),
                "else": _written(otherwise, angles),
            }
        case "while":
            condition, body = step.detail
            return {"condition": condition, "body": _written(body, angles)}
        case "measure":
            return {"qubits": step.qubits, "bits": [step.detail]}
        case "reset":
            return {"qubits": step.qubits}
        case "channel":
            return {"qubits": step.qubits, "kraus": [_rows(_thawed(matrix)) for matrix in step.detail]}
        case "unitary":
            own: dict[str, Any] = {"matrix": _rows(_made_unitary(_thawed(step.detail)))}
        case _:
            own = {"params": [angles[k] for k in step.angles]}
            if step.detail is not None:
                own["ladder" if step.name == "excitation" else "paulis"] = step.detail
    modifiers = {
        "controls": step.controls,
        "negative_controls": step.negative_controls,
        "inverse": step.inverse,
    }
    return {"qubits": step.qubits, **own, **{key: value for key, value in modifiers.items() if value}}


def _thawed(matrix: bytes) -> Complexes:
    entries = np.frombuffer(matrix, np.complex128)
    return entries.reshape(math.isqrt(entries.size), -1)


def _rows(matrix: Complexes) -> object:
    return np.stack([matrix.real, matrix.imag], axis=-1).tolist()


def _made_unitary(matrix: Complexes) -> Complexes:
    """Both frameworks accept matrices that were rounded to single precision, and the engine does not."""
    defect = np.abs(matrix.conj().T @ matrix - np.identity(len(matrix))).max()
    if defect <= 1e-10:
        return matrix
    if not defect <= 2e-5:
        raise ValueError(
            f"a gate's matrix is not unitary: times its adjoint, it is {defect:.2g} off the identity"
        )
    left, _, right = np.linalg.svd(matrix)
    return np.asarray(left @ right)
