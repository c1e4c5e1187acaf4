"""The PennyLane device against default.qubit, in what PennyLane's own suite leaves out."""

import numpy as np
import pennylane as qml
import pytest
from pennylane import numpy as traced
from pennylane.exceptions import DeviceError, QuantumFunctionError
from scipy.sparse import csr_matrix
from scipy.stats import unitary_group

from ketwarp._training.operation import Model

WIRES = ["a", 3, -1, "z", 0]
HERMITIAN = np.array([[1, 2j, 0, 1], [-2j, 0, 3, 0], [0, 3, -1, 1j], [1, 0, -1j, 2]])


def standard(kind):
    return lambda x, w: kind(*x[: kind.num_params], wires=w[: kind.num_wires])


GATES = {
    kind.__name__: standard(kind)
    for kind in (
        *(qml.RX, qml.RY, qml.RZ, qml.Rot, qml.PhaseShift, qml.U1, qml.U2, qml.U3, qml.CRX, qml.CRY, qml.CRZ),
        *(qml.CRot, qml.CPhase, qml.CPhaseShift01, qml.IsingXX, qml.IsingYY, qml.IsingZZ, qml.IsingXY),
        *(
            qml.PSWAP,
            qml.SingleExcitation,
            qml.SingleExcitationPlus,
            qml.DoubleExcitation,
            qml.ECR,
            qml.SISWAP,
        ),
        *(qml.OrbitalRotation, qml.FermionicSWAP, qml.Toffoli, qml.CSWAP, qml.CH, qml.CY, qml.ISWAP),
    )
} | {
    "PauliRot": lambda x, w: qml.PauliRot(x[0], "XIYZ", w[:4]),
    "MultiRZ": lambda x, w: qml.MultiRZ(x[0], w[:3]),
    "FermionicSingle": lambda x, w: qml.FermionicSingleExcitation(x[0], w[:4]),
    "FermionicDouble": lambda x, w: qml.FermionicDoubleExcitation(x[0], w[:3], w[3:]),
    "adjoint": lambda x, w: qml.adjoint(qml.Rot(*x, w[0])),
    "controlled": lambda x, w: qml.ctrl(qml.adjoint(qml.IsingXY(x[0], w[:2])), w[2:4], [False, True]),
    "controlled phase": lambda x, w: qml.ctrl(qml.GlobalPhase(x[0]), w[:2], [False, True]),
    "controlled matrix": lambda x, w: qml.ctrl(
        qml.QubitUnitary(unitary_group.rvs(4, random_state=1), w[:2]), w[2]
    ),
    "power": lambda x, w: qml.pow(qml.RX(x[0], w[0]), 2.5),
    "evolution": lambda x, w: qml.evolve(qml.X(w[0]) @ qml.Y(w[1]), x[0]),
}


def spread(angles):
    for angle, wire in zip(angles, WIRES, strict=True):
        qml.RY(angle, wire)
        qml.RZ(0.4, wire)


OBSERVABLES = [
    0.5 * qml.X("a") @ qml.Y(3) - qml.Z(-1) @ qml.X(0) + qml.Y("z") + 2 * qml.Identity(0),
    qml.Hermitian(HERMITIAN, [0, 3]),
    qml.Hadamard("a") @ qml.Projector([1], ["z"]) + qml.X(-1),
]


def pair(function, backend="cpu", wires=WIRES, **arguments):
    ours = qml.QNode(function, qml.device("ketwarp.qubit", wires=wires, backend=backend), **arguments)
    return ours, qml.QNode(function, qml.device("default.qubit", wires=wires))


def assert_same(found, expected, tolerance=1e-10):
    if isinstance(expected, tuple | list):
        for ours, theirs in zip(found, expected, strict=True):
            assert_same(ours, theirs, tolerance)
    else:
        np.testing.assert_allclose(
            np.asarray(found), np.asarray(expected), rtol=0, atol=tolerance, strict=True
        )


def jacobian(node, *arguments):
    def flat(*values):
        results = node(*values)
        return qml.math.stack(results) if isinstance(results, tuple | list) else results

    return qml.jacobian(flat)(*arguments)


@pytest.mark.parametrize("name", GATES)
def test_each_gate_gives_the_same_state_and_derivatives(name, backend):
    rng = np.random.default_rng(1)
    wires = [WIRES[k] for k in rng.permutation(5)]

    def circuit(x, measure):
        spread(x[3:])
        GATES[name](x[:3], wires)
        return measure()

    x = traced.array(rng.uniform(-3, 3, 8))
    assert_same(*(node(x, qml.state) for node in pair(circuit, backend)))
    nodes = pair(
        lambda x: circuit(x, lambda: qml.expval(qml.sum(*OBSERVABLES))), backend, diff_method="adjoint"
    )
    assert_same(*(jacobian(node, x) for node in nodes))


