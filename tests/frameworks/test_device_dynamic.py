"""Mid-circuit measurements and noise on the PennyLane device."""

import numpy as np
import pennylane as qml
import pytest
from pennylane.exceptions import DeviceError
from pennylane_cases import CHANNELS, INTERFACES, UNITARY, assert_agrees, flat, shapes

pytestmark = pytest.mark.filterwarnings("ignore::numpy.exceptions.ComplexWarning")

X = np.array([0.7, 1.9, 1.2])


def ours(circuit, wires=None, **arguments):
    return qml.QNode(circuit, qml.device("ketwarp.qubit", wires=wires, seed=1), **arguments)


def theirs(circuit, name="default.qubit", wires=None, **arguments):
    return qml.QNode(circuit, qml.device(name, wires=wires), diff_method=None, **arguments)


def feedback(x, postselect=None):
    qml.StatePrep(UNITARY[1], ["b", "a"])
    qml.RY(x[0], "a")
    first = qml.measure("a", reset=True)
    qml.cond(first, qml.RX, qml.RY)(x[1], "a")
    qml.CRY(x[2], ["a", "b"])
    second = qml.measure("b", postselect=postselect)
    qml.cond(first + 2 * second == 2, qml.BasicEntanglerLayers)(qml.math.reshape(x[:2], (1, 2)), ["a", "b"])
    return first, second


def statistics(x, postselect=None):
    first, second = feedback(x, postselect)
    return (
        *(qml.expval(qml.X("a") + qml.Z("b")), qml.probs(["b", "a"]), qml.var(qml.Y("a"))),
        *(qml.expval(first - second / 2), qml.var(first), qml.probs(op=[second, first])),
    )


@pytest.mark.parametrize("interface", INTERFACES)
@pytest.mark.parametrize("postselect", [None, 1])
def test_exact_results_need_no_spare_wires(postselect, interface):
    def circuit(x):
        return statistics(x, postselect)

    assert_agrees(ours(circuit, wires=["a", "b"]), theirs(circuit), X, interface)


@pytest.mark.parametrize("method", [None, "one-shot", "deferred", "tree-traversal"])
@pytest.mark.parametrize("postselect", [None, 1])
def test_shots_estimate_the_exact_results(postselect, method):
    exact = theirs(statistics)(X, postselect)
    for found in ours(statistics, ["a", "b"], shots=(40000, 50000), mcm_method=method)(X, postselect):
        assert shapes(found) == shapes(exact)
        np.testing.assert_allclose(flat(found), flat(exact), atol=0.04)


def test_samples_and_counts_of_outcomes():
    def circuit():
        qml.X(0)
        first, second = qml.measure(0, reset=True), qml.measure(0)
        qml.cond(first & ~second, qml.X)(1)
        return (
            *(
                qml.sample(first),
                qml.sample(2 * first + second),
                qml.sample([first, second]),
                qml.sample(wires=1),
            ),
            *(qml.counts(first), qml.counts(first + second, all_outcomes=True), qml.counts([second, first])),
        )

    found, expected = ours(circuit, shots=3)(), theirs(circuit, shots=3, mcm_method="deferred")()
    for samples, wanted in zip(found[:4], expected, strict=False):
        np.testing.assert_array_equal(samples, wanted, strict=True)
    assert found[4:] == expected[4:]


@pytest.mark.parametrize(("mode", "least", "most"), [(None, 200, 300), ("fill-shots", 1000, 1000)])
def test_postselection_drops_or_replaces_shots(mode, least, most):
    def circuit():
        qml.RY(np.pi / 3, 0)
        qml.CNOT([0, 1])
        qml.measure(0, postselect=1)
        return qml.sample(wires=1)

    samples = ours(circuit, shots=1000, postselect_mode=mode)()
    assert least <= len(samples) <= most
    assert samples.all()


def test_an_impossible_postselection():
    def circuit():
        qml.measure(0, postselect=1)
        qml.Hadamard(1)
        return qml.expval(qml.Z(1)), qml.probs([1])

    for shots in (None, 10):
        assert all(np.isnan(each).all() for each in ours(circuit, shots=shots)())
    with pytest.raises(RuntimeError, match="passed the postselection"):
        ours(circuit, shots=10, postselect_mode="fill-shots")()


@pytest.mark.parametrize("shots", [None, 20000])
def test_many_rounds_take_few_wires(shots):
    def circuit(angle):
        for _ in range(40):
            qml.RY(angle, 0)
            qml.cond(qml.measure(0, reset=True), qml.X)(1)
        return qml.expval(qml.Z(1))

    assert ours(circuit, shots=shots)(0.2) == pytest.approx(np.cos(0.2) ** 40, abs=0.03 if shots else 1e-12)


@pytest.mark.parametrize("channel", CHANNELS)
def test_noisy_shots_of_a_batch(channel):
    def circuit():
        qml.RY(X[:2], 0)
        qml.QubitUnitary(UNITARY, [0, 1])
        CHANNELS[channel](X, [1, 2, 0])
        return qml.probs(), qml.expval(qml.X(1) @ qml.Y(0))

    found, expected = ours(circuit, 3, shots=30000)(), theirs(circuit, "default.mixed", 3)()
    assert shapes(found) == shapes(expected)
    np.testing.assert_allclose(flat(found), flat(expected), atol=0.025)


def test_a_noise_model_is_added_by_pennylanes_transform():
    def circuit(x):
        qml.RX(x[0], 0)
        qml.CRY(x[1], [0, 1])
        return qml.expval(qml.Z(1)), qml.state()

    model = qml.NoiseModel({qml.noise.op_eq(qml.RX): qml.noise.partial_wires(qml.PhaseDamping, 0.4)})
    pair = ours(circuit, 2), theirs(circuit, "default.mixed", 2)
    assert_agrees(*(qml.add_noise(node, model) for node in pair), X[:2])


def test_refuses_what_shots_cannot_do():
    def wide_condition():
        qml.cond(sum(qml.measure(0) for _ in range(13)) == 1, qml.X)(0)
        return qml.sample(wires=0)

    def noisy_shadow():
        qml.BitFlip(0.1, 0)
        return qml.classical_shadow([0])

    for circuit, message in [(wide_condition, "12 measurements"), (noisy_shadow, "shadows")]:
        with pytest.raises(DeviceError, match=message):
            ours(circuit, shots=5)()


def test_wide_shots_run_in_parts():
    def circuit():
        for wire in range(0, 80, 2):
            qml.Hadamard(wire)
            qml.cond(qml.measure(wire), qml.X)(wire + 1)
            qml.AmplitudeDamping(0.4, wire + 1)
        return qml.sample(wires=range(80))

    bits = ours(circuit, 80, shots=10000)()
    assert np.all(bits[:, 1::2] <= bits[:, ::2])
    np.testing.assert_allclose(bits.mean(axis=0), [0.5, 0.3] * 40, atol=0.025)
