"""PennyLane's operators as steps of the engine."""

from collections.abc import Callable, Mapping
from typing import Any, TypeAlias

import pennylane as qml
from pennylane.operation import Operator

from .._frameworks.recipes import MOST_MATRIX_QUBITS, Step, controlled, frozen, inverted

Numbers: TypeAlias = tuple[int, ...]
# From an operator, its qubits, and the columns of its data, all of which are angles.
Rule: TypeAlias = Callable[[Operator, Numbers, Numbers], list[Step]]


def _same_as(name: str) -> Rule:
    return lambda _, qubits, angles: [Step(name, qubits, angles)]


def _excitation(ladder: str) -> Rule:
    return lambda _, qubits, angles: [Step("excitation", qubits, angles, ladder)]


def _euler(_: Operator, qubits: Numbers, angles: Numbers) -> list[Step]:
    return [Step(name, qubits, (angle,)) for name, angle in zip(("rz", "ry", "rz"), angles, strict=True)]


def _pauli_rotation(op: Operator, qubits: Numbers, angles: Numbers) -> list[Step]:
    return [Step("pauli_rotation", qubits, angles, op.hyperparameters.get("pauli_word", "Z" * len(qubits)))]


def _fermionic_single(_: Operator, qubits: Numbers, angles: Numbers) -> list[Step]:
    return [Step("excitation", qubits, angles, f"-{'Z' * (len(qubits) - 2)}+")]


def _fermionic_double(op: Operator, qubits: Numbers, angles: Numbers) -> list[Step]:
    occupied, virtual = ("Z" * (len(op.hyperparameters[key]) - 2) for key in ("wires1", "wires2"))
    return [Step("excitation", qubits, angles, f"+{occupied}+-{virtual}-")]


_ENGINE_NAMES = {
    qml.PauliX: "x",
    qml.PauliY: "y",
    qml.PauliZ: "z",
    qml.Hadamard: "h",
    qml.S: "s",
    qml.T: "t",
    qml.SX: "sx",
    qml.RX: "rx",
    qml.RY: "ry",
    qml.RZ: "rz",
    qml.PhaseShift: "p",
    qml.U1: "p",
    qml.U2: "u2",
    qml.U3: "u",
    qml.CNOT: "cx",
    qml.CZ: "cz",
    qml.SWAP: "swap",
    qml.ISWAP: "iswap",
    qml.PSWAP: "pswap",
    qml.IsingXX: "rxx",
    qml.IsingYY: "ryy",
    qml.IsingZZ: "rzz",
    qml.IsingXY: "xy",
}

# By exact type, since a subclass may be another gate.
_RULES: dict[type, Rule] = {kind: _same_as(name) for kind, name in _ENGINE_NAMES.items()} | {
    qml.Identity: lambda *_: [],
    qml.GlobalPhase: lambda _, qubits, angles: [Step("gphase", (), angles, inverse=True)],
    qml.Rot: _euler,
    qml.PauliRot: _pauli_rotation,
    qml.MultiRZ: _pauli_rotation,
    qml.SingleExcitation: _excitation("+-"),
    qml.DoubleExcitation: _excitation("++--"),
    qml.FermionicSingleExcitation: _fermionic_single,
    qml.FermionicDoubleExcitation: _fermionic_double,
}

# For PennyLane's graph of decompositions.
_NAMES = {kind.__name__ for kind in _RULES} | {"QubitUnitary"}
TARGET_GATES = {form.format(name) for name in _NAMES for form in ("{}", "C({})", "Adjoint({})")} | {
    *("CY", "CH", "CCZ", "CSWAP", "CRX", "CRY", "CRZ", "CRot", "ControlledPhaseShift", "Toffoli"),
    *("MultiControlledX", "ControlledQubitUnitary"),
}


def innermost(op: Operator) -> Any:
    while type(op) not in _RULES and isinstance(op, qml.ops.Controlled | qml.ops.Adjoint):
        op = op.base
    return op


def unwrapped(op: Operator) -> Any:
    """Without its condition too."""
    return innermost(op.base if isinstance(op, qml.ops.Conditional) else op)


def takes_angles(op: Operator) -> bool:
    """Whether the engine has this gate, and can vary and differentiate all its data."""
    return type(innermost(op)) in _RULES


def runs_as_matrix(op: Operator) -> bool:
    """A decomposition is preferred, as it may keep the numbers out of the plan."""
    base = innermost(op)
    return 0 < len(base.wires) <= MOST_MATRIX_QUBITS and is_matrix(base)


def is_matrix(op: Operator) -> bool:
    """Whether its matrix is what defines it. Asking an Exp for a decomposition can change its coefficient."""
    return (op.has_matrix or op.has_sparse_matrix) and (
        isinstance(op, qml.QubitUnitary | qml.DiagonalQubitUnitary | qml.ops.Exp) or not op.has_decomposition
    )


def matrix_of(op: Operator) -> Any:
    return op.matrix() if op.has_matrix else op.sparse_matrix().toarray()


def steps_of(op: Operator, qubit_of: Mapping[Any, int], angles: Numbers) -> list[Step]:
    rule = _RULES.get(type(op))
    if rule is not None:
        return rule(op, tuple([qubit_of[wire] for wire in op.wires]), angles)
    if isinstance(op, qml.ops.Adjoint):
        return inverted(steps_of(op.base, qubit_of, angles))
    if isinstance(op, qml.ops.Controlled):
        controls = [qubit_of[wire] for wire in op.control_wires]
        return controlled(steps_of(op.base, qubit_of, angles), controls, op.control_values)
    # PennyLane's first wire is the highest bit.
    qubits = tuple(qubit_of[wire] for wire in reversed(op.wires.labels))
    return [Step("unitary", qubits, detail=frozen(qml.math.toarray(matrix_of(op))))]
