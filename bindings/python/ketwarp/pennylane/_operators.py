"""Decomposes a tape's operators, except where PennyLane's decomposition would spoil a derivative."""

from collections.abc import Callable
from typing import Any

import numpy as np
import pennylane as qml
from pennylane.devices import preprocess
from pennylane.exceptions import DeviceError
from pennylane.operation import Channel, Operator
from pennylane.tape import QuantumScript

from .._arguments import Reals
from ._derivatives import Function, applied
from ._dynamic import is_dynamic
from ._exponentials import exponential_gates, is_exponential
from ._gates import TARGET_GATES, innermost, is_matrix, runs_as_matrix, takes_angles, unwrapped
from ._host import Amplitudes
from ._reader import opens_with_amplitudes
from ._tracing import has_traced, in_framework

_PREPARATIONS = (qml.StatePrep, qml.MottonenStatePreparation)
# Their decompositions are singular, or right only to first order.
_TRAINED_AS_MATRICES = (qml.BlockEncode, qml.SpecialUnitary)


def decompose(tape: QuantumScript, wires: Any, name: str) -> Any:
    has_host = not is_dynamic(tape)

    def expanded(tape: QuantumScript, stop: Callable[[Operator], bool]) -> Any:
        return preprocess.decompose(
            tape,
            stopping_condition=stop,
            skip_initial_state_prep=opens_with_amplitudes(tape),
            device_wires=wires,
            target_gates=TARGET_GATES,
            name=name,
        )[0][0]

    tape = expanded(tape, lambda op: _runs(op, has_host) or decomposes_badly(op))
    if any(map(decomposes_badly, tape.operations)):
        operators: list[Operator] = []
        used: set[Any] = set()
        with qml.QueuingManager.stop_recording():
            for op in tape.operations:
                operators += _rewritten(op, used, is_first=not operators)
                used.update(op.wires)
        tape = expanded(tape.copy(operations=operators), lambda op: _runs(op, has_host))
    return (tape,), preprocess.null_postprocessing


def decomposes_badly(op: Operator) -> bool:
    return is_exponential(op) or _is_trained_state(op)


def has_trained_matrix(op: Operator) -> bool:
    base = unwrapped(op)
    return (
        has_traced(base)
        and not takes_angles(base)
        and (is_matrix(base) or isinstance(base, _TRAINED_AS_MATRICES))
    )


def singularity_checks(op: Operator) -> list[Operator]:
    """For a trained state that must be decomposed, a phase of 0 whose derivative raises if it is singular.

    So the value is still there for whoever wants no derivative, and the check also runs under `jax.jit`.
    """
    if not _is_trained_state(op):
        return []
    base = unwrapped(op)
    squares = qml.math.reshape(qml.math.real(base.data[0] * qml.math.conj(base.data[0])), (1, -1))
    count = squares.shape[1]

    def slopes(table: Reals) -> Reals:
        if table.min() < 1e-14:
            raise DeviceError(
                f"{op.name} runs as rotations here, which have no derivative at an amplitude of 0; "
                "use it without shots, on wires that are still 0, or train angles instead"
            )
        return np.zeros((len(table), 1, count))

    check = Function(np.zeros((1, count)), list(range(count)), 1, lambda table: 0 * table[:, :1], slopes)
    return [qml.RZ(applied(check, in_framework(np.zeros((1, 1)), squares) + squares)[0, 0], base.wires[0])]


def _runs(op: Operator, has_host: bool) -> bool:
    if isinstance(op, qml.ops.Conditional):
        op = op.base
    if takes_angles(op) or runs_as_matrix(op) or type(op) is qml.ops.MidMeasure:
        return True
    if isinstance(op, Channel | qml.Projector | Amplitudes):
        return True
    return has_host and (is_matrix(innermost(op)) or has_trained_matrix(op))


def _is_trained_state(op: Operator) -> bool:
    return not takes_angles(op) and isinstance(unwrapped(op), _PREPARATIONS) and has_traced(op)


def _rewritten(op: Operator, used: set[Any], is_first: bool) -> list[Operator]:
    if is_exponential(op):
        return exponential_gates(op)
    if not _is_trained_state(op):
        return [op]
    if not isinstance(op, _PREPARATIONS) or not used.isdisjoint(op.wires):
        return [*singularity_checks(op), op]
    return [op if is_first and isinstance(op, qml.StatePrep) else Amplitudes(op.data[0], op.wires)]
