"""Times wide circuits: a loop beside Aer's matrix product state, a large QAOA, and planning's growth.

Exits with 1 if a target is missed. Run it from the repository's root.
"""

import argparse
import statistics
import subprocess
import sys
import time
from collections.abc import Callable
from functools import partial

import networkx as nx
import numpy as np
from qiskit import QuantumCircuit
from qiskit.circuit import ParameterVector
from qiskit.quantum_info import SparsePauliOp
from qiskit_aer.primitives import EstimatorV2

import ketwarp as kw

LAYERS = 5


def brickwork(qubits: int) -> QuantumCircuit:
    circuit = QuantumCircuit(qubits)
    for layer, angle in enumerate(ParameterVector("t", LAYERS)):
        for qubit in range(qubits):
            circuit.ry(angle + 0.01 * qubit, qubit)
        for qubit in range(layer % 2, qubits - 1, 2):
            circuit.cx(qubit, qubit + 1)
    return circuit


def ising(qubits: int) -> SparsePauliOp:
    bonds = [("ZZ", [qubit - 1, qubit], 1.0) for qubit in range(1, qubits)]
    return SparsePauliOp.from_sparse_list(bonds + [("X", [qubit], 0.7) for qubit in range(qubits)], qubits)


def medians(*calls: Callable[[], object], rounds: int = 5) -> list[float]:
    """In seconds. The calls take turns."""
    times: list[list[float]] = [[] for _ in calls]
    for _ in range(rounds):
        for call, own in zip(calls, times, strict=True):
            begun = time.perf_counter()
            call()
            own.append(time.perf_counter() - begun)
    return list(map(statistics.median, times))


def beside_aer(circuit: QuantumCircuit) -> bool:
    energy = ising(circuit.num_qubits)
    point = np.random.default_rng(1).normal(size=circuit.num_parameters)
    ours = kw.Objective(circuit, energy, backend="cpu")
    aer = EstimatorV2(options={"backend_options": {"method": "matrix_product_state"}})

    def theirs() -> float:
        return float(aer.run([(circuit, energy, point)]).result()[0].data.evs)

    np.testing.assert_allclose(ours(point), theirs(), atol=1e-7)
    own, peer = medians(partial(ours.value_and_gradient, point), theirs, rounds=15)
    print(f"with gradient {1e3 * own:.1f} ms, Aer's energy {1e3 * peer:.1f} ms: {peer / own:.1f}, target 10")
    return peer / own >= 10


def large_graph(program: str) -> bool:
    edges = "".join(f"{u} {v}\n" for u, v in nx.random_regular_graph(3, 1000, seed=1).edges)
    command = [program, "qaoa", "-", "--depth", "2"]
    (seconds,) = medians(
        partial(subprocess.run, command, input=edges, text=True, capture_output=True, check=True)
    )
    print(f"QAOA at depth 2 on 1,000 vertices {seconds:.2f} s, target 5")
    return seconds <= 5


def growth() -> bool:
    plans = (
        partial(kw.plan, kw.Circuit.from_qiskit(brickwork(qubits)), observables=[kw.PauliSum(ising(qubits))])
        for qubits in (300, 3000)
    )
    small, large = medians(*plans)
    print(f"plan {1e3 * small:.0f} ms, 10 times as wide {1e3 * large:.0f} ms: {large / small:.1f}, target 12")
    return large / small <= 12


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("circuit", nargs="?", help="a file, in place of a brickwork of 100 qubits")
    parser.add_argument("--program", default="build/bin/ketwarp")
    arguments = parser.parse_args()
    circuit = kw.Circuit.read(arguments.circuit).to_qiskit() if arguments.circuit else brickwork(100)
    return int(not all([beside_aer(circuit), large_graph(arguments.program), growth()]))


if __name__ == "__main__":
    sys.exit(main())
