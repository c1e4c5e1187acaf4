"""Qulacs: as given, after its light optimiser, and fused into blocks."""

from collections.abc import Sequence
from importlib.metadata import version

import qulacs
from qulacs.circuit import QuantumCircuitOptimizer

from .job import Circuit, Gate, Objective, Peer, Simulation, seconds_of, serve

# Those with kernels of their own. RotX and its kin have the usual sign, and RX the opposite.
NATIVE = {
    "h": "H", "x": "X", "y": "Y", "z": "Z", "s": "S", "sdg": "Sdag", "t": "T", "tdg": "Tdag",
    "rx": "RotX", "ry": "RotY", "rz": "RotZ", "cx": "CNOT", "cz": "CZ",
}  # fmt: skip


def translate(gate: Gate) -> qulacs.QuantumGateBase:
    if gate.name in NATIVE:
        return getattr(qulacs.gate, NATIVE[gate.name])(*gate.controls, *gate.targets, *gate.angles)
    if gate.name == "rzz":
        return qulacs.gate.PauliRotation(gate.targets, [3, 3], -gate.angles[0])
    dense = qulacs.gate.DenseMatrix(gate.targets, gate.matrix)
    for control, value in zip(gate.controls, gate.control_values, strict=True):
        dense.add_control_qubit(control, value)
    return dense


def build(circuit: Circuit) -> qulacs.QuantumCircuit:
    built = qulacs.QuantumCircuit(circuit.qubits)
    for gate in circuit.gates:
        built.add_gate(translate(gate))
    return built


class QulacsSimulation(Simulation):
    def __init__(self, setting: str, circuit: Circuit, start: Circuit, indices: list[int]) -> None:
        self._setting = setting
        self._circuit = build(circuit)
        self._start = build(start)
        self._indices = indices

    def first_run(self) -> float:
        return seconds_of(self._optimise_and_run)

    def _optimise_and_run(self) -> None:
        if self._setting == "light":
            QuantumCircuitOptimizer().optimize_light(self._circuit)
        elif self._setting != "gates":
            QuantumCircuitOptimizer().optimize(self._circuit, int(self._setting.removeprefix("fusion-")))
        self._state = qulacs.QuantumState(self._circuit.get_qubit_count())
        self._circuit.update_quantum_state(self._state)

    def run(self, dense: bool) -> float:
        self._state.set_zero_state()
        if dense:
            self._start.update_quantum_state(self._state)
        return seconds_of(lambda: self._circuit.update_quantum_state(self._state))

    def amplitudes(self) -> list[complex]:
        return list(self._state.get_vector()[self._indices])


def make_objective(setting: str, circuit: Circuit, with_gradient: bool) -> Objective | None:
    if setting != "gates":  # Its optimisers leave parametric gates alone.
        return None
    built = qulacs.ParametricQuantumCircuit(circuit.qubits)
    for gate in circuit.gates:
        if gate.has_parameter:
            getattr(built, f"add_parametric_{gate.name.upper()}_gate")(gate.targets[0], 0)
        else:
            built.add_gate(translate(gate))
    ising = qulacs.Observable(circuit.qubits)
    for qubit in range(circuit.qubits):
        ising.add_operator(1, f"X {qubit}")
        if qubit != 0:
            ising.add_operator(1, f"Z {qubit - 1} Z {qubit}")
    state = qulacs.QuantumState(circuit.qubits)

    def evaluate(parameters: Sequence[float]) -> tuple[float, list[float]]:
        for index, parameter in enumerate(parameters):
            built.set_parameter(index, -parameter)
        values: list[float] = []

        def energy() -> None:
            state.set_zero_state()
            built.update_quantum_state(state)
            values.append(ising.get_expectation_value(state))

        seconds = seconds_of(energy)
        if with_gradient:  # backprop runs the circuit too, so the energy above is not counted.
            seconds = seconds_of(lambda: values.extend(built.backprop(ising)))
        return seconds, [values[0], *(-derivative for derivative in values[1:])]

    return evaluate


if __name__ == "__main__":
    settings = ("light", "fusion-2", "fusion-3", "fusion-4", "fusion-5", "gates")
    serve(Peer(version("qulacs"), settings, QulacsSimulation, make_objective))
