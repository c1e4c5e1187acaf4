"""Takes a tape's measurements from a state."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pennylane as qml
from numpy.typing import NDArray
from pennylane.devices.qubit import measure
from pennylane.measurements import MeasurementProcess
from pennylane.operation import Operator
from pennylane.tape import QuantumScript

from .. import State
from .._frameworks.plans import draw_seed
from .._frameworks.recipes import inverted, to_pauli_sum
from ._expectations import bare
from ._reader import Gates, is_pauli_expectation, terms_of

SHADOWS = (qml.measurements.ClassicalShadowMP, qml.measurements.ShadowExpvalMP)
_PAULIS = (qml.PauliX, qml.PauliY, qml.PauliZ)


def _on_host(state: State, wires: int) -> Any:
    return state.to_numpy()[: 1 << wires].reshape((2,) * wires)


class Exact:
    """The state's device gives Pauli sums and probabilities. PennyLane works out the rest on the host."""

    def __init__(self, tape: QuantumScript, gates: Gates) -> None:
        self._tape = tape
        self._sums = {}
        self._marginals = {}
        for place, each in enumerate(tape.measurements):
            if is_pauli_expectation(each):
                self._sums[place] = to_pauli_sum(terms_of(each.obs, gates.qubit_of))
            elif type(each) is qml.measurements.ProbabilityMP and each.obs is None and each.mv is None:
                wires = each.wires or range(tape.num_wires)
                self._marginals[place] = [gates.qubit_of[wire] for wire in wires][::-1]

    def __call__(self, state: State) -> list[list[Any]]:
        """[0][measurement], like the results of one number of shots."""
        measurements = self._tape.measurements
        found: dict[int, Any] = dict(zip(self._sums, state.expectations(self._sums.values()), strict=True))
        found |= {place: state.probabilities(qubits) for place, qubits in self._marginals.items()}
        copy = _on_host(state, self._tape.num_wires) if len(found) < len(measurements) else None
        return [[found[k] if k in found else measure(each, copy) for k, each in enumerate(measurements)]]


@dataclass
class Group:
    """Measurements that share their shots. `bases` has a Pauli for each wire, unless the group is closed."""

    bases: dict[int, type] | None
    places: list[int] = field(default_factory=list)

    def rotations(self, tape: QuantumScript) -> list[Operator]:
        with qml.QueuingManager.stop_recording():
            if self.bases is None:
                return list(tape.measurements[self.places[0]].diagonalizing_gates())
            return [op for wire, kind in self.bases.items() for op in kind(wire).diagonalizing_gates()]


class Sampled:
    """Turns the state to the basis of each group of measurements in turn, and samples it on its device."""

    def __init__(self, tape: QuantumScript, rng: np.random.Generator) -> None:
        self._tape = tape
        self._rng = rng
        self._shadows = [place for place, each in enumerate(tape.measurements) if isinstance(each, SHADOWS)]
        self._groups = grouped(tape)

        self._turns = []
        for group in self._groups:
            gates = Gates(group.rotations(tape), tape.num_wires)
            recipe, there, back = gates.recipe, None, None
            if recipe.steps:
                there = recipe.to_circuit()
            if recipe.steps and group is not self._groups[-1]:
                back = recipe._replace(steps=tuple(inverted(recipe.steps))).to_circuit()
            self._turns.append((there, back, gates.table()[0]))

    def __call__(self, state: State) -> list[list[Any]]:
        """[number of shots in the shot vector][measurement]"""
        tape = self._tape
        results: list[list[Any]] = [[None] * len(tape.measurements) for _ in tape.shots]
        for place in self._shadows:
            copy, wires = _on_host(state, tape.num_wires), qml.wires.Wires(range(tape.num_wires))
            for result, shots in zip(results, tape.shots, strict=True):
                result[place] = tape.measurements[place].process_state_with_shots(
                    copy, wires, shots, self._rng
                )

        for group, (there, back, angles) in zip(self._groups, self._turns, strict=True):
            if there is not None:
                state.apply(there, angles)
            indices = state.sample(tape.shots.total_shots, draw_seed(self._rng)).astype(np.int64)
            if back is not None:
                state.apply(back, angles)
            for place in group.places:
                measurement = tape.measurements[place]
                wires = qml.wires.Wires(wires_of(measurement, tape))
                bits = _bits(indices, wires.labels, tape.num_wires)
                for result, (first, end) in zip(results, tape.shots.bins(), strict=True):
                    result[place] = measurement.process_samples(bits[first:end], wires)
        return results


def by_row(rows: Sequence[Sequence[Sequence[Any]]], tape: QuantumScript) -> Any:
    """From [row][number of shots][measurement] to PennyLane's form."""
    if tape.batch_size is None:
        return bare([bare(results) for results in rows[0]])
    by_shots = [zip(*results, strict=True) for results in zip(*rows, strict=True)]
    return bare([bare([_stacked(each) for each in results]) for results in by_shots])


def _stacked(rows: Sequence[Any]) -> Any:
    return list(rows) if isinstance(rows[0], dict) else np.stack(rows)


def wires_of(measurement: MeasurementProcess, tape: QuantumScript) -> list[int]:
    return sorted(measurement.wires) or list(range(tape.num_wires))


def _bits(indices: NDArray[np.int64], wires: Sequence[int], count: int) -> NDArray[np.int64]:
    return indices[:, None] >> (count - 1 - np.array(wires, np.int64)) & 1


def grouped(tape: QuantumScript) -> list[Group]:
    """Leaves out shadows, and the values of mid-circuit measurements that were not deferred."""
    has_outcomes = any(isinstance(op, qml.ops.MidMeasure) for op in tape.operations)
    groups: list[Group] = []
    for place, measurement in enumerate(tape.measurements):
        if isinstance(measurement, SHADOWS) or (has_outcomes and measurement.mv is not None):
            continue
        if measurement.obs is None:
            bases: dict[int, type] | None = dict.fromkeys(wires_of(measurement, tape), qml.PauliZ)
        else:
            bases = _pauli_bases(measurement.obs)
        for group in groups:
            if bases is None or group.bases is None:
                continue
            if all(group.bases.get(wire, kind) is kind for wire, kind in bases.items()):
                group.bases |= bases
                group.places.append(place)
                break
        else:
            groups.append(Group(bases, [place]))
    return groups


def _pauli_bases(observable: Operator) -> dict[int, type] | None:
    """None unless the observable's eigenvalues are listed in the order of a product of Pauli bases."""
    while isinstance(observable, qml.ops.SProd):
        observable = observable.base
    is_product = isinstance(observable, qml.ops.Prod) and not observable.has_overlapping_wires
    factors = [
        each
        for each in (observable.operands if is_product else [observable])
        if type(each) is not qml.Identity
    ]
    if not all(type(factor) in _PAULIS for factor in factors):
        return None
    return {factor.wires[0]: type(factor) for factor in factors}
