"""Every derivative on the PennyLane device is right, or raises."""

import numpy as np
import pennylane as qml
import pytest
from pennylane.exceptions import DeviceError
from pennylane_cases import (
    CHANNELS,
    HERMITIAN,
    INTERFACES,
    LAYERS,
    MEASUREMENTS,
    OPENINGS,
    assert_agrees,
    derivative,
    differences,
    flat,
    like,
    mixed_hamiltonian,
    tensor,
    unit,
)

pytestmark = pytest.mark.filterwarnings("ignore::numpy.exceptions.ComplexWarning")
each_interface = pytest.mark.parametrize("interface", INTERFACES)

WIRES = ["a", 2, 0]
X = np.array([0.7, -0.4, 1.2])


def nodes(circuit, peer="default.qubit", wires=WIRES, **arguments):
    ours = qml.QNode(circuit, qml.device("ketwarp.qubit", wires=wires, seed=1), **arguments)
    return ours, qml.QNode(circuit, qml.device(peer, wires=wires), diff_method=None)


def entangle(x, wires=WIRES):
    for k, wire in enumerate(wires):
        qml.RY(x[k] + 0.3, wire)
        qml.CRX(0.9 + k, [wire, wires[k - 1]])


def random_circuit(seed, *tables, others=tuple(LAYERS)):
    """Seeds in a row go through each table, and the rest is drawn."""
    rng = np.random.default_rng(seed)
    names = [list(table)[seed % len(table)] for table in tables]
    orders = [[WIRES[k] for k in rng.permutation(3)] for _ in tables]
    other = LAYERS[rng.choice(others)]

    def circuit(x):
        opening, *middle, measure = (table[name] for table, name in zip(tables, names, strict=True))
        opening(x, orders[0])
        entangle(x)
        for layer, order in zip(middle, orders[1:], strict=False):
            layer(x, order)
        other(x**2, WIRES)
        entangle(-x)
        return measure(x, orders[-1])

    return circuit, rng.uniform(0.3, 1.5, 3)


@each_interface
@pytest.mark.parametrize("seed", range(2 * len(LAYERS)))
def test_random_circuits(seed, interface):
    circuit, x = random_circuit(
        seed, OPENINGS if seed % 3 == 0 else {"": OPENINGS["zeros"]}, LAYERS, MEASUREMENTS
    )
    assert_agrees(*nodes(circuit), x, interface)


@each_interface
@pytest.mark.parametrize("seed", range(12))
def test_random_noisy_circuits(seed, interface):
    openings = {name: OPENINGS[name] for name in ("zeros", "basis", "fixed state", "state", "padded")}
    circuit, x = random_circuit(
        seed, openings, CHANNELS, MEASUREMENTS, others=["iqp", "controlled", "pairs", "matrix"]
    )
    assert_agrees(*nodes(circuit, "default.mixed"), x, interface)


@pytest.mark.parametrize("channel", CHANNELS)
def test_noisy_expectation_values(channel):
    def circuit(x):
        entangle(x)
        CHANNELS[channel](x, WIRES)
        entangle(x)
        return MEASUREMENTS["paulis"](x, WIRES)

    assert_agrees(*nodes(circuit, "default.mixed"), X)


@each_interface
@pytest.mark.parametrize("arguments", [{}, {"diff_method": "parameter-shift"}])
@pytest.mark.parametrize("measurement", ["paulis", "probabilities", "variances", "purity"])
@pytest.mark.parametrize("first", ["angles", "matrices", "states", "postselection"])
def test_trained_batches(first, measurement, arguments, interface):
    def circuit(x):
        rows = qml.math.stack([x, x**2])
        if first == "states":
            qml.AmplitudeEmbedding(rows, WIRES[:2], pad_with=0.0)
        qml.IQPEmbedding(rows, WIRES)
        if first == "matrices":
            qml.QubitUnitary(qml.RX.compute_matrix(x[:2]), 0)
        if first == "postselection":
            qml.RX(1.0, 0)
            qml.measure(0, postselect=1)
        qml.CRY(x[0], WIRES[:2])
        return MEASUREMENTS[measurement](x, WIRES)

    ours = nodes(circuit, **arguments)[0]
    peer = nodes(lambda x: circuit(x), wires=None)[1]
    if first == "postselection":  # default.qubit cannot split this batch.
        peer = qml.transforms.decompose(peer, gate_set={"Hadamard", "RZ", "RX", "CRY", "CNOT", "MidMeasure"})
    assert_agrees(ours, peer, X, interface)


