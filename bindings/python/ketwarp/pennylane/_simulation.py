"""Runs a tape that has one final state: on the engine as far as it can, and from there on the host."""

import itertools
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import pennylane as qml
from pennylane.operation import Channel, Operator
from pennylane.tape import QuantumScript

from .. import Batch, Options, State
from .._arguments import Complexes, Reals
from .._frameworks.plans import Plans
from ._derivatives import of_angles
from ._expectations import bare
from ._host import HostState, needs_host
from ._measuring import Exact, Sampled, by_row
from ._reader import Gates, is_differentiable, opens_with_amplitudes, terms_of
from ._tracing import has_traced, in_framework, is_traced

_QUADRATIC = (qml.measurements.ExpectationMP, qml.measurements.ProbabilityMP)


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
    """Each call of the engine takes the plans' lock anew, since a framework may make it at any later time."""

    def __init__(self, tape: QuantumScript, plans: Plans, options: Options) -> None:
        self._tape = tape.map_to_standard_wires()
        self._plans = plans
        self._options = options
        self._wires = self._tape.num_wires
        self._rows = self._tape.batch_size or 1
        self._opening = self._tape.operations[0] if opens_with_amplitudes(self._tape) else None
        self._operators = self._tape.operations[self._opening is not None :]

    def exact(self, traced: bool, by_product: bool) -> Any:
        """`by_product` asks for one run back for all observables, in place of their Jacobian."""
        tape = self._tape
        is_noisy = any(isinstance(op, Channel) for op in self._operators)
        if (traced or is_noisy) and suits_batch(tape):
            return self._expectations(traced, by_product)
        if not is_noisy and not has_traced(self._opening) and not any(map(needs_host, self._operators)):
            gates = Gates(self._operators, self._wires)
            if not traced:
                measure = Exact(tape, gates)
                return by_row(self._states(gates, gates.table(self._rows), self._start(), measure), tape)
            if all(type(each) in _QUADRATIC and not has_traced(each.obs) for each in tape.measurements):
                return self._quadratic(gates)
        state = self._evolved()
        return bare([state.measure(each) for each in tape.measurements])

    def sampled(self, rng: np.random.Generator) -> Any:
        if any(map(needs_host, self._operators)):
            gates, starts = Gates([], self._wires), self._evolved().tensor.reshape(self._rows, -1)
        else:
            gates, starts = Gates(self._operators, self._wires), self._start()
        rows = self._states(gates, gates.table(self._rows), starts, Sampled(self._tape, rng))
        return by_row(rows, self._tape)

    def _expectations(self, gradient: bool, by_product: bool) -> Any:
        gates = Gates(self._tape.operations, self._wires)
        observables = [terms_of(each.obs, gates.qubit_of) for each in self._tape.measurements]

        def call(method: Callable[..., Any], table: Reals, *weights: Reals) -> Any:
            with self._plans.lock:
                batch = self._plans.batch(gates.recipe, observables, len(table), self._options, gradient)
                return method(batch, table, *weights)

        def products(table: Reals, weights: Reals) -> Any:
            return call(Batch.vector_jacobian_products, table, weights)[1]

        values = of_angles(
            gates,
            self._rows,
            len(observables),
            lambda table: call(Batch.values, table),
            jacobians=lambda table: call(Batch.jacobians, table)[1],
            products=products if by_product else None,
        )
        return self._split(values, range(len(observables)))

    def _quadratic(self, gates: Gates) -> Any:
        """These results obey the shift rule themselves, so no state is kept for the way back."""
        measure, starts = Exact(self._tape, gates), self._start()
        places: list[int | slice] = []
        size = 0
        for each in self._tape.measurements:
            is_array = isinstance(each, qml.measurements.ProbabilityMP)
            first, size = size, size + (1 << (len(each.wires) or self._wires) if is_array else 1)
            places.append(slice(first, size) if is_array else first)

        def values(table: Reals) -> Reals:
            return np.array(self._states(gates, table, starts, lambda state: np.hstack(measure(state)[0])))

        return self._split(of_angles(gates, self._rows, size, values), places)

    def _split(self, values: Any, places: Sequence[int | slice]) -> Any:
        rows = 0 if self._tape.batch_size is None else slice(None)
        return bare([values[rows, place] for place in places])

    def _evolved(self) -> HostState:
        start = self._start()
        if start is None:
            start = np.repeat(np.eye(1, 1 << self._wires, dtype=np.complex128), self._rows, axis=0)
        state = HostState(self._by_wire(start), self._wires, self._tape.batch_size is not None)
        with qml.QueuingManager.stop_recording():
            for on_host, stretch in itertools.groupby(self._operators, _leaves_engine):
                # The engine carries no derivative of the state that it starts from.
                if on_host or state.is_mixed or not isinstance(state.tensor, np.ndarray):
                    for op in stretch:
                        state.apply(op)
                else:
                    gates = Gates(stretch, self._wires)
                    state.tensor = self._by_wire(self._applied(gates, state.tensor.reshape(self._rows, -1)))
        return state

    def _applied(self, gates: Gates, starts: Complexes) -> Any:
        """The engine takes only states of norm 1."""
        norms = np.linalg.norm(starts, axis=1, keepdims=True)
        is_valid = norms > 0
        units = np.where(is_valid, starts / np.where(is_valid, norms, 1), np.eye(1, starts.shape[1]))

        def values(table: Reals) -> Reals:
            states = np.array(self._states(gates, table, units, State.to_numpy))
            return np.asarray(states.view(np.float64) * np.resize(norms, (len(table), 1)))

        parts = of_angles(gates, self._rows, 2 * starts.shape[1], values)
        return parts[:, 0::2] + 1j * parts[:, 1::2]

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


def _leaves_engine(op: Operator) -> bool:
    """The engine does not give out its density matrices."""
    return isinstance(op, Channel) or needs_host(op)
