"""Brings a tape to what the device runs."""

from typing import Any

import pennylane as qml
from pennylane.devices import preprocess
from pennylane.exceptions import DeviceError
from pennylane.measurements import MeasurementProcess
from pennylane.operation import Channel, Operator
from pennylane.tape import QuantumScript

from ._deferring import defer
from ._gates import takes_angles, unwrapped
from ._host import Amplitudes
from ._measuring import SHADOWS
from ._operators import decompose
from ._reader import opens_with_amplitudes
from ._rows import expand_rows
from ._sums import split_sums, split_variances
from ._templates import numbered_gates


def _expand_broadcasts(tape: QuantumScript) -> Any:
    """Only where the rows need different plans."""
    operators = tape.operations[opens_with_amplitudes(tape) :]
    if tape.batch_size is not None and any(
        op.batch_size is not None
        and not takes_angles(unwrapped(op))
        and not isinstance(op, Amplitudes)
        and numbered_gates(op) is None
        for op in operators
    ):
        return expand_rows(tape)
    return (tape,), preprocess.null_postprocessing


def _refuse_noisy_shadows(tape: QuantumScript) -> Any:
    if any(isinstance(each, SHADOWS) for each in tape.measurements) and any(
        isinstance(op, Channel) for op in tape.operations
    ):
        raise DeviceError("classical shadows of a noisy circuit are not supported on ketwarp.qubit")
    return (tape,), preprocess.null_postprocessing


def _can_measure(observable: Operator, as_matrix: bool) -> bool:
    if isinstance(observable, qml.ops.CompositeOp):
        return all(_can_measure(part, as_matrix) for part in observable.operands)
    if isinstance(observable, qml.ops.SymbolicOp):
        return _can_measure(observable.base, as_matrix)
    return observable.has_diagonalizing_gates or (as_matrix and isinstance(observable, qml.SparseHamiltonian))


def _is_exact(measurement: MeasurementProcess) -> bool:
    return isinstance(measurement, qml.measurements.StateMeasurement) and (
        measurement.obs is None
        or _can_measure(measurement.obs, isinstance(measurement, qml.measurements.ExpectationMP))
    )


def _is_sampled(measurement: MeasurementProcess) -> bool:
    return isinstance(measurement, (qml.measurements.SampleMeasurement, *SHADOWS)) and (
        measurement.obs is None or _can_measure(measurement.obs, False)
    )


def pipeline(wires: Any, name: str, by_backprop: bool) -> Any:
    program = qml.CompilePipeline()
    program.add_transform(qml.transform(decompose), wires, name, by_backprop)
    program.add_transform(preprocess.device_resolve_dynamic_wires, wires=wires, allow_resets=False)
    # The wires that deferring adds are not the user's.
    program.add_transform(preprocess.validate_device_wires, wires, name=name)
    program.add_transform(qml.transform(defer))
    program.add_transform(preprocess.validate_measurements, _is_exact, _is_sampled, name=name)
    for transform in (_refuse_noisy_shadows, split_variances, split_sums, _expand_broadcasts):
        program.add_transform(qml.transform(transform))
    return program
