"""Splits a broadcast tape into a tape for each row."""

from typing import Any

import pennylane as qml
from pennylane.operation import Operator
from pennylane.tape import QuantumScript


def expand_rows(tape: QuantumScript) -> Any:
    tapes, postprocess = qml.transforms.broadcast_expand(tape)
    return [single_row(each) for each in tapes], postprocess


def single_row(tape: QuantumScript) -> QuantumScript:
    """`broadcast_expand` leaves some gates, such as MultiRZ, believing that they still hold a batch."""
    with qml.QueuingManager.stop_recording():
        return tape.copy(operations=[_rebuilt(op) for op in tape.operations])


def _rebuilt(op: Operator) -> Operator:
    if op.batch_size is None:
        return op
    if isinstance(op, qml.ops.Conditional):
        return qml.ops.Conditional(op.meas_val, _rebuilt(op.base))
    return qml.pytrees.unflatten(*qml.pytrees.flatten(op))
