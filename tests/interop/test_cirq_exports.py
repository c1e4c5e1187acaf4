"""Fresh exports from Cirq give Cirq's own results."""

from collections import Counter

import cirq
import numpy as np
import pytest
from program import SHOTS, assert_same_distribution, assert_same_up_to_phase, counts, state

QUBITS = cirq.LineQubit.range(5)
VERSIONS = ["2.0", "3.0"]


def random_gates(rng):
    def exponent():
        return rng.uniform(-2, 2)

    fixed = [cirq.X, cirq.Y, cirq.Z, cirq.H, cirq.S, cirq.T, cirq.CX, cirq.CZ, cirq.SWAP, cirq.ISWAP]
    fixed += [cirq.CCX, cirq.CCZ, cirq.CSWAP, cirq.XX, cirq.YY, cirq.ZZ]
    return [
        *fixed,
        *(gate ** exponent() for gate in fixed if gate != cirq.CSWAP),
        *(rotation(3 * exponent()) for rotation in [cirq.rx, cirq.ry, cirq.rz, cirq.ms]),
        *(gate.controlled() for gate in [cirq.Y, cirq.H, cirq.ry(exponent())]),
        cirq.I,
        cirq.X**0.5,
        cirq.X**-0.5,
        cirq.S**-1,
        cirq.T**-1,
        cirq.PhasedXPowGate(phase_exponent=exponent(), exponent=exponent()),
        cirq.PhasedXZGate(x_exponent=exponent(), z_exponent=exponent(), axis_phase_exponent=exponent()),
        cirq.FSimGate(exponent(), exponent()),
        cirq.MatrixGate(cirq.testing.random_unitary(4, random_state=int(rng.integers(1000)))),
    ]


@pytest.mark.parametrize("version", VERSIONS)
@pytest.mark.parametrize("seed", range(5))
def test_states(version, seed):
    rng = np.random.default_rng(seed)
    circuit = cirq.Circuit(cirq.ry(rng.uniform(0.5, 2.5))(qubit) for qubit in QUBITS)
    gates = random_gates(rng)
    for k in rng.permutation(len(gates)):
        circuit.append(gates[k](*rng.permutation(QUBITS)[: gates[k].num_qubits()]))
    # Cirq's first qubit is the highest bit. It writes a few hundred angles, to ten digits each.
    expected = circuit.final_state_vector(qubit_order=QUBITS[::-1], dtype=np.complex128)
    assert_same_up_to_phase(state(circuit.to_qasm(version=version), len(QUBITS)), expected, tolerance=1e-8)


def test_classical_control_samples_as_in_cirq():
    a, b = QUBITS[:2]
    circuit = cirq.Circuit(
        [cirq.ry(1.0)(a), cirq.ry(0.4)(b), cirq.measure(a, key="first")],
        [cirq.X(b).with_classical_controls("first"), cirq.reset(a), cirq.CX(b, a), cirq.ry(0.9)(a)],
        cirq.measure(a, b, key="second"),
    )
    results = cirq.Simulator(seed=1).run(circuit, repetitions=SHOTS).measurements
    pairs = zip(results["first"], results["second"], strict=True)
    expected = Counter(f"{second[1]}{second[0]} {first[0]}" for first, second in pairs)
    for version in VERSIONS:
        assert_same_distribution(counts(circuit.to_qasm(version=version)), expected)
