"""Reads a tape into a recipe and its angles, and observables into Pauli terms."""

from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
import pennylane as qml
from pennylane.exceptions import DeviceError
from pennylane.measurements import MeasurementProcess
from pennylane.operation import Operator
from pennylane.tape import QuantumScript

from .._arguments import Complexes, Reals
from .._frameworks.plans import checked_angles
from .._frameworks.recipes import MOST_MATRIX_QUBITS, Recipe, Step, Terms
from ._gates import runs_as_matrix, steps_of, takes_angles


class Gates:
    """Operators as a recipe. Wire w of `wires` is qubit wires - 1 - w, so states are in PennyLane's order.

    columns: for each entry of the operators' data, its column in the table of angles, if it is an angle.
    """

    def __init__(self, operators: Iterable[Operator], wires: int) -> None:
        self.qubit_of = {wire: wires - 1 - wire for wire in range(wires)}
        self.columns: list[int | None] = []
        self._angles: list[Any] = []
        steps = [step for op in operators for step in self._read(op, self.columns)]
        self.recipe = Recipe(tuple(steps), max(wires, 1), len(self._angles))

    def table(self, rows: int = 1) -> Reals:
        table = np.empty((len(self._angles), rows), np.complex128)
        for column, angle in enumerate(self._angles):
            table[column] = angle if isinstance(angle, float) else qml.math.toarray(angle)
        if table.imag.any():
            raise ValueError("a gate's angle must be real")
        return checked_angles(np.ascontiguousarray(table.real.T))

    def _read(self, op: Operator, columns: list[int | None]) -> list[Step]:
        if takes_angles(op):
            first = len(self._angles)
            self._angles += op.data
            own = tuple(range(first, len(self._angles)))
            columns += own
            return steps_of(op, self.qubit_of, own)
        columns += [None] * len(op.data)
        if runs_as_matrix(op):
            if op.batch_size is not None:
                raise DeviceError(f"{op.name} is not supported with a batch of matrices; preprocess the tape")
            return steps_of(op, self.qubit_of, ())
        # Preprocessing leaves an opening state, and the gates that diagonalise an observable.
        if not op.has_decomposition:
            raise DeviceError(f"{op.name} is not supported on ketwarp.qubit, and has no decomposition")
        with qml.QueuingManager.stop_recording():
            if isinstance(op, qml.StatePrep) and op.is_sparse:  # Its decomposition takes only dense vectors.
                op = qml.StatePrep(op.data[0].toarray().ravel(), op.wires)
            parts = op.decomposition()
        return [step for part in parts for step in self._read(part, [])]


def opens_with_amplitudes(tape: QuantumScript) -> bool:
    first = tape.operations[0] if tape.operations else None
    return isinstance(first, qml.operation.StatePrepBase) and not isinstance(first, qml.BasisState)


def opening_amplitudes(tape: QuantumScript) -> Complexes:
    """[row][index]"""
    vector = tape.operations[0].state_vector(wire_order=range(tape.num_wires))
    vector = vector.toarray() if hasattr(vector, "toarray") else qml.math.toarray(vector)
    rows = np.asarray(vector, np.complex128).reshape(-1, 1 << tape.num_wires)
    return np.broadcast_to(rows, (tape.batch_size or 1, rows.shape[1]))


def is_pauli_expectation(measurement: MeasurementProcess) -> bool:
    return _is_expectation(measurement) and measurement.obs.pauli_rep is not None


def is_differentiable(measurement: MeasurementProcess) -> bool:
    return _is_expectation(measurement) and _has_terms(measurement.obs)


def _is_expectation(measurement: MeasurementProcess) -> bool:
    return type(measurement) is qml.measurements.ExpectationMP and measurement.obs is not None


def _has_terms(observable: Operator) -> bool:
    if observable.pauli_rep is not None:
        return True
    if isinstance(observable, qml.ops.Sum):
        return all(map(_has_terms, observable.operands))
    return len(observable.wires) <= MOST_MATRIX_QUBITS and (
        observable.has_matrix or observable.has_sparse_matrix
    )


def terms_of(observable: Operator, qubit_of: Mapping[Any, int]) -> Terms:
    """The Hermitian part, whose value is the real part of the observable's."""
    sentence = observable.pauli_rep
    if sentence is None and isinstance(observable, qml.ops.Sum):
        return tuple(term for part in observable.operands for term in terms_of(part, qubit_of))
    if sentence is None:
        matrix = observable.matrix() if observable.has_matrix else observable.sparse_matrix().toarray()
        return _matrix_terms(qml.math.toarray(matrix), [qubit_of[wire] for wire in observable.wires])
    return tuple(
        (" ".join([f"{letter}{qubit_of[wire]}" for wire, letter in word.items()]), _real_part(weight))
        for word, weight in sentence.items()
    )


def _real_part(weight: Any) -> float:
    return weight if type(weight) is float else float(np.real(qml.math.toarray(weight)))


def _matrix_terms(matrix: Any, qubits: list[int]) -> Terms:
    """PennyLane's own decomposition drops weights below 1e-8, whatever the scale of the matrix."""
    paulis = np.array([[[1, 0], [0, 1]], [[0, 1], [1, 0]], [[0, -1j], [1j, 0]], [[1, 0], [0, -1]]]) / 2
    weights = np.reshape(matrix, (2,) * (2 * len(qubits)))
    for left in range(len(qubits), 0, -1):
        weights = np.tensordot(weights, paulis, axes=([0, left], [2, 1]))
    return tuple(
        (" ".join(f"{'IXYZ'[k]}{qubit}" for k, qubit in zip(word, qubits, strict=True) if k), float(weight))
        for word, weight in np.ndenumerate(weights.real)
        if weight != 0
    )
