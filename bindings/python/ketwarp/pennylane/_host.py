"""Applies to a state what the engine cannot run or differentiate, in the framework's own tensors."""

from typing import Any

import numpy as np
import pennylane as qml
from pennylane.devices import qubit, qubit_mixed
from pennylane.measurements import MeasurementProcess
from pennylane.operation import Channel, Operator
from scipy.sparse.linalg import expm_multiply

from .._frameworks.channels import MOST_CHANNEL_QUBITS
from .._frameworks.recipes import MOST_MATRIX_QUBITS, MOST_UNITARITY_DEFECT, unitarity_defect
from ._gates import innermost, matrix_of, runs_as_matrix, takes_angles
from ._templates import numbered_gates
from ._tracing import data_of, has_traced, in_framework, is_traced


class Amplitudes(qml.operation.Operation):  # type: ignore[misc]
    """A StatePrep on wires that are still 0. Unlike its decomposition, it is smooth in the amplitudes."""

    num_params = 1
    ndim_params = (1,)


def needs_host(op: Operator) -> bool:
    if takes_angles(op) or numbered_gates(op) is not None:
        return False
    if isinstance(op, Channel):
        return has_traced(op) or (len(op.wires) > MOST_CHANNEL_QUBITS and not isinstance(op, qml.PauliError))
    if has_traced(op) or isinstance(op, qml.Projector | Amplitudes) or not runs_as_matrix(op):
        return True
    # `qml.metric_tensor` controls a gate's generator, which need not be unitary.
    return isinstance(op, qml.ControlledQubitUnitary) and not (
        unitarity_defect(qml.math.toarray(matrix_of(innermost(op)))) <= MOST_UNITARITY_DEFECT
    )


