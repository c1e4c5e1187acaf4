"""Each change either finds its plan or makes a new one, and gives the right answer both ways."""

import copy
import pickle
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pennylane as qml
import pytest
from qiskit import QuantumCircuit
from qiskit.circuit import CircuitInstruction, Parameter, library
from qiskit.quantum_info import SparsePauliOp, random_statevector, random_unitary
from qiskit_cases import assert_estimates_agree, evs

from ketwarp._frameworks import plans
from ketwarp.qiskit import EstimatorV2, SamplerV2

A, B = Parameter("a"), Parameter("b")


def qiskit_case():
    inner = QuantumCircuit(2)
    inner.crx(0.3, 0, 1)
    circuit = QuantumCircuit(2)
    circuit.ry(A, 0)
    circuit.rx(2 * B, 1)
    circuit.cry(0.4, 0, 1)
    circuit.unitary(random_unitary(4, seed=1), [0, 1])
    circuit.append(inner.to_gate(), [0, 1])
    circuit.append(library.PauliEvolutionGate(SparsePauliOp("XY"), 0.3), [0, 1])
    return circuit, SparsePauliOp(["XZ", "YI", "IZ"], [1.0, 2.0, 3.0])


def replacing(place, gate, qubits):
    def change(circuit, _):
        circuit.data[place] = CircuitInstruction(gate, [circuit.qubits[k] for k in qubits])

    return change


def nudge_matrix(circuit, _):
    matrix = circuit.data[3].matrix * np.exp([1e-8j, 0, 0, 0])
    replacing(3, library.UnitaryGate(matrix), [0, 1])(circuit, None)


def change_operator(circuit, _):
    circuit.data[5].operation.operator = SparsePauliOp("ZY")


def change_weight(_, observable):
    observable.coeffs[0] += 1e-6


QISKIT_CHANGES = {
    "nothing": (lambda *_: None, True),
    "a constant angle": (replacing(2, library.CRYGate(0.5), [0, 1]), False),
    "an expression": (replacing(1, library.RXGate(B * A), [1]), True),
    "parameters exchanged": (lambda circuit, _: circuit.assign_parameters({A: B, B: A}, inplace=True), True),
    "a gate added": (lambda circuit, _: circuit.h(0), False),
    "another gate": (replacing(2, library.CRXGate(0.4), [0, 1]), False),
    "other qubits": (replacing(2, library.CRYGate(0.4), [1, 0]), False),
    "an open control": (replacing(2, library.CRYGate(0.4, ctrl_state=0), [0, 1]), False),
    "a matrix": (nudge_matrix, False),
    "a definition": (lambda circuit, _: circuit.data[4].operation.definition.h(0), False),
    "an evolution's operator": (change_operator, False),
    "a weight": (change_weight, False),
}


@pytest.mark.parametrize("name", QISKIT_CHANGES)
def test_the_estimator_follows_a_change_in_place(name):
    change, hits = QISKIT_CHANGES[name]
    estimator = EstimatorV2()
    circuit, observable = qiskit_case()
    assert_estimates_agree(estimator, circuit, observable, [1, 2])
    change(circuit, observable)
    assert_estimates_agree(estimator, circuit, observable, [0.3, 0.4])
    assert estimator.cache_info() == ((1, 1, 1) if hits else (0, 2, 2))


def test_bound_copies_and_new_opening_states_share_a_plan():
    estimator = EstimatorV2()
    circuit, observable = qiskit_case()
    for seed in range(5):
        opening = QuantumCircuit(2)
        opening.initialize(random_statevector(4, seed=seed))
        assert_estimates_agree(estimator, opening.compose(circuit.assign_parameters([seed, 1])), observable)
    assert estimator.cache_info() == (3, 2, 2)  # The first has its numbers built in.


def flip(qubits, measured=0):
    circuit = QuantumCircuit(qubits, 1)
    circuit.id(range(qubits))
    circuit.rx(A, 0)
    circuit.measure(measured, 0)
    return circuit


