"""Parts of QNodes, and derivatives of any of them in each framework."""

import os

import numpy as np
import pennylane as qml
from scipy.stats import unitary_group

# Any of autograd, torch, jax and jax-jit. The last two take minutes.
INTERFACES = os.environ.get("KETWARP_TEST_INTERFACES", "autograd").split()
if {"jax", "jax-jit"} & set(INTERFACES):
    import jax

    jax.config.update("jax_enable_x64", True)
if "torch" in INTERFACES:
    import torch

HERMITIAN = np.array([[1, 2j, 0, 1], [-2j, 0, 3, 0], [0, 3, -1, 1j], [1, 0, -1j, 2]]) / 4
UNITARY = unitary_group.rvs(4, random_state=1)
KRAUS = unitary_group.rvs(24, random_state=2)[:, :8].reshape(3, 8, 8)


def unit(x):
    """With an amplitude of 0, where a decomposition into rotations is singular."""
    return qml.math.stack([qml.math.cos(x[0]), 0 * x[0], 0.6 * qml.math.sin(x[0]), -0.8 * qml.math.sin(x[0])])


def like(array, x):
    return qml.math.convert_like(array, x)


def mixed_hamiltonian(w):
    return 1.3 * qml.X(w[0]) + 0.5 * qml.Z(w[0]) @ qml.Z(w[1])


# Each takes three angles and three wires.
OPENINGS = {
    "zeros": lambda x, w: None,
    "basis": lambda x, w: qml.BasisState(np.array([1, 0]), w[:2]),
    "fixed state": lambda x, w: qml.StatePrep(UNITARY[0], w[:2]),
    "state": lambda x, w: qml.StatePrep(unit(x), w[:2]),
    "padded": lambda x, w: qml.AmplitudeEmbedding(x, w[:2], pad_with=0.0),
    "two states": lambda x, w: (
        qml.AmplitudeEmbedding(x[1:], w[2], normalize=True),
        qml.StatePrep(unit(x), w[:2]),
    ),
    "late state": lambda x, w: (qml.RY(x[1], w[2]), qml.MottonenStatePreparation(unit(x), w[:2])),
}
LAYERS = {
    "entangling": lambda x, w: qml.BasicEntanglerLayers(qml.math.reshape(x, (1, 3)), w),
    "iqp": lambda x, w: qml.IQPEmbedding(x, w),
    "controlled": lambda x, w: qml.ctrl(qml.Rot(x[0], x[1], x[2], w[0]), w[1:], [0, 1]),
    "excitations": lambda x, w: (
        qml.FermionicSingleExcitation(x[0], w),
        qml.SingleExcitationPlus(x[1], w[1:]),
    ),
    "phases": lambda x, w: (qml.U3(x[0], x[1], x[2], w[0]), qml.PSWAP(x[0], w[:2]), qml.GlobalPhase(x[1])),
    "pairs": lambda x, w: (qml.IsingXY(x[0], w[:2]), qml.MultiRZ(x[1], w), qml.CPhase(x[2], w[1:])),
    "power": lambda x, w: qml.pow(qml.CRX(x[0], w[:2]), 2.5),
    "fixed matrix": lambda x, w: qml.QubitUnitary(UNITARY, w[:2]),
    "matrix": lambda x, w: qml.QubitUnitary(qml.CRX.compute_matrix(x[0]), w[:2]),
    "controlled matrix": lambda x, w: qml.ctrl(
        qml.adjoint(qml.QubitUnitary(qml.RY.compute_matrix(x[0]), w[0])), w[1]
    ),
    "diagonal": lambda x, w: qml.DiagonalQubitUnitary(qml.math.exp(1j * x[:2]), w[0]),
    "evolution": lambda x, w: qml.evolve(mixed_hamiltonian(w), x[0]),
    "inverse evolution": lambda x, w: qml.adjoint(qml.evolve(mixed_hamiltonian(w), x[0])),
    "controlled evolution": lambda x, w: qml.ctrl(qml.evolve(mixed_hamiltonian(w), x[0]), w[2], [0]),
    "weights": lambda x, w: qml.evolve(qml.dot(x[:2], [qml.X(w[0]), qml.Z(w[0]) @ qml.Y(w[1])]), 0.7),
    "commuting weights": lambda x, w: qml.evolve(
        qml.dot([x[0], x[1], 0.3], [qml.X(w[0]) @ qml.X(w[1]), qml.Z(w[1]) @ qml.Z(w[0]), qml.I(w[0])]), x[2]
    ),
    "exponential": lambda x, w: qml.exp(mixed_hamiltonian(w), 1j * x[0]),
    "scaled exponential": lambda x, w: qml.exp(2 * qml.X(w[0]) @ qml.Z(w[1]), -1j * x[0]),
    "trotter": lambda x, w: qml.TrotterProduct(mixed_hamiltonian(w), x[0], n=2, order=2),
}
CHANNELS = {
    "damping": lambda x, w: qml.AmplitudeDamping(0.3, w[0]),
    "trained": lambda x, w: qml.DepolarizingChannel(qml.math.sin(x[0]) ** 2 / 2, w[0]),
    "relaxation": lambda x, w: qml.ThermalRelaxationError(0.2, 5.0, 3.0, 1.0, w[0]),
    "pair": lambda x, w: qml.QubitChannel([0.6 * UNITARY, 0.8 * np.identity(4)], w[:2]),
    "pauli": lambda x, w: qml.PauliError("XYZ", 0.2, w),
    "wide": lambda x, w: qml.QubitChannel(list(KRAUS), w),
}
MEASUREMENTS = {
    "paulis": lambda x, w: (qml.expval(qml.Z(w[0])), qml.expval(qml.X(w[1]) @ qml.Y(w[2]) + qml.X(w[0]))),
    "hermitian": lambda x, w: qml.expval(qml.Hermitian(HERMITIAN, w[:2])),
    "trained terms": lambda x, w: qml.expval(qml.Hamiltonian([x[0], x[1] ** 2], [qml.X(w[0]), qml.Z(w[1])])),
    "entries": lambda x, w: qml.expval(qml.Hermitian(x[0] * like(HERMITIAN, x), w[:2])),
    "probabilities": lambda x, w: (qml.probs(w[:2]), qml.probs(op=qml.X(w[0])), qml.expval(qml.Y(w[1]))),
    "variances": lambda x, w: (
        qml.var(qml.Z(w[0]) + qml.X(w[1])),
        qml.var(2 * qml.Y(w[2])),
        qml.var(qml.X(w[0])),
    ),
    "matrix variance": lambda x, w: qml.var(qml.Hermitian(HERMITIAN, w[:2])),
    "weighted variance": lambda x, w: qml.var(qml.dot(x[:2], [qml.Z(w[0]), qml.X(w[0])])),
    "purity": lambda x, w: qml.purity(w[:2]),
    "entropy": lambda x, w: qml.vn_entropy(w[:1]),
    "density": lambda x, w: qml.density_matrix(w[:2]),
}