@pytest.mark.parametrize("device_vjp", [False, True])
@pytest.mark.parametrize("count", [1, 3])
@pytest.mark.parametrize("rows", [None, 1, 4])
@pytest.mark.parametrize("by_data", [False, True])
def test_derivatives_of_a_broadcast_circuit(device_vjp, count, rows, by_data, backend, mocker):
    def circuit(weights, data):
        qml.BasisState(np.array([1, 0]), WIRES[:2])
        qml.AngleEmbedding(data, WIRES)
        qml.StronglyEntanglingLayers(weights, WIRES)
        return tuple(qml.expval(each) for each in OBSERVABLES[:count])

    rng = np.random.default_rng(2)
    weights = traced.array(rng.uniform(-3, 3, (1, 5, 3)))
    data = traced.array(rng.uniform(-3, 3, (rows, 5) if rows else 5))
    mixture = rng.normal(size=(count, rows or 1))
    ours, theirs = pair(circuit, backend, diff_method="adjoint", device_vjp=device_vjp)

    def gradient(node):
        def loss(weights, data):
            return traced.sum(
                mixture * traced.reshape(qml.math.stack(node(weights, data)), mixture.shape) ** 2
            )

        return qml.grad(loss, argnums=[0, 1] if by_data else [0])(weights, data)

    runs_back = mocker.spy(Model, "backward")
    assert_same(gradient(ours), gradient(theirs))
    assert runs_back.call_count == 1
    assert ours.device.cache_info().misses == 1


@pytest.mark.parametrize("device_vjp", [False, True])
def test_derivatives_by_weights_states_and_matrices(device_vjp):
    def circuit(x):
        qml.StatePrep(traced.stack([traced.cos(x[0]), traced.sin(x[0])]), 0)
        qml.QubitUnitary(qml.Rot.compute_matrix(x[1], 0.4, 0.5), 1)
        qml.CRY(x[2], [0, 1])
        return qml.expval(
            qml.dot([x[3], x[4] ** 2, x[3]], [qml.X(0), qml.Hermitian(HERMITIAN, [0, 1]), qml.Identity()])
        )

    x = traced.array([0.3, 0.7, 1.1, 0.5, 1.5])
    nodes = pair(circuit, wires=2, diff_method="adjoint", device_vjp=device_vjp)
    assert_same(*(jacobian(node, x) for node in nodes))


def test_derivatives_after_a_fixed_state_and_a_measurement():
    def circuit(x):
        qml.StatePrep(unitary_group.rvs(4, random_state=2)[0], [1, 0])
        qml.RX(x[0], 0)
        qml.cond(qml.measure(0, reset=True), qml.RY)(x[1], 1)
        return qml.expval(qml.X(1)), qml.expval(qml.Z(0) @ qml.Z(1))

    x = traced.array([0.3, 0.7])
    assert_same(*(jacobian(node, x) for node in pair(circuit, wires=3, diff_method="adjoint")))


def test_derivatives_after_a_sparse_state():
    def circuit(x):
        qml.StatePrep(csr_matrix([0, 0.6, 0.48, -0.64j]), [1, 0])
        qml.RX(x[0], 0)
        qml.CRY(x[1], [0, 1])
        return qml.expval(qml.X(1)), qml.expval(qml.Z(0))

    x = traced.array([0.3, 0.7])
    assert_same(*(jacobian(node, x) for node in pair(circuit, wires=2, diff_method="adjoint")))


def test_jacobians_and_products_of_a_tape():
    operators = [qml.RX(0.3, 0), qml.CRY(0.5, [0, 1]), qml.IsingXX(0.7, [0, 1])]
    measurements = [qml.expval(qml.Z(1)), qml.expval(qml.Y(0))]
    ours, theirs = qml.device("ketwarp.qubit"), qml.device("default.qubit")
    for trainable in ([1], [0, 2]):
        for count, cotangents in [
            (1, 2.0),
            (2, (2.0, -1.0)),
            (1, np.arange(3.0)),
            (2, (0.0, np.arange(3.0))),
        ]:
            tape = qml.tape.QuantumScript(operators, measurements[:count], trainable_params=trainable)
            assert_same(*(each.execute_and_compute_derivatives(tape) for each in (ours, theirs)))
            assert_same(*(each.execute_and_compute_vjp([tape], [cotangents]) for each in (ours, theirs)))
    weighted = qml.tape.QuantumScript(operators[:1], [qml.expval(2.0 * qml.Z(0))])
    assert ours.compute_derivatives(weighted) == pytest.approx((-2 * np.sin(0.3), np.nan), nan_ok=True)


@pytest.mark.parametrize("measure", [lambda: qml.probs([1, 0]), lambda: qml.var(qml.X(0))])
def test_what_the_adjoint_method_cannot_do_is_refused_only_if_it_is_named(measure):
    def circuit(x):
        qml.RY(x, 0)
        qml.CRX(2 * x, [0, 1])
        return measure()

    assert_same(*(jacobian(node, traced.array(0.4)) for node in pair(circuit, wires=2)))
    with pytest.raises(QuantumFunctionError, match="does not support adjoint"):
        pair(circuit, wires=2, diff_method="adjoint")[0](0.4)


