"""What Qiskit's own primitives cannot run, against Aer."""

import numpy as np
import pytest
import qiskit_circuits
from program import SHOTS, assert_same_distribution
from qiskit import ClassicalRegister, QuantumCircuit, QuantumRegister, transpile
from qiskit.circuit import Parameter, library
from qiskit.circuit.classical import expr, types
from qiskit.providers.fake_provider import GenericBackendV2
from qiskit.quantum_info import DensityMatrix, Kraus, random_quantum_channel, random_statevector
from qiskit_aer import AerSimulator, noise
from qiskit_aer.primitives import EstimatorV2 as AerEstimator
from qiskit_aer.primitives import SamplerV2 as AerSampler
from qiskit_cases import evs, on, random_observable

from ketwarp.qiskit import EstimatorV2, SamplerV2, Simulator

ONE_THREAD = {"max_parallel_threads": 1}


def counts(sampler, circuit, shots=SHOTS):
    return sampler.run([circuit], shots=shots).result()[0].join_data().get_counts()


@pytest.mark.parametrize("seed", range(3))
def test_control_flow_gives_aers_shots(seed, backend):
    circuit = qiskit_circuits.dynamic(np.random.default_rng(seed), 3)
    lowered = transpile(circuit, AerSimulator(), optimization_level=0)
    expected = counts(AerSampler(seed=seed, options={"backend_options": ONE_THREAD}), lowered)
    assert_same_distribution(counts(SamplerV2(seed=seed, options=on(backend)), circuit), expected)


