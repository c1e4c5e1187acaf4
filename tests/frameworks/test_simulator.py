"""The back end against AerSimulator."""

import numpy as np
import pytest
import qiskit_circuits
from program import SHOTS, assert_same_distribution
from qiskit import ClassicalRegister, QuantumCircuit, QuantumRegister, transpile
from qiskit.circuit import Parameter, library
from qiskit.primitives import BackendEstimatorV2, BackendSamplerV2
from qiskit.providers import JobStatus
from qiskit.providers.fake_provider import GenericBackendV2
from qiskit.quantum_info import SparsePauliOp, Statevector
from qiskit_aer import AerSimulator, noise

from ketwarp.qiskit import Simulator


def run(simulator, circuit, **options):
    lowered = transpile(circuit, simulator, seed_transpiler=1)
    return simulator.run(lowered, seed_simulator=1, max_parallel_threads=1, **options).result()


def cx_noise():
    model = noise.NoiseModel()
    model.add_all_qubit_quantum_error(noise.depolarizing_error(0.2, 2), "cx")
    return model


def test_results_have_aers_form():
    angle = Parameter("angle")
    circuit = QuantumCircuit(QuantumRegister(2), ClassicalRegister(1), ClassicalRegister(70), name="flip")
    circuit.metadata = {"tag": 1}
    circuit.rx(angle, 0)
    circuit.x(1)
    circuit.measure([0, 1], [0, 69])
    ours, theirs = (
        kind().run([circuit], parameter_binds=[{angle: [0, np.pi]}], shots=3, memory=True).result()
        for kind in (Simulator, AerSimulator)
    )
    assert ours.get_counts() == theirs.get_counts()
    assert ours.get_memory(1) == theirs.get_memory(1)
    assert ours.results[1].header.items() <= theirs.results[1].header.items()


def test_transpiled_control_flow_gives_aers_shots():
    circuit = qiskit_circuits.dynamic(np.random.default_rng(1), 3)
    assert_same_distribution(
        *(run(kind(), circuit, shots=SHOTS).get_counts() for kind in (Simulator, AerSimulator))
    )


@pytest.mark.parametrize(
    "make",
    [lambda kind: kind(noise_model=cx_noise()), lambda kind: kind.from_backend(GenericBackendV2(4, seed=1))],
)
def test_transpiling_leads_to_the_noisy_gates(make):
    circuit = QuantumCircuit(3)
    circuit.x([0, 1])
    circuit.ccx(0, 1, 2)
    circuit.measure_all()
    found, expected = (
        run(make(kind), circuit, shots=SHOTS).get_counts() for kind in (Simulator, AerSimulator)
    )
    assert len(found) > 1
    assert_same_distribution(found, expected)


@pytest.mark.parametrize("model", [None, cx_noise()])
def test_saves_are_aers(model):
    circuit = QuantumCircuit(4, global_phase=0.3)
    circuit.u(1, 2, 3, 3)
    circuit.cx(3, 0)
    circuit.u(2, 1, 0.5, 1)
    circuit.cx(1, 3)
    circuit.save_density_matrix([3, 0])
    circuit.save_probabilities([1, 2, 0])
    circuit.save_probabilities_dict([3, 2], label="sparse")
    circuit.save_probabilities([2], label="idle")
    circuit.h(0)
    circuit.save_expectation_value(SparsePauliOp(["XZ", "ZY"], [0.5, 2]), [0, 1])
    if model is None:
        circuit.save_statevector()
        circuit.save_amplitudes([1, 11, 5])
        circuit.save_amplitudes_squared([1, 11])
    method = "statevector" if model is None else "density_matrix"
    found, expected = (
        kind(noise_model=model, method=method).run(circuit).result().data()
        for kind in (Simulator, AerSimulator)
    )
    assert found.pop("sparse") == pytest.approx(expected.pop("sparse"))
    assert found.keys() == expected.keys()
    for label, value in found.items():
        np.testing.assert_allclose(np.asarray(value), np.asarray(expected[label]), atol=1e-7)


def test_a_saved_state_survives_transpiling():
    circuit = QuantumCircuit(3)
    circuit.initialize([0.6, 0.8j], 1)
    circuit.append(library.MCXGate(2, ctrl_state=1), [1, 2, 0])
    expected = Statevector(circuit)
    circuit.save_statevector()
    circuit.measure_all()
    result = run(Simulator(), circuit, shots=20)
    assert result.get_statevector() == expected
    assert set(result.get_counts()) == {"000", "011"}


def test_qiskits_own_primitives_run_on_it():
    circuit = QuantumCircuit(2)
    circuit.x(0)
    assert BackendEstimatorV2(backend=Simulator()).run([(circuit, "IZ")]).result()[0].data.evs == -1
    circuit.measure_all()
    shots = BackendSamplerV2(backend=Simulator()).run([circuit], shots=4).result()[0].data.meas
    assert shots.get_counts() == {"01": 4}


def test_refuses_what_it_cannot_run():
    with pytest.raises(ValueError, match="unknown option 'shot'"):
        Simulator(shot=5)
    unbound, collapsed, each_shot = (QuantumCircuit(1, 1) for _ in range(3))
    unbound.rx(Parameter("angle"), 0)
    collapsed.measure(0, 0)
    collapsed.save_statevector()
    each_shot.save_statevector(pershot=True)
    for circuit, error, message in [
        (unbound, ValueError, "angle of .* must be assigned"),
        (collapsed, NotImplementedError, "no single state"),
        (each_shot, NotImplementedError, "each shot"),
    ]:
        job = Simulator().run(circuit)
        assert job.status() == JobStatus.ERROR
        with pytest.raises(error, match=message):
            job.result()