def flat(results):
    parts = [qml.math.reshape(each, (-1,)) for each in (results if isinstance(results, tuple) else [results])]
    return qml.math.concatenate(
        [part(each + 0j) for each in parts for part in (qml.math.real, qml.math.imag)]
    )


def shapes(results):
    return [tuple(qml.math.shape(each)) for each in (results if isinstance(results, tuple) else [results])]


def tensor(x, interface):
    if interface == "torch":
        return torch.tensor(x, requires_grad=True)
    return qml.numpy.array(x) if interface == "autograd" else jax.numpy.array(x)


def derivative(function, interface):
    """It can be differentiated again."""
    if interface == "torch":
        return lambda x: torch.autograd.functional.jacobian(function, x, create_graph=True)
    if interface == "autograd":
        return qml.jacobian(function)
    return jax.jit(jax.jacrev(function)) if interface == "jax-jit" else jax.jacrev(function)


def differences(function, x, step=1e-3):
    """Central ones of fourth order, with the axes of `x` last."""
    slopes = []
    for shift in step * np.identity(x.size).reshape(-1, *x.shape):
        near, far = (function(x + k * shift) - function(x - k * shift) for k in (1, 2))
        slopes.append((8 * near - far) / (12 * step))
    return np.stack(slopes, axis=-1).reshape(*np.shape(slopes[0]), *x.shape)


def assert_agrees(ours, theirs, x, interface="autograd"):
    """In shapes, values and derivatives. Only values come from `theirs`, whose derivatives may be wrong."""
    expected = theirs(x)
    for found in (ours(x), ours(tensor(x, interface))):
        assert shapes(found) == shapes(expected)
        np.testing.assert_allclose(qml.math.toarray(flat(found)), flat(expected), rtol=0, atol=1e-9)
    found = derivative(lambda x: flat(ours(x)), interface)(tensor(x, interface))
    slopes = differences(lambda x: flat(theirs(x)), x)
    np.testing.assert_allclose(qml.math.toarray(found), slopes, rtol=0, atol=1e-7)