def test_the_sampler_keeps_its_plan_for_other_angles_and_measurements():
    sampler = SamplerV2(default_shots=9)
    results = sampler.run([(flip(2), [np.pi]), (flip(2), [0]), (flip(2, measured=1), [np.pi])]).result()
    assert [each.data.c.get_counts() for each in results] == [{"1": 9}, {"0": 9}, {"0": 9}]
    assert sampler.cache_info() == (2, 1, 1)


def test_the_least_recently_used_plan_goes(monkeypatch):
    monkeypatch.setattr(plans, "MOST_PLANS", 2)
    sampler = SamplerV2()
    sampler.run([(flip(qubits), [1]) for qubits in (1, 2, 1, 3, 1)]).result()
    assert sampler.cache_info() == (2, 3, 2)
    sampler.run([(flip(2), [1])]).result()
    assert sampler.cache_info() == (2, 4, 2)


def test_a_large_plan_is_kept_alone(monkeypatch):
    monkeypatch.setattr(plans, "MOST_BYTES", 16 << 12)
    sampler = SamplerV2()
    sampler.run([(flip(qubits), [1]) for qubits in (1, 2, 13, 13)]).result()
    assert sampler.cache_info() == (1, 3, 1)


def test_threads_may_share_a_primitive():
    estimator, angles = EstimatorV2(), np.linspace(0, 3, 40)
    with ThreadPoolExecutor(4) as pool:
        found = list(pool.map(lambda angle: evs(estimator, flip(12), "I" * 11 + "Z", [angle]), angles))
    np.testing.assert_allclose(found, np.cos(angles), atol=1e-12)


@pytest.mark.parametrize("duplicate", [copy.deepcopy, lambda each: pickle.loads(pickle.dumps(each))])
def test_a_copy_starts_without_plans(duplicate):
    estimator, device = EstimatorV2(), qml.device("ketwarp.qubit")
    evs(estimator, flip(1), "Z", [1])
    device.execute(tape())
    assert duplicate(estimator).cache_info() == duplicate(device).cache_info() == (0, 0, 0)
    assert evs(duplicate(estimator), flip(1), "Z", [1]) == pytest.approx(np.cos(1))


def tape(angle=0.3, phase=0.5, word="XY", on=True, weight=2.0, wire=1, measure=qml.expval):
    operators = [
        qml.RY(angle, 0),
        qml.QubitUnitary(qml.Rot.compute_matrix(phase, 1, 2), 1),
        qml.PauliRot(0.7, word, [0, 1]),
        qml.ctrl(qml.Rot(1, 2, angle, 0), 1, control_values=[on]),
    ]
    return qml.tape.QuantumScript(operators, [measure(weight * qml.X(0) @ qml.Z(wire) + qml.Y(0))])


@pytest.mark.parametrize(
    ("before", "after", "hits"),
    [
        ({}, {"angle": 1.0}, True),
        ({"measure": qml.var}, {"measure": qml.var, "angle": 1.0, "weight": 3.0}, True),
        ({}, {"phase": 0.5 + 1e-8}, False),
        ({}, {"word": "YY"}, False),
        ({}, {"on": False}, False),
        ({}, {"weight": 2 + 1e-8}, False),
        ({}, {"wire": 2}, False),
    ],
)
def test_the_device_follows_a_change(before, after, hits):
    device = qml.device("ketwarp.qubit")
    for each in (tape(**before), tape(**after)):
        assert device.execute(each) == pytest.approx(qml.device("default.qubit").execute(each), abs=1e-12)
    assert device.cache_info() == ((1, 1, 1) if hits else (0, 2, 2))


@pytest.mark.parametrize(
    ("arguments", "made"), [({}, 1), ({"device_vjp": True}, 1), ({"diff_method": "parameter-shift"}, 2)]
)
def test_training_plans_only_in_its_first_step(arguments, made):
    device = qml.device("ketwarp.qubit")

    @qml.qnode(device, **arguments)
    def cost(weights):
        qml.StronglyEntanglingLayers(weights, range(2))
        return qml.expval(qml.Z(0))

    weights = qml.numpy.ones((1, 2, 3))
    for _ in range(3):
        weights = qml.GradientDescentOptimizer().step(cost, weights)
    assert device.cache_info().misses == made
    assert device.cache_info().hits >= 2 * made