CONDITIONS = [
    (lambda a, b: (a, 5), lambda a, b: a == 5),
    (lambda a, b: (b[1], False), lambda a, b: not b & 2),
    (lambda a, b: expr.equal(expr.bit_not(a), b), lambda a, b: 7 - a == b),
    (lambda a, b: expr.less(expr.bit_xor(a, b), 3), lambda a, b: a ^ b < 3),
    (lambda a, b: expr.logic_and(a, b), lambda a, b: a and b),
    (lambda a, b: expr.logic_or(expr.logic_not(a), b[0]), lambda a, b: not a or b & 1),
    (lambda a, b: expr.greater_equal(expr.shift_left(a, 1), b), lambda a, b: a * 2 % 8 >= b),
    (lambda a, b: expr.not_equal(expr.sub(a, b), 6), lambda a, b: (a - b) % 8 != 6),
    (lambda a, b: expr.less_equal(expr.mul(a, b), expr.div(a, 2)), lambda a, b: a * b % 8 <= a // 2),
    (lambda a, b: expr.index(expr.add(a, b), 2), lambda a, b: (a + b) & 4),
    (lambda a, b: expr.equal(expr.cast(a, types.Uint(2)), 1), lambda a, b: a % 4 == 1),
]


@pytest.mark.parametrize(("condition", "holds"), CONDITIONS)
def test_conditions(condition, holds):
    a, b, flag = ClassicalRegister(3, "a"), ClassicalRegister(3, "b"), ClassicalRegister(1, "flag")
    circuit = QuantumCircuit(QuantumRegister(7), flag, a, b)
    circuit.h(range(6))
    circuit.measure(range(6), [*a, *b])
    with circuit.if_test(condition(a, b)):
        circuit.x(6)
    circuit.measure(6, flag)
    data = SamplerV2(seed=1).run([circuit]).result()[0].data
    seen = set(zip(*(data[name].array[:, 0].tolist() for name in ("a", "b", "flag")), strict=True))
    assert seen == {(x, y, int(bool(holds(x, y)))) for x in range(8) for y in range(8)}


@pytest.mark.parametrize("jump", ["break_loop", "continue_loop", None])
def test_for_loops_count_and_jump(jump):
    circuit = QuantumCircuit(2, 2)
    with circuit.for_loop([1, 2, 4]) as turn:
        circuit.x(0)
        circuit.measure(0, 0)
        with circuit.if_test((0, 0)):  # in the second turn
            if jump:
                getattr(circuit, jump)()
        circuit.ry(0.3 * turn, 1)
    total = {"break_loop": 1, "continue_loop": 5, None: 7}[jump]
    assert evs(EstimatorV2(), circuit, "ZI") == pytest.approx(np.cos(0.3 * total), abs=1e-12)


def test_a_measurement_that_no_shot_reaches_leaves_zeros():
    circuit = QuantumCircuit(2, 2)
    circuit.x([0, 1])
    with circuit.if_test((0, 1)):
        circuit.measure(1, 1)
    assert counts(SamplerV2(), circuit, 5) == {"00": 5}


def test_variables_are_refused():
    circuit = QuantumCircuit(1, 1)
    circuit.add_var("flag", True)
    with pytest.raises(NotImplementedError, match="store"):
        counts(SamplerV2(), circuit)


@pytest.mark.parametrize("dynamic", [False, True])
@pytest.mark.parametrize("method", ["automatic", "statevector"])
def test_an_estimate_is_taken_after_measurements_and_resets(dynamic, method, backend):
    rng = np.random.default_rng(1)
    circuit = QuantumCircuit(3, 1)
    circuit.initialize(random_statevector(8, seed=1))
    if dynamic:
        circuit.reset(0)
        circuit.cry(1, 2, 0)
    state = DensityMatrix(circuit).evolve(Kraus([np.diag([1, 0]), np.diag([0, 1])]), [1])
    circuit.measure(1, 0)
    observable = random_observable(rng, 3, 40)
    options = on(backend) | {"run_options": {"method": method, "seed_simulator": 1, "shots": 20000}}
    data = EstimatorV2(options=options).run([(circuit, observable)]).result()[0].data
    assert (0 < data.stds < 0.05) if dynamic and method == "statevector" else data.stds == 0
    assert data.evs == pytest.approx(state.expectation_value(observable).real, abs=5 * data.stds + 1e-12)


def noisy_case():
    model = noise.NoiseModel()
    model.add_all_qubit_quantum_error(noise.amplitude_damping_error(0.2), ["u", "tagged", "reset"])
    model.add_all_qubit_quantum_error(noise.depolarizing_error(0.1, 2), "cx")
    model.add_quantum_error(Kraus(random_quantum_channel(4, rank=3, seed=1)), "cx", [3, 1])
    model.add_quantum_error(noise.thermal_relaxation_error(50, 70, 20, 0.1), "u", [3])
    model.add_all_qubit_quantum_error(noise.pauli_error([("X", 0.2), ("I", 0.8)]), "measure")
    model.add_all_qubit_readout_error([[0.95, 0.05], [0.2, 0.8]])
    model.add_readout_error([[0.7, 0.3], [0, 1]], [3])

    circuit = QuantumCircuit(5, 3)
    for qubit in (3, 1, 4):
        circuit.u(qubit, 1, 2, qubit)
    circuit.cx(3, 1)
    circuit.append(library.RYGate(1, label="tagged"), [1])
    circuit.append(library.UGate(1, 2, 3, label="spared"), [4])
    circuit.cx(1, 3)
    circuit.cx(4, 3)
    circuit.append(noise.phase_damping_error(0.3).tensor(noise.amplitude_damping_error(0.4)), [4, 1])
    circuit.append(Kraus(random_quantum_channel(2, seed=2)), [3])
    return circuit, model


def test_noisy_estimates_are_aers(backend):
    circuit, model = noisy_case()
    observables = [random_observable(np.random.default_rng(seed), 5, 200) for seed in range(2)]
    aer = AerEstimator(options={"backend_options": {"noise_model": model, "method": "density_matrix"}})
    ours = EstimatorV2(options=on(backend) | {"run_options": {"noise_model": model}})
    for _ in range(2):
        np.testing.assert_allclose(evs(ours, circuit, observables), evs(aer, circuit, observables), atol=1e-7)
        model.add_all_qubit_quantum_error(noise.depolarizing_error(0.3, 1), "spared", warnings=False)


def assert_estimates_are_aers(circuit, model=None):
    options = {"backend_options": {"noise_model": model, "method": "density_matrix"}}
    observable = random_observable(np.random.default_rng(1), circuit.num_qubits, 200)
    expected = evs(AerEstimator(options=options), circuit, observable)
    np.testing.assert_allclose(evs(EstimatorV2(options=options), circuit, observable), expected, atol=1e-7)


def spread(qubits):
    circuit = QuantumCircuit(qubits)
    for qubit in range(qubits):
        circuit.u(0.5 + qubit, 1, 2, qubit)
    return circuit


@pytest.mark.parametrize("label", [None, "tagged"])
@pytest.mark.parametrize("name", ["XY", "pauli", "tagged"])
def test_a_pauli_gate_has_the_noise_of_its_letters(name, label):
    gate = library.PauliGate("XY")
    gate.label = label
    circuit = spread(2)
    circuit.append(gate, [0, 1])
    model = noise.NoiseModel()
    model.add_all_qubit_quantum_error(noise.depolarizing_error(0.3, 2), name)
    assert_estimates_are_aers(circuit, model)


@pytest.mark.parametrize(
    "gate",
    [library.CXGate(ctrl_state=0), library.CPhaseGate(0.4, ctrl_state=0), library.CCXGate(ctrl_state=1)],
)
def test_open_controls_have_the_noise_of_their_flips(gate):
    model = noise.NoiseModel()
    model.add_all_qubit_quantum_error(noise.amplitude_damping_error(0.2), "x")
    model.add_all_qubit_quantum_error(noise.depolarizing_error(0.3, 2), ["cx", "cp"])
    model.add_all_qubit_quantum_error(noise.depolarizing_error(0.1, 3), "ccx")
    circuit = spread(3)
    circuit.append(gate, [2, 0, 1][: gate.num_qubits])
    assert_estimates_are_aers(circuit, model)


WIDE_CHANNELS = {
    "kraus": lambda: Kraus(random_quantum_channel(8, rank=5, seed=1)),
    "unitary": lambda: Kraus(random_quantum_channel(8, rank=1, seed=1)),
    "product": lambda: noise.amplitude_damping_error(1).tensor(noise.depolarizing_error(0.2, 2)),
    "paulis": lambda: noise.PauliError(["XYZI", "IIII", "ZIIX"], [0.1, 0.7, 0.2]),
    "lindblad": lambda: noise.PauliLindbladError(["XYZI", "IIYI", "ZIIX"], [0.1, 0.3, 0.2]),
}


@pytest.mark.parametrize("name", WIDE_CHANNELS)
def test_channels_on_more_than_two_qubits(name):
    channel = WIDE_CHANNELS[name]()
    circuit = spread(4)
    for qubits in ([3, 0, 2, 1], [0, 1, 3, 2]):
        circuit.append(channel, qubits[: channel.num_qubits])
    assert_estimates_are_aers(circuit)
    circuit.measure_all()
    expected = counts(AerSampler(seed=1, options={"backend_options": ONE_THREAD}), circuit)
    assert_same_distribution(counts(SamplerV2(seed=1), circuit), expected)


def relaxing_model():
    device = GenericBackendV2(2, seed=1, control_flow=True)
    model = noise.NoiseModel.from_backend(device, gate_error=False, readout_error=False)
    return model, device.qubit_properties(1).t1


def test_delays_relax_inside_control_flow_and_for_each_duration():
    model, t1 = relaxing_model()
    estimator = EstimatorV2(options={"backend_options": {"noise_model": model, "shots": 20000}})
    circuit = QuantumCircuit(2, 1)
    circuit.y(1)  # The device has no such gate, so it takes no time.
    with circuit.for_loop(range(3)):
        circuit.delay(Parameter("time"), 1, unit="s")
    times = np.array([t1 / 10, t1 / 2])
    expected = 1 - 2 * np.exp(-3 * times / t1)
    np.testing.assert_allclose(evs(estimator, circuit, "ZI", times[:, None]), expected, atol=1e-7)

    branched = QuantumCircuit(2, 1)
    with branched.if_test((0, 0)):
        branched.x(1)
        branched.delay(t1, 1, unit="s")
    assert evs(estimator, branched, "ZI") == pytest.approx(1 - 2 / np.e, abs=0.04)


def test_a_model_is_translated_once(mocker):
    model = noise.NoiseModel.from_backend(GenericBackendV2(2, seed=1))
    circuit = QuantumCircuit(2)
    circuit.sx(0)
    circuit.cx(0, 1)
    circuit.delay(100, 1)
    estimator = EstimatorV2(options={"backend_options": {"noise_model": model}})
    translations = mocker.spy(noise.QuantumError, "to_quantumchannel")
    first = evs(estimator, circuit, "ZZ")
    count = translations.call_count
    assert evs(estimator, circuit, "ZZ") == first
    assert translations.call_count == count > 0


@pytest.mark.parametrize("kind", [AerSimulator, Simulator])
def test_from_backend_follows_a_simulators_options(kind):
    simulator = kind()
    estimator = EstimatorV2.from_backend(simulator)
    model = noise.NoiseModel()
    model.add_all_qubit_quantum_error(noise.pauli_error([("X", 1)]), "x")
    circuit = QuantumCircuit(1)
    circuit.x(0)
    for each, expected in [(model, 1), (None, -1)]:
        simulator.set_options(noise_model=each)
        assert evs(estimator, circuit, "Z") == pytest.approx(expected)


def test_noisy_shots_are_aers(backend):
    circuit, model = noisy_case()
    circuit.measure([3, 4], [0, 1])
    with circuit.if_test((0, 1)):
        circuit.u(2, 0, 0, 1)
    circuit.measure(1, 2)
    options = {"run_options": {"noise_model": model, **ONE_THREAD}}
    found = counts(SamplerV2(seed=1, options=options | on(backend)), circuit)
    assert_same_distribution(found, counts(AerSampler(seed=1, options=options), circuit))


def test_from_backend_takes_the_noise_of_a_device():
    device = GenericBackendV2(4, seed=1)
    circuit = QuantumCircuit(3)
    circuit.h(0)
    circuit.cx(0, [1, 2])
    circuit.delay(50, 1, unit="us")
    circuit = transpile(circuit, device, seed_transpiler=1, scheduling_method="alap")
    observables = [random_observable(np.random.default_rng(1), 4, 100)]
    expected = evs(
        AerEstimator.from_backend(AerSimulator.from_backend(device, method="density_matrix")),
        circuit,
        observables,
    )
    assert abs(evs(EstimatorV2(), circuit, observables) - expected) > 0.01
    for source in (device, AerSimulator.from_backend(device)):
        np.testing.assert_allclose(
            evs(EstimatorV2.from_backend(source), circuit, observables), expected, atol=1e-7
        )


def test_noise_that_cannot_be_placed_is_refused():
    model = noise.NoiseModel()
    model.add_all_qubit_quantum_error(noise.depolarizing_error(0.1, 3), "ccx")
    estimator = EstimatorV2(options={"backend_options": {"noise_model": model}})
    wide = noise.pauli_error([("XXXXXX", 0.1), ("IIIIII", 0.9)])
    for operation, message in [(wide, "at most 5 qubits"), (library.QFTGate(6), "transpile")]:
        circuit = QuantumCircuit(6)
        circuit.append(operation, range(6))
        with pytest.raises(NotImplementedError, match=message):
            evs(estimator, circuit, "ZZZZZZ")


def test_wide_circuits_run_in_parts():
    registers = [ClassicalRegister(2, f"c{k}") for k in range(40)]
    circuit = QuantumCircuit(QuantumRegister(80), *registers)
    for k, register in enumerate(registers):
        circuit.h(2 * k)
        circuit.measure(2 * k, register[0])
        with circuit.if_test((register, 1)):
            circuit.x(2 * k + 1)
        circuit.measure(2 * k + 1, register[1])
    model = noise.NoiseModel()
    model.add_all_qubit_quantum_error(noise.pauli_error([("X", 0.4), ("I", 0.6)]), "x")
    model.add_readout_error(noise.ReadoutError([[0.8, 0.2], [0, 1]]), [79])
    sampler = SamplerV2(seed=1, options={"backend_options": {"noise_model": model}})
    for found in (
        counts(sampler, circuit, 10000),
        Simulator(noise_model=model).run(circuit, shots=10000, seed_simulator=1).result().get_counts(),
    ):
        bits = np.array([[int(digit) for digit in reversed(key.replace(" ", ""))] for key in found])
        assert bits.shape == (10000, 80)
        assert np.all(bits[:, 1:78:2] <= bits[:, 0:78:2])
        np.testing.assert_allclose(bits.mean(axis=0), [0.5, 0.3] * 39 + [0.5, 0.44], atol=0.025)
