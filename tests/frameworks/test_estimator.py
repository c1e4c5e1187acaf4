import numpy as np
import pytest
import qiskit_circuits
from qiskit import QuantumCircuit, transpile
from qiskit.circuit import Gate, Parameter, library
from qiskit.circuit.random import random_circuit
from qiskit.primitives import StatevectorEstimator
from qiskit.providers import JobStatus
from qiskit.providers.fake_provider import GenericBackendV2
from qiskit.quantum_info import SparseObservable, SparsePauliOp, random_unitary
from qiskit.synthesis import LieTrotter, SuzukiTrotter
from qiskit_aer.primitives import EstimatorV2 as AerEstimator
from qiskit_cases import STATIC, assert_estimates_agree, evs, holding, on, random_observable

from ketwarp.qiskit import EstimatorV2, SamplerV2


@pytest.mark.parametrize("seed", range(2))
@pytest.mark.parametrize("make", STATIC)
def test_agrees_with_the_statevector_estimator(make, seed, backend):
    rng = np.random.default_rng(seed)
    circuit = make(rng)
    observables = [[random_observable(rng, circuit.num_qubits)] for _ in range(2)]
    values = rng.uniform(-3, 3, (2, circuit.num_parameters))
    estimator = EstimatorV2(options=on(backend))
    assert_estimates_agree(estimator, circuit, observables, values)
    # With a number changed, none is built into the plan.
    circuit.rx(1, 0)
    evs(estimator, circuit, observables, values)
    circuit.data.pop()
    circuit.rx(2, 0)
    assert_estimates_agree(estimator, circuit, observables, values)


@pytest.mark.parametrize("qubits", [1, 2, 7, 12, 15])
def test_agrees_on_qiskits_random_circuits(qubits, backend):
    rng = np.random.default_rng(qubits)
    circuit = random_circuit(qubits, 12, seed=qubits)
    observable = random_observable(rng, qubits) + SparsePauliOp.from_sparse_list([("Z", [0], 1)], qubits)
    assert_estimates_agree(EstimatorV2(options=on(backend)), circuit, observable)


@pytest.mark.parametrize(
    ("observables", "bindings"),
    [((), ()), ((3,), ()), ((), (3,)), ((6,), (6,)), ((2, 1), (3,)), ((5, 1, 2), (5, 2, 1)), ((1,), (1, 1))],
)
def test_broadcasts(observables, bindings, backend):
    rng = np.random.default_rng(1)
    circuit = qiskit_circuits.parameterised(rng)
    table = np.empty(observables, object)
    for index in np.ndindex(observables):
        table[index] = random_observable(rng, 5, 3)
    values = rng.uniform(-3, 3, (*bindings, 3))
    assert_estimates_agree(EstimatorV2(options=on(backend)), circuit, table.tolist(), values)


def test_takes_no_bindings_at_all():
    circuit = qiskit_circuits.parameterised(np.random.default_rng(1))
    assert evs(EstimatorV2(), circuit, "ZZZZZ", np.empty((0, 3))).shape == (0,)


def test_binds_by_name():
    circuit = qiskit_circuits.parameterised(np.random.default_rng(2))
    assert_estimates_agree(EstimatorV2(), circuit, "ZXIYZ", {"θ": [1, 2], ("t2", "t10"): [[3, 4], [5, 6]]})


def test_takes_projectors():
    circuit = qiskit_circuits.every_standard_gate(np.random.default_rng(3))
    observable = SparseObservable.from_list([("0+IrZ", 2), ("1-lXI", -1)])
    expected = evs(StatevectorEstimator(), circuit, SparsePauliOp.from_sparse_observable(observable))
    assert evs(EstimatorV2(), circuit, observable) == pytest.approx(expected, abs=1e-12)


def test_takes_a_circuit_without_gates():
    assert_estimates_agree(EstimatorV2(), QuantumCircuit(2), ["ZI", "XZ", "II"])


@pytest.mark.parametrize(
    "synthesis", [LieTrotter(reps=2), SuzukiTrotter(4), SuzukiTrotter(2, reps=3, preserve_order=False)]
)
def test_an_evolution_is_its_product_formula(synthesis):
    rng = np.random.default_rng(4)
    gate = library.PauliEvolutionGate(random_observable(rng, 4, 6), Parameter("t"), synthesis=synthesis)
    circuit, observable = holding(rng, [gate]), random_observable(rng, 5)
    expected = evs(StatevectorEstimator(), circuit.decompose(), observable, [0.7])
    assert evs(EstimatorV2(), circuit, observable, [0.7]) == pytest.approx(expected, abs=1e-11)


