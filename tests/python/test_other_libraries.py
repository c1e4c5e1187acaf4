from pathlib import Path

import networkx as nx
import numpy as np
import openfermion
import pandas as pd
import pennylane as qml
import pytest
from qiskit import QuantumCircuit, transpile
from qiskit.circuit import Parameter, ParameterVector
from qiskit.circuit.library import StatePreparation
from qiskit.quantum_info import Pauli, SparseObservable, SparsePauliOp, Statevector, random_unitary

import ketwarp as kw


@pytest.mark.parametrize(
    "theirs",
    [
        SparsePauliOp(["YIZ", "III"], [0.5, -2]),
        SparseObservable.from_list([("YI0", 1), ("YII", -0.5), ("III", -2)]),
        0.5 * openfermion.QubitOperator("Z0 Y2") - 2 * openfermion.QubitOperator(""),
        0.5 * qml.Y(2) @ qml.Z(0) - 2 * qml.I(1),
        (0.5 * qml.Y(2) @ qml.Z(0) - 2 * qml.I(1)).pauli_rep,
        qml.Hermitian(np.kron([[0, -0.5j], [0.5j, 0]], np.diag([1, -1])) - 2 * np.eye(4), [2, 0]),
    ],
)
def test_operators_go_in_as_they_are(theirs):
    assert kw.PauliSum(theirs) == kw.PauliSum("0.5 Z0 Y2 - 2")
    assert kw.exact(theirs)[0].energy == pytest.approx(-2.5)
    with pytest.raises(TypeError, match="not a single one"):
        kw.run(kw.Circuit(3), observables=theirs)


def test_what_an_operator_says_beyond_its_terms():
    assert kw.PauliSum(Pauli("-iXZ")) == -1j * kw.PauliSum("Z0 X1")
    assert kw.exact(SparsePauliOp("IIZ"))[0].state.qubits == 3
    with pytest.raises(ValueError, match="numbers from 0"):
        kw.PauliSum(qml.Z("a"))


def test_fermions_keep_their_small_terms():
    hopping = openfermion.FermionOperator("2^ 0", 0.3 + 0.1j) + openfermion.FermionOperator(
        "0^ 2", 0.3 - 0.1j
    )
    for theirs in (hopping, openfermion.get_interaction_operator(openfermion.fermi_hubbard(2, 1, 1.0, 4.0))):
        assert (kw.PauliSum(theirs) - kw.PauliSum(openfermion.jordan_wigner(theirs))).simplified().terms == []
    assert kw.PauliSum(openfermion.FermionOperator("0^ 0", 2e-10)) == kw.PauliSum("1e-10 - 1e-10 Z0")


def test_circuits_of_qiskit_keep_their_state_and_parameters(rng):
    a, t = Parameter("a + 1"), ParameterVector("θ", 11)
    inner = QuantumCircuit(2, global_phase=a)
    inner.rzz(a * t[10] - 1e-7, 0, 1)
    theirs = QuantumCircuit(5, global_phase=0.4)
    theirs.append(StatePreparation([0.6, 0, 0, 0.8j]), [4, 1])
    theirs.ry((t[2].sin() + 2).log() / 3, 3)
    theirs.rx(-(t[10] ** 2) + abs(a).arctan() * (-a).exp(), 0)
    theirs.append(inner.to_gate().control(1, annotated=True), [3, 4, 0])
    theirs.unitary(random_unitary(4, seed=1), [1, 3])
    circuit = kw.Circuit.from_qiskit(theirs)
    assert circuit.parameters == tuple(parameter.name for parameter in theirs.parameters)
    values = rng.normal(size=3)
    expected = Statevector(theirs.assign_parameters(values)).data
    np.testing.assert_allclose(kw.simulate(theirs, values).to_numpy(), expected, atol=1e-12)
    np.testing.assert_allclose(Statevector(circuit.to_qiskit(values)).data, expected, atol=1e-12)


def test_a_found_circuit_goes_to_qiskit_with_its_count_of_cx():
    molecule = kw.Molecule.read(Path(__file__).parents[2] / "examples/lih.fcidump")
    found = kw.vqe(molecule, "adapt", max_excitations=6)
    theirs = found.circuit.to_qiskit().assign_parameters(found.named_parameters)
    np.testing.assert_allclose(Statevector(theirs).data, found.state.to_numpy(), atol=1e-12)
    assert (
        transpile(theirs, basis_gates=["cx", "u"], optimization_level=0).count_ops()["cx"] == found.cx_count
    )


def test_pandas_goes_by_label():
    circuit = kw.Circuit(1)
    circuit.gate("ry", [0], [circuit.parameter("a") + 2 * circuit.parameter("b")])
    table = pd.DataFrame({"name": ["x", "y"], "b": [0.1, 0.2], "a": [0.3, 0.5]})
    np.testing.assert_allclose(kw.sweep(circuit, ["Z0"], table).expectations[:, 0], np.cos([0.5, 0.9]))
    objective = kw.Objective(circuit, "Z0")
    assert objective(table.iloc[1]) == objective(pd.Series([0.5, 0.2])) == pytest.approx(np.cos(0.9))
    with pytest.raises(ValueError, match="none is 'b'"):
        objective(pd.Series({"a": 0.5, "B": 0.2}))


def test_graphs_of_networkx_keep_their_names_and_weights():
    graph = nx.MultiGraph([("z", "y", {"weight": 2}), ("y", "x"), ("y", "x"), ("x", "z", {"weight": -5})])
    graph.add_node("alone")
    found = kw.qaoa(graph, 2, seed=1)
    assert found.best == found.optimal == nx.cut_size(graph, found.chosen, weight="weight") == 4
    assert kw.qaoa(nx.Graph([(2, 0), (0, 1)])).vertices == [0, 1, 2]
    with pytest.raises(ValueError, match="undirected"):
        kw.qaoa(nx.DiGraph(graph))