@pytest.mark.parametrize("name", [*LAYERS, *MEASUREMENTS, *OPENINGS])
def test_parameter_shifts_by_name(name):
    def circuit(x):
        OPENINGS.get(name, OPENINGS["zeros"])(x, WIRES)
        entangle(x)
        LAYERS.get(name, LAYERS["fixed matrix"])(x, WIRES)
        return MEASUREMENTS.get(name, MEASUREMENTS["paulis"])(x, WIRES)

    assert_agrees(*nodes(circuit, diff_method="parameter-shift"), X)


@each_interface
@pytest.mark.parametrize(
    ("layer", "measurement"),
    [("controlled", "paulis"), ("fixed matrix", "purity"), ("evolution", "variances")],
)
def test_second_derivatives(layer, measurement, interface):
    def circuit(x):
        qml.RY(x[0] * x[1], "a")
        qml.CRX(x[2], ["a", 0])
        qml.Hadamard(2)
        LAYERS[layer](x, WIRES)
        return MEASUREMENTS[measurement](x, WIRES)

    ours, theirs = (lambda x, node=node: qml.math.sum(flat(node(x)) ** 2) for node in nodes(circuit))
    found = derivative(derivative(ours, interface), interface)(tensor(X, interface))
    expected = differences(lambda x: differences(theirs, x), X)
    np.testing.assert_allclose(qml.math.toarray(found), expected, rtol=0, atol=1e-6)


@pytest.mark.parametrize("width", [2, 7])
def test_evolutions_of_any_width(width):
    def circuit(x):
        chain = qml.sum(*(mixed_hamiltonian([k, k + 1]) for k in range(width - 1)))
        qml.RY(0.4, 1)
        qml.evolve(chain, x[0])
        qml.RX(0.3, 1)
        return qml.expval(qml.Z(1)), qml.probs([0])

    assert_agrees(*nodes(circuit, wires=width), X[:1])


@pytest.mark.parametrize("gate", [qml.ControlledPhaseShift, qml.CRY, qml.SingleExcitation, qml.IsingXY])
def test_metric_tensors(gate):
    def circuit(x):
        entangle(X, [0, 1, 2])
        qml.RX(x[0], 0)
        gate(x[1], [0, 1])
        qml.RY(x[2], 1)
        return qml.expval(qml.Z(1))

    found, expected = (
        qml.metric_tensor(qml.QNode(circuit, qml.device(name, wires=4)))(qml.numpy.array(X))
        for name in ("ketwarp.qubit", "default.qubit")
    )
    np.testing.assert_allclose(found, expected, rtol=0, atol=1e-10)


@each_interface
def test_an_inverse_embedding_has_derivatives_unless_it_is_singular(interface):
    def circuit(x, amplitudes):
        entangle(x)
        qml.adjoint(qml.AmplitudeEmbedding(amplitudes(x), WIRES[:2], normalize=True))
        return qml.probs(WIRES)

    assert_agrees(*nodes(lambda x: circuit(x, lambda x: qml.math.concatenate([x, x[:1] ** 2]))), X, interface)
    ours, theirs = nodes(lambda x: circuit(x, unit))
    np.testing.assert_allclose(qml.math.toarray(ours(tensor(X, interface))), theirs(X), atol=1e-10)
    with pytest.raises(Exception, match="amplitude of 0"):  # JAX wraps what a callback raises.
        qml.math.toarray(derivative(ours, interface)(tensor(X, interface)))


@each_interface
def test_constants_may_be_the_frameworks_tensors(interface):
    def circuit(x):
        entangle(x)
        qml.DiagonalQubitUnitary(phases, 0)
        return qml.probs([2]), qml.expval(qml.Hermitian(matrix, [0, 2]) + qml.s_prod(weight, qml.X("a")))

    phases, matrix, weight = np.array([1, 1j]), HERMITIAN, 0.5
    ours, theirs = nodes(circuit)
    expected = differences(lambda x: flat(theirs(x)), X)
    phases, matrix, weight = (like(np.array(each), tensor(X, interface)) for each in (phases, matrix, weight))
    found = derivative(lambda x: flat(ours(x)), interface)(tensor(X, interface))
    np.testing.assert_allclose(qml.math.toarray(found), expected, rtol=0, atol=1e-7)


