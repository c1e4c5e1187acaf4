"""Brings a tape to what the device runs, and says whether it can be differentiated."""

import warnings
from typing import Any

import pennylane as qml
from pennylane.devices import preprocess
from pennylane.exceptions import DeviceError
from pennylane.measurements import MeasurementProcess
from pennylane.operation import Operator
from pennylane.tape import QuantumScript

from ._expectations import bare
from ._gates import TARGET_GATES, runs_as_matrix, takes_angles
from ._measuring import SHADOWS
from ._reader import is_differentiable, opens_with_amplitudes


def is_traced(value: Any) -> bool:
    """Whether a derivative by it may be asked for. Autograd wraps a tensor that it really follows."""
    return not isinstance(value, float | qml.numpy.tensor) and bool(qml.math.requires_grad(value))


def _has_traced(op: Operator) -> bool:
    return op is not None and any(map(is_traced, op.data))


def suits_adjoint(tape: QuantumScript) -> bool:
    return (
        not tape.shots
        and all(map(is_differentiable, tape.measurements))
        and all(map(_may_have_derivatives, tape.operations))
    )


def _may_have_derivatives(op: Operator) -> bool:
    if isinstance(op, qml.ops.Conditional):
        op = op.base
    return takes_angles(op) or op.has_decomposition or not _has_traced(op)


def _runs(op: Operator) -> bool:
    return takes_angles(op) or runs_as_matrix(op)


def _runs_with_derivatives(op: Operator) -> bool:
    return takes_angles(op) or (runs_as_matrix(op) and not _has_traced(op))


def _unchanged(tape: QuantumScript) -> Any:
    return (tape,), preprocess.null_postprocessing


def _warn_of_trained_entries(op: Operator) -> None:
    while isinstance(op, qml.ops.SymbolicOp):
        op = op.base
    if isinstance(op, qml.QubitUnitary | qml.StatePrep | qml.MottonenStatePreparation) and _has_traced(op):
        warnings.warn(
            f"derivatives by the entries of {op.name} go through PennyLane's decomposition into rotations, "
            "and are wrong or NaN where that is singular, as at entries of 0; train angles instead",
            stacklevel=2,
        )


def _decompose(tape: QuantumScript, adjoint: bool, wires: Any, name: str) -> Any:
    for op in tape.operations:
        _warn_of_trained_entries(op)
    keeps_opening = opens_with_amplitudes(tape) and not (adjoint and _has_traced(tape.operations[0]))
    return preprocess.decompose(
        tape,
        stopping_condition=_runs_with_derivatives if adjoint else _runs,
        skip_initial_state_prep=keeps_opening,
        device_wires=wires,
        target_gates=TARGET_GATES,
        name=name,
    )


def _split_sums(tape: QuantumScript, adjoint: bool) -> Any:
    """The terms of a sum are sampled apart. A weight with a derivative is left to the interface."""
    if tape.shots and any(map(_splits_into_terms, tape.measurements)):
        return _split_expectations(tape)
    if not adjoint or not any(_has_traced(each.obs) for each in tape.measurements):
        return _unchanged(tape)
    (split,), postprocess = _split_expectations(tape)
    for each in split.measurements:
        # Parameter shifts would fare no better: PennyLane shifts all entries of a matrix as one.
        if _has_traced(each.obs):
            raise DeviceError(
                f"a derivative by the entries of {each.obs.name} is not supported; train the weights of a sum"
            )
    return (split,), postprocess


def _splits_into_terms(measurement: MeasurementProcess) -> bool:
    return isinstance(measurement, qml.measurements.ExpectationMP) and isinstance(
        measurement.obs, qml.ops.Sum | qml.ops.SProd | qml.ops.Prod
    )


def _split_expectations(tape: QuantumScript) -> Any:
    """PennyLane's split_to_single_terms refuses any other measurement of a sum, and merges equal ones."""
    measurements: list[Any] = []
    weights: list[Any] = []
    with qml.QueuingManager.stop_recording():
        identity = qml.Identity(tape.wires[:1] or 0)  # PennyLane measures none without a wire.
        for each in tape.measurements:
            if _splits_into_terms(each):
                factors, terms = each.obs.terms()
                weights.append(factors)
                measurements += [qml.expval(term if term.wires else identity) for term in terms]
            else:
                weights.append(None)
                measurements.append(each)

    def combined(results: Any) -> Any:
        rest = iter([results] if len(measurements) == 1 else results)
        sums = [
            next(rest) if each is None else sum(qml.math.real(w) * next(rest) for w in each)
            for each in weights
        ]
        return bare(sums)

    def postprocess(batch: Any) -> Any:
        return tuple(map(combined, batch[0])) if tape.shots.has_partitioned_shots else combined(batch[0])

    return (tape.copy(measurements=measurements),), postprocess


def _expand_broadcasts(tape: QuantumScript, adjoint: bool) -> Any:
    """Only where the rows need different plans, or PennyLane has no form for their Jacobian."""
    operators = tape.operations[1:] if opens_with_amplitudes(tape) else tape.operations
    expands = tape.batch_size is not None and (
        any(op.batch_size is not None and not takes_angles(op) for op in operators)
        or (adjoint and any(_traces_batch(op) for op in operators))
    )
    return qml.transforms.broadcast_expand(tape) if expands else _unchanged(tape)


def _traces_batch(op: Operator) -> bool:
    return op.batch_size is not None and any(is_traced(angle) and qml.math.ndim(angle) for angle in op.data)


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


def pipeline(adjoint: bool, wires: Any, name: str) -> Any:
    program = qml.CompilePipeline()
    program.add_transform(qml.defer_measurements, allow_postselect=False)
    program.add_transform(qml.transform(_decompose), adjoint, wires, name)
    program.add_transform(preprocess.device_resolve_dynamic_wires, wires=wires, allow_resets=False)
    program.add_transform(preprocess.validate_device_wires, wires, name=name)
    program.add_transform(preprocess.validate_measurements, _is_exact, _is_sampled, name=name)
    program.add_transform(qml.transform(_split_sums), adjoint)
    program.add_transform(qml.transform(_expand_broadcasts), adjoint)
    return program
