"""Exact results of mid-circuit measurements, whose outcomes are kept on further wires."""

from typing import Any

import pennylane as qml
from pennylane.devices.preprocess import null_postprocessing
from pennylane.operation import Channel, Operator
from pennylane.tape import QuantumScript

from ._dynamic import is_dynamic, postselects
from ._rows import single_row


def defer(tape: QuantumScript) -> Any:
    if is_dynamic(tape) or not any(isinstance(op, qml.ops.MidMeasure) for op in tape.operations):
        return (tape,), null_postprocessing
    tapes, postprocess = qml.defer_measurements(tape)
    if tape.batch_size is not None and postselects(tape):  # PennyLane has then split the batch.
        tapes = map(single_row, tapes)
    return [each if tape.shots else _recycled(each, tape.wires) for each in tapes], postprocess


def _recycled(tape: QuantumScript, own: Any) -> QuantumScript:
    """Resets an outcome's wire for reuse after its last reader, if the density matrix is then the smaller."""
    last_use = {wire: place for place, each in enumerate(tape) for wire in each.wires if wire not in own}
    operators: list[Operator] = []
    renamed: dict[Any, Any] = {}
    free: list[Any] = []
    with qml.QueuingManager.stop_recording():
        for place, op in enumerate(tape.operations):
            added = [wire for wire in op.wires if wire in last_use]
            for wire in added:
                if wire not in renamed:
                    renamed[wire] = free.pop() if free else wire
            operators.append(op.map_wires(renamed) if added else op)
            for wire in added:
                if last_use[wire] == place:
                    free.append(renamed[wire])
                    operators.append(qml.ResetError(1.0, 0.0, renamed[wire]))
        measurements = [each.map_wires(renamed) for each in tape.measurements]
    recycled = tape.copy(operations=operators, measurements=measurements)
    is_mixed = any(isinstance(op, Channel) for op in tape.operations)
    return recycled if (1 if is_mixed else 2) * recycled.num_wires < tape.num_wires else tape