def sampled_variances(x):
    entangle(x)
    outcome = qml.measure(0)
    qml.cond(outcome, qml.RX)(x[0], 2)
    qml.cond(~outcome, qml.IQPEmbedding)(x[1:], ["a", 2])
    return qml.var(qml.Z("a") + qml.X(2)), qml.var(outcome), qml.var(qml.Y(2))


def sampled_batch(x):
    qml.IQPEmbedding(qml.math.stack([x, x / 2]), WIRES)
    return qml.expval(qml.X(0))


def sampled_evolution(x):
    qml.AmplitudeEmbedding(x[1:], "a", normalize=True)
    LAYERS["commuting weights"](x, WIRES)
    qml.evolve(mixed_hamiltonian(WIRES), 0.5)
    return qml.expval(qml.s_prod(x[1], qml.Z("a")))


def sampled_noise(x):
    entangle(x)
    qml.BitFlip(x[0] / 2, 0)
    return qml.probs([0])


@each_interface
@pytest.mark.parametrize("circuit", [sampled_variances, sampled_batch, sampled_evolution, sampled_noise])
def test_derivatives_from_shots(circuit, interface):
    ours, exact = nodes(circuit, shots=200_000)[0], nodes(circuit)[0]
    found = derivative(lambda x: flat(ours(x)), interface)(tensor(X, interface))
    np.testing.assert_allclose(qml.math.toarray(found), differences(lambda x: flat(exact(x)), X), atol=0.03)


@pytest.mark.parametrize(
    ("part", "message"),
    [
        (lambda x: qml.measure(0, postselect=1), "postselected"),
        (lambda x: LAYERS["matrix"](x, WIRES), "entries of QubitUnitary"),
        (lambda x: LAYERS["weights"](x, WIRES), "entries of Exponential"),
        (lambda x: qml.AmplitudeDamping(x[0], 2), "AmplitudeDamping"),
        (lambda x: qml.StatePrep(unit(x), WIRES[:2]), "amplitude of 0"),
        (lambda x: qml.expval(qml.Hermitian(x[0] * HERMITIAN, WIRES[:2])), "entries of the observable"),
    ],
)
def test_derivatives_that_shots_cannot_give_are_refused(part, message):
    def circuit(x):
        entangle(x)
        result = part(x)
        return result if isinstance(result, qml.measurements.ExpectationMP) else qml.expval(qml.Z(2))

    node = nodes(circuit, shots=100)[0]
    assert abs(node(X)) <= 2
    with pytest.raises(DeviceError, match=message):
        qml.grad(node)(qml.numpy.array(X))


@each_interface
@pytest.mark.parametrize("measurement", ["paulis", "outcomes", "purity"])
@pytest.mark.parametrize("rows", [None, 2])
def test_templates_that_stay_whole(rows, measurement, interface):
    def circuit(x):
        data = x if rows is None else qml.math.stack([x, x**2])
        qml.AmplitudeEmbedding(data, WIRES[:2], pad_with=0.0, normalize=True)
        qml.RZ(x[1], WIRES[0])
        qml.AngleEmbedding(data[..., :2], WIRES[::-1], rotation="Y")
        qml.RX(0.4, WIRES[1])
        layers = qml.math.stack([x * k for k in (1, 2, -1, 3, 0.5, 4)])
        qml.StronglyEntanglingLayers(qml.math.reshape(layers, (2, 3, 3)), WIRES, imprimitive=qml.CZ)
        qml.BasicEntanglerLayers(np.arange(6).reshape(2, 3), WIRES)
        qml.BasicEntanglerLayers(x[None, :], WIRES, rotation=qml.RY)
        return (
            qml.probs([WIRES[2], WIRES[0]])
            if measurement == "outcomes"
            else MEASUREMENTS[measurement](x, WIRES)
        )

    assert_agrees(*nodes(circuit), X, interface)