class HostState:
    """`tensor` has an axis for the rows if `is_batched`, then one for each wire, twice if `is_mixed`.

    It is a NumPy array for as long as nothing traced has touched it.
    """

    def __init__(self, tensor: Any, wires: int, is_batched: bool) -> None:
        self.tensor = tensor
        self.is_mixed = False
        self._wires = wires
        self._is_batched = is_batched
        self._rows = tuple(tensor.shape[:1]) if is_batched else ()

    def apply(self, op: Operator) -> None:
        self._follow(op)
        if isinstance(op, Channel) and not self.is_mixed:
            kets = qml.math.reshape(self.tensor, (*self._rows, -1, 1))
            self.tensor = self._by_wire(kets * qml.math.conj(qml.math.swapaxes(kets, -1, -2)), 2)
            self.is_mixed = True
        if isinstance(op, Amplitudes):
            self._prepare(op.data[0], op.wires.labels)
        elif isinstance(op, qml.ops.Exp) and isinstance(self.tensor, np.ndarray) and not self.is_mixed:
            exponent = complex(op.coeff) * op.base.sparse_matrix(wire_order=range(self._wires))
            kets = self.tensor.reshape(-1, 1 << self._wires).T
            self.tensor = self._by_wire(expm_multiply(exponent, kets).T)
        elif takes_angles(op) and not _has_small_matrix(op):
            for part in op.decomposition():
                self.apply(part)
        else:
            self._evolve(op)
        if isinstance(op, qml.Projector):
            self._normalise()

    def measure(self, measurement: MeasurementProcess) -> Any:
        self._follow(measurement.obs)
        is_variance = isinstance(measurement, qml.measurements.VarianceMP)
        is_moment = is_variance or isinstance(measurement, qml.measurements.ExpectationMP)
        is_sparse = isinstance(measurement.obs, qml.SparseHamiltonian) and isinstance(self.tensor, np.ndarray)
        if not is_moment or measurement.obs is None or is_sparse:
            module = qubit_mixed if self.is_mixed else qubit
            return module.measure(measurement, self.tensor, is_state_batched=self._is_batched)
        # PennyLane goes by eigenvectors, through which it carries no derivative.
        image = self._observed(measurement.obs, self.tensor)
        mean = self._overlap(image)
        return self._overlap(self._observed(measurement.obs, image)) - mean**2 if is_variance else mean

    def _follow(self, op: Operator | None) -> None:
        for value in filter(is_traced, data_of(op)):
            self.tensor = in_framework(self.tensor, value)

    def _by_wire(self, tensor: Any, copies: int = 1) -> Any:
        return qml.math.reshape(tensor, self._rows + (2,) * (copies * self._wires))

    def _evolve(self, op: Operator) -> None:
        if isinstance(op, qml.Identity) or (isinstance(op, qml.GlobalPhase) and self.is_mixed):
            return
        if isinstance(op, qml.GlobalPhase):
            phases = qml.math.exp(-1j * qml.math.reshape(self._beside(op.data[0]), (-1, 1)))
            self.tensor = self._by_wire(phases * qml.math.reshape(self.tensor, (*self._rows, -1)))
        elif self.is_mixed:
            bras = [wire + self._wires for wire in op.wires]
            matrices = op.kraus_matrices() if isinstance(op, Channel) else [matrix_of(op)]
            self.tensor = sum(
                self._times(qml.math.conj(matrix), bras, self._times(matrix, op.wires, self.tensor))
                for matrix in matrices
            )
        else:
            self.tensor = self._times(matrix_of(op), op.wires, self.tensor)

    def _times(self, matrix: Any, axes: Any, tensor: Any) -> Any:
        gate = qml.QubitUnitary(qml.math.cast_like(self._beside(matrix), tensor), axes)
        return qubit.apply_operation(gate, tensor, is_state_batched=self._is_batched)

    def _beside(self, value: Any) -> Any:
        """As a tensor that may be combined with the state."""
        return value if is_traced(value) else in_framework(np.asarray(qml.math.toarray(value)), self.tensor)

    def _observed(self, observable: Operator, tensor: Any) -> Any:
        if isinstance(observable, qml.ops.LinearCombination):
            terms = zip(*observable.terms(), strict=True)
            return sum(self._beside(weight) * self._observed(term, tensor) for weight, term in terms)
        if isinstance(observable, qml.ops.Sum):
            return sum(self._observed(term, tensor) for term in observable.operands)
        if isinstance(observable, qml.ops.SProd):
            return self._beside(observable.scalar) * self._observed(observable.base, tensor)
        if isinstance(observable, qml.ops.Prod):
            for factor in reversed(observable.operands):
                tensor = self._observed(factor, tensor)
            return tensor
        if isinstance(observable, qml.Identity):
            return tensor
        return self._times(matrix_of(observable), observable.wires, tensor)

    def _overlap(self, image: Any) -> Any:
        """<state|image>, or the trace of the image of a density matrix."""
        if self.is_mixed:
            other = self._beside(np.identity(1 << self._wires).ravel())
        else:
            other = qml.math.conj(qml.math.reshape(self.tensor, (*self._rows, -1)))
        return qml.math.real(qml.math.sum(other * qml.math.reshape(image, (*self._rows, -1)), axis=-1))

    def _normalise(self) -> None:
        """An impossible outcome leaves NaN, as on `default.qubit`."""
        weight = self._overlap(self.tensor)
        norm = qml.math.reshape(weight if self.is_mixed else qml.math.sqrt(weight), (*self._rows, 1))
        with np.errstate(invalid="ignore", divide="ignore"):
            flat = qml.math.reshape(self.tensor, (*self._rows, -1)) / norm
        self.tensor = qml.math.reshape(flat, self.tensor.shape)

    def _prepare(self, amplitudes: Any, wires: tuple[int, ...]) -> None:
        amplitudes = self._beside(amplitudes)
        sides = [(amplitudes, wires)]
        if self.is_mixed:
            sides.append((qml.math.conj(amplitudes), tuple(wire + self._wires for wire in wires)))
        for factor, axes in sides:
            first, count = len(self._rows), self.tensor.ndim - len(self._rows)
            others = [axis for axis in range(count) if axis not in axes]
            order = [*range(first), *(first + axis for axis in (*others, *axes))]
            rest = qml.math.reshape(qml.math.transpose(self.tensor, order), (*self._rows, -1, 1 << len(axes)))
            joined = qml.math.reshape(rest[..., :1] * factor[..., None, :], self.tensor.shape)
            self.tensor = qml.math.transpose(joined, np.argsort(order).tolist())


def _has_small_matrix(op: Operator) -> bool:
    return op.has_matrix and (len(op.wires) <= MOST_MATRIX_QUBITS or not op.has_decomposition)
