"""PennyLane Lightning, through its compiled modules, so that PennyLane's own Python is not timed.

lightning.qubit applies gates on one thread, and lightning.kokkos on all. Wire 0 is their highest bit.
"""

from collections.abc import Callable, Sequence
from functools import partial
from importlib import import_module
from importlib.metadata import version
from importlib.util import find_spec
from typing import Any

import numpy as np

from .job import Circuit, Gate, Objective, Peer, Simulation, seconds_of, serve

NATIVE = {
    "h": "Hadamard", "x": "PauliX", "y": "PauliY", "z": "PauliZ", "s": "S", "t": "T", "sx": "SX",
    "p": "PhaseShift", "rx": "RX", "ry": "RY", "rz": "RZ", "rzz": "IsingZZ", "cx": "CNOT", "cz": "CZ",
    "cp": "ControlledPhaseShift", "ccx": "Toffoli", "cswap": "CSWAP",
}  # fmt: skip


def module_name(setting: str) -> str:
    return f"pennylane_lightning.lightning_{setting}_ops"


class Register:
    """A state, and calls that are ready to act on it."""

    def __init__(self, setting: str, qubits: int) -> None:
        self.module: Any = import_module(module_name(setting))
        self.qubits = qubits
        self.state = self.module.StateVectorC128(qubits)

    def wires(self, qubits: Sequence[int]) -> list[int]:
        return [self.qubits - 1 - qubit for qubit in qubits]

    def call(self, gate: Gate, angles: Sequence[float]) -> Callable[[], None]:
        if gate.name in NATIVE:
            method = getattr(self.state, NATIVE[gate.name])
            return partial(method, self.wires(gate.controls + gate.targets), False, angles)
        targets = self.wires(gate.targets[::-1])
        if not gate.controls:
            return partial(self.state.applyMatrix, gate.matrix, targets, False)
        values = [value == 1 for value in gate.control_values]
        return partial(
            self.state.applyControlledMatrix, gate.matrix, self.wires(gate.controls), values, targets, False
        )

    def run(self, circuit: Circuit) -> float:
        calls = [self.call(gate, gate.angles) for gate in circuit.gates]
        return seconds_of(lambda: [call() for call in calls])


class LightningSimulation(Simulation):
    def __init__(self, setting: str, circuit: Circuit, start: Circuit, indices: list[int]) -> None:
        self._setting = setting
        self._circuit = circuit
        self._start = start
        self._indices = indices

    def first_run(self) -> float:
        return seconds_of(self._allocate) + self._register.run(self._circuit)

    def _allocate(self) -> None:
        self._register = Register(self._setting, self._circuit.qubits)

    def run(self, dense: bool) -> float:
        self._register.state.resetStateVector()
        if dense:
            self._register.run(self._start)
        return self._register.run(self._circuit)

    def amplitudes(self) -> list[complex]:
        vector = np.empty(2**self._circuit.qubits, dtype=np.complex128)
        state = self._register.state
        (state.DeviceToHost if self._setting == "kokkos" else state.getState)(vector)
        return list(vector[self._indices])


def make_objective(setting: str, circuit: Circuit, with_gradient: bool) -> Objective:
    register = Register(setting, circuit.qubits)
    module, gates = register.module, circuit.gates
    named = module.observables.NamedObsC128
    terms = [named("PauliX", [wire]) for wire in range(circuit.qubits)]
    for wire in range(1, circuit.qubits):
        terms.append(
            module.observables.TensorProdObsC128([named("PauliZ", [wire - 1]), named("PauliZ", [wire])])
        )
    ising = module.observables.HamiltonianC128(np.ones(len(terms)), terms)
    # Each is given the observable in the form that it measures fastest.
    words = ["X"] * circuit.qubits + ["ZZ"] * (circuit.qubits - 1)
    wires = [[wire] for wire in range(circuit.qubits)] + [[w - 1, w] for w in range(1, circuit.qubits)]
    observable = (words, wires, [1.0] * len(words)) if setting == "kokkos" else (ising,)

    def evaluate(parameters: Sequence[float]) -> tuple[float, list[float]]:
        remaining = iter(parameters)
        angles = [[next(remaining)] if gate.has_parameter else gate.angles for gate in gates]
        calls = [register.state.resetStateVector, *map(register.call, gates, angles)]
        seconds = seconds_of(lambda: [call() for call in calls])
        values: list[float] = []
        measuring = seconds_of(
            lambda: values.append(module.MeasurementsC128(register.state).expval(*observable))
        )
        if not with_gradient:
            return seconds + measuring, values
        operations = module.algorithms.create_ops_listC128(
            [NATIVE[gate.name] for gate in gates],
            angles,
            [register.wires(gate.controls + gate.targets) for gate in gates],
            [False] * len(gates),
            [np.empty(0, dtype=np.complex128)] * len(gates),
            [[]] * len(gates),
            [[]] * len(gates),
        )
        adjoint = partial(module.algorithms.AdjointJacobianC128(), register.state, [ising], operations)
        trained = list(range(len(parameters)))
        # The adjoint method forms H psi, from which the energy would cost almost nothing.
        return seconds + seconds_of(lambda: values.extend(adjoint(trained))), values

    return evaluate


if __name__ == "__main__":
    has_kokkos = find_spec(module_name("kokkos")) is not None
    label = version("pennylane-lightning") + ("" if has_kokkos else " (lightning.kokkos is missing)")
    serve(Peer(label, ("kokkos", "qubit") if has_kokkos else ("qubit",), LightningSimulation, make_objective))