def test_idle_qubits_of_a_transpiled_circuit_cost_nothing():
    rng = np.random.default_rng(5)
    circuit, observable = qiskit_circuits.parameterised(rng), random_observable(rng, 5)
    line = [[k, k + 1] for k in range(99)]
    device = GenericBackendV2(100, coupling_map=line, seed=1, noise_info=False)
    mapped = transpile(
        circuit, device, initial_layout=[93, 90, 94, 91, 92], optimization_level=1, seed_transpiler=1
    )
    idle = SparsePauliOp.from_sparse_list([("Z", [3], 2), ("XZ", [70, 91], 5)], 100)
    found = evs(EstimatorV2(), mapped, observable.apply_layout(mapped.layout) + idle, [1, 2, 3])
    assert found == pytest.approx(evs(StatevectorEstimator(), circuit, observable, [1, 2, 3]) + 2, abs=1e-10)


@pytest.mark.parametrize("shape", [(), (2, 3)])
def test_results_are_those_of_aer(shape):
    circuit = library.real_amplitudes(3)
    circuit.metadata = {"tag": 1}
    values = np.random.default_rng(6).uniform(size=(*shape, circuit.num_parameters))
    pubs = [(circuit, "ZXI", values), (circuit, "XXZ", values, 0.5), (circuit, "XXZ", values, 0)]
    options = {"default_precision": 0.1, "run_options": {"seed_simulator": 7}}
    options["backend_options"] = {"method": "statevector", "fusion_enable": False, "max_parallel_threads": 1}
    for precision in (None, 0.01):
        found = EstimatorV2(options=options).run(pubs, precision=precision).result()
        expected = AerEstimator(options=options).run(pubs, precision=precision).result()
        assert found.metadata == expected.metadata
        for ours, theirs in zip(found, expected, strict=True):
            np.testing.assert_allclose(ours.data.evs, theirs.data.evs, rtol=0, atol=1e-12, strict=True)
            np.testing.assert_array_equal(ours.data.stds, theirs.data.stds)
            assert type(ours.data.evs) is type(theirs.data.evs)
            assert type(ours.data.stds) is type(theirs.data.stds)
            assert ours.metadata == theirs.metadata | {"simulator_metadata": {"backend": "cpu"}}


def test_the_back_ends_seed_leaves_the_noise_of_a_precision_fresh():
    estimator = EstimatorV2(options={"default_precision": 0.25, "backend_options": {"seed_simulator": 5}})
    assert estimator.default_precision == 0.25
    assert len({float(evs(estimator, QuantumCircuit(1), "Z")) for _ in range(3)}) == 3


def test_a_gate_that_is_defined_only_for_numbers_is_read_for_each_binding():
    circuit = QuantumCircuit(2)
    circuit.append(
        library.HamiltonianGate(np.kron([[0, 1], [1, 0]], [[1, 0], [0, 2]]), Parameter("t")), [0, 1]
    )
    assert_estimates_agree(EstimatorV2(), circuit, [[["ZI"]], [["YI"]]], [[[0.6], [1.4], [0.1]]] * 2)
    circuit.measure_all()
    shots = SamplerV2().run([(circuit, [[0], [np.pi / 2]])], shots=5).result()[0].data.meas
    assert [shots.get_counts(row) for row in range(2)] == [{"00": 5}, {"10": 5}]


def test_single_precision_is_used():
    rng = np.random.default_rng(7)
    pub = qiskit_circuits.every_standard_gate(rng), random_observable(rng, 5)
    estimator = EstimatorV2()
    exact = evs(estimator, *pub)
    estimator.options.run_options["precision"] = "single"
    assert 1e-10 < abs(evs(estimator, *pub) - exact) < 1e-5


def test_a_matrix_rounded_to_single_precision_is_taken():
    circuit = QuantumCircuit(2)
    matrix = random_unitary(4, seed=1).data.astype(np.complex64)
    circuit.append(library.UnitaryGate(matrix, check_input=False), [0, 1])
    assert evs(EstimatorV2(), circuit, "XZ") == pytest.approx(
        evs(StatevectorEstimator(), circuit, "XZ"), abs=1e-6
    )


@pytest.mark.parametrize(
    ("gate", "values", "error", "message"),
    [
        (Gate("opaque", 1, []), [], NotImplementedError, "'opaque': it has no definition"),
        (library.UnitaryGate([[1, 0], [0, 2]], check_input=False), [], ValueError, "not unitary"),
        (library.RXGate(Parameter("a")), [np.nan], ValueError, "must be finite"),
        (library.RXGate(Parameter("a").log()), [-1], ValueError, "not real"),
    ],
)
def test_a_job_reports_what_went_wrong(gate, values, error, message):
    circuit = QuantumCircuit(2)
    circuit.append(gate, range(gate.num_qubits))
    job = EstimatorV2().run([(circuit, "ZZ", values)])
    assert job.status() is JobStatus.ERROR
    with pytest.raises(error, match=message):
        job.result()


@pytest.mark.parametrize("options", [{"methd": "x"}, {"method": "unitary"}, {"device": "TPU"}])
def test_wrong_options_are_refused(options):
    with pytest.raises(ValueError, match=next(iter(options))):
        EstimatorV2(options={"backend_options": options})
