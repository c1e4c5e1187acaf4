"""Replaces measurements by simpler ones, from which the framework works them out."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import pennylane as qml
from pennylane.devices.preprocess import null_postprocessing
from pennylane.measurements import ExpectationMP, MeasurementProcess, VarianceMP
from pennylane.tape import QuantumScript

from ._expectations import bare
from ._tracing import has_traced, in_framework, traced_in

_MOST_SQUARED_TERMS = 64


class _Split(NamedTuple):
    parts: list[MeasurementProcess]
    combine: Callable[[Sequence[Any]], Any]


def split_sums(tape: QuantumScript) -> Any:
    """The terms of a sum are sampled apart, and traced weights are left to the framework.

    PennyLane's split_to_single_terms refuses any other measurement of a sum, and merges equal ones.
    """

    def split(measurement: MeasurementProcess) -> _Split | None:
        observable = measurement.obs
        if not isinstance(measurement, ExpectationMP) or not (tape.shots or has_traced(observable)):
            return None
        if not isinstance(observable, qml.ops.Sum | qml.ops.SProd | qml.ops.Prod):
            return None
        weights, terms = observable.terms()
        identity = qml.Identity(tape.wires[:1] or 0)  # PennyLane measures none without a wire.

        def combine(values: Sequence[Any]) -> Any:
            return sum(qml.math.real(weight) * value for weight, value in zip(weights, values, strict=True))

        return _Split([qml.expval(term if term.wires else identity) for term in terms], combine)

    return _replaced(tape, split)


def split_variances(tape: QuantumScript) -> Any:
    """Of traced tapes, into results that are linear in the density matrix.

    The adjoint method takes only those, and PennyLane's shift rule takes most observables to square to 1.
    """

    def split(measurement: MeasurementProcess) -> _Split | None:
        observable, outcome = measurement.obs, measurement.mv
        if not isinstance(measurement, VarianceMP) or has_traced(observable) or not traced_in(tape):
            return None
        if outcome is not None:
            return _Split([qml.expval(outcome * outcome), qml.expval(outcome)], _variance)
        if observable is None or not observable.wires:
            return None
        sentence = observable.pauli_rep
        if not tape.shots and sentence is not None and len(sentence) <= _MOST_SQUARED_TERMS:
            square = (sentence @ sentence).operation(wire_order=observable.wires)
            return _Split([qml.expval(square), qml.expval(observable)], _variance)
        if sentence is not None and [abs(weight) for weight in sentence.values()] == [1]:
            return _Split([qml.expval(observable)], lambda values: 1 - values[0] ** 2)

        def combine(values: Sequence[Any]) -> Any:
            levels = in_framework(qml.math.real(qml.math.toarray(observable.eigvals())), values[0])
            return _variance([qml.math.sum(values[0] * levels**power, axis=-1) for power in (2, 1)])

        return _Split([qml.measurements.ProbabilityMP(obs=observable)], combine)

    return _replaced(tape, split)


def _variance(moments: Sequence[Any]) -> Any:
    return moments[0] - moments[1] ** 2


def _replaced(tape: QuantumScript, split: Callable[[MeasurementProcess], _Split | None]) -> Any:
    with qml.QueuingManager.stop_recording():
        found = [split(each) for each in tape.measurements]
    if not any(found):
        return (tape,), null_postprocessing
    splits = [new or _Split([old], bare) for old, new in zip(tape.measurements, found, strict=True)]
    measurements = [part for each in splits for part in each.parts]

    def combined(results: Any) -> Any:
        rest = iter([results] if len(measurements) == 1 else results)
        return bare([each.combine([next(rest) for _ in each.parts]) for each in splits])

    def postprocess(batch: Any) -> Any:
        return tuple(map(combined, batch[0])) if tape.shots.has_partitioned_shots else combined(batch[0])

    return (tape.copy(measurements=measurements),), postprocess
