"""Times small15 through ketwarp's EstimatorV2 and through Qiskit Aer's, on the same CPU and threads.

    python bench/qiskit_estimator.py --threads 2

A time is that of a whole call, from run to result, with new angles. The estimators take turns, a few calls
each, so that other work on the machine slows them alike. Aer's best setting counts.
"""

import argparse
import statistics
import sys
import time
from typing import Any

import numpy as np
from qiskit import QuantumCircuit
from qiskit.circuit import ParameterVector
from qiskit.quantum_info import SparsePauliOp
from qiskit_aer.primitives import EstimatorV2 as AerEstimator

from ketwarp.qiskit import EstimatorV2

QUBITS = 15
CALLS_IN_A_TURN = 10
TARGET_RATIO = 10
TOLERANCE = 1e-10
AER_SETTINGS: dict[str, dict[str, object]] = {
    "default": {},
    "no fusion": {"method": "statevector", "fusion_enable": False},
    **{
        f"fusing {k}": {"method": "statevector", "fusion_threshold": 1, "fusion_max_qubit": k} for k in (2, 3)
    },
}


def small15() -> tuple[QuantumCircuit, SparsePauliOp]:
    """As in bench/circuits/workloads.cpp."""
    angles = iter(ParameterVector("t", 4 * QUBITS))
    circuit = QuantumCircuit(QUBITS)
    for cx_count in (14, 26):
        for qubit in range(QUBITS):
            circuit.ry(next(angles), qubit)
            circuit.rz(next(angles), qubit)
        for k in range(cx_count):
            circuit.cx(k % (QUBITS - 1), k % (QUBITS - 1) + 1)
    terms = [("X", [q], 1) for q in range(QUBITS)] + [("ZZ", [q - 1, q], 1) for q in range(1, QUBITS)]
    return circuit, SparsePauliOp.from_sparse_list(terms, QUBITS)


def main() -> int:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--threads", type=int, default=1)
    parser.add_argument("--turns", type=int, default=15)
    options = parser.parse_args()

    common = {"device": "CPU", "max_parallel_threads": options.threads}
    estimators: dict[str, Any] = {"ketwarp": EstimatorV2(options={"backend_options": common})}
    for name, setting in AER_SETTINGS.items():
        estimators[f"Aer, {name}"] = AerEstimator(options={"backend_options": common | setting})

    circuit, ising = small15()
    points = np.random.default_rng(1).uniform(
        0.1, 3, (options.turns, CALLS_IN_A_TURN, circuit.num_parameters)
    )
    seconds: dict[str, list[float]] = {name: [] for name in estimators}
    energies: dict[str, list[float]] = {name: [] for name in estimators}
    for turn in points:
        for name, estimator in estimators.items():
            for point in turn:
                start = time.perf_counter()
                energy = estimator.run([(circuit, ising, point)]).result()[0].data.evs
                seconds[name].append(time.perf_counter() - start)
                energies[name].append(energy)

    medians = {name: statistics.median(times) for name, times in seconds.items()}
    for name, times in seconds.items():
        median, least, first = (1e3 * each for each in (medians[name], min(times), times[0]))
        print(f"{name:16} median {median:7.3f} ms, least {least:7.3f}, first {first:7.3f}")
    difference = np.ptp(list(energies.values()), axis=0).max()
    ours = medians.pop("ketwarp")
    ratio = min(medians.values()) / ours
    print(f"the energies differ by {difference:.1e} at most (allowed: {TOLERANCE})")
    print(f"ketwarp is {ratio:.1f} times as fast as Aer's best (target: {TARGET_RATIO})")
    return 0 if difference <= TOLERANCE and ratio >= TARGET_RATIO else 1


if __name__ == "__main__":
    sys.exit(main())
