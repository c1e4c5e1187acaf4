"""PennyLane's parameter shifts, kept from what they get wrong without a word."""

import math
from typing import Any

import pennylane as qml
from pennylane.devices.preprocess import null_postprocessing
from pennylane.exceptions import DeviceError
from pennylane.gradients.parameter_shift import expval_param_shift
from pennylane.measurements import ExpectationMP, MeasurementProcess, ProbabilityMP, VarianceMP
from pennylane.operation import Operator
from pennylane.tape import QuantumScript

from ._dynamic import postselects
from ._exponentials import exponential_gates, is_exponential
from ._gates import takes_angles, unwrapped
from ._operators import decomposes_badly, has_trained_matrix, singularity_checks
from ._rows import expand_rows
from ._sums import split_variances
from ._tracing import has_traced, traced_in

# The shift rule holds for what is linear in the density matrix. Variances are rewritten to be so.
_LINEAR = (ExpectationMP, ProbabilityMP, qml.measurements.ShadowExpvalMP)


def suits_shifts(tape: QuantumScript) -> bool:
    return _obstacle(tape) is None and not any(
        has_traced(op) and decomposes_badly(op) for op in tape.operations
    )


def _obstacle(tape: QuantumScript) -> str | None:
    if postselects(tape):
        return "a postselected circuit"
    for op in tape.operations:
        if has_trained_matrix(op) and any(qml.math.ndim(value) > 0 for value in op.data):
            return f"the entries of {op.name}"
    for each in tape.measurements:
        if not isinstance(each, (*_LINEAR, VarianceMP)):
            return f"the measurement {each}"
        if _has_trained_entries(each):
            return f"the entries of the observable in {type(each).__name__}"
    return None


def _has_trained_entries(measurement: MeasurementProcess) -> bool:
    """The weights of an expectation value's terms are left to the framework."""
    observable = measurement.obs
    if not has_traced(observable):
        return False
    is_sum = isinstance(observable, qml.ops.Sum | qml.ops.SProd | qml.ops.Prod)
    return not (is_sum and isinstance(measurement, ExpectationMP)) or any(
        map(has_traced, observable.terms()[1])
    )


def _checked_states(tape: QuantumScript) -> Any:
    with qml.QueuingManager.stop_recording():
        checks = [check for op in tape.operations for check in singularity_checks(op)]
    checked = tape.copy(operations=[*tape.operations, *checks]) if checks else tape
    return (checked,), null_postprocessing


def _decomposed_conditions(tape: QuantumScript) -> Any:
    """PennyLane's expansion does not look inside them."""

    def parts(op: Operator) -> list[Operator]:
        if not isinstance(op, qml.ops.Conditional) or not has_traced(op):
            return [op]
        if takes_angles(op.base) or not op.base.has_decomposition:
            return [op]
        return [each for part in op.base.decomposition() for each in parts(type(op)(op.meas_val, part))]

    with qml.QueuingManager.stop_recording():
        return (
            tape.copy(operations=[each for op in tape.operations for each in parts(op)]),
        ), null_postprocessing


def _expand(tape: QuantumScript, **keywords: Any) -> Any:
    """What has no derivative is left as it is, since its value may be all that is wanted."""
    if any(map(is_exponential, tape.operations)):  # PennyLane cannot give an Evolution other parameters.
        with qml.QueuingManager.stop_recording():
            parts = [exponential_gates(op) if is_exponential(op) else [op] for op in tape.operations]
        tape = _with_trainables(tape.copy(operations=[op for each in parts for op in each]))
    if not traced_in(tape) or _obstacle(tape) is not None:
        return (tape,), null_postprocessing
    program = qml.CompilePipeline()
    program.add_transform(qml.transform(split_variances))
    program.add_transform(qml.transform(_checked_states))
    program.add_transform(qml.transform(_decomposed_conditions))
    if any(op.batch_size is not None and _traces_rows(op) for op in tape.operations):
        program.add_transform(qml.transform(expand_rows))
    program.add_transform(qml.transform(qml.gradients.param_shift.expand_transform), **keywords)
    tapes, postprocess = program((tape,))
    return list(map(_with_trainables, tapes)), lambda results: postprocess(results)[0]


def _with_trainables(tape: QuantumScript) -> QuantumScript:
    tape.trainable_params = qml.math.get_trainable_indices(tape.get_parameters(trainable_only=False))
    return tape


def _traces_rows(op: Operator) -> bool:
    pairs = zip(op.data, op.ndim_params, strict=False)
    return any(qml.math.requires_grad(value) and qml.math.ndim(value) > axes for value, axes in pairs)


def _shifted(tape: QuantumScript, **keywords: Any) -> Any:
    if (obstacle := _obstacle(tape)) is not None:
        raise _refusal(obstacle)
    trained = [tape.get_operation(place)[0] for place in range(len(tape.trainable_params))]
    for op in trained:
        # PennyLane would fall back on finite differences, which shots drown.
        if tape.shots and op.grad_method != "A" and not takes_angles(unwrapped(op)):
            raise _refusal(op.name)
    if not any(map(_lacks_rule, trained)):
        return qml.gradients.param_shift(tape, **keywords)
    # It is exact for the frequencies 0, 1/2 and 1, which are all that an angle of the engine's gates has.
    rule = [
        [sign * (math.sqrt(0.5) + offset) / 4, 1, sign * turns * math.pi / 2]
        for turns, offset in ((1, 1), (3, -1))
        for sign in (1, -1)
    ]
    recipes = [rule if _lacks_rule(op) else None for op in trained]
    return expval_param_shift(tape, list(range(len(trained))), None, recipes)


def _lacks_rule(op: Operator) -> bool:
    return takes_angles(unwrapped(op)) and (
        isinstance(op, qml.ops.Conditional) or (type(op) is qml.ops.ControlledOp and op.num_params > 1)
    )


def _refusal(subject: str) -> DeviceError:
    return DeviceError(
        f"parameter shifts give no derivative of {subject}; run it without shots and without diff_method"
    )


parameter_shift = qml.transform(_shifted, expand_transform=_expand, final_transform=True)
