"""Fresh exports from Qiskit give Qiskit's own results. Its exporters drop the global phase."""

import numpy as np
import pytest
import qiskit_circuits as circuits
from program import assert_same_distribution, assert_same_up_to_phase, counts, state
from qiskit import QuantumCircuit, qasm2, qasm3
from qiskit.circuit import Parameter, library
from qiskit.quantum_info import Statevector

EXPORTERS = {2: qasm2.dumps, 3: qasm3.dumps}


@pytest.mark.parametrize("version", EXPORTERS)
@pytest.mark.parametrize("build", [circuits.every_standard_gate, circuits.controlled_and_custom_gates])
@pytest.mark.parametrize("seed", range(8))
def test_states(version, build, seed):
    circuit = build(np.random.default_rng(seed))
    assert_same_up_to_phase(state(EXPORTERS[version](circuit), circuit.num_qubits), Statevector(circuit).data)


@pytest.mark.parametrize("seed", range(8))
def test_parameters_bind_by_name(seed):
    rng = np.random.default_rng(seed)
    circuit = circuits.parameterised(rng)
    values = {parameter.name: rng.uniform(-3, 3) for parameter in circuit.parameters}
    found = state(qasm3.dumps(circuit), circuit.num_qubits, values)
    assert_same_up_to_phase(found, Statevector(circuit.assign_parameters(values)).data)


@pytest.mark.parametrize("version", EXPORTERS)
def test_many_controls_and_a_gate_on_no_qubits(version):
    circuit = circuits.spread(np.random.default_rng(0), sizes=(7,))
    circuit.mcx([0, 1, 2, 3, 4, 6], 5)
    if version == 3:
        circuit.append(library.GlobalPhaseGate(0.4), [])
    assert_same_up_to_phase(state(EXPORTERS[version](circuit), 7), Statevector(circuit).data)


def test_a_custom_gate_with_a_parameter():
    angle = Parameter("alpha")
    layer = QuantumCircuit(2, name="layer")
    layer.ry(angle, 0)
    layer.crx(2 * angle, 0, 1)
    circuit = QuantumCircuit(3)
    circuit.append(layer.to_gate(), [2, 0])
    circuit.append(layer.to_gate().inverse(), [0, 1])
    found = state(qasm3.dumps(circuit), 3, {"alpha": 1.1})
    assert_same_up_to_phase(found, Statevector(circuit.assign_parameters([1.1])).data)


@pytest.mark.parametrize("version", EXPORTERS)
@pytest.mark.parametrize("seed", range(4))
def test_dynamic_circuits_sample_as_in_aer(version, seed):
    circuit = circuits.dynamic(np.random.default_rng(seed), version)
    assert_same_distribution(counts(EXPORTERS[version](circuit)), circuits.aer_counts(circuit))
