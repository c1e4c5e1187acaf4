"""Trains a circuit to tell scikit-learn's digits 0 to 3 apart.

usage: digits.py torch|jax|pennylane

An image's 64 pixels are the amplitudes of 6 qubits. The outcome of two of them names the digit, so the
circuit's angles are all that is trained.
"""

import sys
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.datasets import load_digits
from sklearn.model_selection import train_test_split

import ketwarp as kw

QUBITS, LAYERS, STEPS, RATE = 6, 16, 60, 0.1
images, digits = load_digits(n_class=4, return_X_y=True)
train, test, train_digits, test_digits = train_test_split(images, digits, test_size=0.5, random_state=0)
start = np.random.default_rng(0).normal(size=LAYERS * QUBITS)
right = np.arange(len(train)), train_digits  # Where the right outcomes' probabilities lie.

circuit = kw.Circuit(QUBITS)
for layer in range(LAYERS):
    for qubit in range(QUBITS):
        circuit.gate("ry", [qubit], [circuit.parameter(f"w{layer}_{qubit}")])
    for qubit in range(QUBITS):
        circuit.gate("cx", [qubit, (qubit + 1) % QUBITS])


def with_torch() -> NDArray[Any]:
    import torch

    import ketwarp.torch

    model = ketwarp.torch.Layer(circuit, amplitudes=True, probabilities=[0, 1])
    model.load_state_dict({"weights": torch.tensor(start)})
    optimiser = torch.optim.Adam(model.parameters(), RATE)
    for _ in range(STEPS):
        optimiser.zero_grad()
        (-model(train)[right].log().mean()).backward()
        optimiser.step()
    return np.asarray(model(test).detach())


def with_jax() -> NDArray[Any]:
    import jax
    from jax.example_libraries.optimizers import adam

    import ketwarp.jax

    model = ketwarp.jax.function(circuit, amplitudes=True, probabilities=[0, 1])
    slope = jax.jit(jax.grad(lambda weights: -jax.numpy.log(model(train, weights)[right]).mean()))
    begin, update, weights_of = adam(RATE)
    progress = begin(start)
    for step in range(STEPS):
        progress = update(step, slope(weights_of(progress)), progress)
    return np.asarray(model(test, weights_of(progress)))


def with_pennylane() -> NDArray[Any]:
    import pennylane as qml

    def gates(rows: NDArray[Any], weights: NDArray[Any]) -> object:
        # PennyLane's first wire is the highest bit.
        qml.AmplitudeEmbedding(rows, range(QUBITS)[::-1], normalize=True)
        qml.BasicEntanglerLayers(weights, range(QUBITS), rotation=qml.RY)
        return qml.probs([1, 0])

    model = qml.QNode(gates, qml.device("ketwarp.qubit"))
    weights, optimiser = qml.numpy.array(start.reshape(LAYERS, QUBITS)), qml.AdamOptimizer(RATE)
    for _ in range(STEPS):
        weights = optimiser.step(lambda each: -qml.numpy.log(model(train, each)[right]).mean(), weights)
    return np.asarray(model(test, weights))


frameworks = {"torch": with_torch, "jax": with_jax, "pennylane": with_pennylane}
if len(sys.argv) != 2 or sys.argv[1] not in frameworks:
    sys.exit(__doc__)
accuracy = np.mean(frameworks[sys.argv[1]]().argmax(axis=1) == test_digits)
print(f"{accuracy:.1%} of {len(test)} unseen images are read rightly")
sys.exit(0 if accuracy > 0.9 else "that is too few")
