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
from .._training.operation import Arrays
from ._derivatives import applied
from ._dynamic import is_dynamic
from ._exponentials import exponential_gates, is_exponential
from ._gates import TARGET_GATES, innermost, is_matrix, runs_as_matrix, takes_angles, unwrapped
from ._host import Amplitudes
from ._reader import opens_with_amplitudes
from ._templates import numbered_gates
from ._tracing import has_traced, in_framework

_PREPARATIONS = (qml.StatePrep, qml.MottonenStatePreparation)
# Their decompositions are singular, or right only to first order.
_TRAINED_AS_MATRICES = (qml.BlockEncode, qml.SpecialUnitary)


def decompose(tape: QuantumScript, wires: Any, name: str, by_backprop: bool) -> Any:
    if by_backprop and _runs_with_templates(tape):
        return (tape,), preprocess.null_postprocessing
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


def _runs_with_templates(tape: QuantumScript) -> bool:
    """Only where the engine runs every gate, as an operation of the framework."""
    operators = tape.operations
    if operators and type(operators[0]) in (qml.StatePrep, qml.AmplitudeEmbedding):
        operators = operators[1:]
    return (
        not tape.shots
        and all(takes_angles(op) or numbered_gates(op) is not None for op in operators)
        and any(map(has_traced, operators))
    )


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
    rows = in_framework(np.zeros((1, 1)), squares) + squares
    return [qml.RZ(applied(_Singularity(op.name), [rows], rows)[0, 0], base.wires[0])]


class _Singularity:
    """A function of squared amplitudes that is 0, and has a derivative only where none of them is."""

    arrays_in_point = reals_in_row = 1

    def __init__(self, name: str) -> None:
        self._name = name

    def forward(self, point: Arrays, directions: list[Arrays], outputs: Reals) -> None:
        if directions:
            self._check(*point)
        outputs.fill(0)

    def backward(
        self, point: Arrays, directions: list[Arrays], cotangents: Reals, derivatives: Arrays
    ) -> None:
        self._check(*point)
        derivatives[0].fill(0)

    def _check(self, squares: Reals) -> None:
        if squares.min() < 1e-14:
            raise DeviceError(
                f"{self._name} runs as rotations here, which have no derivative at an amplitude of 0; "
                "use it without shots, on wires that are still 0, or train angles instead"
            )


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
