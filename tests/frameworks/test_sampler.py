import numpy as np
import pytest
from program import SHOTS, assert_same_distribution
from qiskit import ClassicalRegister, QuantumCircuit
from qiskit.circuit import Parameter
from qiskit.primitives import StatevectorSampler
from qiskit_aer.primitives import SamplerV2 as AerSampler
from qiskit_cases import STATIC, on

from ketwarp.qiskit import SamplerV2


@pytest.mark.parametrize("seed", range(2))
@pytest.mark.parametrize("make", STATIC)
def test_agrees_with_the_statevector_sampler(make, seed, backend):
    rng = np.random.default_rng(seed)
    circuit = make(rng)
    low, high = ClassicalRegister(2, "low"), ClassicalRegister(9, "high")
    circuit.add_register(low, high)
    circuit.measure(rng.permutation(5)[:4].tolist(), [low[1], high[8], low[0], high[2]])
    pub = (circuit, rng.uniform(-3, 3, (2, circuit.num_parameters)), SHOTS)
    found = SamplerV2(seed=seed, options=on(backend)).run([pub]).result()[0].join_data()
    expected = StatevectorSampler(seed=seed).run([pub]).result()[0].join_data()
    for row in range(2):
        assert_same_distribution(found.get_counts(row), expected.get_counts(row))


def certain_circuit(dynamic):
    """Its bits are the parameters, in registers that overlap and that cross a byte."""
    circuit = QuantumCircuit(4, metadata={"tag": 1})
    wide = ClassicalRegister(11, "wide")
    circuit.add_register(ClassicalRegister(1, "unused"), wide)
    circuit.add_register(ClassicalRegister(name="alias", bits=[wide[9], wide[0]]))
    for qubit in range(3):
        circuit.rx(np.pi * Parameter(f"b{qubit}"), qubit)
    circuit.measure([0, 1, 2, 0, 3, 1], [wide[k] for k in (0, 9, 10, 4, 7, 7)])
    if dynamic:
        circuit.x(0)
    return circuit


@pytest.mark.parametrize("dynamic", [False, True])
def test_results_are_those_of_aer(dynamic):
    circuit = certain_circuit(dynamic)
    values = np.random.default_rng(1).integers(2, size=(2, 3, 3))
    pubs = [(circuit, values), (circuit, values[0, 0], 5), QuantumCircuit(2, 3)]
    for shots in (None, 2):
        found = SamplerV2(default_shots=3).run(pubs, shots=shots).result()
        expected = AerSampler(default_shots=3).run(pubs, shots=shots).result()
        assert found.metadata == expected.metadata
        for ours, theirs in zip(found, expected, strict=True):
            assert list(ours.data) == list(theirs.data)
            assert ours.data.shape == theirs.data.shape
            assert all(ours.data[name] == theirs.data[name] for name in ours.data if name != "alias")
            assert ours.metadata | {"simulator_metadata": 0} == theirs.metadata | {"simulator_metadata": 0}
    alias = found[0].data.alias.array[..., 0, 0]
    np.testing.assert_array_equal(alias, values[..., 1] + 2 * values[..., 0])


def coin(dynamic):
    circuit = QuantumCircuit(1, 1)
    circuit.ry(Parameter("a"), 0)
    circuit.measure(0, 0)
    if dynamic:
        circuit.h(0)
    return circuit


@pytest.mark.parametrize("dynamic", [False, True])
def test_seeds_fix_shots_that_are_otherwise_independent(dynamic):
    def shots(sampler):
        pub = (coin(dynamic), [[np.pi / 2]] * 2)
        return np.concatenate([each.data.c.array[..., 0] for each in sampler.run([pub, pub]).result()])

    sampler = SamplerV2(seed=1)
    first = shots(sampler)
    np.testing.assert_array_equal(shots(sampler), first)
    np.testing.assert_array_equal(shots(SamplerV2(options={"run_options": {"seed_simulator": 1}})), first)
    unseeded = SamplerV2()
    rows = np.concatenate([first, np.roll(first, 1, axis=1), shots(SamplerV2(seed=2))])
    assert np.abs(np.corrcoef(rows) - np.identity(len(rows))).max() < 5 / np.sqrt(1024)
    assert (shots(unseeded) != shots(unseeded)).any()


def test_warns_of_a_circuit_without_registers():
    with pytest.warns(UserWarning, match="no classical registers"):
        assert len(SamplerV2().run([QuantumCircuit(1)]).result()[0].data) == 0


def test_separate_pairs_of_a_wide_circuit():
    circuit = QuantumCircuit(100)
    circuit.h(range(50))
    circuit.cx(range(50), range(50, 100))
    circuit.measure_all()
    strings = SamplerV2(seed=1).run([circuit], shots=20).result()[0].data.meas.get_bitstrings()
    assert len(set(strings)) == 20
    assert all(each[:50] == each[50:] for each in strings)
