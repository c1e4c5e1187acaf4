"""Reads a tape into a recipe and its angles, and observables into Pauli terms."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np
import pennylane as qml
from pennylane.exceptions import DeviceError
from pennylane.measurements import MeasurementProcess
from pennylane.operation import Operator
from pennylane.tape import QuantumScript

from .._arguments import Reals
from .._frameworks.channels import MOST_ENGINE_QUBITS, pauli_flip, wide_channel
from .._frameworks.plans import checked_angles
from .._frameworks.recipes import MOST_MATRIX_QUBITS, Recipe, Step, Terms, frozen
from ._gates import matrix_of, runs_as_matrix, steps_of, takes_angles
from ._templates import numbered_gates


class Gates:
    """Operators as a recipe. Wire w of `wires` is qubit wires - 1 - w, so states are in PennyLane's order.

    angles: the value of each column in the table of angles.
    columns: for each entry of the operators' data, its column, if it is an angle.
    arrays: with `whole_templates`, each template's array by its first column. Its `angles` are then None.
    """

    def __init__(self, operators: Iterable[Operator], wires: int, whole_templates: bool = False) -> None:
        self.qubit_of = {wire: wires - 1 - wire for wire in range(wires)}
        self.columns: list[int | None] = []
        self.angles: list[Any] = []
        self.arrays: dict[int, Any] = {}
        self._qubits = max(wires, 1)
        steps = []
        for op in operators:
            gates = numbered_gates(op) if whole_templates else None
            steps += self._read(op, self.columns) if gates is None else self._template(op, gates)
        self.recipe = Recipe(tuple(steps), self._qubits, len(self.angles))

    def table(self, rows: int = 1) -> Reals:
        return table_of(self.angles, rows)

    def _template(self, op: Operator, gates: Iterable[Operator]) -> list[Step]:
        first = len(self.angles)
        self.arrays[first] = qml.math.reshape(
            op.data[0], (-1,) if op.batch_size is None else (op.batch_size, -1)
        )
        self.angles += [None] * self.arrays[first].shape[-1]
        return [
            step
            for gate in gates
            for step in steps_of(gate, self.qubit_of, tuple([first + int(place) for place in gate.data]))
        ]

    def _channel(self, op: Operator) -> list[Step]:
        qubits = tuple(self.qubit_of[wire] for wire in op.wires)
        if isinstance(op, qml.PauliError):
            return pauli_flip(op.hyperparameters["operators"], qubits, float(op.data[0]))
        kraus = tuple(frozen(qml.math.toarray(matrix)) for matrix in op.kraus_matrices())
        if len(qubits) <= MOST_ENGINE_QUBITS:
            return [Step("channel", qubits[::-1], detail=kraus)]
        wires = len(self.qubit_of)
        self._qubits = wires + 2
        return wide_channel(kraus, qubits[::-1], (wires, wires + 1))

    def _read(self, op: Operator, columns: list[int | None]) -> list[Step]:
        if takes_angles(op):
            first = len(self.angles)
            self.angles += op.data
            own = tuple(range(first, len(self.angles)))
            columns += own
            return steps_of(op, self.qubit_of, own)
        columns += [None] * len(op.data)
        if isinstance(op, qml.operation.Channel):
            return self._channel(op)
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


def table_of(angles: Sequence[Any], rows: int = 1) -> Reals:
    table = np.zeros((len(angles), rows), np.complex128)
    for column, angle in enumerate(angles):
        table[column] = angle if isinstance(angle, float) else qml.math.toarray(angle)
    if table.imag.any():
        raise ValueError("a gate's angle must be real")
    return checked_angles(np.ascontiguousarray(table.real.T))


def opens_with_amplitudes(tape: QuantumScript) -> bool:
    first = tape.operations[0] if tape.operations else None
    return isinstance(first, qml.operation.StatePrepBase) and not isinstance(first, qml.BasisState)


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
        matrix = qml.math.toarray(matrix_of(observable))
        return _matrix_terms(matrix, [qubit_of[wire] for wire in observable.wires])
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
