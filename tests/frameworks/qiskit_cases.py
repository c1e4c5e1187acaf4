"""Seeded circuits with a single final state, and the comparisons that the primitives' tests share."""

import numpy as np
import qiskit_circuits as shared
from qiskit import QuantumCircuit
from qiskit.circuit import (
    AnnotatedOperation,
    ControlModifier,
    Gate,
    InverseModifier,
    Parameter,
    PowerModifier,
    library,
)
from qiskit.primitives import StatevectorEstimator
from qiskit.quantum_info import (
    SparseObservable,
    SparsePauliOp,
    random_clifford,
    random_pauli_list,
    random_statevector,
    random_unitary,
)
from qiskit_circuits import place, spread


def on(backend):
    return {"backend_options": {"device": backend.upper()}}


def random_observable(rng, qubits, terms=12):
    return SparsePauliOp(random_pauli_list(qubits, terms, seed=rng, phase=False), rng.normal(size=terms))


def evs(estimator, *pub):
    return estimator.run([pub]).result()[0].data.evs


def assert_estimates_agree(estimator, *pub):
    found, expected = evs(estimator, *pub), evs(StatevectorEstimator(), *pub)
    np.testing.assert_allclose(found, expected, rtol=0, atol=1e-10, strict=True)


def holding(rng, gates, sizes=(2, 3)):
    circuit = spread(rng, sizes)
    for gate in gates:
        place(circuit, gate, rng)
    return circuit


def custom(rng, *angles):
    inner = QuantumCircuit(2, name="rzx", global_phase=angles[0] / 3)  # The name of a standard gate.
    for angle in angles:
        inner.cry(angle, 0, 1)
        inner.u(*rng.uniform(-3, 3, 3), 0)
    return inner.to_gate()


def expressions(rng):
    a, b = Parameter("a"), Parameter("b")
    angles = [a.sin() * b, 2 - a, 2 / (b * b + 1), 2**a, (a - b).abs(), a.sign(), (a * a + 1).log(), a - a]
    angles += [a.arctan().exp(), (a + b).bind({a: 0.3}), b.bind({b: 1}), (a * 1j).abs(), 3 * a - b / 7 + 1]
    circuit = holding(rng, [library.RXXGate(angle) for angle in angles])
    circuit.global_phase = Parameter("only_in_the_phase")
    return circuit


def controls(rng):
    a, b = Parameter("a"), Parameter("b")
    gates = [
        library.CUGate(a, 0.2, 0.3, 0.4, ctrl_state=0),
        library.CUGate(0.1, 0.2, 0.3, 0.4).control(1, annotated=False),
        library.CRYGate(b, ctrl_state=0),
        library.CXGate(ctrl_state=0).control(2, ctrl_state=1, annotated=False),
        library.C3XGate(),
        library.MCPhaseGate(a, 3, ctrl_state=5),
        library.MCMTGate(library.RYGate(0.4), 2, 2),
        library.UnitaryGate(random_unitary(4, seed=rng)).control(2, ctrl_state=2, annotated=False),
        custom(rng, a, 0.3).control(1, annotated=False),
        custom(rng, 0.7).control(2, ctrl_state=1, annotated=False),
        custom(rng, a, b),
    ]
    return holding(rng, gates).assign_parameters({a: b * 2, b: a})


def annotations(rng):
    a = Parameter("a")
    return holding(
        rng,
        [
            AnnotatedOperation(custom(rng, 0.4), [InverseModifier(), ControlModifier(2, ctrl_state=1)]),
            AnnotatedOperation(
                custom(rng, 0.9), [ControlModifier(1), PowerModifier(0.3), ControlModifier(1)]
            ),
            AnnotatedOperation(library.RYGate(a), [PowerModifier(-3), ControlModifier(1, ctrl_state=0)]),
            AnnotatedOperation(library.SXGate(), [PowerModifier(1001)]),
            AnnotatedOperation(library.GlobalPhaseGate(0.5), [ControlModifier(1)]),
        ],
    )


class MatrixOnly(Gate):
    def __init__(self, matrix):
        super().__init__("matrix_only", 2, [])
        self.entries = matrix

    def __array__(self, dtype=None, copy=None):
        return self.entries


def library_gates(rng):
    return holding(
        rng,
        [
            library.QFTGate(4),
            library.PermutationGate([2, 0, 3, 1]),
            library.DiagonalGate(np.exp(1j * rng.uniform(-3, 3, 8)).tolist()),
            library.PauliGate("XZY"),
            library.UCRYGate(rng.uniform(-3, 3, 4).tolist()),
            library.HamiltonianGate(random_observable(rng, 2).to_matrix(), 0.7),
            library.UnitaryGate(random_unitary(32, seed=rng)),
            library.StatePreparation(random_statevector(4, seed=rng)),
            library.LinearFunction([[1, 1], [0, 1]]),
            random_clifford(3, seed=rng),
            MatrixOnly(random_unitary(4, seed=rng).data),
            library.Barrier(3),
        ],
    )


def commuting_evolutions(rng):
    t = Parameter("t")
    return holding(
        rng,
        [
            library.PauliEvolutionGate(SparsePauliOp(["XXI", "YYZ", "III"], [0.3, -1.1, 2]), t),
            library.PauliEvolutionGate(SparsePauliOp(["XY", "II"], [0.8, 0.5]), 0.4).control(1),
            AnnotatedOperation(
                library.PauliEvolutionGate(SparsePauliOp(["ZY", "II"]), 0.6), ControlModifier(1)
            ),
            library.PauliEvolutionGate(SparseObservable("+X1"), 2 * t),
        ],
    )


def initialised(rng):
    circuit = QuantumCircuit(5)
    circuit.initialize(random_statevector(8, seed=rng), [3, 0, 2])
    circuit.initialize("r", 1)
    circuit.reset(4)
    return circuit.compose(shared.parameterised(rng))


STATIC = [
    shared.every_standard_gate,
    shared.controlled_and_custom_gates,
    shared.parameterised,
    expressions,
    controls,
    annotations,
    library_gates,
    commuting_evolutions,
    initialised,
]
