"""Seeded random circuits, built as a user of Qiskit would."""

import numpy as np
from program import SHOTS
from qiskit import ClassicalRegister, QuantumCircuit, QuantumRegister, transpile
from qiskit.circuit import Gate, Parameter, library
from qiskit.circuit.classical import expr
from qiskit.quantum_info import random_unitary
from qiskit_aer import AerSimulator

STANDARD_GATES = {
    name: gate
    for name, gate in library.get_standard_gate_name_mapping().items()
    if isinstance(gate, Gate) and gate.num_qubits > 0
}


def place(circuit, gate, rng):
    circuit.append(gate, rng.permutation(circuit.num_qubits)[: gate.num_qubits].tolist())


def standard_gate(name, draw_angle):
    gate = STANDARD_GATES[name]
    return gate.base_class(*(draw_angle() for _ in gate.params))


def random_gate(rng, most_qubits, draw_angle=None):
    names = [name for name, gate in STANDARD_GATES.items() if gate.num_qubits <= most_qubits]
    return standard_gate(rng.choice(names), draw_angle or (lambda: rng.uniform(-7, 7)))


def spread(rng, sizes=(2, 3)):
    """Starts from a state on which every gate shows."""
    circuit = QuantumCircuit(*(QuantumRegister(size, f"r{k}") for k, size in enumerate(sizes)))
    for qubit in circuit.qubits:
        circuit.u(*rng.uniform(-3, 3, 3), qubit)
    return circuit


def every_standard_gate(rng):
    circuit = spread(rng)
    for name in rng.permutation(list(STANDARD_GATES)):
        place(circuit, standard_gate(name, lambda: rng.uniform(-7, 7)), rng)
    return circuit


def controlled_and_custom_gates(rng):
    circuit = spread(rng)
    inner = QuantumCircuit(2, name="inner", global_phase=rng.uniform(-3, 3))
    for _ in range(3):
        place(inner, random_gate(rng, 2), rng)
    outer = QuantumCircuit(3, name="outer")
    place(outer, inner.to_gate(), rng)
    place(outer, random_gate(rng, 3), rng)
    for gate in [
        outer.to_gate(),
        outer.to_gate().inverse(),
        inner.to_gate().control(1, annotated=False),
        random_gate(rng, 1).control(2, ctrl_state=int(rng.integers(4)), annotated=False),
        random_gate(rng, 2).power(0.3),
        library.UnitaryGate(random_unitary(4, seed=rng)),
        library.MCXGate(4),
        library.MCPhaseGate(rng.uniform(-7, 7), 3),
    ]:
        place(circuit, gate, rng)
    return circuit


def parameterised(rng):
    a, b, c = (Parameter(name) for name in ["t10", "t2", "θ"])
    angles = [a, b, c, -a, a / 2, 2 * b + 0.3, a * c - b, np.pi - c / 3]
    circuit = spread(rng)
    for k, parameter in enumerate([a, b, c]):
        circuit.ry(parameter, k)
    for _ in range(25):
        place(circuit, random_gate(rng, 3, lambda: angles[rng.integers(len(angles))]), rng)
    return circuit


def dynamic(rng, version):
    """Mid-circuit measurements, resets, and the control flow that this version of OpenQASM has."""
    circuit = spread(rng, sizes=(3,))
    low, high = ClassicalRegister(2, "low"), ClassicalRegister(2, "high")
    circuit.add_register(low, high)

    def scramble(gates=1):
        for _ in range(gates):
            place(circuit, random_gate(rng, 2), rng)

    for _ in range(2):
        scramble(3)
        circuit.measure(rng.permutation(3)[:2].tolist(), low)
        with circuit.if_test((low, int(rng.integers(4)))):
            circuit.ry(rng.uniform(1, 3), int(rng.integers(3)))
        circuit.reset(int(rng.integers(3)))
    if version == 3:
        with circuit.if_test(expr.logic_or(low[0], expr.greater(low, 2))) as otherwise:
            scramble(2)
        with otherwise, circuit.for_loop(range(3)):
            circuit.rx(rng.uniform(0.3, 1), 1)
        with circuit.switch(low) as case:
            with case(0, 3):
                circuit.x(1)
            with case(case.DEFAULT):
                circuit.h(2)
        with circuit.while_loop((low[1], 1)):
            circuit.h(0)
            circuit.cry(rng.uniform(1, 3), 0, 2)
            circuit.measure(0, low[1])
    circuit.measure([1, 2], high)
    return circuit


def aer_counts(circuit):
    simulator = AerSimulator(seed_simulator=1, max_parallel_threads=1)
    return (
        simulator.run(transpile(circuit, simulator, optimization_level=0), shots=SHOTS).result().get_counts()
    )
