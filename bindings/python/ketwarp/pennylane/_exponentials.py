"""`qml.exp` and `qml.evolve` as gates whose derivatives are right, by the time and by the weights."""

import itertools
import math
from typing import Any

import numpy as np
import pennylane as qml
from pennylane.operation import Operator

from .._frameworks.recipes import MOST_MATRIX_QUBITS
from ._gates import matrix_of, takes_angles, unwrapped
from ._tracing import has_traced, in_framework

_TAYLOR_TERMS = 18  # Enough for double precision at a norm of 1.


class Exponential(qml.operation.Operation):  # type: ignore[misc]
    """A gate given by its matrix. PennyLane cannot control a QubitUnitary that Autograd traces."""

    num_params = 1
    ndim_params = (2,)
    grad_method = None

    @staticmethod
    def compute_matrix(matrix: Any) -> Any:
        return matrix


def is_exponential(op: Operator) -> bool:
    return not takes_angles(op) and isinstance(unwrapped(op), qml.ops.Exp)


def exponential_gates(op: Operator) -> list[Operator]:
    """Rotations if the terms commute, and otherwise a matrix. A wide sum without derivatives stays."""
    if isinstance(op, qml.ops.Conditional):
        return [qml.ops.Conditional(op.meas_val, part) for part in exponential_gates(op.base)]
    if isinstance(op, qml.ops.Adjoint):
        return [qml.adjoint(part) for part in reversed(exponential_gates(op.base))]
    if isinstance(op, qml.ops.Controlled):
        parts = exponential_gates(op.base)
        return [qml.ops.Controlled(part, op.control_wires, op.control_values) for part in parts]
    sentence = op.base.pauli_rep
    if sentence is not None and all(a.commutes_with(b) for a, b in itertools.combinations(sentence, 2)):
        phases = {word: _phase(op, weight) for word, weight in sentence.items()}
        if all(phase is not None for phase in phases.values()):
            return [
                qml.PauliRot(2 * phase, "".join(word.values()), list(word))
                if word
                else qml.GlobalPhase(phase)
                for word, phase in phases.items()
            ]
    is_sparse = len(op.wires) > MOST_MATRIX_QUBITS and sentence is not None and op.batch_size is None
    if is_sparse and not has_traced(op):
        return [op]
    scalar = qml.math.reshape(op.coeff, (*qml.math.shape(op.coeff), 1, 1))
    return [Exponential(_matrix_exponential(_times(scalar, matrix_of(op.base))), op.wires)]


def _phase(op: Operator, weight: Any) -> Any:
    """The real t for which a term gives exp(-i t P), or None if that is not known to exist."""
    if isinstance(op, qml.ops.Evolution):
        return _times(op.param, weight)
    phase = 1j * _times(op.coeff, weight)
    is_real = not qml.math.is_abstract(phase) and qml.math.allclose(qml.math.imag(phase), 0, atol=1e-14)
    return qml.math.real(phase) if is_real else None


def _times(first: Any, second: Any) -> Any:
    """A NumPy array cannot multiply every framework's tensors."""
    if qml.math.get_interface(first) == "numpy":
        first, second = second, first
    return first * in_framework(second, first)


def _matrix_exponential(exponent: Any) -> Any:
    """Autograd has none, and PennyLane's stand-in for it has wrong derivatives."""
    if qml.math.get_interface(exponent) not in ("autograd", "numpy"):
        return qml.math.expm(exponent)
    norm = np.abs(qml.math.unwrap([exponent])[0]).sum(axis=-1).max()
    squarings = max(math.frexp(norm)[1], 0)
    result = identity = np.identity(exponent.shape[-1])
    for order in range(_TAYLOR_TERMS, 0, -1):
        result = identity + exponent @ result / (order << squarings)
    for _ in range(squarings):
        result = result @ result
    return result
