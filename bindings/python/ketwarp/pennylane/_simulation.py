"""Runs a tape that has one final state: on the engine as far as it can, and from there on the host."""

import itertools
from collections.abc import Callable
from typing import Any

import numpy as np
import pennylane as qml
from pennylane.measurements import MeasurementProcess
from pennylane.operation import Channel, Operator
from pennylane.tape import QuantumScript

from .. import Options, State
from .._arguments import Complexes, Reals
from .._frameworks.plans import Outputs, Plans
from ._derivatives import outputs_of
from ._expectations import bare
from ._host import HostState, needs_host
from ._measuring import Exact, Sampled, by_row
from ._reader import Gates, is_differentiable, opens_with_amplitudes, terms_of
from ._tracing import has_traced, in_framework, is_traced


def suits_batch(tape: QuantumScript) -> bool:
    """Whether all of it fits a `Batch`."""
    return (
        not tape.shots
        and len(tape.measurements) > 0
        and all(is_differentiable(each) and not has_traced(each.obs) for each in tape.measurements)
        and not any(map(needs_host, tape.operations[opens_with_amplitudes(tape) :]))
        and not (opens_with_amplitudes(tape) and has_traced(tape.operations[0]))
    )


class Simulation:
    def __init__(self, tape: QuantumScript, plans: Plans, options: Options) -> None:
        self._tape = tape.map_to_standard_wires()
        self._plans = plans
        self._options = options
        self._wires = self._tape.num_wires
        self._rows = self._tape.batch_size or 1
        self._opening = self._tape.operations[0] if opens_with_amplitudes(self._tape) else None
        self._operators = self._tape.operations[self._opening is not None :]

    def exact(self, traced: bool) -> Any:
        tape = self._tape
        is_noisy = any(isinstance(op, Channel) for op in self._operators)
        if not any(map(needs_host, self._operators)):
            if not traced and not is_noisy:
                gates = Gates(self._operators, self._wires)
                measure = Exact(tape, gates)
                return by_row(self._states(gates, gates.table(self._rows), self._start(), measure), tape)
            if all(map(_is_output, tape.measurements)) and not (is_noisy and has_traced(self._opening)):
                return self._outputs(is_noisy)
        state = self._evolved()
        return bare([state.measure(each) for each in tape.measurements])

    def sampled(self, rng: np.random.Generator) -> Any:
        if any(map(needs_host, self._operators)):
            gates, starts = Gates([], self._wires), self._evolved().tensor.reshape(self._rows, -1)
        else:
            gates, starts = Gates(self._operators, self._wires), self._start()
        rows = self._states(gates, gates.table(self._rows), starts, Sampled(self._tape, rng))
        return by_row(rows, self._tape)

    def _outputs(self, is_noisy: bool) -> Any:
        """The engine gives all of them, so the framework holds no state."""
        # A density matrix starts from all zeros.
        start = None if is_noisy else self._start()
        gates = Gates(
            self._tape.operations if is_noisy else self._operators, self._wires, whole_templates=True
        )

        def found(outputs: Outputs) -> Any:
            rows = outputs_of(gates, outputs, self._rows, start, self._plans, self._options)
            return rows[0] if self._tape.batch_size is None else rows

        measurements = self._tape.measurements
        sums = tuple(terms_of(each.obs, gates.qubit_of) for each in measurements if each.obs is not None)
        values = iter(qml.math.transpose(found(Outputs(sums))) if sums else ())
        results = []
        for each in measurements:
            qubits = tuple(gates.qubit_of[wire] for wire in each.wires or range(self._wires))
            results.append(found(Outputs(probabilities=qubits[::-1])) if each.obs is None else next(values))
        return bare(results)

    def _evolved(self) -> HostState:
        start = self._start()
        is_fresh = start is None
        if start is None:
            start = np.repeat(np.eye(1, 1 << self._wires, dtype=np.complex128), self._rows, axis=0)
        state = HostState(self._by_wire(start), self._wires, self._tape.batch_size is not None)
        with qml.QueuingManager.stop_recording():
            for on_host, stretch in itertools.groupby(self._operators, _leaves_engine):
                if on_host or state.is_mixed or self._wires == 0:
                    for op in stretch:
                        state.apply(op)
                else:
                    gates = Gates(stretch, self._wires, whole_templates=True)
                    state.tensor = self._by_wire(self._applied(gates, None if is_fresh else state.tensor))
                is_fresh = False
        return state

    def _applied(self, gates: Gates, tensor: Any) -> Any:
        def states_from(start: Any) -> Any:
            return outputs_of(gates, Outputs(state=True), self._rows, start, self._plans, self._options)

        if tensor is None:
            return states_from(None)
        start = qml.math.reshape(tensor, (self._rows, -1))
        if not any(isinstance(op, qml.Projector) for op in self._operators):
            return states_from(start)
        # An impossible outcome has left NaN in its row. The engine refuses that, so it goes round.
        states = states_from(qml.math.where(start == start, start, qml.math.zeros_like(start)))
        return states + 0 * in_framework(start, states)

    def _states(
        self, gates: Gates, table: Reals, starts: Complexes | None, read: Callable[[State], Any]
    ) -> list[Any]:
        """What `read` makes of each row's state. The `starts` repeat."""
        with self._plans.lock:
            runner = self._plans.runner(gates.recipe, self._options)
            return [
                read(runner.run(angles, None if starts is None else starts[row % len(starts)]))
                for row, angles in enumerate(table)
            ]

    def _start(self) -> Any:
        """[row][index], or None for all zeros."""
        if self._opening is None:
            return None
        vector = self._opening.state_vector(wire_order=range(self._wires))
        if not is_traced(vector):
            vector = np.asarray(vector.toarray() if hasattr(vector, "toarray") else qml.math.toarray(vector))
        ones = in_framework(np.ones((self._rows, 1), np.complex128), vector)
        return ones * qml.math.reshape(vector, (-1, 1 << self._wires))

    def _by_wire(self, rows: Any) -> Any:
        shape = () if self._tape.batch_size is None else (self._rows,)
        return qml.math.reshape(rows, shape + (2,) * self._wires)


def _is_output(measurement: MeasurementProcess) -> bool:
    if type(measurement) is qml.measurements.ProbabilityMP:
        return measurement.obs is None
    return is_differentiable(measurement) and not has_traced(measurement.obs)


def _leaves_engine(op: Operator) -> bool:
    """The engine does not give out its density matrices."""
    return isinstance(op, Channel) or needs_host(op)
