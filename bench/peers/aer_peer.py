"""Qiskit Aer, by its own clock, which leaves out the passing of circuits and results."""

import os
from collections.abc import Sequence
from importlib.metadata import version
from typing import Any

import numpy as np
from qiskit import QuantumCircuit
from qiskit.quantum_info import SparsePauliOp
from qiskit_aer import AerSimulator

from .job import Circuit, Gate, Objective, Peer, Simulation, serve

NATIVE = {
    "h",
    "x",
    "y",
    "z",
    "s",
    "sdg",
    "t",
    "tdg",
    "sx",
    "p",
    "rx",
    "ry",
    "rz",
    "rzz",
    "cx",
    "cz",
    "cp",
    "ccx",
    "cswap",
}


def append(built: QuantumCircuit, gate: Gate, angles: Sequence[float]) -> None:
    if gate.name in NATIVE:
        getattr(built, gate.name)(*angles, *gate.controls, *gate.targets)
        return
    order = len(gate.matrix)
    first = order * sum(value << k for k, value in enumerate(gate.control_values))
    whole = np.identity(order << len(gate.controls), dtype=np.complex128)
    whole[first : first + order, first : first + order] = gate.matrix
    built.unitary(whole, gate.targets + gate.controls)


def build(circuit: Circuit) -> QuantumCircuit:
    built = QuantumCircuit(circuit.qubits)
    for gate in circuit.gates:
        append(built, gate, gate.angles)
    return built


def make_simulator(setting: str) -> AerSimulator:
    fusion = 0 if setting == "gates" else int(setting.removeprefix("fusion-"))
    return AerSimulator(
        method="statevector",
        precision="double",
        max_parallel_threads=int(os.environ["OMP_NUM_THREADS"]),
        enable_truncation=False,
        zero_threshold=0.0,
        fusion_enable=fusion != 0,
        fusion_max_qubit=fusion or None,
    )


def execute(simulator: AerSimulator, circuit: QuantumCircuit) -> tuple[float, dict[str, Any]]:
    result = simulator.run(circuit, shots=1).result()
    return result.results[0].time_taken, result.data(0)


class AerSimulation(Simulation):
    """Aer sets up a state for every run. What that takes alone is subtracted from repeated runs."""

    def __init__(self, setting: str, circuit: Circuit, start: Circuit, indices: list[int]) -> None:
        self._simulator = make_simulator(setting)
        self._circuit = build(circuit)
        self._start = start
        self._indices = indices
        self._openings: dict[bool, tuple[float, QuantumCircuit]] = {}

    def first_run(self) -> float:
        return self._execute(self._circuit.copy())

    def run(self, dense: bool) -> float:
        if dense not in self._openings:
            opening = QuantumCircuit(self._start.qubits)
            if dense:
                start = build(self._start)
                start.save_statevector()
                opening.set_statevector(execute(self._simulator, start)[1]["statevector"])
            self._openings[dense] = (min(self._execute(opening.copy()) for _ in range(2)), opening)
        overhead, opening = self._openings[dense]
        seconds = self._execute(opening.compose(self._circuit))
        # With so few gates that the overhead is most of the time, the difference would be noise.
        return max(seconds - overhead, seconds / 10)

    def _execute(self, circuit: QuantumCircuit) -> float:
        circuit.save_amplitudes(self._indices)
        seconds, self._data = execute(self._simulator, circuit)
        return seconds

    def amplitudes(self) -> list[complex]:
        return list(self._data["amplitudes"])


def make_objective(setting: str, circuit: Circuit, with_gradient: bool) -> Objective | None:
    if with_gradient:  # Aer has no gradients of its own.
        return None
    simulator = make_simulator(setting)
    n = circuit.qubits
    terms = [("X", [q], 1) for q in range(n)] + [("ZZ", [q - 1, q], 1) for q in range(1, n)]
    ising = SparsePauliOp.from_sparse_list(terms, n)

    def evaluate(parameters: Sequence[float]) -> tuple[float, list[float]]:
        built = QuantumCircuit(n)
        remaining = iter(parameters)
        for gate in circuit.gates:
            append(built, gate, [next(remaining)] if gate.has_parameter else gate.angles)
        built.save_expectation_value(ising, range(n))
        seconds, data = execute(simulator, built)
        return seconds, [data["expectation_value"]]

    return evaluate


if __name__ == "__main__":
    settings = ("fusion-5", "fusion-4", "fusion-3", "fusion-2", "gates")
    serve(Peer(version("qiskit-aer"), settings, AerSimulation, make_objective))