@pytest.mark.parametrize(
    "arguments",
    [{}, {"max_diff": 2}, {"device_vjp": True}, {"diff_method": "parameter-shift", "max_diff": 2}],
)
def test_second_derivatives(arguments):
    def circuit(x):
        qml.RY(x, 0)
        return qml.expval(qml.Z(0))

    node = pair(circuit, wires=1, **arguments)[0]
    assert qml.grad(qml.grad(node))(traced.array(0.4)) == pytest.approx(-np.cos(0.4))


OPENINGS = {
    "angles": lambda rng, rows: qml.Rot(rng.normal(size=rows), 0.3, rng.normal(size=rows), "a"),
    "states": lambda rng, rows: qml.AmplitudeEmbedding(rng.normal(size=(rows, 4)), [0, "a"], normalize=True),
    "matrices": lambda rng, rows: qml.QubitUnitary(
        unitary_group.rvs(4, 3, random_state=rng)[:rows], [0, "a"]
    ),
}


@pytest.mark.parametrize("rows", [1, 3])
@pytest.mark.parametrize("opening", OPENINGS)
def test_broadcasts_every_exact_measurement(opening, rows, backend):
    def circuit():
        OPENINGS[opening](np.random.default_rng(3), rows)
        spread(range(1, 6))
        qml.CRX(np.arange(rows) + 0.5, ["a", 3])
        return (
            *(qml.state(), qml.probs([3, "a"]), qml.probs(op=qml.X(0)), qml.density_matrix([0, "a"])),
            *(qml.var(qml.Y(3)), qml.purity(["a"]), qml.expval(qml.Z(3) @ qml.X("a"))),
            qml.expval(OBSERVABLES[1]),
        )

    assert_same(*(node() for node in pair(circuit, backend)))


@pytest.mark.parametrize("wires", [None, [2, 0, 1, 3]])
def test_orders_wires_as_default_qubit_does(wires):
    def circuit():
        qml.RY(0.3, 2)
        qml.CRX(0.8, [2, 0])
        return qml.state(), qml.probs(), qml.expval(qml.Z(1))

    assert_same(*(node() for node in pair(circuit, wires=wires)))


@pytest.mark.parametrize("shots", [20000, (20000, 30000)])
@pytest.mark.parametrize("angle", [0.5, np.array([0.5, 2.0])])
def test_shots_estimate_the_exact_results(shots, angle, backend):
    def circuit():
        spread(range(1, 6))
        qml.CRX(angle, ["a", 3])
        qml.CNOT([3, 0])
        return (
            *(qml.expval(each / 4) for each in OBSERVABLES),
            *(qml.expval(qml.Y(3) @ qml.X("a")), qml.expval(qml.X("a")), qml.probs([3, "a"])),
            *(qml.var(qml.X(0) + qml.Z(3)), qml.probs(op=qml.Y(3) @ qml.X(0))),
        )

    device = qml.device("ketwarp.qubit", wires=WIRES, seed=1, backend=backend)
    found, exact = qml.QNode(circuit, device, shots=shots)(), pair(circuit)[1]()
    assert_same(found, exact if shots == 20000 else (exact, exact), tolerance=0.05)


def test_samples_and_counts_have_default_qubits_form():
    def circuit():
        qml.RX(np.array([0, np.pi]), "a")
        return qml.sample(), qml.sample(qml.Z("a")), qml.sample(wires=[3, "a"]), qml.counts(wires=["a", 0])

    found, expected = (qml.set_shots(node, (3, 1))() for node in pair(circuit))
    for ours, theirs in zip(found, expected, strict=True):
        assert_same(ours[:3], theirs[:3])
        assert ours[3] == theirs[3]


def test_a_seed_fixes_the_shots_and_measurements_share_them():
    def circuit():
        qml.Hadamard(0)
        qml.CNOT([0, 1])
        return qml.sample(qml.X(0)), qml.sample(qml.X(1))

    first, again, other = (
        qml.QNode(circuit, qml.device("ketwarp.qubit", seed=k), shots=64) for k in (1, 1, 2)
    )
    shots = first()
    np.testing.assert_array_equal(*shots)
    np.testing.assert_array_equal(again(), shots)
    assert not np.array_equal(other(), shots)
    assert not np.array_equal(first(), shots)


def test_refuses_what_it_cannot_run():
    def circuit(operator):
        qml.Hadamard(0)
        operator()
        return qml.expval(qml.Z(0))

    node = pair(circuit, wires=2)[0]
    for operator, error, message in [
        (lambda: qml.QubitDensityMatrix(np.identity(2) / 2, 0), DeviceError, "not supported"),
        (lambda: qml.QubitUnitary(np.diag([1, 2]), 0), ValueError, "not unitary"),
        (lambda: qml.RX(1j, 0), ValueError, "must be real"),
    ]:
        with pytest.raises(error, match=message):
            node(operator)
    with pytest.raises(ValueError, match="backend"):
        qml.device("ketwarp.qubit", backend="tpu")
